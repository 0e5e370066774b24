"""Look up the environment of each folder. Folders under the same settings share one look-up."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from slice_engine.base.errors import SetupError
from slice_engine.runtime.sandbox.interpreter import ProjectPython, find_interpreters
from slice_engine.runtime.sandbox.pytest_setup import pytest_python_path
from slice_engine.workspace.disk_reads import DiskReads, Read
from slice_engine.workspace.environment import Environment

_SETTINGS = frozenset({".git", ".venv", "venv", ".python-version", "setup.cfg"})


def is_setting(name: str) -> bool:
    """Whether a file or folder of this name can change how imports are found below it."""
    return name in _SETTINGS or name.endswith((".toml", ".ini"))


class EnvironmentCache:
    def __init__(
        self,
        folders: Sequence[Path],
        python: str | None,
        listing: Callable[[Path], set[str]],
        reads: DiskReads,
    ) -> None:
        """`folders` are those that the user has named or opened."""
        self._homes = folders
        with contextlib.suppress(FileNotFoundError):  # A server may outlive its current folder.
            self._homes = folders or [Path.cwd()]
        self._python = python
        self._listing = listing
        self._reads = reads
        self._settings_folders: dict[Path, Path] = {}
        self._interpreters: dict[Path, tuple[ProjectPython, ...]] = {}
        self._by_interpreters: dict[tuple[ProjectPython, ...], Environment] = {}
        self._by_folder: dict[Path, Environment] = {}
        self._test_paths: dict[Path, list[Path]] = {}

    @property
    def is_stale(self) -> bool:
        with contextlib.suppress(SetupError):  # The chosen interpreter may be gone for a moment.
            for top, old in self._interpreters.items():
                if find_interpreters(self._python, top / "_") != old:
                    return True
        if any(_read(found) != old for found, old in self._by_interpreters.items()):
            return True
        return any(pytest_python_path(top) != old for top, old in self._test_paths.items())

    def interpreters(self, folder: Path) -> tuple[ProjectPython, ...]:
        """Return those whose packages the code in a folder may use."""
        if not any(map(folder.is_relative_to, self._homes)):
            # A dependency runs in the environment of the project that installed it.
            folder = next((home for home in self._homes if self.of(home).provides(folder)), folder)
        if (top := self._settings_folder(folder)) not in self._interpreters:
            self._interpreters[top] = find_interpreters(self._python, top / "_")
        return self._interpreters[top]

    def of(self, folder: Path) -> Environment:
        if folder not in self._by_folder:
            if (found := self.interpreters(folder)) not in self._by_interpreters:
                self._by_interpreters[found] = _read(found)
            self._by_folder[folder] = self._by_interpreters[found]
            self._reads[Read.ENVIRONMENT, str(folder)] = ascii(self._by_folder[folder])
        return self._by_folder[folder]

    def test_path(self, folder: Path) -> list[Path]:
        """Return the folders that pytest is told to put on the path."""
        if (top := self._settings_folder(folder)) not in self._test_paths:
            self._test_paths[top] = pytest_python_path(top)
        self._reads[Read.TEST_PATH, str(folder)] = ascii(self._test_paths[top])
        return self._test_paths[top]

    def _settings_folder(self, folder: Path) -> Path:
        """Return the nearest folder that holds any settings."""
        if folder not in self._settings_folders:
            is_top = folder == folder.parent or any(map(is_setting, self._listing(folder)))
            top = folder if is_top else self._settings_folder(folder.parent)
            self._settings_folders[folder] = top
        return self._settings_folders[folder]


def _read(interpreters: Iterable[ProjectPython]) -> Environment:
    return Environment.of(*(Path(interpreter.path) for interpreter in interpreters))
