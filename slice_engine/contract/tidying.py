"""Recast checks as a person would state them, without changing what they allow."""

from collections.abc import Sequence

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Operand, Predicate, Step
from slice_engine.contract.english import NUMBER_KINDS, SIGNS
from slice_engine.contract.implication import (
    follows_from,
    meaning,
    satisfy,
    without_needless_options,
)
from slice_engine.contract.kinds import Kind
from slice_engine.contract.logic import opposite, with_ranges

_MOST_PARTS = 30
"""No sentence would come of more, and the search for what is needless in them is slow."""


def tidied(conditions: Sequence[Condition]) -> list[Condition]:
    """Simplify each, drop those that others cover, and join those that make one phrase."""
    plain = list(dict.fromkeys(map(simplified, conditions)))
    general = [condition for condition in plain if not is_covered(condition, plain)]
    # Conditions on one parameter can only be joined where they stand side by side.
    order = list(dict.fromkeys(condition.parameter for condition in general))
    general.sort(key=lambda condition: order.index(condition.parameter))
    # A message states one check, and so not what is joined from two.
    messages = {replace(condition, message=None): condition.message for condition in general}
    joined = _with_nouns(with_ranges(list(messages)))
    return [replace(condition, message=messages.get(condition)) for condition in joined]


def simplified(condition: Condition) -> Condition:
    if is_tangled(condition):
        return condition
    options = list(c.disjuncts(_plain(without_needless_options(condition).predicate)))
    premises = list(c.conjuncts(condition.when or c.ANYTHING))
    match options:
        case [c.Not(c.IsType() | c.InstanceOf() as kind), _, *_]:
            premises, options = [*premises, c.About(condition.parameter, kind)], options[1:]
    predicate = _plain(c.any_of(options))
    # To compare with another argument is to say that it is given.
    compared = {c.About(name, c.GIVEN) for name in c.mentioned(predicate)}
    premises = [_plain(premise) for premise in premises if premise not in compared]
    for premise in premises[:] if len(premises) > 1 else ():
        others = [other for other in premises if other is not premise]
        if satisfy(c.AllOf((*others, c.Not(premise))), is_strict=False).is_possible is False:
            premises = others
    return replace(condition, predicate=predicate, when=c.all_of(premises) if premises else None)


def is_covered(condition: Condition, conditions: Sequence[Condition]) -> bool:
    """Whether it is for a special case, in which the rules for all cases demand as much."""
    if not _is_for_a_case(condition) or is_tangled(condition):
        return False
    general = [other for other in conditions if not _is_for_a_case(other)]
    return bool(follows_from(general, condition, optional=()))


def is_tangled(condition: Condition) -> bool:
    return len(list(c.walk(meaning(condition)))) > _MOST_PARTS


def _is_for_a_case(condition: Condition) -> bool:
    """Whether it has a premise or an exemption, or refuses a single value."""
    parts = c.walk(condition.predicate)
    is_narrow = any(getattr(part, "operator", "") == "!=" for part in parts)
    return bool(condition.when) or isinstance(condition.predicate, c.AnyOf) or is_narrow


def _with_nouns(conditions: list[Condition]) -> list[Condition]:
    """Join "an integer" and "positive"."""
    joined: list[Condition] = []
    for condition in conditions:
        last = joined[-1] if joined else condition
        is_number = last.predicate in [c.IsType((kind,)) for kind in NUMBER_KINDS]
        is_alike = replace(last, predicate=condition.predicate) == condition
        if is_number and is_alike and condition.predicate in SIGNS:
            joined[-1] = replace(last, predicate=c.AllOf((last.predicate, condition.predicate)))
        else:
            joined.append(condition)
    return joined


def _plain(predicate: Predicate) -> Predicate:
    match predicate:
        case c.AnyOf([c.EMPTY, c.Of(int() | Step.EACH) | c.Not(c.Of(int())) as item]):
            return item  # What is empty has no item to refuse.
        case c.Of(Step.LENGTH, c.Compare("<=", c.Constant(0)) | c.Compare("<", c.Constant(1))):
            return c.EMPTY
        case c.Of(Step.LENGTH, c.Compare("!=", c.Constant(0)) | c.Compare(">=", c.Constant(1))):
            return c.NON_EMPTY
        case c.Of(c.Axis() as axis, c.Compare("!=" | ">", c.Constant(0))):
            return c.Of(axis, c.Compare(">=", c.Constant(1)))
        case c.AnyOf([*kinds, c.GIVEN]) if all(
            isinstance(kind, c.IsType | c.InstanceOf) for kind in kinds
        ):
            return c.GIVEN
        case c.AllOf([c.IsType([Kind.BOOL]), c.OneOf([flag])]):
            return c.Compare("==", flag)
        case c.AnyOf([c.Not(c.IsType([Kind.BOOL])), c.Not(c.OneOf([flag]))]):
            return c.Compare("!=", flag)
        case c.AnyOf(parts) if sum(isinstance(part, c.InstanceOf) for part in parts) > 1:
            classes = (name for part in parts for name in getattr(part, "classes", ()))
            others = (part for part in parts if not isinstance(part, c.InstanceOf))
            return c.any_of([*others, c.InstanceOf(tuple(classes))])
        case c.Not(c.Of(int(index), inner)):
            return c.Of(index, _plain(opposite(inner)))
        case c.About(name, inner):
            return c.About(name, _plain(inner))
        case c.IsType(kinds) if Kind.LIST in kinds and Kind.TUPLE not in kinds:
            return c.IsType((*kinds, Kind.TUPLE))  # That kind stands for both.
        case c.Of(Step.EACH, c.IsType() as kind):
            return c.Of(Step.EACH, _plain(kind))
        case c.AnyOf([c.Of(Step.LENGTH | Step.NDIM as step), *_]) if sizes := _sizes(
            predicate, step
        ):
            return c.Of(step, c.OneOf(sizes))
        case c.AnyOf([c.Compare(">", c.Constant(int(limit))), c.OneOf(choices)]) if set(
            choices
        ) == {c.Constant(limit - step) for step in range(len(choices))}:
            # A branch for each whole number up to the limit shows a count.
            return c.Compare(">=", c.Constant(limit - len(choices) + 1))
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
        case c.Of(
            c.Arithmetic((c.Argument(name), "-", c.Argument() as other)),
            c.Compare(operator, c.Constant(0)),
        ):
            return c.About(name, c.Compare(operator, other))
    return predicate


def _sizes(predicate: c.AnyOf, step: Step) -> tuple[c.Constant, ...]:
    """Return the lengths, or the numbers of dimensions, if each option asks for one."""
    sizes = []
    for option in predicate.predicates:
        match option:
            case c.Of(own, c.Compare("==", c.Constant(int(size)))) if own is step:
                sizes.append(size)
            case _:
                return ()
    return tuple(map(c.Constant, sorted(sizes)))


def _whole(operand: Operand) -> Operand:
    match operand:
        case c.Constant(float(value)) if value in (0, 1, -1):
            return c.Constant(int(value))
    return operand
