"""Reasons to hold a guard back that lie outside the function: its callers and its class."""

import re
from collections.abc import Iterator

from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import holds
from slice_engine.decision.calls.breaches import how_broken
from slice_engine.decision.calls.callers import arguments_passed_to, values_assigned_to
from slice_engine.decision.calls.references import parts_using
from slice_engine.decision.reason import Reason
from slice_engine.decision.tracing.refusals import trace_of
from slice_engine.decision.tracing.trace import CallSite, Stored
from slice_engine.interpreter.classes import defining_class
from slice_engine.interpreter.values import Class, operator_of, symbols_in
from slice_engine.workspace.file import Location, Routine
from slice_engine.workspace.workspace import Workspace

_FARTHEST_CALLER = 3
_NOT_CHECKERS = ("__init__", "__post_init__", "__getattr__", "__getitem__")
"""Methods that build the object, or that raise for a missing attribute or key."""


def broken_by_caller(workspace: Workspace, routine: Routine, condition: Condition) -> Reason | None:
    if not (found := breaking_call(workspace, routine, condition)):
        return None
    place, passed = found
    return Reason(f"it would stop a call in which {passed}", place)


def checked_by_callers(
    workspace: Workspace, routine: Routine, parameter: str, depth: int = 0
) -> Reason | None:
    """Find the check that a private helper's caller has made before it hands the argument on."""
    if not is_private(routine) or depth >= _FARTHEST_CALLER:
        return None
    calls = list(_calls_to(workspace, routine))
    passed_on = rf"[(,=:\[]\s*(?:self\.)?{re.escape(routine.called_as)}\s*[,)\]}}\r\n]"
    if not calls and any(
        re.search(passed_on, part.text) for part in parts_using(workspace, routine)
    ):
        return Reason("it is private, and is reached through callers that cannot be followed")
    for caller, call in calls:
        given = call.bound.get(parameter)
        # A check of an image says nothing of the width that is taken from it.
        for name in () if operator_of(given) == "Subscript" else sorted(symbols_in(given)):
            for check in trace_of(workspace, caller).about(frozenset([name])).checks:
                is_earlier = check.entry.within < call.entry.within and routine not in check.helpers
                if is_earlier and name not in check.untyped:
                    words = f"it is private, and its caller {caller.called_as} checks the argument"
                    return Reason(words, check.place)
            if reason := checked_by_callers(workspace, caller, name, depth + 1):
                return reason
    return None


def is_reached_from_outside(workspace: Workspace, routine: Routine, parameter: str) -> bool:
    """Whether a value that the project did not make itself may get to a parameter."""
    users = (part for part in parts_using(workspace, routine) if is_private(routine))
    if sum(part.text.count(routine.called_as) for part in users) <= 1:
        return True
    given = ((caller, call.bound.get(parameter)) for caller, call in _calls_to(workspace, routine))
    return any(operator_of(value) == "symbol" and not is_private(caller) for caller, value in given)


def checked_later(workspace: Workspace, stored: Stored) -> Reason | None:
    """Find the method that checks an argument which this one only stores."""
    if not (cls := stored.owner):
        return None
    name = f"self.{stored.attribute}"
    methods = (own for own in cls.frame.part.routines if own.function.class_node is cls.node)
    for method in (own for own in methods if own.function.name not in _NOT_CHECKERS):
        checks = trace_of(workspace, method).checks if name in method.function.text else ()
        # `len(self.items) == self.capacity` is a test of the object's state.
        if check := next((check for check in checks if check.concerns == {name}), None):
            return Reason(f"it is stored, and {method.function.name} checks it", check.place)
    members = ("_parameter_constraints", "_validate_params", "fit")
    if any(type(defining_class(cls, member)) is Class for member in members):
        return Reason("an estimator stores its parameters, and checks them in fit")
    return None


def is_private(routine: Routine) -> bool:
    is_nested = not all(scope.is_class for scope in routine.function.scopes)
    return is_nested or bool(re.match(r"_(?!_\w*__$)", routine.called_as))


def _calls_to(workspace: Workspace, routine: Routine) -> Iterator[tuple[Routine, CallSite]]:
    for part in parts_using(workspace, routine):
        for caller in part.routines:
            if caller is not routine and routine.called_as in caller.function.text:
                calls = trace_of(workspace, caller).calls
                yield from (
                    (caller, call) for call in calls if call.callee is routine.function.node
                )


def breaking_call(
    workspace: Workspace, routine: Routine, condition: Condition
) -> tuple[Location, str] | None:
    """Return a call in the project that a guard would stop, with what it passes."""
    for location, passed in arguments_passed_to(workspace, routine):
        if words := how_broken(condition, passed, lambda given: holds(condition, given) is False):
            return location, words
    return None


def breaking_assignment(workspace: Workspace, model: Class, condition: Condition) -> bool:
    """Whether the project assigns a value that breaks a condition to a field of a model."""
    assigned = values_assigned_to(workspace, model, condition.parameter)
    return any(holds(condition, passed.values) is False for passed in assigned)
