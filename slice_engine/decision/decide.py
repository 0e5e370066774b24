"""The one decision on each documented condition, which hover, findings and every action show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

from msgspec import structs

from slice_engine.base.limits import TOO_DEEP
from slice_engine.contract.conditions import Condition, Grade, HasShape, SizeOf, operands
from slice_engine.contract.ordering import in_guard_order
from slice_engine.decision.enforcement.evidence import Evidence
from slice_engine.decision.enforcement.mismatch import Mismatch, mismatch_of
from slice_engine.decision.obstacles.classes import checked_by_metaclass, class_obstacle
from slice_engine.decision.obstacles.entry_points import harmed_callers
from slice_engine.decision.obstacles.exceptions import why_not_raisable
from slice_engine.decision.obstacles.project_uses import (
    broken_by_caller,
    checked_by_callers,
    checked_later,
    is_reached_from_outside,
)
from slice_engine.decision.obstacles.unknown_defaults import UNKNOWN_DEFAULT, allowing_defaults
from slice_engine.decision.reason import Reason
from slice_engine.decision.tracing.refusals import trace_of
from slice_engine.decision.tracing.trace import Check, CheckChance
from slice_engine.decision.tracing.trials import breaking_self_call
from slice_engine.readers.contract import Contract, Documented
from slice_engine.syntax.function import OPTION_DECORATORS
from slice_engine.syntax.guard_position import guarded_statements, leading_statements
from slice_engine.workspace.file import Location, Routine
from slice_engine.workspace.workspace import Workspace


class State(Enum):
    GUARD = "not enforced"
    """It is not checked, and a guard is safe."""
    ENFORCED = "enforced"
    DIFFERS = "differs"
    HELD_BACK = "held back"
    """It is not checked, or not wholly, and a guard could do harm."""
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Decision:
    condition: Condition
    """The condition as it would be guarded."""
    stated: Location
    state: State
    reason: str = ""
    place: Location | None = None
    """The line that enforces the condition, or that the reason refers to."""
    is_unenforced: bool = False
    """Whether a forbidden value is known to get through, and the code does not mean it to."""
    is_proven: bool = False
    """Whether such a value was carried from a caller to a normal return."""
    mismatch: Mismatch | None = None
    check: Check | None = None
    """The check that enforces the condition."""

    def is_to_guard(self, stated_only: bool) -> bool:
        is_wanted = not stated_only or self.condition.grade is Grade.STATED
        return is_wanted and self.state is State.GUARD

    @property
    def reason_with_line(self) -> str:
        """A decision is kept while lines move, so the line is worked out when it is shown."""
        return f"{self.reason} ({line_of(self.place)})" if self.place else self.reason


def line_of(place: Location) -> str:
    """Return `file:line`."""
    return place.file.place(place.span.start).label(place.file.path.name)


def decide(workspace: Workspace, routine: Routine) -> tuple[Decision, ...]:
    """Return a decision for each condition of a routine's docstring, in their order."""
    if not routine.contract.conditions:
        return ()
    key = "decisions", routine
    return workspace.memo.get(key, lambda: decide_on(workspace, routine, routine.contract))


def mismatches(workspace: Workspace, routine: Routine) -> list[Decision]:
    """Return just the decisions that a check differs, which need no trials and no callers."""

    def find() -> list[Decision]:
        judge = _Decider(workspace, routine, routine.contract)
        documented = routine.contract.documented if routine.function.has_body else ()
        return [found for item in documented if (found := judge.differing(judge.evidence(item)))]

    return workspace.memo.get(("mismatches", routine), find) if routine.contract.conditions else []


def may_be_proven(workspace: Workspace, routine: Routine) -> bool:
    """Whether a demanded condition may be proven unenforced. That is quicker than to decide it."""
    judge = _Decider(workspace, routine, routine.contract)
    stated = (item for item in routine.contract.documented if item.condition.grade is Grade.STATED)
    return routine.function.has_body and any(
        not evidence.enforcer and evidence.reaches_return()
        for evidence in map(judge.evidence, stated)
    )


