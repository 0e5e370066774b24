"""`unenforced-condition`: a documented condition that bad input is known to get past."""

import re
from collections.abc import Iterator

from slice_engine.base.settings import Code
from slice_engine.checks.finding import Finding, Related, Severity
from slice_engine.contract.conditions import Grade
from slice_engine.contract.words import to_words
from slice_engine.decision.decide import decide
from slice_engine.workspace.parts import Routine
from slice_engine.workspace.workspace import Workspace


def unenforced_conditions(workspace: Workspace, routine: Routine) -> Iterator[Finding]:
    name = routine.definition.called_as
    for decision in decide(workspace, routine):
        condition, mismatch = decision.condition, decision.mismatch
        if decision.is_unenforced and not _has_dead_guard(routine, condition.parameter):
            severity = Severity.HINT if condition.grade is Grade.DESCRIBED else Severity.INFORMATION
            message = f"{to_words(condition)}, but {name} does not check it"
            yield Finding(decision.stated, Code.UNENFORCED, severity, message, routine)
        elif mismatch and mismatch.is_looser:
            # The warning stands on the check. This marks the sentence, which is the other suspect.
            message = f"{to_words(condition)}, but the check in {name} is looser"
            related = Related(mismatch.check.entry, mismatch.words)
            yield Finding(
                decision.stated, Code.UNENFORCED, Severity.HINT, message, routine, related
            )


def _has_dead_guard(routine: Routine, parameter: str) -> bool:
    """That finding already says what is wrong, and on a better line."""
    flaws = routine.contract.details.body.dead_guards if routine.contract else ()
    return any(parameter in re.findall(r"\w+", routine.at(it.span).text) for it in flaws)
