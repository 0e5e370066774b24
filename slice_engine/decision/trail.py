"""Follow arguments through a function and its helpers, and gather all that is done with them."""

import sys
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from slice_engine.contract.conditions import Predicate, walk
from slice_engine.contract.logic import NEVER
from slice_engine.decision.aliases import spelled_out
from slice_engine.decision.binding import NUMERICAL, Frame
from slice_engine.decision.escapes import Doubt, Escape, doubt_of, is_an_argument
from slice_engine.readers.annotations import Declaration
from slice_engine.readers.code import formulas as f
from slice_engine.readers.code.body import (
    SOUNDS_LIKE_A_CHECK,
    Branch,
    Form,
    Handover,
    Manner,
    Path,
    Raised,
    Refusal,
)
from slice_engine.readers.code.expressions import bounded
from slice_engine.readers.code.formulas import UNREAD, Formula, Passed
from slice_engine.readers.code.lifting import (
    NOT_READ,
    is_case_blind,
    lift,
    needs_the_unread,
    test_of,
)
from slice_engine.readers.contract import Details
from slice_engine.syntax.conversions import is_coerced
from slice_engine.workspace.meanings import Callee
from slice_engine.workspace.parts import Location, Routine
from slice_engine.workspace.slots import slots_of
from slice_engine.workspace.workspace import Workspace

DEEPEST_CALL = 4
_MOST_HELPERS = 60


class Source(Enum):
    DOCSTRING = "docstring"
    CODE = "code"
    ANNOTATION = "annotation"


class Reach(Enum):
    """How far arguments are followed."""

    ALL = auto()
    """Everywhere, noting also what cannot be read."""
    SURE = auto()
    """As far as they go unchanged, by ways that are read, and into no other library."""
    MEANT = auto()
    """The same, but only into the helpers that are called in order to check."""


class Check(NamedTuple):
    refused: Predicate
    """True of the arguments that it refuses. A part that could not be lifted is `NOT_READ`."""
    concerns: frozenset[str]
    unread: frozenset[str]
    untyped: frozenset[str]
    place: Location
    entry: Location
    """The check itself, or the call in the first function that leads to it."""
    statement: int
    refusal: Refusal
    helpers: tuple[Routine, ...] = ()
    is_case_blind: bool = False
    once_reached: Predicate | None = None
    """What it refuses if no earlier `return` is taken, where one turns on something unread."""
    source: Source = Source.CODE
    is_enforced: bool = True
    """False for an annotation that nothing checks."""

    @property
    def is_final(self) -> bool:
        """Whether it calls a value wrong, and not merely beyond what is implemented."""
        return "NotImplemented" not in self.refusal.raised.name

    @property
    def is_meant(self) -> bool:
        """Whether it is there for this function's contract, and not for a helper's own needs."""
        return all(map(_is_there_to_check, self.helpers[:1]))


class Treatment(NamedTuple):
    test: Predicate | None
    """True of the values that are treated apart. None where a clamp's limits are not known."""
    concerns: frozenset[str]
    place: Location
    manner: Manner


@dataclass
class Trail:
    checks: list[Check] = field(default_factory=list)
    treatments: list[Treatment] = field(default_factory=list)
    escapes: list[Escape] = field(default_factory=list)
    respelled: set[str] = field(default_factory=set)
    unpacked: set[str] = field(default_factory=set)
    keepers: list[tuple[Routine, str]] = field(default_factory=list)
    """Each routine that stores an argument on its receiver, with its own name for it."""
    raised: set[str] = field(default_factory=set)
    """The exceptions that are raised for reasons that we cannot tie to an argument."""


def trail_of(workspace: Workspace, routine: Routine, parameters: frozenset[str]) -> Trail:
    """Return everything that may happen to some of a routine's arguments."""
    key = "trail", routine, parameters
    return workspace.memo.get(key, lambda: _Tracker(parameters, Reach.ALL).run(workspace, routine))


