"""Predicates that suggest where to look, for conditions whose own edges are not known."""

import ast
from collections.abc import Iterable, Iterator, Sized

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Predicate, Step
from slice_engine.contract.kinds import Kind
from slice_engine.syntax.nodes import parse_expression

_ANY_VALUE = (
    c.IsType((Kind.INTEGER, Kind.STRING, Kind.LIST)),
    *(c.Has(c.Quality("", domain, "")) for domain in (Kind.NUMBER, Kind.STRING, Kind.COLLECTION)),
)


def near(values: Iterable[object]) -> Predicate:
    """Suggest each value as a limit, a length or a member."""
    return c.any_of(hint for value in values for hint in _hints(value))


def for_expression(expression: str, others: Iterable[object]) -> Predicate:
    """Suggest whatever might make a model's expression false, at the top and within items."""
    tree = parse_expression(expression)
    constants = [n.value for n in ast.walk(tree) if isinstance(n, ast.Constant)] if tree else []
    negatives = [-number for number in constants if isinstance(number, int | float)]
    # Trials are limited in number, so the expression's own values come first, at every depth.
    groups = ([near([*constants, *negatives])] if constants else []) + [
        *_ANY_VALUE,
        near([0, *others]),
    ]
    nested = (c.Of(Step.EACH, c.Of(Step.EACH, hints)) for hints in groups)
    return c.any_of([*(place for hints in groups for place in _placed(hints)), *nested])


def _placed(hints: Predicate) -> list[Predicate]:
    return [hints, c.Of(Step.EACH, hints), c.Of(Step.VALUES, hints), c.Of(0, hints)]


def _hints(value: object) -> Iterator[Predicate]:
    if isinstance(value, int | float | str):
        yield c.Compare("==", c.Constant(value))
        yield c.Contains(c.Constant(value))
    number = len(value) if isinstance(value, Sized) else value
    if isinstance(number, int):
        yield c.Compare("==", c.Constant(number))
        yield c.Of(Step.LENGTH, c.Compare("==", c.Constant(number)))
