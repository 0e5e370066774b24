"""Run a function's examples from a lens, an action or a save, and show how they fared."""

from typing import Any

from lsprotocol import types

from slice_engine.actions.results import ExampleResult
from slice_engine.base.errors import SliceError
from slice_engine.base.wording import counted, one_line
from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.function import Function
from slice_lsp.documents import Document
from slice_lsp.probe import probe_lenses
from slice_lsp.server import SliceServer
from slice_lsp.targets import RUN_EXAMPLES, command_for, require_trust, resolve, snapshot


def register(server: SliceServer) -> None:
    server.feature(types.TEXT_DOCUMENT_CODE_LENS)(code_lens)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(did_save)
    server.add_command(RUN_EXAMPLES, run_examples)


def code_lens(ls: SliceServer, params: types.CodeLensParams) -> list[types.CodeLens]:
    document = ls.documents.get(params.text_document.uri)
    if not (document and ls.is_trusted):
        return []
    lenses = []
    for function in _with_examples(document):
        results = document.buffer.results.get(function.span.start)
        title = (
            _verdict(results)
            if results
            else f"Run {counted(specify(function).example_count, 'example')}"
        )
        command = command_for(title, RUN_EXAMPLES, document, function)
        lenses.append(
            types.CodeLens(range=document.positions.range(function.name_span), command=command)
        )
    return lenses + probe_lenses(document)


async def run_examples(ls: SliceServer, *arguments: Any) -> dict[str, object]:
    try:
        require_trust(ls)
        document, function = resolve(ls, arguments)
        results = await _run(ls, document, function)
    except SliceError as error:
        ls.complain(error)
        return {"error": str(error)}
    failures = [result for result in results if not result.passed]
    summary = f"{function.qualified_name}: {_verdict(results) if results else 'no examples'}"
    ls.log(
        "\n".join([summary, *(f"  {one_line(it.source, 100)}: {it.failure}" for it in failures)])
    )
    text_document = ls.client_capabilities.text_document
    if not (results and text_document and text_document.code_lens and ls.has_own_progress):
        ls.tell(summary, types.MessageType.Warning if failures else types.MessageType.Info)
    return {"passed": len(results) - len(failures), "failed": len(failures)}


async def did_save(ls: SliceServer, params: types.DidSaveTextDocumentParams) -> None:
    document = ls.documents.get(params.text_document.uri)
    if not (document and ls.is_trusted and ls.configuration.runs_on_save):
        return
    revision = document.buffer.revision
    try:
        for function in _with_examples(document):
            if document.buffer.revision == revision and not function.is_stub:
                await _run(ls, document, function)
    except SliceError as error:
        ls.warn(str(error))


async def _run(
    server: SliceServer, document: Document, function: Function
) -> tuple[ExampleResult, ...]:
    revision, job = document.buffer.revision, snapshot(server, document, function)
    results: tuple[ExampleResult, ...] = await server.quick_lane.run(
        "run_examples", job, idle_seconds=server.configuration.idle_seconds
    )
    if document.buffer.revision == revision:
        document.buffer.results[function.span.start] = results
        server.changed(document.buffer)
        server.refresh_lenses()
    return results


def _with_examples(document: Document) -> list[Function]:
    return [function for function in document.documented if specify(function).example_count]


def _verdict(results: tuple[ExampleResult, ...]) -> str:
    failed = sum(not result.passed for result in results)
    return f"{failed} of {len(results)} failed" if failed else f"{len(results)} passed"
