"""Does this call fail? Ask the interpreter, with documented conditions as checks at each entry."""

import ast
import contextlib
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from slice_engine.contract.conditions import Grade, OneOf
from slice_engine.decision import excuses
from slice_engine.decision.breaches import Passed, how_broken, passed_in
from slice_engine.decision.demands import Demand, demands
from slice_engine.decision.refusals import is_exit
from slice_engine.decision.trace import Source
from slice_engine.interpreter import messages
from slice_engine.interpreter.annotations import unless_none
from slice_engine.interpreter.builtins.table import known
from slice_engine.interpreter.calls import definition_of, routine_of
from slice_engine.interpreter.classes import is_subclass
from slice_engine.interpreter.facts import Fact, facts_about
from slice_engine.interpreter.parameters import DATACLASS
from slice_engine.interpreter.scopes import ScopeRunner, Site, runs_calls
from slice_engine.interpreter.values import (
    ESCAPED,
    Arguments,
    Builtin,
    Class,
    Container,
    Function,
    Instance,
    Partial,
    Place,
    Raised,
    Unknown,
    Value,
    operator_of,
)
from slice_engine.syntax.nodes import walk
from slice_engine.workspace.file import File, Location, Part, Routine
from slice_engine.workspace.workspace import Workspace

_MOST_ROWS = 40


class Breach(NamedTuple):
    """A documented or declared condition that the arguments break."""

    routine: Routine
    demand: Demand
    passed: str


class Refusal(NamedTuple):
    exception: str
    message: str
    way: tuple[Location, ...]
    """The calls that lead to the `raise`, and that last. It is empty for compiled code."""
    origin: Location | None
    """Where the receiver was made, if its state is known."""


class Failure(NamedTuple):
    location: Location
    within: str
    """The qualified name of the definition around the call."""
    refusal: Refusal | None
    breach: Breach | None
    defaults: tuple[str, ...]
    """The caller's parameters that were taken at their defaults."""


class Entry(NamedTuple):
    """A call that may work today, and that a new guard in its callee would see."""

    location: Location
    callee: Routine | str | ast.ClassDef
    """Only the method's name, where the receiver is not known. Arguments then go by position.

    For an assignment to an attribute, it is the class.
    """
    passed: Passed


class Calls(NamedTuple):
    failures: list[Failure]
    entries: list[Entry]


class _Outcome(NamedTuple):
    result: Value
    raised: Raised | None
    breach: Breach | None


def calls_in(workspace: Workspace, part: Part) -> Calls:
    """Try the calls of one block: those in its definitions, and those among the module's statements."""
    file, memo = part.file, workspace.memo

    @workspace.pace.step()
    def in_definitions() -> list[object]:
        memo.note(part, file)
        return _contained(lambda: _Judge(workspace).run_definitions(part), file)

    def at_top() -> list[object]:
        return _contained(lambda: _Judge(workspace).run_module(file), file)

    found = memo.get(("calls in definitions", part), in_definitions, [])
    if runs_calls(part):
        found = [*found, *memo.get(("calls at top", file), at_top, [])]
    failures = {
        failure.location: failure for failure in reversed(found) if isinstance(failure, Failure)
    }
    own = (location for location in failures if location.part is part)
    entries = (entry for entry in found if isinstance(entry, Entry))
    return Calls(
        [failures[location] for location in sorted(own, key=lambda location: location.within)],
        [entry for entry in entries if entry.location.part is part],
    )


def _contained(run: Callable[[], list[object]], file: File) -> list[object]:
    """The interpreter meets any code at all, and a fault of ours should cost only one block."""
    try:
        return run()
    except Exception:
        logging.exception("internal error: some calls in %s were not checked", file.path)
        return []


