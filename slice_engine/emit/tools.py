"""The settings that a project gives its formatters and linters."""

import configparser
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

Table = dict[str, Any]

LINE_LENGTH_KEYS = (
    "ruff.line-length", "black.line-length", "flake8.max-line-length", "pycodestyle.max-line-length",
    "pylint.format.max-line-length",
)  # fmt: skip
"""In order of precedence."""
ASSUMED_PYTHON = (3, 10)

_RUFF_FILES = (".ruff.toml", "ruff.toml", "pyproject.toml")
_CONFIG_FILES = (*_RUFF_FILES, "setup.cfg", "tox.ini", ".flake8")
_RUFF_LINE_LENGTH = 88
_OLDEST = re.compile(
    r"""\b(?:requires-python|python_requires|python)\s*=\s*["']?[^\n"']*?(?:>=?|~=|==|\^|~)\s*3\.(\d+)"""
    r"""|\btarget[-_]version\s*=\s*\[?\s*["']py3(\d+)"""
)


def tool_settings(folder: Path) -> tuple[Path | None, dict[str, object]]:
    """Return the nearest folder that configures tools, and their settings by dotted name."""
    files: list[Path] = []
    for parent in (folder, *folder.parents):
        files += _present(parent, _CONFIG_FILES)
        if (parent / ".git").exists():
            break
    # Each tool reads only the nearest file that has a table for it.
    tools = {name: table for file in files[::-1] for name, table in _tools_in(file).items()}
    tools.pop("ruff", None)
    settings = dict(_flattened(tools))
    for table in ruff_settings(folder)[1]:
        if "format" in table:  # ruff is the formatter, so even its default beats another tool's.
            settings.setdefault("ruff.line-length", _RUFF_LINE_LENGTH)
        settings.update(_flattened(table, "ruff."))
    return files[0].parent if files else None, settings


def first_number(settings: Mapping[str, object], keys: Iterable[str]) -> int | None:
    values = (str(settings.get(key)) for key in keys)
    return next(map(int, filter(str.isdecimal, values)), None)


def ruff_settings(folder: Path) -> tuple[Path | None, list[Table]]:
    """Return the folder of ruff's settings, and their tables, each after the one that it extends."""
    files = (file for parent in (folder, *folder.parents) for file in _present(parent, _RUFF_FILES))
    if not (nearest := next((file for file in files if "ruff" in _tools_in(file)), None)):
        return None, []
    tables: dict[Path, Table] = {}
    file = nearest
    while file not in tables:
        tables[file] = _tools_in(file, is_extended=True).get("ruff", {})
        if isinstance(extended := tables[file].pop("extend", None), str):
            path = os.path.expanduser(os.path.expandvars(extended))
            file = Path(os.path.normpath(file.parent / path))
    return nearest.parent, [*reversed(tables.values())]


def oldest_python(path: Path) -> tuple[int, int]:
    for folder in path.absolute().parents:
        files = _present(folder, (*_RUFF_FILES, "setup.cfg", "setup.py"))
        text = "\n".join(file.read_text(encoding="utf-8", errors="replace") for file in files)
        if minors := [int(first or second) for first, second in _OLDEST.findall(text)]:
            return 3, min(minors)
    return ASSUMED_PYTHON


def _present(folder: Path, names: tuple[str, ...]) -> list[Path]:
    return [folder / name for name in names if (folder / name).is_file()]


def _tools_in(file: Path, is_extended: bool = False) -> dict[str, Table]:
    # A broken file is skipped. The tools that own it will report it.
    with suppress(OSError, ValueError, TypeError, configparser.Error):
        text = file.read_text(encoding="utf-8-sig")
        if file.name == "pyproject.toml":
            tools = dict(tomllib.loads(text).get("tool", {}))
            return {name: table for name, table in tools.items() if isinstance(table, dict)}
        if is_extended or file.name in _RUFF_FILES:
            return {"ruff": tomllib.loads(text)}
        parser = configparser.ConfigParser(interpolation=None)
        parser.read_string(text)
        return {name: dict(parser[name]) for name in parser.sections()}
    return {}


def _flattened(table: Table, prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        name = prefix + key.replace("_", "-")
        yield from _flattened(value, f"{name}.") if isinstance(value, dict) else [(name, value)]
