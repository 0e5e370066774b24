"""Probe one function: choose calls, make them, and shrink and confirm those that show a fault."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from slice_engine.actions.probe.attempts import Attempt, Stop, attempt, promised_type
from slice_engine.actions.probe.counterexamples import counterexample
from slice_engine.actions.probe.faults import FaultFinder, size_of
from slice_engine.actions.probe.promises import promises_of
from slice_engine.actions.probe.report import Counterexample, Obstacle, ProbeReport
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.settings import Code, Settings
from slice_engine.base.wording import listed, one_line
from slice_engine.checks.finding import is_silenced
from slice_engine.readers.promises.reading import promise_words
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.witnesses.calls import RECEIVER
from slice_engine.witnesses.exploration import Call, Exploration
from slice_engine.witnesses.inputs import exploration_for
from slice_engine.witnesses.values import ANYTHING
from slice_engine.workspace.workspace import Workspace

_CALLS_PER_SECOND = 100
_MOST_ROUNDS = 4
_Run = Callable[[Sequence[Call]], list[Attempt]]


def probe(
    module: Module, function: Function, settings: Settings, workspace: Workspace
) -> ProbeReport:
    if function.is_stub or function.is_declaration or not function.block.is_intact:
        return ProbeReport(obstacle=Obstacle.NO_BODY)
    exploration, promises = exploration_for(module, function, workspace), promises_of(function)
    words = [*map(promise_words, promises.conditions)]
    words += [f"the result must be {returns}"] if (returns := promised_type(function)) else []
    report = partial(ProbeReport, promises=tuple(words))
    is_nested = not all(scope.is_class for scope in function.scopes)
    if is_nested and not exploration.written:
        return report(obstacle=Obstacle.UNREACHABLE)
    if not exploration.ranges:
        return report(obstacle=Obstacle.NO_INPUT)
    most = max(int(settings.probe_seconds * _CALLS_PER_SECOND), 10)
    calls = exploration.calls(most)
    obstacle, names = _lack_of_knowledge(exploration)
    lacking = report(
        obstacle=obstacle or Obstacle.NO_VALID_INPUT, detail=listed(names) if names else ""
    )
    if not calls or _knows_nothing(exploration):
        return lacking
    run = partial(attempt, module, function, settings=settings)
    try:
        attempts = _around_a_working_call(run(calls), exploration, run, most)
    except SetupError:
        raise
    except SliceError as error:
        cause = one_line(str(error).removeprefix("the module did not load: "), 200)
        return report(obstacle=Obstacle.NOT_LOADED, detail=cause)
    stops = [made.stopped for made in attempts]
    working = [made.call for made in attempts if made.has_returned]
    if stops.count(Stop.EFFECTS) > len(working):
        return report(obstacle=Obstacle.EFFECTS)
    if not working:
        first = attempts[0]
        detail = f"{first.call.code} raised {first.crash.heading}" if first.crash else ""
        return lacking if obstacle else report(obstacle=Obstacle.NEVER_RETURNED, detail=detail)

    finder = _shrunk(
        FaultFinder(function, exploration.ranges, promises, attempts), exploration, run
    )
    by_place: dict[object, Counterexample] = {}
    for fault, smallest in finder.smallest().items():
        # It must fail alone in a new process too, as it will be when it is pasted.
        if fault not in finder.faults_in(run([smallest.call])[0]):
            continue
        found = counterexample(fault, smallest, module, function)
        spans = [found.span, *function.header_spans]
        if not (found.code in settings.ignore or is_silenced(module.lines, spans, found.code)):
            # One sentence may make several promises, and one line is one fault however it fails.
            is_promise = found.code is Code.BROKEN_PROMISE
            by_place.setdefault(found.message if is_promise else found.span, found)
    fewest_guesses = min((call.guessed for call in working), key=len)
    return report(
        calls=sum(stop not in (Stop.BUDGET, Stop.CLOCK) for stop in stops),
        counterexamples=tuple(sorted(by_place.values(), key=lambda found: found.span)),
        is_cut_short=Stop.CLOCK in stops,
        guessed=tuple("self" if name == RECEIVER else name for name in fewest_guesses),
    )


def _lack_of_knowledge(exploration: Exploration) -> tuple[Obstacle | None, Sequence[str]]:
    """Return what may keep calls from working, and the parameters that it concerns."""
    ranges = exploration.ranges
    needed = exploration.parameters.required or [name for name in ranges if name != RECEIVER]
    if untyped := [name for name in needed if not _has_type(exploration, name)]:
        return Obstacle.UNTYPED, untyped
    unread = [name for name in needed if name in exploration.held]
    return Obstacle.UNREAD if unread else None, unread


def _knows_nothing(exploration: Exploration) -> bool:
    """With no sign of any argument's type, a call shows nothing, whether it returns or fails."""
    is_blank = (
        own.guesses in (ANYTHING.guesses, (None,)) and not _has_type(exploration, name)
        for name, own in exploration.ranges.items()
        if name != RECEIVER
    )
    return not (exploration.written or exploration.receivers) and all(is_blank)


def _has_type(exploration: Exploration, name: str) -> bool:
    declared = exploration.parameters.values[name]
    return (
        bool(declared.all or declared.guesses) or name in exploration.parameters.signature.starred
    )


def _around_a_working_call(
    attempts: list[Attempt], exploration: Exploration, run: _Run, most: int
) -> list[Attempt]:
    """Start again from a call that has returned, if those that were varied have not."""
    if not any(made.has_returned or made.stopped is Stop.EFFECTS for made in attempts):
        attempts = attempts + run(exploration.last_resorts(most // 5))
    working = [made.call for made in attempts if made.has_returned]
    if not working or any(
        base.source == call.source for base in exploration.bases for call in working
    ):
        return attempts
    best = min(working, key=lambda call: (len(call.edges), len(call.guessed)))
    tried = {made.call.source for made in attempts}
    calls = [call for call in exploration.calls(most, [best]) if call.source not in tried]
    return [*attempts, *run(calls)] if calls else attempts


def _shrunk(finder: FaultFinder, exploration: Exploration, run: _Run) -> FaultFinder:
    for _ in range(_MOST_ROUNDS):
        tried = {made.call.code for made in finder.attempts}
        smaller = {
            call.code: call
            for failed in finder.smallest().values()
            for call in exploration.neighbours(failed.call)
            if size_of(call) < size_of(failed.call) and call.code not in tried
        }
        if not smaller:
            break
        finder = replace(finder, attempts=[*finder.attempts, *run([*smaller.values()])])
    return finder
