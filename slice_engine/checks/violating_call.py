"""`violating-call`: a call that its callee will refuse, or that breaks its documented contract."""

from collections.abc import Iterator

from slice_engine.base.settings import Code
from slice_engine.base.wording import listed
from slice_engine.checks.finding import Finding, Related, Severity
from slice_engine.contract.english import plainly
from slice_engine.decision.calls.failures import Failure, RaisedError, failures_in
from slice_engine.workspace.file import Part
from slice_engine.workspace.workspace import Workspace


def violating_calls(workspace: Workspace, part: Part) -> Iterator[Finding]:
    return map(_finding, failures_in(workspace, part))


def _finding(failure: Failure) -> Finding:
    refusal, breach = failure.refusal, failure.breach
    links = list(_links(refusal)) if refusal else []
    if breach and not (refusal and refusal.message):
        rule, name = plainly(breach.precondition.condition), breach.routine.called_as
        message = f"this call breaks the contract of {name}: {rule}, but {breach.passed}"
        links.insert(0, Related(breach.precondition.location, rule))
    else:
        assert refusal
        message = f"this call raises {refusal.exception}: {refusal.message}".removesuffix(": ")
    if failure.defaults:
        message += f" (with the default of {listed(failure.defaults)})"
    routine = breach.routine if breach else None
    return Finding(
        failure.location,
        Code.VIOLATING_CALL,
        Severity.WARNING,
        message,
        routine,
        links[0] if links else None,
        failure.within,
        tuple(links[1:]),
    )


def _links(refusal: RaisedError) -> Iterator[Related]:
    """Yield the related places. The `raise` is first, since the command line shows only one."""
    if refusal.way:
        yield Related(refusal.way[-1], f"{refusal.exception} is raised here")
    if refusal.origin:
        yield Related(refusal.origin, "the object gets its state from here")
    yield from (Related(location, "the call goes through here") for location in refusal.way[:-1])
