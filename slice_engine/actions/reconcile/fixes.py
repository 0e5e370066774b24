"""Try small edits to one side of a mismatch, and keep the smallest after which the two agree."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import combinations, islice, product
from typing import NamedTuple

from slice_engine.actions.reconcile.agreement import (
    Agreement,
    agreement_with_docstring,
    agreement_with_message,
    disputed_checks,
    evidence_of,
    findings_about,
    is_check_fixed,
    is_wording_fixed,
)
from slice_engine.actions.reconcile.check import CheckEditor, Slot, exception_edits, with_message
from slice_engine.actions.reconcile.docstring import docstring_slots, restatements, wording_slots
from slice_engine.decision.enforcement.evidence import Evidence
from slice_engine.decision.enforcement.mismatch import mismatch_of
from slice_engine.decision.faults.own_messages import MessageMismatch, message_mismatches
from slice_engine.decision.tracing.checked import conditions_checked_by
from slice_engine.decision.tracing.trace import Check
from slice_engine.decision.tracing.written_checks import written_checks
from slice_engine.emit.docstring.templates import may_break_template
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Edit, Span, apply_edits
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace

_MOST_TRIALS = 60

_Edits = tuple[Edit, ...]


class Fix(NamedTuple):
    title: str
    edits: _Edits
    finding: Span
    """Where the mismatch that it settles is reported."""


class _Side(NamedTuple):
    """One way to settle a mismatch: by editing the check, the docstring or the message."""

    name: str
    candidates: Iterable[_Edits]
    """The preferred ones come first."""
    places: list[Span]
    """The tests or sentences that the fix's title quotes, if they are edited."""


class _Dispute(NamedTuple):
    """A check, and the conditions that differ from it."""

    finding: Span
    conditions: int
    measure: Callable[[Workspace, Routine], Agreement]
    sides: list[_Side]


def fixes_for(scratch: Workspace, module: Module, function: Function) -> list[Fix]:
    """Return up to two fixes for each mismatch. The workspace is left holding a text that was tried."""
    routine = scratch.routine(module, function)
    mismatches = defaultdict(list)
    for evidence in evidence_of(scratch, routine):
        if (mismatch := mismatch_of(evidence)) and not mismatch.is_with_own_annotation:
            mismatches[mismatch.check.entry.span].append((evidence, mismatch.check))
    # Trying an edit replaces the workspace's text, so all that needs the present text comes first.
    disputes = [_with_docstring(pairs) for pairs in mismatches.values()]
    for found in message_mismatches(scratch, routine):
        if function.span_of(found.written.test) not in mismatches:
            disputes.append(_with_message(found, routine))
    befores = [dispute.measure(scratch, routine) for dispute in disputes]
    findings = findings_about(scratch, routine)

    def settles(dispute: _Dispute, before: Agreement, side: _Side, edits: _Edits) -> bool:
        new = Module(apply_edits(module.text, edits), module.path, module)
        if len(new.broken) > len(module.broken) or len(new.functions) != len(module.functions):
            return False
        edited = scratch.routine(new, new.functions[module.functions.index(function)])
        after = dispute.measure(scratch, edited)
        return (
            after.settled >= before.settled + dispute.conditions
            and (is_check_fixed if side.name == "check" else is_wording_fixed)(before, after)
            and findings_about(scratch, edited) <= findings
        )

    fixes = []
    for dispute, before in zip(disputes, befores, strict=True):
        for side in dispute.sides:
            if edits := next(
                filter(partial(settles, dispute, before, side), side.candidates), None
            ):
                title = f"Fix the {side.name}: {_quote(edits, side.places, module.text)}"
                edits = with_message(edits, function) if dispute.finding in mismatches else edits
                fixes.append(Fix(title, edits, dispute.finding))
    return fixes


def _with_docstring(mismatches: list[tuple[Evidence, Check]]) -> _Dispute:
    disputed, reported = [evidence for evidence, _ in mismatches], mismatches[0][1]
    routine, conditions = disputed[0].routine, [evidence.condition for evidence in disputed]
    others = [check for evidence in disputed for check in disputed_checks(evidence)]
    checks = list({check.place: check for check in [reported, *others]}.values())

    changes = _changes([CheckEditor(routine, check, conditions) for check in checks])
    # A wrong limit hides a wrong exception, so each change is first tried with the right one.
    if raising := tuple(edit for check in checks for edit in exception_edits(check, disputed[0])):
        changes = [raising, *(edits + raising for edits in changes), *changes]

    slots = [slot for evidence in disputed for slot in docstring_slots(evidence, checks)]
    restated = product(*(restatements(evidence, checks) for evidence in disputed))
    docstring, text = routine.function.docstring, routine.file.text
    rewordings = [
        edits
        for edits in (*_combinations(slots), *restated)
        if not any(may_break_template(edit.text, docstring, text) for edit in edits)
    ]
    sides = [
        _Side("check", changes, [check.entry.span for check in checks]),
        _Side(
            "docstring", rewordings, [routine.at(evidence.item.span).span for evidence in disputed]
        ),
    ]
    measure = partial(agreement_with_docstring, {condition.parameter for condition in conditions})
    return _Dispute(reported.entry.span, len(disputed), measure, sides)


def _with_message(found: MessageMismatch, routine: Routine) -> _Dispute:
    condition, [check] = found.comparison.condition, found.comparison.checks
    slots = wording_slots(found.message, condition, conditions_checked_by(check))
    sides = [
        _Side("check", _changes([CheckEditor(routine, check, [condition])]), [check.place.span]),
        _Side("message", _combinations(slots), [found.message.span]),
    ]
    index = written_checks(routine.function.node).index(found.written)
    return _Dispute(check.place.span, 1, partial(agreement_with_message, index), sides)


def _changes(editors: list[CheckEditor]) -> list[_Edits]:
    """Return the edits to try on some checks. The first check is the one that is reported."""
    return [
        *((edit,) for edit in (*editors[0].negations(), *editors[0].mergers())),
        *_combinations([slot for editor in editors for slot in editor.slots()]),
        *((edit,) for edit in editors[0].rewritings()),
    ]


def _combinations(slots: list[Slot]) -> Iterator[_Edits]:
    """Yield the first ways to take at most one edit from each slot, with the fewest edits first."""
    distinct = list(dict.fromkeys(tuple(slot) for slot in slots if slot))
    ways = (
        edits
        for size in range(1, len(distinct) + 1)
        for chosen in combinations(distinct, size)
        for edits in product(*chosen)
    )
    for edits in islice(ways, _MOST_TRIALS):
        if not any(one.span.overlaps(other.span) for one, other in combinations(edits, 2)):
            yield edits


def _quote(edits: _Edits, places: list[Span], text: str) -> str:
    """Return the tests or sentences that the edits touch, as they will read."""
    groups: dict[Span, list[Edit]] = defaultdict(list)
    for edit in sorted(edits):
        touched = (place for place in places if place.overlaps(edit.span))
        groups[next(touched, edit.span)].append(edit)
    quotes = []
    for place, group in groups.items():
        shown = Span(min(place.start, group[0].span.start), max(place.end, group[-1].span.end))
        within = [Edit(edit.span.shifted(-shown.start), edit.text) for edit in group]
        quotes.append(" ".join(apply_edits(shown.of(text), within).split()))
    return "; ".join(quotes)
