"""Probe one function: choose calls, make them, and shrink and confirm those that show a fault."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from slice_engine.actions.probe.attempts import Attempt, Stop, attempt
from slice_engine.actions.probe.calls import Call
from slice_engine.actions.probe.counterexamples import counterexample
from slice_engine.actions.probe.faults import Evidence, size_of
from slice_engine.actions.probe.inputs import Inputs
from slice_engine.actions.probe.plan import inputs_for
from slice_engine.actions.probe.promises import promises_of
from slice_engine.actions.probe.report import Counterexample, Obstacle, Report
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.settings import Code, Settings
from slice_engine.base.wording import listed, one_line
from slice_engine.checks.finding import is_silenced
from slice_engine.readers.promises.reading import promise_words
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace

_CALLS_PER_SECOND = 100
_MOST_ROUNDS = 4
_Run = Callable[[Sequence[Call]], list[Attempt]]


def probe(module: Module, function: Function, settings: Settings, workspace: Workspace) -> Report:
    if function.is_stub or function.is_declaration or not function.block.is_intact:
        return Report(obstacle=Obstacle.NO_BODY)
    inputs, promises = inputs_for(module, function, workspace), promises_of(function)
    report = Report(promises=tuple(map(promise_words, promises.conditions)))
    calls = inputs.calls(max(int(settings.probe_seconds * _CALLS_PER_SECOND), 10))
    if not any(call.changed for call in calls):
        return _unprobed(report, inputs, function)
    run = partial(attempt, module, function, settings=settings)
    try:
        attempts = run(calls)
    except SetupError:
        raise
    except SliceError as error:
        cause = one_line(str(error).removeprefix("the module did not load: "), 200)
        return replace(report, obstacle=Obstacle.NOT_LOADED, detail=cause)
    stops = {it.stopped for it in attempts}
    if Stop.EFFECTS in stops:
        return replace(report, obstacle=Obstacle.EFFECTS)
    if not any(it.has_returned for it in attempts):
        first = attempts[0]
        detail = f"{first.call.code} raised {first.crash.heading}" if first.crash else ""
        return replace(report, obstacle=Obstacle.NEVER_RETURNED, detail=detail)

    evidence = _shrunk(Evidence(function, inputs.ranges, promises, attempts), inputs, run)
    found = (
        counterexample(fault, it, module, function)
        for fault, it in evidence.smallest().items()
        # Alone in a new process, as it will be when it is pasted.
        if fault in evidence.faults_in(run([it.call])[0])
    )
    wanted = [it for it in found if _is_wanted(it, module, function, settings)]
    # One sentence may make several promises, and one line is one fault however it fails.
    by_place = {
        it.message if it.code is Code.BROKEN_PROMISE else it.span: it for it in wanted[::-1]
    }
    return replace(
        report,
        calls=sum(it.stopped not in (Stop.BUDGET, Stop.CLOCK) for it in attempts),
        counterexamples=tuple(sorted(by_place.values(), key=lambda it: it.span)),
        is_cut_short=Stop.CLOCK in stops,
    )


def _unprobed(report: Report, inputs: Inputs, function: Function) -> Report:
    names = function.signature.names
    if not names:
        return replace(report, obstacle=Obstacle.NO_INPUT)
    if not (inputs.examples or inputs.bare):
        return replace(report, obstacle=Obstacle.UNREACHABLE)
    lacking = [] if inputs.examples else [n for n in inputs.required if n not in inputs.ranges]
    if untyped := [n for n in lacking or (() if inputs.typed else names) if n not in inputs.typed]:
        return replace(report, obstacle=Obstacle.UNTYPED, detail=listed(untyped))
    if unread := [n for n in lacking or inputs.typed if n in inputs.held]:
        return replace(report, obstacle=Obstacle.UNREAD, detail=listed(unread))
    return replace(report, obstacle=Obstacle.NO_VALID_INPUT)


def _shrunk(evidence: Evidence, inputs: Inputs, run: _Run) -> Evidence:
    for _ in range(_MOST_ROUNDS):
        tried = {it.call.code for it in evidence.attempts}
        smaller = {
            call.code: call
            for it in evidence.smallest().values()
            for call in _neighbours(it.call, inputs)
            if size_of(call) < size_of(it.call) and call.code not in tried and inputs.allows(call)
        }
        if not smaller:
            break
        evidence = replace(evidence, attempts=[*evidence.attempts, *run([*smaller.values()])])
    return evidence


def _neighbours(call: Call, inputs: Inputs) -> Iterator[Call]:
    for name, values in inputs.ranges.items():
        given = [call.start.values[name]] if name in call.start.values else []
        yield from (call.having(**{name: value}) for value in [*given, *values.values])


def _is_wanted(
    found: Counterexample, module: Module, function: Function, settings: Settings
) -> bool:
    spans = [found.span, *function.header_spans]
    return not (found.code in settings.ignore or is_silenced(module.lines, spans, found.code))
