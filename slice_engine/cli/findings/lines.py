"""A finding as one line: of text, or as an annotation for GitHub."""

import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

from slice_engine.checks.many_files import Row
from slice_engine.checks.rules import RULES
from slice_engine.cli.console import Console, Part, place_of
from slice_engine.workspace.environment import PACKAGE_FOLDERS
from slice_engine.workspace.walk import from_here, repository_path

COLOURS = {"error": "red", "warning": "yellow", "information": "cyan", "hint": "dim"}
_GITHUB_LEVELS = {"information": "warning", "hint": "notice"}


def line_of(path: Path, row: Row) -> list[Part]:
    place = f"{place_of(path, row.start)}: "
    return [(place, "bold"), (row.code, COLOURS[row.severity]), f" {row.message}"]


def for_agent(path: Path, row: Row) -> str:
    """Name the other place too, unless it is in a library, which the agent should not edit."""
    line, link = f"{place_of(from_here(path), row.start)}: {row.code} {row.message}", row.related
    is_near = link and link.label != link.path and PACKAGE_FOLDERS.isdisjoint(Path(link.path).parts)
    return f"{line} (see {link.start.label(link.label)})" if link and is_near else line


def annotation(path: Path, row: Row) -> list[Part]:
    start, end = row.start, row.end
    fields: dict[str, object] = {"file": repository_path(path) or path}
    if not start.cell:  # GitHub counts the lines of a notebook's JSON, not of its cells.
        fields |= {"line": start.line, "col": start.column, "endLine": end.line}
        if start.line == end.line:  # It takes an end column only within one line.
            fields["endColumn"] = end.column
    fields["title"] = f"slice ({row.code})"
    properties = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in fields.items()
    )
    level = _GITHUB_LEVELS.get(row.severity, row.severity)
    return [f"::{level} {properties}::{_escaped(message_with_cell(row))}"]


def message_with_cell(row: Row) -> str:
    cell, line = row.start.cell, row.start.line
    return f"cell {cell}, line {line}: {row.message}" if cell else row.message


def tell_codes(rows: list[Row], targets: list[str], console: Console) -> None:
    """Count the findings by code, each with the command that fixes it."""
    as_typed = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    counts = Counter(row.code for row in rows)
    if rows and rows[-1].severity == "hint":
        console.note()
    for code, rule in RULES.items():
        if counts[code]:
            command = rule.command and as_typed(["slice", rule.command, *targets])
            fix = f"{'':{24 - len(code)}}fix with: {command} --write" if command else ""
            console.note(f"{counts[code]:5}  {code}", (fix, "dim"))


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
