"""Whether a check, as it was read, is what a caller meets. Where that is not known, the answer is no."""

import ast
from collections.abc import Collection, Sequence

from slice_engine.contract import conditions as c
from slice_engine.contract.qualities import TRUTHY
from slice_engine.decision.checks import Checked, checked_conditions, for_readers
from slice_engine.flow.outline import Wrapping
from slice_engine.readers.code.formulas import Passed
from slice_engine.syntax import terms as t
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import FunctionNode, parameter_nodes, walk, walk_scope
from slice_engine.workspace import known
from slice_engine.workspace.file import File
from slice_engine.workspace.meanings import Callee
from slice_engine.workspace.parts import Routine
from slice_engine.workspace.workspace import Workspace

_OF_CONTENTS = (c.Of, c.Contains, c.MemberOf, c.HasShape, c.SameShape)


def is_met_by_callers(workspace: Workspace, routine: Routine, checked: Checked) -> bool:
    condition, check = checked
    # `mode.lower() in ("a", "b")` also takes "A", which no list of choices says.
    has_choices = any(
        isinstance(getattr(operand, "value", None), str)
        for operand in c.operands(c.AllOf((condition.predicate, condition.when or c.ANYTHING)))
    )
    is_never_awaited = not routine.definition.is_async and any(
        helper.definition.is_async for helper in check.helpers
    )
    converted = {slot.name for slot in routine.definition.slots if slot.is_converted}
    return not (
        (check.is_case_blind and has_choices)
        or is_never_awaited
        or not converted.isdisjoint(condition.parameters)
        or any(span.overlaps(check.entry.within) for span in routine.code.body.shielded)
        or any(helper.code.body.shielded for helper in check.helpers)
        or _may_be_mutated_first(workspace, routine, checked)
    ) and all(_is_called_as_written(workspace, callee) for callee in (routine, *check.helpers))


def decorator_source(
    workspace: Workspace, file: File, decorator: t.Term | None
) -> FunctionNode | None:
    """Return the code of a decorator, or for `@retry(3)` that of `retry`."""
    term = decorator.callee if isinstance(decorator, t.Result) else decorator
    if not isinstance(callee := workspace.resolver.meaning(file, term), Callee):
        return None
    routine = callee.routine

    def parse() -> FunctionNode:
        workspace.memo.note(routine.part, routine.file)
        module = routine.file.module or Module(routine.file.text)
        return module.find(routine.definition.qualified_name).node

    return workspace.memo.get(("source", routine), parse)


def _may_be_mutated_first(workspace: Workspace, routine: Routine, checked: Checked) -> bool:
    """Whether a check of an argument's contents follows a call such as `pad(items)`."""
    condition, check = checked
    parts = list(c.walk(for_readers(condition, routine.code).predicate))
    if not any(part == TRUTHY or isinstance(part, _OF_CONTENTS) for part in parts):
        return False
    checking = {other.check.entry.within for other in checked_conditions(workspace, routine)}
    return any(
        Passed(name) in (*call.arguments, *dict(call.keywords).values())
        for call in routine.code.body.handovers
        if not call.is_assignment and call.span < check.entry.within and call.span not in checking
        for name in condition.parameters
    )


def _is_called_as_written(workspace: Workspace, routine: Routine) -> bool:
    """Whether every decorator passes each call on unchanged, and lets its errors through."""
    # A name that is bound twice has no term, as after `parse = or_none(parse)`.
    name, bindings = routine.definition.qualified_name, routine.file.summary.bindings
    is_rewrapped = name in bindings and bindings[name] is None
    decorators = routine.definition.decorators[routine.definition.is_setter :]
    return not is_rewrapped and all(
        _is_transparent(workspace, routine.file, term) for term in decorators
    )


def _is_transparent(workspace: Workspace, file: File, decorator: t.Term | None) -> bool:
    if name := workspace.resolver.known_name(file, decorator):
        return name in known.KEEP_CALLS | known.PROPERTIES
    keeps_arguments = workspace.resolver.wrapping(file, decorator) is Wrapping.KEEPS
    if not (keeps_arguments and (node := decorator_source(workspace, file, decorator))):
        return False
    for wrapping in _inner_functions(node) if isinstance(decorator, t.Result) else [node]:
        names = {parameter.arg for parameter in parameter_nodes(wrapping)}
        wrappers = (inner for inner in _inner_functions(wrapping) if _calls(inner, names))
        if not all(_always_relays(wrapper.body, names) for wrapper in wrappers):
            return False
    return True


def _always_relays(statements: Sequence[ast.stmt], names: Collection[str]) -> bool:
    """Whether the statements call one of the names on every path, and catch nothing for good."""
    for statement in statements:
        returns = any(isinstance(node, ast.Return | ast.Yield) for node in walk_scope(statement))
        if not _calls(statement, names):
            if returns:
                return False
        elif isinstance(statement, ast.Try):
            after = walk_scope(*statement.handlers, *statement.finalbody)
            endings = (handler.body[-1] for handler in statement.handlers)
            return (
                all(isinstance(last, ast.Raise) and not last.exc for last in endings)
                and not any(isinstance(node, ast.Return) for node in after)
                and _always_relays(statement.body, names)
            )
        else:
            value = getattr(statement, "value", None)
            call = value.value if isinstance(value, ast.Await) else value
            return isinstance(call, ast.Call) and getattr(call.func, "id", "") in names
    return False


def _calls(node: ast.AST, names: Collection[str]) -> bool:
    calls = (part for part in walk(node) if isinstance(part, ast.Call))
    return any(getattr(call.func, "id", "") in names for call in calls)


def _inner_functions(node: FunctionNode) -> list[FunctionNode]:
    return [inner for inner in walk_scope(*node.body) if isinstance(inner, FunctionNode)]
