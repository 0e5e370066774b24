"""What happens to this value? Run a function on it, with symbols for its other arguments."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import Arguments, Truth, holds, judge
from slice_engine.contract.facts import Facts
from slice_engine.contract.kinds import Kind
from slice_engine.contract.samples import numbers_around
from slice_engine.decision.tracing.refusals import place_of, trace_of
from slice_engine.decision.tracing.trace import Trace
from slice_engine.decision.tracing.tracer import Reach, Tracer
from slice_engine.interpreter.values import (
    Instance,
    Raised,
    Value,
    as_data,
    is_plain,
    operator_of,
    symbols_in,
)
from slice_engine.readers.contract import Contract
from slice_engine.workspace.file import Location, Routine
from slice_engine.workspace.workspace import Workspace

_MOST_WITNESSES = 10
_MOST_CALLS = 150
_MOST_CANDIDATES = 2000
_TEXTS = ["other", "", "a", "1", "ab", "aa", "12", "aba", "abcd"]
_RUNS = [[], [1], [2, 1], [1, 2], [1, 2, 3], ["a"], ["a", "b"], [[1], [2]], [[1, 2]]]


class Trial(NamedTuple):
    refused_at: Location | None
    """The check that surely stops the value."""
    returns: bool
    """False also where an operation of Python's own fails on it."""
    doubts: set[Location]
    """The checks that may stop it, and the calls that were not followed."""
    has_fraction: bool


def trials_of(
    workspace: Workspace,
    routine: Routine,
    contract: Contract,
    condition: Condition,
    trace: Trace,
    integers: Collection[str],
) -> list[Trial]:
    """Try values that break a condition. Prefer those that satisfy the other conditions."""
    reach = Reach.LIBRARIES if any(escape.is_foreign for escape in trace.escapes) else Reach.PROJECT
    others = [
        own
        for own in contract.conditions
        if own != condition and own.parameter in condition.parameters
    ]
    inputs = _inputs(condition.parameters, [condition, *others], contract.facts, integers)
    verdicts = [(values, judge(condition, values)) for values in inputs]
    broken = [values for values, verdict in verdicts if verdict is Truth.BROKEN]
    by_types = defaultdict(list)
    for values in [values for values in broken if _is_valid(values, others)] or broken:
        by_types[*map(type, values.values())].append(values)
    # The nearest come first, and the farthest show a limit that lies elsewhere.
    witnesses = [values for alike in by_types.values() for values in alike[:2] + alike[2:][-2:]]
    trials = [_trial(workspace, routine, values, reach) for values in witnesses[:_MOST_WITNESSES]]
    if places := {trial.refused_at for trial in trials} - {None}:
        # A check that stops valid values too is about something else.
        valid = islice(
            (
                values
                for values, verdict in verdicts
                if verdict is Truth.HOLDS and _is_valid(values, others)
            ),
            3,
        )
        if not any(
            _trial(workspace, routine, values, reach).refused_at not in places for values in valid
        ):
            return []
    return trials


def breaking_self_call(
    workspace: Workspace, routine: Routine, contract: Contract, condition: Condition
) -> Location | None:
    """Find a recursive call that breaks a condition, by trying small valid inputs."""
    node = routine.function.node
    for call in (call for call in trace_of(workspace, routine).calls if call.callee is node):
        passed = {name: call.bound.get(name) for name in condition.parameters if "." not in name}
        if all(_is_symbol(value) and symbols_in(value) == {name} for name, value in passed.items()):
            continue
        changed = {name for name, value in call.bound.items() if not _is_symbol(value)}
        names = [
            name
            for name in contract.facts.names
            if name in {*passed, *changed, *symbols_in(*passed.values())}
        ]
        inputs = _inputs(names, contract.conditions, contract.facts, integers=names)
        valid = (values for values in inputs if _is_valid(values, contract.conditions))
        is_reached = False
        for values in islice(valid, _MOST_CALLS):
            tracer = _run(workspace, routine, values, Reach.ARGUMENTS)[0]
            for inner in (inner for inner in tracer.trace.calls if inner.entry == call.entry):
                is_reached = True
                known = {
                    name: as_data(value) for name, value in inner.bound.items() if is_plain(value)
                }
                if not holds(condition, known):
                    return call.entry
        if not is_reached:
            return call.entry
    return None


