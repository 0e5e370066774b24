"""Move code sideways. Unlike `textwrap`, this leaves the text of a multi-line string alone."""

import re

from slice_engine.syntax.nodes import COMMENT, STRING

# Strings and comments are matched too, so that no line is found to start inside one.
_LINE_START = re.compile(rf"^(?P<indent>[ \t]*+)(?=[^\r\n])|{COMMENT}|{STRING}", re.MULTILINE)
_FIRST_STATEMENT = re.compile(r"^([ \t]*)[^\s#]", re.MULTILINE)


def indented(code: str) -> str:
    return _LINE_START.sub(lambda m: m[0] if m["indent"] is None else f"    {m[0]}", code)


def dedented(code: str) -> str:
    """Move the first statement to the margin, and the rest along with it."""
    margin = margin_of(code)
    return _LINE_START.sub(lambda m: m[0].removeprefix(margin), code)


def margin_of(code: str) -> str:
    first = _FIRST_STATEMENT.search(code)
    return first[1] if first else ""
