"""On valid arguments of every kind, a guarded function does just what it did before."""

import collections
import random
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from slice_engine import guard
from slice_engine.contract.conditions import Condition, Holds
from slice_engine.contract.precautions import with_precautions
from slice_engine.contract.python import to_python
from slice_engine.syntax.text import Span
from tests.support import function_with, load, spec_of


class Tag:
    """Unhashable, and prints like every other."""

    def __init__(self, number):
        self.number = number

    def __eq__(self, other):
        return self.number == other.number

    def __repr__(self):
        return "<Tag>"


class Stream:
    """Can be read once, though it is no iterator."""

    def __init__(self, items):
        self.rest = iter(items)

    def __iter__(self):
        yield from self.rest


class Batches(Stream):
    """Can be read once, though it knows its length."""

    def __init__(self, items):
        super().__init__(items)
        self.size = len(items)

    def __len__(self):
        return self.size


class Marks(list):
    pass


class Count(int):
    pass


def series(items):
    return pd.Series(items, index=range(100, 100 + len(items)))


ANY_ITEMS = [list, tuple, iter, Stream, Batches, Marks, collections.deque]
NUMBERS = [*ANY_ITEMS, np.array, series, set, lambda items: list(map(Count, items))]
ORDERED = [kind for kind in NUMBERS if kind is not set]
ROWS = [
    lambda rows, outer=outer, inner=inner: outer([inner(row) for row in rows])
    for outer in (list, iter)
    for inner in (list, iter, Stream, Batches, np.array, series)
] + [np.array]
CLOSE_ARRAYS = [np.array([1.0, 2.0]), np.array([1.0, 2.0 + 1e-12])]


class Rule(NamedTuple):
    sentence: str
    kinds: list
    valid: list
    invalid: list
    item: str = "int"


RULES = [
    Rule("Each item of xs must be positive.", NUMBERS, [1, 2, 3], [1, 0]),
    Rule("xs must not be empty.", NUMBERS, [1, 2], []),
    Rule("xs must have at least 2 items.", NUMBERS, [1, 2], [1]),
    Rule("xs must be sorted in ascending order.", ORDERED, [1, 2, 3], [2, 1]),
    Rule("xs must sum to 6.", NUMBERS, [1, 2, 3], [1, 2]),
    Rule('xs must contain "a".', [*ANY_ITEMS, series], ["b", "a"], ["b"], "str"),
    Rule("n must not be in xs.", [*NUMBERS, pd.Series], [5, 6, 7], [2, 1]),
    Rule("n must be in xs.", NUMBERS, [1, 2], [1, 3]),
    Rule("The first item of xs must be positive.", ORDERED, [1, -2], [-1, 2]),
    Rule("xs must have no duplicates.", NUMBERS, [1, 2, 3], [1, 1]),
    Rule("xs must have no duplicates.", ANY_ITEMS, [Tag(1), Tag(2)], [Tag(1), Tag(1)], "object"),
    Rule("xs must have no duplicates.", ANY_ITEMS, [(Tag(1),), (Tag(2),)], [[1], [1]], "object"),
    Rule("xs must have no duplicates.", ANY_ITEMS, CLOSE_ARRAYS, [(1, 2), (1, 2)], "object"),
    Rule("Each item of each row of xs must be positive.", ROWS, [[1, 2], [3, 4]], [[0]], "list"),
    Rule("Each row of xs must sum to 3.", ROWS, [[1, 2], [3, 0]], [[1, 1]], "list"),
    Rule("Each column of xs must sum to 4.", ROWS, [[1, 2], [3, 2]], [[1, 1]], "list"),
    Rule("Each row of xs must have 2 items.", ROWS, [[1, 2], [3, 4]], [[1]], "list"),
    Rule("All rows of xs must have the same length.", ROWS, [[1], [2]], [[1], []], "list"),
]
ANNOTATIONS = ["", "", ": Sequence[{}]", ": Iterable[{}]", ": list[{}]", ": list"]
HEADERS = ["", "import numpy as np", "import pandas as pd"]
BODIES = [
    "return [x for x in xs]",
    "return iter(xs)",
    "return tuple(xs)",
    "xs = list(xs)\nreturn len(xs), xs[0], xs",
    "xs = [x for x in xs]\nreturn xs[-1], len(xs)",
    "return len(xs), list(xs)",
    "if not n:\n    print(len(xs), xs[0])\nreturn list(xs)",
    "if n:\n    return list(xs)\nreturn xs[0]",
    "try:\n    size = len(xs)\nexcept TypeError:\n    size = None\nreturn size, list(xs)",
    "return next(iter(xs))",
    "xs = list(xs)\nreturn xs if n else np.asarray(xs)",
    "return [*xs] if n else np.fromiter(xs, float)",
]


