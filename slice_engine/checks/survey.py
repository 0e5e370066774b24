"""Check many files: on every core, and only those that a change since the last run can reach."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from slice_engine.base.cores import over_cores
from slice_engine.base.settings import Code
from slice_engine.checks.finding import Related
from slice_engine.checks.run import findings_of
from slice_engine.syntax.files import is_notebook
from slice_engine.syntax.text import Place
from slice_engine.workspace import codec
from slice_engine.workspace.file import File
from slice_engine.workspace.ledger import Entry, Ledger, entry_of
from slice_engine.workspace.sights import Sights
from slice_engine.workspace.workspace import Workspace


class Request(NamedTuple):
    path: Path
    ignored: tuple[Code, ...] = ()


class Link(NamedTuple):
    path: str
    place: Place
    message: str


class Row(NamedTuple):
    """A finding as plain data."""

    start: Place
    end: Place
    code: str
    severity: str
    message: str
    about: str | None = None
    """The qualified name of the definition whose contract it is about, if that is in this file."""
    related: Link | None = None


def survey(workspace: Workspace, requests: Sequence[Request]) -> Iterator[list[Row]]:
    """Yield the rows of each file in turn."""
    files = [workspace.file(it.path) for it in requests]
    ledger = Ledger(workspace, files, [it.ignored for it in requests])
    entries = ledger.recall()
    due = [it for number, it in enumerate(requests) if number not in entries]
    if due:
        workspace.index([it.path for it in requests])
    seen = [_taken(workspace.sights)]
    fresh = over_cores(_Checker(workspace, [it.path for it in requests]), due)
    for number, file in enumerate(files):
        if number not in entries:
            entries[number], sights = next(fresh)
            seen.append(sights)
        if file.problem:  # Its text is empty whatever the cause, so this is not kept.
            yield [Row(Place(1, 1), Place(1, 1), "unreadable-file", "error", file.problem)]
        else:
            yield codec.decode(entries[number].result)
    if due:
        ledger.keep(entries, seen)


class _Checker:
    """A forked process has the workspace as it stands. Any other indexes it again, from the cache."""

    def __init__(self, workspace: Workspace, paths: list[Path], is_indexed: bool = True) -> None:
        self._workspace, self._paths = workspace, paths
        if not is_indexed:
            workspace.index(paths, on_every_core=False)

    def __reduce__(self) -> tuple[object, ...]:
        return _Checker, (self._workspace, self._paths, False)

    def __call__(self, request: Request) -> tuple[Entry, Sights]:
        workspace, file = self._workspace, self._workspace.file(request.path)
        entry = entry_of(workspace, file, lambda: codec.encode([*self._rows(file, request)]))
        return entry, _taken(workspace.sights)

    def _rows(self, file: File, request: Request) -> Iterator[Row]:
        for span, cause in file.syntax_errors:
            place = file.place(span.start)
            yield Row(place, place, "syntax-error", "error", cause)
        if file.syntax_errors and not is_notebook(file.path):
            return
        for it in findings_of(self._workspace, file, request.ignored):
            start, end = map(file.place, it.location.span)
            about = it.routine.definition.qualified_name if it.routine.file is file else None
            severity, link = it.severity.name.lower(), it.related and _link(it.related)
            yield Row(start, end, it.code.value, severity, it.message, about, link)


def _link(related: Related) -> Link:
    file = related.location.file
    return Link(str(file.path), file.place(related.location.span.start), related.message)


def _taken(sights: Sights) -> Sights:
    """Each is handed over once, or the cost would grow with the square of the files."""
    taken = dict(sights)
    sights.clear()
    return taken
