"""Guard functions that have a body: draft what is missing, write and try the guards, insert them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from slice_engine.actions.guard.evidence import with_evidence
from slice_engine.actions.guard.plan import Draft, draft_for
from slice_engine.actions.guard.screen import Screening, screen
from slice_engine.actions.jobs import JobStep, attempt, run_steps
from slice_engine.actions.reading import read_docstring, require_specification
from slice_engine.actions.results import Result
from slice_engine.base.errors import SliceError
from slice_engine.base.settings import Settings
from slice_engine.contract.evaluate import holds
from slice_engine.emit.conventions import conventions_for
from slice_engine.emit.decorators import as_decorators
from slice_engine.emit.guard import Dropped
from slice_engine.emit.insertion import insert_guards
from slice_engine.readers.docstring.specification import specify
from slice_engine.runtime.models.protocol import Models
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import FunctionKey, Module
from slice_engine.witnesses.search import working_calls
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
    """Add the guards that one function lacks. Without `may_run`, they are not tried."""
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
    """Each function is judged by the unchanged module, so their order makes no difference."""

    def draft(function: Function) -> Draft:
        require_specification(function)
        reading = read_docstring(function, settings, models)
        return draft_for(reading, module, function, settings, models, workspace)

    return {module.key_of(function): attempt(draft, function) for function in functions}


def write_guards(
    module: Module, drafts: Drafts, settings: Settings, *, may_run: bool = True
) -> Drafts:
    """Give the drafts their guards, tried on the examples and on witnesses."""
    wanted = {
        key: draft for key, draft in drafts.items() if isinstance(draft, Draft) and draft.missing
    }
    if not wanted:
        return drafts
    conventions, screenings, undecided = conventions_for(module.path, settings), {}, []
    for key, draft in wanted.items():
        spec = specify(function := module.keyed(key))
        screenings[key] = Screening(draft.missing, spec, module, function, conventions)
        # Nothing needs to run if the arguments are literals that keep every condition.
        calls = working_calls(spec)
        if not (calls and all(holds(rule, call) for rule in draft.missing for call in calls)):
            undecided.append(screenings[key])
    if may_run:
        screen(undecided, module, settings)

    def finish(draft: Draft, screening: Screening) -> Draft:
        function = module.keyed(screening.key)
        guards, dropped = screening.guards, [*draft.dropped, *screening.dropped]
        if may_run:
            guards, failed = with_evidence(guards, specify(function), module, settings)
            dropped += failed
        guards = as_decorators(guards, module, function, settings, after=draft.position)
        return replace(draft, guards=tuple(guards), dropped=tuple(dropped))

    return drafts | {key: attempt(finish, wanted[key], screenings[key]) for key in wanted}


def guard_steps(
    module: Module, drafts: Drafts, leave_out: Mapping[FunctionKey, Mapping[str, str]] = {}
) -> Iterator[JobStep]:
    """Insert the written guards. `leave_out` maps the words of unwanted ones to the reason."""

    def job(changed: Module, function: Function) -> Result:
        key = changed.key_of(function)
        return _result(drafts[key], changed, function, leave_out.get(key, {}))

    return run_steps(module, list(map(module.keyed, drafts)), job, keep_failing=True)


def _result(
    draft: Draft | SliceError, module: Module, function: Function, leave_out: Mapping[str, str]
) -> Result:
    if isinstance(draft, SliceError):
        raise draft
    guards = [guard for guard in draft.guards if guard.words not in leave_out]
    unwanted = [
        Dropped(guard.words, leave_out[guard.words])
        for guard in draft.guards
        if guard not in guards
    ]
    return Result(
        insert_guards(guards, module, function, draft.position),
        guards=tuple(guards),
        dropped=(*draft.dropped, *unwanted),
        enforced=draft.enforced,
        unread=draft.unread,
    )