def decide_on(workspace: Workspace, routine: Routine, contract: Contract) -> tuple[Decision, ...]:
    """Decide on a contract that may hold more than the rules have read, as a model's does."""
    judge = _Decider(workspace, routine, contract)
    decisions = [judge.decide(item) for item in contract.documented]
    if routine.function.is_question and 2 * judge.handled > len(decisions):
        words = "the function tests these rules, so breaking one is valid input"
        decisions = [
            Decision(decision.condition, decision.stated, State.HELD_BACK, words)
            if decision.is_unenforced
            else decision
            for decision in decisions
        ]
    return tuple(_with_sure_axes(decision, decisions) for decision in decisions)


def _with_sure_axes(decision: Decision, others: Sequence[Decision]) -> Decision:
    """`a.shape[1] == b.shape[0]` would crash on an array that may lack the documented shape."""
    condition = decision.condition
    is_tie = any(isinstance(operand, SizeOf) for operand in operands(condition.predicate))
    if decision.state is not State.GUARD or not is_tie:
        return decision
    for other in others:
        name, is_shape = other.condition.parameter, isinstance(other.condition.predicate, HasShape)
        is_unsure = other.state not in (State.GUARD, State.ENFORCED)
        if is_shape and is_unsure and other is not decision and name in condition.parameters:
            reason = f"it relies on the shape of {name}, which gets no guard"
            return Decision(condition, decision.stated, State.UNKNOWN, reason)
    return decision


def in_order(decisions: Sequence[Decision]) -> list[Decision]:
    """Return decisions as their guards would stand, less the precautions that earlier ones make idle."""
    by_origin = {
        (decision.condition.rule, decision.condition.when, decision.condition.span): decision
        for decision in decisions
    }
    conditions = in_guard_order(decision.condition for decision in decisions)
    return [
        replace(by_origin[condition.rule, condition.when, condition.span], condition=condition)
        for condition in conditions
    ]


def decide_for_new_body(
    workspace: Workspace, routine: Routine, documented: Sequence[Documented], *, has_callers: bool
) -> tuple[Decision, ...]:
    """Decide for a body that is yet to be written. A stub has no working callers to protect."""

    def decision(item: Documented) -> Decision:
        condition = allowing_defaults(workspace, routine, item.condition)
        reason = has_callers and broken_by_caller(workspace, routine, item.condition)
        reason = reason or harmed_callers(workspace, routine, item.condition)
        if reason := reason or (None if condition else Reason(UNKNOWN_DEFAULT)):
            return Decision(item.condition, routine.at(item.span), State.HELD_BACK, *reason)
        return Decision(condition or item.condition, routine.at(item.span), State.GUARD)

    return tuple(map(decision, documented))


def guard_position(workspace: Workspace, routine: Routine) -> int:
    """Count the statements that new guards must follow, so that existing checks speak first."""
    trace = trace_of(workspace, routine)
    calls = (
        escape
        for escape in trace.escapes
        if escape.is_statement and escape.check_chance is CheckChance.LIKELY
    )
    entries = [check.entry.within for check in trace.checks] + [call.entry.within for call in calls]
    position = 0
    for count, (statement, has_no_effect) in enumerate(leading_statements(routine.function), 1):
        if any(map(routine.part.code.span(statement).overlaps, entries)):
            position = count
        elif not has_no_effect:
            break
    return position


