"""What the sandbox is asked to run, and what it answers."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Self


class Mode(StrEnum):
    SETUP = "setup"
    """It prepares later snippets, and only has to run."""
    DOCTEST = "doctest"
    """What it prints is compared with the expected text."""
    ASSERTION = "assertion"
    """It is an `assert` statement, or a comparison that must be true."""
    VALUE = "value"
    """Its value is compared with the expected literal."""
    OBSERVE = "observe"
    """It passes if it gives a value, and the outcome shows that value."""


@dataclass(frozen=True)
class Snippet:
    mode: Mode
    source: str
    expected: str = ""
    exception: str | None = None
    """The last line of the expected traceback."""
    options: tuple[str, ...] = ()
    """Doctest flags, such as `+ELLIPSIS`."""


class RaisedException(NamedTuple):
    module: str
    """Where its class is defined. It is empty for the module under test."""
    name: str
    message: str
    is_deliberate: bool
    """Whether an `assert` or `raise` statement threw it."""
    is_own: bool
    """Whether it was thrown in the module under test."""


@dataclass(frozen=True)
class SnippetOutcome:
    passed: bool
    expected: str = ""
    actual: str = ""
    refusals: tuple[tuple[int, str], ...] = ()
    """For each screened guard that would have stopped this snippet, its index and how."""
    raised: RaisedException | None = None
    skip_reason: str | None = None
    """Set if a docstring's example calls `pytest.skip`, which ends that docstring."""

    @classmethod
    def failure(cls, snippet: Snippet, cause: str) -> Self:
        return cls(False, (snippet.exception or snippet.expected).strip() or "it to finish", cause)
