"""Recast checks as a person would state them, without changing what they allow."""

from collections.abc import Sequence

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Operand, Predicate, Step
from slice_engine.contract.english import NUMBER_KINDS, SIGNS
from slice_engine.contract.implication import follows_from, implies, meaning, satisfy
from slice_engine.contract.kinds import Kind
from slice_engine.contract.logic import opposite, with_ranges

_MOST_PARTS = 30
"""A larger condition gives no plain sentence, and is slow to simplify."""


def tidied(conditions: Sequence[Condition]) -> list[Condition]:
    """Simplify each, drop those that others cover, and join those that make one phrase."""
    plain = list(dict.fromkeys(map(simplified, conditions)))
    general = [condition for condition in plain if not is_covered(condition, plain)]
    # A type and a sign are joined only where they stand side by side.
    order = list(dict.fromkeys(condition.parameter for condition in general))
    general.sort(key=lambda condition: order.index(condition.parameter))
    # A message describes one check, so a condition that is joined from two has none.
    messages = {replace(condition, message=None): condition.message for condition in general}
    joined = _with_nouns(with_ranges(list(messages)))
    return [replace(condition, message=messages.get(condition)) for condition in joined]


def simplified(condition: Condition) -> Condition:
    if is_too_complex(condition):
        return condition
    options = list(c.disjuncts(_plain(_without_needless_options(condition))))
    premises = list(c.conjuncts(condition.when or c.ANYTHING))
    match options:
        case [c.Not(c.IsType() | c.InstanceOf() as kind), _, *_]:
            premises, options = [*premises, c.About(condition.parameter, kind)], options[1:]
    predicate = _plain(c.any_of(options))
    # A comparison with another argument implies that it is given.
    compared = {c.About(name, c.GIVEN) for name in c.mentioned(predicate)}
    premises = [_plain(premise) for premise in premises if premise not in compared]
    for premise in premises[:] if len(premises) > 1 else ():
        others = [other for other in premises if other is not premise]
        if satisfy(c.AllOf((*others, c.Not(premise))), is_strict=False).is_possible is False:
            premises = others
    return replace(condition, predicate=predicate, when=c.all_of(premises) if premises else None)


def is_covered(condition: Condition, conditions: Sequence[Condition]) -> bool:
    """Whether it is for a special case, and the general conditions already imply it."""
    if not _is_for_a_case(condition) or is_too_complex(condition):
        return False
    general = [other for other in conditions if not _is_for_a_case(other)]
    return bool(follows_from(general, condition, optional=()))


def is_too_complex(condition: Condition) -> bool:
    return len(list(c.walk(meaning(condition)))) > _MOST_PARTS


def _without_needless_options(condition: Condition) -> Predicate:
    """`if jitter and jitter > 1` lets 0 through by itself, though it would pass anyway."""

    def is_of_type(option: Predicate) -> bool:
        return all(isinstance(part, c.Not | c.IsType | c.InstanceOf) for part in c.walk(option))

    options = list(c.disjuncts(condition.predicate))
    for option in options[:]:
        rest = [other for other in options if other is not option]
        # Only a type can cover a type, since a bound may mean nothing for its values.
        covering = [other for other in rest if is_of_type(other) or not is_of_type(option)]
        one, others = (
            Condition("x", part, condition.span) for part in (option, c.any_of(covering))
        )
        if covering and implies(one, others):
            options = rest
    return c.any_of(options)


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
            return item  # An empty collection has no item to refuse.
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
            return c.IsType((*kinds, Kind.TUPLE))  # LIST lets a tuple through too.
        case c.Of(Step.EACH, c.IsType() as kind):
            return c.Of(Step.EACH, _plain(kind))
        case c.AnyOf([c.Of(Step.LENGTH | Step.NDIM as step), *_] as options):
            sizes = [n for option in options for n in c.constants(option) if type(n.value) is int]
            if options == tuple(c.Of(step, c.Compare("==", size)) for size in sizes):
                return c.Of(step, c.OneOf(tuple(sorted(sizes, key=lambda size: size.number or 0))))
        case c.AnyOf([c.Compare(">", c.Constant(int(limit))), c.OneOf(choices)]):
            # As in `n > 1 or n in (0, 1)`, which shows that n is a count.
            if set(choices) == {c.Constant(limit - below) for below in range(len(choices))}:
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


def _whole(operand: Operand) -> Operand:
    match operand:
        case c.Constant(float(value)) if value in (0, 1, -1):
            return c.Constant(int(value))
    return operand
