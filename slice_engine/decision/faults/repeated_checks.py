"""Find checks that can never fail, because an earlier one has refused the same values."""

import ast
from collections.abc import Iterator
from itertools import chain

from slice_engine.contract import conditions as c
from slice_engine.contract.implication import satisfy
from slice_engine.decision.faults.typos import is_repeatable
from slice_engine.decision.tracing.lifting import NOT_READ
from slice_engine.decision.tracing.written_checks import WrittenCheck, reader_of, written_checks
from slice_engine.syntax.blocks import statements_within
from slice_engine.syntax.nodes import dotted_name, names_in, walk
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace

_MOST_EARLIER = 8


def repeated_checks(
    workspace: Workspace, routine: Routine
) -> Iterator[tuple[WrittenCheck, WrittenCheck]]:
    """Yield each such check with the earlier one."""
    node = routine.function.node
    checks: dict[ast.stmt, WrittenCheck] = {
        check.statement: check for check in written_checks(node)
    }
    if len(checks) < 2:
        return
    blocks = (
        getattr(part, field, [])
        for part in statements_within(node.body)
        for field in ("body", "orelse")
    )
    passed_before: dict[ast.stmt, list[WrittenCheck]] = {}
    for block in chain([node.body], filter(None, blocks)):
        passed = passed_before.get(block[0], [])
        for statement in block:
            check = checks.get(statement)
            if not check:
                passed = [
                    earlier for earlier in passed if _is_unchanged_by(earlier.test, statement)
                ]
                continue
            if not is_repeatable(check.test):
                passed = []
                continue
            covering = (
                earlier for earlier in passed if _covers(earlier, check, workspace, routine)
            )
            if earlier := next(covering, None):
                yield check, earlier
            passed = [*passed[-_MOST_EARLIER:], check]
            if other_arm := getattr(statement, "orelse" if check.refuses_if else "body", None):
                passed_before[other_arm[0]], passed = passed, []


def _is_unchanged_by(test: ast.expr, statement: ast.stmt) -> bool:
    """Whether a test surely has the same answer after a statement."""
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return False
    parts = walk(statement)
    stored = {dotted_name(part) for part in parts if type(getattr(part, "ctx", None)) is ast.Store}
    read = {dotted_name(part) for part in walk(test)}
    if not stored.isdisjoint(read) or any(
        isinstance(part, ast.Await | ast.Yield) for part in parts
    ):
        return False
    # A call, or a setter, may change any object.
    is_of_objects = any(isinstance(part, ast.Attribute | ast.Subscript) for part in walk(test))
    if any(isinstance(part, ast.Call) for part in parts):
        return not is_of_objects and names_in(test).isdisjoint(names_in(statement) - {"len"})
    return not is_of_objects or isinstance(statement.value, ast.Name)


def _covers(
    earlier: WrittenCheck, later: WrittenCheck, workspace: Workspace, routine: Routine
) -> bool:
    is_assert, follows_assert = (type(own.statement) is ast.Assert for own in (later, earlier))
    # `python -O` drops an `assert`, and one without a message is often there for a type checker.
    if is_assert != follows_assert and (follows_assert or not later.message):
        return False
    names = names_in(later.test)
    if not names or not names - {"len"} <= names_in(earlier.test):
        return False
    if later.refuses_if == earlier.refuses_if and ast.dump(later.test) == ast.dump(earlier.test):
        return True
    if not later.message or later.refuses_nan:
        return False
    reader = reader_of(workspace, routine, earlier.test, later.test)
    first, second = (reader.refused_by(check) for check in (earlier, later))
    if NOT_READ in c.walk(second):
        return False
    return satisfy(c.AllOf((second, c.Not(first))), is_strict=False).is_possible is False
