"""Search a project for the blocks that may use a routine."""

import ast
import re
from collections.abc import Iterator
from enum import IntEnum

from slice_engine.interpreter.calls import definition_of, routine_of
from slice_engine.interpreter.interpreter import Interpreter
from slice_engine.interpreter.lookup import value_of
from slice_engine.interpreter.values import Closure, Value
from slice_engine.syntax.function import BUILDERS
from slice_engine.syntax.nodes import dotted_name, walk
from slice_engine.workspace.file import Part, Routine
from slice_engine.workspace.workspace import Workspace

_LOCAL_IMPORT = re.compile(r"(?m)^[ \t]+(?:from (\S+) )?import (\([^)]*|.*)")


class _Reference(IntEnum):
    NONE = 0
    CALL = 1
    VALUE = 2
    """The function is stored or handed on, so any attribute of that name may hold it."""


def parts_using(workspace: Workspace, routine: Routine) -> list[Part]:
    """Return the blocks of the project that name a routine, an alias of it, or its class."""
    return workspace.memo.get(("users", routine), lambda: _parts_naming(workspace, routine))


def _parts_naming(workspace: Workspace, routine: Routine) -> list[Part]:
    workspace.memo.use(routine.part)
    function, file = routine.function, routine.file
    is_by_class = function.is_method and function.name in (*BUILDERS, "__call__")
    names = workspace.names_for(function.scopes[-1].name if is_by_class else function.name, file)
    parts = [part for name in names for part in workspace.mentioning(name, file)]
    if function.name == "__call__":  # An instance may go by any name that those blocks give it.
        given = {name for part in parts for name in part.names}.difference(names)
        parts += (part for name in sorted(given) for part in workspace.mentioning(name, file))
    return list(dict.fromkeys(parts))


def possible_callers(workspace: Workspace, routine: Routine) -> list[Part]:
    """As `parts_using`, less the blocks that mean something else, as `np.copy` or `row.copy` do.

    To resolve a name costs far less than to run its block.
    """
    return workspace.memo.get(("callers", routine), lambda: _resolved_users(workspace, routine))


def _resolved_users(workspace: Workspace, routine: Routine) -> list[Part]:
    parts = parts_using(workspace, routine)
    if routine.function.scopes:
        return parts
    references = {part: _reference_in(workspace, part, routine) for part in parts}
    if _Reference.VALUE in references.values():
        return parts
    return [part for part in parts if references[part]]


def _reference_in(workspace: Workspace, part: Part, routine: Routine) -> _Reference:
    def leads_to_it(value: Value) -> bool:
        if value is value_of(workspace, routine.part, routine.function.name):
            return True
        other = definition_of(value)
        if type(other) is not Closure:
            return False
        # Another function of the same name is often a wrapper.
        block = other.frame.part
        is_wrapper = block is not part and _reference_in(workspace, block, routine)
        return routine_of(other) is routine or bool(is_wrapper)

    @workspace.budget.step()
    def find() -> _Reference:
        workspace.memo.use(part)
        names = workspace.names_for(routine.function.name, routine.file)
        spellings = set(re.findall(rf"(?<![\w.])(?:\w+\.)*(?:{'|'.join(names)})\b", part.text))
        own = {name for name in spellings if leads_to_it(value_of(workspace, part, name))}
        if not own:
            is_imported = any(map(leads_to_it, _imported_locally(workspace, part, names)))
            return _Reference(is_imported or _may_hold_its_module(part, routine))
        nodes = list(walk(*part.statements))
        callees = {node.func for node in nodes if isinstance(node, ast.Call)}
        uses = (node for node in nodes if isinstance(node, ast.Name | ast.Attribute))
        is_value = any(node not in callees and dotted_name(node) in own for node in uses)
        return _Reference.VALUE if is_value else _Reference.CALL

    found: _Reference = workspace.memo.get(("reference", part, routine), find, _Reference.NONE)
    return found


def _imported_locally(workspace: Workspace, part: Part, names: list[str]) -> Iterator[Value]:
    for source, listed in _LOCAL_IMPORT.findall(part.text):
        for name in {*re.findall(r"\w+", listed)}.intersection(names) if source else ():
            yield Interpreter(workspace).in_isolation(
                lambda machine: machine.exported(machine.imported(part.file, source), name)  # noqa: B023
            )


def _may_hold_its_module(part: Part, routine: Routine) -> bool:
    """Whether a local name may stand for the routine's module, or for a package above it."""
    modules = {routine.file.path.stem, *routine.file.path.parent.parts}
    imported = " ".join(listed for _, listed in _LOCAL_IMPORT.findall(part.text))
    origins = part.file.origins.items()
    aliases = [name for name, origin in origins if origin.rpartition(".")[2] in modules]
    return not modules.isdisjoint(re.findall(r"\w+", imported)) or any(
        re.search(rf"\b{name}\b(?!\.)", part.text) for name in aliases
    )
