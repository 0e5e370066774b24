"""Say a condition as a docstring would: as a demand, or as the case in which a call is refused."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Predicate, Step
from slice_engine.contract.words import statement, to_words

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


def plainly(conditions: Sequence[Condition]) -> list[Condition]:
    """Recast checks as prose has them: with no double negatives, and two bounds as one range."""
    plain: list[Condition] = []
    for condition in map(_tidied, conditions):
        for index, earlier in enumerate(plain):
            if span := _range(earlier, condition) or _range(condition, earlier):
                plain[index] = replace(earlier, predicate=span)
                break
        else:
            plain.append(condition)
    return list({replace(it, span=plain[0].span): it for it in plain}.values())


def _tidied(condition: Condition) -> Condition:
    own = (c.GIVEN, c.About(condition.parameter, c.GIVEN))
    premises = c.conjuncts(condition.when) if condition.when else ()
    others = [_simplified(it) for it in premises if it not in own]
    return replace(
        condition,
        predicate=_simplified(condition.predicate),
        unless=condition.unless + (c.IsNone(),) * (len(others) < len(premises)),
        when=c.all_of(others) if others else None,
        message=None,
    )


def _simplified(predicate: Predicate) -> Predicate:
    match predicate:
        case c.Not(c.Compare(operator, operand)) if operator != "==":
            return c.Compare(c.OPPOSITE[operator], operand)
        case c.Not(c.Not(inner)):
            return _simplified(inner)
        case c.Of(step, inner):
            return c.Of(step, _simplified(inner))
        case c.About(name, inner):
            return c.About(name, _simplified(inner))
    return predicate


def _range(low: Condition, high: Condition) -> c.Between | None:
    is_alike = replace(low, predicate=high.predicate, span=high.span) == high
    match low.predicate, high.predicate:
        case c.Compare(">" | ">=" as above, first), c.Compare("<" | "<=" as below, last) if (
            is_alike
        ):
            return c.Between(first, last, above == ">", below == "<")
    return None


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
        case c.AnyOf(parts) if any(c.mentioned(predicate)):
            return c.AllOf(tuple(map(_opposite, parts)))
        case c.AllOf(parts):
            return c.AnyOf(tuple(map(_opposite, parts)))
    return c.Not(predicate)


_EVERY = (Step.SOME, Step.KEYS, Step.VALUES, Step.ROWS, Step.COLUMNS)


def _marked(part: Any, quotes: str) -> Any:
    """Put the quotes around each parameter's name, which may also be a word such as "length"."""
    if isinstance(part, tuple):
        return tuple(_marked(it, quotes) for it in part) if type(part) is tuple else part
    if not quotes or not is_dataclass(part) or isinstance(part, type | c.Constant | c.Has):
        return part
    changes = {it.name: _marked(getattr(part, it.name), quotes) for it in fields(part) if it.init}
    if naming := _NAMING_FIELDS.get(type(part)):
        changes[naming] = f"{quotes}{changes[naming]}{quotes}"
    return replace(part, **changes)
