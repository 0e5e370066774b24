"""Tell which of today's findings a git revision had too, by checking the files as they were then."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import msgpack

from slice_engine.base.settings import Code
from slice_engine.checks.baseline import MODULE
from slice_engine.checks.fingerprint import call_anchors
from slice_engine.checks.many_files import CheckRequest, FileReport, Row, check_files, recalled
from slice_engine.workspace.file import File
from slice_engine.workspace.revision import Revision
from slice_engine.workspace.workspace import Workspace

_Identity = tuple[str, str, str, str]
"""A finding's definition, and then its code, severity and fingerprint."""


class History:
    def __init__(
        self, workspace: Workspace, revision: Revision, rows: Mapping[CheckRequest, list[Row]]
    ) -> None:
        """`rows` are today's findings in every file that was checked."""
        self._workspace, self._revision, self._rows = workspace, revision, rows

    def new_rows(self) -> dict[CheckRequest, list[Row]]:
        """Each old finding accounts for one: in its own definition or, if that is gone, anywhere."""
        then = self._found_then([request for request, rows in self._maybe_old.items() if rows])
        new = {}
        for request, rows in self._rows.items():
            old = then.get(request, Counter())
            new[request] = [row for row in rows if not _take(old, _identity(row))]
        if not (like := next((request for request in new if new[request]), None)):
            return new
        moved = self._in_lost_definitions(like)
        return {
            request: [row for row in rows if not _take(moved, _identity(row)[1:])]
            for request, rows in new.items()
        }

    def _in_lost_definitions(self, like: CheckRequest) -> Counter[object]:
        """Count the old findings of what was since renamed, moved or deleted.

        `like` says which codes to look for.
        """
        lost = {}
        for path in (path for path, text in self._overlay.items() if text):
            names = _definitions(self._past.file(path))
            if path.exists():
                names -= _definitions(self._workspace.file(path))
            if names:
                lost[like._replace(path=path)] = names
        return Counter(
            identity[1:]
            for request, old in self._found_then([*lost]).items()
            for identity in old.elements()
            if not lost[request].isdisjoint([identity[0], identity[0].rpartition(".")[0]])
        )

    def _found_then(
        self, requests: Sequence[CheckRequest]
    ) -> dict[CheckRequest, Counter[_Identity]]:
        cache, found = self._workspace.cache, dict[CheckRequest, list[_Identity]]()
        for request in requests:
            if cache and (data := cache.get(cache.key(self._question(request)))):
                found[request] = msgpack.decode(data, type=list[_Identity])
        due = [request for request in requests if request not in found]
        for request, report in self._reports_then(due).items():
            found[request] = [*map(_identity, report.rows)]
            if cache:
                cache.put(cache.key(self._question(request)), msgpack.encode(found[request]))
        return {request: Counter(found[request]) for request in requests}

    def _reports_then(self, requests: Sequence[CheckRequest]) -> dict[CheckRequest, FileReport]:
        reports, now = {}, self._workspace
        if now.cache and any(request.path.resolve() not in self._overlay for request in requests):
            # Today's report holds for the revision too, if no change can reach its file.
            checked = {now.file(request.path).path for request in self._rows}
            others = [requests[0]._replace(path=path) for path in self._overlay.keys() - checked]
            past = Workspace(now.folders, now.python, now.cache, self._overlay)
            known = recalled(past, [*self._rows, *others])
            reports = {request: known[request] for request in requests if request in known}
        if due := [request for request in requests if request not in reports]:
            real = [request._replace(path=request.path.resolve()) for request in due]
            reports |= zip(due, check_files(self._past, real), strict=True)
        return reports

    def _question(self, request: CheckRequest) -> str:
        """Today's findings are part of the key, since a new version of a library changes both."""
        today = [*map(_identity, self._maybe_old.get(request, []))]
        setup = self._revision.commits, self._workspace.folders, self._workspace.python
        return ascii((setup, request.path.resolve(), request[1:], today))

    @cached_property
    def _maybe_old(self) -> dict[CheckRequest, list[Row]]:
        """Today's findings, less those on calls that their file did not have, which need no check."""
        found = {request: rows for request, rows in self._rows.items() if rows}
        for request, rows in found.items():
            if (path := request.path.resolve()) in self._overlay:
                today, then = (own.file(path).whole for own in (self._workspace, self._past))
                added = call_anchors(today) - call_anchors(then)
                found[request] = [
                    row
                    for row in rows
                    if row.code != Code.VIOLATING_CALL
                    or row.mark.entry.loosened.digest not in added
                ]
        return found

    @cached_property
    def _overlay(self) -> dict[Path, str | None]:
        return self._revision.overlay(
            request.path.resolve() for request, rows in self._rows.items() if rows
        )

    @cached_property
    def _past(self) -> Workspace:
        return Workspace(self._workspace.folders, self._workspace.python, overlay=self._overlay)


def _identity(row: Row) -> _Identity:
    entry = row.mark.entry
    return entry.definition, entry.code, row.severity, entry.digest


def _take(counts: Counter[Any], key: object) -> bool:
    counts[key] -= 1
    return counts[key] >= 0


def _definitions(file: File) -> set[str]:
    found = (pair for block in file.whole.blocks for pair in block.code.definitions)
    return {MODULE, *(".".join(own.name for own in (*parents, node)) for node, parents in found)}
