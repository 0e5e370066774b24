"""A candidate, with all that is known for and against it."""

from collections.abc import Container
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from slice_engine.actions.generate.body import Body
from slice_engine.actions.results import ExampleResult
from slice_engine.base.wording import one_line
from slice_engine.runtime.models.protocol import Reply
from slice_engine.runtime.sandbox.snippets import SnippetOutcome
from slice_engine.witnesses.observe import agree


class Observation(NamedTuple):
    """What a candidate did on one valid input."""

    call: str
    """Its last line is the call, and any before it make the arguments."""
    outcome: SnippetOutcome
    is_crash: bool
    """Whether it hung, or raised an exception that the docstring does not name."""
    is_guess: bool
    """Whether the input may not be valid. It can then show a difference, but never a fault."""
    broken_promise: str = ""

    @property
    def expression(self) -> str:
        return self.call.rpartition("\n")[2]

    @property
    def result(self) -> str:
        raised = self.outcome.raised
        if not raised:
            return self.outcome.actual
        return f"raises {raised.name}: {raised.message}".removesuffix(": ")

    @property
    def fault(self) -> str:
        if self.is_guess:
            return ""
        call, result = one_line(self.expression, 200), one_line(self.result, 200)
        if self.is_crash:
            return f"{call} {result}" if self.outcome.raised else f"{call} fails: {result}"
        return self.broken_promise and f"{call} gives {result}, but {self.broken_promise}"

    def agrees_with(self, other: "Observation") -> bool:
        ours, theirs = self.outcome.raised, other.outcome.raised
        if ours and theirs:
            return ours.name == theirs.name
        return agree(self.outcome, other.outcome)

    def contradicts(self, other: "Observation") -> bool:
        """Whether this differs from the other, and is not known to be wrong."""
        raised = self.outcome.raised
        if not raised:
            may_be_right = self.outcome.passed and not self.fault
        else:
            # The docstring may have left out a condition, and a guessed input may deserve a crash.
            may_be_right = raised.is_deliberate or (self.is_guess and other.outcome.passed)
        has_answered = other.outcome.passed or other.outcome.raised or not other.is_guess
        return bool(may_be_right and has_answered) and not self.agrees_with(other)


@dataclass(frozen=True)
class Candidate:
    number: int
    reply: Reply
    body: Body | None = None
    problem: str | None = None
    """Why there is no body."""
    score: int = 0
    failures: tuple[ExampleResult, ...] = ()
    # Only the candidates that pass the most examples are tried further.
    observations: tuple[Observation, ...] = ()
    failing_calls: tuple[str, ...] = ()
    """The calls within its body that the interpreter knows will fail."""
    overflows: bool = False
    """Whether it recurses too deeply on a large valid input."""
    diff_lp: float | None = None

    @property
    def merit(self) -> tuple[int, bool]:
        return self.score, not self.failures

    @property
    def faults(self) -> list[str]:
        """What speaks against it besides the examples. Each names a call."""
        return [*self.failing_calls, *filter(None, (seen.fault for seen in self.observations))]

    @property
    def crashes(self) -> set[str]:
        return {seen.call for seen in self.observations if seen.is_crash and not seen.is_guess}

    @property
    def can_be_called(self) -> bool:
        return not all(seen.is_crash for seen in self.observations)

    def excused_for(self, calls: Container[str]) -> Self:
        """Take those inputs for guesses, so that a crash on them is no fault."""
        observations = (
            seen._replace(is_guess=True) if seen.call in calls else seen
            for seen in self.observations
        )
        return replace(self, observations=tuple(observations))
