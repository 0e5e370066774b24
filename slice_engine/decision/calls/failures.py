"""Does this call fail? Ask the interpreter, with documented conditions as checks at each entry."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from slice_engine.contract.conditions import Grade, OneOf
from slice_engine.decision.calls import call_context
from slice_engine.decision.calls.breaches import Passed, how_broken
from slice_engine.decision.calls.call_sites import (
    CallFollower,
    as_later_called,
    follow_calls,
    may_have_conditions,
)
from slice_engine.decision.calls.preconditions import Precondition, preconditions
from slice_engine.decision.tracing.refusals import is_exit
from slice_engine.decision.tracing.trace import Source
from slice_engine.interpreter import messages
from slice_engine.interpreter.calls import definition_of, routine_of
from slice_engine.interpreter.classes import is_subclass
from slice_engine.interpreter.parameters import DATACLASS
from slice_engine.interpreter.scopes import Site
from slice_engine.interpreter.syntax import may_check
from slice_engine.interpreter.values import (
    ESCAPED,
    Arguments,
    Builtin,
    Class,
    Closure,
    Instance,
    Partial,
    Raised,
    SourceNode,
    Unknown,
    Value,
)
from slice_engine.syntax.nodes import walk
from slice_engine.workspace.file import Location, Part, Routine
from slice_engine.workspace.workspace import Workspace

_STEPS_IN_A_TEST = 25


class Breach(NamedTuple):
    """A documented or declared condition that the arguments break."""

    routine: Routine
    precondition: Precondition
    passed: str


class RaisedError(NamedTuple):
    exception: str
    message: str
    way: tuple[Location, ...]
    """The calls that lead to the `raise`, and then the `raise`. Empty for compiled code."""
    origin: Location | None
    """Where the receiver was made, if its state is known."""


class Failure(NamedTuple):
    location: Location
    within: str
    """The qualified name of the definition around the call."""
    refusal: RaisedError | None
    breach: Breach | None
    defaults: tuple[str, ...]
    """The caller's parameters that were taken at their defaults."""


def failures_in(workspace: Workspace, part: Part) -> list[Failure]:
    """Return the calls of one block that fail, each once."""
    found = reversed(follow_calls(workspace, part, _FailureFinder))
    failures = {failure.location.within: failure for failure in found}
    return [failures[span] for span in sorted(failures)]


