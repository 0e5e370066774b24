"""Send calls to the harness in the sandbox, and read what it answers."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from slice_engine.base.errors import SliceError
from slice_engine.base.settings import Settings
from slice_engine.runtime.sandbox.identity import identify, is_saved, may_be_imported
from slice_engine.runtime.sandbox.inside.session import HELPER, STOP_EFFECTS
from slice_engine.runtime.sandbox.program import program_for
from slice_engine.runtime.sandbox.run import run_program
from slice_engine.runtime.sandbox.snippets import Mode, Snippet, SnippetOutcome
from slice_engine.syntax.function import BUILDERS, Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import UNKNOWN, literal_value, parse_expression
from slice_engine.witnesses.exploration import Call

_HARNESS = Path(__file__).with_name("harness.py")
_LINES_PER_SECOND = 300_000  # About a fifth of what a slow machine runs while it counts them.
_KEEPING_THE_RESULT = frozenset(
    "staticmethod classmethod property cached_property cache lru_cache override final".split()
)


class Stop(StrEnum):
    EFFECTS = "effects"
    LONG = "long"
    BUDGET = "budget"
    CLOCK = "clock"
    OTHER = "other"


class Symptom(NamedTuple):
    """What crashes with one cause have in common."""

    exception: str
    line: int


@dataclass(frozen=True)
class Crash:
    names: Sequence[str]
    """The exception's class, then its bases."""
    heading: str
    """The class as a traceback spells it."""
    message: str
    lines: Sequence[int]
    """The lines of the module that it passed through, outermost first."""
    is_accident: bool
    """Whether it came from within the function, from no `raise` and no helper that documents it."""

    @property
    def symptom(self) -> Symptom:
        return Symptom(self.heading, self.lines[-1] if self.lines else 0)


@dataclass(frozen=True)
class Attempt:
    call: Call
    stopped: Stop | None = None
    crash: Crash | None = None
    form: str = "{}"
    """What goes around the call to draw the result out of an iterator or a coroutine."""
    shown: str = ""
    value: object = UNKNOWN
    length: int | None = None
    """The size of a collection whose items no literal can spell."""
    wrong_type: str = ""
    """The result's class, if the return annotation does not allow it."""

    @property
    def has_returned(self) -> bool:
        return not (self.stopped or self.crash)


def promised_type(function: Function) -> str:
    """Return the return annotation, unless a decorator may put something else in the result's place."""
    is_plain = function.decorators <= _KEEPING_THE_RESULT and function.name not in BUILDERS
    return ast.unparse(function.node.returns) if function.node.returns and is_plain else ""


def attempt(
    module: Module, function: Function, calls: Sequence[Call], settings: Settings
) -> list[Attempt]:
    """Make the calls in order, in one fresh process."""
    seconds = settings.probe_seconds
    lines = int(seconds * _LINES_PER_SECOND)
    arguments = f"*{(function.name, promised_type(function), lines, seconds)!r}, {STOP_EFFECTS}"
    harness = f"{HELPER}({str(_HARNESS)!r})['Harness']"
    setups = ["\n".join(call.setup) for call in calls]
    snippets = [Snippet(Mode.SETUP, f"_slice_probe = {harness}(globals(), {arguments})")]
    for setup, call in zip(setups, calls, strict=True):
        snippets.append(Snippet(Mode.OBSERVE, f"_slice_probe({setup!r}, {call.code!r})"))
    needed = {settings.example_setup, *setups, *(call.code for call in calls)}
    program = program_for(module, function, needed)
    hurried = replace(settings, example_timeout=max(seconds, 2))
    # A module in a package is no script, so all of it may run.
    is_imported = (
        bool(identify(module.path).package) and may_be_imported(module) and is_saved(module)
    )
    loaded, *outcomes = run_program(
        program, snippets, hurried, module.path, give_up=True, is_imported=is_imported
    )
    if not loaded.passed:
        raise SliceError(loaded.actual)
    return list(map(_read, calls, outcomes))


def _read(call: Call, outcome: SnippetOutcome) -> Attempt:
    if not outcome.passed:
        return Attempt(call, Stop.CLOCK)
    report: Any = literal_value(parse_expression(outcome.actual))
    if not isinstance(report, dict):
        return Attempt(call, Stop.OTHER)
    if "stopped" in report:
        return Attempt(call, Stop(report["stopped"]))
    crash = report.pop("crash", None)
    return Attempt(call, crash=crash and Crash(**crash), **report)
