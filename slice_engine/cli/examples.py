"""`slice examples`."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from slice_engine.actions.examples.pipeline import (
    Request,
    request_for,
    run_modules,
)
from slice_engine.actions.examples.report import DocstringResult
from slice_engine.actions.results import ExampleResult
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.wording import counted
from slice_engine.cli.console import Console
from slice_engine.cli.targets import expand
from slice_engine.syntax.module import Module

Row = dict[str, object]


@dataclass
class _Rows:
    examples: list[Row] = field(default_factory=list)
    skipped: list[Row] = field(default_factory=list)
    errors: list[Row] = field(default_factory=list)
    notes: list[Row] = field(default_factory=list)


def run(options: argparse.Namespace, console: Console) -> int:
    rows = _Rows()
    requests = _requests(options, rows, console)
    for request, result in run_modules(requests, progress=console.progress):
        path = request.module.path
        for note in result.notes:
            console.note((f"{path}: ", "bold"), (note, "yellow"))
            rows.notes.append({"path": str(path), "note": note})
        for docstring in result.docstrings:
            _report(docstring, request.module, rows, console)
    console.document(vars(rows))
    total, passed = len(rows.examples), sum(bool(row["passed"]) for row in rows.examples)
    summary = f"{passed} of {counted(total, 'example')} passed" if total else "No examples"
    skipped = f"; {counted(len(rows.skipped), 'docstring')} skipped" * bool(rows.skipped)
    console.note(f"{summary}{skipped}.")
    return int(passed < total or bool(rows.errors))


def _requests(options: argparse.Namespace, rows: _Rows, console: Console) -> Iterator[Request]:
    named = {Path(it.partition("::")[0]) for it in options.targets}
    for target in expand(options, console):
        try:
            _, module = target.open()
        except SliceError as error:
            console.note((f"{target.path}: ", "bold"), (str(error), "red"))
            rows.errors.append({"path": str(target.path), "error": str(error)})
            continue
        way = [it for it in (target.path, *target.path.parents) if it in named]
        folder = way[0] if way and way[0] != target.path else None
        try:
            yield request_for(module, target.settings, target.names, folder)
        except SliceError as error:
            raise SetupError(f"{target.path}: {error}") from error


def _report(result: DocstringResult, module: Module, rows: _Rows, console: Console) -> None:
    def row_at(offset: int) -> Row:
        place = module.place(offset)
        return {
            "path": str(module.path),
            "function": result.name,
            "line": place.line,
            **place.cell_key,
        }

    heading = (f"{module.path}::{result.name}: ", "bold")
    if result.error:
        console.note(heading, (result.error, "red"))
        rows.errors.append({**row_at(result.anchor.start), "error": result.error})
        return
    is_skipped = result.skipped is not None and not result.failures
    colour = "red" if result.failures else "yellow" if is_skipped else "green"
    console.out(heading, (result.verdict, colour))
    if is_skipped:
        rows.skipped.append({**row_at(result.anchor.start), "reason": result.skipped})
    rows.examples += [{**row_at(it.span.start), **it.as_json()} for it in result.examples]
    for failure in result.failures:
        place = module.place(failure.span.start)
        _print_failure(f"{place.label(Path(module.path or ''))}:{place.column}: ", failure, console)


def _print_failure(place: str, result: ExampleResult, console: Console) -> None:
    console.out(place, ("failing-example ", "red"), result.source.replace("\n", "\n    "))
    for label, text in result.sides:
        console.out((f"  {label:<10}", "dim"), text.replace("\n", "\n" + " " * 12))
