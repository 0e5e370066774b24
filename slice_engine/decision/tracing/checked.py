"""The conditions that a function's code and annotations impose, in the words of a docstring."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from slice_engine.base.secrecy import may_show
from slice_engine.contract import conditions as c
from slice_engine.contract import qualities
from slice_engine.contract.conditions import Condition, Predicate
from slice_engine.contract.kinds import NUMBERS, Kind
from slice_engine.contract.logic import conditions_of, opposite, with_ranges
from slice_engine.contract.tidying import is_covered, simplified
from slice_engine.decision.tracing.lifting import NOT_READ
from slice_engine.decision.tracing.refusals import trace_of
from slice_engine.decision.tracing.trace import Check, Source
from slice_engine.decision.tracing.tracer import Reach
from slice_engine.readers.contract import Contract
from slice_engine.syntax.nodes import STRING
from slice_engine.syntax.text import Span
from slice_engine.syntax.uses import Use
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace

_SIZED = frozenset({Kind.STRING, Kind.BYTES, Kind.COLLECTION, Kind.MAPPING})
_USES_OF_SIZED = {Use.ITERATED, Use.MEASURED, Use.INDEXED, Use.AS_TEXT, Use.AS_MAPPING}


class Checked(NamedTuple):
    condition: Condition
    """The exception in it is None for an `assert` or an annotation, or where it is not known."""
    check: Check

    @property
    def source(self) -> Source:
        return self.check.source


def checked_conditions(
    workspace: Workspace, routine: Routine, reach: Reach = Reach.ARGUMENTS
) -> tuple[Checked, ...]:
    """Return each condition that was read in full, and whose check surely runs."""

    def find() -> tuple[Checked, ...]:
        found: dict[tuple[object, ...], Checked] = {}
        for check in trace_of(workspace, routine, reach).checks:
            for condition in conditions_checked_by(check):
                found.setdefault(
                    (*condition.rule, condition.when, condition.unless), Checked(condition, check)
                )
        return tuple(found.values())

    return workspace.memo.get(("checked", routine, reach), find)


def readable_checks(workspace: Workspace, routine: Routine, reach: Reach) -> list[Checked]:
    """Return the checked conditions as a person would state them, without redundant ones."""
    by_check: dict[Check, list[Condition]] = defaultdict(list)
    for condition, check in checked_conditions(workspace, routine, reach):
        if not check.error.is_exit:
            by_check[check].append(simplified(for_readers(condition, routine.contract)))
    everything = [condition for conditions in by_check.values() for condition in conditions]
    return [
        Checked(condition, check)
        for check, conditions in by_check.items()
        for condition in with_ranges(conditions)
        if not is_covered(condition, everything)
    ]


def conditions_checked_by(check: Check) -> list[Condition]:
    if compares_with_secret(check):
        return []
    exception = check.error.name if check.error.name not in ("", "AssertionError") else None
    return [
        replace(condition, exception=exception)
        for condition in conditions_of(opposite(check.refused), Span(0, 0))
        if NOT_READ not in c.walk(c.AllOf((condition.predicate, condition.when or c.ANYTHING)))
        and "." not in condition.parameter
    ]


def compares_with_secret(check: Check) -> bool:
    """Whether putting a check into words would give away a value, as for `key not in _KEYS`."""
    values = list(_values_in(check.refused))
    code = re.sub(STRING, "", f"{check.place.text} {check.entry.text}") if values else ""
    names = [*c.mentioned(check.refused), *re.findall(r"[\w.]+", code)]
    return not all(may_show(value, *names, is_choice=True) for value in values)


def _values_in(predicate: Predicate) -> Iterator[object]:
    """Yield the values that an argument is matched against. Limits and sizes are not among them."""
    match predicate:
        case c.Of(c.Step.LENGTH | c.Step.NDIM | c.Axis()):
            pass
        case c.Of(predicate=inner) | c.About(predicate=inner) | c.Not(inner):
            yield from _values_in(inner)
        case c.AllOf(parts) | c.AnyOf(parts):
            yield from (value for part in parts for value in _values_in(part))
        case c.Compare("==" | "!=") | c.OneOf() | c.Affix() | c.Contains():
            for operand in c.operands(predicate):
                if isinstance(operand, c.Constant) and not isinstance(operand.value, c.Named):
                    yield operand.value


def for_readers(condition: Condition, contract: Contract) -> Condition:
    """Say what truth means for each parameter's type: not empty, not zero, or switched on."""

    def reworded(predicate: Predicate, subject: str) -> Predicate:
        match predicate:
            case c.About(name, inner):
                return c.About(name, reworded(inner, name))
            case c.AllOf(parts) | c.AnyOf(parts):
                return type(predicate)(tuple(reworded(part, subject) for part in parts))
            case qualities.TRUTHY | c.Not(qualities.TRUTHY):
                return _truth(subject, contract, predicate == qualities.TRUTHY) or predicate
        return predicate

    name = condition.parameter
    when = condition.when and reworded(condition.when, name)
    predicate = reworded(condition.predicate, name)
    if condition.predicate == c.Not(qualities.TRUTHY) and predicate == c.Compare(
        "==", c.Constant(False)
    ):
        predicate = c.Compare("!=", c.Constant(True))  # So that its negation reads "is True".
    return replace(condition, predicate=predicate, when=when)


def _truth(name: str, contract: Contract, is_true: bool) -> Predicate | None:
    sorts = contract.declared_kinds(name, may_guess=True)
    if sorts == {Kind.BOOL}:
        return c.Compare("==", c.Constant(is_true))
    if sorts and sorts <= NUMBERS:
        return c.Compare("!=" if is_true else "==", c.Constant(0))
    is_sized = sorts <= _SIZED if sorts else _is_used_as_sized(name, contract)
    return (c.NON_EMPTY if is_true else c.EMPTY) if is_sized else None


def _is_used_as_sized(name: str, contract: Contract) -> bool:
    signature = contract.spec.document.signature_with_uses
    uses = (parameter.uses for parameter in signature.parameters if parameter.name == name)
    return name in signature.starred or any(own & _USES_OF_SIZED for own in uses)
