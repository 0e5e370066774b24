"""`slice generate`."""

import argparse
from functools import partial

from slice_engine.actions import jobs
from slice_engine.actions.generate.pipeline import generate
from slice_engine.cli.change import FileReport, conclude, deliver, tell
from slice_engine.cli.console import Console
from slice_engine.cli.targets import expand, passed_over, workspace_for
from slice_engine.cli.writing import Writer
from slice_engine.runtime.models.pool import ModelPool


def run(options: argparse.Namespace, console: Console) -> int:
    targets, workspace = expand(options, console), workspace_for(options)
    reports = [FileReport(target.path) for target in targets]
    keep_failing = options.force or not options.write
    with Writer(console, is_active=options.write) as writer, ModelPool(console.progress) as models:
        for target, report in zip(targets, reports, strict=True):
            with report.catching():
                file, module = target.open()
                report.skipped = passed_over(file, module)
                functions = target.named_in(module) or jobs.stubs_of(module)
                job = partial(
                    generate, settings=target.settings, models=models, workspace=workspace
                )
                steps = jobs.run_steps(module, functions, job, keep_failing=keep_failing)
                report.follow(file, steps, partial(tell, console, target.path))
            deliver(report, options, writer, console)
    return conclude(reports, options, console)
