"""Whether a docstring may state a condition in words that we could not read.

To repeat the author is worse than to miss a rule, so a few telling words are enough.
"""

import re
from collections.abc import Iterator

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Predicate, Step
from slice_engine.readers.docstring.specification import Specification

_NUMBER_WORDS: dict[float, str] = {
    0: r"zero|positive|(?:non-?)?negative", 1: r"one(?! of)|positive|single", 2: "two|pair",
    3: "three|triple",
}  # fmt: skip
_DEFAULT = re.compile(r"(?i)\bdefaults?\b.*")
_SAME = r"same|(?:un)?equal|differ\w*|(?:mis)?match\w*|(?:in)?consistent|(?:in)?compatible|as many"


def may_mention(spec: Specification, condition: Condition) -> bool:
    names = set(condition.parameters)
    read = [own.span for own in spec.conditions]
    raises = [entry for entry in spec.raises if not any(map(entry.span.overlaps, read))]
    unread = [span.of(spec.text) for span in (*spec.unread, *(entry.span for entry in raises))]
    if any(names & _words(text) for text in unread):
        return True
    if not names.isdisjoint(spec.document.signature.starred):
        # It may list the forms of the call, with names of its own for the arguments.
        has_strangers = any(segment.context.unknown_names for segment in spec.segments)
        return has_strangers or bool(re.search(r"(?:positional|keyword) arguments?", spec.text))
    for listing in c.disjuncts(condition.predicate):
        choices = listing.choices if isinstance(listing, c.OneOf) else ()
        words = [str(choice.value).rpartition(".")[2] for choice in choices]
        if words and all(_has(spec.text, re.escape(word)) for word in words):
            return True
    # What is said of the same exception may call the arguments anything, as in "the series".
    exception = (condition.exception or "").rpartition(".")[2]
    own_raises = (entry for entry in spec.raises if entry.name.rpartition(".")[2] == exception)
    cases = (
        part for entry in own_raises for part in spec.segments if part.span.overlaps(entry.span)
    )
    texts = [case.text for case in cases if _words(case.text).isdisjoint(spec.signature.names)]
    for segment in spec.segments:
        entry = set(segment.context.parameters)
        about = names & (entry | _words(segment.text))
        if len(names) > 1 and about == names and segment.is_prose:
            return True
        is_own = names & entry or (about and segment.is_prose and not entry)
        if is_own and not any(map(segment.span.overlaps, read)):
            texts.append(segment.text)
    patterns = list(_telling_words(condition.predicate))
    said = " ".join(_DEFAULT.sub("", text) for text in texts)
    return bool(patterns) and all(_has(said, pattern) for pattern in patterns)


def _telling_words(predicate: Predicate) -> Iterator[str]:
    """Yield patterns, each of which a statement of the predicate would match."""
    match predicate:
        case c.EMPTY | c.NON_EMPTY:
            yield r"(?:non-?)?empty|at least one|blank"
        case c.IsNone():
            yield r"None|required|missing|not (?:given|provided|specified|set)"
        case c.Of(Step.NDIM):
            yield r"\d-?d|dimension\w*|matrix|vector|shape"
        case c.SameShape() | c.Compare("==", c.Argument() | c.LengthOf() | c.SizeOf()):
            yield _SAME
        case c.Of(predicate=inner) | c.About(predicate=inner) | c.Not(inner):
            yield from _telling_words(inner)
        case c.AllOf(parts) | c.AnyOf(parts):
            yield from (pattern for part in parts for pattern in _telling_words(part))
        case c.IsType(kinds):
            yield "|".join(["type", *(rf"{kind.name[:3]}\w*" for kind in kinds)])
        case c.InstanceOf(classes):
            yield "|".join(["type|class|instance", *(name.rpartition(".")[2] for name in classes)])
        case c.Has(quality):
            yield quality.words.split()[-1]
        case _:
            yield from map(_spellings, c.constants(predicate))


def _spellings(constant: c.Constant) -> str:
    if (number := constant.number) is None:
        return re.escape(str(constant.value))
    digits = re.escape(str(number).removesuffix(".0"))
    return "|".join(filter(None, [rf"{digits}(?:\.0*)?(?!\.?\d)", _NUMBER_WORDS.get(number)]))


def _has(text: str, pattern: str) -> bool:
    return bool(re.search(rf"(?i)(?<!\w)(?<!\d\.)(?:{pattern})(?!\w)", text))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
