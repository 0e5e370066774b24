"""`slice examples`."""

import argparse
from pathlib import Path

from slice_engine.actions.examples import run_examples
from slice_engine.actions.results import ExampleResult
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.progress import Update
from slice_engine.base.wording import counted
from slice_engine.cli.console import Console
from slice_engine.cli.targets import expand


def run(options: argparse.Namespace, console: Console) -> int:
    rows: list[dict[str, object]] = []
    errors: list[dict[str, str]] = []

    def report(error: SliceError, path: Path, place: object) -> None:
        if isinstance(error, SetupError):
            raise error
        console.note((f"{place}: ", "bold"), (str(error), "red"))
        errors.append({"path": str(path), "error": str(error)})

    for target in expand(options, console):
        try:
            _, module = target.open()
        except SliceError as error:
            report(error, target.path, target.path)
            continue
        for function in target.named_in(module) or module.documented:
            name = function.qualified_name
            console.progress(Update("Running examples", name))
            try:
                results = run_examples(module, function, target.settings)
            except SliceError as error:
                report(error, target.path, f"{target.path}::{name}")
                continue
            if not results:
                continue
            failed = sum(not result.passed for result in results)
            verdict = (
                (f"{failed} of {len(results)} failed", "red")
                if failed
                else (f"{len(results)} passed", "green")
            )
            console.out((f"{target.path}::{name}: ", "bold"), verdict)
            for result in results:
                place = module.place(function.locate(result.span).start)
                rows.append(
                    {
                        "path": str(target.path),
                        "function": name,
                        "line": place.line,
                        **place.cell_key,
                        **result.as_json(),
                    }
                )
                if not result.passed:
                    _print_failure(f"{place.label(target.path)}:{place.column}: ", result, console)
    console.document({"examples": rows, "errors": errors})
    failures = sum(not row["passed"] for row in rows)
    console.note(
        f"{len(rows) - failures} of {counted(len(rows), 'example')} passed."
        if rows
        else "No examples."
    )
    return int(bool(failures or errors))


def _print_failure(place: str, result: ExampleResult, console: Console) -> None:
    console.out(place, ("failing-example ", "red"), result.source.replace("\n", "\n    "))
    for label, text in (("expected", result.expected), ("actual", result.actual)):
        console.out((f"  {label:<10}", "dim"), text.replace("\n", "\n" + " " * 12))
