"""`slice generate` and `slice guard`."""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

from slice_engine.actions import jobs
from slice_engine.actions.generate.pipeline import generate
from slice_engine.actions.guard.pipeline import guard
from slice_engine.actions.results import Result
from slice_engine.actions.verify.proposal import Proposal, propose
from slice_engine.actions.verify.verdicts import LeftOut, Verification, reasons_for
from slice_engine.base.cores import over_cores
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.settings import Reader
from slice_engine.base.wording import counted
from slice_engine.cli.console import Console
from slice_engine.cli.diff import unified_diff
from slice_engine.cli.targets import Target, expand, passed_over
from slice_engine.cli.verify import run_tests, tell_verification, verification_as_json
from slice_engine.cli.writing import Writer
from slice_engine.runtime.models.pool import ModelPool
from slice_engine.syntax.files import SourceFile
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Place

_COLOURS = {
    "verified": "green", "guarded": "green", "tried": "green", "guard": "", "body": "dim",
    "differs": "yellow",
    "unverified": "yellow", "dropped": "yellow", "unread": "yellow", "failing": "red", "failed": "red",
}  # fmt: skip


@dataclass(frozen=True)
class _Done:
    name: str
    place: Place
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
    draft: tuple[SourceFile, str] | None = None
    """The file and its new text, until they are written."""
    proposal: Proposal | None = None
    skipped: list[str] = field(default_factory=list)


def run(options: argparse.Namespace, console: Console) -> int:
    targets = expand(options, console)
    reports = []
    with Writer(console, is_active=options.write) as writer, ModelPool(console.progress) as models:
        verification = None
        if _is_verifying(options):
            found, verification = _verified(targets, options, models, console)
        else:
            found = _reports(targets, options, models, partial(_tell, console))
        for report in found:
            reports.append(report)
            if options.write:
                _write(report, writer)
            for reason in report.skipped:
                console.note((f"{report.path}: ", "bold"), (reason, "yellow"))
            if report.error:
                console.note((f"{report.path}: ", "bold"), (report.error, "red"))
            if report.diff and not (options.write or console.as_json):
                console.diff(report.diff)
    document: dict[str, object] = {"files": [_as_json(report) for report in reports]}
    if verification:
        tell_verification(verification, console)
        document["verification"] = verification_as_json(verification)
    console.document(document)
    done = [function for report in reports for function in report.functions]
    has_error = any(it.error for it in done) or any(report.error for report in reports)
    if not has_error or any(it.result for it in done):
        console.note(_closing_line(reports, done, options))
    return int(has_error or any(it.result and it.result.failures for it in done))


def _write(report: _FileReport, writer: Writer) -> None:
    try:
        if report.draft:
            writer.write(*report.draft)
            report.is_written = True
    except SliceError as error:
        report.error = str(error)
    report.draft = None


def _is_verifying(options: argparse.Namespace) -> bool:
    return getattr(options, "verify", None) is not None


def _verified(
    targets: list[Target], options: argparse.Namespace, models: ModelPool, console: Console
) -> tuple[Iterator[_FileReport], Verification]:
    """Draft every file, and run the tests. The reports then come without the guards that tripped."""
    drafts = list(_reports(targets, options, models, lambda path, done: None))
    verification = run_tests(options.verify, [it.proposal for it in drafts if it.proposal], console)

    def finish(target: Target, first: _FileReport) -> _FileReport:
        left_out = [it for it in verification.left_out if it.site.path == target.path]
        report = _change(target, options, models, None, left_out) if left_out else first
        for function in report.functions:
            _tell(console, report.path, function)
        if first.draft and report.draft:
            # The file as first read refuses the write if it was edited during the tests.
            report.draft = first.draft[0], report.draft[1]
        return report

    return map(finish, targets, drafts), verification


def _reports(
    targets: list[Target],
    options: argparse.Namespace,
    models: ModelPool,
    tell: Callable[[Path, _Done], None],
) -> Iterator[_FileReport]:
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
    left_out: Sequence[LeftOut] = (),
) -> _FileReport:
    report = _FileReport(target.path)
    is_new = options.command == "generate"
    pool = models or ModelPool()

    def job(module: Module, function: Function) -> Result:
        if is_new:
            return generate(module, function, target.settings, pool)
        reasons = reasons_for(left_out, module, function)
        return guard(module, function, target.settings, pool, leave_out=reasons)

    try:
        file, module = target.open()
        report.skipped = passed_over(file, module)
        functions = target.named_in(module) or (
            jobs.stubs_of(module) if is_new else jobs.guardable(module, target.settings)
        )
        original, steps, started = module, [], time.monotonic()
        keep_failing = not options.write or getattr(options, "force", False)
        for step in jobs.run_steps(module, functions, job, keep_failing=keep_failing):
            done = _Done(step.name, step.place, step.result, step.error, time.monotonic() - started)
            report.functions.append(done)
            steps.append(step)
            module, started = step.module, time.monotonic()
            if tell:
                tell(target.path, done)
        report.diff = unified_diff(target.path, file.content, file.encode(module.text))
        if report.diff and options.write:
            report.draft = file, module.text
        if report.diff and _is_verifying(options):
            report.proposal = propose(target.path, file.content, original, steps)
    except SetupError:
        raise
    except SliceError as error:
        report.error = str(error)
    return report


def _tell(console: Console, path: Path, done: _Done) -> None:
    heading = (f"{done.place.label(path)}: {done.name}: ", "bold")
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
        "skipped": report.skipped,
        "written": report.is_written,
        "diff": report.diff.decode(errors="replace"),
        "functions": [
            {
                "name": done.name,
                "line": done.place.line,
                **done.place.cell_key,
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
