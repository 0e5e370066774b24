"""Publish the engine's findings, and the examples that failed."""

import asyncio
from functools import partial

from lsprotocol import types

from slice_engine.checks.findings import Finding, failing_examples
from slice_lsp.documents import Document
from slice_lsp.positions import Positions
from slice_lsp.server import SliceServer

SOURCE = "slice"
_BURST_SECONDS = 0.002  # Long enough for queued keystrokes to arrive, so they cost one analysis.


def register(server: SliceServer) -> None:
    waiting: set[Document] = set()

    def publish_soon(document: Document) -> None:
        if document not in waiting:
            waiting.add(document)
            asyncio.get_running_loop().call_later(_BURST_SECONDS, publish_waiting, document)

    def publish_waiting(document: Document) -> None:
        waiting.discard(document)
        if server.documents.get(document.uri) is document:
            publish(server, document)

    server.on_change.append(publish_soon)
    server.on_close.append(partial(_clear, server))


def publish(server: SliceServer, document: Document) -> None:
    module, settings = document.module, server.configuration.settings_for(document.path)
    findings = sorted(
        it for it in document.analysis.findings(module) if it.code not in settings.ignore
    )
    for function in module.documented if document.results else ():
        findings += failing_examples(
            module, function, document.results.get(function.span.start, ()), settings
        )
    for found in (it for report in document.probes.values() for it in report.counterexamples):
        if found.code not in settings.ignore:
            findings.append(Finding(found.span, found.code, f"{found.message}\n{found.doctest}"))
    diagnostics = list(map(partial(_as_json, document.positions), findings))
    server.notify_in_json(
        types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS,
        {"uri": document.uri, "version": document.version, "diagnostics": diagnostics},
    )


def _as_json(positions: Positions, finding: Finding) -> dict[str, object]:
    start, end = map(positions.as_json, finding.span)
    return {
        "range": {"start": start, "end": end},
        "severity": finding.severity,
        "code": finding.code,
        "source": SOURCE,
        "message": finding.message,
    }


def _clear(server: SliceServer, document: Document) -> None:
    server.text_document_publish_diagnostics(
        types.PublishDiagnosticsParams(uri=document.uri, diagnostics=[])
    )
