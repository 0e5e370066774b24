"""Say a condition as a docstring would: as a demand, or as the case in which a call is refused."""

from typing import Any

from msgspec import Struct, structs

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Predicate, Step
from slice_engine.contract.words import statement, to_words

# "Is not a string or None" is clear, and "is not 0 or at least 5" is not.
_ONE_WORD = (c.IsType, c.InstanceOf, c.IsNone, c.OneOf, c.HasShape)
_NAMING_FIELDS = {
    Condition: "parameter", c.About: "parameter", c.Argument: "name", c.LengthOf: "name",
    c.SizeOf: "name",
}  # fmt: skip


def demand(condition: Condition, quotes: str = "", *, in_entry: bool = False) -> str:
    """Return a sentence. In the parameter's own entry, its name goes without saying."""
    marked: Condition = _marked(condition, quotes)
    words = to_words(marked)
    if in_entry and words.startswith(f"{marked.parameter} must "):
        words = words.removeprefix(f"{marked.parameter} ")
    elif words.startswith(tuple(f"{name} " for name in marked.parameters)):
        return f"{words}."
    return f"{words[0].upper()}{words[1:]}."


def refusal(condition: Condition, quotes: str = "") -> str:
    """Return what follows the "if" of a `Raises` entry."""
    marked: Condition = _marked(condition, quotes)
    special = (c.Not(it) for it in marked.unless if not isinstance(it, c.IsNone))
    cases = [*filter(None, [marked.when]), _opposite(marked.predicate), *special]
    words = " and ".join(statement(case, marked.parameter) for case in cases)
    return "any" + words.removeprefix("some") if words.startswith("some ") else words


def _opposite(predicate: Predicate) -> Predicate:
    match predicate:
        case c.Not(inner):
            return inner
        case c.Compare(">=" | "<=" | "!=" as operator, operand):
            return c.Compare(c.OPPOSITE[operator], operand)
        case c.Between() if predicate.excludes_low or predicate.excludes_high:
            return c.AnyOf(
                tuple(c.Compare(c.OPPOSITE[it.operator], it.operand) for it in predicate.ends)
            )
        case c.Of(Step.EACH, inner):
            return c.Of(Step.SOME, _opposite(inner))
        case c.Of(step, inner) if predicate != c.NON_EMPTY and step not in _EVERY:
            return c.Of(step, _opposite(inner))
        case c.About(name, inner):
            return c.About(name, _opposite(inner))
        case c.AnyOf(parts) if not all(isinstance(it, _ONE_WORD) for it in parts):
            return c.AllOf(tuple(map(_opposite, parts)))
        case c.AllOf(parts):
            return c.AnyOf(tuple(map(_opposite, parts)))
    return c.Not(predicate)


_EVERY = (Step.SOME, Step.KEYS, Step.VALUES, Step.ROWS, Step.COLUMNS)


def _marked(part: Any, quotes: str) -> Any:
    """Put the quotes around each parameter's name, which may also be a word such as "length"."""
    if isinstance(part, tuple):
        return tuple(_marked(it, quotes) for it in part) if type(part) is tuple else part
    if not quotes or not isinstance(part, Struct) or isinstance(part, c.Constant | c.Has):
        return part
    changes = {name: _marked(value, quotes) for name, value in structs.asdict(part).items()}
    if naming := _NAMING_FIELDS.get(type(part)):
        changes[naming] = f"{quotes}{changes[naming]}{quotes}"
    return structs.replace(part, **changes)
