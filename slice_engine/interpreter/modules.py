"""Work out a module's globals, one name at a time, by running only the statements that bind it."""

import ast
import builtins
import re
import sys
from collections import defaultdict
from typing import NamedTuple

from slice_engine.interpreter.builtins.table import known
from slice_engine.interpreter.classes import note_overloads
from slice_engine.interpreter.machine import Frame, Machine
from slice_engine.interpreter.syntax import ANY_NAME, only_binding, simple_bindings
from slice_engine.interpreter.values import (
    MISSING,
    Builtin,
    Class,
    Container,
    Decorated,
    External,
    Function,
    Module,
    Unknown,
    Value,
)
from slice_engine.workspace.file import File
from slice_engine.workspace.modules import Found
from slice_engine.workspace.parts import DormantPart, Part
from slice_engine.workspace.workspace import Workspace

_UNREAD = frozenset(
    "abc dataclasses enum functools importlib inspect sys types typing typing_extensions".split()
)
"""They work on Python's own insides. What the table does not have of them is not worth reading."""
_DEFINITIONS = (Function, Class, Decorated, Module, Builtin, External)


class Binding(NamedTuple):
    part: Part
    statement: ast.stmt

    @property
    def order(self) -> tuple[int, int, int]:
        return self.part.origin, self.statement.lineno, self.statement.col_offset


def imported(machine: Machine, file: File, dotted: str) -> Module:
    """Return the module that a file gets for a name, which may have leading dots."""
    layout = machine.workspace.layout
    found = layout.imported(file.path, dotted)
    if level := len(dotted) - len(dotted.lstrip(".")):
        package = file.path.parent.relative_to(layout.import_root(file.path.parent)).parts
        dotted = ".".join(filter(None, [*package[: len(package) - level + 1], dotted[level:]]))
    return Module(found, dotted)


def exported(machine: Machine, module: Module, name: str) -> Value:
    """Return an attribute of a module."""
    workspace, found = machine.workspace, module.found
    file, dotted = workspace.module_file(found), f"{module.name}.{name}"
    is_theirs = file is None or workspace.is_library(file)
    if is_theirs and (value := known(dotted, is_compiled=file is None)) is not None:
        return value
    if is_theirs and module.name in _UNREAD:
        return Unknown()
    value = _global(machine, file, name) if file else MISSING
    if value is not MISSING:
        return value
    if (value := submodule(machine, module, name)) is not MISSING:
        return value
    if file is None:
        return External(dotted) if _is_compiled(module) else machine.unknown()
    lazy = _global(machine, file, "__getattr__")
    if type(lazy) is not Function:
        return machine.unknown()
    return machine.lasting((file, "lazy", name), lambda machine: machine.call_with(lazy, name))


def submodule(machine: Machine, package: Module, name: str) -> Value:
    found = machine.workspace.layout.submodule(package.found, name)
    return MISSING if found.is_missing else Module(found, f"{package.name}.{name}")


def global_name(machine: Machine, frame: Frame, name: str, position: ast.stmt | None) -> Value:
    """Return what a name means to the code of a frame. `position` is given while its module loads."""
    file = frame.part.file
    count = None
    if position is not None and len(_binders(machine.workspace, file).get(name, ())) > 0:
        bindings = _bindings(machine.workspace, file, name)
        here = Binding(frame.part, position).order
        earlier = sum(binding.order < here for binding in bindings)
        # With none before it, the name is in an annotation, or the statements share an `if`.
        count = (
            earlier if earlier < len(bindings) and (earlier or hasattr(builtins, name)) else None
        )
    value = _global(machine, file, name, count)
    if value is not MISSING:
        return value
    if name == "__name__" and machine.workspace.is_library(file):
        return imported(
            machine, file, "." if file.path.stem == "__init__" else f".{file.path.stem}"
        ).name
    value = known(f"builtins.{name}")
    return Unknown() if value is None else value


def as_written(machine: Machine, node: ast.expr, frame: Frame) -> Value:
    """Evaluate an expression. A global gives what was assigned to it, whatever changed it since."""
    if isinstance(node, ast.Name):
        for part, statement in _bindings(machine.workspace, frame.part.file, node.id)[-1:]:
            if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
                node, frame = statement.value, machine.heap.made(Frame(part))
                frame.position = statement
    return machine.evaluate(node, frame)


def _global(machine: Machine, file: File, name: str, count: int | None = None) -> Value:
    """`count` says how many of the statements that bind it have run, if not all."""
    return machine.lasting(
        (file, name, count), lambda machine: _work_out(machine, file, name, count)
    )


