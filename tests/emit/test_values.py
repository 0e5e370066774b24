"""A guard is right for every kind of value that its function takes, or is not written."""

from datetime import timedelta
from decimal import Decimal
from fractions import Fraction
from math import inf, nan
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from slice_engine import guard
from slice_engine.base.settings import Style
from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import Constant, Free, Of, Step
from slice_engine.contract.evaluate import holds
from slice_engine.contract.kinds import Kind
from tests.emit.support import contract_for, guard_for
from tests.support import function_with, load

# The table reads best with one case to a line.
# ruff: noqa: E501

NP, PD = "import numpy as np", "import pandas as pd"
MODE = "import enum\nclass Mode(enum.Enum):\n    FAST = 1\n    SAFE = 2\n    OFF = 3"
POSITIVE = c.Compare(">", Constant(0))
SHARE = c.Between(Constant(0), Constant(1))
SUMS_TO_ONE = Of(Step.SUM, c.Compare("==", Constant(1)))
CSV = c.Affix("end", (Constant(".csv"),))
TENTH = c.MultipleOf(Constant(0.1))
FRAME = pd.DataFrame({"a": [0.25, 0.5], "b": [0.75, 0.5]})


def shape(*sizes):
    return c.HasShape(tuple(Constant(size) if isinstance(size, int) else size for size in sizes))


def one_of(*values):
    return c.OneOf(tuple(map(Constant, values)))


def case(predicate, kept, refused, **place):
    return pytest.param(predicate, kept, refused, place, id=" ".join(place.values())[:60])


