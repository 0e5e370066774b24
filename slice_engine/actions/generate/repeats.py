"""Take a model's own checks of the contract out of its body.

After the guards they would be repeats, often stricter ones. Where a guard is held back for a
caller's sake, they would break that caller.
"""

import ast
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from slice_engine.actions.generate.candidate import Body
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.implication import meaning, satisfy
from slice_engine.contract.logic import conditions_of
from slice_engine.contract.ordering import is_about_types
from slice_engine.readers.code.lifting import NOT_READ
from slice_engine.readers.code.reader import lift_test
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import parse
from slice_engine.syntax.text import Span, split_lines


def without_repeated_checks(
    body: Body, conditions: Sequence[Condition], function: Function
) -> Body:
    statements, lines = parse(body.code).body, split_lines(body.code)
    kept: list[str] = []
    start = 0
    for statement, following in pairwise(statements):
        tested, end = _demanded_by(statement, function), statement.end_lineno or statement.lineno
        if tested is None or following.lineno == end:
            break
        if not (tested and all(_is_among(it, conditions) for it in tested)):
            kept += lines[start:end]
        start = end
    return replace(body, code="".join([*kept, *lines[start:]]).lstrip("\n"))


def _demanded_by(statement: ast.stmt, function: Function) -> list[Condition] | None:
    """Return a check's conditions, none if it cannot be read in full, and None if it is no check."""
    if any(isinstance(node, ast.NamedExpr) for node in ast.walk(statement)):
        return None
    match statement:
        case ast.Assert(test=test):
            pass
        case ast.If(test=refusal, body=[ast.Raise()], orelse=[]):
            test = ast.UnaryOp(ast.Not(), refusal)
        case _:
            return None
    demand = lift_test(test, function.signature.names).predicate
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
