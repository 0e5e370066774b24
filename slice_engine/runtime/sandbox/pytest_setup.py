"""Find what a project tells pytest about doctests and imports, as `_pytest.config.findpaths` does."""

import os
import shlex
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import iniconfig

from slice_engine.runtime.sandbox.identity import identify

# In pytest's order. The first four count even when they are empty.
_FILES = (
    "pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini",
    "setup.cfg",
)  # fmt: skip
# Without settings, the first two give pytest its root. The last is where it would be started.
_ROOT_MARKS = ("pyproject.toml", "setup.py", ".git")


@dataclass(frozen=True)
class PytestSetup:
    root: Path | None = None
    file: Path | None = None
    flags: tuple[str, ...] = ("ELLIPSIS",)
    import_paths: tuple[str, ...] = ()
    runs_doctests: bool = False

    def applies_to(self, path: Path) -> bool:
        """Whether there are settings or a conftest.py, which may set something up for the file."""
        folders = [
            folder for folder in _folders_of(path) if self.root and folder.is_relative_to(self.root)
        ]
        return bool(self.file) or any((folder / "conftest.py").is_file() for folder in folders)


def pytest_setup(path: Path | None) -> PytestSetup:
    """Return what holds when pytest is given this file or folder. Nothing is run."""
    if path is None:
        return PytestSetup()
    folders = _folders_of(path)
    for file in (folder / name for folder in folders for name in _FILES):
        if os.path.isfile(file) and (options := _options_in(file)) is not None:
            return _from_options(file, options)
    marked = (folder for mark in _ROOT_MARKS for folder in folders if os.path.exists(folder / mark))
    top = Path(identify(path).paths[0]) if path.parent.is_dir() else None
    return PytestSetup(next(marked, Path.cwd() if top and Path.cwd() in top.parents else top))


def pytest_python_path(path: Path) -> list[Path]:
    """Return the folders that pytest's `pythonpath` adds for this file or folder, in order."""
    return [Path(folder) for folder in pytest_setup(path).import_paths]


def _folders_of(path: Path) -> list[Path]:
    path = Path(os.path.abspath(path))
    return [path, *path.parents] if os.path.isdir(path) else list(path.parents)


def _from_options(file: Path, options: Mapping[str, object]) -> PytestSetup:
    def words(name: str, default: str = "") -> tuple[str, ...]:
        value = options.get(name, default)
        with suppress(ValueError):
            return tuple(map(str, value) if isinstance(value, list) else shlex.split(str(value)))
        return ()

    return PytestSetup(
        file.parent,
        file,
        words("doctest_optionflags", "ELLIPSIS"),
        tuple(os.path.abspath(file.parent / folder) for folder in words("pythonpath")),
        any(word.startswith(("doctest_", "--doctest-")) for word in [*options, *words("addopts")]),
    )


def _options_in(file: Path) -> Mapping[str, object] | None:
    """Return None if the file does not configure pytest, so that the search goes on."""
    try:
        text = file.read_text(encoding="utf-8-sig")
        if file.name == "pyproject.toml":
            table = tomllib.loads(text).get("tool", {}).get("pytest", {})
            older_table = table.pop("ini_options", None)
            return dict(table or older_table) if table or older_table is not None else None
        if file.suffix == ".toml":
            return dict(tomllib.loads(text).get("pytest", {}))
        sections = iniconfig.IniConfig(str(file), text).sections
    except (OSError, ValueError, TypeError, AttributeError, iniconfig.ParseError):
        return {}  # pytest stops at a broken file too, and will say what is wrong with it.
    section = "tool:pytest" if file.name == "setup.cfg" else "pytest"
    return sections.get(section, {} if "pytest" in file.name else None)