# fmt: off
CASES = [
    case(POSITIVE, [2.0, np.ones(2)], [0, np.array([1, -4])], label="float", body="np.sqrt(x / 2)", above=NP),
    case(POSITIVE, [2.0, np.ones(2)], [np.zeros(2)], label="float", body="x * 2", above=NP),
    case(POSITIVE, [[[1], [2]], 3, [1, nan], np.ma.masked_less([1, -1], 0)], [[[0]], -1], label="array_like", above=NP),
    case(POSITIVE, [np.ones((2, 2))], [np.zeros(1)], parameters='x: "np.ndarray"'),
    case(POSITIVE, [np.ones((2, 2)), [1]], [np.zeros(1)], label="ndarray"),
    case(POSITIVE, [[1], [[1]], (2,)], [[0]], label="array"),
    case(POSITIVE, ["auto", 1, [1, 2]], [0, [1, 0]], label="str, float or array-like", above="import numpy"),
    case(POSITIVE, ["tight", 0.5, Decimal(1)], [0], label="float or str"),
    case(POSITIVE, [1, (1, 2)], [0, (1, 0)], parameters="x: int | tuple[int, int]"),
    case(c.any_of([POSITIVE, one_of("auto")]), ["auto", np.ones(2)], [np.zeros(2)], label="array_like", above=NP),
    case(SHARE, [pd.Series([0, 1]), pd.Series([1, None], dtype="Int64")], [pd.Series([2])], parameters="x: pd.Series", above=PD),
    case(SHARE, [FRAME], [FRAME * 2], parameters="x: pd.DataFrame", above=PD),
    case(SHARE, [FRAME, [0.5]], [FRAME * 2], label="DataFrame or list", above=PD),
    case(SHARE, [np.ones((2, 2))], [-np.ones(1)], parameters='x: "torch.Tensor"'),
    case(q.FINITE, [[1], np.ones((1, 1))], [[inf], np.array([nan])], label="array_like", above=NP),
    case(Of(Step.EACH, c.Not(q.NAN)), [[1, inf]], [[[1], [nan]]], label="array_like", above=NP),
    case(Of(Step.SOME, POSITIVE), [[[0, 1]]], [[0, 0]], label="array_like", above=NP),
    case(c.Contains(Constant(5)), [pd.Series([5])], [pd.Series([1], index=[5])], parameters="x: pd.Series", above=PD),
    case(q.DECREASING, [np.array([2, 1], dtype="u1"), ["b", "a"], [[1], [2]], 3], [np.array([1, 2], dtype="u1")], label="array_like", above=NP),
    case(q.INCREASING, [pd.Series([1, 2], index=[9, 0])], [pd.Series([1, 1])], parameters="x: pd.Series", above=PD),
    case(q.SQUARE, [np.eye(2), [[1]]], [np.ones((2, 3)), [1]], label="array_like", above=NP),
    case(Of(Step.ROWS, SUMS_TO_ONE), [[[0.5, 0.5]], np.full((2, 3, 2), 0.5)], [[[0.5], [0.5]]], body="np.asarray(x)", above=NP),
    case(Of(Step.ROWS, SUMS_TO_ONE), [FRAME], [FRAME.T], parameters="x: pd.DataFrame", above=PD),
    case(Of(Step.COLUMNS, SUMS_TO_ONE), [[[0.5], [0.5]]], [[[0.5, 0.5]]], parameters="x: list[list[float]]"),
    case(Of(Step.ROWS, q.ASCENDING), [[[1, 2], [0, 1]]], [[[2, 1]]], label="array_like", above=NP),
    case(shape("n", 3), [np.ones((2, 3)), [[1, 2, 3]]], [np.ones(3), [[1, 2]]], label="ndarray", above=NP),
    case(shape(Free.MANY, 3, 4), [np.ones((3, 4)), np.ones((2, 3, 4))], [np.ones(4), np.ones((4, 3))], parameters='x: "torch.Tensor"'),
    case(shape(Free.MANY, "n", "n"), [np.ones((5, 2, 2))], [np.ones(2), [[1, 2]]], label="array_like", above=NP),
    case(shape(2, Free.MANY, 3, Free.ONE), [np.ones((2, 3, 1))], [np.ones((2, 3)), np.ones((1, 3, 1))], label="array_like", above=NP),
    case(shape(2), [0.5, np.float32(1), [1, 2]], [[1, 2, 3]], label="float or array_like", above=NP),
    case(shape(4), ["hann", ("kaiser", 4.0), len, np.ones(4)], [np.ones(3)], label="str, tuple, function or ndarray", above=NP),
    case(shape(2), [(1, 2), np.ones(2)], [np.ones(3), (1,)], parameters='x: "tuple[float, float] | torch.Tensor"', above=NP),
    case(Of(Step.NDIM, c.Compare("<=", Constant(2))), [[1], np.eye(2)], [[[[1]]]], label="{array-like, sparse matrix}", above=NP),
    case(c.HasColumns(("a", "b")), [FRAME], [FRAME[["a"]]], parameters="x: pd.DataFrame", above=PD),
    case(c.NON_EMPTY, [FRAME], [FRAME[:0]], parameters="x: pd.DataFrame", above=PD),
    case(SUMS_TO_ONE, [{"a": 0.25, "b": 0.75}], [{"a": 0.25}], parameters="x: dict[str, float]"),
    case(SUMS_TO_ONE, [{"a": 1}, [0.1] * 10, iter([])], [{1: 0}, [2]], parameters="x"),
    case(SUMS_TO_ONE, [[Decimal("0.4"), Decimal("0.6")]], [[Decimal("0.4")]], parameters='x: "list[Decimal]"'),
    case(POSITIVE, [{"a": 1}], [{"a": 0}], parameters="x: dict[str, int]"),
    case(POSITIVE, [[1.0, None]], [[None, -1.0]], parameters="x: list[float | None]"),
    case(c.Between(Constant(0.01), Constant(0.3)), [Decimal("0.01"), Decimal("0.3"), 0.3], [Decimal("0.31")], parameters='x: "Decimal"'),
    case(c.Compare(">=", Constant(0.1)), [frozenset([Fraction(1, 10)])], [frozenset([Fraction(1, 11)])], parameters='x: "list[Fraction]"'),
    case(c.Compare(">=", Constant(0.1)), [Decimal("0.1")], [0], above="import decimal"),
    case(POSITIVE, [range(1, 3), np.ones(2)], [0, np.zeros(1)], label="float", body="sqrt(x)", above="from numpy import sqrt"),
    case(q.UNIQUE, [[[1], [2]], [(1, 2)]], [[[1], [1]]], parameters="x: list[list[int]]"),
    case(q.UNIQUE, [np.array([1, "a"], dtype=object), np.eye(2)], [["a", "a"]], label="array_like", above=NP),
    case(CSV, [Path("a.csv")], ["a"], label="str", body="os.path.basename(x)", above="import os"),
    case(POSITIVE, [np.ones(2)], [0], label="float", body="np.interp(x, [0], [0])", above=NP),
    case(POSITIVE, [np.ones(2)], [0], parameters="x=1.0", body="np.pi * x**2", above=NP),
    case(POSITIVE, [pd.Series([1, 2])], [0], body="x * 2", above=PD),
    case(SUMS_TO_ONE, [pd.Series([0.1] * 10)], [pd.Series([2])], parameters="x: pd.Series", above=PD),
    case(SHARE, [pd.Series([0, 1])], [2], label="float", body="y = x; 2**y", above=NP),
    case(SHARE, [pd.Series([0, 1]), 1], [2], parameters="x=0.5, s=''", label="numeric", body="g(x)", above=f"{NP}; g = abs"),
    case(SHARE, [[0, 1]], [[2]], label="numeric", body="x / np.ones(1)", above=NP),
    case(SHARE, [np.ones(2)], [2], label="float", body="g(x)", above=f"{NP}; g = abs"),
    case(SHARE, [np.ones(2)], [2], parameters="x: float = 0.5", body="stats.norm.isf(x)", above="from scipy import stats"),
    case(SHARE, [(0, 1), (range(2),)], [(0, 2)], label="{tuple of tuples of ints, tuple of ints}"),
    case(q.ABSOLUTE, [Path("/a")], [Path("a")], parameters='x: "Path"'),
    case(TENTH, [0.3, 0.7, 0, 1e9 + 0.1], [0.35], parameters="x: float"),
    case(TENTH, [Decimal("0.3")], [Decimal("0.35")], parameters='x: "Decimal"'),
    case(POSITIVE, [timedelta(microseconds=1)], [timedelta(0)], parameters='x: "timedelta"'),
    case(POSITIVE, [timedelta(1), 0.5], [timedelta(0), 0], parameters='x: "float | timedelta"'),
    case(CSV, ["a.csv", Path("a.csv")], ["a.txt", Path("a")], parameters='x: "str | Path"'),
    case(CSV, [Path("a.csv"), range(1)], ["a", Path("a")], label="path-like or file-like"),
    case(c.NON_EMPTY, [Path("a")], [""], parameters='x: "str | os.PathLike"'),
    case(CSV, [b"a.csv"], [b"a"], parameters="x: bytes"),
    case(CSV, [b"a.csv", "a.csv"], [b"a", "a"], parameters="x: str | bytes"),
    case(q.UNIQUE, [[[1], [2]], [("a", [1]), ("a", [2])], [1, "1"]], [[[1], [1]], [(1, 2), 0, (1, 2)]], parameters="x: list"),
    case(q.UNIQUE, [[[1, 1], [1, 2]]], [np.ones(2), np.ones((2, 2))], label="array of float", above=NP),
    case(q.UNIQUE, [pd.Series([1, 2])], [pd.Series([1, 1])], parameters="x: pd.Series", above=PD),
    case(one_of("a", "b"), ["a", len, np.ones(2)], ["c"], label="str, callable or array_like", above=NP),
    case(Of(Step.EACH, POSITIVE), [[1], iter([0])], [[0]], parameters='x: "Iterable[int]"'),
    case(Of(Step.EACH, POSITIVE), [[1.0]], [[1.0, -1.0]], parameters="x: list[float]", above="from numpy import *"),
]
# fmt: on


