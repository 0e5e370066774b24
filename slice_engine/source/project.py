"""Look into a project's other modules, by reading their files and running nothing."""

import ast
import contextlib
import functools
import re
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path

from slice_engine.errors import SliceError
from slice_engine.source.files import SourceFile
from slice_engine.source.function import Function
from slice_engine.source.imports import Import, imports_in
from slice_engine.source.module import Module
from slice_engine.source.syntax import walk_scope
from slice_engine.source.walk import python_files

_PROJECT_MARKS = ("pyproject.toml", "setup.py", ".git")
_MOST_FILES = 20_000


def imported_callee(module: Module, call: ast.Call) -> tuple[Module, Function] | None:
    names = ast.unparse(call.func).split(".")
    return _lookup(module, names, set()) if all(map(str.isidentifier, names)) else None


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
            modified = file.stat().st_mtime_ns
            is_caller = file != path and name.encode() in _called_in(file, modified)
            is_caller = is_caller and (not owner or owner.encode() in file.read_bytes())
            if is_caller and (module := _load(file, modified)):
                yield module


@functools.lru_cache(maxsize=_MOST_FILES)
def _called_in(file: Path, modified: int) -> frozenset[bytes]:
    return frozenset(re.findall(rb"([\w\x80-\xff]++)\(", file.read_bytes()))


def _lookup(module: Module, names: list[str], seen: set[object]) -> tuple[Module, Function] | None:
    if not names or not module.path or (module.path, *names) in seen:
        return None
    seen.add((module.path, *names))
    for function in module.functions:
        if function.qualified_name in (".".join(names), ".".join([*names, "__init__"])):
            return module, module.find(function.qualified_name)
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
    nodes = (node for node in walk_scope(*statements) if isinstance(node, ast.stmt))
    return [item for node in nodes for item in imports_in(node) if item.binding in (name, "*")]


def _within(place: Path, names: list[str], seen: set[object]) -> tuple[Module, Function] | None:
    """Look a dotted name up in the module or package at `place`, which has no suffix."""
    file = place / "__init__.py" if place.is_dir() else place.with_name(f"{place.name}.py")
    module = _load(file, file.stat().st_mtime_ns) if file.is_file() else None
    found = _lookup(module, names, seen) if module else None
    return found or (
        _within(place / names[0], names[1:], seen) if place.is_dir() and names[1:] else None
    )


def _location(importer: Path, imported: str) -> Path:
    folder = importer.absolute().parent
    dots = len(imported) - len(imported.lstrip("."))
    for _ in range(dots - 1):
        folder = folder.parent
    while not dots and (folder / "__init__.py").is_file() and folder != folder.parent:
        folder = folder.parent
    return folder.joinpath(*imported.split("."))


@functools.lru_cache(maxsize=64)
def _load(file: Path, modified: int) -> Module | None:
    try:
        return Module(SourceFile.read(file).text, file)
    except SliceError:
        return None
