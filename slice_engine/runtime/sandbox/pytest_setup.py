"""Find what a project tells pytest, as far as it bears on doctests."""

import configparser
import os
import shlex
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from slice_engine.runtime.sandbox.identity import identify

# In pytest's order, each with the table that holds its options.
_FILES = {
    "pytest.toml": "pytest", ".pytest.toml": "pytest", "pytest.ini": "pytest",
    ".pytest.ini": "pytest", "pyproject.toml": "pytest", "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}  # fmt: skip
_PROJECT_MARKS = ("pyproject.toml", "setup.py", ".git")


@dataclass(frozen=True)
class PytestSetup:
    root: Path | None = None
    file: Path | None = None
    flags: tuple[str, ...] = ("ELLIPSIS",)
    import_paths: tuple[str, ...] = ()
    runs_doctests: bool = False

    def bears_on(self, path: Path) -> bool:
        """Whether pytest may set something up for the file."""
        folders = (it for it in _folders_above(path) if self.root and it.is_relative_to(self.root))
        return bool(self.file) or any((it / "conftest.py").is_file() for it in folders)


def pytest_setup(path: Path | None) -> PytestSetup:
    if path is None:
        return PytestSetup()
    folders = _folders_above(path)
    for folder in folders:
        for file in (folder / name for name in _FILES):
            if file.is_file() and (options := _options_in(file)) is not None:
                return _from_options(file, options)
        if (folder / ".git").exists():
            break
    marked = (it for it in folders if any((it / mark).exists() for mark in _PROJECT_MARKS))
    top = Path(identify(path).paths[0]) if path.parent.is_dir() else None
    return PytestSetup(next(marked, Path.cwd() if top and Path.cwd() in top.parents else top))


def _folders_above(path: Path) -> list[Path]:
    return list(Path(os.path.abspath(path)).parents)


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
        tuple(str(file.parent / it) for it in words("pythonpath")),
        any(it.startswith(("doctest_", "--doctest-")) for it in [*options, *words("addopts")]),
    )


def _options_in(file: Path) -> Mapping[str, object] | None:
    """Return None if the file does not configure pytest. Saying what is wrong is pytest's job."""
    section = _FILES[file.name]
    empty: dict[str, object] | None = {} if "pytest" in file.name else None
    with suppress(OSError, ValueError, AttributeError, configparser.Error):
        text = file.read_text(encoding="utf-8-sig")
        if file.suffix == ".toml":
            document = tomllib.loads(text)
            table = document.get("tool", document).get(section, empty)
            return table and dict(table.get("ini_options", table))
        parser = configparser.ConfigParser(interpolation=None)
        parser.read_string(text)
        return dict(parser[section]) if parser.has_section(section) else empty
    return None
