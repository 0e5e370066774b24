"""Restate a description of the result as demands, which the docstring reader then reads.

"A list of length n that sums to total" becomes "... must have length n" and "... must sum to
total". This file only decides what each part of the phrase is about.
"""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition

RESULT = "the_result"
"""The parameter that stands for the result."""

Read = Callable[[str], list[Condition] | None]
"""Gives the conditions of a sentence, or None unless all of it was read."""

_EACH = f"each item of {RESULT}"
_QUALITY = (
    r"(?:strictly )?(?:non-?)?(?:positive|negative|zero|empty|increasing|decreasing)"
    r"|sorted|even|odd|unique|distinct|(?:lower|upper)[- ]?case"
)
_ADJECTIVES = rf"(?:(?:{_QUALITY}|new|random|single|whole|real|floating[- ]point),? )*"
_CONTAINER = "list|tuple|sequence|array|set|string|copy|iterator|iterable|generator"
_NUMBER = "value|number|integer|int|float"
_COLLECTION = re.compile(
    rf"(?:(?:an?|the) )?(?P<own>{_ADJECTIVES})(?:{_CONTAINER}) of "
    rf"(?:(?P<count>(?:exactly |at most |at least |up to )?\w+) )??"
    rf"(?P<items>{_ADJECTIVES})[a-z]+s\b(?P<rest>.*)",
    re.IGNORECASE,
)
_SINGLE = re.compile(
    rf"(?:(?P<article>an?|the) )?(?P<own>{_ADJECTIVES})(?P<noun>[a-z]+)\b(?P<rest>.*)", re.I
)
_PLAIN_NOUN = re.compile(f"{_CONTAINER}|{_NUMBER}", re.IGNORECASE)
_EXPLANATION = re.compile(r" (?:of|giving|representing|containing|holding)\b[^,:]*")
_ABOUT_ITEMS = re.compile(
    r"(?:that|which) (?:are|lie)\b|(?:between|from|greater|less|no|at|in (?!\w+ order))\b"
)
_ABOUT_THE_WHOLE = re.compile(r"(?:always|never|sorted|as|in \w+ order)\b")
_NO_NOUN_PHRASE = re.compile(r"""\b(?:is|are|has|have)\b|['"\d`]$""")
_COUNTED = re.compile(r"(?:exactly|at most|at least|up to) \w+ \w+s\b", re.IGNORECASE)
_OF_ANY_NOUN = re.compile(
    r"between|from|in (?:the (?:range|interval)|[\[(])|that|which|always|never"
)
_APPOSITION = re.compile(r"[,:] | (?:--?|[–—]) ")
_JOINT = re.compile(r",? (?:and|but) |, | (?=(?:that|which|whose|with|summing|sorted) )")
_VERB = r"(sum|add|contain|lie|exceed|start|end|equal|consist)"
# Each turns the opening of a clause into a demand. @ is the subject.
_DEMANDS = [
    (re.compile(opening, re.IGNORECASE), demand)
    for opening, demand in [
        (r"(?:each|every|all)(?: (?:item|element|value|entry|one)s?| of (?:them|which))? "
         r"(?:(?:is|are|being) )?", f"{_EACH} must be "),
        (r"whose (?:item|element|value)s are (?:all )?", f"{_EACH} must be "),
        (r"(?:whose|its) (length|sum) (?:is (?:always )?|(?=equal))(?:equals )?",
         r"the \1 of @ must be "),
        (r"(?:whose|its) (?:item|element|value)s (sum|add) ", r"@ must \1 "),
        (r"(?:with |containing |has |contains )?(?:no|without) duplicates$",
         "@ must not contain duplicates"),
        (r"(?:of |with )?(?=(?:the same )?length )", "@ must have "),
        (r"(?:with|having|has|have) ", "@ must have "),
        (rf"(?:never|do(?:es)? not) {_VERB}s?\b", r"@ must not \1"),
        (rf"(?:always )?{_VERB}(?:s|m?ing)?\b(?<!equal)", r"@ must \1"),
        (r"(?:(?:is|are) (?:never|not)|never(?: be)?) ", "@ must not be "),
        (r"(?!(?:of|for|to|by|on) )(?:(?:is|are|be|as) )?(?:always )?(?:be )?", "@ must be "),
    ]
]  # fmt: skip
_LEAD = re.compile(r"(?:(?:that|which) )?(?:(?:must|will|shall|(?:is )?guaranteed to) )?", re.I)


