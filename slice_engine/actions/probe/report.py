"""What probing one function showed, as plain values."""

from dataclasses import dataclass
from enum import StrEnum

from slice_engine.base.settings import Code
from slice_engine.base.wording import counted, listed
from slice_engine.checks.finding import Severity
from slice_engine.syntax.text import Span


class Obstacle(StrEnum):
    """Why a function was not probed."""

    NO_BODY = "there is no body to run"
    NO_INPUT = "it takes no arguments"
    UNREACHABLE = "no example shows how to reach it"
    UNTYPED = "a parameter has no documented type that can be made"
    UNREAD = "a sentence that was not read may limit its input"
    NO_VALID_INPUT = "no input was found that is known to keep its contract"
    NOT_LOADED = "its module did not load"
    EFFECTS = "it writes files, starts processes, waits or uses the network"
    NEVER_RETURNED = "no call returned"


@dataclass(frozen=True)
class Counterexample:
    code: Code
    span: Span
    """In the module: the promise's sentence, or the line that failed."""
    message: str
    call: str
    doctest: str

    @property
    def severity(self) -> Severity:
        return Severity.ERROR if self.code is Code.BROKEN_PROMISE else Severity.WARNING


@dataclass(frozen=True)
class ProbeReport:
    calls: int = 0
    promises: tuple[str, ...] = ()
    counterexamples: tuple[Counterexample, ...] = ()
    obstacle: Obstacle | None = None
    detail: str = ""
    is_cut_short: bool = False
    """Whether the clock ended the run, so that another may get further."""
    guessed: tuple[str, ...] = ()
    """The arguments that had to be guessed in every call that returned. Less is judged then."""

    @property
    def summary(self) -> str:
        if self.obstacle:
            return f"not probed: {self.obstacle}" + f" ({self.detail})" * bool(self.detail)
        found = len(self.counterexamples)
        findings = counted(found, "finding") if found else "no findings"
        guesses = f", with a guess for {listed(self.guessed)}" if self.guessed else ""
        return f"{findings} in {counted(self.calls, 'call')}{guesses}"
