"""The public Python API. docs/cli.md describes it."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from slice_engine.actions import jobs
from slice_engine.actions.results import Result
from slice_engine.base.errors import SliceError
from slice_engine.base.outcome import Outcome, Report
from slice_engine.base.settings import Settings, load_settings
from slice_engine.checks.run import findings_of
from slice_engine.checks.selection import for_file
from slice_engine.runtime.models.pool import ModelPool
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace

FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class Diagnostic:
    line: int
    column: int
    code: str
    message: str


def generate(
    source: str, function: str | None = None, *, path: FilePath | None = None, **settings: object
) -> Outcome:
    """Write a guarded body for the function named, or for every documented stub."""
    from slice_engine.actions.generate import pipeline
    from slice_engine.actions.generate.stubs import stubs_of

    module, chosen = _prepare(source, path, settings)
    workspace = Workspace(python=chosen.python)
    functions = [module.find(function)] if function else stubs_of(module, workspace)[0]
    with ModelPool() as models:
        job = partial(pipeline.generate, settings=chosen, models=models, workspace=workspace)
        return _outcome(module, jobs.run_steps(module, functions, job, keep_failing=True))


def guard(
    source: str, function: str | None = None, *, path: FilePath | None = None, **settings: object
) -> Outcome:
    """Add the missing guards to the function named, or to every implemented function."""
    from slice_engine.actions.guard import pipeline

    module, chosen = _prepare(source, path, settings)
    functions = [module.find(function)] if function else jobs.guardable(module, chosen)
    with ModelPool() as models:
        workspace = Workspace(python=chosen.python)
        drafts = pipeline.draft_guards(module, functions, chosen, models, workspace)
    return _outcome(
        module, pipeline.guard_steps(module, pipeline.write_guards(module, drafts, chosen))
    )


def check(source: str, *, path: FilePath | None = None) -> list[Diagnostic]:
    """Return what the editor would show. It loads no model and runs no code."""
    module, chosen = _prepare(source, path, {})
    workspace = Workspace()
    return [
        Diagnostic(place.line, place.column, finding.code.value, finding.message)
        for finding in findings_of(workspace, workspace.open(module), chosen.ignore)
        for place in [module.place(finding.location.span.start)]
    ]


def _prepare(
    source: str, path: FilePath | None, settings: dict[str, object]
) -> tuple[Module, Settings]:
    if unknown := settings.keys() - Settings.__dataclass_fields__.keys():
        raise TypeError(f"there is no setting named {min(unknown)}")
    file = Path(path) if path else None
    return jobs.parse_whole(source, file), for_file(
        load_settings(file, settings, warnings.warn), file
    )


def _outcome(module: Module, steps: Iterable[jobs.JobStep]) -> Outcome:
    reports = []
    try:
        for step in steps:
            if not step.result:
                raise SliceError(f"{step.name}: {step.error}")
            module = step.module
            reports.append(_report(step.result))
    except SliceError as error:
        error.outcome = Outcome(module.text, tuple(reports)) if reports else None
        raise
    return Outcome(module.text, tuple(reports))


def _report(result: Result) -> Report:
    return Report(
        result.name,
        result.status,
        guards=tuple(guard.test for guard in result.guards),
        dropped=tuple(f"{item.words}: {item.reason}" for item in result.dropped),
        unread=result.unread,
        failures=tuple(f"{example.source}: {example.failure}" for example in result.failures),
    )
