"""Guard functions that have a body: draft what is missing, try it, and put it in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from slice_engine.actions.guard.evidence import with_evidence
from slice_engine.actions.guard.plan import Draft, draft_for
from slice_engine.actions.guard.screen import Sieve, screen
from slice_engine.actions.jobs import JobStep, attempt, run_steps
from slice_engine.actions.reading import read_docstring, require_specification
from slice_engine.actions.results import Result
from slice_engine.base.errors import SliceError
from slice_engine.base.settings import Settings
from slice_engine.emit.conventions import conventions_for
from slice_engine.emit.decorators import as_decorators
from slice_engine.emit.guard import Dropped
from slice_engine.emit.insertion import insert_guards
from slice_engine.readers.docstring.specification import specify
from slice_engine.runtime.models.protocol import Models
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import FunctionKey, Module
from slice_engine.workspace.workspace import Workspace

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
    [draft] = write_guards(module, drafts, settings, may_run=may_run).values()
    return _result(draft, module, function, {})


def draft_guards(
    module: Module,
    functions: Sequence[Function],
    settings: Settings,
    models: Models,
    workspace: Workspace,
) -> Drafts:
    """Each function is judged by the module as it is, so their order makes no difference."""

    def draft(function: Function) -> Draft:
        require_specification(function)
        reading = read_docstring(function, settings, models)
        return draft_for(reading, module, function, settings, models, workspace)

    return {module.key_of(function): attempt(draft, function) for function in functions}


def write_guards(
    module: Module, drafts: Drafts, settings: Settings, *, may_run: bool = True
) -> Drafts:
    """Give the drafts their guards, tried on the examples and on witnesses."""
    wanted = {key: d for key, d in drafts.items() if isinstance(d, Draft) and d.missing}
    if not wanted:
        return drafts
    conventions = conventions_for(module.path, settings)
    sieves = {
        key: Sieve(draft.missing, specify(function), module, function, conventions)
        for key, draft in wanted.items()
        for function in [module.keyed(key)]
    }
    if may_run:
        screen([sieve for sieve in sieves.values() if sieve.needs_running], module, settings)

    def finished(draft: Draft, sieve: Sieve) -> Draft:
        guards, dropped = sieve.guards, [*draft.dropped, *sieve.dropped]
        if may_run:
            guards, condemned = with_evidence(guards, specify(sieve.function), module, settings)
            dropped += condemned
        guards = as_decorators(guards, module, sieve.function, settings, after=draft.position)
        return replace(draft, guards=tuple(guards), dropped=tuple(dropped))

    return drafts | {key: attempt(finished, draft, sieves[key]) for key, draft in wanted.items()}


def as_statements(drafts: Drafts) -> Drafts:
    """Return the drafts with every guard in the body, where it can be watched."""
    return drafts | {
        key: replace(draft, guards=tuple(replace(it, decorator="") for it in draft.guards))
        for key, draft in drafts.items()
        if isinstance(draft, Draft)
    }


def guard_steps(
    module: Module, drafts: Drafts, leave_out: Mapping[FunctionKey, Mapping[str, str]] = {}
) -> Iterator[JobStep]:
    """Put the written guards in. `leave_out` gives a reason for the words of unwanted ones."""

    def job(changed: Module, function: Function) -> Result:
        key = changed.key_of(function)
        return _result(drafts[key], changed, function, leave_out.get(key, {}))

    return run_steps(module, list(map(module.keyed, drafts)), job, keep_failing=True)


def _result(
    draft: Draft | SliceError, module: Module, function: Function, leave_out: Mapping[str, str]
) -> Result:
    if isinstance(draft, SliceError):
        raise draft
    guards = [it for it in draft.guards if it.words not in leave_out]
    tripped = [Dropped(it.words, leave_out[it.words]) for it in draft.guards if it not in guards]
    return Result(
        insert_guards(guards, module, function, draft.position),
        guards=tuple(guards),
        dropped=(*draft.dropped, *tripped),
        enforced=draft.enforced,
        unread=draft.unread,
    )
