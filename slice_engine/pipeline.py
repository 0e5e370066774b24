"""The three stages of SLICE, for a new body and for an existing one."""

import inspect
from dataclasses import replace

from slice_engine.body.prompt import request_candidates, request_repair
from slice_engine.body.recursion import with_inner_recursion
from slice_engine.body.selection import Selection, select
from slice_engine.body.trial import Candidate, Trial
from slice_engine.errors import SetupError, SliceError
from slice_engine.examples import run_examples
from slice_engine.guards.model_writer import write_assertions
from slice_engine.guards.plan import omissions, plan_for_existing, plan_for_new
from slice_engine.guards.proof import prove
from slice_engine.guards.repeats import without_repeated_checks
from slice_engine.guards.screen import insert_guards, screened_guards
from slice_engine.method import DEFAULT, Method
from slice_engine.models.pool import INSTALL_LOCAL, has_local_extra
from slice_engine.models.protocol import Models, Request
from slice_engine.progress import Update
from slice_engine.results import CandidateResult, Result
from slice_engine.settings import Reader, Settings
from slice_engine.source.function import Function
from slice_engine.source.imports import Namespace
from slice_engine.source.module import Module
from slice_engine.spec.model_reading import Contract, read_with_model
from slice_engine.spec.specification import Specification, specify


def generate(
    module: Module, function: Function, settings: Settings, models: Models, method: Method = DEFAULT
) -> Result:
    _require_specification(function)
    settings = replace(settings, reader=settings.reader or Reader.BOTH)
    contract = read_contract(function, settings, models)
    contract = contract if method.precautions else contract.with_inventions()
    spec, model = contract.specification, models.model(settings)

    selection = choose_body(spec, module, function, settings, models, method)
    body = selection.body
    if method.precautions and (spec.conditions or contract.statements):
        body = without_repeated_checks(body, spec.conditions, function)
        body = with_inner_recursion(body, function)
    is_rewrite = not function.is_stub
    written = body.change(module, function)
    module, function = written.applied(module)

    asserted, unwritten = write_assertions(model, contract, function, Namespace(module, function))
    models.progress(Update("Screening the guards"))
    conditions, unsafe = plan_for_new(
        [*spec.conditions, *asserted], module, function, is_rewrite=is_rewrite
    )
    guards, screened = screened_guards(
        conditions, spec, module, function, settings, may_run=method.screening
    )
    guards, disproven = prove(guards, spec, module, settings) if method.witnesses else (guards, [])
    guarded = insert_guards(guards, module, function)
    return Result(
        written.then(guarded),
        guards=tuple(guards),
        dropped=(*omissions(contract), *unwritten, *unsafe, *screened, *disproven),
        unread=tuple(span.of(spec.text) for span in spec.unread),
        examples=run_examples(*guarded.applied(module), settings, give_up=True),
        candidates=tuple(_summary(it, selection) for it in selection.candidates),
        choice=selection.reason,
        disagreement=selection.disagreement,
        model=model.name,
    )


def guard(
    module: Module, function: Function, settings: Settings, models: Models, *, may_run: bool = True
) -> Result:
    """Keep the body, and add the guards that are missing. `may_run` allows running any code."""
    _require_specification(function)
    contract = read_contract(function, settings, models)
    spec = contract.specification
    asserted, unwritten = (
        write_assertions(models.model(settings), contract, function, Namespace(module, function))
        if contract.statements
        else ([], [])
    )
    plan = plan_for_existing([*spec.conditions, *asserted], spec, module, function)
    guards, screened = screened_guards(
        plan.missing, spec, module, function, settings, may_run=may_run and plan.needs_running
    )
    guards, disproven = prove(guards, spec, module, settings) if may_run else (guards, [])
    return Result(
        insert_guards(guards, module, function, plan.position),
        guards=tuple(guards),
        dropped=(*omissions(contract), *unwritten, *plan.left, *screened, *disproven),
        enforced=plan.enforced,
        unread=tuple(span.of(spec.text) for span in spec.unread),
    )


def read_contract(function: Function, settings: Settings, models: Models) -> Contract:
    """Stage 1. The model is asked only if the reader needs it."""
    spec = specify(function)
    if settings.reader is Reader.MODEL and not has_local_extra():
        raise SetupError(f"--reader model needs the embedder; run {INSTALL_LOCAL}")
    if settings.reader is Reader.MODEL or (settings.reader is Reader.BOTH and spec.unread):
        return read_with_model(spec, models.model(settings), models.embedder, settings)
    return Contract(spec)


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


def _require_specification(function: Function) -> None:
    if not function.docstring.strip():
        raise SliceError("it has no docstring; write one that says what it does")
    if refusal := specify(function).refusal:
        raise SliceError(refusal)
    if not function.block.is_intact:
        raise SliceError("its body has a syntax error; mend that first")
    if function.is_declaration:
        raise SliceError("it is an overload, or an abstract or protocol method, and takes no body")
