"""Put a test module into a new file."""

import os
from collections.abc import Collection
from itertools import count
from pathlib import Path

from slice_engine.base.settings import find_project_file
from slice_engine.base.writing import write_file
from slice_engine.runtime.sandbox.identity import identify


def create_test_file(
    source: str, tested: Path, function: str, open_files: Collection[Path]
) -> Path:
    """Write under a name that is free, both on disk and among the editor's unsaved files."""
    project = find_project_file(tested)
    # pytest finds a module that is in no package only from that module's own folder.
    is_packaged = project and identify(tested).package and (project.parent / "tests").is_dir()
    folder = project.parent / "tests" if project and is_packaged else tested.parent
    stem = "_".join(["test", tested.stem.strip("_"), *function.lower().split(".")])
    names = (stem + f"_{number}" * (number > 1) for number in count(1))
    files = (folder / f"{name}.py" for name in names)
    file = next(file for file in files if file not in open_files and not os.path.lexists(file))
    write_file(file, source.encode(), None)
    return file
