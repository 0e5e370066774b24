"""Word a condition for a docstring: as "n must be positive", or as "n is not positive" after "if"."""

import re
from collections.abc import Iterable
from typing import Any

from msgspec import Struct, structs

from slice_engine.base.wording import listed
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.english import as_demand, as_refusal
from slice_engine.contract.words import inflected

# For each part of a condition that names a parameter, the field that holds the name.
_NAMING_FIELDS = {
    Condition: "parameter", c.About: "parameter", c.Argument: "name", c.LengthOf: "name",
    c.SizeOf: "name",
}  # fmt: skip
# Finds `x`.shape[0], whose closing quote belongs after the index.
_AXIS = re.compile(r"([`*]+)(\.shape\[-?\d+\])")
_DEMAND = re.compile(r"(\S+) must (?P<negation>not )?(?P<verb>be|have) (?P<rest>.*)")
# "Not a and b" is unclear, and "not a positive float" would blame a type that is not checked.
_HARD_TO_DENY = re.compile(r"^an? |^non|[<=>]|\b(?:and|or|when|if|unless|at least|at most)\b")
_CASE = re.compile(r"(?P<name>[`*]*\w+[`*]*) (?P<rest>(?:is|does|has) (?!.* and \D).*)")


def demands(condition: Condition, quotes: str = "", *, in_entry: bool = False) -> list[str]:
    """Return sentences, the best first. In a parameter's own entry, its name is left out."""
    marked: Condition = _marked(condition, quotes)
    sentences = []
    for words in filter(None, [_message(condition, quotes), as_demand(marked)]):
        words = _AXIS.sub(r"\2\1", words)
        if in_entry and words.startswith(f"{marked.parameter} must "):
            sentences.append(_sentence(words.removeprefix(f"{marked.parameter} ")))
        opens_with_name = re.split("[ ,.]", words)[0] in marked.parameters
        sentences.append(f"{words}." if opens_with_name else _sentence(words))
    return sentences


def refusals(condition: Condition, quotes: str = "") -> list[str]:
    """Return words to follow the "if" of a `Raises` entry, the best first."""
    cases = [as_refusal(_marked(condition, quotes))]
    demand = _DEMAND.fullmatch(_message(condition, quotes))
    if demand and not _HARD_TO_DENY.search(demand["rest"]):
        holds = bool(demand["negation"])
        cases.insert(0, f"{demand[1]} {inflected(demand['verb'], demand['rest'], False, holds)}")
    return [_AXIS.sub(r"\2\1", case) for case in cases if case]


def gathered(cases: Iterable[str]) -> list[str]:
    """Say "a or b is negative" for "a is negative" and "b is negative"."""
    subjects: dict[str, list[str]] = {}
    for case in cases:
        if found := _CASE.fullmatch(case):
            subjects.setdefault(found["rest"], []).append(found["name"])
        else:
            subjects[case] = []
    return [f"{listed(names, 'or')} {rest}" if names else rest for rest, names in subjects.items()]


def _sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."


def _message(condition: Condition, quotes: str) -> str:
    """Return the author's own message, with quotes around the parameters' names."""
    names = "|".join(map(re.escape, condition.parameters))
    name = rf"""(?<![\w"'])(?:{names})(?![\w"'])"""
    return re.sub(name, lambda found: f"{quotes}{found[0]}{quotes}", condition.message or "")


def _marked(part: Any, quotes: str) -> Any:
    """Put the quotes around each parameter's name, which may also be a word such as "length"."""
    if isinstance(part, tuple):
        return tuple(_marked(item, quotes) for item in part) if type(part) is tuple else part
    if not quotes or not isinstance(part, Struct) or isinstance(part, c.Constant | c.Has):
        return part
    changes = {name: _marked(value, quotes) for name, value in structs.asdict(part).items()}
    if naming := _NAMING_FIELDS.get(type(part)):
        changes[naming] = f"{quotes}{changes[naming]}{quotes}"
    return structs.replace(part, **changes)
