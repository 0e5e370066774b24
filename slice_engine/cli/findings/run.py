"""Find what one run of `slice check` is to report. `slice hook` makes such a run too."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.settings import Code
from slice_engine.checks.many_files import CheckRequest, FileReport, Row, check_files, report_of
from slice_engine.cli.console import Console
from slice_engine.cli.findings.baselines import Baselines
from slice_engine.cli.targets import STDIN, Target, expand, workspace_for
from slice_engine.syntax.files import SourceFile
from slice_engine.syntax.module import Module

_ONLY_HINTS = {Code.UNDOCUMENTED, Code.UNREAD, Code.CONTRACT_ONLY}


class CheckRun:
    def __init__(self, options: argparse.Namespace, console: Console) -> None:
        self._options, self._console = options, console
        self._targets, self.workspace = expand(options, console), workspace_for(options)
        self.files = [self.workspace.file(target.path) for target in self._targets]
        self.baselines = Baselines(options, self._targets)
        self.reports: list[FileReport] = []
        self.old_count = 0
        """How many findings were left out for `--since`."""

    def findings(self) -> Iterator[tuple[Path, Row]]:
        requests = [*map(self._request, self._targets)]
        reports: Iterable[FileReport] = self._reports(requests)
        options, new = self._options, None
        if options.since is not None:
            from slice_engine.checks.since import History
            from slice_engine.workspace.revision import Revision

            named = [options.stdin_filename] if options.stdin_filename else options.targets
            revision, reports = Revision(options.since, map(Path, named)), [*reports]
            rows = {request: report.rows for request, report in zip(requests, reports, strict=True)}
            new = History(self.workspace, revision, rows).new_rows()
        for report, target, request in zip(reports, self._targets, requests, strict=True):
            self.reports.append(report)
            wanted = self._wanted(report.rows, target)
            for row in self.baselines.unhidden(target, report, wanted, request.ignored):
                if new is None or row in new[request]:
                    yield target.path, row
                else:
                    self.old_count += 1
            if reason := self.workspace.file(target.path).skipped:
                self._console.warn(f"{target.path} is left out, as {reason}")

    def _reports(self, requests: list[CheckRequest]) -> Iterator[FileReport]:
        if self._options.targets != [STDIN]:
            yield from check_files(self.workspace, requests, self._console.count)
            return
        content = sys.stdin.buffer.read()
        for request in requests:  # There is none if its name is excluded.
            try:
                module = Module(SourceFile.decode(request.path, content).text, request.path)
            except SliceError as error:
                raise SetupError(f"{request.path}: {error}") from error
            yield report_of(self.workspace, self.workspace.open(module), request)

    def _request(self, target: Target) -> CheckRequest:
        """Hints that nobody will see are not looked for."""
        hinted, settings = self._hinted(target), target.settings
        ignored = {*settings.ignore, *(self._options.also_ignored or ()), *_ONLY_HINTS - hinted}
        # A baseline's line for a hint would seem obsolete if the hint were not looked for.
        with_hints = Code.UNENFORCED in hinted or bool(settings.baseline)
        return CheckRequest(target.path, tuple(sorted(ignored)), with_hints)

    def _hinted(self, target: Target) -> set[Code]:
        """Return the codes whose hints are listed."""
        options, codes = self._options, {*(target.settings.select or ())}
        # A baseline holds the hints too, so that it serves a later run in any format.
        if options.hints or options.write_baseline or self._console.as_json:
            codes |= {*Code} - {Code.CONTRACT_ONLY}
        return codes | {Code.CONTRACT_ONLY} if options.contract_only else codes

    def _wanted(self, rows: list[Row], target: Target) -> list[Row]:
        """Leave out unlisted hints, and what is not about the functions that the target names."""
        hinted = self._hinted(target)
        rows = [row for row in rows if row.severity != "hint" or row.code in hinted]
        if not target.names or any(row.severity == "error" and not row.start.cell for row in rows):
            return rows
        functions = target.named_in(self.workspace.file(target.path).whole)
        names = {function.qualified_name for function in functions}
        return [row for row in rows if row.about in names or row.severity == "error"]
