"""`guard-mismatch`: a check that draws another line than the docstring, or raises another exception."""

from collections.abc import Iterator

from slice_engine.base.settings import Code
from slice_engine.checks.finding import Finding, Related, Severity
from slice_engine.contract.words import to_words
from slice_engine.decision.decide import decide
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace


def guard_mismatches(workspace: Workspace, routine: Routine) -> Iterator[Finding]:
    reported = set()
    for decision in decide(workspace, routine):
        mismatch = decision.mismatch
        if not mismatch or mismatch.is_with_own_annotation:
            continue
        place, rule = mismatch.check.entry, to_words(decision.condition)
        if (place, mismatch.words) not in reported:
            reported.add((place, mismatch.words))
            related = Related(decision.stated, rule)
            message = f"{rule}: {mismatch.words}"
            yield Finding(place, Code.MISMATCH, Severity.WARNING, message, routine, related)
