"""What is this function given? Run the blocks of the project that may call it."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from slice_engine.decision.calls import call_context
from slice_engine.decision.calls.breaches import Passed, passed_in
from slice_engine.decision.calls.call_sites import (
    CallFollower,
    as_later_called,
    follow_calls,
    may_have_conditions,
)
from slice_engine.decision.calls.references import possible_callers
from slice_engine.interpreter.annotations import unless_none
from slice_engine.interpreter.calls import routine_of
from slice_engine.interpreter.scopes import Site
from slice_engine.interpreter.values import Builtin, Class, Closure, Instance, Value
from slice_engine.syntax.signature import Passing
from slice_engine.workspace.file import Location, Routine
from slice_engine.workspace.searches import Search, SearchKind
from slice_engine.workspace.workspace import Workspace


class _WorkingCall(NamedTuple):
    """A call that may work today, and that a new guard in its callee would see."""

    location: Location
    callee: Routine | str | ast.ClassDef
    """Only the method's name, where the receiver is not known. Arguments then go by position.

    For an assignment to an attribute, it is the class.
    """
    passed: Passed


def arguments_passed_to(
    workspace: Workspace, routine: Routine
) -> Iterator[tuple[Location, Passed]]:
    """Yield the project's calls that reach a routine, each with what is known of its arguments."""
    signature = routine.function.signature
    positional = (own.name for own in signature.parameters if own.passing is Passing.POSITIONAL)
    names = {str(index): name for index, name in enumerate(positional)}
    for part in possible_callers(workspace, routine):
        is_near = signature.receiver and (
            not signature.owner or part.file.mentions(signature.owner)
        )
        for location, callee, passed in follow_calls(workspace, part, _Recorder):
            if callee is routine:
                yield location, passed
            elif is_near and callee == signature.name:
                values = {names.get(key, key): value for key, value in passed.values.items()}
                yield location, Passed(values, {}, {})


def values_assigned_to(workspace: Workspace, cls: Class, name: str) -> Iterator[Passed]:
    """Yield what the project assigns to an attribute of a class's instances."""
    for part in workspace.search(Search(SearchKind.CHANGES, name), cls.frame.part.file):
        calls = follow_calls(workspace, part, _Recorder)
        yield from (call.passed for call in calls if call.callee is cls.node)


class _Recorder(CallFollower):
    def follow(self, site: Site, defaults: tuple[str, ...] = ()) -> Value:
        if type(site.callee) is Builtin and site.callee.name == "builtins.setattr":
            self._note_assignment(site)
        result, _ = self.try_site(site)
        if later := as_later_called(site, result):
            self.try_site(later)
        return result

    def follow_possible(self, site: Site) -> None:
        self.follow(site)

    def follow_unknown_method(self, site: Site) -> None:
        given = {str(index): value for index, value in enumerate(site.arguments.positional)}
        passed = passed_in(self.heap, given | site.arguments.keywords)
        if passed.values and not call_context.is_caught(site):
            self.found.append(_WorkingCall(site.place.location, site.callee.operands[1], passed))
        self.follow_for_each_class(site)

    def enter(self, callee: Closure | Class, bound: dict[str, Value]) -> None:
        super().enter(callee, bound)
        if not self.is_in_call or self.workspace.is_library(callee.frame.part.file):
            return
        routine = routine_of(callee) if may_have_conditions(callee) else None
        if routine and (passed := self.passed_to(bound)) and not call_context.is_caught(self.site):
            self.found.append(_WorkingCall(self.site.place.location, routine, passed))

    def _note_assignment(self, site: Site) -> None:
        owner, name, value = (unless_none(site.arguments.get(index, "")) for index in range(3))
        cls = owner.cls if type(owner) is Instance else None
        if type(cls) is Class and cls.node and type(name) is str:
            passed = passed_in(self.heap, {name: value})
            self.found.append(_WorkingCall(site.place.location, cls.node, passed))
