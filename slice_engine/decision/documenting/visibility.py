"""Whether a check, as it was read, is what a caller meets. Where that is not known, the answer is no."""

from slice_engine.contract import conditions as c
from slice_engine.contract.qualities import TRUTHY
from slice_engine.decision.tracing.checked import Checked
from slice_engine.decision.tracing.decorators import (
    KEEP_ARGUMENTS,
    KEEP_CALLS,
    decorators_of,
    is_rewrapped,
)
from slice_engine.decision.tracing.refusals import trace_of
from slice_engine.decision.tracing.tracer import Reach
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace

_OF_CONTENTS = (c.Of, c.Contains, c.MemberOf, c.HasShape, c.SameShape)


def is_met_by_callers(workspace: Workspace, routine: Routine, checked: Checked) -> bool:
    condition, check = checked
    trace = trace_of(workspace, routine, Reach.VALIDATORS)
    # `mode.lower() in ("a", "b")` also takes "A", which no list of choices says.
    has_choices = any(
        isinstance(getattr(operand, "value", None), str)
        for operand in c.operands(c.AllOf((condition.predicate, condition.when or c.ANYTHING)))
    )
    # A call such as `pad(items)` may change what a later check sees.
    parts = c.walk(condition.predicate)
    escapes = trace.about(frozenset(condition.parameters)).escapes
    is_exposed = any(part == TRUTHY or isinstance(part, _OF_CONTENTS) for part in parts) and any(
        escape.entry.within < check.entry.within for escape in escapes
    )
    may_be_caught = decorators_of(routine, but=KEEP_CALLS) != decorators_of(
        routine, but=KEEP_ARGUMENTS
    )
    return not (
        (check.is_case_blind and has_choices)
        or is_exposed
        or may_be_caught
        or trace.changed_by is not None
        or is_rewrapped(routine)
        or not routine.contract.converted.isdisjoint(condition.parameters)
    )
