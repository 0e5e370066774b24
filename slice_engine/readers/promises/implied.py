"""Promises that do not name the result: in a parameter's entry, or in the summary line.

Each wording is turned into a plain clause about the result, which the usual forms then read.
"""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Predicate, Step
from slice_engine.contract.facts import Facts
from slice_engine.contract.kinds import Kind
from slice_engine.readers.promises.phrases import read_clauses
from slice_engine.syntax.signature import Signature

_MOST = r"(?:max|maximum|greatest|largest|upper)(?: allowed| possible| total)?"
_LEAST = r"(?:min|minimum|least|smallest|lower)(?: allowed| possible| total)?"
_RESULT = (
    r"(?:of|for|in|on) (?:the )?(?:result|output|return value|"
    r"(?:returned|resulting|generated|truncated|shortened|final|output|result) \w+|"
    r"\w+ (?:to return|to generate|returned|generated))"
)
_LENGTH = r"(?:length|number of (?:characters|items|elements))"
_INCLUDING = r"(?:,? \(?including [\w ]+\)?)?"
_EVEN = (
    r"(?:(?:roughly|nearly|almost|approximately|(?:equal|even)(?:ly)?(?:[- ]sized?)?|contiguous|"
    r"consecutive|smaller|separate|disjoint|balanced|random|successive|non-overlapping),? )*"
)
_SPLIT = r"(?:split|divide|partition|break|cut|deal|distribute|chunk|group|batch)s? (?:.* )?"
_CUT = r"(?:truncate|shorten|trim|cut|abbreviate)s? "
_UP_TO = r"(?:at most|up to|no more than|a maximum(?: length)? of)"

_AT_MOST, _EXACTLY = "has a length of at most {n}", "has a length of exactly {n}"
# A wording, what it says, and how that is meant. {parts} stands for the result's own nouns.
_ENTRIES = [
    (rf"{_MOST} {_LENGTH} {_RESULT}{_INCLUDING}", _AT_MOST, "size"),
    (rf"{_LEAST} {_LENGTH} {_RESULT}", "has a length of at least {n}", "size"),
    (rf"(?:exact |desired )?{_LENGTH} {_RESULT}", _EXACTLY, "size"),
    (rf"(?:{_MOST} )?number of \w+ (?:to (?:return|yield)|returned)", _AT_MOST, "count"),
    (rf"{_MOST} number of (?:{{parts}}|\w+ to (?:generate|produce))", _AT_MOST, "count"),
    (r"(?:number of|how many) \w+ to (?:generate|produce)", _EXACTLY, "count"),
    (r"(?:number of|how many) {parts}(?: to (?:make|create|split into))?", _EXACTLY, "split"),
    (rf"(?:{_MOST} )?(?:size|{_LENGTH}) (?:of each|in each|per) {{parts}}", _AT_MOST, "each"),
    (rf"{_MOST} (?:value|bound|limit) (?:{_RESULT}|to return)", "is at most {n}", ""),
    (rf"{_LEAST} (?:value|bound|limit) (?:{_RESULT}|to return)", "is at least {n}", ""),
]
_ENTRIES_OF_A_CUT = [(rf"{_MOST} (?:{_LENGTH}|characters){_INCLUDING}", _AT_MOST, "size")]
_SUMMARIES = [
    (rf"{_SPLIT}into (?:exactly )?(?P<n>\w+) {_EVEN}\w+s(?: of .*| as .*|, .*)?", _EXACTLY, "split"),
    (rf"{_SPLIT}into {_UP_TO} (?P<n>\w+) {_EVEN}\w+s", _AT_MOST, "count"),
    (rf"{_SPLIT}into {_EVEN}\w+s of (?:{_UP_TO} )?(?:size |length )?(?P<n>\w+)(?: items| elements)?(?: each)?",
     _AT_MOST, "each"),
    (rf"(?:{_SPLIT}into |yields? ){_EVEN}(?P<n>\w+)-sized \w+s(?: from .*)?", _AT_MOST, "each"),
    (rf"{_CUT}(?:.* )?to (?:{_UP_TO} )?(?P<n>\w+) (?:characters|chars){_INCLUDING}", _AT_MOST, "size"),
    (r"pads? (?:.* )?to (?:at least )?(?P<n>\w+) (?:characters|items)",
     "has a length of at least {n}", "size"),
    (r"(?:generate|create|make|build)s? (?P<n>\w+) (?:[\w-]+ ){0,2}\w+s(?: (?:from|between|in) .*)?",
     _EXACTLY, "count"),
    (r"(?:sample|pick|choose|draw)s? (?P<n>\w+) (?:[\w-]+ ){0,2}\w+s(?: from .*| at random)?", _EXACTLY, "split"),
    (r"(?:return|get|take|find)s? the (?:first|last|top) (?P<n>\w+) \w+s(?: (?:of|from|in) \w+)?", _AT_MOST, "count"),
    (r"(?:clamp|clip|constrain)s? (?:.* )?(?:between|to the range \[)\s?(?P<a>[\w.-]+)(?: and|,) (?P<b>[\w.-]+)\]?",
     "is between {a} and {b}", ""),
    (r"(?:remove|drop)s? (?:all )?duplicates(?: from [\w ]+)?(?:,? (?:while )?(?:preserving|keeping) .*)?",
     "has no duplicates", ""),
    (r"(?:normali[sz]e|scale|rescale)s? .* (?:so (?:that )?they|to) (?:sum|add up) to (?P<a>[\w.]+)",
     "sums to {a}", ""),
]  # fmt: skip
_NAMES_A_SIZE = re.compile(r"size|len|width|bytes|bits|chars")
# "Three words" may come as one string, and "n samples" as a pair of arrays.
_HOLDS_NO_COUNT = c.IsType((Kind.STRING, Kind.BYTES, Kind.TUPLE, Kind.MAPPING))


