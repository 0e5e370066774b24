"""Work out a module's globals, one name at a time, by running only the statements that bind it."""

import ast
import builtins
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from slice_engine.interpreter.builtins.table import known, opaque
from slice_engine.interpreter.classes import note_overloads
from slice_engine.interpreter.machine import Frame, Machine
from slice_engine.interpreter.syntax import ANY_NAME, only_binding, simple_bindings
from slice_engine.interpreter.values import (
    MISSING,
    Builtin,
    Class,
    Closure,
    Container,
    Decorated,
    External,
    ImportedModule,
    Unknown,
    Value,
)
from slice_engine.syntax.nodes import ImportNode, last_name, walk, walk_scope
from slice_engine.workspace.file import ANY_SEARCH, File, Part
from slice_engine.workspace.modules import ModuleSource
from slice_engine.workspace.searches import Search, SearchKind
from slice_engine.workspace.workspace import Workspace

_UNREAD = frozenset(
    "abc dataclasses enum functools importlib inspect sys types typing typing_extensions".split()
)
"""Modules that work on Python's internals. Only what `builtins/` models of them is known."""
_STARS = Search(SearchKind.BINDS, ANY_NAME)
_TYPE_FORMS = ("Literal", "Annotated", "Optional", "Union")
_DEFINITIONS = (Closure, Class, Decorated, ImportedModule, Builtin, External)


class Binding(NamedTuple):
    part: Part
    statement: ast.stmt

    @property
    def order(self) -> tuple[int, int, int]:
        return self.part.origin, self.statement.lineno, self.statement.col_offset


class _Star(NamedTuple):
    binding: Binding
    module: ImportedModule
    source: File | None


def imported(machine: Machine, file: File, dotted: str) -> ImportedModule:
    """Return the module that a file gets for a name, which may have leading dots."""
    layout = machine.workspace.layout

    def find() -> ImportedModule:
        package: tuple[str, ...] = ()
        if level := len(dotted) - len(dotted.lstrip(".")):
            folders = file.path.parent.relative_to(layout.import_root(file.path.parent)).parts
            package = folders[: len(folders) - level + 1]
        name = ".".join(filter(None, [*package, dotted[level:]]))
        return ImportedModule(layout.imported(file.path, dotted), name)

    return machine.workspace.memo.get(("module", file, dotted), find)


def exported(machine: Machine, module: ImportedModule, name: str) -> Value:
    """Return an attribute of a module."""
    workspace, found = machine.workspace, module.found
    file, dotted = workspace.module_file(found), f"{module.name}.{name}"
    is_theirs = file is None or workspace.is_library(file)
    if is_theirs and (value := known(dotted, is_compiled=file is None)) is not None:
        return value
    if is_theirs and module.name in _UNREAD:
        return Unknown()
    if name == "__name__":
        return module.name
    value = _global(machine, file, name) if file else MISSING
    # A star import that we cannot read is less likely to give the name than a submodule is.
    is_open = value is MISSING or (type(value) is Unknown and file and not file.binding(name))
    if is_open and (below := submodule(machine, module, name)) is not MISSING:
        return below
    if value is not MISSING:
        return value
    if file is None:
        return External(dotted) if _is_compiled(module) else machine.unknown()
    if file.binding("__getattr__") and (value := _declared(machine, file, name)) is not MISSING:
        return value
    lazy = _global(machine, file, "__getattr__")
    if type(lazy) is not Closure:
        return machine.unknown()
    return machine.cached_value((file, "lazy", name), lambda machine: machine.call_with(lazy, name))


def _declared(machine: Machine, file: File, name: str) -> Value:
    """A package that loads its names on demand often lists them as imports in a stub."""
    path = file.path.with_suffix(".pyi")
    if not machine.workspace.layout.has(path.parent, path.name):
        return MISSING
    stub = machine.workspace.file(path)
    is_imported = any(isinstance(own.statement, ImportNode) for own in _bindings(stub, name))
    return _global(machine, stub, name) if is_imported else MISSING


