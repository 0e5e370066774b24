"""The checks that a function's docstring does not mention."""

import re
from collections.abc import Iterator, Sequence

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.implication import meaning, satisfy
from slice_engine.decision.checked import Checked, checked_conditions, for_readers
from slice_engine.decision.dead_guards import dead_guards
from slice_engine.decision.decide import decide
from slice_engine.decision.evidence import integers_of
from slice_engine.decision.trace import Check, Source
from slice_engine.decision.tracer import Reach
from slice_engine.decision.visibility import is_met_by_callers
from slice_engine.readers.contract import Contract
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace


def undocumented(workspace: Workspace, routine: Routine) -> Iterator[Checked]:
    """Yield the checks of its own body, and of the helpers that it calls in order to check."""
    contract = routine.contract
    found = checked_conditions(workspace, routine, Reach.VALIDATORS)
    checked = [it for it in found if it.check.is_meant]
    if not any(it.source is Source.CODE for it in checked):
        return
    said = [*contract.conditions, *(condition for condition, _ in contract.ruled_out())]
    said += [it.condition for it in checked if it.source is Source.ANNOTATION]
    disputed = {it.mismatch.check.place for it in decide(workspace, routine) if it.mismatch}
    for condition, check in checked:
        if check.source is not Source.CODE or check.place in disputed or not check.is_final:
            continue
        if satisfy(c.Not(meaning(condition))).is_possible is False:
            continue  # The way to it rules out all that it refuses.
        if _is_dead(workspace, check, routine) or any("." in it for it in condition.parameters):
            continue
        readable = for_readers(condition, contract)
        if condition.parameter in contract.types and _is_about_kind(condition):
            continue
        if _follows(readable, said, contract) or _is_mentioned(condition, contract):
            continue
        if is_met_by_callers(workspace, routine, Checked(condition, check)):
            yield Checked(readable, check)


def follows_from_docstring(condition: Condition, contract: Contract) -> bool:
    return _follows(for_readers(condition, contract), contract.conditions, contract)


def _is_dead(workspace: Workspace, check: Check, routine: Routine) -> bool:
    flaws = dead_guards(workspace, (routine, *check.helpers)[-1])
    return any(it.span == check.place.within for it in flaws)


def _is_about_kind(condition: Condition) -> bool:
    parts = c.walk(condition.predicate)
    return all(
        isinstance(it, c.AnyOf | c.Not | c.Of | c.IsType | c.InstanceOf | c.IsNone) for it in parts
    )


def _follows(condition: Condition, said: Sequence[Condition], contract: Contract) -> bool:
    names = set(condition.parameters)
    premises = [meaning(it) for it in said if not names.isdisjoint(it.parameters)]
    if not premises:
        return False
    given = c.ANYTHING if condition.is_about_presence else c.About(condition.parameter, c.GIVEN)
    question = c.AllOf((given, c.Not(meaning(condition)), *premises))
    return not satisfy(question, integers_of(contract, condition)).is_possible


def _is_mentioned(condition: Condition, contract: Contract) -> bool:
    """Whether words that we could not read may say it."""
    spec = contract.spec
    read = [condition.span for condition in contract.conditions]
    entries = [entry.span for entry in spec.raises if not any(map(entry.span.overlaps, read))]
    words = (
        word for span in (*spec.unread, *entries) for word in re.findall(r"\w+", span.of(spec.text))
    )
    if not {*condition.parameters}.isdisjoint(words):
        return True
    if isinstance(condition.predicate, c.OneOf):
        text = spec.text
        choices = [str(it.value).rpartition(".")[2] for it in condition.predicate.choices]
        return all(re.search(rf"(?<!\w){re.escape(it)}(?!\w)", text) for it in choices)
    return False
