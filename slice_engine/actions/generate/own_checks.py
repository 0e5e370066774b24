"""Take the model's own tests of the arguments out of the opening of its body."""

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import libcst as cst
from libcst import matchers

from slice_engine.actions.generate.body import Body
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.implication import follows_from, meaning, satisfy
from slice_engine.contract.logic import conditions_of
from slice_engine.contract.ordering import is_about_types
from slice_engine.decision.tracing.lifting import NOT_READ
from slice_engine.decision.tracing.written_checks import SymbolReader
from slice_engine.emit.guard import Guard
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import parse, parse_expression
from slice_engine.syntax.rewrite import as_block
from slice_engine.syntax.text import Span, split_lines
from slice_engine.workspace.workspace import Workspace

_IMPORTS = "import math\nimport numpy as np\n"
"""What a model's check may take for granted."""


def without_repeated_checks(
    body: Body, conditions: Sequence[Condition], function: Function
) -> Body:
    """Remove the opening checks of stated conditions, which are the guards' job.

    They are often stricter than the guard, and would break a caller for whom it is held back.
    """
    repeats = [
        check.lines
        for check in _opening_checks(body)
        if (tested := _demanded_by(check.test, function))
        and all(_is_among(demand, conditions) for demand in tested)
    ]
    return _without(body, repeats)


def without_answers_to_refused_input(
    body: Body, guards: Sequence[Guard], function: Function
) -> Body:
    """Remove each opening `if not xs: return False` whose input a guard refuses.

    Behind the guards it could never run, and it would tell the reader that such input is fine.
    """
    conditions = [guard.condition for guard in guards]
    tree = cst.parse_module(body.code)
    kept, rest = list[cst.BaseStatement](), list[cst.BaseStatement](tree.body)
    while rest and isinstance(branch := rest[0], cst.If) and _only_exits(branch):
        test = parse_expression(f"not ({tree.code_for_node(branch.test)})")
        demands = _demanded_by(test, function) if test else []
        if not (demands and all(follows_from(conditions, demand, ()) for demand in demands)):
            if branch.orelse:
                break
            kept.append(rest.pop(0))
        elif isinstance(branch.orelse, cst.Else):
            rest[:1] = as_block(branch.orelse.body).body
        else:
            rest[:1] = [branch.orelse] if branch.orelse else []
    if not rest or [*kept, *rest] == list(tree.body):
        return body
    # The comments above the first statement are the tree's header, and go with that statement.
    header = tree.header if kept and kept[0] is tree.body[0] else ()
    return replace(body, code=tree.with_changes(body=[*kept, *rest], header=header).code.strip())


def _only_exits(branch: cst.If) -> bool:
    """Whether the branch just returns or raises, and its test binds no name."""
    is_exit = matchers.SimpleStatementLine([matchers.Return() | matchers.Raise()])
    first = as_block(branch.body).body[0]
    return matchers.matches(first, is_exit) and not matchers.findall(
        branch.test, matchers.NamedExpr()
    )


def without_refuted_checks(body: Body, score: Callable[[Body], int]) -> Body:
    """Remove the opening checks that refuse an example. The rest of the body may be right."""
    refuted = [check.lines for check in _opening_checks(body)]
    # Remove them all and put each back in turn, since two checks may refuse the same example.
    for lines in refuted.copy():
        others = [other for other in refuted if other != lines]
        if score(_without(body, others)) >= score(_without(body, refuted)):
            refuted = others
    return _without(body, refuted)


class _OpeningCheck(NamedTuple):
    test: ast.expr
    lines: range
    """With the comments above it."""


def _opening_checks(body: Body) -> Iterator[_OpeningCheck]:
    start = 0
    for statement, following in pairwise(parse(body.code).body):
        end = statement.end_lineno or statement.lineno
        if following.lineno == end or any(
            isinstance(node, ast.NamedExpr) for node in ast.walk(statement)
        ):
            return
        match statement:
            case ast.Assert(test=test):
                yield _OpeningCheck(test, range(start, end))
            case ast.If(test=refusal, body=[ast.Raise()], orelse=[]):
                yield _OpeningCheck(ast.UnaryOp(ast.Not(), refusal), range(start, end))
            case _:
                return
        start = end


def _without(body: Body, unwanted: Sequence[range]) -> Body:
    lines = enumerate(split_lines(body.code))
    kept = (line for number, line in lines if not any(number in span for span in unwanted))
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
    related = [condition for condition in stated if condition.parameter == demand.parameter]
    if _is_of_types(demand.predicate):
        return any(is_about_types(condition.predicate) for condition in related)
    broken = c.AllOf((c.Not(meaning(demand)), *map(meaning, related)))
    return bool(related) and satisfy(broken, demand.parameters).is_possible is False


def _is_of_types(predicate: c.Predicate) -> bool:
    kinds = c.IsType | c.InstanceOf | c.Of | c.Not | c.AnyOf
    return all(isinstance(part, kinds) for part in c.walk(predicate))
