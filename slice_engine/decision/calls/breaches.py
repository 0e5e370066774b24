"""What the interpreter knows of a call's arguments, and whether that breaks a condition."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from slice_engine.base.secrecy import shown
from slice_engine.base.wording import listed, one_line
from slice_engine.contract import conditions as c
from slice_engine.contract.evaluate import Arguments
from slice_engine.contract.words import statement
from slice_engine.decision.tracing.lifting import SIGNS
from slice_engine.interpreter.facts import Fact, facts_about, samples
from slice_engine.interpreter.heap import Heap
from slice_engine.interpreter.values import ESCAPED, Array, Unknown, Value, as_data, is_plain


class Passed(NamedTuple):
    """The arguments of one call, as plain data."""

    values: dict[str, Any]
    """An array is here as nested lists."""
    shapes: dict[str, tuple[int, ...]]
    facts: dict[str, tuple[Fact, ...]]
    """What the tests around the call show of the arguments that are not known."""
    defaulted: Collection[str] = ()

    def __bool__(self) -> bool:
        return bool(self.values or self.facts)


def passed_in(heap: Heap, bound: Mapping[str, Value], defaulted: Collection[str] = ()) -> Passed:
    passed = Passed({}, {}, {}, defaulted)
    for name, value in bound.items():
        if type(value) is Unknown:
            if facts := facts_about(heap, value):
                passed.facts[name] = facts
        elif type(value) is Array and ESCAPED not in value.entries:
            passed.values[name], passed.shapes[name] = _nested(value), value.shape
        elif is_plain(value) and not callable(value):
            passed.values[name] = as_data(value)
    return passed


def how_broken(
    condition: c.Condition, passed: Passed, is_broken_by: Callable[[Arguments], bool]
) -> str | None:
    """Say what is passed, as in "parts is 13", if that surely breaks the condition."""
    if names := [name for name in condition.parameters if name in passed.values]:
        is_choice = any(isinstance(part, c.OneOf) for part in c.walk(condition.predicate))
        words = (_value_in_words(name, passed, is_choice) for name in names)
        return listed(words) if is_broken_by(passed.values) else None
    name = condition.parameter
    if len(condition.parameters) > 1 or not (facts := passed.facts.get(name)):
        return None
    # The samples are single constants, which show nothing of a length, a shape or a class.
    if any(
        isinstance(part, c.Of | c.HasShape | c.IsType | c.InstanceOf)
        for part in c.walk(condition.predicate)
    ):
        return None
    limits = [limit.value for limit in c.operands(condition.predicate) if type(limit) is c.Constant]
    options, tests = samples(facts, limits), [*filter(None, map(_as_predicate, facts))]
    is_sure = tests and options and all(is_broken_by({name: option}) for option in options)
    return f"here {statement(c.all_of(tests), name)}" if is_sure else None


def _value_in_words(name: str, passed: Passed, is_choice: bool) -> str:
    if name in passed.shapes:
        return f"{name} has shape {passed.shapes[name]}"
    value = one_line(shown(passed.values[name], name, is_choice=is_choice), 60)
    return f"{name} is {value}" + " by default" * (name in passed.defaulted)


def _nested(array: Array) -> Any:
    items: Any = list(array.items)
    for size in reversed(array.shape[1:]):
        items = [items[start : start + size] for start in range(0, len(items), size or 1)]
    return items if array.shape else items[0]


def _as_predicate(fact: Fact) -> c.Predicate | None:
    test: c.Predicate
    if fact.test in SIGNS:
        sign = SIGNS[fact.test]
        return c.Compare(sign if fact.holds else c.OPPOSITE[sign], c.Constant(fact.constant))
    if fact.test in ("In", "NotIn"):
        test = c.OneOf(tuple(map(c.Constant, fact.constant)))
    elif fact.test in ("Is", "IsNot") and fact.constant is None:
        test = c.IsNone()
    else:
        return None
    return test if fact.holds == (fact.test in ("In", "Is")) else c.Not(test)
