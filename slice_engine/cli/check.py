"""`slice check`."""

import argparse
from collections import Counter
from dataclasses import asdict, dataclass

from slice_engine.actions.jobs import UnparsableError
from slice_engine.base.cores import over_cores
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.settings import Code
from slice_engine.base.wording import counted
from slice_engine.checks.findings import find_all
from slice_engine.cli.console import Console
from slice_engine.cli.targets import Target, expand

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
    line: int
    column: int
    end_line: int
    end_column: int
    code: str
    severity: str
    message: str


def run(options: argparse.Namespace, console: Console) -> int:
    targets = expand(options, console)
    rows = []
    for found in over_cores(_check, targets):
        for row in found:
            if options.contract_only or row.code != Code.CONTRACT_ONLY:
                rows.append(row)
                _print(row, options.format, console)
    console.document({"findings": [asdict(row) for row in rows]})
    hints = Counter(row.severity for row in rows)["hint"]
    totals = f"{counted(len(rows) - hints, 'finding')} and {counted(hints, 'hint')}"
    console.note(f"{totals if rows else 'No findings'} in {counted(len(targets), 'file')}.")
    return int(len(rows) > hints)


def _check(target: Target) -> list[_Row]:
    path = str(target.path)
    try:
        _, module = target.open()
    except UnparsableError as error:
        place = (error.line, error.column)
        return [_Row(path, *place, *place, "syntax-error", "error", error.cause)]
    except SetupError:
        raise
    except SliceError as error:
        return [_Row(path, 1, 1, 1, 1, "unreadable-file", "error", str(error))]
    rows = []
    for finding in find_all(module, target.settings, target.named_in(module) or None):
        (line, column), (end_line, end_column) = map(module.lines.position, finding.span)
        place = (line + 1, column + 1)
        severity = finding.severity.name.lower()
        rows.append(
            _Row(
                path,
                *place,
                end_line + 1,
                end_column + 1,
                finding.code.value,
                severity,
                finding.message,
            )
        )
    return rows


def _print(row: _Row, style: str, console: Console) -> None:
    if style != "github":
        place = f"{row.path}:{row.line}:{row.column}: "
        console.out((place, "bold"), (row.code, _COLOURS[row.severity]), f" {row.message}")
        return
    fields = {"file": row.path, "line": row.line, "col": row.column, "endLine": row.end_line}
    if row.line == row.end_line:  # GitHub takes an end column only within one line.
        fields["endColumn"] = row.end_column
    fields["title"] = f"slice ({row.code})"
    properties = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in fields.items()
    )
    console.out(f"::{_GITHUB_LEVELS[row.severity]} {properties}::{_escaped(row.message)}")


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