def sure_checks(workspace: Workspace, routine: Routine, reach: Reach) -> list[Check]:
    """Return the checks on any argument whose way holds no test that is wholly unread."""
    definition = routine.definition
    names = [*(it.name for it in definition.slots), definition.variadic, definition.keywords]
    return _Tracker(frozenset(filter(None, names)), reach).run(workspace, routine).checks


class _Way(NamedTuple):
    """How a helper was reached."""

    path: Path = ()
    helpers: tuple[Routine, ...] = ()
    entry: Location | None = None
    statement: int = 0
    is_caught: bool = False
    is_in_python: bool = False


class _Tracker:
    def __init__(self, wanted: frozenset[str], reach: Reach) -> None:
        self.wanted = wanted
        self.reach = reach
        self.is_sure_only = reach is not Reach.ALL
        self.trail = Trail()
        self.visits = 0

    def run(self, workspace: Workspace, routine: Routine) -> Trail:
        self.first = routine
        details = routine.contract.details if routine.contract else Details()
        self.integers = [it for it in self.wanted if details.is_integer(it)]
        self._visit(routine, Frame(workspace, routine.file), _Way())
        self.trail.checks.sort(key=lambda it: (it.statement, it.entry.within))
        return self.trail

    def _visit(self, routine: Routine, frame: Frame, way: _Way) -> None:
        details = routine.code
        body, names = details.body, frame.names_for(self.wanted)
        is_reached_for_them = bool(way.path) and self._concerns(way.path)
        if way.helpers and body.is_lazy:
            way = way._replace(path=(*way.path, UNREAD))
        for declaration in details.declarations:
            is_binding = declaration.is_enforced or not way.helpers
            if is_binding and not names.isdisjoint(f.parameters_in(declaration.test)):
                for it in spelled_out(declaration, frame):
                    self._declaration(it, routine, frame, way)
        for refusal in body.refusals:
            is_ours = not names.isdisjoint(f.parameters_in(*refusal.path))
            if is_ours or (is_reached_for_them and not refusal.path):
                self._refusal(refusal, routine, frame, way)
        for handover in body.handovers:
            self._handover(handover, names, routine, frame, way)
        if self.is_sure_only:
            return
        self.trail.raised.update(body.raised)
        self.trail.respelled |= f.parameters_in(*(frame.bound(Passed(it)) for it in body.respelled))
        self.trail.keepers += ((routine, it) for _, it in body.stored if it in names)
        unpacked = (frame.bound(Passed(it)) for it in body.unpacked)
        self.trail.unpacked.update(it.name for it in unpacked if type(it) is Passed)
        for branch in body.branches:
            if not names.isdisjoint(f.parameters_in(branch.test)):
                self._branch(branch, routine, frame)

    def _branch(self, branch: Branch, routine: Routine, frame: Frame) -> None:
        test = frame.bound(branch.test)
        has_limits = type(branch.test) is not f.Opaque
        if has_limits or type(frame.bound(Passed(*f.parameters_in(branch.test)))) is Passed:
            self.trail.treatments.append(
                Treatment(
                    lift(test, self.integers).predicate if has_limits else None,
                    frozenset(f.parameters_in(test)),
                    routine.at(branch.span),
                    branch.manner,
                )
            )

    def _declaration(self, found: Declaration, routine: Routine, frame: Frame, way: _Way) -> None:
        refusal = Refusal(
            (f.negated(found.test),), found.span, -1, Raised(""), message=found.message
        )
        count = len(self.trail.checks)
        self._refusal(refusal, routine, frame, way)
        self.trail.checks[count:] = [
            it._replace(source=Source.ANNOTATION, is_enforced=found.is_enforced)
            for it in self.trail.checks[count:]
        ]

    def _refusal(self, refusal: Refusal, routine: Routine, frame: Frame, way: _Way) -> None:
        if (own := self._bound_path(refusal.path, frame)) is None:
            return
        concerns = self._concerns(own if own else way.path) or self._concerns(way.path + own)
        if not concerns:
            return
        test = f.simplified(test_of(way.path + own))
        if (lifted := lift(test, self.integers)).predicate == NEVER:
            return
        if way.is_in_python and NOT_READ in walk(lifted.predicate):
            return  # Python's own library tests for its own needs, and knows nothing of our rule.
        if way.helpers:
            raised = Raised("") if way.is_caught else refusal.raised
            refusal = Refusal((), refusal.span, 0, raised, Form.OTHER)
        place = routine.at(refusal.span)
        statement = way.statement if way.helpers else refusal.statement
        self.trail.checks.append(
            Check(
                lifted.predicate,
                concerns,
                lifted.unread,
                lifted.untyped,
                place,
                way.entry or place,
                statement,
                refusal,
                way.helpers,
                is_case_blind(test),
                None if self.is_sure_only else self._once_reached(way.path + own),
            )
        )

    def _bound_path(self, path: Path, frame: Frame) -> Path | None:
        """Return None as soon as a test is never true or, where that is no use, is unread."""
        if self.is_sure_only and _is_unread(path):
            return None
        bound = []
        for test in map(frame.step, reversed(path)):
            if test == f.FALSE or (self.is_sure_only and needs_the_unread(test)):
                return None
            bound.append(test)
        return tuple(reversed(bound))

    def _once_reached(self, path: Path) -> Predicate | None:
        def is_aside(test: Formula) -> bool:
            is_unread = any(type(it) is f.Opaque for it in f.parts_of(test))
            return (
                f.is_applied(test, f.PAST) and is_unread and not self.wanted & f.parameters_in(test)
            )

        rest = [it for it in path if not is_aside(it)]
        is_other = len(rest) < len(path)
        return lift(f.simplified(test_of(rest)), self.integers).predicate if is_other else None

    def _concerns(self, path: Path) -> frozenset[str]:
        """What an earlier `return` tested is not what a later check is about."""
        tests = [it for it in path if not f.is_applied(it, f.PAST)]
        is_fallen_to = bool(path) and f.is_applied(path[-1], f.PAST)
        return self.wanted & f.parameters_in(*(path if is_fallen_to else tests))

    def _handover(
        self, call: Handover, names: frozenset[str], routine: Routine, frame: Frame, way: _Way
    ) -> None:
        given = [*call.arguments, *(it for _, it in call.keywords), call.spread or UNREAD]
        is_given = not names.isdisjoint(f.parameters_in(*given))
        inherited = {it for it in names if "." in it} if call.is_on_receiver else set()
        if not (is_given or inherited or not names.isdisjoint(f.parameters_in(*call.path[-1:]))):
            return
        if self.is_sure_only and not self._may_lead_to_a_sure_check(call, names, frame, way):
            return
        if (path := self._bound_path(call.path, frame)) is None:
            return
        package = frame.workspace.package_of(frame.file, call.callee)
        callee = _callee(call, package, frame)
        if callee and callee.routine in (self.first, *way.helpers):
            return
        if self.is_sure_only and not (callee and callee.is_sure and _may_check(callee)):
            return
        entry = way.entry or routine.at(call.span)
        if callee and self._can_follow(callee, way):
            onward = _Way(
                way.path + path + (() if callee.is_sure else (UNREAD,)),
                (*way.helpers, callee.routine),
                entry,
                way.statement if way.helpers else call.statement,
                way.is_caught or call.is_caught,
                way.is_in_python or package in sys.stdlib_module_names,
            )
            lost = self._follow(call, callee, inherited, frame, onward)
            self._escape(lost, call, entry, Doubt.LIKELY)
        elif not (self.is_sure_only or way.is_in_python):
            lost = [
                it for it in map(frame.bound, given[:-1]) if call.may_check or is_an_argument(it)
            ]
            lost.append(frame.bound(given[-1]))
            if call.may_check:
                lost += [*path[-1:], *(frame.bound(Passed(it)) for it in inherited)]
            if doubt := Doubt.LIKELY if callee else doubt_of(call, package, names, frame):
                self._escape(lost, call, entry, doubt)

    def _follow(
        self, call: Handover, callee: Callee, inherited: set[str], frame: Frame, way: _Way
    ) -> list[Formula]:
        """Visit a helper, and return what was given to it that could not be followed there."""
        self.visits += 1
        keywords = {it: frame.bound(Passed(it)) for it in inherited}
        keywords |= {name: bounded(frame.bound(it)) for name, it in call.keywords}
        arguments = [bounded(frame.bound(it)) for it in call.arguments]
        inner = frame.enter(callee, arguments, keywords, call.spread is not None)
        inner = inner._replace(shares_receiver=frame.shares_receiver and call.is_on_receiver)
        lost = self._blur_converted(callee, inner)
        self._visit(callee.routine, inner, way)
        return [*lost, frame.bound(call.spread)] if call.spread and _may_check_any(callee) else lost

    def _may_lead_to_a_sure_check(
        self, call: Handover, names: frozenset[str], frame: Frame, way: _Way
    ) -> bool:
        """This is asked before the callee is looked up, which may mean reading its file."""
        is_meant = call.is_statement or call.is_assignment or call.may_check
        if _is_unread(call.path) or not (is_meant or way.helpers or self.reach is Reach.SURE):
            return False
        parts = f.parts_of(*call.arguments, *(it for _, it in call.keywords))
        is_as_passed = any(
            type(it) is Passed and it.name in names and type(frame.bound(it)) is not f.Opaque
            for it in parts
        )
        return (is_as_passed or call.is_statement) and not frame.is_from_a_library(call.callee)

    def _can_follow(self, callee: Callee, way: _Way) -> bool:
        if len(way.helpers) >= DEEPEST_CALL or self.visits >= _MOST_HELPERS:
            return False
        return callee.routine.code.has_body and not callee.routine.code.body.is_unread

    def _blur_converted(self, callee: Callee, inner: Frame) -> list[Formula]:
        """End the trail of what the helper's decorator or class may change, and return it."""
        arguments = inner.arguments
        assert isinstance(arguments, dict)
        slots = slots_of(inner.workspace, callee, ())
        fields = (
            slot.name for slot in slots if slot.is_converted or is_coerced([], slot.type_words)
        )
        converted = [*callee.routine.code.converted, *fields]
        lost = {name: arguments[name] for name in converted if name in arguments}
        arguments.update((name, f.opaque(it)) for name, it in lost.items())
        return list(lost.values())

    def _escape(self, lost: list[Formula], call: Handover, entry: Location, doubt: Doubt) -> None:
        if concerns := self.wanted & f.parameters_in(*lost):
            self.trail.escapes.append(Escape(concerns, call.spelling.rstrip("="), entry, doubt))


