"""`implies` and `holds`, against the guard that is emitted."""

import random

import pytest

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities
from slice_engine.contract.atoms import StandIn, Term
from slice_engine.contract.conditions import Condition, Step
from slice_engine.contract.evaluate import holds
from slice_engine.contract.facts import Facts
from slice_engine.contract.implication import implies, meaning, satisfy
from slice_engine.contract.kinds import Kind
from slice_engine.emit.conventions import Conventions
from slice_engine.emit.write import GuardWriter
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Span

MODULE = Module("def f(x, y):\n    return x\n")


def on(predicate, parameter="x", **options):
    return Condition(parameter, predicate, Span(0, 0), **options)


def difference(a, b):
    """Return a value that `a` lets through and `b` refuses, if one is known."""
    return satisfy(c.AllOf((meaning(a), c.Not(meaning(b))))).example


def compare(sign, value):
    return c.Compare(sign, c.Constant(value))


def one_of(*values):
    return c.OneOf(tuple(map(c.Constant, values)))


def each(predicate):
    return c.Of(Step.EACH, predicate)


def some(predicate):
    return c.Of(Step.SOME, predicate)


POSITIVE, INTEGER = compare(">", 0), c.IsType((Kind.INTEGER,))


@pytest.mark.parametrize(
    ("a", "b", "answer"),
    [
        (compare(">=", 1), POSITIVE, True),
        (POSITIVE, compare(">=", 1), False),
        (c.AllOf((INTEGER, POSITIVE)), compare(">=", 1), True),
        (c.Of(Step.LENGTH, compare("!=", 0)), c.Of(Step.LENGTH, compare(">=", 1)), True),
        (qualities.TRUTHY, c.NON_EMPTY, True),
        (one_of("a"), one_of("a", "b"), True),
        (one_of("a", "b"), one_of("a"), False),
        (one_of("ab", "cd"), c.Of(Step.LENGTH, compare("==", 2)), True),
        (c.MultipleOf(c.Constant(4)), c.MultipleOf(c.Constant(2)), True),
        (each(compare(">", 1)), each(POSITIVE), True),
        (c.AllOf((some(POSITIVE), some(compare("<", 0)))), c.IsNone(), None),
        (c.Compare("<", c.Argument("y")), c.About("y", c.Compare(">=", c.Argument("x"))), True),
        (c.HasShape(("n", c.Constant(3))), c.Of(Step.NDIM, compare("==", 2)), True),
        (one_of(c.Named("Mode.FAST")), one_of(c.Named("FAST"), c.Named("SAFE")), True),
        (qualities.ASCENDING, qualities.ASCENDING, True),
        (qualities.INCREASING, qualities.ASCENDING, None),
        (c.Holds(""), c.Holds(""), None),
    ],
)
def test_implies_answers_yes_no_or_unknown(a, b, answer):
    assert implies(on(a), on(b)) is answer


def test_positive_is_at_least_one_for_an_integer_only():
    positive, at_least_one = on(POSITIVE), on(compare(">=", 1))
    assert implies(positive, at_least_one, integers={"x"})
    assert difference(positive, at_least_one) == {Term("x"): 0.5}


def random_predicate(draw, depth):
    limit = c.Constant(draw.choice([-1, 0, 0.5, 1, 2, 3]))
    sign = draw.choice(list(c.OPPOSITE))
    simple = [
        c.Compare(sign, limit),
        c.Compare(sign, limit),
        c.Compare(sign, c.Argument("y")),
        c.Between(limit, c.Constant(3), draw.random() < 0.5, draw.random() < 0.5),
        one_of(*draw.sample([0, 1, 2, "a", "bc"], 2)),
        c.MultipleOf(c.Constant(draw.choice([2, 3]))),
        c.IsType((draw.choice([Kind.INTEGER, Kind.NUMBER, Kind.STRING, Kind.LIST]),)),
        c.IsNone(),
        c.Of(Step.LENGTH, c.Compare(sign, limit)),
        qualities.TRUTHY,
    ]
    if not depth or draw.random() < 0.5:
        return draw.choice(simple)
    parts = (random_predicate(draw, depth - 1), random_predicate(draw, depth - 1))
    return draw.choice([c.Not(parts[0]), c.all_of(parts), c.any_of(parts)])


def guard_of(condition):
    """Return the emitted guard as a function that gives True, False, or None for a crash."""
    guard = GuardWriter(Facts(()), MODULE, MODULE.functions[0], Conventions()).write(condition)
    names = {}
    exec("\n".join(item.statement for item in guard.imports), names)
    test = eval(f"lambda x, y: {guard.test}", names)

    def verdict(x, y):
        try:
            return bool(test(x, y))
        except TypeError:
            return None

    return verdict


def concrete(value):
    if not isinstance(value, StandIn):
        return value
    if value.type is dict:
        return dict.fromkeys(range(value.length))
    return "z" * value.length if value.type is str else value.type(range(value.length))


def test_implies_and_holds_agree_with_the_emitted_guard():
    draw = random.Random(11)
    numbers = [n / 4 for n in range(-9, 18)] + list(range(-3, 8))
    values = [*numbers, None, True, "", "a", "bc", "xyz", [], [1], (1, 2), [1] * 4]
    calls = [(x, y) for x in values for y in (-1, 0.5, 2)]
    answers = []
    for _ in range(400):
        a, b = (on(random_predicate(draw, 2)) for _ in "ab")
        first, second = guard_of(a), guard_of(b)
        for x, y in draw.sample(calls, 4):
            assert first(x, y) is None or holds(a, {"x": x, "y": y}) == first(x, y), (a, x, y)
        answers.append(implies(a, b))
        if answers[-1]:
            assert not any(first(*call) and second(*call) is False for call in calls), (a, b)
        elif (example := difference(a, b)) is not None:
            length = example.get(Term("x", (Step.LENGTH,)), 0)
            x = concrete(example.get(Term("x"), StandIn(list, length)))
            y = concrete(example.get(Term("y"), 0))
            assert (first(x, y), second(x, y)) == (True, False), (a, b, example)
    assert answers.count(True) > 50 and answers.count(False) > 150 and answers.count(None) < 10