@pytest.mark.parametrize(("predicate", "kept", "refused", "place"), CASES)
@pytest.mark.parametrize("style", [Style.ASSERT, Style.RAISE])
def test_a_guard_keeps_and_refuses(predicate, kept, refused, place, style):
    text, dropped = guard_for(predicate, style=style, **place)
    assert dropped == []
    function = load(text)["f"]
    for value in kept:
        function(value)
    for value in refused:
        with pytest.raises(AssertionError if style is Style.ASSERT else ValueError, match="must"):
            function(value)


@pytest.mark.parametrize(("predicate", "kept", "refused", "place"), CASES)
def test_holds_agrees_with_the_guard_on_literals(predicate, kept, refused, place):
    conditions = contract_for(predicate, **place)[2].conditions
    for values, wrong in ((kept, False), (refused, True)):
        for value in values:
            if type(value) in (int, float, str, bytes, list, tuple, dict):
                verdicts = [holds(condition, {"x": value}) for condition in conditions]
                assert (False not in verdicts) != wrong or None in verdicts, value


@pytest.mark.parametrize(
    ("predicate", "place", "reason"),
    [
        (POSITIVE, {"label": "array_like"}, "takes NumPy"),
        (POSITIVE, {"label": "{array-like, sparse matrix}", "above": NP}, "sparse"),
        (POSITIVE, {"parameters": "x: date"}, "cannot be compared"),
        (POSITIVE, {"parameters": "x: Money", "above": "class Money: pass"}, "on a Money"),
        (POSITIVE, {"parameters": "x: Money | None", "above": "from a import Money"}, "on a Money"),
        (shape("n"), {"label": "sequence", "above": NP}, "may be anything"),
        (SHARE, {"parameters": "x: timedelta"}, "without a unit"),
        (c.NON_EMPTY, {"parameters": "x: Iterator[int]"}, "use it up"),
        (q.ASCENDING, {"parameters": "x: list[dict]"}, "no order"),
        (q.ASCENDING, {"parameters": "x: list[Event]"}, "no order"),
        (q.ASCENDING, {"body": "bisect.bisect(x, 1)"}, "binary search"),
        (q.ASCENDING, {"body": "while a < b: a = x[(a + b) // 2]"}, "binary search"),
        (q.ASCENDING, {"body": "m = (a + b) // 2; return x[m] or f(x)"}, "binary search"),
        (POSITIVE, {"body": "pass\nfast = numba.njit(cache=True)(f)"}, "compiles"),
        (shape("n", 3), {"body": "np.atleast_2d(x)", "above": NP}, "adapts"),
        (c.Compare("!=", Constant(0)), {"label": "ndarray", "above": NP}, "whole array"),
        (
            one_of(c.Named("FAST"), c.Named("SLOW")),
            {"parameters": "x: Mode", "above": MODE},
            "SLOW",
        ),
        (one_of(c.Named("gl.LINEAR")), {"above": "import gl"}, "gl.LINEAR"),
        (c.InstanceOf(("Point",)), {"above": "from shapes import Point"}, "class Point"),
    ],
)
def test_a_guard_that_cannot_be_right_is_not_written(predicate, place, reason):
    text, [dropped] = guard_for(predicate, **place)
    assert "assert" not in text
    assert reason in dropped


