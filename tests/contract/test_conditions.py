"""Conditions as values: their operands, their ranges and their code."""

import pytest

from slice_engine.contract import conditions as c
from slice_engine.contract.evaluate import value_of
from slice_engine.contract.fragments import as_wanted, joined
from slice_engine.contract.logic import with_ranges
from slice_engine.contract.words import to_words
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.syntax.text import Span

N, TWO = c.Argument("n"), c.Constant(2)


def on_x(predicate):
    return c.Condition("x", predicate, Span(0, 0))


@pytest.mark.parametrize(
    ("parts", "n", "value"),
    [
        ((N, "+", TWO, "*", N), 3, 9),
        (("(", N, "+", TWO, ")", "*", N), 3, 15),
        ((N, "**", TWO), -3, 9),
        ((TWO, "**", N), 10**9, UNKNOWN),
        ((N, "*", TWO), "ab", UNKNOWN),
        ((TWO, "//", N), 0, UNKNOWN),
    ],
)
def test_arithmetic_is_worked_out_as_python_would_within_limits(parts, n, value):
    assert value_of(c.Arithmetic(parts), {"n": n}) == value


def test_two_bounds_make_a_range_wherever_they_stand():
    predicates = [c.Compare("<=", N), c.MultipleOf(TWO), c.Compare(">=", TWO)]
    conditions = list(map(on_x, predicates))
    words = list(map(to_words, with_ranges(conditions)))
    assert words == ["x must be even", "x must be between 2 and n"]
    assert with_ranges(conditions, ends=c.Constant) == conditions


def test_a_shape_among_other_alternatives_can_be_denied():
    denied = c.Not(c.AnyOf((c.HasShape((TWO,)), c.IsNone())))
    assert to_words(on_x(denied)) == "x must not be such that it has shape (2,) or None"


@pytest.mark.parametrize(
    "test", ["a or b", "(a or b)", "(a) and b", "b if a else c", "not a", "(not a)", "a == b"]
)
def test_joined_and_negated_code_keeps_its_meaning(test):
    for bits in range(8):
        values = {name: bool(bits >> index & 1) for index, name in enumerate("abc")}
        truth = eval(test, values)
        assert eval(as_wanted(test, holds=False), values) == (not truth)
        assert eval(joined([test, "c"], is_and=True), values) == (truth and values["c"])
        assert eval(joined([test, "c"], is_and=False), values) == (truth or values["c"])