def _callee(call: Handover, package: str, frame: Frame) -> Callee | None:
    """Reading an installed package is slow, so only its validators are worth it."""
    is_foreign = package not in sys.stdlib_module_names and frame.is_from_a_library(call.callee)
    is_closed = package in NUMERICAL or (is_foreign and not call.may_check)
    return None if is_closed else frame.workspace.resolver.callee(frame.file, call.callee)


def _is_there_to_check(helper: Routine) -> bool:
    """By its name, or as it does nothing with its arguments but test them and give them back."""
    body = helper.code.body
    is_idle = not (body.always_used or body.branches) or type(body.answer) is Passed
    return is_idle or bool(SOUNDS_LIKE_A_CHECK.search(helper.definition.name))


def _is_unread(path: Path) -> bool:
    return any(map(needs_the_unread, path))


def _may_check(callee: Callee) -> bool:
    return _refuses(callee) or bool(callee.routine.code.body.handovers)


def _may_check_any(callee: Callee) -> bool:
    """Whether it may check what it gets by `*` or `**`, itself or by handing that on whole."""
    calls = callee.routine.code.body.handovers
    return _refuses(callee) or any(it.spread or it.may_check or it.is_assignment for it in calls)


def _refuses(callee: Callee) -> bool:
    details = callee.routine.code
    return bool(details.body.refusals) or any(it.is_enforced for it in details.declarations)