class _Decider:
    def __init__(self, workspace: Workspace, routine: Routine, contract: Contract) -> None:
        self.workspace = workspace
        self.routine = routine
        self.contract = contract
        self.handled = 0

    def evidence(self, item: Documented) -> Evidence:
        guarded = allowing_defaults(self.workspace, self.routine, item.condition) or item.condition
        return Evidence(self.workspace, self.routine, self.contract, item, guarded)

    def differing(self, evidence: Evidence) -> Decision | None:
        if not (found := mismatch_of(evidence)):
            return None
        stated, place = self.routine.at(evidence.item.span), found.check.place
        return Decision(evidence.guarded, stated, State.DIFFERS, found.words, place, mismatch=found)

    def decide(self, item: Documented) -> Decision:
        workspace, routine = self.workspace, self.routine
        adapted = allowing_defaults(workspace, routine, item.condition)
        condition = adapted or item.condition
        decision = Decision(condition, routine.at(item.span), State.GUARD)

        def settled(state: State, reason: Reason, is_unenforced: bool = False) -> Decision:
            words, place = reason
            is_proven = (
                is_unenforced
                and evidence.reaches_return()
                and is_reached_from_outside(workspace, routine, condition.parameter)
            )
            return replace(
                decision,
                state=state,
                reason=words,
                place=place,
                is_unenforced=is_unenforced,
                is_proven=is_proven,
            )

        if not routine.function.has_body:
            return settled(State.UNKNOWN, Reason("there is no body to check it"))
        evidence = Evidence(workspace, routine, self.contract, item, condition)
        if differing := self.differing(evidence):
            return differing
        if not trace_of(workspace, routine).is_complete:
            return settled(State.UNKNOWN, Reason(f"the body does not parse, or {TOO_DEEP}"))
        if check := evidence.enforcer:
            through = f"through {check.helpers[0].called_as}" if check.helpers else ""
            return replace(settled(State.ENFORCED, Reason(through, check.place)), check=check)
        if item.obstacle:
            return settled(State.HELD_BACK, Reason(item.obstacle))
        if reason := evidence.deliberate_handling():
            self.handled += 1
            return settled(State.HELD_BACK, reason, evidence.is_treated_as_absent())
        if place := evidence.refused_at():
            return settled(State.ENFORCED, Reason("", place))
        later = (checked_later(workspace, stored) for stored in evidence.trace.stored)
        reason = checked_by_metaclass(workspace, routine) or evidence.doubt()
        if reason := reason or next(filter(None, later), None):
            return settled(State.UNKNOWN, reason)
        if reason := self._harm(condition) if adapted else Reason(UNKNOWN_DEFAULT):
            return settled(State.HELD_BACK, reason)
        is_unenforced = not (evidence.is_stopped_anyway() or evidence.is_made_harmless())
        if reason := harmed_callers(workspace, routine, condition):
            has_options = not OPTION_DECORATORS.isdisjoint(routine.function.decorators)
            is_sure = evidence.trace.changed_by is None or has_options
            return settled(State.HELD_BACK, reason, is_unenforced and is_sure)
        exception = condition.exception
        if exception and (words := why_not_raisable(workspace, routine, exception)):
            if evidence.may_raise(exception):
                return settled(State.HELD_BACK, Reason(words), is_unenforced)
            decision = replace(decision, condition=structs.replace(condition, exception=None))
        if reason := self._later_check(evidence):
            return settled(State.HELD_BACK, reason, is_unenforced)
        return settled(State.GUARD, Reason(""), is_unenforced)

    def _harm(self, condition: Condition) -> Reason | None:
        """Find a use of the function that breaks the condition, or that has no need of a guard."""
        workspace, routine = self.workspace, self.routine
        if call := breaking_self_call(workspace, routine, self.contract, condition):
            return Reason("the function's call to itself may break it", call)
        if words := class_obstacle(workspace, routine, condition):
            return Reason(words)
        return broken_by_caller(workspace, routine, condition) or checked_by_callers(
            workspace, routine, condition.parameter
        )

    def _later_check(self, evidence: Evidence) -> Reason | None:
        if not evidence.checks:
            return None
        spans = [*map(self.routine.part.code.span, guarded_statements(self.routine.function))]
        later = spans[guard_position(self.workspace, self.routine) :]
        checks = (
            check for check in evidence.checks if any(map(check.entry.within.overlaps, later))
        )
        late = next(filter(evidence.may_stop_it, checks), None)
        words = "a guard would get in front of a later check on the same argument"
        return late and Reason(words, late.place)
