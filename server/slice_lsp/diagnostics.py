"""Publish the engine's findings, and the examples that failed."""

import asyncio
from functools import partial

from lsprotocol import types

from slice_engine.findings import Finding, failing_examples, find_all
from slice_lsp.documents import Document
from slice_lsp.server import SliceServer

SOURCE = "slice"
_BURST_SECONDS = 0.005  # Long enough for queued keystrokes to arrive, so they cost one analysis.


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
    findings = find_all(module, settings)
    for function in module.documented if document.results else ():
        findings += failing_examples(
            module, function, document.results.get(function.span.start, ()), settings
        )
    server.text_document_publish_diagnostics(
        types.PublishDiagnosticsParams(
            uri=document.uri,
            version=document.version,
            diagnostics=[to_diagnostic(document, finding) for finding in findings],
        )
    )


def to_diagnostic(document: Document, finding: Finding) -> types.Diagnostic:
    return types.Diagnostic(
        range=document.positions.range(finding.span),
        severity=types.DiagnosticSeverity(finding.severity.value),
        code=finding.code.value,
        source=SOURCE,
        message=finding.message,
    )


def _clear(server: SliceServer, document: Document) -> None:
    server.text_document_publish_diagnostics(
        types.PublishDiagnosticsParams(uri=document.uri, diagnostics=[])
    )
