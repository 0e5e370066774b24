"""What a job did to one function, with its evidence, as plain values."""

from dataclasses import dataclass
from itertools import zip_longest
from textwrap import indent

from slice_engine.base.wording import counted, listed, one_line
from slice_engine.emit.guard import Dropped, Guard
from slice_engine.readers.docstring.examples import Example
from slice_engine.runtime.sandbox.snippets import SnippetOutcome
from slice_engine.syntax.change import Change
from slice_engine.syntax.text import Span

_VERBS = ("raises ", "prints ", "changes ")
"""How the result of a call begins, where that is not a value."""


@dataclass(frozen=True)
class ExampleResult:
    source: str
    span: Span
    """Where it stands: in the docstring's text or, for a run of whole modules, in the module's."""
    passed: bool
    expected: str
    actual: str

    @classmethod
    def of(cls, example: Example, outcome: SnippetOutcome) -> "ExampleResult":
        return cls(
            example.snippet.source, example.span, outcome.passed, outcome.expected, outcome.actual
        )

    @property
    def failure(self) -> str:
        return f"expected {one_line(self.expected, 200)}, got {one_line(self.actual, 300)}"

    @property
    def report(self) -> str:
        """The failure in full, on one line if that loses nothing."""
        if self.failure == f"expected {self.expected}, got {self.actual}":
            return self.failure
        return "\n".join(f"{label}:\n{indent(text, '    ')}" for label, text in self.sides)

    @property
    def sides(self) -> list[tuple[str, str]]:
        """Both texts in full, each with its label, and a difference that the eye would miss."""
        sides = [("expected", self.expected), ("actual", self.actual)]
        if self.expected != self.actual and self.expected.split() == self.actual.split():
            pairs = zip_longest(self.expected.split("\n"), self.actual.split("\n"), fillvalue="")
            wanted, got = next((pair for pair in pairs if pair[0] != pair[1]), ("", ""))
            sides.append(("note", f"only white space differs, first in {wanted!r} and {got!r}"))
        return sides

    def as_json(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("source", "passed", "expected", "actual")}


@dataclass(frozen=True)
class CandidateResult:
    number: int
    examples_passed: int
    crashes: int | None
    """On how many valid witnesses it crashed or hung, if it was tried on them."""
    diff_lp: float | None
    problem: str | None
    is_chosen: bool


@dataclass(frozen=True)
class Disagreement:
    """A valid input on which the best candidates differ: the example that the docstring lacks."""

    call: str
    chosen: str
    others: tuple[str, ...]
    bodies: tuple[str, ...] = ()
    """For the chosen result and then each of the others, the reply of a candidate that gives it."""

    @property
    def results(self) -> tuple[str, ...]:
        return (self.chosen, *self.others)

    def __str__(self) -> str:
        chosen, *others = (one_line(result, 60) for result in self.results)
        chosen = chosen if chosen.startswith(_VERBS) else f"gives {chosen}"
        plural = (
            other.replace("s ", " ", 1) if other.startswith(_VERBS) else f"give {other}"
            for other in others
        )
        return f"{one_line(self.call, 100)} {chosen}, but other candidates {listed(plural, 'or')}"


@dataclass(frozen=True)
class Result:
    change: Change
    guards: tuple[Guard, ...] = ()
    dropped: tuple[Dropped, ...] = ()
    enforced: tuple[str, ...] = ()
    """The conditions that the function already checked."""
    unread: tuple[str, ...] = ()
    examples: tuple[ExampleResult, ...] = ()
    candidates: tuple[CandidateResult, ...] = ()
    """Empty where the body was kept."""
    choice: str = ""
    """Why the chosen candidate won."""
    disagreement: Disagreement | None = None
    unsettled: str = ""
    """Says that other candidates fit the docstring as well, and which example would decide."""
    model: str | None = None

    @property
    def name(self) -> str:
        return self.change.qualified_name

    @property
    def failures(self) -> list[ExampleResult]:
        return [example for example in self.examples if not example.passed]

    @property
    def remarks(self) -> list[str]:
        return list(dict.fromkeys(guard.remark for guard in self.guards if guard.remark))

    @property
    def status(self) -> str:
        if not self.candidates:
            return "guarded" if self.guards else "unchanged"
        return "failing" if self.failures else "verified" if self.examples else "unverified"

    @property
    def summary(self) -> str:
        guards = [self._guards_added]
        if self.dropped:
            guards.append(f"{len(self.dropped)} dropped")
        if self.enforced:
            guards.append(f"{len(self.enforced)} already there")
        if self.unread:
            guards.append(f"{counted(len(self.unread), 'sentence')} left unread")
        if not self.candidates:
            return listed(guards)
        passed = f"{len(self.examples) - len(self.failures)} of {counted(len(self.examples), 'example')} passed"
        verdict = passed if self.examples else "unverified, as there are no examples"
        return "; ".join(filter(None, [self.unsettled, verdict, listed(guards)]))

    @property
    def _guards_added(self) -> str:
        added = f"{counted(len(self.guards), 'guard')} added"
        tried = sum(guard.is_tried for guard in self.guards)
        if tried < len(self.guards):
            return f"{added} ({tried} tried)" if tried else added
        return added + {0: "", 1: " (tried)"}.get(tried, " (all tried)")

    @property
    def details(self) -> list[tuple[str, str]]:
        """The full report, as a label and a text for each line."""
        among = f"of {len(self.candidates)} from {self.model or 'those given'}"
        chosen = (candidate.number for candidate in self.candidates if candidate.is_chosen)
        return [
            *(("body", f"candidate {number} {among}: {self.choice}") for number in chosen),
            *(
                ("failed", f"{one_line(failed.source, 100)}: {failed.failure}")
                for failed in self.failures
            ),
            *([("differs", str(self.disagreement))] if self.disagreement else []),
            *(("tried" if guard.is_tried else "guard", guard.report) for guard in self.guards),
            *(("style", remark) for remark in self.remarks),
            *(("dropped", f"{item.words}: {item.reason}") for item in self.dropped),
            *(("unread", one_line(sentence, 200)) for sentence in self.unread),
        ]
