"""Find out how a project writes docstrings, from its tools' settings and from its code."""

from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path

from slice_engine.emit.docstring.style import (
    Markup,
    ProjectStyle,
    commonest,
    markups_in,
    name_quotes,
)
from slice_engine.emit.tools import LINE_LENGTH_KEYS, first_number, tool_settings
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import LINE_BREAK
from slice_engine.workspace.walk import python_files

_MOST_NEIGHBOURS = 40
_USUAL_WIDTHS = (79, 88, 100, 120)
_NARROWEST, _WIDEST = 40, 200
# In order of precedence. A limit for documentation comes before one for code.
_WIDTH_KEYS = (
    "ruff.lint.pycodestyle.max-doc-length", "flake8.max-doc-length", "pycodestyle.max-doc-length",
    *LINE_LENGTH_KEYS,
)  # fmt: skip
_MARKUP_KEYS = ("ruff.lint.pydocstyle.convention", "pydocstyle.convention", "pydoclint.style")


def project_style(module: Module) -> ProjectStyle:
    folder = module.path.absolute().parent if module.path else None
    root, settings = tool_settings(folder) if folder else (None, {})
    configured = (
        markup for key in _MARKUP_KEYS for markup in Markup if markup == settings.get(key)
    )
    markup = (
        commonest(markups_in(module.text))
        or next(configured, None)
        or (folder and commonest(_markups_under(root or folder)))
    )
    width = min(max(first_number(settings, _WIDTH_KEYS) or _width_in(module), _NARROWEST), _WIDEST)
    return ProjectStyle(markup or Markup.PLAIN, width, _quotes_in(module))


def _quotes_in(module: Module) -> str:
    used = Counter(
        name_quotes(function.docstring, function.signature.names) for function in module.documented
    )
    quotes = max(filter(None, used), key=used.__getitem__, default="")
    # Many docstrings never mention a parameter, so a quarter of them is enough to show the habit.
    return quotes if used[quotes] * 4 >= used.total() else ""


def _width_in(module: Module) -> int:
    """Return the narrowest usual width that its docstrings keep to, a few long lines aside."""
    spans = {span for function in module.documented for span in function.docstring_spans}
    lengths = sorted(len(line) for span in spans for line in LINE_BREAK.split(span.of(module.text)))
    longest = lengths[len(lengths) * 49 // 50] if lengths else 0
    return next((width for width in _USUAL_WIDTHS if longest <= width + 1), _USUAL_WIDTHS[-1])


def _markups_under(folder: Path) -> Counter[Markup]:
    counts: Counter[Markup] = Counter()
    for path in islice(python_files(folder), _MOST_NEIGHBOURS):
        with suppress(OSError):
            counts += markups_in(path.read_text(encoding="utf-8", errors="replace"))
    return counts
