"""Promises that do not name the result: in a parameter's entry, or in the summary line.

Each wording is turned into a plain clause about the result, which the usual forms then read.
"""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Predicate, Step
from slice_engine.contract.facts import Facts
from slice_engine.contract.kinds import Kind
from slice_engine.readers.promises.nouns import SPLIT, ResultNouns
from slice_engine.readers.promises.phrases import read_clauses
from slice_engine.syntax.signature import Signature


class _Limit(Enum):
    """What a wording limits."""

    VALUE = auto()
    LENGTH = auto()
    COUNT = auto()
    """The number of items in a list."""
    PARTS = auto()
    """The same, where the items are made from those of an argument."""
    PART_LENGTH = auto()


_MOST = r"(?:max|maximum|greatest|largest|upper)(?: allowed| possible| total)?"
_LEAST = r"(?:min|minimum|least|smallest|lower)(?: allowed| possible| total)?"
_OF_RESULT = (
    r"(?:of|for|in|on) (?:the )?(?:result|output|return value|{whole}|"
    r"(?:returned|resulting|generated|truncated|shortened|final|output|result) \w+|"
    r"\w+ (?:to return|to generate|returned|generated))"
)
_LENGTH = r"(?:length|number of (?:characters|chars|items|elements))"
_RESULT_LENGTH = (
    rf"(?:{_LENGTH} {_OF_RESULT}|(?:result|output|{{whole}}) length)(?:,? in characters)?"
)
_RESULT_VALUE = rf"(?:(?:value|bound|limit) (?:{_OF_RESULT}|to return)|{{whole}})(?:,? in \w+)?"
_INCLUDING = r"(?:,? \(?including [\w ]+\)?)?"
_EVEN = (
    r"(?:(?:roughly|nearly|almost|approximately|(?:equal|even)(?:ly)?(?:[- ]sized?)?|contiguous|"
    r"consecutive|successive|smaller|separate|disjoint|balanced|random|non-overlapping),? )*"
)
_INTO = rf"(?:{SPLIT}|wraps?) (?:.* )?into"
_CUT = r"(?:truncate|shorten|trim|cut|abbreviate)s? "
_UP_TO = r"(?:at most|up to|no more than|a maximum(?: length)? of)"
_GIVE = r"(?:return|yield|get|take|find|list|select)s?"
_THINGS = r"(?:[\w-]+ ){0,2}\w+s"
_SOURCE = r"(?: (?:of|from|in|that|matching) (?!.*\b(?:each|every|per|and|plus)\b).*)?"
_UNITS = r"(?: (?:items|elements|characters|chars))?"

_AT_MOST, _EXACTLY = "has a length of at most `{n}`", "has a length of exactly `{n}`"
_AT_LEAST = "has a length of at least `{n}`"
# A wording, the clause that it implies, and what that limits. In a wording, {whole} and {parts}
# stand for the result's own nouns, and {n} for a parameter.
_ENTRIES = [
    (rf"{_MOST} {_RESULT_LENGTH}{_INCLUDING}", _AT_MOST, _Limit.LENGTH),
    (rf"{_LEAST} {_RESULT_LENGTH}", _AT_LEAST, _Limit.LENGTH),
    (rf"(?:exact |desired )?{_LENGTH} {_OF_RESULT}", _EXACTLY, _Limit.LENGTH),
    (rf"(?:(?:{_MOST} )?number of|how many) {_THINGS} (?:to (?:return|yield)|returned)", _AT_MOST, _Limit.COUNT),
    (rf"{_MOST} number of (?:results|{{parts}}|\w+ to (?:generate|produce))", _AT_MOST, _Limit.COUNT),
    (rf"return {_UP_TO} this many {_THINGS}", _AT_MOST, _Limit.COUNT),
    (r"(?:number of|how many) \w+ to (?:generate|produce)", _EXACTLY, _Limit.COUNT),
    (r"(?:number of|how many) {parts}(?: to (?:make|create|split into))?", _EXACTLY, _Limit.PARTS),
    (rf"(?:{_MOST} )?(?:size|{_LENGTH}|items) (?:of each|in each|per) {{parts}}", _AT_MOST, _Limit.PART_LENGTH),
    (rf"{_MOST} {_RESULT_VALUE}", "is at most `{n}`", _Limit.VALUE),
    (rf"{_LEAST} {_RESULT_VALUE}", "is at least `{n}`", _Limit.VALUE),
]  # fmt: skip
_ENTRY_OF_A_CUT = (rf"{_MOST} (?:{_LENGTH}|characters){_INCLUDING}", _AT_MOST, _Limit.LENGTH)
_ACTIONS = [
    (rf"{_INTO} (?:exactly )?{{n}} {_EVEN}\w+s(?: of .*| as .*|, .*)?", _EXACTLY, _Limit.PARTS),
    (rf"{_INTO} {_UP_TO} {{n}} {_EVEN}\w+s", _AT_MOST, _Limit.COUNT),
    (rf"(?:{_INTO}|yields?) {_EVEN}\w+s of (?:{_UP_TO} )?(?:size |length )?{{n}}{_UNITS}(?: each)?(?: from \w+)?",
     _AT_MOST, _Limit.PART_LENGTH),
    (rf"(?:{_INTO}|yields?) {_EVEN}{{n}}-sized \w+s(?: from .*)?", _AT_MOST, _Limit.PART_LENGTH),
    (rf"{_CUT}(?:.* )?to (?:{_UP_TO} |fit (?:with)?in )?{{n}} (?:characters|chars){_INCLUDING}",
     _AT_MOST, _Limit.LENGTH),
    (r"pads? (?:.* )?to (?:at least )?{n} (?:characters|items)", _AT_LEAST, _Limit.LENGTH),
    (rf"(?:generate|create|make|build)s? {{n}} {_THINGS}(?: (?:from|between|in) .*)?", _EXACTLY, _Limit.COUNT),
    (r"(?:generate|create|make|return)s? an? (?:\w+ ){1,3}of (?:the |a )?(?:given|specified) (?P<n>length)",
     _EXACTLY, _Limit.LENGTH),
    (rf"(?:sample|pick|choose|draw)s? {{n}} {_THINGS}(?: from .*| at random)?", _EXACTLY, _Limit.PARTS),
    (rf"{_GIVE} (?:{_UP_TO}|the (?:first|last|top)) {{n}} {_THINGS}{_SOURCE}", _AT_MOST, _Limit.COUNT),
    (rf"{_GIVE} the {{n}} (?:\w+est|best|worst|(?:most|least) \w+) {_THINGS}{_SOURCE}", _AT_MOST, _Limit.COUNT),
    (r"(?:clamp|clip|constrain)s? (?:.* )?between (?P<a>[\w.-]+) and (?P<b>[\w.-]+)",
     "is between {a} and {b}", _Limit.VALUE),
    (r"(?:(?:clamp|clip|constrain|wrap)s?|normali[sz]es? (?:an |the )?angle) (?:.* )?(?:in)?to "
     r"(?:the (?:range|interval) )?(?P<a>[\[(][\w.-]+, ?[\w.-]+[\])])", "is in the range {a}", _Limit.VALUE),
    (r"(?:remove|drop)s? (?:all )?duplicates(?: from [\w ]+)?(?:,? (?:while )?(?:preserving|keeping) .*)?",
     "has no duplicates", _Limit.VALUE),
    (r"returns? the (?:unique|distinct) (?:items|elements|values) (?:of|in|from) \w+"
     r"(?:,? (?:in|preserving|keeping) .*order)?", "has no duplicates", _Limit.VALUE),
    (r"returns? the (?:items|elements|values|numbers)(?: of \w+)?,? (?:sorted )?in (?P<a>ascending|descending) order",
     "is sorted in {a} order", _Limit.VALUE),
    (r"(?:normali[sz]e|scale|rescale)s? .* (?:so (?:that )?they|to) (?:sum|add up) to (?P<a>[\w.]+)",
     "sums to {a}", _Limit.VALUE),
]  # fmt: skip
_NAMES_A_SIZE = re.compile(r"size|len|width|bytes|bits|chars")
# "Three words" may come as one string, and "n samples" as a pair of arrays.
_HOLDS_NO_COUNT = c.IsType((Kind.STRING, Kind.BYTES, Kind.TUPLE, Kind.MAPPING))


