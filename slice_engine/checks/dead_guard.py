"""`dead-guard`: a check that can never stop the values that it is meant to stop."""

from collections.abc import Iterator

from slice_engine.base.settings import Code
from slice_engine.checks.finding import Finding, warning_of
from slice_engine.decision.faults.dead_guards import dead_guards
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace


def dead_guard_findings(workspace: Workspace, routine: Routine) -> Iterator[Finding]:
    return (warning_of(flaw, Code.DEAD_GUARD, routine) for flaw in dead_guards(workspace, routine))
