"""`slice check`."""

import argparse
import shlex
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.settings import Code
from slice_engine.base.wording import counted
from slice_engine.checks.finding import Severity
from slice_engine.checks.rules import RULES
from slice_engine.checks.survey import Request, Row, rows_of, survey
from slice_engine.cli.baselines import Baselines
from slice_engine.cli.console import Console
from slice_engine.cli.targets import STDIN, Target, expand, workspace_for
from slice_engine.syntax.files import SourceFile
from slice_engine.syntax.module import Module
from slice_engine.workspace.file import File
from slice_engine.workspace.workspace import Workspace

_COLOURS = {"error": "red", "warning": "yellow", "information": "cyan", "hint": "dim"}
_GITHUB_LEVELS = {
    "error": "error",
    "warning": "warning",
    "information": "warning",
    "hint": "notice",
}


def run(options: argparse.Namespace, console: Console) -> int:
    targets, workspace = expand(options, console), workspace_for(options)
    baselines = Baselines(options, targets)
    is_terminal = sys.stdout.isatty() and options.format == "text" and not console.as_json
    found: list[tuple[Path, Row]] = []
    for rows, target in zip(_rows(options, targets, workspace, console), targets, strict=True):
        file = workspace.file(target.path)
        for row in baselines.sift(target, _named(rows, target, file), _ignored(options, target)):
            found.append((target.path, row))
            _print(str(target.path), row, options.format, console)
            if is_terminal and row.severity != "hint":
                from slice_engine.cli.excerpts import excerpt_of

                for line in excerpt_of(row, target.path, workspace, _COLOURS[row.severity]):
                    console.out(*line)
        if file.skipped:
            console.warn(f"{target.path} is left out, as {file.skipped}")
    remarks = baselines.finish()
    if options.format == "sarif":
        from slice_engine.cli.sarif import as_sarif

        console.document(as_sarif(found))
    else:
        findings = [row.as_json(path) for path, row in found]
        console.document({"findings": findings, **baselines.as_json})
    if is_terminal:
        _tell_codes([row for _, row in found], options, console)
    if not options.write_baseline:
        read = sum(not workspace.file(it.path).skipped for it in targets)
        hints = sum(row.severity == "hint" for _, row in found)
        totals = f"{counted(len(found) - hints, 'finding')} and {counted(hints, 'hint')}"
        console.note(f"{totals if found else 'No findings'} in {counted(read, 'file')}.")
    for remark in remarks:
        console.note(remark)
    least = Severity[options.fail_on.upper()]
    return int(any(Severity[row.severity.upper()] <= least for _, row in found))


def _rows(
    options: argparse.Namespace, targets: list[Target], workspace: Workspace, console: Console
) -> Iterator[list[Row]]:
    if options.targets != [STDIN]:
        requests = [Request(it.path, _ignored(options, it)) for it in targets]
        yield from survey(workspace, requests, console.count)
        return
    content = sys.stdin.buffer.read()
    for target in targets:  # There is none if its name is excluded.
        try:
            text = SourceFile.decode(target.path, content).text
        except SliceError as error:
            raise SetupError(f"{target.path}: {error}") from error
        file = workspace.open(Module(text, target.path))
        yield rows_of(workspace, file, _ignored(options, target))


def _ignored(options: argparse.Namespace, target: Target) -> tuple[Code, ...]:
    ignored = {*target.settings.ignore, *(options.also_ignored or ())}
    if not (options.contract_only or Code.CONTRACT_ONLY in (options.select or ())):
        ignored.add(Code.CONTRACT_ONLY)
    return tuple(sorted(ignored))


def _named(rows: list[Row], target: Target, file: File) -> list[Row]:
    """Keep what is about the functions that the target names."""
    if not target.names or any(it.severity == "error" and not it.start.cell for it in rows):
        return rows
    wanted = {it.qualified_name for it in target.named_in(Module(file.text))}
    return [it for it in rows if it.about in wanted or it.severity == "error"]


def _tell_codes(rows: list[Row], options: argparse.Namespace, console: Console) -> None:
    counts = Counter(row.code for row in rows)
    if rows and rows[-1].severity == "hint":
        console.note()
    for code, rule in RULES.items():
        if counts[code]:
            command = rule.command and _as_typed(["slice", rule.command, *options.targets])
            fix = f"{'':{24 - len(code)}}fix with: {command} --write" if command else ""
            console.note(f"{counts[code]:5}  {code}", (fix, "dim"))


def _print(path: str, row: Row, style: str, console: Console) -> None:
    start, end = row.start, row.end
    if style != "github":
        place = f"{start.label(path)}:{start.column}: "
        console.out((place, "bold"), (row.code, _COLOURS[row.severity]), f" {row.message}")
        return
    fields: dict[str, object] = {"file": path}
    if not start.cell:  # GitHub knows a notebook only as JSON.
        fields |= {"line": start.line, "col": start.column, "endLine": end.line}
        if start.line == end.line:  # It takes an end column only within one line.
            fields["endColumn"] = end.column
    fields["title"] = f"slice ({row.code})"
    properties = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in fields.items()
    )
    message = f"cell {start.cell}, line {start.line}: {row.message}" if start.cell else row.message
    console.out(f"::{_GITHUB_LEVELS[row.severity]} {properties}::{_escaped(message)}")


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _as_typed(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