def _is_valid(values: Arguments, conditions: Sequence[Condition]) -> bool:
    return all(holds(condition, values) is not False for condition in conditions)


def _is_symbol(value: Value) -> bool:
    return operator_of(value) == "symbol"


def _trial(workspace: Workspace, routine: Routine, values: Arguments, reach: Reach) -> Trial:
    tracer, raised = _run(workspace, routine, values, reach)
    refusals = [refusal for refusal in tracer.refusals if refusal.raised.place or refusal.calls]
    doubts = {place_of(refusal).location for refusal in refusals}
    doubts |= {escape.entry for escape in tracer.trace.escapes}
    place = None
    if raised and type(raised.exception) is Instance and (raised.place or raised.is_compiled):
        stated = (place_of(refusal) for refusal in refusals if refusal.raised is raised)
        place = next(stated, raised.calls[0] if raised.calls else None)
    returns = not (raised or tracer.crashes)
    doubts |= (
        set()
        if tracer.trace.is_complete
        else {escape.entry for escape in trace_of(workspace, routine).escapes}
    )
    has_fraction = any(type(value) is float for value in values.values())
    return Trial(place.location if place else None, returns, doubts, has_fraction)


def _run(
    workspace: Workspace, routine: Routine, values: Arguments, reach: Reach
) -> tuple[Tracer, Raised | None]:
    tracer = Tracer(workspace, routine, reach)

    def as_value(data: object) -> Value:
        if isinstance(data, list):
            return tracer.heap.container(list, [*map(as_value, data)])
        return tracer.heap.container(dict, data) if isinstance(data, dict) else data

    return tracer, tracer.run({name: as_value(data) for name, data in values.items()})


def _inputs(
    names: Sequence[str], conditions: Sequence[Condition], facts: Facts, integers: Collection[str]
) -> Iterator[Arguments]:
    """Yield small values for some parameters, those near the conditions' limits first."""
    if any("." in name for name in names):  # The receiver's state is not ours to choose.
        return
    numbers = [
        *numbers_around(condition.predicate for condition in conditions),
        2.5,
        3,
        4,
        5,
        9,
        10,
        11,
    ]
    numbers = list(dict.fromkeys(numbers))
    operands = (operand for condition in conditions for operand in c.operands(condition.predicate))
    choices = [
        operand.value
        for operand in operands
        if isinstance(operand, c.Constant) and type(operand.value) is str
    ]
    pools: dict[Kind, Sequence[object]] = {
        Kind.STRING: [*_TEXTS[:1], *choices, *_TEXTS[1:]],
        Kind.COLLECTION: [*_RUNS, *([number] for number in numbers)],
        Kind.MAPPING: [{}, dict.fromkeys(choices or ["a"], 1)],
        Kind.NUMBER: numbers,
    }
    steps = {
        part.step for own in conditions for part in c.walk(own.predicate) if isinstance(part, c.Of)
    }
    pools[Kind.ANY] = pools[Kind.STRING if choices else Kind.COLLECTION if steps else Kind.NUMBER]
    pools[Kind.MIXED] = pools[Kind.ANY]
    pools[Kind.OBJECT] = pools[Kind.STRING] if choices else []  # As for a `Literal`.
    options = [
        [
            value
            for value in pools.get(facts[name].kind, ())
            if name not in integers or type(value) is not float
        ]
        for name in names
    ]
    for values in islice(product(*options), _MOST_CANDIDATES):
        yield dict(zip(names, values, strict=True))
