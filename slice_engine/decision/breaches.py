"""Calls that break a condition: surely, for a warning, or possibly, to hold a guard back."""

import builtins
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from slice_engine.base.secrecy import shown
from slice_engine.base.wording import listed, one_line
from slice_engine.contract import conditions as c
from slice_engine.contract.atoms import Subject
from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import Arguments, holds
from slice_engine.contract.implication import meaning, satisfy
from slice_engine.contract.words import statement
from slice_engine.flow.outline import EXPECTED
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.syntax.terms import Variable
from slice_engine.workspace.arguments import Bound, bind, turns_of
from slice_engine.workspace.callers import Site, calls_to, may_be_overridden
from slice_engine.workspace.narrowing import narrowed
from slice_engine.workspace.parts import Location, Routine
from slice_engine.workspace.workspace import Workspace

Test = tuple[Condition, Callable[[Arguments], bool]]
"""A condition, and how to tell that known arguments break it."""

_CATCH_ANY_GUARD = frozenset({EXPECTED, "BaseException", "Exception"})
_GUARDS_RAISE = ("AssertionError", "ValueError", "TypeError")


class Breach(NamedTuple):
    test: int
    """The index of the one that it fails."""
    words: str
    """What is passed, as in "parts is 13"."""


def sure_breach(workspace: Workspace, site: Site, tests: Sequence[Test]) -> Breach | None:
    if not site.callee.is_sure:
        return None
    breach = next(_breaches(workspace, site, tests, must_be_sure=True), None)
    return None if breach and may_be_overridden(workspace, site.part.file, site.callee) else breach


def breaking_call(
    workspace: Workspace, routine: Routine, condition: Condition
) -> tuple[Location, str] | None:
    """Return a call in the project that a guard would stop, with what it passes."""
    tests = [(condition, lambda arguments: holds(condition, arguments) is False)]
    for site in calls_to(workspace, routine):
        for breach in _breaches(workspace, site, tests, must_be_sure=False):
            return site.location, breach.words
    return None


def _breaches(
    workspace: Workspace, site: Site, tests: Sequence[Test], must_be_sure: bool
) -> Iterator[Breach]:
    file, call = site.part.file, site.call
    live = [pair for pair in enumerate(tests) if not _is_provided_for(pair[1][0], call.caught)]
    if not (live and (bound := bind(workspace, file, call, site.callee))):
        return
    if site.callee.preset or site.callee.preset_keywords:  # The rest was judged at `partial`.
        live = [pair for pair in live if not bound.given.keys().isdisjoint(pair[1][0].parameters)]
    for turn in turns_of(workspace.resolver, file, call, bound):
        values = bound.uncoerced(turn.values) if must_be_sure else turn.values
        for index, (condition, is_broken_by) in live if turn.is_sure or not must_be_sure else ():
            is_known = not values.keys().isdisjoint(condition.parameters)
            is_broken = is_known and (
                not must_be_sure or _is_the_callers_doing(condition, values, bound)
            )
            is_broken = is_broken and is_broken_by(values)
            if is_broken and not (must_be_sure and workspace.may_set(turn.via)):
                yield Breach(index, _passed(condition, values, bound))
    for index, test in live if call.premises else ():
        if words := _ruled_out(workspace, site, bound, test):
            yield Breach(index, words)


def _is_the_callers_doing(condition: Condition, values: Arguments, bound: Bound) -> bool:
    """A rule that the defaults break by themselves is misread, unless None marks an omission."""
    return any(name in bound.given or values.get(name) is None for name in condition.parameters)


def _ruled_out(workspace: Workspace, site: Site, bound: Bound, test: Test) -> str | None:
    """Say what the tests around a call make of an argument, if no such value keeps the condition."""
    condition, is_broken_by = test
    name, file = condition.parameter, site.part.file
    variable = (given := bound.given.get(name)) and given.term
    if not isinstance(variable, Variable) or len(condition.parameters) > 1:
        return None
    is_known = workspace.value(file, variable) is not UNKNOWN
    if is_known or not (known := narrowed(workspace, file, site.call, variable)):
        return None
    example = satisfy(c.About(name, known)).example or {}
    if Subject(name) not in example or not is_broken_by({name: example[Subject(name)]}):
        return None
    may_keep = satisfy(c.AllOf((c.About(name, known), meaning(condition)))).is_possible
    return f"here {statement(known, name)}" if may_keep is False else None


def _is_provided_for(condition: Condition, caught: tuple[str, ...]) -> bool:
    """Whether the code around a call catches what a refusal of it would raise."""
    if not caught or not _CATCH_ANY_GUARD.isdisjoint(caught):
        return bool(caught)
    documented = (condition.exception or "").rpartition(".")[2]
    if documented and not hasattr(builtins, documented):
        return True  # Its bases are not known.
    raised = [getattr(builtins, name) for name in filter(None, (*_GUARDS_RAISE, documented))]
    return any(base.__name__ in caught for it in raised for base in getattr(it, "__mro__", ()))


def _passed(condition: Condition, values: Arguments, bound: Bound) -> str:
    is_choice = any(isinstance(part, c.OneOf) for part in c.walk(condition.predicate))

    def words(name: str) -> str:
        value = one_line(shown(values[name], name, is_choice=is_choice), 60)
        return f"{name} is {value}" + " by default" * (name not in bound.given)

    return listed(words(name) for name in condition.parameters if name in values)
