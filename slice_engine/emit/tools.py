"""The settings that a project gives its formatters and linters."""

import configparser
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

LINE_LENGTH_KEYS = (
    "ruff.line-length", "black.line-length", "flake8.max-line-length", "pycodestyle.max-line-length",
    "pylint.format.max-line-length",
)  # fmt: skip
"""In order of precedence."""
_CONFIG_FILES = (".ruff.toml", "ruff.toml", "pyproject.toml", "setup.cfg", "tox.ini", ".flake8")


def tool_settings(folder: Path) -> tuple[Path | None, dict[str, object]]:
    """Return the nearest folder that configures tools, and its settings by dotted name."""
    for parent in (folder, *folder.parents):
        if files := [parent / name for name in _CONFIG_FILES if (parent / name).is_file()]:
            return parent, {k: v for file in files[::-1] for k, v in _flattened(_tools_in(file))}
    return None, {}


def _tools_in(file: Path) -> dict[str, Any]:
    # The tools themselves report a broken file, and all that it costs here is a default.
    with suppress(OSError, ValueError, configparser.Error):
        text = file.read_text(encoding="utf-8-sig")
        if file.suffix == ".toml":
            table = tomllib.loads(text)
            return {"ruff": table} if "ruff" in file.name else dict(table.get("tool", {}))
        parser = configparser.ConfigParser(interpolation=None)
        parser.read_string(text)
        return {name: dict(parser[name]) for name in parser.sections()}
    return {}


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        name = prefix + key.replace("_", "-")
        yield from _flattened(value, f"{name}.") if isinstance(value, dict) else [(name, value)]
