"""What `slice generate` and `slice guard` share: each file's report, told and written."""

import argparse
import contextlib
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from slice_engine.actions.jobs import Step
from slice_engine.actions.results import Result
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.wording import counted
from slice_engine.cli.console import Console
from slice_engine.cli.diff import unified_diff
from slice_engine.cli.writing import Writer
from slice_engine.syntax.files import SourceFile
from slice_engine.syntax.text import Place

_COLOURS = {
    "verified": "green", "guarded": "green", "tried": "green", "guard": "", "body": "dim",
    "differs": "yellow", "style": "yellow",
    "unverified": "yellow", "dropped": "yellow", "unread": "yellow", "failing": "red", "failed": "red",
}  # fmt: skip


@dataclass(frozen=True)
class Done:
    name: str
    place: Place
    result: Result | None
    error: str | None
    seconds: float


@dataclass
class FileReport:
    path: Path
    functions: list[Done] = field(default_factory=list)
    diff: bytes = b""
    is_written: bool = False
    error: str | None = None
    pending: tuple[SourceFile, str] | None = None
    """The file and its new text, until they are written."""
    skipped: list[str] = field(default_factory=list)

    @contextlib.contextmanager
    def catching(self) -> Iterator[None]:
        """Keep an error that concerns only this file, so that the others go on."""
        try:
            yield
        except SetupError:
            raise
        except SliceError as error:
            self.error = str(error)

    def follow(
        self, file: SourceFile, steps: Iterable[Step], hear: Callable[[Done], None] | None = None
    ) -> None:
        text, started = file.text, time.monotonic()
        try:
            for step in steps:
                seconds = time.monotonic() - started
                done = Done(step.name, step.place, step.result, step.error, seconds)
                self.functions.append(done)
                text, started = step.module.text, time.monotonic()
                if hear:
                    hear(done)
        finally:
            self.diff = unified_diff(self.path, file.content, file.encode(text))
            self.pending = (file, text) if self.diff else None


def deliver(
    report: FileReport, options: argparse.Namespace, writer: Writer, console: Console
) -> None:
    """Write the file, or show its diff."""
    if options.write:
        _write(report, writer)
    for reason in report.skipped:
        console.note((f"{report.path}: ", "bold"), (reason, "yellow"))
    if report.error:
        console.note((f"{report.path}: ", "bold"), (report.error, "red"))
    if report.diff and not (options.write or console.as_json):
        console.diff(report.diff)


def conclude(
    reports: list[FileReport], options: argparse.Namespace, console: Console, **more: object
) -> int:
    """Sum up, and return the exit status. `more` goes into the JSON."""
    console.document({"files": [_as_json(report) for report in reports], **more})
    done = [function for report in reports for function in report.functions]
    has_error = any(it.error for it in done) or any(report.error for report in reports)
    if not has_error or any(it.result for it in done):
        console.note(_closing_line(reports, done, options))
    return int(has_error or any(it.result and it.result.failures for it in done))


def _write(report: FileReport, writer: Writer) -> None:
    try:
        if report.pending:
            writer.write(*report.pending)
            report.is_written = True
    except SliceError as error:
        report.error = str(error)
    report.pending = None


def tell(console: Console, path: Path, done: Done) -> None:
    heading = (f"{done.place.label(path)}: {done.name}: ", "bold")
    if not done.result:
        console.note(heading, (done.error or "", "red"))
    elif details := done.result.details:
        console.note(heading, (done.result.summary, _COLOURS.get(done.result.status, "")))
        for label, text in details:
            console.note((f"  {label:<8}", _COLOURS[label]), text)


def _closing_line(reports: list[FileReport], done: list[Done], options: argparse.Namespace) -> str:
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


def _as_json(report: FileReport) -> dict[str, object]:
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
    dispute = result.disagreement
    return {
        "status": result.status,
        "model": result.model,
        "choice": result.choice,
        "disagreement": dispute
        and {"call": dispute.call, "chosen": dispute.chosen, "others": dispute.others},
        "candidates": [asdict(candidate) for candidate in result.candidates],
        "examples": [example.as_json() for example in result.examples],
        "guards": [
            {
                "condition": guard.words,
                "test": guard.test,
                "by_model": guard.is_model_written,
                "proven": guard.is_tried,
                "evidence": guard.evidence,
                "remark": guard.remark,
            }
            for guard in result.guards
        ],
        "dropped": [{"condition": it.words, "reason": it.reason} for it in result.dropped],
        "enforced": result.enforced,
        "unread": result.unread,
    }
