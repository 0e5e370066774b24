"""`slice check`."""

import argparse
from collections import Counter
from pathlib import Path

from slice_engine.base.settings import Code
from slice_engine.base.wording import counted
from slice_engine.checks.survey import Link, Request, Row, survey
from slice_engine.cli.console import Console
from slice_engine.cli.targets import Target, expand, workspace_for
from slice_engine.syntax.module import Module
from slice_engine.workspace.file import File

_COLOURS = {"error": "red", "warning": "yellow", "information": "cyan", "hint": "dim"}
_GITHUB_LEVELS = {
    "error": "error",
    "warning": "warning",
    "information": "warning",
    "hint": "notice",
}


def run(options: argparse.Namespace, console: Console) -> int:
    targets, workspace = expand(options, console), workspace_for(options)
    ignored = () if options.contract_only else (Code.CONTRACT_ONLY,)
    requests = [Request(it.path, (*ignored, *sorted(it.settings.ignore))) for it in targets]
    found, skipped = [], 0
    for rows, target in zip(survey(workspace, requests), targets, strict=True):
        file = workspace.file(target.path)
        for row in _named(rows, target, file):
            found.append(_as_json(str(target.path), row))
            _print(str(target.path), row, options.format, console)
        if file.skipped:
            console.warn(f"{target.path} is left out, as {file.skipped}")
            skipped += 1
    console.document({"findings": found})
    hints = Counter(it["severity"] for it in found)["hint"]
    totals = f"{counted(len(found) - hints, 'finding')} and {counted(hints, 'hint')}"
    console.note(
        f"{totals if found else 'No findings'} in {counted(len(targets) - skipped, 'file')}."
    )
    return int(len(found) > hints)


def _named(rows: list[Row], target: Target, file: File) -> list[Row]:
    """Keep what is about the functions that the target names."""
    if not target.names or any(it.severity == "error" and not it.start.cell for it in rows):
        return rows
    wanted = {it.qualified_name for it in target.named_in(Module(file.text))}
    return [it for it in rows if it.about in wanted or it.severity == "error"]


def _as_json(path: str, row: Row) -> dict[str, object]:
    return {
        "path": path,
        **row.start.cell_key,
        "line": row.start.line,
        "column": row.start.column,
        "end_line": row.end.line,
        "end_column": row.end.column,
        "code": row.code,
        "severity": row.severity,
        "message": row.message,
        **({"related": _link_as_json(row.related)} if row.related else {}),
    }


def _link_as_json(link: Link) -> dict[str, object]:
    path, here = Path(link.path), Path.cwd()
    return {
        "path": str(path.relative_to(here) if path.is_relative_to(here) else path),
        **link.place.cell_key,
        "line": link.place.line,
        "column": link.place.column,
        "message": link.message,
    }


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
