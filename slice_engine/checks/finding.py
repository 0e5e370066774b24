"""A finding, and the comments that silence one."""

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from slice_engine.base.settings import Code
from slice_engine.syntax.text import Lines, Span
from slice_engine.workspace.parts import Location, Routine

IGNORE = re.compile(r"#\s*slice:\s*ignore(?:\[([^\]\r\n]*)\])?")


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
    """It names no line, since it is kept while the lines move."""
    routine: Routine
    """The one whose contract it is about."""
    related: Related | None = None
    within: str | None = None
    """For a call, the qualified name of the definition around it."""


def is_silenced(lines: Lines, spans: Iterable[Span], code: Code) -> bool:
    """Whether an ignore comment for the code stands on one of the spans' lines."""
    return any(
        comment[1] is None or code in re.findall(r"[\w-]+", comment[1])
        for start, end in spans
        for comment in IGNORE.finditer(lines.text, lines.around(start).start, lines.around(end).end)
    )
