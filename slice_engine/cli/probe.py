"""`slice probe`."""

import argparse
import textwrap
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from slice_engine.actions.probe.candidates import probeable
from slice_engine.actions.probe.pipeline import probe
from slice_engine.actions.probe.report import Counterexample, Report
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.limits import TOO_DEEP
from slice_engine.base.progress import Update
from slice_engine.base.settings import Code
from slice_engine.base.wording import counted
from slice_engine.cli.console import Console
from slice_engine.cli.targets import Target, expand
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace

Row = dict[str, object]


@dataclass
class _Results:
    reports: list[Report]
    functions: list[Row]
    findings: list[Row]
    errors: list[Row]


def run(options: argparse.Namespace, console: Console) -> int:
    results, workspace = _Results([], [], [], []), Workspace(python=options.python)
    for target in expand(options, console):
        try:
            _probe_file(target, workspace, results, console)
        except SetupError:
            raise
        except (SliceError, RecursionError) as error:
            cause = str(error) if isinstance(error, SliceError) else TOO_DEEP
            console.note((f"{target.path}: ", "bold"), (cause, "red"))
            results.errors.append({"path": str(target.path), "error": cause})
    console.document(
        {"findings": results.findings, "functions": results.functions, "errors": results.errors}
    )
    _close(results, console)
    return int(bool(results.findings or results.errors))


def _probe_file(target: Target, workspace: Workspace, results: _Results, console: Console) -> None:
    _, module = target.open()
    named = target.named_in(module)
    for function in named or probeable(module):
        name = function.qualified_name
        console.progress(Update("Probing", name))
        report = probe(module, function, target.settings, workspace)
        results.reports.append(report)
        results.functions.append(_function_row(target.path, module, function, report))
        for found in report.counterexamples:
            row = _finding_row(target.path, module, function, found)
            results.findings.append(row)
            place = module.place(found.span.start)
            console.out(
                (f"{place.label(target.path)}:{place.column}: ", "bold"),
                (found.code, "red" if found.code is Code.BROKEN_PROMISE else "yellow"),
                f" {found.message}\n",
                (textwrap.indent(found.doctest, "    "), "dim"),
            )
        if named:
            console.note((f"{target.path}::{name}: ", "bold"), report.summary)


def _function_row(path: Path, module: Module, function: Function, report: Report) -> Row:
    place = module.place(function.name_span.start)
    return {
        "path": str(path),
        "name": function.qualified_name,
        "line": place.line,
        **place.cell_key,
        "calls": report.calls,
        "promises": report.promises,
        "not_probed": report.obstacle,
        "detail": report.detail or None,
        "cut_short": report.is_cut_short,
    }


def _finding_row(path: Path, module: Module, function: Function, found: Counterexample) -> Row:
    return {
        "path": str(path),
        **module.range_keys(found.span),
        "code": found.code,
        "severity": found.severity.name.lower(),
        "message": found.message,
        "function": function.qualified_name,
        "call": found.call,
        "doctest": found.doctest,
    }


def _close(results: _Results, console: Console) -> None:
    probed = [it for it in results.reports if not it.obstacle]
    found = counted(len(results.findings), "finding") if results.findings else "No findings"
    calls = counted(sum(it.calls for it in probed), "call")
    console.note(f"{found} in {counted(len(probed), 'function')}, after {calls}.")
    if late := sum(it.is_cut_short for it in probed):
        console.note(f"Time ran out for {counted(late, 'function')}; --budget gives more.")
    if obstacles := Counter(it.obstacle for it in results.reports if it.obstacle):
        console.note(f"{counted(obstacles.total(), 'function')} could not be probed:")
        for obstacle, count in obstacles.most_common():
            console.note(f"{count:>6}  {obstacle}")
