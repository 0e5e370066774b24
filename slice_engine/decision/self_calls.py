"""Whether a function's calls to itself keep its own contract. If not, a guard would break it."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import holds
from slice_engine.contract.facts import Facts, Shape
from slice_engine.contract.samples import numbers_around
from slice_engine.decision.binding import Frame
from slice_engine.readers.code import formulas as f
from slice_engine.readers.code.body import Handover
from slice_engine.readers.code.formulas import Formula, Passed
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.workspace.parts import Routine
from slice_engine.workspace.workspace import Workspace

_MOST_TRIALS = 2000
_CONTAINERS: dict[Shape, list[object]] = {
    Shape.TEXT: ["", "a", "1", "ab", "aa", "12", "aba", "abcd"],
    Shape.ITEMS: [(), (1,), (2, 1), (1, 2), (1, 2, 3), ("a",), ("a", "b"), ((1,), (2,)), ((1, 2),)],
}


def breaking_self_call(
    workspace: Workspace,
    routine: Routine,
    condition: Condition,
    contract: Sequence[Condition],
    facts: Facts,
) -> Handover | None:
    """Try small valid inputs. An argument that cannot be worked out is taken to break it."""
    frame = Frame(workspace, routine.file)
    for call in routine.contract.details.body.handovers if routine.contract else ():
        if call.name != routine.definition.called_as and call.name != routine.definition.name:
            continue
        callee = workspace.resolver.callee(routine.file, call.callee)
        if not callee or callee.routine is not routine:
            continue
        keywords = {name: frame.bound(it) for name, it in call.keywords}
        arguments = list(map(frame.bound, call.arguments))
        inner = frame.enter(callee, arguments, keywords, call.spread is not None)
        passed = {name: inner.bound(Passed(name)) for name in condition.parameters}
        is_unchanged = all(it == Passed(name) for name, it in passed.items() if "." not in name)
        tests = [
            frame.bound(it.operands[0] if type(it) is f.Apply and it.operator == f.PAST else it)
            for it in call.path
        ]
        if not is_unchanged and _may_break(condition, passed, tests, contract, facts):
            return call
    return None


def _may_break(
    condition: Condition,
    passed: dict[str, Formula],
    tests: list[Formula],
    contract: Sequence[Condition],
    facts: Facts,
) -> bool:
    used = f.parameters_in(*passed.values(), *tests) | set(passed)
    is_reached = False
    for values in _inputs([name for name in facts.names if name in used], contract, facts):
        if all(_value(test, values) for test in tests):
            is_reached = True
            arguments = {name: _value(it, values) for name, it in passed.items()}
            if UNKNOWN in arguments.values() or not holds(condition, arguments):
                return True
    return not is_reached


def _value(formula: Formula, values: dict[str, object]) -> object:
    def leaf(part: Formula) -> Formula:
        return f.formula_of(values.get(part.name, UNKNOWN)) if type(part) is Passed else part

    return f.value_of(f.substituted(formula, leaf))


def _inputs(
    names: list[str], contract: Sequence[Condition], facts: Facts
) -> Iterator[dict[str, object]]:
    numbers: list[object] = [
        n for n in numbers_around(c.predicate for c in contract) if n == int(n)
    ]
    numbers = list(dict.fromkeys([*numbers, 3, 4, 5, 9, 10, 11]))
    pools = [
        [
            value
            for value in _CONTAINERS.get(facts[name].shape, numbers)
            if _is_valid({name: value}, contract)
        ]
        for name in names
    ]
    trials = (
        dict(zip(names, values, strict=True)) for values in islice(product(*pools), _MOST_TRIALS)
    )
    return (values for values in trials if _is_valid(values, contract))


def _is_valid(values: dict[str, object], contract: Sequence[Condition]) -> bool:
    return all(holds(condition, values) is not False for condition in contract)