@pytest.mark.parametrize("choices", [(c.Named("FAST"), c.Named("Mode.SAFE")), ("fast", "safe")])
def test_choices_are_the_members_of_an_annotated_enum(choices):
    names = load(guard_for(one_of(*choices), "x: Mode", above=MODE)[0])
    names["f"](names["Mode"].FAST)
    with pytest.raises(AssertionError, match=r"got <Mode\.OFF"):
        names["f"](names["Mode"].OFF)


@pytest.mark.parametrize(
    ("parameter", "sentence", "test"),
    [
        ("x: Mode = Mode.FAST", "x must be FAST or SAFE.", "x in (Mode.FAST, Mode.SAFE)"),
        (
            "x: list[Mode]",
            "Each item of x must be FAST or SAFE.",
            "not isinstance(x, Collection) or all(item in (Mode.FAST, Mode.SAFE) for item in x)",
        ),
    ],
)
def test_members_are_spelled_once_and_in_full(parameter, sentence, test):
    once = guard(f"{MODE}\n{function_with(sentence, parameter, 'return x')}")
    assert once.reports[0].guards == (test,)
    assert guard(once.source).source == once.source


def test_uniqueness_compares_no_pairs_of_hashable_items():
    class Counted(int):
        comparisons = 0
        __hash__ = int.__hash__

        def __eq__(self, other):
            Counted.comparisons += 1
            return int(self) == other

        __ne__ = __eq__

    load(guard_for(q.UNIQUE)[0])["f"](list(map(Counted, range(100))))
    assert Counted.comparisons < 100


@pytest.mark.parametrize(
    ("predicate", "parameters", "value", "message"),
    [
        (POSITIVE, "x", -37, "x must be positive, got -37"),
        (q.FINITE, "x", inf, "x must be a finite number, got inf"),
        (POSITIVE, "x: list[int]", [1, -2], "each item of x must be positive, got -2"),
        (Of(Step.LENGTH, SHARE), "x", "hush", "the length of x must be between 0 and 1, got 4"),
        (shape("n", 3), "x", [1], "x must have shape (n, 3), got (1,)"),
        (one_of("{a}", "b"), "x", "c", """x must be "{a}" or "b", got 'c'"""),
        (c.IsType((Kind.INTEGER,)), "x", "hush", "x must be an integer, got str"),
        (POSITIVE, "x: dict", {"a": -2}, "each value of x must be positive, got -2"),
        (CSV, "x: str", "hush", 'x must end with ".csv"'),
        (c.Compare("<", c.Argument("y")), "x, y='a'", "hush", "x must be less than y"),
        (c.Compare("<", c.Argument("y")), "x, y=1", 2, "x must be less than y, got 2 and 1"),
        (c.Compare("<", c.Argument("pin")), "x, pin=1", 2, "x must be less than pin"),
    ],
)
def test_a_message_shows_what_was_refused_but_no_free_text(predicate, parameters, value, message):
    with pytest.raises(AssertionError) as refusal:
        load(guard_for(predicate, parameters, above=NP)[0])["f"](value)
    assert str(refusal.value) == message


@pytest.mark.parametrize(
    ("entries", "tests"),
    [
        ("x : ndarray, 1D, shape (n,)", ["np.ndim(x) == 1"]),
        ("x : {'a', 'b'}", ['x in ("a", "b")']),
        ("x : array_like or 'mean'", ['not isinstance(x, str) or x == "mean"']),
        ("x : float, or array of same shape as y", ["np.ndim(x) == 0 or np.shape(x) == np.shape(y)"]),
        ("x, y : (M, N) array", ["np.ndim(x) == 2", "np.ndim(y) == 2", "np.shape(y) == np.shape(x)"]),
    ],
)  # fmt: skip
def test_a_guard_says_nothing_twice(entries, tests):
    source = function_with(f"Do it.\n\nParameters\n----------\n{entries}", "x, y", "return x, y")
    assert list(guard(f"{NP}\n{source}").reports[0].guards) == tests
