"""Find conditions that no input can keep together.

It answers only where it can be sure. Comparisons change their verdict only at their limits, so
trying the values at, between and beyond the limits is a complete test.
"""

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, pairwise, product
from typing import Any, NamedTuple

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Kind, Predicate, Step

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
# A value that is no number is stood for by the kinds that it belongs to.
_OTHER_VALUES = (
    {Kind.STRING}, {Kind.BYTES}, {Kind.LIST}, {Kind.LIST, Kind.TUPLE}, {Kind.SET}, {Kind.MAPPING},
)  # fmt: skip
_DECIDABLE_KINDS = {Kind.INTEGER, Kind.NUMBER}.union(*_OTHER_VALUES)
_MOST_TOGETHER = 3
_MOST_CONDITIONS = 24
_MOST_ASSIGNMENTS = 5000
_LARGEST_PERIOD = 100


class _Variable(NamedTuple):
    parameter: str
    path: tuple[Step, ...] = ()


class _Claim(NamedTuple):
    condition: Condition
    subject: _Variable
    predicate: Predicate
    variables: frozenset[_Variable]


def contradictions(conditions: Sequence[Condition]) -> Iterator[tuple[Condition, ...]]:
    """Yield each smallest group of conditions that cannot all hold."""
    claims = [claim for it in conditions[:_MOST_CONDITIONS] if (claim := _claim(it))]
    found: list[set[_Claim]] = []
    for size in range(1, _MOST_TOGETHER + 1):
        for group in combinations(claims, size):
            is_new = _is_connected(group) and not any(f <= set(group) for f in found)
            if is_new and not _may_hold(group):
                found.append(set(group))
                yield tuple(claim.condition for claim in group)


def _claim(condition: Condition) -> _Claim | None:
    predicate, path = condition.predicate, list[Step]()
    while isinstance(predicate, c.Of) and predicate.step in (Step.EACH, Step.VALUES, Step.LENGTH):
        path.append(Step(predicate.step))
        predicate = predicate.predicate
    if condition.when or not all(map(_is_decidable, c.walk(predicate))):
        return None
    subject = _Variable(condition.parameter, tuple(path))
    others = (_variable(it) for it in c.operands(predicate) if not isinstance(it, c.Constant))
    return _Claim(condition, subject, predicate, frozenset([subject, *others]))


def _variable(operand: c.Argument | c.LengthOf | c.SizeOf) -> _Variable:
    return _Variable(operand.name, (Step.LENGTH,) if isinstance(operand, c.LengthOf) else ())


def _is_decidable(predicate: Predicate) -> bool:
    match predicate:
        case c.IsType(kinds):
            return set(kinds) <= _DECIDABLE_KINDS
        case c.MultipleOf(divisor):
            return isinstance(divisor, c.Constant) and divisor.value in range(1, _LARGEST_PERIOD)
        case c.Compare(_, operand):
            return _is_simple(operand)
        case c.Between(low, high):
            return _is_simple(low) and _is_simple(high)
        case c.OneOf(choices):
            return all(map(_is_simple, choices))
    return isinstance(predicate, c.Not | c.AllOf | c.AnyOf)


def _is_simple(operand: c.Operand) -> bool:
    if isinstance(operand, c.Constant):
        return operand.number is not None and abs(operand.number) < math.inf
    return not isinstance(operand, c.Arithmetic | c.SizeOf)


def _is_connected(group: Sequence[_Claim]) -> bool:
    return len(group) == 1 or all(
        any(claim.variables & other.variables for other in group if other is not claim)
        for claim in group
    )


def _may_hold(group: Sequence[_Claim]) -> bool:
    variables = list({variable for claim in group for variable in claim.variables})
    parts = [part for claim in group for part in c.walk(claim.predicate)]
    limits = {
        Fraction(it.number)
        for claim in group
        for it in c.operands(claim.predicate)
        if isinstance(it, c.Constant) and it.number is not None
    }
    divisors = [part.divisor for part in parts if isinstance(part, c.MultipleOf)]
    period = math.lcm(*(int(it.number or 1) for it in divisors if isinstance(it, c.Constant)))
    if period > _LARGEST_PERIOD:
        return True
    numbers = _numbers(sorted({Fraction(0), *limits}), period * len(variables), len(variables))
    lengths = [n for n in numbers if n >= 0 and n.denominator == 1]
    # Lists and strings have an order too, which the numbers stand in for only while untyped.
    is_typed = any(isinstance(part, c.IsType) for part in parts)
    domains: list[Sequence[object]] = [
        lengths if it.path[-1:] == (Step.LENGTH,) else [*numbers, *_OTHER_VALUES * is_typed]
        for it in variables
    ]
    if math.prod(map(len, domains)) > _MOST_ASSIGNMENTS:
        return True
    assignments = (dict(zip(variables, values, strict=True)) for values in product(*domains))
    return any(
        all(_truth(claim.predicate, known[claim.subject], known) is not False for claim in group)
        for known in assignments
    )


def _numbers(limits: list[Fraction], reach: int, count: int) -> list[Fraction]:
    whole = {math.floor(it) + step for it in limits for step in range(-reach, reach + 2)}
    ends = sorted({*limits, *map(Fraction, whole)})
    between = (
        low + (min(high, low + 1) - low) * step / (count + 1)
        for low, high in pairwise(ends)
        for step in range(1, count + 1)
    )
    return [*ends, *between]


def _truth(predicate: Predicate, value: Any, known: Mapping[_Variable, Any]) -> bool | None:
    """Decide a predicate, or return None where a value that is no number leaves it open."""

    def of(operand: c.Operand) -> Any:
        assert not isinstance(operand, c.Arithmetic)
        return operand.value if isinstance(operand, c.Constant) else known[_variable(operand)]

    match predicate:
        case c.Not(inner):
            truth = _truth(inner, value, known)
            return None if truth is None else not truth
        case c.AllOf(parts) | c.AnyOf(parts):
            truths = {_truth(part, value, known) for part in parts}
            deciding = isinstance(predicate, c.AnyOf)
            return deciding if deciding in truths else None if None in truths else not deciding
        case c.IsType(kinds) if isinstance(value, set):
            return bool(value.intersection(kinds))
        case c.IsType(kinds):
            return Kind.NUMBER in kinds or (Kind.INTEGER in kinds and value.denominator == 1)
        case _ if isinstance(value, set):
            return None
        case c.Between():
            return _truth(c.AllOf(predicate.ends), value, known)
        case c.Compare(name, operand):
            return None if isinstance(of(operand), set) else _OPERATORS[name](value, of(operand))
        case c.OneOf(choices):
            return value in map(of, choices)
        case c.MultipleOf(divisor):
            return bool(value % int(of(divisor)) == 0)
    return None
