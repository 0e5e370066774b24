"""A docstring's value, with a map from its characters back to the source."""

import ast
import re
from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from slice_engine.syntax.nodes import COMMENT, STRING, parse_expression
from slice_engine.syntax.text import Span

DOCSTRING_BREAK = "\n\x1e\n"
"""Separates the docstrings that apply to one function, such as its class's and its own."""

_LITERAL = re.compile(rf"{COMMENT}|(?P<prefix>[rRuU]?)(?P<quoted>{STRING})")
_CARRIAGE_RETURN = re.compile(r"\r\n?")
_ESCAPE = re.compile(
    r"""\r\n?|\\(?:\r\n?|[\n\\'"abfnrtv]|[0-7]{1,3}|x\w{2}|u\w{4}|U\w{8}|N\{[^}]*\})"""
)


class Docstring(NamedTuple):
    text: str
    """The value as Python sees it, with its indentation."""
    starts: list[int]
    """Where each piece starts in the text, and then where the last one ends."""
    sources: list[Span]
    """Where each piece stands in the literal."""

    @classmethod
    def from_literal(cls, source: str) -> "Docstring":
        """Read one string literal, or several that stand side by side."""
        pieces = {span: value for value, span in _pieces(source) if value}
        starts = accumulate(map(len, pieces.values()), initial=0)
        return cls("".join(pieces.values()), list(starts), list(pieces))

    def locate(self, span: Span) -> Span:
        """Return where a non-empty part of the text stands in the literal."""
        return Span(self._character(span.start).start, self._character(span.end - 1).end)

    def _character(self, offset: int) -> Span:
        index = bisect_right(self.starts, offset, hi=len(self.sources)) - 1
        start, source = self.starts[index], self.sources[index]
        if self.starts[index + 1] - start == 1:
            return source  # It may be an escape, which is longer than its character.
        return Span(source.start, source.start + 1).shifted(offset - start)


def _pieces(source: str) -> list[tuple[str, Span]]:
    """Split literals into runs of plain text and single escapes, each with its value."""
    pieces = []
    for literal in _LITERAL.finditer(source):
        if not literal["quoted"]:
            continue
        quotes = 3 if literal["quoted"].startswith(('"""', "'''")) else 1
        start, end = literal.start("quoted") + quotes, literal.end() - quotes
        special = _CARRIAGE_RETURN if literal["prefix"] in ("r", "R") else _ESCAPE
        for escape in special.finditer(source, start, end):
            pieces.append((source[start : escape.start()], Span(start, escape.start())))
            pieces.append((_decode(escape.group()), Span(*escape.span())))
            start = escape.end()
        pieces.append((source[start:end], Span(start, end)))
    return pieces


def _decode(escape: str) -> str:
    if escape.startswith("\r"):
        return "\n"
    node = parse_expression('"' + _CARRIAGE_RETURN.sub("\n", escape) + '"')
    return str(node.value) if isinstance(node, ast.Constant) else escape
