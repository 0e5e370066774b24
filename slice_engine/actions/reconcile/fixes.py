"""Try small edits to one side of a mismatch, and keep the smallest after which the two agree."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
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
    mends_check,
    mends_words,
)
from slice_engine.actions.reconcile.check import CheckEditor, renaming, with_message
from slice_engine.actions.reconcile.docstring import docstring_slots, restatements, wording_slots
from slice_engine.base.settings import Code
from slice_engine.decision.checked import conditions_checked_by
from slice_engine.decision.evidence import Evidence
from slice_engine.decision.mismatch import Mismatch, mismatch_of
from slice_engine.decision.own_messages import MessageMismatch, message_mismatches
from slice_engine.decision.written_checks import written_checks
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


class _Plan(NamedTuple):
    side: str
    candidates: list[_Edits]
    """The preferred ones come first."""
    places: list[Span]
    """The tests or sentences that a title quotes, if they are edited."""
    finding: Span
    measure: Callable[[Workspace, Routine], Agreement]
    before: Agreement
    disputed: int
    """How many conditions differ from the check."""
    mends: Callable[[Agreement, Agreement], bool]


def fixes_for(scratch: Workspace, module: Module, function: Function) -> list[Fix]:
    """Return up to two fixes for each mismatch. The workspace is left holding a text that was tried."""
    routine = scratch.routine(module, function)
    disputes = defaultdict(list)
    for evidence in evidence_of(scratch, routine):
        if (mismatch := mismatch_of(evidence)) and not mismatch.is_with_own_annotation:
            disputes[mismatch.check.entry.span].append((evidence, mismatch))
    # All that is needed of the present text is read before the first trial replaces it.
    plans = [plan for dispute in disputes.values() for plan in _plans(dispute, function)]
    for found in message_mismatches(scratch, routine):
        if function.span_of(found.written.test) not in disputes:
            plans += _plans_for_message(found, scratch, routine)
    findings = findings_about(scratch, routine)
    fixes = []
    for plan in plans:
        for edits in plan.candidates:
            if _settles(edits, plan, findings, scratch, module, function):
                title = f"Fix the {plan.side}: {_quote(edits, plan.places, module.text)}"
                edits = with_message(edits, function) if plan.finding in disputes else edits
                fixes.append(Fix(title, edits, plan.finding))
                break
    return fixes


def _plans(dispute: list[tuple[Evidence, Mismatch]], function: Function) -> Iterator[_Plan]:
    """Plan both fixes for one check, and for all the conditions that differ from it."""
    disputed = [evidence for evidence, _ in dispute]
    first, reported = disputed[0], dispute[0][1].check
    parameters = {evidence.condition.parameter for evidence in disputed}
    measure = partial(agreement_with_docstring, parameters)
    others = [check for evidence in disputed for check in disputed_checks(evidence)]
    checks = list({check.place: check for check in [reported, *others]}.values())
    shared = reported.entry.span, measure, measure(first.workspace, first.routine), len(dispute)

    conditions = [evidence.condition for evidence in disputed]
    changes = [(), *_changes([CheckEditor(first.routine, check, conditions) for check in checks])]
    # The exception goes with every other edit, since a wrong limit hides a wrong exception.
    renamings = dict.fromkeys(
        [(), tuple(edit for check in checks for edit in renaming(check, first))]
    )
    candidates = [edits + renamed for renamed in [*renamings][::-1] for edits in changes]
    tests = [check.entry.span for check in checks]
    yield _Plan("check", [*filter(None, candidates)], tests, *shared, mends_check)

    slots = [slot for evidence in disputed for slot in docstring_slots(evidence, checks)]
    anew = product(*(restatements(evidence, checks) for evidence in disputed))
    sentences = [evidence.routine.at(evidence.item.span).span for evidence in disputed]
    docstring, text = function.docstring, first.routine.file.text
    candidates = [
        edits
        for edits in (*_combinations(slots), *anew)
        if not any(may_break_template(edit.text, docstring, text) for edit in edits)
    ]
    yield _Plan("docstring", candidates, sentences, *shared, mends_words)


def _plans_for_message(
    found: MessageMismatch, workspace: Workspace, routine: Routine
) -> Iterator[_Plan]:
    function, condition, (check,) = (
        routine.function,
        found.comparison.condition,
        found.comparison.checks,
    )
    measure = partial(agreement_with_message, written_checks(function.node).index(found.written))
    shared = check.place.span, measure, measure(workspace, routine), 1
    changes = _changes([CheckEditor(routine, check, [condition])])
    yield _Plan("check", changes, [check.place.span], *shared, mends_check)
    slots = wording_slots(found.message, condition, conditions_checked_by(check))
    yield _Plan("message", [*_combinations(slots)], [found.message.span], *shared, mends_words)


def _changes(editors: list[CheckEditor]) -> list[_Edits]:
    """Return the edits to try on some checks. The first check is the one that is reported."""
    return [
        *((edit,) for edit in (*editors[0].negations(), *editors[0].mergers())),
        *_combinations([slot for editor in editors for slot in editor.slots()]),
        *((edit,) for edit in editors[0].rewritings()),
    ]


def _combinations(slots: list[list[Edit]]) -> Iterator[_Edits]:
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


def _settles(
    edits: _Edits,
    plan: _Plan,
    findings: Counter[Code],
    scratch: Workspace,
    old: Module,
    function: Function,
) -> bool:
    module = Module(apply_edits(old.text, edits), old.path, old)
    if len(module.broken) > len(old.broken) or len(module.functions) != len(old.functions):
        return False
    routine = scratch.routine(module, module.functions[old.functions.index(function)])
    after = plan.measure(scratch, routine)
    return (
        after.settled >= plan.before.settled + plan.disputed
        and plan.mends(plan.before, after)
        and findings_about(scratch, routine) <= findings
    )


def _quote(edits: _Edits, places: list[Span], text: str) -> str:
    """Return the tests or sentences that the edits touch, as they will read."""
    groups: dict[Span, list[Edit]] = defaultdict(list)
    for edit in sorted(edits):
        touched = (place for place in places if place.overlaps(edit.span))
        groups[next(touched, edit.span)].append(edit)
    quotes = []
    for place, own in groups.items():
        shown = Span(min(place.start, own[0].span.start), max(place.end, own[-1].span.end))
        within = [Edit(edit.span.shifted(-shown.start), edit.text) for edit in own]
        quotes.append(" ".join(apply_edits(shown.of(text), within).split()))
    return "; ".join(quotes)