def _work_out(machine: Machine, file: File, name: str, count: int | None) -> Value:
    workspace = machine.workspace
    bindings = _bindings(workspace, file, name)[:count]
    after = bindings[-1].order if bindings else (-1, 0, 0)
    if count is None and (starred := _starred(machine, file, name, after)) is not MISSING:
        return starred
    if not bindings and workspace.is_library(file):
        # Some build `__all__` in ways that we do not read. Code that asks for the name needs it.
        return _starred(machine, file, name, after, heeds_all=False)
    if not bindings:
        return Unknown() if file.syntax_errors and not hasattr(builtins, name) else MISSING
    simple = [
        Binding(part, inner) for part, outer in bindings for inner in simple_bindings([outer], name)
    ]
    is_library = machine.is_loading_library = workspace.is_library(file)
    if name in file.summary.rebound and not (
        len(simple) == 1 and isinstance(simple[0].statement, ast.ImportFrom)
    ):
        return Unknown()
    last = bindings[-1].statement
    if len(simple) == 1 or isinstance(last, ast.FunctionDef | ast.ClassDef):
        bindings = simple[-1:]  # Whatever test stands around it, code that uses the name needs it.
    value: Value = MISSING
    for part, statement in bindings:
        frame = machine.heap.made(Frame(part))
        frame.position = statement
        frame.entries.update({} if value is MISSING else {name: value})
        machine.execute([only_binding(statement, name)], frame)
        value = frame.entries.get(name, MISSING)
    if len(simple) > 1:
        note_overloads(value, [binding.statement for binding in simple[:-1]])
    is_own = any(not isinstance(it.statement, ast.Import | ast.ImportFrom) for it in simple)
    if type(value) is Container and is_own:
        # An empty one is there to be filled. Any function that is given one may change it.
        is_safe = value.is_known and value and (is_library or not _is_handed_on(file, name))
        if not is_safe or workspace.may_set([(file, name)]):
            return Unknown(type=value.type)
    elif not is_library and is_own and value is not MISSING:
        is_variable = len(simple) > 1 and count is None and not isinstance(value, _DEFINITIONS)
        if is_variable or (not isinstance(value, Class) and workspace.may_set([(file, name)])):
            return Unknown()
    return value


def _is_handed_on(file: File, name: str) -> bool:
    """Whether a container is used in any way but to look into it."""
    uses = re.finditer(
        rf"(\bin\s+|len\(|sorted\(|join\(|\*|\{{)?\b{re.escape(name)}\b(\s*[.\[]|\s*(?::[^=\n]+)?=(?!=))?",
        file.text,
    )
    return any(not (use[1] or use[2]) for use in uses)


def _binders(workspace: Workspace, file: File) -> dict[str, list[Part]]:
    """Return the parts of a file that bind each name. None of them is parsed for this."""

    def index() -> dict[str, list[Part]]:
        workspace.memo.note(file, file)
        binders = defaultdict(list)
        for part in file.parts:
            is_dormant = isinstance(part, DormantPart)
            names = [part.name] if is_dormant else dict(part.outline.summary.bindings)  # type: ignore[attr-defined]
            for name in names:
                binders[name].append(part)
        return binders

    return workspace.memo.get(("binders", file), index)


def _bindings(workspace: Workspace, file: File, name: str) -> list[Binding]:
    found = []
    for part in _binders(workspace, file).get(name, ()):
        workspace.memo.note(part, file)
        found += [Binding(part, statement) for statement in part.bindings.get(name, ())]
    return found


def _starred(
    machine: Machine, file: File, name: str, after: tuple[int, int, int], heeds_all: bool = True
) -> Value:
    """Return what the last star import that has the name gives, of those below a position."""
    for part, statement in reversed(_stars(machine.workspace, file)):
        if Binding(part, statement).order < after:
            break
        assert isinstance(statement, ast.ImportFrom)
        module = imported(machine, file, "." * statement.level + (statement.module or ""))
        source = machine.workspace.module_file(module.found)
        if source is None:
            model = known(f"{module.name}.{name}", is_compiled=True)
            if model is not None:
                return model
            if hasattr(builtins, name) or (after[0] >= 0 and machine.workspace.is_library(file)):
                continue
            if after[0] < 0 and _is_compiled(module):
                if not any(
                    _may_give(machine, file, other, name)
                    for other in _stars(machine.workspace, file)
                ):
                    return External(f"{module.name}.{name}")
                continue
            return Unknown()
        if _may_give(machine, file, Binding(part, statement), name) or (
            not heeds_all
            and not hasattr(builtins, name)
            and name[0] != "_"
            and "__all__" in source.text
            and "import *" in source.text
        ):
            value = known(f"{module.name}.{name}") if machine.workspace.is_library(source) else None
            value = _global(machine, source, name) if value is None else value
            if value is not MISSING:
                return value
    return MISSING


def _may_give(machine: Machine, file: File, star: Binding, name: str) -> bool:
    statement = star.statement
    assert isinstance(statement, ast.ImportFrom)
    module = imported(machine, file, "." * statement.level + (statement.module or ""))
    if (source := machine.workspace.module_file(module.found)) is None:
        return False
    memo = machine.workspace.memo
    # A star import may gather a whole package, so the answer rests on the one name alone.
    with memo.resting_on(name):
        memo.note(source, source)
        # Most of a large package's modules can be ruled out without parsing them.
        return (name in source.text or "import *" in source.text) and source.summary.exports(name)


def _stars(workspace: Workspace, file: File) -> list[Binding]:
    return [
        Binding(part, inner)
        for part, statement in _bindings(workspace, file, ANY_NAME)
        for inner in simple_bindings([statement], ANY_NAME)
        if isinstance(inner, ast.ImportFrom)
    ]


def _is_compiled(module: Module) -> bool:
    found: Found = module.found
    return not (found.is_missing or found.folders) and (
        "." in module.name or module.name in sys.stdlib_module_names
    )