def implied_by_entry(
    text: str, name: str, summary: str, nouns: ResultNouns, signature: Signature, facts: Facts
) -> list[Condition]:
    """Read an entry such as "Maximum length of the result"."""
    words = re.sub(r"(?i)^the |,? \(?(?:defaults?|by default|inclusive)\b.*", "", _bare(text))
    is_cut = re.match(_CUT, summary, re.IGNORECASE) and not re.search("add|append|follow", summary)
    whole, parts = _any_of(nouns.stated), f"{_any_of(nouns.all)}e?s?"
    for wording, clause, limit in [*_ENTRIES, _ENTRY_OF_A_CUT] if is_cut else _ENTRIES:
        pattern = wording.replace("{whole}", whole).replace("{parts}", parts)
        if re.fullmatch(pattern, words, re.IGNORECASE):
            return list(_meant(clause.format(n=name), limit, name, signature, facts))
    return []


def implied_by_action(text: str, signature: Signature, facts: Facts) -> list[Condition]:
    """Read what the function is said to do, such as "Split the items into n chunks"."""
    parameter = f"(?P<n>{_any_of(signature.names)})"
    for wording, clause, limit in _ACTIONS:
        if found := re.fullmatch(wording.replace("{n}", parameter), _bare(text), re.IGNORECASE):
            name = found.groupdict().get("n", "")
            # In "into chunk_size blocks", the number is the size of a block.
            is_size = limit in (_Limit.COUNT, _Limit.PARTS) and _NAMES_A_SIZE.search(name)
            if not name or (name in signature.names and not is_size):
                words = clause.format(**found.groupdict())
                return list(_meant(words, limit, name, signature, facts))
    return []


def _meant(
    clause: str, limit: _Limit, number: str, signature: Signature, facts: Facts
) -> Iterator[Condition]:
    """Yield a clause's promises, with the cases in which nobody would hold the author to them."""
    # The function may work in place, and a limit of 0 or less often stands for "no limit".
    unless: list[Predicate] = [c.IsNone()]
    premises = [c.About(number, c.Compare(">", c.Constant(0)))] if number else []
    if limit not in (_Limit.VALUE, _Limit.LENGTH):
        unless.append(_HOLDS_NO_COUNT)
    sized = (Kind.COLLECTION, Kind.STRING, Kind.ARRAY, Kind.ANY)
    sources = [name for name in signature.names[1:] if name != number and facts[name].kind in sized]
    if limit is _Limit.PARTS and sources:  # Three items cannot fill five parts.
        premises.append(c.About(sources[0], c.Of(Step.LENGTH, c.Compare(">=", c.Argument(number)))))
    when = c.all_of(premises) if premises else None
    for promise in read_clauses(clause, signature) or ():
        predicate = promise.predicate
        predicate = c.Of(Step.EACH, predicate) if limit is _Limit.PART_LENGTH else predicate
        yield replace(promise, predicate=predicate, unless=tuple(unless), when=when, only_for=())


def _any_of(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, words)) or '$^'})"


def _bare(text: str) -> str:
    return re.sub(r":\w+:|[`*]", "", text)
