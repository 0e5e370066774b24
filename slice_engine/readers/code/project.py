"""Look into a project's other modules, by reading their files and running nothing."""

import ast
import contextlib
import functools
import os
import re
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path

from slice_engine.base.errors import SliceError
from slice_engine.base.limits import LARGEST_FILE
from slice_engine.syntax.files import SourceFile
from slice_engine.syntax.function import Function
from slice_engine.syntax.imports import Import, imports_in
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import dotted_name, per_node, walk, walk_scope
from slice_engine.workspace.walk import python_files

_PROJECT_MARKS = ("pyproject.toml", "setup.py", ".git")
_MOST_FILES = 20_000
_GIVING = re.compile(r"(?:def|class)\s+\w+|import\s*(?:\([^()]*\)|(?:\\\s+|[^\r\n])*)")

_stamps: dict[str, int | None] = {}
_revision = 0


def imported_callee(module: Module, call: ast.Call) -> tuple[Module, Function] | None:
    is_plain = all(isinstance(it, ast.Name | ast.Attribute) for it in walk(call.func))
    return _lookup(module, dotted_name(call.func).split("."), set()) if is_plain else None


def modules_calling(name: str, owner: str | None, path: Path) -> Iterator[Module]:
    """Yield the other modules of a file's project, or else of its package, that call the name.

    For a method, they must also mention its class, `owner`.
    """
    path = path.absolute()
    project = next((f for f in path.parents if any((f / m).exists() for m in _PROJECT_MARKS)), None)
    packages = list(takewhile(lambda folder: (folder / "__init__.py").is_file(), path.parents))
    if project and "site-packages" not in path.relative_to(project).parts:
        files = python_files(project)
    else:
        files = python_files(packages[-1]) if packages else path.parent.glob("*.py")
    for file in islice(files, _MOST_FILES):
        with contextlib.suppress(OSError):
            status = file.stat()
            modified, is_read = status.st_mtime_ns, file != path and status.st_size <= LARGEST_FILE
            is_caller = is_read and name.encode() in _called_in(file, modified)
            is_caller = is_caller and (not owner or owner.encode() in file.read_bytes())
            if is_caller and (module := _load(str(file), modified)):
                yield module


@functools.lru_cache(maxsize=_MOST_FILES)
def _called_in(file: Path, modified: int) -> frozenset[bytes]:
    return frozenset(re.findall(rb"([\w\x80-\xff]++)\(", file.read_bytes()))


def revision() -> int:
    """Return a number that changes whenever a file that was looked into has changed."""
    global _revision
    if any(_modified(file) != stamp for file, stamp in _stamps.items()):
        _stamps.clear()
        _revision += 1
    return _revision


def _lookup(module: Module, names: list[str], seen: set[object]) -> tuple[Module, Function] | None:
    if not names or not module.path or (module.path, *names) in seen:
        return None
    seen.add((module.path, *names))
    for qualified_name in (".".join(names), ".".join([*names, "__init__"])):
        if module.named(qualified_name):
            return module, module.find(qualified_name)
    for item in _imports_binding(module, names[0]):
        if item.name:
            dotted = [names[0] if item.name == "*" else item.name, *names[1:]]
            found = _within(_location(module.path, item.module), dotted, seen)
        else:
            found = _within(
                _location(module.path, item.module if item.alias else names[0]), names[1:], seen
            )
        if found:
            return found
    return None


def _imports_binding(module: Module, name: str) -> list[Import]:
    statements = module.bindings.get(name) or module.bindings.get("*", [])
    return [it for s in statements for it in _imports_within(s) if it.binding in (name, "*")]


@per_node
def _imports_within(statement: ast.stmt) -> list[Import]:
    nodes = (node for node in walk_scope(statement) if isinstance(node, ast.stmt))
    return [item for node in nodes for item in imports_in(node)]


def _within(place: str, names: list[str], seen: set[object]) -> tuple[Module, Function] | None:
    """Look a dotted name up in the module or package at `place`, which has no suffix."""
    is_folder = os.path.isdir(place)
    file = os.path.join(place, "__init__.py") if is_folder else f"{place}.py"
    modified = _stamps[file] = _modified(file)
    # Behind a star import lie many modules, and few of them are worth parsing.
    if modified and names and {names[0], "*"} & _names_given(file, modified):
        module = _load(file, modified)
        if found := module and _lookup(module, names, seen):
            return found
    has_more = is_folder and names[1:]
    return _within(os.path.join(place, names[0]), names[1:], seen) if has_more else None


def _modified(file: str) -> int | None:
    try:
        return os.stat(file).st_mtime_ns
    except (OSError, ValueError):
        return None


@functools.lru_cache(maxsize=1024)
def _names_given(file: str, modified: int) -> set[str]:
    """Return each word of a file's definitions' names and import statements."""
    try:
        text = SourceFile.read(Path(file)).text
    except SliceError:
        return set()
    return set(re.findall(r"\w+|\*", " ".join(_GIVING.findall(text))))


@functools.lru_cache(maxsize=4096)
def _location(importer: Path, imported: str) -> str:
    folder = importer.absolute().parent
    dots = len(imported) - len(imported.lstrip("."))
    for _ in range(dots - 1):
        folder = folder.parent
    while not dots and (folder / "__init__.py").is_file() and folder != folder.parent:
        folder = folder.parent
    return str(folder.joinpath(*imported.split(".")))


@functools.lru_cache(maxsize=64)
def _load(file: str, modified: int) -> Module | None:
    try:
        return Module(SourceFile.read(Path(file)).text, Path(file))
    except SliceError:
        return None
