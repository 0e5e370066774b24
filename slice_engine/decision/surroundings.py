"""Reasons to hold a guard back that lie outside the function: its callers, its class, its module."""

import re

from slice_engine.contract.conditions import Condition
from slice_engine.decision.binding import Frame
from slice_engine.decision.failures import breaking_call
from slice_engine.decision.reason import Reason
from slice_engine.decision.trail import trail_of
from slice_engine.readers.code import formulas as f
from slice_engine.readers.code.body import Handover
from slice_engine.workspace.callers import Site, calls_to
from slice_engine.workspace.meanings import Object, Type
from slice_engine.workspace.parts import Routine
from slice_engine.workspace.workspace import Workspace

_PRIVATE = re.compile(r"_(?!_\w*__$)")
_FARTHEST_CALLER = 3
_LOOK_UPS = ("__getattr__", "__getitem__")
"""These raise for what is asked of them, and not to check what was stored."""
_REFUSALS = frozenset({"ValueError", "AssertionError"})


def broken_by_caller(workspace: Workspace, routine: Routine, condition: Condition) -> Reason | None:
    if not (found := breaking_call(workspace, routine, condition)):
        return None
    place, passed = found
    return Reason(f"it would stop a call in which {passed}", place)


def checked_by_callers(
    workspace: Workspace, routine: Routine, parameter: str, depth: int = 0
) -> Reason | None:
    """Find the check that a private helper's caller has made before it hands the argument on."""
    if not _is_private(routine) or depth >= _FARTHEST_CALLER:
        return None
    sites = calls_to(workspace, routine)
    name = re.escape(routine.definition.called_as)
    if not sites and re.search(rf"[(,=:\[]\s*(?:self\.)?{name}\s*[,)\]}}\r\n]", routine.file.text):
        return Reason("it is private, and is reached through callers that cannot be followed")
    for site in sites:
        caller, call = site.caller, _handover_at(site)
        if not (caller and call) or caller is routine:
            continue
        inner = Frame(workspace, caller.file).enter(
            site.callee, [*call.arguments], dict(call.keywords)
        )
        given = inner.bound(f.Passed(parameter))
        # A check of an image says nothing of the width that is taken from it.
        for name in () if f.is_applied(given, "Subscript") else f.parameters_in(given):
            checks = trail_of(workspace, caller, frozenset([name])).checks
            earlier = (it for it in checks if routine not in it.helpers and name not in it.untyped)
            if check := next((it for it in earlier if it.entry.within < call.span), None):
                words = f"it is private, and its caller {caller.definition.called_as} checks the argument"
                return Reason(words, check.place)
            if reason := checked_by_callers(workspace, caller, name, depth + 1):
                return reason
    return None


def checked_later(workspace: Workspace, routine: Routine, parameter: str) -> Reason | None:
    """Find the method that checks an argument which this one only stores."""
    definition, contract = routine.definition, routine.contract
    stored = (
        {it for it, name in contract.details.body.stored if name == parameter}
        if contract
        else set()
    )
    if not (contract and routine.file.summary.class_named(definition.owner)):
        return None
    own = contract.details.body
    # A generated constructor's hook and validators are part of it.
    seen = {it.span for it in own.refusals} | {it.span for it in own.handovers}
    arguments = {it for it, _ in own.stored}
    for other in routine.part.routines:
        if other is routine or other.definition.owner != definition.owner or not other.contract:
            continue
        if other.definition.name in _LOOK_UPS:
            continue
        body = other.contract.details.body
        tests = [(it.path[-1:], it.span) for it in body.refusals]
        # `len(self.items) == self.capacity` is a test of the object's state.
        tests = [it for it in tests if f.parameters_in(*it[0]) <= arguments]
        tests += [(it.arguments, it.span) for it in body.handovers if it.may_check]
        for formulas, span in tests:
            if span not in seen and not stored.isdisjoint(f.parameters_in(*formulas)):
                return Reason(
                    f"it is stored, and {other.definition.name} checks it", other.at(span)
                )
    instance = Object(Type(routine.file, definition.owner), is_instance=True)
    # A subclass hands its parameters to its base, and stores none itself.
    members = ("_parameter_constraints", "_validate_params", *["fit"] * bool(stored))
    owner_of = workspace.resolver.classes.owner_of
    if definition.name == "__init__" and any(owner_of(it, instance) for it in members):
        return Reason("an estimator stores its parameters, and checks them in fit")
    return None


def checked_by_decorator(workspace: Workspace, routine: Routine) -> Reason | None:
    """Find a decorator of the project whose wrapper refuses some calls."""
    frame = Frame(workspace, routine.file)
    for term in routine.definition.decorators:
        callee = (
            None if frame.is_from_a_library(term) else workspace.resolver.callee(routine.file, term)
        )
        if not callee or callee.receiver or "deprecat" in (name := callee.routine.definition.name):
            continue
        if not _REFUSALS.isdisjoint(callee.routine.code.body.raised):
            return Reason(f"its decorator {name} may check it")
    return None


def _is_private(routine: Routine) -> bool:
    definition = routine.definition
    is_nested = bool(definition.owner) and not routine.file.summary.class_named(definition.owner)
    return is_nested or bool(_PRIVATE.match(definition.called_as))


def _handover_at(site: Site) -> Handover | None:
    contract = site.caller and site.caller.contract
    calls = contract.details.body.handovers if contract else ()
    return next((it for it in calls if it.span == site.call.span), None)