def opaque_import(
    machine: Machine, file: File, node: ImportNode, alias: ast.alias
) -> tuple[str, Value] | None:
    """Return the name that an import binds, and its value, if the module is not to be opened."""
    if isinstance(node, ast.Import):
        origin = alias.name if alias.asname else alias.name.partition(".")[0]
    else:
        origin = f"{'.' * node.level}{node.module or ''}.{alias.name}"
    name = alias.asname or origin.rpartition(".")[2]
    return (name, opaque(origin)) if machine.is_opaque(file, origin) else None


def submodule(machine: Machine, package: ImportedModule, name: str) -> Value:
    found = machine.workspace.layout.submodule(package.found, name)
    return MISSING if found.is_missing else ImportedModule(found, f"{package.name}.{name}")


def global_name(machine: Machine, frame: Frame, name: str, position: ast.stmt | None) -> Value:
    """Return what a name means to the code of a frame. `position` is given while its module loads."""
    file = frame.part.file
    origin = machine.is_symbolic and len(file.binding(name)) == 1 and file.origins.get(name)
    if origin and machine.is_opaque(file, origin):
        return opaque(origin)
    count = None
    if position is not None and (bindings := _bindings(file, name)):
        here = Binding(frame.part, position).order
        earlier = sum(binding.order < here for binding in bindings)
        # With no earlier binding, the name is in an annotation, or is bound in the same `if`.
        count = (
            earlier if earlier < len(bindings) and (earlier or hasattr(builtins, name)) else None
        )
    value = _global(machine, file, name, count)
    if (value is MISSING or type(value) is Unknown) and machine.workspace.is_library(file):
        package = imported(machine, file, ".").name
        if name in ("__name__", "__package__"):
            is_package = name == "__package__" or file.path.stem == "__init__"
            return package if is_package else f"{package}.{file.path.stem}".lstrip(".")
        # A package's own modules use what it exports, however that was built.
        if (model := known(f"{package}.{name}", is_compiled=True)) is not None:
            return model
    if value is not MISSING:
        return value
    value = known(f"builtins.{name}")
    return Unknown() if value is None else value


def evaluate_in(machine: Machine, part: Part, node: ast.expr) -> Value:
    """Evaluate an expression among the globals of a block's module."""
    return machine.in_isolation(lambda machine: machine.evaluate(node, Frame(part)))


def as_written(machine: Machine, node: ast.expr, frame: Frame) -> Value:
    """Evaluate an expression. A global gives what was assigned to it, whatever changed it since."""
    if isinstance(node, ast.Name):
        for part, statement in _bindings(frame.part.file, node.id)[-1:]:
            if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
                node, frame = statement.value, machine.heap.made(Frame(part))
                frame.position = statement
    return machine.evaluate(node, frame)


def _global(machine: Machine, file: File, name: str, count: int | None = None) -> Value:
    """`count` says how many of the statements that bind it have run, if not all."""
    return machine.cached_value(
        (file, name, count), lambda machine: _work_out(machine, file, name, count)
    )


