"""Report what `generate` or `guard` did to each function of a file."""

import time
from collections.abc import Iterable
from dataclasses import asdict

from slice_engine.actions.jobs import JobStep
from slice_engine.actions.results import Result
from slice_engine.cli.changes.files import FileChange, FunctionReport
from slice_engine.cli.console import Console, Json

_COLOURS = {
    "verified": "green", "guarded": "green", "tried": "green", "guard": "", "body": "dim",
    "differs": "yellow", "style": "yellow",
    "unverified": "yellow", "dropped": "yellow", "unread": "yellow", "failing": "red", "failed": "red",
}  # fmt: skip


def record(file: FileChange, steps: Iterable[JobStep], console: Console | None = None) -> None:
    """Add each step's report to the file, and print it if a console is given. An error keeps the earlier steps."""
    text, started = file.source.text, time.monotonic()
    file.functions, file.diff = [], b""
    try:
        for step in steps:
            file.functions.append(_report(step, round(time.monotonic() - started, 2)))
            text, started = step.module.text, time.monotonic()
            if console:
                file.functions[-1].tell(file.target.path, console)
    finally:
        file.propose(text)


def _report(step: JobStep, seconds: float) -> FunctionReport:
    result = step.result
    if not result:
        return FunctionReport(
            step.name, step.place, step.error, {"seconds": seconds, "status": "error"}
        )
    details = [(label, _COLOURS[label], text) for label, text in result.details]
    colour = (
        "yellow" if result.unsettled and not result.failures else _COLOURS.get(result.status, "")
    )
    summary = (result.summary, colour) if details else None
    keys = {"seconds": seconds, **_as_json(result)}
    return FunctionReport(step.name, step.place, None, keys, summary, details)


def _as_json(result: Result) -> Json:
    dispute = result.disagreement
    return {
        "status": result.status,
        "model": result.model,
        "choice": result.choice,
        "unsettled": result.unsettled or None,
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
        "dropped": [{"condition": item.words, "reason": item.reason} for item in result.dropped],
        "enforced": result.enforced,
        "unread": result.unread,
    }
