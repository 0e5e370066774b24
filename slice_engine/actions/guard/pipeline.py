"""Guard a function that has a body."""

from collections.abc import Mapping

from slice_engine.actions.guard.model_writer import write_assertions
from slice_engine.actions.guard.plan import omissions, plan_for_existing
from slice_engine.actions.guard.proof import prove
from slice_engine.actions.guard.screen import insert_guards, screened_guards
from slice_engine.actions.reading import read_docstring, require_specification
from slice_engine.actions.results import Result
from slice_engine.base.settings import Settings
from slice_engine.emit.guard import Dropped
from slice_engine.runtime.models.protocol import Models
from slice_engine.syntax.function import Function
from slice_engine.syntax.imports import Namespace
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace


def guard(
    module: Module,
    function: Function,
    settings: Settings,
    models: Models,
    *,
    may_run: bool = True,
    leave_out: Mapping[str, str] = {},
    workspace: Workspace | None = None,
) -> Result:
    """Keep the body, and add the guards that are missing.

    `may_run` allows running any code. `leave_out` gives a reason for the words of unwanted guards.
    """
    require_specification(function)
    reading = read_docstring(function, settings, models)
    spec = reading.specification
    asserted, unwritten = (
        write_assertions(models.model(settings), reading, function, Namespace(module, function))
        if reading.statements
        else ([], [])
    )
    workspace = workspace or Workspace(python=settings.python)
    plan = plan_for_existing(
        [*spec.conditions, *asserted], spec, module, function, settings, workspace
    )
    guards, screened = screened_guards(
        plan.missing, spec, module, function, settings, may_run=may_run and plan.needs_running
    )
    guards, disproven = prove(guards, spec, module, settings) if may_run else (guards, [])
    tripped = [Dropped(it.words, leave_out[it.words]) for it in guards if it.words in leave_out]
    guards = [it for it in guards if it.words not in leave_out]
    return Result(
        insert_guards(guards, module, function, plan.position),
        guards=tuple(guards),
        dropped=(*omissions(reading), *unwritten, *plan.left, *screened, *disproven, *tripped),
        enforced=plan.enforced,
        unread=tuple(span.of(spec.text) for span in spec.unread),
    )
