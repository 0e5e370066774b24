"""The three stages of SLICE, for a new body."""

import inspect
from dataclasses import replace

from slice_engine.actions.examples import run_examples
from slice_engine.actions.generate.method import DEFAULT, Method
from slice_engine.actions.generate.prompt import request_candidates, request_repair
from slice_engine.actions.generate.recursion import with_inner_recursion
from slice_engine.actions.generate.repeats import without_repeated_checks
from slice_engine.actions.generate.selection import Selection, select
from slice_engine.actions.generate.trial import Candidate, Trial
from slice_engine.actions.guard.evidence import with_evidence
from slice_engine.actions.guard.model_writer import write_assertions
from slice_engine.actions.guard.plan import omissions, plan_for_new
from slice_engine.actions.guard.screen import screened_guards
from slice_engine.actions.reading import read_docstring, require_specification
from slice_engine.actions.results import CandidateResult, Result
from slice_engine.base.errors import SliceError
from slice_engine.base.progress import Update
from slice_engine.base.settings import Reader, Settings
from slice_engine.emit.insertion import insert_guards
from slice_engine.readers.docstring.specification import Specification, specify
from slice_engine.runtime.models.protocol import Models, Request
from slice_engine.syntax.constructor import Constructor
from slice_engine.syntax.function import Function
from slice_engine.syntax.imports import Namespace
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace


def generate(
    module: Module,
    function: Function,
    settings: Settings,
    models: Models,
    method: Method = DEFAULT,
    workspace: Workspace | None = None,
) -> Result:
    require_specification(function)
    if isinstance(function, Constructor):
        raise SliceError("it is generated from the class's fields, and takes no body; use guard")
    settings = replace(settings, reader=settings.reader or Reader.BOTH)
    reading = read_docstring(function, settings, models)
    reading = reading if method.precautions else reading.with_inventions()
    spec, model = reading.specification, models.model(settings)

    selection = choose_body(spec, module, function, settings, models, method)
    body = selection.body
    if method.precautions and (spec.conditions or reading.statements):
        body = without_repeated_checks(body, spec.conditions, function)
        body = with_inner_recursion(body, function)
    is_rewrite = not function.is_stub
    written = body.change(module, function)
    module, function = written.applied(module)

    asserted, unwritten = write_assertions(model, reading, function, Namespace(module, function))
    models.progress(Update("Screening the guards"))
    conditions, unsafe = plan_for_new(
        [*spec.conditions, *asserted],
        spec,
        module,
        function,
        settings,
        workspace or Workspace(python=settings.python),
        is_rewrite=is_rewrite,
    )
    guards, screened = screened_guards(
        conditions, spec, module, function, settings, may_run=method.screening
    )
    guards, condemned = (
        with_evidence(guards, spec, module, settings) if method.witnesses else (guards, [])
    )
    guarded = insert_guards(guards, module, function)
    return Result(
        written.then(guarded),
        guards=tuple(guards),
        dropped=(*omissions(reading), *unwritten, *unsafe, *screened, *condemned),
        unread=tuple(span.of(spec.text) for span in spec.unread),
        examples=run_examples(*guarded.applied(module), settings, give_up=True),
        candidates=tuple(_summary(it, selection) for it in selection.candidates),
        choice=selection.reason,
        disagreement=selection.disagreement,
        model=model.name,
    )


def choose_body(
    spec: Specification,
    module: Module,
    function: Function,
    settings: Settings,
    models: Models,
    method: Method,
) -> Selection:
    """Stage 2, with one round of repair if no candidate passes the examples."""
    # Witnesses come from typed conditions, which the rules give whatever the reader is.
    trial = Trial(spec if spec.conditions else specify(function), module, function, settings)
    candidates: list[Candidate] = []

    def choose_after(request: Request) -> Selection:
        if not method.selection:
            request = replace(request, temperatures=request.temperatures[:1])
        for reply in models.model(settings).complete(request):
            number = len(candidates) + 1
            models.progress(Update("Running the examples", f"candidate {number}"))
            candidates.append(trial.scored(number, reply))
        return select(candidates, trial if method.witnesses else None)

    view = spec.view if method.view else inspect.cleandoc(spec.text)
    request = request_candidates(module, function, view)
    selection = choose_after(request)
    if not (method.repair and selection.winner.failures):
        return selection
    try:
        repaired = choose_after(
            request_repair(request, function, selection.body.code, selection.winner.failures)
        )
    except SliceError as error:
        models.progress(Update(f"the repair round failed: {error}", is_notice=True))
        return selection
    if repaired.winner.score <= selection.winner.score:
        return replace(selection, candidates=repaired.candidates)
    return replace(repaired, reason=f"it is a repair, and {repaired.reason}")


def _summary(candidate: Candidate, selection: Selection) -> CandidateResult:
    return CandidateResult(
        candidate.number,
        candidate.score,
        candidate.crashes if candidate.observed else None,
        candidate.diff_lp,
        candidate.problem,
        candidate.number == selection.winner.number,
    )
