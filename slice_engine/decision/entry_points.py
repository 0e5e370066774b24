"""Reasons to hold a guard back that come from the way in which callers reach a function."""

import ast
import re

from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import holds
from slice_engine.contract.sorts import Sort, declared
from slice_engine.decision.reason import Reason
from slice_engine.flow.outline import Wrapping
from slice_engine.syntax import terms as t
from slice_engine.syntax.nodes import last_name, parse_expression, walk
from slice_engine.workspace import known
from slice_engine.workspace.file import File
from slice_engine.workspace.meanings import Callee
from slice_engine.workspace.parts import Routine
from slice_engine.workspace.workspace import Workspace

_HTTP_METHODS = frozenset("get post put patch delete head options".split())


def harmed_callers(workspace: Workspace, routine: Routine, condition: Condition) -> Reason | None:
    """Say why a guard at the body's entry may not see the call as its caller made it."""
    if framework := _framework_of(workspace, routine):
        return Reason(f"{framework} calls it, and would turn a refusal into a crash")
    return _changing_decorator(workspace, routine) or _wider_overload(routine, condition)


def _changing_decorator(workspace: Workspace, routine: Routine) -> Reason | None:
    file, definition, resolver = routine.file, routine.definition, workspace.resolver
    for decorator in definition.decorators:
        maker = decorator.callee if isinstance(decorator, t.Result) else decorator
        is_accessor = definition.is_setter and getattr(maker, "name", "") == "setter"
        names = {resolver.known_name(file, decorator), resolver.dotted(file, maker)}
        if is_accessor or not names.isdisjoint(known.KEEP_ARGUMENTS):
            continue
        if resolver.wrapping(file, decorator) is not Wrapping.KEEPS:
            name = getattr(maker, "name", "")
            return Reason(f"its decorator {name}".strip() + " may change the arguments")
    name = re.escape(definition.name)
    if re.search(rf"(?m)^{name} *= *[\w.]+(?:\(.*\))?\(\s*{name}\s*[,)]", file.text):
        return Reason("the module wraps it, and the wrapper may change the arguments")
    return None


def _framework_of(workspace: Workspace, routine: Routine) -> str | None:
    """Return the web or command-line framework whose route or command the function may be."""
    definition = routine.definition
    for decorator in definition.decorators:
        maker = decorator.callee if isinstance(decorator, t.Result) else decorator
        meaning = workspace.resolver.meaning(routine.file, maker)
        folders = meaning.routine.file.path.parent.parts if isinstance(meaning, Callee) else ()
        if found := known.FRAMEWORKS.intersection(folders[-2:]):
            return min(found)
    is_handler = definition.has_receiver and definition.name in _HTTP_METHODS
    is_view = bool(definition.slots) and definition.slots[0].name == "request"
    is_decorated = any(
        isinstance(decorator, t.Result) and isinstance(decorator.callee, t.Attribute)
        for decorator in definition.decorators
        if workspace.resolver.known_name(routine.file, decorator) not in known.KEEP_ARGUMENTS
    )
    if (is_handler or is_view or is_decorated) and (found := _frameworks_in(routine.file)):
        return min(found)
    # As in `path("fee/", views.fee)`, `Depends(paging)` and `typer.run(main)`.
    passed = re.compile(rf"(?<!import )[(,=]\s*(?:\w+\.)*{re.escape(definition.name)}\s*[,)]")
    for file in workspace.mentioning(definition.name, routine.file):
        if (found := _frameworks_in(file)) and passed.search(file.text):
            return min(found)
    return None


def _frameworks_in(file: File) -> frozenset[str]:
    imports = (term for term in file.summary.bindings.values() if isinstance(term, t.Imported))
    return known.FRAMEWORKS.intersection(term.module.partition(".")[0] for term in imports)


def _wider_overload(routine: Routine, condition: Condition) -> Reason | None:
    """Find an overload that takes values which the implementation's own guard would not expect."""
    if "overload" not in routine.file.text or not routine.contract:
        return None
    name = routine.definition.qualified_name
    overloads = [
        other.contract.details
        for other in routine.file.routines
        if other.definition.is_overload and other.definition.qualified_name == name
        if other.contract
    ]
    for parameter in condition.parameters:
        annotations = [details.types.get(parameter, "") for details in overloads]
        own = declared(routine.contract.details.types.get(parameter, "")).sorts
        sorts = frozenset().union(*(declared(text).sorts for text in annotations)) - {Sort.LITERAL}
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
