"""`unread-condition`: a sentence that sounds like a condition, and was not understood in full."""

from collections.abc import Iterator

from slice_engine.base.settings import Code
from slice_engine.checks.finding import Finding, Severity
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace


def unread_conditions(workspace: Workspace, routine: Routine) -> Iterator[Finding]:
    for flaw in routine.contract.unread:
        yield Finding(routine.at(flaw.span), Code.UNREAD, Severity.HINT, flaw.message, routine)