def _work_out(machine: Machine, file: File, name: str, count: int | None) -> Value:
    workspace = machine.workspace
    bindings = _bindings(file, name)[:count]
    after = bindings[-1].order if bindings else (-1, 0, 0)
    if count is None and (starred := _starred(machine, file, name, after)) is not MISSING:
        return starred
    if not bindings and workspace.is_library(file):
        # Some build `__all__` in ways that we do not read. Code that asks for the name needs it.
        return _starred(machine, file, name, after, heeds_all=False)
    if not bindings:
        return Unknown() if file.is_broken and not hasattr(builtins, name) else MISSING
    simple = [
        Binding(part, inner) for part, outer in bindings for inner in simple_bindings([outer], name)
    ]
    is_library = machine.is_loading_library = workspace.is_library(file)
    if is_rebound(file, name) and not (
        len(simple) == 1 and isinstance(simple[0].statement, ast.ImportFrom)
    ):
        return Unknown()
    last = bindings[-1].statement
    if len(simple) == 1 and _is_type_alias(getattr(simple[0].statement, "value", None)):
        return Unknown("alias", (simple[0].part, simple[0].statement.value))  # type: ignore[attr-defined]
    if len(simple) == 1 or isinstance(last, ast.FunctionDef | ast.ClassDef):
        bindings = simple[-1:]  # Ignore any `if` around it: code that uses the name needs it bound.
    value: Value = MISSING
    for part, statement in bindings:
        frame = machine.heap.made(Frame(part))
        frame.position = statement
        frame.entries.update({} if value is MISSING else {name: value})
        machine.execute([only_binding(statement, name)], frame)
        value = frame.entries.get(name, MISSING)
    if len(simple) > 1:
        note_overloads(value, [binding.statement for binding in simple[:-1]])
    is_own = any(not isinstance(binding.statement, ImportNode) for binding in simple)
    if type(value) is Container and is_own:
        # An empty container is there to be filled, and any function that gets one may change it.
        is_safe = value.is_known and value and (is_library or not _is_handed_on(file, name))
        if not is_safe or workspace.may_change(name, file):
            return Unknown(type=value.type)
    elif not is_library and is_own and value is not MISSING:
        is_variable = len(simple) > 1 and count is None and not isinstance(value, _DEFINITIONS)
        if is_variable or (not isinstance(value, Class) and workspace.may_change(name, file)):
            return Unknown()
    return value


def is_rebound(file: File, name: str) -> bool:
    """Whether a function may assign a global."""
    parts = (part for part in file.binding(name) if "global" in part.text)
    return any(name in part.code.assigned_globals for part in parts if part.block)


def _is_type_alias(value: ast.expr | None) -> bool:
    if isinstance(value, ast.BinOp):
        return _is_type_alias(value.left) or _is_type_alias(value.right)
    return isinstance(value, ast.Subscript) and last_name(value) in _TYPE_FORMS


def _is_handed_on(file: File, name: str) -> bool:
    """Whether a container is used in any way but to look into it."""
    before = r"\bin\s+|(?:len|sorted|join|list|tuple|set)\(|\*|\{"
    after = r"\s*[.\[]|\s*(?::[^=\n]+)?=(?!=)"
    pattern = re.compile(rf"({before})?\b{name}\b({after})?")
    parts = file.matching(Search(SearchKind.MENTIONS, name))
    return any(not (use[1] or use[2]) for part in parts for use in pattern.finditer(part.text))


def _bindings(file: File, name: str) -> list[Binding]:
    parts = file.binding(name)
    return [Binding(part, statement) for part in parts for statement in part.bindings.get(name, ())]


def _starred(
    machine: Machine, file: File, name: str, after: tuple[int, int, int], heeds_all: bool = True
) -> Value:
    """Return what the last star import that has the name gives, of those below a position."""
    workspace = machine.workspace
    stars = _stars(machine, file)
    stars = [star for star in stars if star.binding.order >= after] if after[0] >= 0 else stars
    for _, module, source in reversed(stars):
        if source is None:
            if (model := known(f"{module.name}.{name}", is_compiled=True)) is not None:
                return model
            if hasattr(builtins, name) or (after[0] >= 0 and workspace.is_library(file)):
                continue
            if after[0] >= 0 or not _is_compiled(module):
                return Unknown()
            if not any(star.source and _may_give(machine, star.source, name) for star in stars):
                return External(f"{module.name}.{name}")
        elif _may_give(machine, source, name) or (not heeds_all and _may_hide(source, name)):
            value = known(f"{module.name}.{name}") if workspace.is_library(source) else None
            value = _global(machine, source, name) if value is None else value
            if value is not MISSING:
                return value
    return MISSING