class _FailureFinder(CallFollower):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._breach: Breach | None = None

    def follow(self, site: Site, defaults: tuple[str, ...] = ()) -> Value:
        heap = self.heap
        start, self.compared = heap.mark, set()
        result, raised, breach = self._outcome(site)
        choices, end = self.compared, heap.mark
        if later := as_later_called(site, result):
            site = later
            _, raised, breach = self._outcome(site)
        if raised or breach:
            # Only what the known arguments decide counts, so try again without them.
            heap.restore(start)
            _, usually_raised, usual_breach = self._outcome(self._forgotten(site))
            if raised and usually_raised:
                heap.restore(end)
                raise raised  # The callee raises for any arguments, so that is intended.
            if breach and usual_breach and usual_breach.precondition is breach.precondition:
                breach = None
            if breach and not (raised or self._is_worth_telling(site, breach, defaults)):
                breach = None
            heap.restore(start)
            self._report(site, raised, breach, choices, defaults)
        heap.restore(end)
        return result

    def follow_unknown_method(self, site: Site) -> None:
        """Report only a call that fails whichever class its receiver has."""
        start = len(self.found)
        count = self.follow_for_each_class(site)
        fails_for_all = len(self.found) - start == count
        del self.found[start + fails_for_all :]

    def define(self, function: Closure) -> None:
        if not (self.is_in_test_file and call_context.expects_failure(function)):
            super().define(function)

    def steps_for_a_call(self) -> int:
        """Tests are run, so a failure within one shows by itself. Look only for the nearest."""
        if not self.is_in_test_file:
            return super().steps_for_a_call()
        return 0 if self.is_tried_often else _STEPS_IN_A_TEST

    def follows(self, callee: Closure | Class, arguments: Arguments) -> bool:
        is_idle = self.is_in_test_file and type(callee) is Closure and not may_check(callee.node)
        return not is_idle and super().follows(callee, arguments)

    def _outcome(self, site: Site) -> tuple[Value, Raised | None, Breach | None]:
        self._breach = None
        return *self.try_site(site), self._breach

    def _forgotten(self, site: Site) -> Site:
        """Return the same call with nothing known of its arguments or of its receiver's state."""
        callee, given = site.callee, site.arguments.positional
        self.heap.escape(callee, *site.arguments.values)
        name = callee.name if type(callee) is Builtin else ""
        if name in ("builtins.getattr", "builtins.setattr"):
            return replace(site, arguments=Arguments((*given[:2], *(Unknown() for _ in given[2:]))))
        if name == "await" and type(given[0]) is Unknown and given[0].operator == "coroutine":
            function, bound = given[0].operands
            vague = {
                key: value if type(value) is Instance else Unknown() for key, value in bound.items()
            }
            return replace(site, arguments=Arguments((Unknown("coroutine", (function, vague)),)))
        return replace(site, arguments=Arguments(is_open=True))

    def enter(self, callee: Closure | Class, bound: dict[str, Value]) -> None:
        super().enter(callee, bound)
        if not self.is_in_call or self._breach or self.open_tries or self.open_withs:
            return
        if call_context.is_in_test(self.site):
            return  # If a test works with a forbidden value, the docstring is too strict.
        if self.workspace.is_library(callee.frame.part.file) and not self._is_called_by_us(callee):
            return
        routine = routine_of(callee) if may_have_conditions(callee) else None
        if routine and (passed := self.passed_to(bound)):
            self._breach = next(self._breaches(callee, routine, passed), None)

    def _breaches(
        self, callee: Closure | Class, routine: Routine, passed: Passed
    ) -> Iterator[Breach]:
        is_run = type(callee) is Closure or DATACLASS in callee.entries
        for precondition in preconditions(self.workspace, routine, with_checks=not is_run):
            # A rule that the defaults break by themselves is misread, unless None marks an omission.
            names = precondition.condition.parameters
            if all(
                name in passed.defaulted and passed.values.get(name, 0) is not None
                for name in names
            ):
                continue
            words = how_broken(precondition.condition, passed, precondition.is_broken_by)
            if words and not any(_is_named_in(callee, passed.values.get(name)) for name in names):
                yield Breach(routine, precondition, words)

    def _is_called_by_us(self, callee: Closure | Class) -> bool:
        """Whether the project makes this very call. A library's inner calls may break its docs."""
        named, stack = definition_of(self.site.callee), self.stack
        if type(named) is Class and type(callee) is Closure:
            running = (frame.function.name for frame in stack if frame.function)
            return callee.name in ("__init__", "__new__") and callee.name not in running
        return callee is named

    def _is_worth_telling(self, site: Site, breach: Breach, defaults: tuple[str, ...]) -> bool:
        """A default that breaks a mere description shows that the description is too strict.

        And a subclass may widen its base's choices.
        """
        precondition = breach.precondition
        is_described = (
            precondition.condition.grade is Grade.DESCRIBED
            and precondition.source is Source.DOCSTRING
        )
        is_of_choices = isinstance(precondition.condition.predicate, OneOf)
        if (defaults and is_described) or (is_of_choices and call_context.is_to_base(site)):
            return False
        is_provided_for = site.caught and breach.precondition.condition.exception
        return not is_provided_for and call_context.is_caught(site) is False

    def _report(
        self,
        site: Site,
        raised: Raised | None,
        breach: Breach | None,
        choices: set[str],
        defaults: tuple[str, ...],
    ) -> None:
        refusal = None
        if raised:
            exception = raised.exception
            is_explicit = (raised.place or raised.is_compiled) and type(exception) is Instance
            if (
                not is_explicit
                or is_exit(self.workspace, exception)
                or is_subclass(exception.cls, ImportError)
                or call_context.is_asked_for(site)
            ):
                return
            if call_context.is_caught(site, exception.cls) is not False:
                return
            is_foreign = raised.place and self.workspace.is_library(raised.place.part.file)
            if is_foreign and call_context.may_be_for_another_version(site):
                return
            way = (*reversed(raised.calls), *filter(None, [raised.place]))
            text = messages.message(raised, site.callee, site.arguments, choices)
            refusal = RaisedError(
                messages.exception_name(raised),
                text,
                tuple(place.location for place in way),
                _origin(site),
            )
        if (refusal or breach) and not (
            call_context.may_be_passed_over(site) or call_context.is_expected(site)
        ):
            within = ".".join(name for name in site.frame.prefix.split(".") if name.isidentifier())
            self.found.append(Failure(site.place.location, within, refusal, breach, defaults))


def _is_named_in(callee: Closure | Class, value: object) -> bool:
    """Code that names a choice provides for it, even if the docstring's list leaves it out."""
    if type(callee) is not Closure or type(value) is not str or not value:
        return False
    # A constructor only stores it, so a test of it anywhere in the file counts too.
    test = rf"""(?:[=!]= *|\bin [(\[{{].*)["']{re.escape(value)}["']"""
    parts = callee.frame.part.file.all_parts() if callee.name == "__init__" else ()
    if any(re.search(test, part.text) for part in parts):
        return True
    body = walk(*callee.node.body) if isinstance(callee.node.body, list) else ()
    return any(isinstance(node, ast.Constant) and node.value == value for node in body)


def _origin(site: Site) -> Location | None:
    preset = site.callee.arguments.positional if type(site.callee) is Partial else ()
    receiver = preset[0] if preset else None
    if type(receiver) is not Instance or ESCAPED in receiver.entries:
        return None
    place = receiver.made_at
    return (
        place.location
        if isinstance(place, SourceNode) and place.part.file is site.place.part.file
        else None
    )
