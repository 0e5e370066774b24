"""Publish the engine's findings, and what a run of examples or a probe has shown."""

import asyncio
import logging
import time
from collections.abc import Iterator
from itertools import chain, islice, product

from lsprotocol import types

from slice_engine.base.settings import Code
from slice_engine.checks.baseline import mark_of
from slice_engine.checks.finding import Finding, Related, Severity, is_silenced
from slice_engine.checks.run import findings_in, stages_of
from slice_engine.syntax.text import Span
from slice_lsp.server import SliceServer
from slice_lsp.state.documents import Buffer, OpenDocument
from slice_lsp.state.garbage import FullCollections

SOURCE = "slice"

_BURST_SECONDS = 0.001  # Long enough for queued keystrokes to arrive, so they cost one analysis.
_LARGE_FILE = 60_000
_PARTIAL_RESULT_SECONDS = 1.0
"""How long an analysis may run before what it has found so far is shown."""
_Json = dict[str, object]


def register(server: SliceServer) -> None:
    publisher = _Publisher(server)
    server.on_change.append(publisher.recheck)
    server.on_close.append(publisher.clear)


class _OutdatedError(Exception):
    """Something changed during an analysis."""


class _Publisher:
    def __init__(self, server: SliceServer) -> None:
        self._server = server
        self._waiting: dict[Buffer, None] = {}
        """The most urgent is last."""
        self._task: asyncio.Task[None] | None = None
        self._changes = 0
        self._collections = FullCollections()
        self._sent: dict[OpenDocument, _Json] = {}

    def recheck(self, changed: Buffer | None) -> None:
        """Queue every buffer, since a change may affect any. Unaffected ones are answered from the memo."""
        self._changes += 1
        self._waiting = dict.fromkeys(self._server.project.buffers.values()) | self._waiting
        if changed:
            self._waiting[changed] = self._waiting.pop(changed, None)
        if not self._task or self._task.done():
            self._task = asyncio.ensure_future(self._work())

    def clear(self, document: OpenDocument) -> None:
        self._sent.pop(document, None)
        params = types.PublishDiagnosticsParams(uri=document.uri, diagnostics=[])
        self._server.text_document_publish_diagnostics(params)

    async def _work(self) -> None:
        while self._waiting:
            await asyncio.sleep(_BURST_SECONDS)
            buffer, _ = self._waiting.popitem()
            try:
                if self._server.project.buffers.get(buffer.uri) is buffer:
                    await self._analyse(buffer)
            except _OutdatedError:
                pass
            except Exception:  # One file must not end the diagnostics of all.
                logging.exception("cannot analyse %s", buffer.uri)
        self._collections.run_if_due()

    async def _analyse(self, buffer: Buffer) -> None:
        project, changes = self._server.project, self._changes
        ignored = self._server.configuration.settings_for(buffer.path).ignore
        file = project.file(buffer)
        project.catch_up()
        found: list[list[Finding]] = []  # For each step that is done.
        is_new = self._sent.keys().isdisjoint(buffer.documents)
        is_urgent = is_new and len(file.text) > _LARGE_FILE
        due = time.monotonic() + (0 if is_urgent else _PARTIAL_RESULT_SECONDS)

        def go_on() -> list[Finding]:
            nonlocal due
            if changes != self._changes:
                raise _OutdatedError
            if is_new and time.monotonic() > due and any(found):
                self._publish(buffer, list(chain(*found)))
                due = time.monotonic() + _PARTIAL_RESULT_SECONDS / 2
            # A completion between two slices replaces a part, so they are listed afresh.
            for codes, part in islice(product(stages_of(ignored), file.parts), len(found), None):
                found.append(findings_in(project.workspace, part, codes))
            return list(chain(*found))

        self._publish(buffer, await project.answer(go_on))

    def _publish(self, buffer: Buffer, findings: list[Finding]) -> None:
        if buffer.path and (baseline := self._server.configuration.baseline_for(buffer.path)):
            in_order = sorted(findings, key=lambda finding: finding.location.span)
            marks = [mark_of(finding, buffer.module) for finding in in_order]
            hidden, _ = baseline.match(buffer.path, marks)
            findings = [finding for index, finding in enumerate(in_order) if index not in hidden]
        rows = [(finding.location.span, self._described(finding)) for finding in findings]
        rows += self._of_runs(buffer)
        shares: dict[OpenDocument, list[_Json]] = {document: [] for document in buffer.documents}
        positions = {document: document.positions for document in buffer.documents}
        for span, row in sorted(rows, key=lambda pair: pair[0]):
            document = buffer.document_at(span.start)
            shares[document].append({"range": positions[document].range_as_json(span), **row})
        for document, share in shares.items():
            params: _Json = {"uri": document.uri, "version": document.version, "diagnostics": share}
            if params != self._sent.get(document):
                self._sent[document] = params
                self._server.notify_in_json(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    def _described(self, finding: Finding) -> _Json:
        row = _row(finding.code, finding.severity, finding.message)
        if finding.related:
            row["relatedInformation"] = [*map(self._linked, (finding.related, *finding.more))]
        return row

    def _linked(self, related: Related) -> _Json:
        uri, positions = self._server.project.locate(related.location, self._server.encoding)
        place = {"uri": uri, "range": positions.range_as_json(related.location.span)}
        return {"location": place, "message": related.message}

    def _of_runs(self, buffer: Buffer) -> Iterator[tuple[Span, _Json]]:
        module, settings = buffer.module, self._server.configuration.settings_for(buffer.path)
        code = Code.FAILING_EXAMPLE
        for result in buffer.run_results.examples.values() if code not in settings.ignore else ():
            if not is_silenced(module.lines, result.headers, code):
                for failure in result.failures:
                    yield failure.span, _row(code, Severity.ERROR, failure.report)
        for report in buffer.run_results.probes.values():
            for found in report.counterexamples:
                if found.code not in settings.ignore:
                    message = f"{found.message}\n{found.doctest}"
                    yield found.span, _row(found.code, found.severity, message)


def _row(code: str, severity: Severity, message: str) -> _Json:
    return {"severity": severity, "code": code, "source": SOURCE, "message": message}
