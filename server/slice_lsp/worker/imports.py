"""List the project's files that a module may load, also those that would fail to load."""

import re
from collections.abc import Iterator
from pathlib import Path

from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace

# A pattern, since parsing a whole package would take longer than a probe. False matches are harmless.
_IMPORT = re.compile(r"(?:\bfrom +([\w.]+) +)?\bimport +(\([^)]*\)|(?:\\\r?\n|.)*)")


def imported_files(workspace: Workspace, module: Module) -> set[Path]:
    start = workspace.open(module)
    files, waiting = {start}, [start]
    while waiting:
        importer = waiting.pop()
        for name in _module_names(importer.text):
            file = workspace.module_file(workspace.layout.imported(importer.path, name))
            if file and file not in files and not workspace.is_library(file):
                files.add(file)
                waiting.append(file)
    return {file.path for file in files - {start}}


def _module_names(text: str) -> Iterator[str]:
    """`from a.b import c` may load `a`, `a.b` and `a.b.c`. A module's own package loads first."""
    yield "."
    for package, names in _IMPORT.findall(text):
        prefix = f"{package}." if package.strip(".") else package
        for name in re.findall(r"\w[\w.]*", names):
            dotted = prefix + name
            yield from (dotted[: part.end()] for part in re.finditer(r"^\.+|\w+", dotted))
