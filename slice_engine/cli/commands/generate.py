"""`slice generate`."""

import argparse
import json
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec

from slice_engine.actions.generate.pipeline import generate
from slice_engine.actions.generate.stubs import stubs_of
from slice_engine.actions.jobs import run_steps
from slice_engine.base.errors import SetupError
from slice_engine.cli.changes.files import ChangeSet, FileChange
from slice_engine.cli.changes.results import record
from slice_engine.cli.console import Console
from slice_engine.cli.targets import STDIN, Target, expand, workspace_for
from slice_engine.runtime.models.pool import ModelPool

_NO_STUBS = "No documented stubs. To rewrite a function that has a body, name it as FILE::name."


def run(options: argparse.Namespace, console: Console) -> int:
    targets, workspace = expand(options, console), workspace_for(options)
    given = _bodies(options.bodies, targets) if options.bodies else []
    keep_failing = options.force or not options.write
    stop: dict[str, str] = {}

    def work_on(file: FileChange, models: ModelPool) -> None:
        module, target = file.open(), file.target
        functions, left_empty = (
            (target.named_in(module), []) if target.names else stubs_of(module, workspace)
        )
        file.skipped += left_empty
        job = partial(
            generate, settings=target.settings, models=models, workspace=workspace, given=given
        )
        record(file, run_steps(module, functions, job, keep_failing=keep_failing), console)

    with ChangeSet(options, console) as changes, ModelPool(console.progress) as models:
        for file in map(FileChange, targets):
            try:
                with file.catching():
                    work_on(file, models)
            except SetupError as error:
                if not any(earlier.functions for earlier in [*changes.files, file]):
                    raise
                stop["error"] = str(error)  # Keep the bodies so far: they took time or money.
            changes.add(file)
            if stop:
                break
    statuses = [function.keys["status"] for file in changes.files for function in file.functions]
    held = 0 if options.write and options.force else statuses.count("failing")
    status = changes.conclude("Nothing changed." if statuses else _NO_STUBS, held, **stop)
    if stop:
        console.note(("slice: ", "red"), stop["error"])
        return 2
    return status or int("failing" in statuses)


def _bodies(source: str, targets: list[Target]) -> list[str]:
    if [len(target.names) for target in targets] != [1]:
        raise SetupError("with --bodies, name one function, as FILE::Qualified.name")
    try:
        content = sys.stdin.buffer.read() if source == STDIN else Path(source).read_bytes()
        bodies: list[str] = msgspec.convert(
            json.loads(content), Annotated[list[str], msgspec.Meta(min_length=1)]
        )
    except (OSError, ValueError) as error:
        raise SetupError(f"--bodies takes a JSON list of texts: {error}") from error
    return bodies
