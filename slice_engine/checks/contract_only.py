"""`contract-only`: text that states conditions and nothing else."""

from collections.abc import Iterator

from slice_engine.base.settings import Code
from slice_engine.checks.finding import Finding, Severity
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace

_MESSAGE = "contract only: this becomes a guard, and is not shown to the model that writes the body"


def contract_only_texts(workspace: Workspace, routine: Routine) -> Iterator[Finding]:
    for span in routine.contract.contract_only:
        yield Finding(routine.at(span), Code.CONTRACT_ONLY, Severity.HINT, _MESSAGE, routine)
