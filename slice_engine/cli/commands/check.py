"""`slice check`."""

import argparse
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.settings import Code
from slice_engine.base.wording import counted, listed
from slice_engine.checks.finding import Severity
from slice_engine.checks.survey import Report, Request, Row, report_of, survey
from slice_engine.cli.console import Console
from slice_engine.cli.findings.baselines import Baselines
from slice_engine.cli.findings.lines import annotation, line_of, tell_codes
from slice_engine.cli.targets import STDIN, Target, expand, workspace_for
from slice_engine.runtime.sandbox.interpreter import ProjectPython
from slice_engine.syntax.files import SourceFile
from slice_engine.syntax.module import Module
from slice_engine.workspace.file import File
from slice_engine.workspace.workspace import Workspace

_MOST_NAMES = 8
_ONLY_HINTS = {Code.UNDOCUMENTED, Code.UNREAD, Code.CONTRACT_ONLY}


def run(options: argparse.Namespace, console: Console) -> int:
    targets, workspace = expand(options, console), workspace_for(options)
    baselines = Baselines(options, targets)
    is_terminal = sys.stdout.isatty() and options.format == "text" and not console.as_json
    as_line = annotation if options.format == "github" else line_of
    found: list[tuple[Path, Row]] = []
    missing: set[str] = set()
    conditions = clauses = 0
    files = [workspace.file(target.path) for target in targets]
    reports = _reports(options, targets, workspace, console)
    for report, target, file in zip(reports, targets, files, strict=True):
        missing.update(report.missing)
        conditions += report.conditions_read
        clauses += report.clauses_not_read
        hinted = _hinted(options, target)
        listed_rows = [row for row in report.rows if row.severity != "hint" or row.code in hinted]
        wanted = _named(listed_rows, target, file)
        for row in baselines.sift(target, report, wanted, _ignored(options, target)):
            found.append((target.path, row))
            console.out(*as_line(target.path, row))
            if is_terminal and row.severity != "hint":
                from slice_engine.cli.findings.excerpts import excerpt_of

                for line in excerpt_of(row, target.path, workspace):
                    console.out(*line)
        if file.skipped:
            console.warn(f"{target.path} is left out, as {file.skipped}")
    remarks = baselines.finish(workspace)
    interpreters = _interpreters(files, workspace)
    if options.format == "sarif":
        from slice_engine.cli.findings.sarif import as_sarif

        console.document(as_sarif(found))
    else:
        findings = [row.as_json(path) for path, row in found]
        environments = [interpreter._asdict() for interpreter in interpreters]
        surroundings = {"environments": environments, "missing_imports": sorted(missing)}
        reading = {"conditions_read": conditions, "clauses_not_read": clauses}
        console.document({"findings": findings, **baselines.as_json, **surroundings, **reading})
    if is_terminal:
        tell_codes([row for _, row in found], options.targets, console)
    if not options.write_baseline:
        read = sum(not file.skipped for file in files)
        hints = sum(row.severity == "hint" for _, row in found)
        totals = counted(len(found) - hints, "finding") if found else "No findings"
        totals += f" and {counted(hints, 'hint')}" if hints else ""
        console.note(f"{totals} in {counted(read, 'file')}.")
    for remark in remarks:
        console.note(remark)
    if conditions or clauses:
        console.note(
            f"{counted(conditions, 'condition')} read, {counted(clauses, 'clause')} not read."
        )
    if interpreters:
        _tell_environment(interpreters, sorted(missing), console)
    least = Severity[options.fail_on.upper()]
    return int(any(Severity[row.severity.upper()] <= least for _, row in found))


def _reports(
    options: argparse.Namespace, targets: list[Target], workspace: Workspace, console: Console
) -> Iterator[Report]:
    if options.targets != [STDIN]:
        requests = [_request(options, target) for target in targets]
        yield from survey(workspace, requests, console.count)
        return
    content = sys.stdin.buffer.read()
    for target in targets:  # There is none if its name is excluded.
        try:
            text = SourceFile.decode(target.path, content).text
        except SliceError as error:
            raise SetupError(f"{target.path}: {error}") from error
        file = workspace.open(Module(text, target.path))
        yield report_of(workspace, file, _request(options, target))


def _request(options: argparse.Namespace, target: Target) -> Request:
    # A baseline's line for a hint would seem obsolete if the hint were not looked for.
    with_hints = Code.UNENFORCED in _hinted(options, target) or bool(target.settings.baseline)
    return Request(target.path, _ignored(options, target), with_hints)


def _ignored(options: argparse.Namespace, target: Target) -> tuple[Code, ...]:
    """Return the codes that are not looked for. Hints that nobody will see cost no time."""
    unseen = _ONLY_HINTS - _hinted(options, target)
    return tuple(sorted({*target.settings.ignore, *(options.also_ignored or ()), *unseen}))


def _hinted(options: argparse.Namespace, target: Target) -> set[Code]:
    """Return the codes whose hints are listed."""
    codes = set(target.settings.select or ())
    # A baseline holds the hints too, so that it serves a later run in any format.
    if (
        options.hints
        or options.write_baseline
        or options.json
        or options.format in ("json", "sarif")
    ):
        codes |= {*Code} - {Code.CONTRACT_ONLY}
    return codes | {Code.CONTRACT_ONLY} if options.contract_only else codes


def _named(rows: list[Row], target: Target, file: File) -> list[Row]:
    """Keep what is about the functions that the target names."""
    if not target.names or any(row.severity == "error" and not row.start.cell for row in rows):
        return rows
    wanted = {function.qualified_name for function in target.named_in(Module(file.text))}
    return [row for row in rows if row.about in wanted or row.severity == "error"]


def _interpreters(files: list[File], workspace: Workspace) -> list[ProjectPython]:
    folders = dict.fromkeys(file.path.parent for file in files)
    found = map(workspace.layout.environments.interpreters, folders)
    return list(dict.fromkeys(chain.from_iterable(found)))


def _tell_environment(
    interpreters: list[ProjectPython], missing: list[str], console: Console
) -> None:
    console.note(f"Environment: {', and '.join(map(str, interpreters))}.")
    if not missing:
        console.note(("0 imports not found.", "dim"))
        return
    names, others = missing[:_MOST_NAMES], missing[_MOST_NAMES:]
    console.note(
        (f"{counted(len(missing), 'import')} not found", "yellow"),
        f": {listed([*names, *[f'{len(others)} more'] * bool(others)])}.",
        " Calls into what is missing were not checked; install it, or give --python.",
    )
