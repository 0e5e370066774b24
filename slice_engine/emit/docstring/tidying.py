"""Recast checks as a person would state them, without changing what they allow."""

from collections.abc import Sequence

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Operand, Predicate, Step
from slice_engine.contract.implication import implies, without_needless_options
from slice_engine.contract.logic import with_ranges


def tidied(conditions: Sequence[Condition]) -> list[Condition]:
    general = [it for it in conditions if not any(_is_a_case_of(it, other) for other in conditions)]
    plain = [
        replace(it, predicate=_plain(without_needless_options(it).predicate)) for it in general
    ]
    # Bounds on one parameter can only be joined where they stand side by side.
    order = list(dict.fromkeys(it.parameter for it in plain))
    return with_ranges(sorted(dict.fromkeys(plain), key=lambda it: order.index(it.parameter)))


def _is_a_case_of(one: Condition, other: Condition) -> bool:
    is_narrower = one.when and not other.when and one.exception == other.exception
    return bool(is_narrower and one.parameter == other.parameter and implies(other, one))


def _plain(predicate: Predicate) -> Predicate:
    match predicate:
        case c.AnyOf([c.EMPTY, c.Of(int() | Step.EACH) | c.Not(c.Of(int())) as item]):
            return item  # What is empty has no item to refuse.
        case c.Of(Step.LENGTH, c.Compare("<=", c.Constant(0)) | c.Compare("<", c.Constant(1))):
            return c.EMPTY
        case c.IsType(kinds) if c.Kind.LIST in kinds and c.Kind.TUPLE not in kinds:
            return c.IsType((*kinds, c.Kind.TUPLE))  # That kind stands for both.
        case c.Of(Step.EACH, c.IsType() as kind):
            return c.Of(Step.EACH, _plain(kind))
        case c.AnyOf(options) if lengths := _lengths(options):
            return c.Of(Step.LENGTH, c.OneOf(lengths))
        case c.AnyOf([c.Compare(">", c.Constant(int(limit))), c.OneOf(choices)]) if set(
            choices
        ) == {c.Constant(limit - step) for step in range(len(choices))}:
            # A branch for each whole number up to the limit shows a count.
            return c.Compare(">=", c.Constant(limit - len(choices) + 1))
        case c.Compare("!=", c.Constant(value) as operand) if value != 0:
            return c.Not(c.Compare("==", operand))
        case c.Compare(operator, operand):
            return c.Compare(operator, _whole(operand))
        case c.Between(low, high):
            return replace(predicate, low=_whole(low), high=_whole(high))
        case c.Of(
            c.Arithmetic((c.Argument(name), "+" | "-" as sign, c.Constant(int(shift)))),
            c.Compare(operator, c.Constant(int(limit))),
        ):
            moved = c.Constant(limit - shift if sign == "+" else limit + shift)
            return c.About(name, _plain(c.Compare(operator, moved)))
    return predicate


def _lengths(options: Sequence[Predicate]) -> tuple[c.Constant, ...]:
    """Return the lengths, if each option asks for one."""
    lengths = []
    for option in options:
        match option:
            case c.Of(Step.LENGTH, c.Compare("==", c.Constant(int(length)))):
                lengths.append(length)
            case _:
                return ()
    return tuple(map(c.Constant, sorted(lengths)))


def _whole(operand: Operand) -> Operand:
    match operand:
        case c.Constant(float(value)) if value in (0, 1, -1):
            return c.Constant(int(value))
    return operand
