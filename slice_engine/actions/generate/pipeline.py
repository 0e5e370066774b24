"""The three stages of SLICE, for a new body."""

import inspect
from collections.abc import Sequence
from dataclasses import replace

from slice_engine.actions.examples.function import run_examples
from slice_engine.actions.generate.body import Body
from slice_engine.actions.generate.candidate import Candidate
from slice_engine.actions.generate.examples import NO_PLACE
from slice_engine.actions.generate.loading import Loading
from slice_engine.actions.generate.method import DEFAULT, Method
from slice_engine.actions.generate.own_checks import (
    without_answers_to_refused_input,
    without_repeated_checks,
)
from slice_engine.actions.generate.prompt import request_candidates
from slice_engine.actions.generate.recursion import with_inner_recursion
from slice_engine.actions.generate.rounds import Rounds, first_round
from slice_engine.actions.generate.runner import CandidateRunner
from slice_engine.actions.generate.selection import Selection
from slice_engine.actions.guard.evidence import with_evidence
from slice_engine.actions.guard.plan import draft_for
from slice_engine.actions.guard.screen import screened_guards
from slice_engine.actions.reading import read_for_new_body, require_specification
from slice_engine.actions.results import CandidateResult, Result
from slice_engine.base.errors import SliceError
from slice_engine.base.progress import Update
from slice_engine.base.settings import Reader, Settings
from slice_engine.emit.decorators import as_decorators
from slice_engine.emit.guard import Dropped, Guard
from slice_engine.emit.insertion import insert_guards
from slice_engine.readers.docstring.model_reading import ModelReading, left_to_the_model
from slice_engine.readers.docstring.specification import Specification, specify
from slice_engine.runtime.models.protocol import Models, Request
from slice_engine.syntax.change import Change
from slice_engine.syntax.constructor import Constructor
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace


def generate(
    module: Module,
    function: Function,
    settings: Settings,
    models: Models,
    method: Method = DEFAULT,
    workspace: Workspace | None = None,
    given: Sequence[str] = (),
) -> Result:
    """Write a guarded body. With `given`, those replies are the only candidates."""
    require_specification(function)
    if isinstance(function, Constructor):
        raise SliceError("it is generated from the class's fields, and takes no body; use guard")
    # Bodies that are given need no model, so none is fetched unless the user has named one.
    has_model = not given or settings.base_url or settings.model
    reader = settings.reader or (Reader.BOTH if has_model else Reader.RULES)
    settings = replace(settings, reader=reader, trusts_code=False)
    workspace = workspace or Workspace(python=settings.python)
    # A first use downloads and converts the model, which is no part of the budget.
    model = None if given else models.model(settings)
    started = models.now()
    spec = specify(function) if method.rules else left_to_the_model(specify(function))

    def first_request(spec: Specification) -> Request:
        view = spec.view if method.view else inspect.cleandoc(spec.text)
        return first_round(request_candidates(module, function, view, workspace), method)

    next_request = first_request(spec) if model else None
    reading = read_for_new_body(spec, settings, models, followed_by=next_request)
    reading = reading if method.precautions else reading.with_inventions()
    spec = reading.specification

    runner = CandidateRunner(spec, module, function, settings, workspace, method.precautions)
    rounds = Rounds(runner, models, method)
    selection = rounds.run(model, first_request(spec), started) if model else rounds.among(given)
    result = _guarded(selection.body, reading, runner, models, method)
    failed_imports = (check for check in selection.winner.failures if check.span == NO_PLACE)
    return replace(
        result,
        examples=(*result.examples, *failed_imports),
        candidates=tuple(_summary(candidate, selection) for candidate in selection.candidates),
        choice=selection.reason,
        disagreement=selection.disagreement,
        unsettled=selection.unsettled,
        model=model.name if model else None,
    )


def _guarded(
    body: Body, reading: ModelReading, runner: CandidateRunner, models: Models, method: Method
) -> Result:
    """Stage 3: write the body with its guards, and run the examples on the whole."""
    spec, settings = reading.specification, runner.settings
    if method.precautions and (spec.conditions or reading.statements):
        body = without_repeated_checks(body, spec.conditions, runner.function)
        body = replace(body, code=with_inner_recursion(body.code, runner.function))
    written = body.tidied_change(runner.module, runner.function)
    module, function = written.applied(runner.module)

    draft = draft_for(
        reading, module, function, settings, models, runner.workspace, runner.function
    )
    models.progress(Update("Screening the guards"))
    guards, dropped = screened_guards(
        draft.missing, spec, module, function, settings, may_run=method.screening
    )
    if method.witnesses:
        guards, condemned = with_evidence(guards, spec, module, settings)
        dropped += condemned
    guards, harmful = _loadable(guards, written, module, function, runner.loading)
    if method.precautions and guards:
        body = without_answers_to_refused_input(body, guards, function)
        written = body.tidied_change(runner.module, runner.function)
        module, function = written.applied(runner.module)
    guarded = insert_guards(guards, module, function)
    examples = run_examples(*guarded.applied(module), settings, give_up=True)
    # icontract words a refusal from the saved file, so only statements could be run so far.
    guards = as_decorators(guards, module, function, settings, will_run=True)
    if any(guard.decorator for guard in guards):
        guarded = insert_guards(guards, module, function)
    dropped = [*draft.dropped, *dropped, *harmful]
    change = written.then(guarded)
    return Result(change, tuple(guards), tuple(dropped), unread=draft.unread, examples=(*examples,))


def _loadable(
    guards: list[Guard], written: Change, module: Module, function: Function, loading: Loading
) -> tuple[list[Guard], list[Dropped]]:
    """Leave out each guard that stops a call which the module makes as it loads."""

    def error_with(some: list[Guard]) -> str | None:
        return loading.error_after(written.then(insert_guards(some, module, function)))

    if not error_with(guards):
        return guards, []
    if cause := error_with([]):
        raise SliceError(f"the module would no longer load ({cause}), so it was left as it is")
    kept: list[Guard] = []
    dropped = []
    for guard in guards:
        if cause := error_with([*kept, guard]):
            dropped.append(Dropped(guard.words, f"the module would no longer load: {cause}"))
        else:
            kept.append(guard)
    return kept, dropped


def _summary(candidate: Candidate, selection: Selection) -> CandidateResult:
    return CandidateResult(
        candidate.number,
        candidate.score,
        len(candidate.crashes) if candidate.observations else None,
        candidate.diff_lp,
        candidate.problem,
        candidate.number == selection.winner.number,
    )
