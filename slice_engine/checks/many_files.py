"""Check many files: on every core, and only those that a change since the last run can reach."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import msgpack

from slice_engine.base.cores import over_cores
from slice_engine.base.progress import Count, uncounted
from slice_engine.base.settings import Code
from slice_engine.checks.baseline import Mark, mark_of, mark_of_file
from slice_engine.checks.finding import Related
from slice_engine.checks.rules import SYNTAX_ERROR, UNREADABLE
from slice_engine.checks.run import findings_of
from slice_engine.syntax.files import is_notebook
from slice_engine.syntax.text import Place
from slice_engine.workspace.disk_reads import DiskReads
from slice_engine.workspace.file import File, Part
from slice_engine.workspace.result_cache import (
    CachedResult,
    CleanBlock,
    CleanBlocks,
    ResultCache,
    keys_of,
    result_for,
)
from slice_engine.workspace.sources import Sources
from slice_engine.workspace.walk import from_here
from slice_engine.workspace.workspace import Workspace


class CheckRequest(NamedTuple):
    path: Path
    ignored: tuple[Code, ...] = ()
    with_hints: bool = True


class RelatedPlace(NamedTuple):
    path: str
    start: Place
    end: Place
    message: str

    @property
    def label(self) -> str:
        return str(from_here(Path(self.path)))


class Row(NamedTuple):
    """A finding as plain data."""

    start: Place
    end: Place
    mark: Mark
    severity: str
    message: str
    about: str | None = None
    """The qualified name of the definition whose contract it is about, if that is in this file."""
    related: RelatedPlace | None = None

    @property
    def code(self) -> str:
        return self.mark.entry.code

    def as_json(self, path: Path) -> dict[str, object]:
        start, end, link = self.start, self.end, self.related
        row: dict[str, object] = {"path": str(path), **start.cell_key}
        row |= {"line": start.line, "column": start.column}
        row |= {"end_line": end.line, "end_column": end.column}
        row |= {"code": self.code, "severity": self.severity, "message": self.message}
        if link:
            place = {**link.start.cell_key, "line": link.start.line, "column": link.start.column}
            row["related"] = {"path": link.label, **place, "message": link.message}
        return row


class FileReport(NamedTuple):
    """What checking one file gave."""

    rows: list[Row]
    missing: list[str]
    """The imported packages that were not found."""
    consulted: Sequence[bytes] = ()
    """The paths of the files that it was worked out from."""
    conditions_read: int = 0
    clauses_not_read: int = 0


_REPORT = msgpack.Decoder(FileReport)


def check_files(
    workspace: Workspace, requests: Sequence[CheckRequest], count: Count = uncounted
) -> Iterator[FileReport]:
    """Yield the report of each file in turn."""
    files = [workspace.file(request.path) for request in requests]
    cache = ResultCache(workspace, files, [request[1:] for request in requests])
    results = cache.recall()
    due = [
        (request, cache.clean_blocks(number))
        for number, request in enumerate(requests)
        if number not in results
    ]
    all_reads = [_taken(workspace.reads)]
    fresh = over_cores(partial(_check, workspace), due)
    for number, file in enumerate(files):
        if number not in results:
            results[number], reads = next(fresh)
            all_reads.append(reads)
            count("Checking", len(all_reads) - 1, len(due))
        if file.problem:  # Its text is empty whatever the cause, so this is not kept.
            yield FileReport([_fault(UNREADABLE, Place(1, 1), file.problem)], [])
        else:
            result = results[number]
            yield _REPORT.decode(result.data)._replace(consulted=[*result.sources.blocks])
    if due:
        cache.keep(results, all_reads)


def recalled(
    workspace: Workspace, requests: Sequence[CheckRequest]
) -> dict[CheckRequest, FileReport]:
    """Return those reports of the last such run that hold for this workspace too. Nothing is checked."""
    files = [workspace.file(request.path) for request in requests]
    results = ResultCache(workspace, files, [request[1:] for request in requests]).recall()
    return {
        requests[number]: _REPORT.decode(result.data)
        for number, result in results.items()
        if not files[number].problem
    }


def incomplete(workspace: Workspace, report: FileReport) -> bool:
    """Whether findings may be absent, for a missing import or a file that could not be read."""
    paths = [Path(os.fsdecode(path)) for path in report.consulted]
    files = [file for file in map(workspace.file, paths) if not workspace.is_library(file)]
    return (
        bool(report.missing)
        or any(row.severity == "error" for row in report.rows)
        or any(
            file.problem or file.whole.syntax_errors or workspace.missing_imports(file)
            for file in files
        )
    )


def _check(
    workspace: Workspace, job: tuple[CheckRequest, CleanBlocks]
) -> tuple[CachedResult, DiskReads]:
    request, known = job
    file, with_sources = workspace.file(request.path), workspace.memo.with_sources
    keys = keys_of(file, request[1:])
    clean = {part: known[key] for part, key in keys.items() if key in known}
    for part in [part for part in keys if part not in clean]:
        found, used = with_sources(partial(findings_of, workspace, file, *request[1:], [part]))
        if not found:
            clean[part] = CleanBlock(_counts_of(part), Sources.of(used))
    report, used = with_sources(partial(report_of, workspace, file, request, clean))
    blocks = {keys[part]: block for part, block in clean.items()}
    result = result_for(workspace, file, msgpack.encode(report), Sources.of({file, *used}), blocks)
    return result, _taken(workspace.reads)


def report_of(
    workspace: Workspace, file: File, request: CheckRequest, clean: Mapping[Part, CleanBlock] = {}
) -> FileReport:
    """The `clean` blocks are known to have no findings."""
    rows = [
        _fault(SYNTAX_ERROR, file.place(span.start), cause)
        for span, cause in file.whole.syntax_errors
    ]
    if rows and not is_notebook(file.path):
        return FileReport(rows, [])
    others = [part for part in file.parts if part not in clean]
    for finding in findings_of(workspace, file, request.ignored, request.with_hints, others):
        start, end = map(file.place, finding.location.span)
        routine, mark = finding.routine, mark_of(finding, file.whole)
        about = routine.function.qualified_name if routine and routine.file is file else None
        severity, link = finding.severity.name.lower(), finding.related and _link(finding.related)
        rows.append(Row(start, end, mark, severity, finding.message, about, link))
    counts = [*map(_counts_of, others), *(block.counts for block in clean.values())]
    return FileReport(
        rows,
        workspace.missing_imports(file),
        conditions_read=sum(read for read, _ in counts),
        clauses_not_read=sum(not_read for _, not_read in counts),
    )


def _counts_of(part: Part) -> tuple[int, int]:
    contracts = [routine.contract for routine in part.routines]
    return sum(len(own.conditions) for own in contracts), sum(
        len(own.not_read) for own in contracts
    )


def _fault(code: str, place: Place, cause: str) -> Row:
    return Row(place, place, mark_of_file(code), "error", cause)


def _link(related: Related) -> RelatedPlace:
    file = related.location.file
    file.all_parts()  # Any edit there may move the line.
    start, end = map(file.place, related.location.span)
    return RelatedPlace(str(file.path), start, end, related.message)


def _taken(reads: DiskReads) -> DiskReads:
    """Each is handed over once, or the cost would grow with the square of the files."""
    taken = dict(reads)
    reads.clear()
    return taken
