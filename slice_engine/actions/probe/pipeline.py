"""Probe one function: choose calls, make them, and shrink and confirm those that show a fault."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from slice_engine.actions.probe.attempts import Attempt, Stop, attempt
from slice_engine.actions.probe.counterexamples import counterexample
from slice_engine.actions.probe.faults import Evidence, size_of
from slice_engine.actions.probe.plan import exploration_for
from slice_engine.actions.probe.promises import promises_of
from slice_engine.actions.probe.report import Counterexample, Obstacle, Report
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.settings import Code, Settings
from slice_engine.base.wording import listed, one_line
from slice_engine.checks.finding import is_silenced
from slice_engine.readers.promises.reading import promise_words
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.witnesses.exploration import Exploration
from slice_engine.witnesses.starts import Call
from slice_engine.workspace.workspace import Workspace

_CALLS_PER_SECOND = 100
_MOST_ROUNDS = 4
_Run = Callable[[Sequence[Call]], list[Attempt]]


def probe(module: Module, function: Function, settings: Settings, workspace: Workspace) -> Report:
    if function.is_stub or function.is_declaration or not function.block.is_intact:
        return Report(obstacle=Obstacle.NO_BODY)
    exploration, promises = exploration_for(module, function, workspace), promises_of(function)
    report = partial(Report, promises=tuple(map(promise_words, promises.conditions)))
    calls = exploration.calls(max(int(settings.probe_seconds * _CALLS_PER_SECOND), 10))
    if not any(call.changed for call in calls):
        obstacle, names = _why_no_calls(exploration)
        return report(obstacle=obstacle, detail=listed(names) if names else "")
    run = partial(attempt, module, function, settings=settings)
    try:
        attempts = run(calls)
    except SetupError:
        raise
    except SliceError as error:
        cause = one_line(str(error).removeprefix("the module did not load: "), 200)
        return report(obstacle=Obstacle.NOT_LOADED, detail=cause)
    stops = [made.stopped for made in attempts]
    if Stop.EFFECTS in stops:
        return report(obstacle=Obstacle.EFFECTS)
    if not any(made.has_returned for made in attempts):
        first = attempts[0]
        detail = f"{first.call.code} raised {first.crash.heading}" if first.crash else ""
        return report(obstacle=Obstacle.NEVER_RETURNED, detail=detail)

    evidence = _shrunk(Evidence(function, exploration.ranges, promises, attempts), exploration, run)
    by_place: dict[object, Counterexample] = {}
    for fault, smallest in evidence.smallest().items():
        # It must fail alone in a new process too, as it will be when it is pasted.
        if fault not in evidence.faults_in(run([smallest.call])[0]):
            continue
        found = counterexample(fault, smallest, module, function)
        spans = [found.span, *function.header_spans]
        if not (found.code in settings.ignore or is_silenced(module.lines, spans, found.code)):
            # One sentence may make several promises, and one line is one fault however it fails.
            is_promise = found.code is Code.BROKEN_PROMISE
            by_place.setdefault(found.message if is_promise else found.span, found)
    return report(
        calls=sum(stop not in (Stop.BUDGET, Stop.CLOCK) for stop in stops),
        counterexamples=tuple(sorted(by_place.values(), key=lambda found: found.span)),
        is_cut_short=Stop.CLOCK in stops,
    )


def _why_no_calls(exploration: Exploration) -> tuple[Obstacle, Sequence[str]]:
    """Return the obstacle, and the parameters that it concerns."""
    inputs, typed = exploration.inputs, exploration.typed
    if not inputs.values:
        return Obstacle.NO_INPUT, ()
    if not (exploration.examples or exploration.bare):
        return Obstacle.UNREACHABLE, ()
    needed = [] if exploration.examples else inputs.required
    suspects = [name for name in needed if name not in exploration.ranges] or typed
    if untyped := [name for name in suspects or inputs.values if name not in typed]:
        return Obstacle.UNTYPED, untyped
    unread = [name for name in suspects if name in exploration.held]
    return Obstacle.UNREAD if unread else Obstacle.NO_VALID_INPUT, unread


def _shrunk(evidence: Evidence, exploration: Exploration, run: _Run) -> Evidence:
    for _ in range(_MOST_ROUNDS):
        tried = {made.call.code for made in evidence.attempts}
        smaller = {
            call.code: call
            for failed in evidence.smallest().values()
            for call in exploration.neighbours(failed.call)
            if size_of(call) < size_of(failed.call)
            and call.code not in tried
            and exploration.allows(call)
        }
        if not smaller:
            break
        evidence = replace(evidence, attempts=[*evidence.attempts, *run([*smaller.values()])])
    return evidence