class _Judge(ScopeRunner):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._site: Site
        self._breach: Breach | None = None
        self._is_noting = False
        self._given: set[int] = set()

    def examine(self, site: Site) -> Value:
        heap = self.heap
        if type(site.callee) is Unknown and site.callee.operator == "Attribute":
            self._note_method_call(site)
            self._judge_for_each_class(site)
            return self.escaping(site.callee, *site.arguments.values)
        if type(site.callee) is Builtin and site.callee.name == "builtins.setattr":
            self._note_assignment(site)
        for arguments, defaults in self._possible_arguments(site):
            mark = heap.mark
            trial = replace(site, arguments=arguments)
            if defaults:
                self._judge(trial, defaults)
            else:
                self._outcome(trial, is_noting=True)
            heap.restore(mark)
        return (
            self._judge(site)
            if self._is_worth_following(site)
            else self.pass_over(site.callee, site.arguments)
        )

    def _judge_for_each_class(self, site: Site) -> None:
        """Where the receiver is of one of a few classes, report a call that fails in all of them."""
        owner, name = site.callee.operands
        receivers = owner.operands if operator_of(owner) == "any of" else ()
        failures: list[object] = []
        for receiver in receivers:
            mark, start = self.heap.mark, len(self.found)
            method, _ = self.try_call(known("builtins.getattr"), Arguments((receiver, name)))
            with contextlib.suppress(Raised):
                self._judge(replace(site, callee=method))
            failures += [found for found in self.found[start:] if isinstance(found, Failure)]
            del self.found[start:]
            self.heap.restore(mark)
        if len(failures) == len(receivers):
            self.found += failures[:1]

    def _is_worth_following(self, site: Site) -> bool:
        callee, function = site.callee, definition_of(site.callee)
        if type(function) not in (Function, Class):
            return True
        file = function.frame.part.file
        if self.workspace.is_library(file) and excuses.is_not_under_test(site, file):
            return False
        preset = callee.arguments.values if type(callee) is Partial else ()
        given = [*preset, *site.arguments.values]
        return (
            not site.arguments.values or type(function) is Class or any(map(self._is_known, given))
        )

    def _is_known(self, value: Value) -> bool:
        if type(value) is Unknown:
            # After `if mode == "a": ... else:`, a call that refuses the rest is meant to.
            return not all(map(_rules_out_a_choice, facts_about(self.heap, value)))
        return not (type(value) in (Instance, Container) and ESCAPED in value.entries)

    def _judge(self, site: Site, defaults: tuple[str, ...] = ()) -> Value:
        heap = self.heap
        start, self.compared = heap.mark, set()
        result, raised, breach = self._outcome(site, is_noting=True)
        choices, end = self.compared, heap.mark
        if type(site.callee) is Builtin and site.callee.name == "functools.partial":
            site = replace(
                site, callee=result.callee, arguments=replace(result.arguments, is_open=True)
            )
            _, raised, breach = self._outcome(site, is_noting=True)
        if raised or breach:
            # Only what the known arguments decide counts, so try again without them.
            heap.restore(start)
            usual = self._outcome(self._forgotten(site), is_noting=False)
            if raised and usual.raised:
                heap.restore(end)
                raise raised  # It raises whatever it is given, so the caller means it to.
            if breach and not (usual.breach and usual.breach.demand is breach.demand):
                breach = (
                    breach if raised or self._is_worth_telling(site, breach, defaults) else None
                )
            else:
                breach = None
            heap.restore(start)
            self._report(site, raised, breach, choices, defaults)
        heap.restore(end)
        return result

    def _outcome(self, site: Site, is_noting: bool) -> _Outcome:
        self._site, self._breach, self._is_noting = site, None, is_noting
        preset = site.callee.arguments.values if type(site.callee) is Partial else ()
        self._given = {id(value) for value in (*preset, *site.arguments.values)}
        return _Outcome(*self.try_call(site.callee, site.arguments), self._breach)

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

    def _possible_arguments(self, site: Site) -> Iterator[tuple[Arguments, tuple[str, ...]]]:
        """Yield what the arguments may be, with the parameters whose defaults surely get there."""

        def options(value: Value, operator: str) -> Sequence[Value]:
            is_open = operator_of(value) == operator
            is_untested = is_open and not facts_about(self.heap, value)
            listed = value.operands[1:] if is_untested else ()
            # These stand for "not given" as often as for themselves.
            return [option for option in listed if option not in (None, ..., "")] or [value]

        arguments, count = site.arguments, len(site.arguments.positional)
        for operator in sorted(
            {"parameter", "one of"}.intersection(map(operator_of, arguments.values))
        ):
            columns = [options(value, operator) for value in arguments.values]
            if any(
                column[0] is not value
                for column, value in zip(columns, arguments.values, strict=True)
            ):
                is_default = operator == "parameter" and self.stack[0].is_certain
                for index in range(min(max(map(len, columns)), _MOST_ROWS)):
                    row = tuple(column[index % len(column)] for column in columns)
                    keywords = dict(zip(arguments.keywords, row[count:], strict=True))
                    tried = [
                        (old.operands[0], new)
                        for old, new in zip(arguments.values, row, strict=True)
                        if is_default and new is not old
                    ]
                    # A switch that is off by default may refuse on purpose, to ask for consent.
                    is_switch = any(type(value) is bool for _, value in tried)
                    names = () if is_switch else tuple(name for name, _ in tried)
                    yield Arguments(row[:count], keywords, arguments.is_open), names

    def enter(self, callee: Function | Class, bound: dict[str, Value]) -> None:
        super().enter(callee, bound)
        workspace = self.workspace
        is_library = workspace.is_library(callee.frame.part.file)
        if not self.is_in_call or (is_library and not self._is_called_by_us(callee)):
            return
        if not (routine := routine_of(callee)) or not _may_have_conditions(callee):
            return
        is_direct = len(self.stack) == 1
        defaulted = [
            name for name, value in bound.items() if is_direct and id(value) not in self._given
        ]
        passed = passed_in(self.heap, bound, defaulted)
        if not passed:
            return
        if self._is_noting and not is_library and not excuses.is_caught(self._site):
            self.found.append(Entry(self._site.place.location, routine, passed))
        if not (self._breach or self.trying or self.shielded):
            self._breach = next(self._breaches(callee, routine, passed), None)

    def _breaches(
        self, callee: Function | Class, routine: Routine, passed: Passed
    ) -> Iterator[Breach]:
        is_run = type(callee) is Function or DATACLASS in callee.entries
        for demand in demands(self.workspace, routine, with_checks=not is_run):
            # A rule that the defaults break by themselves is misread, unless None marks an omission.
            names = demand.condition.parameters
            if all(
                name in passed.defaulted and passed.values.get(name, 0) is not None
                for name in names
            ):
                continue
            if any(_is_named_in(callee, passed.values.get(name)) for name in names):
                continue
            if words := how_broken(demand.condition, passed, demand.is_broken_by):
                yield Breach(routine, demand, words)

    def _is_called_by_us(self, callee: Function | Class) -> bool:
        """A library's docstring speaks to the project's calls. Its own calls may know better."""
        named, stack = definition_of(self._site.callee), self.stack
        if type(named) is Class and type(callee) is Function:
            running = (frame.function.name for frame in stack if frame.function)
            return callee.name in ("__init__", "__new__") and callee.name not in running
        return callee is named

    def _note_method_call(self, site: Site) -> None:
        given = {str(index): value for index, value in enumerate(site.arguments.positional)}
        passed = passed_in(self.heap, given | site.arguments.keywords)
        if passed.values and not excuses.is_caught(site):
            self.found.append(Entry(site.place.location, site.callee.operands[1], passed))

    def _note_assignment(self, site: Site) -> None:
        owner, name, value = (unless_none(site.arguments.get(index, "")) for index in range(3))
        if (
            type(owner) is Instance
            and type(owner.cls) is Class
            and owner.cls.node
            and type(name) is str
        ):
            self.found.append(
                Entry(site.place.location, owner.cls.node, passed_in(self.heap, {name: value}))
            )

    def _is_worth_telling(self, site: Site, breach: Breach, defaults: tuple[str, ...]) -> bool:
        """A test that passes a forbidden value and works shows that the docstring is too strict.

        So does a default that breaks a mere description, and a subclass may widen its base's rule.
        """
        demand = breach.demand
        is_described = (
            demand.condition.grade is Grade.DESCRIBED and demand.source is Source.DOCSTRING
        )
        is_of_choices = isinstance(demand.condition.predicate, OneOf)
        if (defaults and is_described) or (is_of_choices and excuses.is_to_base(site)):
            return False
        is_provided_for = site.caught and breach.demand.condition.exception
        return (
            not (excuses.is_in_test(site) or is_provided_for) and excuses.is_caught(site) is False
        )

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
                or excuses.is_asked_for(site)
            ):
                return
            if excuses.is_caught(site, exception.cls) is not False:
                return
            is_foreign = raised.place and self.workspace.is_library(raised.place.part.file)
            if is_foreign and excuses.may_be_for_another_version(site):
                return
            way = (*reversed(raised.calls), *filter(None, [raised.place]))
            text = messages.message(raised, site.callee, site.arguments, choices)
            refusal = Refusal(
                messages.exception_name(raised),
                text,
                tuple(place.location for place in way),
                _origin(site),
            )
        if (refusal or breach) and not (
            excuses.may_be_passed_over(site) or excuses.is_expected(site)
        ):
            within = ".".join(name for name in site.frame.prefix.split(".") if name.isidentifier())
            self.found.append(Failure(site.place.location, within, refusal, breach, defaults))


