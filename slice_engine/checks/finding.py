"""A finding, and the comments that silence one."""

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from slice_engine.base.settings import Code
from slice_engine.readers.contract import Flaw
from slice_engine.syntax.nodes import COMMENT, STRING
from slice_engine.syntax.text import Lines, Span
from slice_engine.workspace.file import Location, Routine

IGNORE = re.compile(r"#\s*slice:\s*ignore(?:\[([^\]\r\n]*)\])?")
_LINE_ENDS = re.compile(rf"{COMMENT}|{STRING}|\\(?:\r\n?|\n)|(?P<end>[\r\n]|\Z)")


class Severity(IntEnum):
    ERROR = 1
    WARNING = 2
    INFORMATION = 3
    HINT = 4


class Related(NamedTuple):
    location: Location
    message: str


class Finding(NamedTuple):
    location: Location
    code: Code
    severity: Severity
    message: str
    """It must hold no line number, since the finding is cached while lines move."""
    routine: Routine | None
    """The routine whose contract it is about."""
    related: Related | None = None
    within: str | None = None
    """For a call, the qualified name of the definition around it."""
    more: tuple[Related, ...] = ()
    """For a call, the other places between it and the `raise`."""
    correction: str | None = None
    """The text to put in its place, where the fix is clear."""

    @property
    def headers(self) -> list[Span]:
        """The definition's lines on which an ignore comment silences it. A call has none."""
        is_call = self.code is Code.VIOLATING_CALL
        return self.routine.function.header_spans if self.routine and not is_call else []


def warning_of(flaw: Flaw, code: Code, routine: Routine) -> Finding:
    place = routine.at(flaw.span)
    return Finding(place, code, Severity.WARNING, flaw.message, routine, correction=flaw.correction)


def commentable_line(lines: Lines, origin: int, offset: int) -> Span:
    """Return the first line from an offset on that ends neither within a string nor in a backslash.

    `origin` is an earlier offset that is known to be outside any string.
    """
    tokens = _LINE_ENDS.finditer(lines.text, origin)
    ends = (token.start() for token in tokens if token.lastgroup)
    return lines.around(next(end for end in ends if end >= offset))


def is_silenced(lines: Lines, spans: Iterable[Span], code: Code) -> bool:
    """Whether an ignore comment for the code stands on one of the spans' lines."""
    return any(
        comment[1] is None or code in re.findall(r"[\w-]+", comment[1])
        for start, end in spans
        for comment in IGNORE.finditer(lines.text, lines.around(start).start, lines.around(end).end)
    )
