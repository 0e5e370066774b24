"""`slice generate` and `slice guard`."""

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

from slice_engine.actions import jobs
from slice_engine.actions.generate.pipeline import generate
from slice_engine.actions.guard.pipeline import guard
from slice_engine.actions.results import Result
from slice_engine.base.cores import over_cores
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.settings import Reader
from slice_engine.base.wording import counted
from slice_engine.cli.console import Console
from slice_engine.cli.diff import unified_diff
from slice_engine.cli.targets import Target, expand
from slice_engine.runtime.models.pool import ModelPool

_COLOURS = {
    "verified": "green", "guarded": "green", "proven": "green", "guard": "", "body": "dim",
    "differs": "yellow",
    "unverified": "yellow", "dropped": "yellow", "unread": "yellow", "failing": "red", "failed": "red",
}  # fmt: skip


@dataclass(frozen=True)
class _Done:
    name: str
    line: int
    result: Result | None
    error: str | None
    seconds: float


@dataclass
class _FileReport:
    path: Path
    functions: list[_Done] = field(default_factory=list)
    diff: bytes = b""
    is_written: bool = False
    error: str | None = None


def run(options: argparse.Namespace, console: Console) -> int:
    targets = expand(options, console)
    reports = []
    with ModelPool(console.progress) as models:
        for report in _reports(targets, options, models, console):
            reports.append(report)
            if report.error:
                console.note((f"{report.path}: ", "bold"), (report.error, "red"))
            if report.diff and not (options.write or console.as_json):
                console.diff(report.diff)
    console.document({"files": [_as_json(report) for report in reports]})
    done = [function for report in reports for function in report.functions]
    has_error = any(it.error for it in done) or any(report.error for report in reports)
    if not has_error or any(it.result for it in done):
        console.note(_closing_line(reports, done, options))
    return int(has_error or any(it.result and it.result.failures for it in done))


def _reports(
    targets: list[Target], options: argparse.Namespace, models: ModelPool, console: Console
) -> Iterator[_FileReport]:
    tell = partial(_tell, console)
    if options.command == "guard" and all(
        t.settings.reader in (None, Reader.RULES) for t in targets
    ):
        for report in over_cores(
            partial(_change, options=options, models=None, tell=None), targets
        ):
            for function in report.functions:
                tell(report.path, function)
            yield report
    else:
        yield from (_change(target, options, models, tell) for target in targets)


def _change(
    target: Target,
    options: argparse.Namespace,
    models: ModelPool | None,
    tell: Callable[[Path, _Done], None] | None,
) -> _FileReport:
    report = _FileReport(target.path)
    is_new = options.command == "generate"
    job = partial(
        generate if is_new else guard,
        settings=target.settings,
        models=models or ModelPool(),
    )
    try:
        file, module = target.open()
        functions = target.named_in(module) or (
            jobs.stubs_of(module) if is_new else jobs.guardable(module, target.settings)
        )
        started = time.monotonic()
        keep_failing = not options.write or getattr(options, "force", False)
        for step in jobs.run_steps(module, functions, job, keep_failing=keep_failing):
            done = _Done(
                step.name, step.place.line, step.result, step.error, time.monotonic() - started
            )
            report.functions.append(done)
            module, started = step.module, time.monotonic()
            if tell:
                tell(target.path, done)
        report.diff = unified_diff(target.path, file.content, file.encode(module.text))
        if options.write and report.diff:
            file.write(module.text)
            report.is_written = True
    except SetupError:
        raise
    except SliceError as error:
        report.error = str(error)
    return report


def _tell(console: Console, path: Path, done: _Done) -> None:
    heading = (f"{path}:{done.line}: {done.name}: ", "bold")
    if not done.result:
        console.note(heading, (done.error or "", "red"))
    elif details := done.result.details:
        console.note(heading, (done.result.summary, _COLOURS.get(done.result.status, "")))
        for label, text in details:
            console.note((f"  {label:<8}", _COLOURS[label]), text)


def _closing_line(
    reports: list[_FileReport], done: list[_Done], options: argparse.Namespace
) -> str:
    results = [it.result for it in done if it.result]
    changed = sum(report.is_written if options.write else bool(report.diff) for report in reports)
    failing = sum(bool(result.failures) for result in results)
    if options.command == "generate" and not done:
        return "No documented stubs. To rewrite a function that has a body, name it as FILE::name."
    if options.write and failing and not options.force:
        held = "1 body fails" if failing == 1 else f"{failing} bodies fail"
        return f"Changed {counted(changed, 'file')}. Not written: {held} an example; --force writes anyway."
    if not changed:
        return "Nothing changed." if options.command == "generate" else "No guards to add."
    if options.write:
        return f"Changed {counted(changed, 'file')}."
    return f"{counted(changed, 'file')} would change; --write{' --force' * bool(failing)} applies this."


def _as_json(report: _FileReport) -> dict[str, object]:
    return {
        "path": str(report.path),
        "error": report.error,
        "written": report.is_written,
        "diff": report.diff.decode(errors="replace"),
        "functions": [
            {
                "name": done.name,
                "line": done.line,
                "seconds": round(done.seconds, 2),
                "error": done.error,
                **(_result_as_json(done.result) if done.result else {"status": "error"}),
            }
            for done in report.functions
        ],
    }


def _result_as_json(result: Result) -> dict[str, object]:
    return {
        "status": result.status,
        "model": result.model,
        "choice": result.choice,
        "disagreement": result.disagreement and asdict(result.disagreement),
        "candidates": [asdict(candidate) for candidate in result.candidates],
        "examples": [example.as_json() for example in result.examples],
        "guards": [
            {
                "condition": guard.words,
                "test": guard.test,
                "by_model": guard.is_model_written,
                "proven": guard.is_proven,
                "evidence": guard.evidence,
            }
            for guard in result.guards
        ],
        "dropped": [{"condition": it.words, "reason": it.reason} for it in result.dropped],
        "enforced": result.enforced,
        "unread": result.unread,
    }
