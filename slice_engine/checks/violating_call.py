"""`violating-call`: a call whose arguments surely break its callee's contract."""

from collections.abc import Iterator

from slice_engine.base.settings import Code
from slice_engine.checks.finding import Finding, Related, Severity
from slice_engine.contract.words import to_words
from slice_engine.decision.breaches import sure_breach
from slice_engine.decision.demands import demands
from slice_engine.flow.outline import EXPECTED
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.syntax.terms import Item, Literal, Term, parts_of
from slice_engine.workspace.callers import Site
from slice_engine.workspace.inherited_fields import inherited_calls
from slice_engine.workspace.parts import Part
from slice_engine.workspace.values import Evaluation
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
                site.call.within,
            )


def _sites(workspace: Workspace, part: Part) -> Iterator[Site]:
    for call in part.calls:
        arguments = [*call.arguments, *(value for _, value in call.keywords)]
        if EXPECTED in call.caught or (not any(arguments) and (arguments or call.is_open)):
            continue
        # Where no argument is known, only an omission can be wrong. That is not worth reading a library.
        is_telling = call.premises or any(_may_be_known(workspace, part, it) for it in arguments)
        if not is_telling and workspace.is_from_a_library(part.file, call.callee):
            continue
        callee = workspace.resolver.callee(part.file, call.callee)
        if callee and (is_telling or not workspace.is_library(callee.routine.file)):
            yield Site(part, call, callee)
            yield from (Site(part, *it) for it in inherited_calls(workspace, call, callee))


def _may_be_known(workspace: Workspace, part: Part, term: Term | None) -> bool:
    if term is None or type(term) is Literal:
        return term is not None
    is_in_loop = any(type(it) is Item for it in parts_of(term))
    return is_in_loop or Evaluation(workspace.resolver).value(part.file, term) is not UNKNOWN
