"""`undocumented-condition`: a check in a documented public function that its docstring leaves out."""

from collections.abc import Iterator

from slice_engine.base.settings import Code
from slice_engine.checks.finding import Finding, Severity
from slice_engine.contract.words import to_words
from slice_engine.decision.undocumented import undocumented
from slice_engine.workspace.parts import Routine
from slice_engine.workspace.workspace import Workspace


def undocumented_conditions(workspace: Workspace, routine: Routine) -> Iterator[Finding]:
    details = routine.contract and routine.contract.details
    if not (details and details.docstrings and details.is_public):
        return
    for condition, check in undocumented(workspace, routine):
        message = f"{to_words(condition)}, but the docstring does not say so"
        yield Finding(check.entry, Code.UNDOCUMENTED, Severity.HINT, message, routine)
