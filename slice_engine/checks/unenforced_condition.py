"""`unenforced-condition`: a documented condition that bad input is known to get past."""

import re
from collections.abc import Iterator

from slice_engine.base.settings import Code
from slice_engine.checks.finding import Finding, Related, Severity
from slice_engine.contract.conditions import Grade
from slice_engine.contract.english import plainly
from slice_engine.decision.decide import decide
from slice_engine.decision.faults.dead_guards import dead_guards
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace


def unenforced_conditions(workspace: Workspace, routine: Routine) -> Iterator[Finding]:
    name = routine.called_as
    for decision in decide(workspace, routine):
        condition, mismatch = decision.condition, decision.mismatch
        if decision.is_unenforced and not _has_dead_guard(workspace, routine, condition.parameter):
            is_sure = decision.is_proven and condition.grade is Grade.STATED
            severity = Severity.INFORMATION if is_sure else Severity.HINT
            message = f"{plainly(condition)}, but {name} does not check it"
            yield Finding(decision.stated, Code.UNENFORCED, severity, message, routine)
        elif mismatch and mismatch.is_looser:
            # `guard-mismatch` marks the check. Mark the sentence too, since either may be wrong.
            message = f"{plainly(condition)}, but the check in {name} is looser"
            related = Related(mismatch.check.entry, mismatch.words)
            yield Finding(
                decision.stated, Code.UNENFORCED, Severity.HINT, message, routine, related
            )


def _has_dead_guard(workspace: Workspace, routine: Routine, parameter: str) -> bool:
    """If so, `dead-guard` already reports the fault, at the check itself."""
    flaws = dead_guards(workspace, routine)
    return any(parameter in re.findall(r"\w+", routine.at(flaw.span).text) for flaw in flaws)
