"""Find the Python that a project's own code runs on."""

import os
import shutil
import sys
from pathlib import Path

from slice_engine.base.errors import SetupError

LAST_RESORT = "the interpreter that slice runs on"


def find_interpreter(setting: str | None, path: Path | None) -> tuple[str, str]:
    """Return an interpreter, and why it was chosen."""
    if setting:
        wanted = os.path.expanduser(setting)  # Before 3.12, `which` finds no Path on Windows.
        found = _within(Path(wanted)) if os.path.isdir(wanted) else shutil.which(wanted)
        if not found:
            raise SetupError(f"there is no interpreter at {setting}; check --python")
        return os.path.abspath(found), "the python setting"
    if active := _named_by("VIRTUAL_ENV"):
        return active, "the active virtual environment"
    for folder in path.absolute().parents if path else [Path.cwd(), *Path.cwd().parents]:
        for name in (".venv", "venv"):
            if found := _within(folder / name):
                return found, f"the project's {name}"
        if (folder / ".git").exists():
            break
    if active := _named_by("CONDA_PREFIX"):
        return active, "the active conda environment"
    return sys.executable, LAST_RESORT


def _named_by(variable: str) -> str | None:
    return _within(Path(os.environ[variable])) if os.environ.get(variable) else None


def _within(environment: Path) -> str | None:
    places = (environment / name for name in ("bin/python", "Scripts/python.exe", "python.exe"))
    return next((str(place) for place in places if place.is_file()), None)
