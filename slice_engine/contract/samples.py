"""Values that lie on and around the edges of predicates."""

from collections.abc import Iterable

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Predicate


def numbers_around(predicates: Iterable[Predicate]) -> list[float]:
    """Return each limit with its neighbours, and a far value on either side."""
    limits = {0.0, *limits_of(predicates)}
    near = {limit + step for limit in limits for step in (-2, -1, -0.5, 0, 0.5, 1, 2)}
    near |= {min(limits) - 1000, max(limits) + 1000}
    return sorted((int(n) if n == int(n) else n for n in near), key=lambda n: (abs(n), -n))


def limits_of(predicates: Iterable[Predicate]) -> set[float]:
    numbers = (constant.number for predicate in predicates for constant in c.constants(predicate))
    return {number for number in numbers if number is not None and abs(number) < 1e300}
