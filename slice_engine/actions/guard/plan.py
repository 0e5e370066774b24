"""Decide which conditions get a guard, and account for every one that does not."""

from collections.abc import Iterator
from dataclasses import dataclass

from slice_engine.actions.guard.model_writer import write_assertions
from slice_engine.base.settings import Settings
from slice_engine.base.wording import one_line
from slice_engine.contract.conditions import Condition
from slice_engine.contract.words import to_words
from slice_engine.decision.decide import State, decide_for_new_body, decide_on, guard_position
from slice_engine.emit.guard import Dropped, Guard
from slice_engine.readers.contract import Contract
from slice_engine.readers.docstring.model_reading import ModelReading
from slice_engine.runtime.models.protocol import Models
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace


@dataclass(frozen=True)
class Draft:
    """The guards that one function needs. It is plain data, so another process can write them."""

    missing: tuple[Condition, ...]
    dropped: tuple[Dropped, ...]
    unread: tuple[str, ...]
    enforced: tuple[str, ...]
    position: int
    """How many statements of the body the guards must follow."""
    guards: tuple[Guard, ...] = ()


def draft_for(
    reading: ModelReading,
    module: Module,
    function: Function,
    settings: Settings,
    models: Models,
    workspace: Workspace,
    replaced: Function | None = None,
) -> Draft:
    """If the body has just been generated, `replaced` is the function as it was."""
    spec, routine = reading.specification, workspace.routine(module, function)
    conditions, dropped = list(spec.conditions), list(omissions(reading))
    if reading.statements:
        asserted, unwritten = write_assertions(models.model(settings), reading, module, function)
        conditions += asserted
        dropped += unwritten
    contract = Contract.of(conditions, spec, function)
    if replaced:
        has_callers = not replaced.is_stub
        decisions = decide_for_new_body(
            workspace, routine, contract.documented, has_callers=has_callers
        )
    else:
        decisions = decide_on(workspace, routine, contract)
    missing, enforced = [], []
    for decision in decisions:
        if decision.is_to_guard(settings.stated_only):
            missing.append(decision.condition)
        elif decision.state is State.ENFORCED:
            enforced.append(to_words(decision.condition))
        else:
            reason = decision.reason_with_line or "it is only described, and stated-only is set"
            dropped.append(Dropped(to_words(decision.condition), reason))
    position = guard_position(workspace, routine) if missing and not replaced else 0
    unread = tuple(span.of(spec.text) for span in spec.unread)
    return Draft(tuple(missing), tuple(dropped), unread, tuple(enforced), position)


def omissions(reading: ModelReading) -> Iterator[Dropped]:
    """Yield the conditions that were read from the docstring and then ruled out."""
    spec = reading.specification
    for conflict in spec.conflicts:
        yield Dropped(to_words(conflict.condition), conflict.reason)
    for item in spec.cancelled:
        sentence = one_line(item.by.of(spec.text), 70)
        yield Dropped(to_words(item.condition), f'it is taken back by "{sentence}"')
    for text in reading.invented:
        yield Dropped(text, "the model listed it, but the docstring does not say it")