def _rules_out_a_choice(fact: Fact) -> bool:
    is_of_text = any(
        type(choice) is str
        for choice in (fact.constant if type(fact.constant) is tuple else [fact.constant])
    )
    return is_of_text and fact.holds == (fact.test in ("NotEq", "NotIn"))


def _may_have_conditions(callee: Function | Class) -> bool:
    """Most functions have no docstring and no annotation, and need not be looked up."""
    node = callee.node
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return isinstance(node, ast.ClassDef)
    is_annotated = any(argument.annotation for argument in (*node.args.args, *node.args.kwonlyargs))
    return (
        is_annotated
        or bool(node.decorator_list or callee.frame.is_class)
        or isinstance(node.body[0], ast.Expr)
    )


def _is_named_in(callee: Function | Class, value: object) -> bool:
    """Code that names a choice provides for it, even if the docstring's list leaves it out."""
    if type(callee) is not Function or type(value) is not str or not value:
        return False
    # A constructor only stores it, so a test of it anywhere in the file counts too.
    test = rf"""(?:[=!]= *|\bin [(\[{{].*)["']{re.escape(value)}["']"""
    if callee.name == "__init__" and re.search(test, callee.frame.part.file.text):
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
        if isinstance(place, Place) and place.part.file is site.place.part.file
        else None
    )
