"""`guard-mismatch`: a check that disagrees with the docstring, or with its own message."""

from collections.abc import Iterator

from slice_engine.base.settings import Code
from slice_engine.checks.finding import Finding, Related, Severity, warning_of
from slice_engine.contract.words import to_words
from slice_engine.decision.decide import mismatches
from slice_engine.decision.faults.misnamed import misnamed_variables
from slice_engine.decision.faults.own_messages import message_mismatches
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace


def guard_mismatches(workspace: Workspace, routine: Routine) -> Iterator[Finding]:
    findings = list(_against_the_docstring(workspace, routine))
    yield from findings
    reported = {finding.location for finding in findings}
    yield from (
        finding
        for finding in _against_messages(workspace, routine)
        if finding.location not in reported
    )


def _against_the_docstring(workspace: Workspace, routine: Routine) -> Iterator[Finding]:
    reported = set()
    for decision in mismatches(workspace, routine):
        mismatch = decision.mismatch
        if not mismatch or mismatch.is_with_own_annotation:
            continue
        place, rule = mismatch.check.entry, to_words(decision.condition)
        if (place, mismatch.words) not in reported:
            reported.add((place, mismatch.words))
            related = Related(decision.stated, rule)
            message = f"{rule}: {mismatch.words}"
            yield Finding(place, Code.MISMATCH, Severity.WARNING, message, routine, related)


def _against_messages(workspace: Workspace, routine: Routine) -> Iterator[Finding]:
    for found in message_mismatches(workspace, routine):
        place, related = found.comparison.checks[0].place, Related(found.message, "the message")
        severity = Severity.WARNING if found.is_sure else Severity.HINT
        yield Finding(place, Code.MISMATCH, severity, found.words, routine, related)
    for flaw in misnamed_variables(workspace, routine):
        yield warning_of(flaw, Code.MISMATCH, routine)