@dataclass(frozen=True)
class Phrases:
    read: Read
    parameters: Collection[str]

    def description(self, text: str) -> list[Condition] | None:
        """Read a noun phrase that names the result."""
        return next(filter(None, self._readings(text)), None)

    def clauses(self, text: str, subject: str = RESULT) -> list[Condition] | None:
        """Read what follows the subject: one clause, or several that are joined."""
        if whole := self._clause(text, subject):
            return whole
        for joint in _JOINT.finditer(text):
            if first := self._clause(text[: joint.start()], subject):
                rest = self.clauses(text[joint.end() :], subject)
                return rest and first + rest
        return None

    def _readings(self, text: str) -> Iterator[list[Condition] | None]:
        yield self._collection(text)
        if _COUNTED.match(text):
            yield self.clauses(f"with {text[0].lower()}{text[1:]}")
        yield self._single(text)
        if mark := _APPOSITION.search(text):
            head, rest = text[: mark.start()], text[mark.end() :]
            # In "the root of n, a positive integer", it is n that is positive.
            may_be_about_other = head.rpartition(" ")[2].strip("`*") in self.parameters
            is_about_result = _ABOUT_THE_WHOLE.match(rest) or not may_be_about_other
            if is_about_result and not _NO_NOUN_PHRASE.search(head):
                yield self._single(rest) or self._collection(rest) or self.clauses(rest)

    def _collection(self, text: str) -> list[Condition] | None:
        if not (found := _COLLECTION.fullmatch(text)):
            return None
        parts = [*self._adjectives(found["own"], RESULT), *self._adjectives(found["items"], _EACH)]
        if found["count"] and found["count"] != "the":
            parts.append(self.read(f"{RESULT} must have {found['count']} items"))
        if rest := found["rest"].lstrip(" ,"):
            parts.append(self.clauses(rest, _EACH if _ABOUT_ITEMS.match(rest) else RESULT))
        return _all(parts)

    def _single(self, text: str) -> list[Condition] | None:
        if not (found := _SINGLE.fullmatch(text)):
            return None
        is_plain = bool(_PLAIN_NOUN.fullmatch(found["noun"]))
        # "The negative value of x" is a calculation, and "a negative value" is a promise.
        is_definite = (found["article"] or "").lower() == "the"
        is_calculated = is_definite and not re.fullmatch(_CONTAINER, found["noun"])
        if found["own"] and (is_calculated or not is_plain):
            return None
        parts = list(self._adjectives(found["own"], RESULT))
        if rest := found["rest"].lstrip(" ,"):
            is_own = is_plain or (found["article"] and _OF_ANY_NOUN.match(rest))
            more = self.clauses(rest) if is_own else None
            # "The distance between a and b" does not lie between them.
            if more and not is_plain and any(len(it.parameters) > 1 for it in more):
                return None
            if more or not _EXPLANATION.fullmatch(found["rest"]):
                parts.append(more)
        return _all(parts)

    def _adjectives(self, words: str, subject: str) -> Iterator[list[Condition] | None]:
        for word in re.findall(_QUALITY, words.lower()):
            if word not in ("unique", "distinct"):
                yield self.read(f"{subject} must be {word}")
            elif subject == _EACH:  # "A unique string" differs from other strings.
                yield self.read(f"{RESULT} must not contain duplicates")

    def _clause(self, text: str, subject: str) -> list[Condition] | None:
        text = _LEAD.sub("", text, count=1)
        for opening, demand in _DEMANDS:
            if found := opening.match(text):
                conditions = self.read(
                    found.expand(demand).replace("@", subject) + text[found.end() :]
                )
                return conditions if conditions and all(map(_is_promise, conditions)) else None
        return None


def _is_promise(condition: Condition) -> bool:
    """A bare value, as in "Returns 0", names the result of one case only."""
    match condition.predicate:
        case c.Compare("==") | c.IsNone():
            return False
    return True


def _all(parts: list[list[Condition] | None]) -> list[Condition] | None:
    return [it for part in parts for it in part or ()] if all(parts) else None
