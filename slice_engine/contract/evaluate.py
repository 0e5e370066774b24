"""Decide a condition for known argument values, by running our own test and no user code."""

import ast
import functools
import pkgutil
from collections.abc import Mapping
from enum import Enum, auto
from typing import Any

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Predicate
from slice_engine.contract.expressions import compile_bounded, run
from slice_engine.contract.facts import Facts
from slice_engine.contract.python import to_python
from slice_engine.syntax.nodes import UNKNOWN, literal_value, parse_expression
from slice_engine.syntax.text import Span

Arguments = Mapping[str, object]

_NO_FACTS = Facts(())
LONGEST_LITERAL = 2000


class Truth(Enum):
    HOLDS = auto()
    BROKEN = auto()
    CRASHES = auto()
    UNKNOWN = auto()


def literal_arguments(bound: Mapping[str, ast.expr]) -> dict[str, object]:
    """Return the values of those arguments that are literals."""
    values = {name: literal_value(node) for name, node in bound.items()}
    return {name: value for name, value in values.items() if value is not UNKNOWN}


def holds(condition: Condition, arguments: Arguments) -> bool | None:
    """Return whether the arguments keep the condition, or None if that cannot be known.

    A test that crashes counts as broken, since its guard would stop the call.
    """
    truth = judge(condition, arguments)
    return None if truth is Truth.UNKNOWN else truth is Truth.HOLDS


def judge(condition: Condition, arguments: Arguments) -> Truth:
    compiled = _compile(condition)
    if compiled is None or any(_is_large(arguments.get(name)) for name in condition.parameters):
        return Truth.UNKNOWN
    code, scope = compiled
    try:
        return Truth.HOLDS if run(code, {**scope, **arguments}) else Truth.BROKEN
    except (NameError, OverflowError):
        return Truth.UNKNOWN
    except Exception:
        return Truth.CRASHES


def is_true_of(predicate: Predicate, value: object) -> bool | None:
    return holds(Condition("subject", predicate, Span(0, 0)), {"subject": value})


def _is_large(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) > LONGEST_LITERAL


@functools.lru_cache(maxsize=2048)
def _compile(condition: Condition) -> tuple[Any, dict[str, object]] | None:
    for part in c.walk(condition.predicate):
        # A user's pattern can take exponential time, and a model's expression is unbounded.
        if isinstance(part, c.Matches | c.Holds):
            return None
        if isinstance(part, c.Has) and not part.quality.is_pure:
            return None
    scope: dict[str, object] = {}

    def name_of(qualified_name: str) -> str:
        module, _, name = qualified_name.rpartition(".")
        alias = "__" + qualified_name.replace(".", "_")
        scope[alias] = pkgutil.resolve_name(f"{module or 'builtins'}:{name}")
        return alias

    expression = parse_expression(to_python(condition, _NO_FACTS, name_of))
    return (compile_bounded(expression), scope) if expression else None
