"""`slice generate`."""

import argparse
import json
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec

from slice_engine.actions import jobs
from slice_engine.actions.generate.pipeline import generate
from slice_engine.actions.generate.stubs import stubs_of
from slice_engine.base.errors import SetupError
from slice_engine.cli.change import FileReport, conclude, deliver, tell
from slice_engine.cli.console import Console
from slice_engine.cli.targets import STDIN, Target, expand, passed_over, workspace_for
from slice_engine.cli.writing import Writer
from slice_engine.runtime.models.pool import ModelPool


def run(options: argparse.Namespace, console: Console) -> int:
    targets, workspace = expand(options, console), workspace_for(options)
    given = _bodies(options.bodies, targets) if options.bodies else []
    reports: list[FileReport] = []
    keep_failing = options.force or not options.write

    def work_on(target: Target, report: FileReport, models: ModelPool) -> None:
        file, module = target.open()
        functions, left_empty = (
            (target.named_in(module), []) if target.names else stubs_of(module, workspace)
        )
        report.skipped = [*passed_over(file, module), *left_empty]
        job = partial(
            generate, settings=target.settings, models=models, workspace=workspace, given=given
        )
        steps = jobs.run_steps(module, functions, job, keep_failing=keep_failing)
        report.follow(file, steps, partial(tell, console, target.path))

    with Writer(console, is_active=options.write) as writer, ModelPool(console.progress) as models:
        for target in targets:
            reports.append(report := FileReport(target.path))
            try:
                with report.catching():
                    work_on(target, report, models)
            except SetupError as error:
                if not any(it.functions for it in reports):
                    raise
                # The bodies so far took time or money, so they are kept.
                deliver(report, options, writer, console)
                conclude(reports, options, console, error=str(error))
                console.note(("slice: ", "red"), str(error))
                return 2
            deliver(report, options, writer, console)
    return conclude(reports, options, console)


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
