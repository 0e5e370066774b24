"""Where a test module goes, and how it finds the module that it tests."""

import os
from collections.abc import Collection
from itertools import count
from pathlib import Path

from slice_engine.base.settings import find_project_file
from slice_engine.base.writing import write_file
from slice_engine.runtime.sandbox.identity import identify
from slice_engine.runtime.sandbox.pytest_setup import pytest_python_path
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace


def create_test_file(
    source: str, tested: Path, function: str, open_files: Collection[Path]
) -> Path:
    """Write under a name that is free, both on disk and among the editor's unsaved files."""
    project = find_project_file(tested)
    tests = project and project.parent / "tests"
    folder = tests if tests and tests.is_dir() else tested.parent
    stem = "_".join(["test", tested.stem.strip("_"), *function.lower().split(".")])
    names = (stem + f"_{number}" * (number > 1) for number in count(1))
    files = (folder / f"{name}.py" for name in names)
    file = next(file for file in files if file not in open_files and not os.path.lexists(file))
    write_file(file, source.encode(), None)
    return file


def missing_import_folders(module: Module, workspace: Workspace) -> list[Path]:
    """Return the folders that a module is imported from, less those that bare `pytest` searches."""
    if not module.path or module.cells:
        return []
    identity = identify(module.path)
    environment = workspace.layout.environments.of(Path(identity.file).parent)
    known = [*environment.packages, environment.library, *pytest_python_path(module.path)]
    searched = {folder.resolve() for folder in known}
    # A module that is in no package may import from the project's own folders too.
    needed = map(Path, identity.paths[:1] if identity.package else identity.paths)
    return [folder for folder in needed if folder.resolve() not in searched]
