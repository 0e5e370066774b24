"""Decide which conditions get a guard, and account for every one that does not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from slice_engine.base.settings import Settings
from slice_engine.base.wording import one_line
from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import holds
from slice_engine.contract.words import to_words
from slice_engine.decision.decide import (
    Decision,
    State,
    decide_for_new_body,
    decide_on,
    guard_position,
)
from slice_engine.emit.guard import Dropped
from slice_engine.readers.contract import contract_with
from slice_engine.readers.docstring.model_reading import ModelReading
from slice_engine.readers.docstring.specification import Specification
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace


@dataclass(frozen=True)
class Plan:
    missing: tuple[Condition, ...]
    enforced: tuple[str, ...]
    left: tuple[Dropped, ...]
    position: int
    needs_running: bool
    """Whether some example's input can be known only by running it."""


def plan_for_new(
    conditions: Sequence[Condition],
    spec: Specification,
    module: Module,
    function: Function,
    settings: Settings,
    workspace: Workspace,
    *,
    is_rewrite: bool,
) -> tuple[list[Condition], list[Dropped]]:
    routine = workspace.routine(module, function)
    documented = contract_with(conditions, spec, function, routine.contract).documented
    decisions = decide_for_new_body(workspace, routine, documented, has_callers=is_rewrite)
    return _sorted_out(decisions, settings)


def plan_for_existing(
    conditions: Sequence[Condition],
    spec: Specification,
    module: Module,
    function: Function,
    settings: Settings,
    workspace: Workspace,
) -> Plan:
    routine = workspace.routine(module, function)
    contract = contract_with(conditions, spec, function, routine.contract)
    decisions = decide_on(workspace, routine, contract)
    missing, left = _sorted_out(decisions, settings)
    enforced = [to_words(it.condition) for it in decisions if it.state is State.ENFORCED]
    working = [example for example in spec.examples if not example.expects_exception]
    is_decided = any(example.calls for example in working) and all(
        holds(condition, call) for condition in missing for e in working for call in e.calls
    )
    position = guard_position(workspace, routine, contract) if missing else 0
    return Plan(tuple(missing), tuple(enforced), tuple(left), position, not is_decided)


def _sorted_out(
    decisions: Sequence[Decision], settings: Settings
) -> tuple[list[Condition], list[Dropped]]:
    missing, left = [], []
    for it in decisions:
        if it.is_to_guard(settings.stated_only):
            missing.append(it.condition)
        elif it.state is not State.ENFORCED:
            reason = it.reason_with_line or "it is only described, and stated-only is set"
            left.append(Dropped(to_words(it.condition), reason))
    return missing, left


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
