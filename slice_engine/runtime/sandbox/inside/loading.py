"""Import the project's modules as Python would, and our own helpers as if it were not there."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import linecache
import os
import sys
from collections.abc import Iterator
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any


class ProjectImports:
    def __init__(self, paths: list[str], python_path: list[str], texts: dict[str, str]) -> None:
        """`texts` stand in for the files of those names, which an editor has changed."""
        self._paths, self._python_path = paths, python_path
        self._own_path = sys.path[:]
        self._is_entered = False
        entries = (entry for folder in paths + python_path for entry in entries_of(folder))
        names = {entry.name.partition(".")[0] for entry in entries} - set(sys.modules)
        # The project's modules that have the name of a standard or an installed one.
        self._shadows = {
            name
            for name in filter(None, names)
            if (ours := _origin(name, self._own_path))
            and _origin(name, paths + python_path) not in (ours, None)
        }
        # Cache the folders' listings now, since confinement may forbid listing them later.
        PathFinder.find_spec("_no_such_module", paths + python_path)
        if texts:
            _substitute(texts)

    def enter(self) -> None:
        """Make the project importable. A second call does nothing."""
        if not self._is_entered:
            self._is_entered = True
            sys.path[:0] = self._paths + self._python_path
            os.environ["PYTHONPATH"] = os.pathsep.join(self._python_path)

    @contextlib.contextmanager
    def set_aside(self) -> Iterator[None]:
        """Within this, `import random` gives the standard module, and afterwards the project's."""
        path, theirs = sys.path[:], self._take_shadows()
        # A tool such as pytest may itself be on PYTHONPATH.
        sys.path[:] = self._own_path + self._python_path
        try:
            yield
        finally:
            self._take_shadows()
            sys.modules.update(theirs)
            sys.path[:] = path

    def files_loaded(self) -> list[str]:
        roots = tuple(os.path.join(folder, "") for folder in self._paths + self._python_path)
        modules = list(sys.modules.values())
        files = (getattr(module, "__dict__", {}).get("__file__") for module in modules)
        own = {file for file in files if isinstance(file, str) and file.startswith(roots)}
        return sorted(file for file in own if "site-packages" not in file)

    def _take_shadows(self) -> dict[str, ModuleType]:
        names = [name for name in sys.modules if name.partition(".")[0] in self._shadows]
        return {name: sys.modules.pop(name) for name in names}


def import_whole(identity: dict[str, Any]) -> ModuleType:
    name, file = identity["name"], identity["file"]
    spec = importlib.util.find_spec(name)
    if spec and spec.origin and os.path.realpath(spec.origin) == os.path.realpath(file):
        return importlib.import_module(name)
    # It is not saved yet, or its name belongs to a module that Python has loaded already.
    loader = SourceFileLoader(name, file)
    spec = importlib.util.spec_from_file_location(name, file, loader=loader)
    assert spec
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(name, module)
    loader.exec_module(module)
    return module


def blank_module(identity: dict[str, Any]) -> ModuleType:
    """Return an empty module under the file's name, for a part of its code to run in."""
    name, package = identity["name"], identity["package"]
    if package:
        # The package comes first, since its __init__ may import the saved copy of this module.
        with contextlib.suppress(Exception):
            importlib.import_module(package)
    module = ModuleType(name)
    vars(module).update(__file__=identity["file"], __package__=package)
    holder = sys.modules.get(name)
    if package or not holder or getattr(holder, "__file__", None) == identity["file"]:
        sys.modules[name] = module
    return module


def remember_source(file: str, text: str) -> None:
    """Let tracebacks and `inspect` find code that is in no file."""
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)


def _substitute(texts: dict[str, str]) -> None:
    """Make imports compile these texts in place of the files."""
    by_real_path = {
        os.path.realpath(file): text.removeprefix("\ufeff") for file, text in texts.items()
    }
    from_disk = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        text = by_real_path.get(os.path.realpath(loader.path))
        if text is None:
            return from_disk(loader, name)
        remember_source(loader.path, text)
        return compile(text, loader.path, "exec", dont_inherit=True)

    SourceFileLoader.get_code = get_code  # type: ignore[assignment,method-assign]


def _origin(name: str, folders: list[str]) -> str | None:
    spec = PathFinder.find_spec(name, folders)
    return os.path.realpath(spec.origin) if spec and spec.origin else None


def entries_of(folder: str | Path) -> list[Path]:
    try:
        return list(Path(folder).iterdir())
    except OSError:
        return []
