"""`violating-call`: a call whose arguments surely break its callee's contract."""

from collections.abc import Iterator

from slice_engine.base.settings import Code
from slice_engine.checks.finding import Finding, Related, Severity
from slice_engine.contract.words import to_words
from slice_engine.decision.breaches import sure_breach
from slice_engine.decision.demands import demands
from slice_engine.flow.outline import EXPECTED, Call
from slice_engine.workspace.callers import Site
from slice_engine.workspace.inherited_fields import inherited_calls
from slice_engine.workspace.parts import Part
from slice_engine.workspace.workspace import Workspace


def violating_calls(workspace: Workspace, part: Part) -> Iterator[Finding]:
    for site in _sites(workspace, part):
        callee = site.callee
        if not (callee.is_sure and (demanded := demands(workspace, callee.routine))):
            continue
        if breach := sure_breach(
            workspace, site, [(it.condition, it.is_broken_by) for it in demanded]
        ):
            demand, name = demanded[breach.test], callee.routine.definition.called_as
            rule = to_words(demand.condition)
            yield Finding(
                site.location,
                Code.VIOLATING_CALL,
                Severity.WARNING,
                f"this call breaks the contract of {name}: {rule}, but {breach.words}",
                callee.routine,
                Related(demand.location, rule),
            )


def _sites(workspace: Workspace, part: Part) -> Iterator[Site]:
    for call in filter(_may_be_judged, part.outline.calls):
        if callee := workspace.resolver.callee(part.file, call.callee):
            yield Site(part, call, callee)
            yield from (Site(part, *it) for it in inherited_calls(workspace, call, callee))


def _may_be_judged(call: Call) -> bool:
    """Following a call may mean reading a library, which is wasted where no argument is known."""
    values = [*call.arguments, *(value for _, value in call.keywords)]
    return EXPECTED not in call.caught and (any(values) or not (values or call.is_open))
