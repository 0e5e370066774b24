"""Lay out guards as the project's own formatter would."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator

from slice_engine.emit.ruff import ruff
from slice_engine.emit.tools import LINE_LENGTH_KEYS, first_number, tool_settings
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import COMMENT, STRING
from slice_engine.syntax.text import indent_of, newline_of

_COMMENT_OR_STRING = re.compile(f"{COMMENT}|{STRING}")
_FEWEST_SINGLE_QUOTES = 10
_LONGEST_LINE = 320  # Older versions of ruff refuse more.


def formatted(code: str, module: Module, function: Function) -> str:
    """Return the code as one unindented block, with the project's line length and quotes."""
    return _laid_out(code, module, function, levels_in=1)


def formatted_decorators(decorators: Iterable[str], module: Module, function: Function) -> str:
    """Return whole lines, as they are to stand above the function."""
    code = _laid_out("\n".join([*decorators, "def _(): ..."]), module, function, levels_in=0)
    lines = code.rpartition("\ndef _():")[0].split("\n")
    return "".join(indent_of(function.text) + line + newline_of(module.text) for line in lines)


def _laid_out(code: str, module: Module, function: Function, levels_in: int) -> str:
    """Format code that will stand `levels_in` levels deeper than the function's `def`."""
    own = indent_of(function.text)
    first_line = module.lines.around(function.span_of(function.definition.body[0]).start)
    unit = indent_of(first_line.of(module.text))[len(own) :] or "    "
    width = min(len(unit.expandtabs(4)), 16)
    depth = max(len((own + unit * levels_in).expandtabs(4)) // width, levels_in)
    # Nest the code as deep as it will stand, so that ruff wraps it at the right column.
    nest = "".join(f"{' ' * width * level}if _:\n" for level in range(depth))
    options = [f"indent-width={width}", "format.indent-style='space'", "format.line-ending='lf'"]
    options += _project_options(module)
    nested = nest + textwrap.indent(code, " " * width * depth)
    flags = ["--no-force-exclude", *(f"--config={option}" for option in options)]
    if (result := ruff("format", nested, module.path, flags)) is None:
        return "\n".join(_reindented(line, 4, unit) for line in code.split("\n"))
    lines = result.rstrip("\n").split("\n")[depth:]
    return "\n".join(_reindented(line[width * depth :], width, unit) for line in lines)


def _project_options(module: Module) -> Iterator[str]:
    """Yield the line length that other tools set, and the quotes that the module mostly uses."""
    settings = tool_settings(module.path.absolute().parent)[1] if module.path else {}
    if length := first_number(settings, LINE_LENGTH_KEYS):
        yield f"line-length={min(length, _LONGEST_LINE)}"
    tokens = _COMMENT_OR_STRING.findall(module.text)
    quotes = Counter(token[0] for token in tokens if not token.startswith(token[0] * 3))
    prefers_single = quotes["'"] >= max(2 * quotes['"'], _FEWEST_SINGLE_QUOTES)
    if prefers_single and settings.get("ruff.format.quote-style") != "double":
        yield "format.quote-style='single'"


def _reindented(line: str, width: int, unit: str) -> str:
    return unit * (len(indent_of(line)) // width) + line.lstrip(" ")
