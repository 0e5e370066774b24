"""Short ways to build predicates, for the phrase tables."""

from collections.abc import Callable

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import (
    Compare,
    Constant,
    Kind,
    Not,
    Of,
    Operand,
    Operator,
    Predicate,
    Step,
    all_of,
    any_of,
)
from slice_engine.readers.docstring.rules.pending import MadeOf

ZERO, ONE, TWO = map(Constant, range(3))
POSITIVE, NEGATIVE, NON_NEGATIVE = Compare(">", ZERO), Compare("<", ZERO), Compare(">=", ZERO)
EMPTY, NON_EMPTY = Of(Step.LENGTH, Compare("==", ZERO)), Of(Step.LENGTH, POSITIVE)
EVEN = c.MultipleOf(TWO)
GIVEN = Not(c.IsNone())
SINGLE = Of(Step.LENGTH, Compare("==", ONE))
ORDERS = frozenset({q.ASCENDING, q.DESCENDING, q.INCREASING, q.DECREASING})


def compare(operator: Operator) -> Callable[[Operand], Predicate]:
    return lambda operand: Compare(operator, operand)


def length(predicate: Predicate) -> Predicate:
    return Of(Step.LENGTH, predicate)


def both(*parts: Predicate) -> Predicate:
    return all_of(parts)


def either(*parts: Predicate) -> Predicate:
    return any_of(parts)


def of_type(*kinds: Kind) -> Predicate:
    return c.IsType(kinds)


def one_of(choices: tuple[Constant, ...]) -> Predicate:
    if len(choices) > 1:
        return c.OneOf(tuple(dict.fromkeys(choices)))
    return c.IsNone() if choices[0].value is None else Compare("==", choices[0])


def some_item(description: Predicate) -> Predicate:
    """In "negative numbers" the noun only carries the adjective."""
    details = [part for part in c.conjuncts(description) if not isinstance(part, c.IsType)]
    return Of(Step.SOME, all_of(details) if details else description)


def run_of(amount: Predicate, characters: Predicate) -> Predicate:
    return both(length(amount), MadeOf(characters))


def length_against(operator: Operator, name: str, extra: int = 0) -> Predicate:
    size: Operand = c.LengthOf(name)
    if extra:
        size = c.Arithmetic((size, "+" if extra > 0 else "-", Constant(abs(extra))))
    return length(Compare(operator, size))


def exclusive_with(name: str) -> Predicate:
    return either(c.IsNone(), c.About(name, c.IsNone()))