def implied_by_entry(
    text: str, name: str, summary: str, nouns: Iterable[str], signature: Signature, facts: Facts
) -> list[Condition]:
    """Read an entry such as "Maximum length of the result". `nouns` are the result's own."""
    words = re.sub(r"(?i)^the |,? \(?(?:defaults?|by default|inclusive)\b.*", "", _bare(text))
    parts = f"(?:{'|'.join(f'{re.escape(noun)}e?s?' for noun in nouns) or '$^'})"
    is_cut = re.match(_CUT, summary, re.IGNORECASE) and not re.search("add|append|follow", summary)
    for pattern, clause, meaning in _ENTRIES + _ENTRIES_OF_A_CUT * bool(is_cut):
        if re.fullmatch(pattern.replace("{parts}", parts), words, re.IGNORECASE):
            return list(_meant(clause.format(n=name), meaning, name, signature, facts))
    return []


def implied_by_summary(text: str, signature: Signature, facts: Facts) -> list[Condition]:
    """Read a summary such as "Split the items into n chunks"."""
    for pattern, clause, meaning in _SUMMARIES:
        if found := re.fullmatch(pattern, _bare(text), re.IGNORECASE):
            name = found.groupdict().get("n", "")
            # In "into chunk_size blocks", the number is the size of a block.
            is_size = meaning in ("count", "split") and _NAMES_A_SIZE.search(name)
            if not name or (name in signature.names and not is_size):
                return list(
                    _meant(clause.format(**found.groupdict()), meaning, name, signature, facts)
                )
    return []


def _meant(
    clause: str, meaning: str, number: str, signature: Signature, facts: Facts
) -> Iterator[Condition]:
    """Yield a clause's promises, with the cases in which nobody would hold the author to them."""
    # The function may work in place, and a size of 0 or less often stands for "no limit".
    unless: tuple[Predicate, ...] = (c.IsNone(), *[_HOLDS_NO_COUNT] * (meaning not in ("", "size")))
    premises = [c.About(number, c.Compare(">", c.Constant(0)))] if meaning else []
    sized = (Kind.COLLECTION, Kind.STRING, Kind.ARRAY, Kind.ANY)
    sources = [name for name in signature.names[1:] if name != number and facts[name].kind in sized]
    if meaning == "split" and sources:  # Three items cannot fill five parts.
        premises.append(c.About(sources[0], c.Of(Step.LENGTH, c.Compare(">=", c.Argument(number)))))
    for promise in read_clauses(clause, signature) or ():
        predicate = c.Of(Step.EACH, promise.predicate) if meaning == "each" else promise.predicate
        when = c.all_of(premises) if premises else None
        yield replace(promise, predicate=predicate, unless=unless, when=when, only_for=())


def _bare(text: str) -> str:
    return re.sub(r":\w+:|[`*]", "", text)
