"""`undocumented-condition`: a check in a documented public function that its docstring leaves out."""

from collections.abc import Iterator

from slice_engine.base.settings import Code
from slice_engine.checks.finding import Finding, Severity
from slice_engine.decision.documenting.check_words import words_for
from slice_engine.decision.documenting.undocumented import undocumented
from slice_engine.interpreter.pytest_rules import is_test
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace


def undocumented_conditions(workspace: Workspace, routine: Routine) -> Iterator[Finding]:
    if not (routine.contract.has_prose and routine.function.is_public):
        return
    if is_test(routine.file):
        return  # A test's assertions are not conditions on its arguments.
    found = (
        (checked.check.entry, words_for(checked, routine))
        for checked in undocumented(workspace, routine)
    )
    for place, words in dict.fromkeys(found):  # One message may state several conditions.
        if words:
            message = f"{words}, but the docstring does not say so"
            yield Finding(place, Code.UNDOCUMENTED, Severity.HINT, message, routine)
