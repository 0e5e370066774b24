"""`slice check`."""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from slice_engine.base.settings import Code
from slice_engine.base.wording import counted
from slice_engine.checks.finding import Related
from slice_engine.checks.run import findings_of
from slice_engine.cli.console import Console
from slice_engine.cli.targets import Target, expand, workspace_for
from slice_engine.syntax.files import is_notebook
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Place
from slice_engine.workspace.workspace import Workspace

_COLOURS = {"error": "red", "warning": "yellow", "information": "cyan", "hint": "dim"}
_GITHUB_LEVELS = {
    "error": "error",
    "warning": "warning",
    "information": "warning",
    "hint": "notice",
}


@dataclass(frozen=True)
class _Row:
    path: str
    start: Place
    end: Place
    code: str
    severity: str
    message: str
    related: dict[str, object] | None = None

    def as_json(self) -> dict[str, object]:
        return {
            "path": self.path,
            **self.start.cell_key,
            "line": self.start.line,
            "column": self.start.column,
            "end_line": self.end.line,
            "end_column": self.end.column,
            "code": self.code,
            "severity": self.severity,
            "message": self.message,
            **({"related": self.related} if self.related else {}),
        }


def run(options: argparse.Namespace, console: Console) -> int:
    targets, workspace = expand(options, console), workspace_for(options)
    workspace.index([target.path for target in targets])
    ignored = () if options.contract_only else (Code.CONTRACT_ONLY,)
    rows, skipped = [], 0
    for target in targets:
        for row in _check(workspace, target, (*ignored, *target.settings.ignore)):
            rows.append(row)
            _print(row, options.format, console)
        if reason := workspace.file(target.path).skipped:
            console.warn(f"{target.path} is left out, as {reason}")
            skipped += 1
    console.document({"findings": [row.as_json() for row in rows]})
    hints = Counter(row.severity for row in rows)["hint"]
    totals = f"{counted(len(rows) - hints, 'finding')} and {counted(hints, 'hint')}"
    console.note(
        f"{totals if rows else 'No findings'} in {counted(len(targets) - skipped, 'file')}."
    )
    return int(len(rows) > hints)


def _check(workspace: Workspace, target: Target, ignored: tuple[Code, ...]) -> Iterator[_Row]:
    path, file = str(target.path), workspace.file(target.path)
    for span, cause in file.syntax_errors:
        place = file.place(span.start)
        yield _Row(path, place, place, "syntax-error", "error", cause)
    if file.problem:
        yield _Row(path, Place(1, 1), Place(1, 1), "unreadable-file", "error", file.problem)
    if file.problem or (file.syntax_errors and not is_notebook(file.path)):
        return
    named = target.named_in(Module(file.text)) if target.names else []
    wanted = {function.qualified_name for function in named}
    for finding in findings_of(workspace, file, ignored):
        routine = finding.routine
        if not wanted or (routine.file is file and routine.definition.qualified_name in wanted):
            start, end = map(file.place, finding.location.span)
            severity, related = finding.severity.name.lower(), _related(finding.related)
            yield _Row(path, start, end, finding.code.value, severity, finding.message, related)


def _related(related: Related | None) -> dict[str, object] | None:
    if not related:
        return None
    place = related.location.file.place(related.location.span.start)
    return {
        "path": related.location.file.label,
        **place.cell_key,
        "line": place.line,
        "column": place.column,
        "message": related.message,
    }


def _print(row: _Row, style: str, console: Console) -> None:
    start, end = row.start, row.end
    if style != "github":
        place = f"{start.label(row.path)}:{start.column}: "
        console.out((place, "bold"), (row.code, _COLOURS[row.severity]), f" {row.message}")
        return
    fields: dict[str, object] = {"file": row.path}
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
