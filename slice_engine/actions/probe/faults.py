"""Tell the attempts that show a fault from those that show a limit which went without saying."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from slice_engine.actions.probe.attempts import Attempt, Crash, Symptom
from slice_engine.actions.probe.promises import broken_in
from slice_engine.contract.conditions import Condition
from slice_engine.readers.promises.reading import Promises
from slice_engine.syntax.function import Function
from slice_engine.witnesses.calls import has_objects
from slice_engine.witnesses.containers import leaves
from slice_engine.witnesses.exploration import Call
from slice_engine.witnesses.ranges import Range, is_negative

Fault = Condition | ast.expr | Symptom
"""A promise or a return annotation that is broken, or a crash."""

# Nobody lets these escape as a way to refuse an input.
_NEVER_MEANT = {"ZeroDivisionError", "NameError", "RecursionError"}
_DEEPEST = 400  # A recursion on a larger number may be sound, and merely not fit the stack.
_OF_THE_MACHINE = {"OSError", "MemoryError", "OverflowError", "ImportError", "EOFError", "Warning"}
_UNNAMED_ERROR = re.compile(
    r"\b(?:rais|throw)\w* (?:an? )?(?:exception|error)|\b(?:exception|error) (?:is|will be) "
    r"(?:raised|thrown)|\b(?:raises|throws|fails) (?:if|when|on|for)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class FaultFinder:
    function: Function
    ranges: Mapping[str, Range]
    promises: Promises
    attempts: Sequence[Attempt]

    def smallest(self) -> dict[Fault, Attempt]:
        found: dict[Fault, Attempt] = {}
        for attempt in sorted(self.attempts, key=lambda made: size_of(made.call)):
            for fault in self.faults_in(attempt):
                found.setdefault(fault, attempt)
        return found

    def faults_in(self, attempt: Attempt) -> Iterator[Fault]:
        if attempt.crash and self._is_unhandled(attempt.call, attempt.crash):
            yield attempt.crash.symptom
        yield from broken_in(attempt, self.promises, self.function.signature)
        if attempt.wrong_type and not attempt.call.guessed and self.function.node.returns:
            yield self.function.node.returns

    def _is_unhandled(self, call: Call, crash: Crash) -> bool:
        if not crash.is_accident or _OF_THE_MACHINE.intersection(crash.names):
            return False
        if self._is_foreseen(crash) or not any(ok.start is call.start for ok in self._working):
            return False
        # A made-up object may break a rule of its class that nobody wrote down.
        doubtful = {*call.guessed, *(n for n in call.changed if has_objects(call.arguments[n]))}
        if doubtful and not self._is_blameless(call, crash, doubtful):
            return False
        loose = [name for name in call.changed if not self.ranges[name].is_closed]
        if any(self._is_far_fetched(name, call) for name in loose):
            return False
        # None may choose a mode in which the other arguments mean something else.
        if (
            any(call.arguments[name] is None for name in call.changed)
            and "None" not in crash.message
        ):
            return False
        starred = self.function.signature.starred
        is_bare = starred and not any(call.arguments.values())
        if is_bare and not _NEVER_MEANT.intersection(crash.names):
            return False  # `*args` seldom means that no argument at all will do.
        if "RecursionError" in crash.names and _weight([*call.arguments.values()]) > _DEEPEST:
            return False
        # With one parameter, and a rule on it, there is no tie to another that could go unsaid.
        is_thought_out = len(call.arguments) == 1 and all(
            self.ranges[name].is_stated and not _has_text(call.arguments[name]) for name in loose
        )
        if not loose or is_thought_out or _NEVER_MEANT.intersection(crash.names):
            return True
        # What everyday values run into is a rule that goes without saying, such as a valid key.
        return all(crash.symptom != usual.symptom for _, usual in self._everyday_crashes)

    def _is_blameless(self, call: Call, crash: Crash, names: set[str]) -> bool:
        """Whether the crash is not the fault of these arguments, which may be wrong."""
        is_never_meant = bool(_NEVER_MEANT.intersection(crash.names))
        if is_never_meant and not call.guessed:
            return True
        work_too = (all(ok.values.get(n) == call.values[n] for n in names) for ok in self._working)
        return any(work_too) and (not call.guessed or (is_never_meant and bool(call.edges)))

    def _is_foreseen(self, crash: Crash) -> bool:
        text = f"{self.function.docstring} {self.function.text}"
        names = [name for name in crash.names if name != "Exception"]
        is_named = re.search(rf"\b(?:{'|'.join(map(re.escape, names or crash.names))})\b", text)
        return bool(is_named or _UNNAMED_ERROR.search(self.function.docstring))

    def _is_far_fetched(self, name: str, call: Call) -> bool:
        value, default = call.arguments[name], call.exploration.parameters.defaults.get(name)
        if is_negative(value) and not self.ranges[name].has_floor:
            return True
        # A default such as "\n" or "-" shows a mark, which nobody means to be empty.
        if value == "" and isinstance(default, str) and default and not default.isalnum():
            return True
        return name in self._formatted and not self._has_worked(name, value)

    def _has_worked(self, name: str, value: object) -> bool:
        return any(call.arguments.get(name) == value for call in self._working)

    @cached_property
    def _working(self) -> list[Call]:
        return [attempt.call for attempt in self.attempts if attempt.has_returned]

    @cached_property
    def _everyday_crashes(self) -> list[tuple[Call, Crash]]:
        """The crashes of calls that differ from an example, but only by everyday values."""
        crashed = [(made.call, made.crash) for made in self.attempts if made.crash]
        return [
            (call, crash)
            for call, crash in crashed
            if call.changed and all(has_objects(call.arguments[name]) for name in call.edges)
        ]

    @cached_property
    def _formatted(self) -> set[str]:
        """The parameters that take some texts or keys and not others, such as a date."""
        return {
            name
            for call, _ in self._everyday_crashes
            for name in call.changed
            if _has_text(call.arguments[name]) and not self._has_worked(name, call.arguments[name])
        }


def size_of(call: Call) -> tuple[object, ...]:
    """Order calls by how easy they are to take in. With one zero, not three, the culprit shows."""
    values = call.arguments
    zeros = sum(not x or (name in call.edges and has_objects(x)) for name, x in values.items())
    effort = len(call.guessed), len(call.start.setup), len(call.code), len(call.changed)
    return *effort, zeros, _weight([*values.values()]), call.code


def _weight(value: object) -> float:
    return sum(abs(leaf) for leaf in leaves(value) if isinstance(leaf, int | float))


def _has_text(value: object) -> bool:
    """Whether it is or holds text. Of a mapping, the keys count."""
    if isinstance(value, list | tuple | set | dict):
        return any(map(_has_text, value))
    return isinstance(value, str | bytes)