def _may_give(machine: Machine, source: File, name: str) -> bool:
    workspace = machine.workspace
    memo, search = workspace.memo, Search(SearchKind.BINDS, name)
    # A star import may reach a whole package. Depend on this name alone, not on every file.
    with memo.depending_on(search, _STARS):
        gathered = _gathered(machine, source)
    memo.note(search)
    memo.note(ANY_SEARCH)
    is_there = any(file is None or file.may_bind(name) for file in gathered)
    return is_there and _is_exported(workspace, source, name)


def _gathered(machine: Machine, file: File) -> list[File | None]:
    """Return a module and all that its star imports reach. None is a module with no source."""

    def find() -> list[File | None]:
        found: list[File | None] = [file]
        for module in filter(None, found):  # The list grows during the loop.
            found += (star.source for star in _stars(machine, module) if star.source not in found)
        return found

    return machine.workspace.memo.get((file, "gathered"), find)


def _may_hide(source: File, name: str) -> bool:
    """Whether a package gathers its names in a way that we do not read."""
    is_public = not (hasattr(builtins, name) or name.startswith("_"))
    return is_public and bool(source.binding("__all__") and source.binding(ANY_NAME))


def _is_exported(workspace: Workspace, file: File, name: str) -> bool:
    """Whether a star import takes the name, if the module has it."""

    def listed() -> set[str | None] | None:
        parts = (part for part in file.binding("__all__") if part.block)
        names = [name for part in parts for name in _listed_in(part.statements)]
        return {*names} if names else None

    names = workspace.memo.get((file, "__all__"), listed)
    is_open = names is None or None in names
    return name in (names or ()) or (is_open and not name.startswith("_"))


def _listed_in(statements: list[ast.stmt]) -> Iterator[str | None]:
    """Yield what is put into `__all__`, with None for whatever we cannot read."""
    for node in walk_scope(*statements):
        match node:
            case (
                ast.Assign([ast.Name("__all__")], value)
                | ast.AnnAssign(ast.Name("__all__"), _, ast.expr() as value)
                | ast.AugAssign(ast.Name("__all__"), _, value)
                | ast.Call(ast.Attribute(ast.Name("__all__")), [value])
            ):
                yield ""
                parts = (part for part in walk(value) if not isinstance(part, ast.List | ast.Tuple))
                yield from (
                    str(part.value) if type(part) is ast.Constant else None for part in parts
                )
            case ast.alias("__all__"):
                yield None


def _stars(machine: Machine, file: File) -> list[_Star]:
    def find() -> Iterator[_Star]:
        for binding, dotted in _star_imports(file, machine.workspace.is_library(file)):
            module = imported(machine, file, dotted)
            yield _Star(binding, module, machine.workspace.module_file(module.found))

    return machine.workspace.memo.get((file, ANY_NAME), lambda: list(find()))


def _star_imports(file: File, is_library: bool) -> Iterator[tuple[Binding, str]]:
    """A library may also copy a module into itself by a call, as in `clone("numpy", globals())`."""
    may_copy = is_library and ", globals())" in file.text
    for part, statement in _bindings(file, "__all__") if may_copy else ():
        match getattr(statement, "value", None):
            case ast.Call(_, [ast.Constant(str(dotted)), ast.Call(ast.Name("globals"))]):
                yield Binding(part, statement), dotted
    for part, statement in _bindings(file, ANY_NAME):
        for inner in simple_bindings([statement], ANY_NAME):
            if isinstance(inner, ast.ImportFrom):
                yield Binding(part, inner), "." * inner.level + (inner.module or "")


def _is_compiled(module: ImportedModule) -> bool:
    found: ModuleSource = module.found
    return not (found.is_missing or found.folders) and (
        "." in module.name or module.name in sys.stdlib_module_names
    )
