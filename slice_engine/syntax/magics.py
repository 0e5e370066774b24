"""Turn a notebook cell into plain Python of the same length, with the same line breaks.

The rest of a magic is kept as a comment, so that the original line can be found again.
"""

import re

from slice_engine.syntax.nodes import COMMENT, STRING, try_parse
from slice_engine.syntax.text import skip

CELL_MAGIC = "#\x1f"
"""What the `%%` of a cell magic with a Python body becomes."""

_BREAK = r"(?:\r\n?|\n)"
_WITH_PYTHON_BODY = frozenset("time timeit capture prun debug ipytest memit snakeviz".split())
_CELL_MAGIC = re.compile(rf"(?:[ \t]*+(?:{COMMENT})?+{_BREAK})*+[ \t]*+(?P<sign>%%)(?P<name>\w*)")
_MAY_HAVE_MAGIC = re.compile(r"(?:^|[\r\n])[ \t]*[%!,;/]|=[ \t]*[%!]|\?")
_ESCAPE = re.compile(r"[ \t]*+(?=[%!?,;/])")
_TOKEN = re.compile(
    rf"{COMMENT}|{STRING}|\\{_BREAK}|[=!<>]=|(?P<open>[(\[{{])|(?P<close>[)\]}}])"
    rf"|(?P<end>{_BREAK})|(?P<value>=[ \t]*+(?=[%!]))|(?P<help>\?[ \t]*+(?![^\r\n]))"
)
_LOGICAL_LINE = re.compile(rf"(?:\\{_BREAK}|[^\r\n])*+")
_TIMED = re.compile(r"%(?:time|timeit|prun)[ \t]++(?!-)")
_AUTOMAGIC = re.compile(
    r"\s*+(?P<command>(?:pip|conda|mamba|uv|cd|ls|ll|cat|cp|mv|rm|mkdir|run|load|load_ext|env"
    r"|matplotlib|pylab|history|time|timeit|whos?)[ \t][^\r\n]*+)\s*"
)
# Expressions of unknown value. The longest that fits gives the clearest error if it is run.
_UNKNOWN_VALUES = ("get_ipython()", "magic()", "_()", "_")
_SETS_NAMES = re.compile(r"%(run|store|load|loadpy|pylab|reset|reset_selective|xdel|sql|paste)\b")
NAME_SETTING_MAGIC = "0.0#"
"""What such a magic is masked as, so that no variable's value is trusted after it."""


def mask_magics(cell: str) -> str:
    head = ""
    while magic := _CELL_MAGIC.match(cell):
        if magic["name"] not in _WITH_PYTHON_BODY:
            return re.sub(r"[^\r\n]", " ", head + cell)
        end = skip(_LOGICAL_LINE, cell, magic.end())
        head += cell[: magic.start("sign")] + _covered(cell[magic.start("sign") : end], CELL_MAGIC)
        cell = cell[end:]
    if (automagic := _AUTOMAGIC.fullmatch(cell)) and not try_parse(automagic["command"]):
        start, end = automagic.span("command")
        return head + cell[:start] + _covered(cell[start:end], "0#") + cell[end:]
    if not _MAY_HAVE_MAGIC.search(cell):
        return head + cell
    pieces, done = [head], 0
    while done < len(cell):
        pieces.append(_next_statement(cell, done))
        done += len(pieces[-1])
    return "".join(pieces)


def _next_statement(cell: str, start: int) -> str:
    """Return one logical line, masked. A `%` that opens a line within brackets is an operator."""
    if escape := _ESCAPE.match(cell, start):
        return escape.group() + _masked(
            cell[escape.end() : skip(_LOGICAL_LINE, cell, start)], is_value=False
        )
    depth = 0
    for token in _TOKEN.finditer(cell, start):
        depth += (token.lastgroup == "open") - (token.lastgroup == "close")
        if depth > 0:
            continue
        if token.lastgroup == "end":
            return cell[start : token.end()]
        if token.lastgroup == "value":
            magic = cell[token.end() : skip(_LOGICAL_LINE, cell, token.end())]
            return cell[start : token.end()] + _masked(magic, is_value=True)
        if token.lastgroup == "help":
            line = cell[start : token.end()]
            question = line.lstrip(" \t")
            return line.removesuffix(question) + _covered(question, "0#")
    return cell[start:]


def _masked(magic: str, *, is_value: bool) -> str:
    if timed := _TIMED.match(magic):
        # What is timed is Python, whose calls are checked and whose assignments count.
        kept = ("" if is_value else "0;").ljust(timed.end()) + magic[timed.end() :]
        if try_parse(f"_ = {kept}" if is_value else kept):
            return kept
    room = len(re.split(_BREAK, magic)[0])
    value = next(value for value in _UNKNOWN_VALUES if len(value) <= room) if is_value else "0"
    may_set_names = not is_value and _SETS_NAMES.match(magic)
    return _covered(magic, NAME_SETTING_MAGIC if may_set_names else f"{value}#")


def _covered(magic: str, opening: str) -> str:
    """Write the opening over the first line, and make comments of the lines that continue it."""
    first, *rest = re.split(r"(?<=[\r\n])(?=[^\r\n])", magic)
    room = len(first.rstrip("\r\n"))
    opening = opening[:room]
    return opening + first[len(opening) :] + "".join(f"#{line[1:]}" for line in rest)
