"""`contract-conflict`: a docstring at odds with itself, a default, an example or the signature."""

from collections.abc import Iterator

from slice_engine.base.settings import Code
from slice_engine.checks.finding import Finding, Related, Severity, warning_of
from slice_engine.contract.words import to_words
from slice_engine.decision.decide import mismatches
from slice_engine.decision.faults.defaults import wrong_defaults
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace


def contract_conflicts(workspace: Workspace, routine: Routine) -> Iterator[Finding]:
    contract = routine.contract
    # Two rules that contradict each other in one sentence are one fault.
    conflicts = {flaw.span: flaw for flaw in reversed([*contract.conflicts()])}
    for flaw in (*conflicts.values(), *wrong_defaults(workspace, routine)):
        yield warning_of(flaw, Code.CONFLICT, routine)
    for decision in mismatches(workspace, routine):
        mismatch = decision.mismatch
        if mismatch and mismatch.is_with_own_annotation:
            message = f"{to_words(decision.condition)}: {mismatch.words}"
            related = Related(mismatch.check.place, "the annotation")
            yield Finding(
                decision.stated, Code.CONFLICT, Severity.WARNING, message, routine, related
            )
