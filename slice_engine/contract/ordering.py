"""The order in which conditions are checked, so that each is safe to evaluate."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.kinds import implied_by


def in_guard_order(conditions: Iterable[Condition]) -> list[Condition]:
    """Put type checks first, outer ones before inner, and drop the precautions they make needless."""
    ordered = sorted(conditions, key=_rank)
    return [_relying_on(ordered[:index], condition) for index, condition in enumerate(ordered)]


def _rank(condition: Condition) -> tuple[int, int]:
    if not is_about_types(condition.predicate):
        return 1, 0
    return 0, sum(isinstance(part, c.Of) for part in c.walk(condition.predicate))


def is_about_types(predicate: c.Predicate) -> bool:
    match predicate:
        case c.Of(predicate=inner) | c.Not(predicate=inner):
            return is_about_types(inner)
        case c.Holds(expression):
            return expression.startswith(("isinstance(", "type(", "all(isinstance("))
    return isinstance(predicate, c.IsType)


def _relying_on(earlier: Sequence[Condition], condition: Condition) -> Condition:
    known = {
        c.About(check.parameter, c.IsType((kind,)))
        for check in earlier
        if isinstance(check.predicate, c.IsType)
        and not check.when
        and (
            not check.unless
            or (check.parameter == condition.parameter and {*check.unless} <= {*condition.unless})
        )
        for kind in set.intersection(*map(implied_by, check.predicate.kinds))
    }
    return replace(
        condition, only_for=tuple(test for test in condition.only_for if test not in known)
    )
