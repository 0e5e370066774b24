"""The three stages of SLICE, for a new body and for an existing one."""

from dataclasses import replace

from slice_engine.body.prompt import request_candidates
from slice_engine.body.recursion import with_inner_recursion
from slice_engine.body.selection import select
from slice_engine.errors import SetupError, SliceError
from slice_engine.examples import run_examples
from slice_engine.guards.model_writer import write_assertions
from slice_engine.guards.plan import omissions, plan_for_existing, plan_for_new
from slice_engine.guards.screen import insert_guards, screened_guards
from slice_engine.models.pool import INSTALL_LOCAL, ModelPool, has_local_extra
from slice_engine.progress import Update
from slice_engine.results import CandidateResult, Result
from slice_engine.settings import Reader, Settings
from slice_engine.source.function import Function
from slice_engine.source.imports import Namespace
from slice_engine.source.module import Module
from slice_engine.spec.model_reading import Contract, read_with_model
from slice_engine.spec.specification import specify


def generate(module: Module, function: Function, settings: Settings, models: ModelPool) -> Result:
    _require_specification(function)
    contract = read_contract(
        function, replace(settings, reader=settings.reader or Reader.BOTH), models
    )
    spec, model = contract.specification, models.model(settings)

    replies = model.complete(request_candidates(module, function, spec.view))
    selection = select(replies, spec, module, function, settings, models.progress)
    has_contract = spec.conditions or contract.statements
    body = with_inner_recursion(selection.body, function) if has_contract else selection.body
    is_rewrite = not function.is_stub
    written = body.change(module, function)
    module, function = written.applied(module)

    models.progress(Update("Screening the guards"))
    asserted, unwritten = write_assertions(
        model, contract.statements, function, Namespace(module, function)
    )
    conditions, unsafe = plan_for_new(
        [*spec.conditions, *asserted], module, function, is_rewrite=is_rewrite
    )
    guards, screened = screened_guards(conditions, spec, module, function, settings, may_run=True)
    guarded = insert_guards(guards, module, function)
    return Result(
        written.then(guarded),
        guards=tuple(guards),
        dropped=(*omissions(contract), *unwritten, *unsafe, *screened),
        unread=tuple(span.of(spec.text) for span in spec.unread),
        examples=run_examples(*guarded.applied(module), settings, give_up=True),
        candidates=tuple(
            CandidateResult(it.number, it.score, it.diff_lp, it.problem, it is selection.winner)
            for it in selection.candidates
        ),
        choice=selection.reason,
        model=model.name,
    )


def guard(
    module: Module,
    function: Function,
    settings: Settings,
    models: ModelPool,
    *,
    may_run: bool = True,
) -> Result:
    """Keep the body, and add the guards that are missing. `may_run` allows running examples."""
    _require_specification(function)
    contract = read_contract(function, settings, models)
    spec = contract.specification
    asserted, unwritten = (
        write_assertions(
            models.model(settings), contract.statements, function, Namespace(module, function)
        )
        if contract.statements
        else ([], [])
    )
    plan = plan_for_existing([*spec.conditions, *asserted], spec, module, function)
    guards, screened = screened_guards(
        plan.missing, spec, module, function, settings, may_run=may_run and plan.needs_running
    )
    change = insert_guards(guards, module, function, plan.position)
    return Result(
        change,
        guards=tuple(guards),
        dropped=(*omissions(contract), *unwritten, *plan.left, *screened),
        enforced=plan.enforced,
        unread=tuple(span.of(spec.text) for span in spec.unread),
    )


def read_contract(function: Function, settings: Settings, models: ModelPool) -> Contract:
    """Stage 1. The model is asked only if the reader needs it."""
    spec = specify(function)
    if settings.reader is Reader.MODEL and not has_local_extra():
        raise SetupError(f"--reader model needs the embedder; run {INSTALL_LOCAL}")
    if settings.reader is Reader.MODEL or (settings.reader is Reader.BOTH and spec.unread):
        return read_with_model(spec, models.model(settings), models.embedder, settings)
    return Contract(spec)


def _require_specification(function: Function) -> None:
    if not function.docstring.strip():
        raise SliceError("it has no docstring; write one that says what it does")
    if not function.block.is_intact:
        raise SliceError("its body has a syntax error; mend that first")
    if function.is_declaration:
        raise SliceError("it is an overload, or an abstract or protocol method, and takes no body")
