"""Take checks that a model wrote of its own accord out of the opening of its body."""

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from slice_engine.actions.generate.candidate import Body
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.implication import meaning, satisfy
from slice_engine.contract.logic import conditions_of
from slice_engine.contract.ordering import is_about_types
from slice_engine.decision.lifting import NOT_READ
from slice_engine.decision.written_checks import SymbolReader
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import parse
from slice_engine.syntax.text import Span, split_lines
from slice_engine.workspace.workspace import Workspace

_IMPORTS = "import math\nimport numpy as np\n"
"""What a model's check may take for granted."""


def without_repeated_checks(
    body: Body, conditions: Sequence[Condition], function: Function
) -> Body:
    """After the guards they would be repeats, often stricter ones.

    Where a guard is held back for a caller's sake, they would break that caller.
    """
    repeats = [
        check.lines
        for check in _opening_checks(body)
        if (tested := _demanded_by(check.test, function))
        and all(_is_among(it, conditions) for it in tested)
    ]
    return _without(body, repeats)


def without_refuted_checks(body: Body, score: Callable[[Body], int]) -> Body:
    """A check that costs the body an example is invented, and the rest may still be right."""
    refuted = [check.lines for check in _opening_checks(body)]
    # From none upwards, since two checks may refuse the same example.
    for lines in refuted.copy():
        others = [it for it in refuted if it != lines]
        if score(_without(body, others)) >= score(_without(body, refuted)):
            refuted = others
    return _without(body, refuted)


class _Check(NamedTuple):
    test: ast.expr
    lines: range
    """With the comments above it."""


def _opening_checks(body: Body) -> Iterator[_Check]:
    start = 0
    for statement, following in pairwise(parse(body.code).body):
        end = statement.end_lineno or statement.lineno
        if following.lineno == end or any(
            isinstance(node, ast.NamedExpr) for node in ast.walk(statement)
        ):
            return
        match statement:
            case ast.Assert(test=test):
                yield _Check(test, range(start, end))
            case ast.If(test=refusal, body=[ast.Raise()], orelse=[]):
                yield _Check(ast.UnaryOp(ast.Not(), refusal), range(start, end))
            case _:
                return
        start = end


def _without(body: Body, unwanted: Sequence[range]) -> Body:
    lines = enumerate(split_lines(body.code))
    kept = (line for number, line in lines if not any(number in it for it in unwanted))
    return replace(body, code="".join(kept).lstrip("\n"))


def _demanded_by(test: ast.expr, function: Function) -> list[Condition]:
    """Return none for a test that cannot be read in full."""
    workspace = Workspace()
    [part] = workspace.open(Module(_IMPORTS)).parts
    reader = SymbolReader(workspace, part, function.signature.names)
    demand = reader.lifter.lift(reader.read(test))
    return [] if NOT_READ in c.walk(demand) else conditions_of(demand, Span(0, 0))


def _is_among(demand: Condition, stated: Sequence[Condition]) -> bool:
    """Any test of a type stands for the stated one, and `n >= 1` for "positive"."""
    related = [it for it in stated if it.parameter == demand.parameter]
    if _is_of_types(demand.predicate):
        return any(is_about_types(it.predicate) for it in related)
    broken = c.AllOf((c.Not(meaning(demand)), *map(meaning, related)))
    return bool(related) and satisfy(broken, demand.parameters).is_possible is False


def _is_of_types(predicate: c.Predicate) -> bool:
    kinds = c.IsType | c.InstanceOf | c.Of | c.Not | c.AnyOf
    return all(isinstance(it, kinds) for it in c.walk(predicate))