def read(value):
    """Return all that is left to read of a value, as plain data."""
    if isinstance(value, Tag):
        return value.number
    is_many = isinstance(value, collections.abc.Iterable) and not isinstance(value, str)
    return [read(item) for item in value] if is_many else value


def outcome(source, argument):
    return read(load(source)["f"](argument, 2)), read(argument)


def draws(count):
    choose = random.Random(17).choice
    for number in range(count):
        rule = RULES[number % len(RULES)]
        # Where `in` is at stake, a Series does not stand in for a `list`.
        is_lookup = " in xs" in rule.sentence or "contain" in rule.sentence
        annotation = choose(ANNOTATIONS[:-2] if is_lookup else ANNOTATIONS)
        parameters = f"xs{annotation.format(rule.item)}, n"
        header = f"from collections.abc import Iterable, Sequence\n{choose(HEADERS)}\n"
        source = f"{header}{function_with(rule.sentence, parameters, choose(BODIES))}"
        yield pytest.param(rule, source, choose(["assert", "raise"]), id=str(number))


@pytest.mark.parametrize(("rule", "source", "style"), list(draws(12 * len(RULES))))
def test_a_guard_changes_neither_the_result_nor_the_argument(rule, source, style):
    guarded = guard(source, style=style).source
    assert guarded != source
    compared = 0
    for kind in rule.kinds:
        try:
            before = outcome(source, kind(rule.valid))
        except (TypeError, KeyError):
            continue  # The body itself does not take this kind.
        assert outcome(guarded, kind(rule.valid)) == before, guarded
        compared += 1
    assert compared
    assert guard(guarded, style=style).source == guarded


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.sentence)
def test_the_same_guards_still_refuse_a_bad_list(rule):
    source = function_with(rule.sentence, "xs, n", BODIES[0])
    with pytest.raises(AssertionError, match="must"):
        outcome(guard(source).source, rule.invalid)


@pytest.mark.parametrize(
    ("test", "invalid"),
    [
        ("all(x > 0 for row in xs for x in row)", [[0]]),
        ("all(sum(row) == 3 for row in xs)", [[1]]),
        ("len(xs) == 2 and all(max(row) == 2 for _, row in enumerate(xs))", [[1], [2]]),
        ("max(len(row) for row in xs) == 2 if n else True", [[1]]),
    ],
)
def test_a_models_test_leaves_iterators_unread(test, invalid):
    facts = spec_of("Do it.", "xs: list[list[int]], n").facts
    code = to_python(with_precautions(Condition("xs", Holds(test), Span(0, 0)), facts), facts)
    holds = eval(f"lambda xs, n: {code}", vars(collections.abc).copy())
    for kind in ROWS:
        argument = kind([[1, 2], [2, 1]])
        assert holds(argument, 1), code
        assert read(argument) == [[1, 2], [2, 1]]
    assert not holds(invalid, 1)


@pytest.mark.parametrize(
    ("sentence", "body", "valid", "invalid"),
    [
        ("xs must be positive.", "xs = int(xs)\nreturn range(xs)", "3", 0),
        ("xs must be less than n.", "return float(xs) - n", "1.5", 3),
        ("xs must be lower case.", "xs = str(xs)\nreturn xs.split()", 7, "A"),
        ("Each item of xs must be positive.", "return [int(x) for x in xs]", ["1"], [0]),
        ("Each item of xs must be positive.", "return sum(map(float, xs))", ["1"], [0]),
    ],
)
def test_a_body_that_converts_its_argument_keeps_taking_other_types(sentence, body, valid, invalid):
    source = function_with(sentence, "xs, n", body)
    guarded = guard(source).source
    assert outcome(guarded, valid) == outcome(source, valid)
    with pytest.raises(AssertionError, match="must"):
        outcome(guarded, invalid)
    assert guard(guarded).source == guarded
