"""What the tests on the way to a statement show of a value that is not known."""

import operator
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

from msgspec import Struct

from slice_engine.interpreter.heap import Heap
from slice_engine.interpreter.values import Container, Undecided, Unknown, Value, is_plain

TESTS: dict[str, Callable[[Any, Any], Any]] = {
    "Lt": operator.lt, "LtE": operator.le, "Gt": operator.gt, "GtE": operator.ge,
    "Eq": operator.eq, "NotEq": operator.ne, "Is": operator.is_, "IsNot": operator.is_not,
    "In": lambda item, items: item in items, "NotIn": lambda item, items: item not in items,
    "bool": lambda value, _: bool(value),
}  # fmt: skip
_MIRRORED = {"Lt": "Gt", "LtE": "GtE", "Gt": "Lt", "GtE": "LtE", "Eq": "Eq", "NotEq": "NotEq"}
_MOST_FACTS = 8
_DEEPEST = 6
"""Of `and`, `or` and `not`. A loop can nest them without end."""


class Fact(Struct, frozen=True, gc=False):
    subject: Unknown
    test: str
    constant: Any
    holds: bool = True

    def is_true_of(self, value: object) -> bool:
        return bool(TESTS[self.test](value, self.constant)) == self.holds


def truth(heap: Heap, value: Value, depth: int = _DEEPEST) -> bool | None:
    if type(value) is not Unknown:
        try:
            return bool(value)
        except Undecided:
            return None
    if not depth:
        return None
    if value.operator == "Not":
        inner = truth(heap, value.operands[0], depth - 1)
        return None if inner is None else not inner
    if value.operator in ("And", "Or"):
        deciding = value.operator == "Or"
        answers = {truth(heap, operand, depth - 1) for operand in value.operands}
        if deciding in answers or None not in answers:
            return deciding if deciding in answers else not deciding
    question = _as_fact(value)
    if not (facts := facts_about(heap, question.subject)):
        return None
    try:
        outcomes = set(map(question.is_true_of, samples(facts, [question.constant])))
    except TypeError:
        return None
    return outcomes.pop() if len(outcomes) == 1 else None


def assume(heap: Heap, value: Value, holds: bool, depth: int = _DEEPEST) -> None:
    """Note how a test came out."""
    if type(value) is not Unknown or not depth:
        return
    if value.operator == "Not":
        assume(heap, value.operands[0], not holds, depth - 1)
    elif value.operator == ("And" if holds else "Or"):
        for operand in value.operands:
            assume(heap, operand, holds, depth - 1)
    else:
        fact = _as_fact(value, holds)
        if len(known := facts_about(heap, fact.subject)) < _MOST_FACTS:
            heap.write(heap.facts, id(fact.subject), (*known, fact))


def facts_about(heap: Heap, value: Unknown) -> tuple[Fact, ...]:
    facts: tuple[Fact, ...] = heap.facts.entries.get(id(value), ())
    return facts


def samples(facts: tuple[Fact, ...], limits: Iterable[Value]) -> list[object]:
    """Split all values at the facts' constants and these limits, and sample each part that fits."""
    named = [*limits, *(fact.constant for fact in facts)]
    constants = [item for limit in named for item in (limit if type(limit) is tuple else [limit])]
    numbers = sorted({0, *(item for item in constants if type(item) in (int, float))})
    between = [(low + high) / 2 for low, high in pairwise(numbers)]
    candidates = [*constants, *numbers, *between, numbers[0] - 1, numbers[-1] + 1]
    return [
        candidate
        for candidate in [*candidates, None, True, False, "", "\0", ()]
        if all(_may_hold(fact, candidate) for fact in facts)
    ]


def _may_hold(fact: Fact, value: object) -> bool:
    try:
        return fact.is_true_of(value)
    except TypeError:
        return False  # The test itself would have raised.


def _as_fact(test: Unknown, holds: bool = True) -> Fact:
    if test.operator in TESTS and len(test.operands) == 2:
        name, (left, right) = test.operator, test.operands
        if type(right) is Unknown and name in _MIRRORED:
            name, left, right = _MIRRORED[name], right, left
        if name in ("In", "NotIn") and type(right) in (tuple, Container) and is_plain(right):
            right = tuple(right)
            is_simple = all(map(_is_simple, right))
        elif name in ("Is", "IsNot"):
            is_simple = right is None or type(right) is bool
        else:
            is_simple = name not in ("In", "NotIn") and _is_simple(right)
            is_simple &= type(right) is not str or name in ("Eq", "NotEq")
        if type(left) is Unknown and is_simple:
            return Fact(left, name, right, holds)
    return Fact(test, "bool", None, holds)


def _is_simple(value: Value) -> bool:
    is_number = type(value) in (int, float) and abs(value) < 2**53
    return is_number or value is None or type(value) in (str, bool)
