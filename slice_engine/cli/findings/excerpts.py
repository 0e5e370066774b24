"""Show a finding on a terminal, with its source lines and the text that it is at odds with."""

from collections.abc import Iterator
from pathlib import Path

from rich.cells import cell_len

from slice_engine.checks.many_files import Row
from slice_engine.cli.console import Part, place_of, printable
from slice_engine.cli.findings.lines import COLOURS
from slice_engine.syntax.text import Place
from slice_engine.workspace.file import File
from slice_engine.workspace.workspace import Workspace

_MOST_LINES = 4
_WIDEST = 160


def excerpt_of(row: Row, path: Path, workspace: Workspace) -> Iterator[list[Part]]:
    link, colour = row.related, COLOURS[row.severity]
    width = len(str(max(row.end.line, link.end.line if link else 0)))
    yield from _marked(workspace.file(path), row.start, row.end, ("^", colour), width)
    if link:
        place = place_of(link.label, link.start)
        yield [(f"{'':{width}} = ", "dim"), f"{place}: {link.message}"]
        file = workspace.file(Path(link.path))
        yield from _marked(file, link.start, link.end, ("-", "cyan"), width)
    yield []


def _marked(
    file: File, start: Place, end: Place, pen: tuple[str, str], width: int
) -> Iterator[list[Part]]:
    for number in range(start.line, end.line + 1)[:_MOST_LINES] if file.text else ():
        line = file.line(start._replace(line=number))
        first = start.column - 1 if number == start.line else len(line) - len(line.lstrip())
        last = end.column - 1 if number == end.line else len(line)
        cut = max(first - _WIDEST // 2, 0) if len(line) > _WIDEST else 0
        before, within, after = (
            printable(text.replace("\t", "    ").lstrip("\ufeff"))
            for text in (line[cut:first], line[first:last][:_WIDEST], line[last:][: _WIDEST // 2])
        )
        yield [(f"{number:{width}} | ", "dim"), before + within + after]
        marks = " " * cell_len(before) + pen[0] * max(cell_len(within), 1)
        yield [(f"{'':{width}} | ", "dim"), (marks, pen[1])]
