"""Find out how a project writes docstrings, from its tools' settings and from its code."""

import configparser
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from slice_engine.emit.docstring.style import HouseStyle, Markup, commonest, markups_in, name_quotes
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import LINE_BREAK
from slice_engine.workspace.walk import python_files

_MOST_NEIGHBOURS = 40
_USUAL_WIDTHS = (79, 88, 100, 120)
_NARROWEST, _WIDEST = 40, 200
_CONFIG_FILES = (".ruff.toml", "ruff.toml", "pyproject.toml", "setup.cfg", "tox.ini", ".flake8")
# In order of precedence. A limit for documentation comes before one for code.
_WIDTH_KEYS = (
    "ruff.lint.pycodestyle.max-doc-length", "flake8.max-doc-length", "pycodestyle.max-doc-length",
    "ruff.line-length", "black.line-length", "flake8.max-line-length", "pycodestyle.max-line-length",
    "pylint.format.max-line-length",
)  # fmt: skip
_MARKUP_KEYS = ("ruff.lint.pydocstyle.convention", "pydocstyle.convention", "pydoclint.style")


def house_style(module: Module) -> HouseStyle:
    folder = module.path.absolute().parent if module.path else None
    root, settings = _tool_settings(folder) if folder else (None, {})
    markup = (
        commonest(markups_in(module.text))
        or next((it for key in _MARKUP_KEYS for it in Markup if it == settings.get(key)), None)
        or (folder and commonest(_markups_under(root or folder)))
    )
    widths = (str(settings.get(key)) for key in _WIDTH_KEYS)
    width = next((int(it) for it in widths if it.isdecimal()), None) or _width_in(module)
    width = min(max(width, _NARROWEST), _WIDEST)
    return HouseStyle(markup or Markup.PLAIN, width, _quotes_in(module))


def _quotes_in(module: Module) -> str:
    used = Counter(name_quotes(it.docstring, it.signature.names) for it in module.documented)
    quotes, count = max(used.items(), key=lambda it: it[1] * bool(it[0]), default=("", 0))
    # Many docstrings never mention a parameter, so a minority already shows the habit.
    return quotes if count * 4 >= used.total() else ""


def _width_in(module: Module) -> int:
    """Return the narrowest usual width that its docstrings keep to, a few long lines aside."""
    spans = {span for function in module.documented for span in function.docstring_spans}
    lengths = sorted(len(line) for it in spans for line in LINE_BREAK.split(it.of(module.text)))
    longest = lengths[len(lengths) * 49 // 50] if lengths else 0
    return next((width for width in _USUAL_WIDTHS if longest <= width + 1), _USUAL_WIDTHS[-1])


def _markups_under(folder: Path) -> Counter[Markup]:
    counts: Counter[Markup] = Counter()
    for path in islice(python_files(folder), _MOST_NEIGHBOURS):
        with suppress(OSError):
            counts += markups_in(path.read_text(encoding="utf-8", errors="replace"))
    return counts


def _tool_settings(folder: Path) -> tuple[Path | None, dict[str, object]]:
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
