"""Decide which conditions get a guard, and account for every one that does not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from slice_engine.base.wording import one_line
from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import holds
from slice_engine.contract.words import to_words
from slice_engine.decision.audit import UNKNOWN_DEFAULT, Status, allowing_defaults, audit
from slice_engine.decision.callers import possible_violations
from slice_engine.emit.guard import Dropped
from slice_engine.readers.docstring.model_reading import ModelReading
from slice_engine.readers.docstring.specification import Specification
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module


@dataclass(frozen=True)
class Plan:
    missing: tuple[Condition, ...]
    enforced: tuple[str, ...]
    left: tuple[Dropped, ...]
    position: int
    needs_running: bool
    """Whether some example's input can be known only by running it."""


def plan_for_new(
    conditions: Sequence[Condition], module: Module, function: Function, *, is_rewrite: bool
) -> tuple[list[Condition], list[Dropped]]:
    """Unlike a stub, a function that is rewritten has callers that work."""
    broken = _broken_by_callers(module, function) if is_rewrite else {}
    kept, left = [], []
    for condition in conditions:
        if condition.rule in broken:
            left.append(Dropped(to_words(condition), broken[condition.rule]))
        elif adapted := allowing_defaults(condition, module, function):
            kept.append(adapted)
        else:
            left.append(Dropped(to_words(condition), UNKNOWN_DEFAULT))
    return kept, left


def plan_for_existing(
    conditions: Sequence[Condition], spec: Specification, module: Module, function: Function
) -> Plan:
    report = audit(conditions, spec.facts, module, function)
    broken = _broken_by_callers(module, function) if report.missing else {}
    missing, enforced, left = [], [], []
    for verdict in report.verdicts:
        words = to_words(verdict.condition)
        reason = broken.get(verdict.condition.rule)
        if verdict.status is Status.ENFORCED:
            enforced.append(words)
        elif verdict.status is Status.LEFT:
            left.append(Dropped(words, verdict.reason))
        elif reason:
            left.append(Dropped(words, reason))
        else:
            missing.append(verdict.condition)
    working = [example for example in spec.examples if not example.expects_exception]
    is_decided = any(example.calls for example in working) and all(
        holds(condition, call) for condition in missing for e in working for call in e.calls
    )
    return Plan(tuple(missing), tuple(enforced), tuple(left), report.position, not is_decided)


def _broken_by_callers(module: Module, function: Function) -> dict[object, str]:
    """For each rule that some call breaks, say which call a guard would stop."""
    reasons: dict[object, str] = {}
    for caller, call, _, condition in possible_violations(module, function):
        place = f" in {caller.path.name}" if caller.path and caller is not module else ""
        reasons.setdefault(
            condition.rule, f"it would stop the call {one_line(call.of(caller.text), 60)}{place}"
        )
    return reasons


def omissions(reading: ModelReading) -> Iterator[Dropped]:
    """Yield what stage 1 read and then set aside."""
    spec = reading.specification
    for conflict in spec.conflicts:
        yield Dropped(to_words(conflict.condition), conflict.reason)
    for item in spec.cancelled:
        yield Dropped(
            to_words(item.condition), f'it is taken back by "{one_line(item.by.of(spec.text), 70)}"'
        )
    for text in reading.invented:
        yield Dropped(text, "the model listed it, but the docstring does not say it")
