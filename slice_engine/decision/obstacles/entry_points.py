"""Reasons to hold a guard back that come from the way in which callers reach a function."""

import ast
import re

from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import holds
from slice_engine.contract.kinds import Kind
from slice_engine.contract.type_names import read_type
from slice_engine.decision.reason import Reason
from slice_engine.decision.tracing.decorators import KEEP_ARGUMENTS, decorators_of, is_rewrapped
from slice_engine.decision.tracing.refusals import trace_of
from slice_engine.interpreter.calls import definition_of
from slice_engine.interpreter.lookup import value_of
from slice_engine.interpreter.values import Closure
from slice_engine.syntax.nodes import last_name, parse_expression, walk
from slice_engine.workspace.file import File, Routine
from slice_engine.workspace.workspace import Workspace

_FRAMEWORKS = frozenset(
    "aiohttp bottle click cyclopts django falcon fastapi fire flask flask_restful litestar ninja "
    "quart rest_framework sanic starlette tornado typer".split()
)
"""Web and command-line frameworks. Each has its own way to refuse an argument."""
_HTTP_METHODS = frozenset("get post put patch delete head options".split())


def harmed_callers(workspace: Workspace, routine: Routine, condition: Condition) -> Reason | None:
    """Say why a guard at the body's entry may not see the call as its caller made it."""
    if framework := _framework_of(workspace, routine):
        return Reason(f"{framework} calls it, and would turn a refusal into a crash")
    if (decorator := trace_of(workspace, routine).changed_by) is not None:
        return Reason(f"its decorator {decorator}".strip() + " may change the arguments")
    if is_rewrapped(routine):
        return Reason("the module wraps it, and the wrapper may change the arguments")
    return _wider_overload(routine, condition)


def _framework_of(workspace: Workspace, routine: Routine) -> str | None:
    """Return the web or command-line framework whose route or command the function may be."""
    function, decorators = routine.function, decorators_of(routine, but=KEEP_ARGUMENTS)
    makers = [
        decorator.func if isinstance(decorator, ast.Call) else decorator for decorator in decorators
    ]
    is_handler = function.is_method and function.name in _HTTP_METHODS
    is_view = function.signature.names[:1] == ("request",)
    is_registered = any(
        isinstance(maker, ast.Attribute) and maker not in decorators for maker in makers
    )
    if (is_handler or is_view or is_registered) and (found := _frameworks_in(routine.file)):
        return min(found)
    for maker in makers:
        source = definition_of(value_of(workspace, routine.part, maker))
        folders = source.frame.part.file.path.parent.parts if type(source) is Closure else ()
        if found := _FRAMEWORKS.intersection(folders[-2:]):
            return min(found)
    # As in `path("fee/", views.fee)`, `Depends(paging)` and `typer.run(main)`.
    passed = re.compile(rf"(?<!import )[(,=]\s*(?:\w+\.)*{re.escape(function.name)}\s*[,)]")
    for part in workspace.mentioning(function.name, routine.file):
        if (found := _frameworks_in(part.file)) and passed.search(part.text):
            return min(found)
    return None


def _frameworks_in(file: File) -> frozenset[str]:
    return _FRAMEWORKS.intersection(origin.partition(".")[0] for origin in file.origins.values())


def _wider_overload(routine: Routine, condition: Condition) -> Reason | None:
    """Find an overload that takes values which the implementation's own guard would not expect."""
    if not routine.file.mentions("overload"):
        return None
    name = routine.function.qualified_name
    overloads = [
        other.contract
        for part in routine.file.binding(name.partition(".")[0])
        for other in part.routines
        if "overload" in other.function.decorators and other.function.qualified_name == name
    ]
    for parameter in condition.parameters:
        annotations = [contract.types.get(parameter, "") for contract in overloads]
        own = read_type(routine.contract.types.get(parameter, "")).kinds
        sorts = frozenset().union(*(read_type(text).kinds for text in annotations)) - {Kind.LITERAL}
        is_wider = len(sorts | own) > 1 and not sorts <= own
        values = (value for text in annotations for value in _literals_in(text))
        if is_wider or any(holds(condition, {parameter: value}) is False for value in values):
            return Reason(f"an overload takes other values for {parameter}")
    return None


def _literals_in(annotation: str) -> list[object]:
    tree = parse_expression(annotation)
    generics = (node for node in walk(*filter(None, [tree])) if isinstance(node, ast.Subscript))
    listed = walk(*(node.slice for node in generics if last_name(node) == "Literal"))
    return [node.value for node in listed if isinstance(node, ast.Constant)]
