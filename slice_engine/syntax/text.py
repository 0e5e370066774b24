"""Offsets, lines and edits. Every offset counts code points."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate, count, takewhile
from operator import add, eq
from typing import NamedTuple

# str.splitlines also breaks at form feeds and U+2028, which neither Python nor LSP does.
LINE_BREAK = re.compile(r"\r\n?|\n")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def shifted(self, distance: int) -> "Span":
        return Span(self.start + distance, self.end + distance)

    def touches(self, offset: int) -> bool:
        return self.start <= offset <= self.end

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def stripped(self, text: str) -> "Span":
        """Return the span without the white space at its ends."""
        words = self.of(text)
        start = self.end - len(words.lstrip())
        return Span(start, start + len(words.strip()))


class Edit(NamedTuple):
    span: Span
    text: str


class Place(NamedTuple):
    """A position as people count it, from 1. In a notebook, lines count within their cell."""

    line: int
    column: int
    cell: int | None = None

    def label(self, path: object) -> str:
        """Return `a.py:3`, or `n.ipynb:cell 2:3`."""
        return f"{path}:cell {self.cell}:{self.line}" if self.cell else f"{path}:{self.line}"

    @property
    def cell_key(self) -> dict[str, int]:
        """What a row of JSON gains in a notebook."""
        return {"cell": self.cell} if self.cell else {}


class Lines:
    """Converts between offsets and zero-based lines and columns."""

    def __init__(self, text: str) -> None:
        self.text = text
        if "\r" in text:
            self.starts = [0, *map(re.Match.end, LINE_BREAK.finditer(text))]
        else:  # This is several times as fast.
            lengths = map(len, text.split("\n")[:-1])
            self.starts = list(map(add, accumulate(lengths, initial=0), count()))

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self.starts, offset) - 1
        return line, offset - self.starts[line]

    def span(self, line: int) -> Span:
        """Return a line without its line break."""
        start = self.starts[line]
        line_break = LINE_BREAK.search(self.text, start)
        return Span(start, line_break.start() if line_break else len(self.text))

    def around(self, offset: int) -> Span:
        return self.span(self.position(offset)[0])

    def after(self, offset: int) -> int:
        """Return the start of the next line, or the end of the text."""
        following = bisect_right(self.starts, offset)
        return self.starts[following] if following < len(self.starts) else len(self.text)


def split_lines(text: str) -> list[str]:
    """Split text into lines that keep their line breaks."""
    return _LINE.findall(text)


def skip(pattern: re.Pattern[str], text: str, start: int = 0) -> int:
    """Return the offset after whatever the pattern matches there."""
    match = pattern.match(text, start)
    return match.end() if match else start


def newline_of(text: str) -> str:
    line_break = LINE_BREAK.search(text)
    return line_break.group() if line_break else "\n"


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Apply edits that do not overlap. Insertions at one offset keep their order."""
    pieces, done = [], 0
    for edit in sorted(edits, key=lambda edit: edit.span):
        pieces += [text[done : edit.span.start], edit.text]
        done = edit.span.end
    return "".join([*pieces, text[done:]])


def smallest_edit(before: str, after: str, origin: int) -> Edit:
    """Return the edit that leaves the lines shared at both ends alone."""
    old, new = split_lines(before), split_lines(after)
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    start = sum(map(len, old[:head]))
    end = sum(map(len, old[: len(old) - tail]))
    text = "".join(new[head : len(new) - tail])
    newline = newline_of(before)
    # An edit must not reach past a file's last line break, or Neovim adds a blank line.
    if not tail and before.endswith(newline) and text.endswith(newline):
        text, end = text.removesuffix(newline), end - len(newline)
        if start > end:
            text, start = newline + text, end
    return Edit(Span(start, end).shifted(origin), text)


def _shared(first: list[str], second: list[str]) -> int:
    return sum(takewhile(bool, map(eq, first, second)))
