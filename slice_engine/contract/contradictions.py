"""Find conditions that no input can keep together."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.implication import satisfy

_MOST_TOGETHER = 3
_MOST_CONDITIONS = 24


def contradictions(conditions: Sequence[Condition]) -> Iterator[tuple[Condition, ...]]:
    """Yield each smallest group of conditions that cannot all hold, special values aside."""
    claims = [condition for condition in conditions[:_MOST_CONDITIONS] if not condition.when]
    yield from ((condition,) for condition in conditions if _contradicts_its_premise(condition))
    found: list[set[Condition]] = []
    for size in range(1, _MOST_TOGETHER + 1):
        for group in combinations(claims, size):
            is_new = _may_clash(group) and not any(smaller <= set(group) for smaller in found)
            if is_new and _is_impossible(group):
                found.append(set(group))
                yield group


def _contradicts_its_premise(condition: Condition) -> bool:
    """As "safe must be False when it is True" does."""
    if not condition.when or len(condition.parameters) > 1:
        return False
    both = c.About(condition.parameter, c.AllOf((condition.when, condition.predicate)))
    return satisfy(both, is_strict=False).is_possible is False


def _may_clash(group: Sequence[Condition]) -> bool:
    if len(group) == 1:
        return any(
            isinstance(part, c.AllOf | c.Between | c.Of) for part in c.walk(group[0].predicate)
        )
    # A rule on an argument that may be left out says nothing against leaving it out.
    return len({condition.is_about_presence for condition in group}) == 1 and all(
        any({*one.parameters} & {*other.parameters} for other in group if other is not one)
        for one in group
    )


def _is_impossible(group: Sequence[Condition]) -> bool:
    parts = [c.About(condition.parameter, condition.predicate) for condition in group]
    # A bound on a collection is meant for its items, so values of different kinds do not clash.
    return satisfy(c.AllOf(tuple(parts)), is_strict=False).is_possible is False
