"""Call a function on witnesses in the sandbox, and see what it does."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace

from slice_engine.base.settings import Settings
from slice_engine.runtime.sandbox.inside.comparing import is_close
from slice_engine.runtime.sandbox.run import run_snippets
from slice_engine.runtime.sandbox.snippets import Mode, Snippet, SnippetOutcome
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import UNKNOWN, literal_value, parse_expression

_SHARE_OF_TIMEOUT = 0.2  # Witnesses are small, and an endless loop is common among candidates.
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def observe(
    module: Module, function: Function, calls: Sequence[str], settings: Settings, *, give_up: bool
) -> list[SnippetOutcome]:
    """Each call is an expression on a line of its own, after any statements that it needs."""
    hurried = replace(settings, example_timeout=settings.example_timeout * _SHARE_OF_TIMEOUT)
    snippets = []
    for call in calls:
        setup, _, expression = call.rpartition("\n")
        snippets += [Snippet(Mode.SETUP, setup)] * bool(setup) + [Snippet(Mode.OBSERVE, expression)]
    outcomes = run_snippets(module, function, snippets, hurried, give_up=give_up)
    return [
        outcome for own, outcome in zip(snippets, outcomes, strict=True) if own.mode is Mode.OBSERVE
    ]


def agree(one: SnippetOutcome, other: SnippetOutcome) -> bool:
    """Whether two calls gave the same value, apart from rounding and the order within sets."""
    if not (one.passed and other.passed):
        return False
    if _ADDRESS.sub("", one.actual) == _ADDRESS.sub("", other.actual):
        return True
    first, second = (_value(parse_expression(side.actual)) for side in (one, other))
    if first is UNKNOWN or second is UNKNOWN:
        return False
    try:
        return is_close(first, second) or is_close(second, first)
    except OverflowError:
        return False


def _value(node: ast.expr | None) -> object:
    """Look through a wrapper such as `Counter({...})`, which compares equal to its content."""
    is_wrapped = isinstance(node, ast.Call) and node.args and isinstance(node.args[-1], ast.Dict)
    return literal_value(node.args[-1] if isinstance(node, ast.Call) and is_wrapped else node)
