"""The checks that a function's docstring does not mention."""

from collections.abc import Iterator, Sequence

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.implication import follows_from, meaning, satisfy
from slice_engine.contract.tidying import is_too_complex
from slice_engine.decision.decide import mismatches
from slice_engine.decision.documenting.mentions import may_mention
from slice_engine.decision.documenting.visibility import is_met_by_callers
from slice_engine.decision.enforcement.evidence import integers_of
from slice_engine.decision.faults.dead_guards import dead_guards
from slice_engine.decision.tracing.checked import Checked, readable_checks
from slice_engine.decision.tracing.trace import Check, Source
from slice_engine.decision.tracing.tracer import Reach
from slice_engine.readers.contract import Contract
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace


def undocumented(workspace: Workspace, routine: Routine) -> Iterator[Checked]:
    """Yield the checks of its own body, and of the helpers that it calls in order to check."""
    contract = routine.contract
    found = readable_checks(workspace, routine, Reach.VALIDATORS)
    own = [
        Checked(condition, check)
        for condition, check in found
        if check.source is Source.CODE and check.is_meant and check.is_final
    ]
    if not own:
        return
    said = [*contract.conditions, *(condition for condition, _ in contract.ruled_out())]
    said += [condition for condition, check in found if check.source is Source.ANNOTATION]
    for checked in own:
        condition, check = checked
        if any("." in name or name.startswith("_") for name in condition.parameters):
            continue  # Callers pass neither an attribute nor a private parameter.
        if check.error.name.rpartition(".")[2].startswith("_"):
            continue  # A private exception is a signal to the module's own code.
        if condition.parameter in contract.types and _is_about_kind(condition):
            continue
        if may_mention(contract.spec, condition) or follows(condition, said, contract):
            continue
        if (
            not is_too_complex(condition)
            and satisfy(c.Not(meaning(condition))).is_possible is False
        ):
            continue  # Earlier tests already rule out everything that the check refuses.
        is_met = is_met_by_callers(workspace, routine, checked)
        if is_met and not _is_faulty(workspace, check, routine):
            yield checked


def follows(condition: Condition, said: Sequence[Condition], contract: Contract) -> bool:
    """Whether a condition follows from others, or may do so."""
    if is_too_complex(condition):
        return False
    integers = integers_of(contract, condition)
    return follows_from(said, condition, [condition.parameter], integers) is not False


def _is_faulty(workspace: Workspace, check: Check, routine: Routine) -> bool:
    """Whether a check is dead or differs from the docstring, and so has a warning already."""
    flaws = dead_guards(workspace, (routine, *check.helpers)[-1])
    disputed = (decision.place for decision in mismatches(workspace, routine))
    return any(flaw.span == check.place.within for flaw in flaws) or check.place in disputed


def _is_about_kind(condition: Condition) -> bool:
    kinds = c.AnyOf | c.Not | c.Of | c.IsType | c.InstanceOf | c.IsNone
    whole = c.MultipleOf(c.Constant(1))
    is_coercion = condition.predicate == whole and condition.when is not None  # 2.0 passes for 2.
    return is_coercion or all(isinstance(part, kinds) for part in c.walk(condition.predicate))
