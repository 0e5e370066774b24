"""Take a model's own checks of the contract out of its body.

After the guards they would be repeats, often stricter ones. Where a guard is held back for a
caller's sake, they would break that caller.
"""

import ast
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from slice_engine.actions.generate.candidate import Body
from slice_engine.contract.conditions import Condition
from slice_engine.readers.code.facets import Aspect, Facet, facets_of_condition, facets_of_test
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import parse
from slice_engine.syntax.text import split_lines


def without_repeated_checks(
    body: Body, conditions: Sequence[Condition], function: Function
) -> Body:
    stated = [facet for condition in conditions for facet in facets_of_condition(condition)]
    statements, lines = parse(body.code).body, split_lines(body.code)
    kept: list[str] = []
    start = 0
    for statement, following in pairwise(statements):
        tested, end = _tested_by(statement, function), statement.end_lineno or statement.lineno
        if not tested or following.lineno == end:
            break
        if not all(_is_among(facet, stated) for facet in tested):
            kept += lines[start:end]
        start = end
    return replace(body, code="".join([*kept, *lines[start:]]).lstrip("\n"))


def _tested_by(statement: ast.stmt, function: Function) -> list[Facet]:
    parameters = {name: [Facet(name)] for name in function.signature.names}
    if any(isinstance(node, ast.NamedExpr) for node in ast.walk(statement)):
        return []
    match statement:
        case ast.Assert(test=test):
            return list(facets_of_test(test, True, parameters))
        case ast.If(test=test, body=[ast.Raise()], orelse=[]):
            return list(facets_of_test(test, False, parameters))
    return []


def _is_among(facet: Facet, stated: list[Facet]) -> bool:
    """Only types and fixed bounds count. Two other tests of one aspect may still differ."""
    is_exact = facet.aspect is Aspect.TYPE or facet.limit is not None
    return is_exact and any(facet.is_same_test(other) for other in stated)
