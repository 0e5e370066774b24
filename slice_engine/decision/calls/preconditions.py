"""The whole contract that a caller is held to: docstring, annotations and checks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import Arguments, Truth, holds, judge
from slice_engine.decision.enforcement.evidence import Evidence, is_about_shape
from slice_engine.decision.enforcement.mismatch import mismatch_of
from slice_engine.decision.tracing.checked import checked_conditions, for_readers
from slice_engine.decision.tracing.refusals import trace_of
from slice_engine.decision.tracing.trace import Source
from slice_engine.decision.tracing.tracer import Reach
from slice_engine.readers.contract import Contract, Documented
from slice_engine.workspace.file import Location, Routine
from slice_engine.workspace.workspace import Workspace


@dataclass(frozen=True)
class Precondition:
    condition: Condition
    """The form that is shown to the user."""
    source: Source
    location: Location
    test: Condition
    """The form that is evaluated."""
    is_waived: Callable[[], bool] | None
    """Whether the code accepts the forbidden values. It is lazy, as it needs the body analysed."""
    is_case_blind: bool = False
    is_partial: bool = False
    """Whether the list of choices may be incomplete. Short forms then do not break it."""

    def is_broken_by(self, arguments: Arguments) -> bool:
        """Whether the known arguments surely break the condition."""
        if self.is_partial and not _is_other_word(
            arguments.get(self.test.parameter), self.location
        ):
            return False
        return self._forbids(arguments) and not (self.is_waived and self.is_waived())

    def _forbids(self, arguments: Arguments) -> bool:
        if self.source is Source.DOCSTRING:
            # A shape in a type line seldom means to rule out the single number that broadcasts.
            is_loose = self.test.grade is c.Grade.DESCRIBED and is_about_shape(self.test.predicate)
            is_single = not isinstance(arguments.get(self.test.parameter), list | tuple)
            is_omitted = (
                self.test.grade is c.Grade.DESCRIBED
                and arguments.get(self.test.parameter, 0) is None
            )
            return (
                not (is_omitted or (is_loose and is_single))
                and holds(self.test, arguments) is False
            )
        # Lifting takes `not x <= 0` for `x > 0`, which NaN tells apart, and a crash is no refusal.
        values = [arguments.get(name) for name in self.test.parameters]
        spellings = [arguments, *(_respelled(arguments) if self.is_case_blind else ())]
        return not any(map(_holds_nan, values)) and all(
            judge(self.test, spelling) is Truth.BROKEN for spelling in spellings
        )


def preconditions(
    workspace: Workspace, routine: Routine, with_checks: bool
) -> tuple[Precondition, ...]:
    """Return the docstring's conditions first, since their words are the author's.

    `with_checks` is for checks that the interpreter cannot run, such as pydantic's validators.
    """

    def work_out() -> tuple[Precondition, ...]:
        return tuple(_preconditions(workspace, routine, routine.contract, with_checks))

    return workspace.memo.get(("preconditions", routine, with_checks), work_out)


def _preconditions(
    workspace: Workspace, routine: Routine, contract: Contract, with_checks: bool
) -> Iterator[Precondition]:
    def lazily(key: object, question: Callable[[], bool]) -> Callable[[], bool]:
        return partial(workspace.memo.get, ("waived", routine, key), question)

    converted = contract.converted
    for number, item in enumerate(contract.documented):
        if converted.isdisjoint(item.condition.parameters):
            is_waived = lazily(number, partial(_is_overruled, workspace, routine, contract, item))
            place = routine.at(item.span)
            rule = item.condition
            is_listed = rule.grade is c.Grade.DESCRIBED and isinstance(rule.predicate, c.OneOf)
            is_partial = is_listed and workspace.is_library(routine.file)
            yield Precondition(
                rule, Source.DOCSTRING, place, rule, is_waived, is_partial=is_partial
            )
    reach = Reach.ARGUMENTS if with_checks else Reach.DECLARATIONS
    for condition, check in (
        checked_conditions(workspace, routine, reach)
        if with_checks or contract.declarations
        else ()
    ):
        if not converted.isdisjoint(condition.parameters):
            continue
        is_accepted = lazily(condition, partial(_is_accepted, workspace, routine, condition))
        yield Precondition(
            for_readers(condition, contract),
            check.source,
            check.place,
            condition,
            None if check.is_enforced else is_accepted,
            check.is_case_blind,
        )


def _is_overruled(
    workspace: Workspace, routine: Routine, contract: Contract, item: Documented
) -> bool:
    """Whether the code is known to accept values that this part of its docstring forbids."""
    evidence = Evidence(workspace, routine, contract, item, item.condition)
    is_listing = isinstance(item.condition.predicate, c.OneOf)
    if is_listing and any(check.is_case_blind for check in evidence.checks):
        return True
    if evidence.enforcer:
        return False
    is_described = item.condition.grade is c.Grade.DESCRIBED
    if is_described and workspace.is_library(routine.file) and not evidence.doubt():
        return True  # The library's code takes any value.
    if item.obstacle and (is_listing or is_about_shape(item.condition.predicate)):
        return True
    if (
        evidence.deliberate_handling()
        or evidence.is_made_harmless()
        or (routine.function.is_question and evidence.trace.special_cases)
    ):
        return True
    # A looser check overrules the docstring, and is itself run by the interpreter.
    mismatch = mismatch_of(evidence)
    return bool(mismatch and not mismatch.is_stricter)


def _is_accepted(workspace: Workspace, routine: Routine, condition: Condition) -> bool:
    """Whether the body knows values that its annotation does not, such as old spellings."""
    contract = routine.contract
    listed = (
        item.condition
        for item in contract.documented
        if item.condition.parameter == condition.parameter
    )
    if isinstance(condition.predicate, c.OneOf) and any(
        type(other.predicate) is c.OneOf for other in listed
    ):
        return True  # Where the two lists differ, the call is held to the docstring's.
    item = Documented(condition, condition.span, "")
    if condition.parameter in trace_of(workspace, routine).respelled:
        return isinstance(condition.predicate, c.OneOf)
    return bool(Evidence(workspace, routine, contract, item, condition).deliberate_handling())


def _is_other_word(value: object, listing: Location) -> bool:
    """A list may leave out short forms such as "-" or "k", and may run two choices together."""
    return (
        isinstance(value, str) and value.isalpha() and len(value) > 3 and value not in listing.text
    )


def _respelled(arguments: Arguments) -> Iterator[Arguments]:
    for case in (str, str.lower, str.upper, str.title, str.capitalize):
        yield {
            name: case(value.strip()) if type(value) is str else value
            for name, value in arguments.items()
        }


def _holds_nan(value: object) -> bool:
    if isinstance(value, list | tuple | set | frozenset):
        return any(map(_holds_nan, value))
    return bool(value != value)
