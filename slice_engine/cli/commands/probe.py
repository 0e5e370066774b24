"""`slice probe`."""

import argparse
import textwrap
from collections import Counter

from slice_engine.actions.probe.candidates import probeable
from slice_engine.actions.probe.pipeline import probe
from slice_engine.actions.probe.report import Counterexample, ProbeReport
from slice_engine.base.progress import Update
from slice_engine.base.settings import Code
from slice_engine.base.wording import counted
from slice_engine.cli.console import Console, Json, line_keys
from slice_engine.cli.targets import expand
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace


def run(options: argparse.Namespace, console: Console) -> int:
    workspace = Workspace(python=options.python)
    functions: list[Json] = []
    findings: list[Json] = []
    for target in expand(options, console):
        with console.catching(target.path):
            module = target.module()
            for function in target.named_in(module) or probeable(module):
                console.progress(Update("Probing", function.qualified_name))
                report = probe(module, function, target.settings, workspace)
                functions.append(_function_row(module, function, report))
                for found in report.counterexamples:
                    findings.append(_finding_row(module, function, found))
                    _print(found, module, console)
                if target.names:
                    console.note_at(f"{target.path}::{function.qualified_name}", report.summary)
    console.document({"findings": findings, "functions": functions, "errors": console.errors})
    _sum_up(functions, len(findings), console)
    return int(bool(findings or console.errors))


def _print(found: Counterexample, module: Module, console: Console) -> None:
    place = module.place(found.span.start)
    console.out(
        (f"{place.label(module.path)}:{place.column}: ", "bold"),
        (found.code, "red" if found.code is Code.BROKEN_PROMISE else "yellow"),
        f" {found.message}\n",
        (textwrap.indent(found.doctest, "    "), "dim"),
    )


def _function_row(module: Module, function: Function, report: ProbeReport) -> Json:
    return {
        "path": str(module.path),
        "name": function.qualified_name,
        **line_keys(module.place(function.name_span.start)),
        "calls": report.calls,
        "promises": report.promises,
        "not_probed": report.obstacle,
        "detail": report.detail or None,
        "cut_short": report.is_cut_short,
        "guessed": report.guessed,
    }


def _finding_row(module: Module, function: Function, found: Counterexample) -> Json:
    return {
        "path": str(module.path),
        **module.range_keys(found.span),
        "code": found.code,
        "severity": found.severity.name.lower(),
        "message": found.message,
        "function": function.qualified_name,
        "call": found.call,
        "doctest": found.doctest,
    }


def _sum_up(functions: list[Json], findings: int, console: Console) -> None:
    probed = [row for row in functions if not row["not_probed"]]
    found = counted(findings, "finding") if findings else "No findings"
    calls = counted(sum(row["calls"] for row in probed), "call")
    console.note(f"{found} in {counted(len(probed), 'function')}, after {calls}.")
    if guessed := sum(bool(row["guessed"]) for row in probed):
        console.note(
            f"Less was judged in {counted(guessed, 'function')}, where an argument was a guess."
        )
    if late := sum(row["cut_short"] for row in probed):
        console.note(f"Time ran out for {counted(late, 'function')}; --budget gives more.")
    if obstacles := Counter(row["not_probed"] for row in functions if row["not_probed"]):
        console.note(f"{counted(obstacles.total(), 'function')} could not be probed:")
        for obstacle, count in obstacles.most_common():
            console.note(f"{count:>6}  {obstacle}")
