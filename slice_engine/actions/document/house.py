"""Find out how a project writes docstrings, from its tools' settings and from its code."""

from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path

from slice_engine.emit.docstring.style import HouseStyle, Markup, commonest, markups_in, name_quotes
from slice_engine.emit.tools import LINE_LENGTH_KEYS, tool_settings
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


def house_style(module: Module) -> HouseStyle:
    folder = module.path.absolute().parent if module.path else None
    root, settings = tool_settings(folder) if folder else (None, {})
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
