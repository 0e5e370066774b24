"""The lenses that run a docstring's examples or probe a function, and then show the result."""

from collections.abc import Iterator

from lsprotocol import types

from slice_engine.actions.probe.candidates import is_worth_offering
from slice_engine.base.wording import counted, one_line
from slice_lsp.commands.support.arguments import PROBE, RUN_EXAMPLES, command_at, command_for
from slice_lsp.commands.support.run_results import drop_stale_results
from slice_lsp.server import SliceServer
from slice_lsp.state.documents import OpenDocument


def register(server: SliceServer) -> None:
    server.feature(types.TEXT_DOCUMENT_CODE_LENS)(code_lens)


def code_lens(ls: SliceServer, params: types.CodeLensParams) -> list[types.CodeLens]:
    document = ls.documents.get(params.text_document.uri)
    if not (document and ls.is_trusted):
        return []
    drop_stale_results(ls)
    return [*_example_lenses(document), *_probe_lenses(document)]


def _example_lenses(document: OpenDocument) -> Iterator[types.CodeLens]:
    buffer = document.buffer
    for docstring in buffer.docstrings:
        if docstring.count and buffer.document_at(docstring.anchor.start) is document:
            examples = counted(docstring.count, "example")
            if docstring.name in buffer.running:
                title = f"Running {examples}..."
            elif result := buffer.run_results.examples.get(docstring.anchor.start):
                title = one_line(result.verdict, 60)
            else:
                title = f"Run {examples}"
            command = command_at(
                title, RUN_EXAMPLES, document, docstring.anchor.start, docstring.name
            )
            yield types.CodeLens(range=document.positions.range(docstring.anchor), command=command)


def _probe_lenses(document: OpenDocument) -> Iterator[types.CodeLens]:
    for function in filter(is_worth_offering, document.documented):
        report = document.buffer.run_results.probes.get(function.span.start)
        title = f"Probe: {report.summary}" if report else "Probe"
        command = command_for(title, PROBE, document, function)
        yield types.CodeLens(range=document.positions.range(function.name_span), command=command)
