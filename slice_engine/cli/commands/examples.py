"""`slice examples`."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from slice_engine.actions.examples.pipeline import ExampleRequest, request_for, run_modules
from slice_engine.actions.examples.report import DocstringResult
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.wording import counted
from slice_engine.cli.console import Console, Json, line_keys, place_of
from slice_engine.cli.targets import expand
from slice_engine.syntax.module import Module


def run(options: argparse.Namespace, console: Console) -> int:
    rows: dict[str, list[Json]] = {
        "examples": [],
        "skipped": [],
        "errors": console.errors,
        "notes": [],
    }
    for request, result in run_modules(_requests(options, console), progress=console.progress):
        for note in result.notes:
            console.note_at(request.module.path, note, "yellow")
            rows["notes"].append({"path": str(request.module.path), "note": note})
        for docstring in result.docstrings:
            _report(docstring, request.module, rows, console)
    console.document(rows)
    total, passed = len(rows["examples"]), sum(row["passed"] for row in rows["examples"])
    summary = f"{passed} of {counted(total, 'example')} passed" if total else "No examples"
    skipped = f"; {counted(len(rows['skipped']), 'docstring')} skipped" if rows["skipped"] else ""
    console.note(f"{summary}{skipped}.")
    return int(passed < total or bool(console.errors))


def _requests(options: argparse.Namespace, console: Console) -> Iterator[ExampleRequest]:
    named = {Path(argument.partition("::")[0]) for argument in options.targets}
    for target in expand(options, console):
        folders = [] if target.path in named else target.path.parents
        found_in = next((folder for folder in folders if folder in named), None)
        with console.catching(target.path):
            module = target.module()
            try:
                yield request_for(module, target.settings, target.names, found_in)
            except SliceError as error:
                raise SetupError(f"{target.path}: {error}") from error


def _report(
    result: DocstringResult, module: Module, rows: dict[str, list[Json]], console: Console
) -> None:
    def row_at(offset: int) -> Json:
        return {
            "path": str(module.path),
            "function": result.name,
            **line_keys(module.place(offset)),
        }

    heading = f"{module.path}::{result.name}"
    if result.error:
        console.fail(heading, result.error, **row_at(result.anchor.start))
        return
    is_skipped = result.skipped is not None and not result.failures
    colour = "red" if result.failures else "yellow" if is_skipped else "green"
    if result.failures or is_skipped or not console.is_for_agent:
        console.out((f"{heading}: ", "bold"), (result.verdict, colour))
    if is_skipped:
        rows["skipped"].append({**row_at(result.anchor.start), "reason": result.skipped})
    rows["examples"] += [
        row_at(example.span.start) | example.as_json() for example in result.examples
    ]
    for failure in result.failures:
        place = place_of(module.path, module.place(failure.span.start))
        console.out(
            f"{place}: ", ("failing-example ", "red"), failure.source.replace("\n", "\n    ")
        )
        for label, text in failure.sides:
            console.out((f"  {label:<10}", "dim"), text.replace("\n", "\n" + " " * 12))
