"""Guard functions that have a body: draft what is missing, try it, and put it in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from slice_engine.actions.guard.evidence import with_evidence
from slice_engine.actions.guard.model_writer import write_assertions
from slice_engine.actions.guard.plan import Plan, omissions, plan_for_existing
from slice_engine.actions.guard.screen import Sieve, screen
from slice_engine.actions.jobs import Step, attempt, run_steps
from slice_engine.actions.reading import read_docstring, require_specification
from slice_engine.actions.results import Result
from slice_engine.base.errors import SliceError
from slice_engine.base.settings import Settings
from slice_engine.emit.conventions import conventions_for
from slice_engine.emit.decorators import as_decorators
from slice_engine.emit.guard import Dropped, Guard
from slice_engine.emit.insertion import insert_guards
from slice_engine.readers.docstring.specification import specify
from slice_engine.runtime.models.protocol import Models
from slice_engine.syntax.function import Function
from slice_engine.syntax.imports import Namespace
from slice_engine.syntax.module import FunctionKey, Module
from slice_engine.workspace.workspace import Workspace


@dataclass(frozen=True)
class Draft:
    """What one function is to get. It is plain data, which another process may finish."""

    plan: Plan
    dropped: tuple[Dropped, ...]
    unread: tuple[str, ...]
    guards: tuple[Guard, ...] = ()


Drafts = dict[FunctionKey, Draft | SliceError]


def guard(
    module: Module,
    function: Function,
    settings: Settings,
    models: Models,
    *,
    may_run: bool = True,
    workspace: Workspace | None = None,
) -> Result:
    """Keep the body, and add the guards that are missing. `may_run` allows running any code."""
    workspace = workspace or Workspace(python=settings.python)
    drafts = draft_guards(module, [function], settings, models, workspace)
    [draft] = written(module, drafts, settings, may_run=may_run).values()
    return _result(draft, module, function, {})


def draft_guards(
    module: Module,
    functions: Sequence[Function],
    settings: Settings,
    models: Models,
    workspace: Workspace,
) -> Drafts:
    """Each function is judged by the module as it is, so their order makes no difference."""
    return {
        module.key_of(it): attempt(_draft, module, it, settings, models, workspace)
        for it in functions
    }


def written(module: Module, drafts: Drafts, settings: Settings, *, may_run: bool = True) -> Drafts:
    """Give the drafts their guards, tried on the examples and on witnesses."""
    wanted = {key: it for key, it in drafts.items() if isinstance(it, Draft) and it.plan.missing}
    if not wanted:
        return drafts
    conventions = conventions_for(module.path, settings)
    sieves = {
        key: Sieve(draft.plan.missing, specify(function), module, function, conventions)
        for key, draft in wanted.items()
        for function in [module.keyed(key)]
    }
    if may_run:
        screen([sieves[k] for k, it in wanted.items() if it.plan.needs_running], module, settings)

    def finished(draft: Draft, sieve: Sieve) -> Draft:
        guards, condemned = (
            with_evidence(sieve.guards, specify(sieve.function), module, settings)
            if may_run
            else (sieve.guards, [])
        )
        guards = as_decorators(guards, module, sieve.function, settings, after=draft.plan.position)
        dropped = (*draft.dropped, *sieve.dropped, *condemned)
        return replace(draft, guards=tuple(guards), dropped=dropped)

    return drafts | {key: attempt(finished, it, sieves[key]) for key, it in wanted.items()}


def as_statements(drafts: Drafts) -> Drafts:
    """Return the drafts with every guard in the body, where it can be watched."""
    return drafts | {
        key: replace(draft, guards=tuple(replace(it, decorator="") for it in draft.guards))
        for key, draft in drafts.items()
        if isinstance(draft, Draft)
    }


def guard_steps(
    module: Module, drafts: Drafts, leave_out: Mapping[FunctionKey, Mapping[str, str]] = {}
) -> Iterator[Step]:
    """Put `written` guards in. `leave_out` gives a reason for the words of unwanted ones."""

    def job(changed: Module, function: Function) -> Result:
        key = changed.key_of(function)
        return _result(drafts[key], changed, function, leave_out.get(key, {}))

    return run_steps(module, list(map(module.keyed, drafts)), job, keep_failing=True)


def _draft(
    module: Module, function: Function, settings: Settings, models: Models, workspace: Workspace
) -> Draft:
    require_specification(function)
    reading = read_docstring(function, settings, models)
    spec = reading.specification
    asserted, unwritten = (
        write_assertions(models.model(settings), reading, function, Namespace(module, function))
        if reading.statements
        else ([], [])
    )
    conditions = [*spec.conditions, *asserted]
    plan = plan_for_existing(conditions, spec, module, function, settings, workspace)
    unread = tuple(span.of(spec.text) for span in spec.unread)
    return Draft(plan, (*omissions(reading), *unwritten, *plan.left), unread)


def _result(
    draft: Draft | SliceError, module: Module, function: Function, leave_out: Mapping[str, str]
) -> Result:
    if isinstance(draft, SliceError):
        raise draft
    guards = [it for it in draft.guards if it.words not in leave_out]
    tripped = [Dropped(it.words, leave_out[it.words]) for it in draft.guards if it not in guards]
    return Result(
        insert_guards(guards, module, function, draft.plan.position),
        guards=tuple(guards),
        dropped=(*draft.dropped, *tripped),
        enforced=draft.plan.enforced,
        unread=draft.unread,
    )
