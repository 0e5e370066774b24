"""`slice.runExamples`: run examples from a lens, an action or a save, and show their results."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from lsprotocol import types

from slice_engine.actions.examples.docstrings import ExampleDocstring, docstrings_of
from slice_engine.base.errors import SliceError
from slice_lsp.commands.support.arguments import RUN_EXAMPLES, locate, require_trust, resolve
from slice_lsp.commands.support.run_results import drop_stale_results, run_code
from slice_lsp.server import Reply, SliceServer
from slice_lsp.state.documents import OpenDocument

if TYPE_CHECKING:
    from slice_engine.actions.examples.report import DocstringResult, ModuleResult


def register(server: SliceServer) -> None:
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(did_save)
    server.add_command(RUN_EXAMPLES, run_examples)


async def run_examples(ls: SliceServer, *arguments: Any) -> Reply:
    require_trust(ls)
    document, name, docstrings = _meant(ls, arguments)
    results = await _run(ls, document, docstrings)
    if errors := [result.error for result in results if result.error]:
        raise SliceError(errors[0])
    failures = [failure for result in results for failure in result.failures]
    summary = (
        "; ".join(f"{result.name}: {result.verdict}" for result in results)
        or f"{name}: no examples"
    )
    ls.log(
        "\n".join([summary, *(f">>> {failure.source}\n{failure.report}" for failure in failures)])
    )
    if not (results and ls.has_own_interface):  # Our extension shows it in the lens.
        ls.tell(summary, types.MessageType.Warning if failures else types.MessageType.Info)
    return {
        "passed": sum(len(result.examples) for result in results) - len(failures),
        "failed": len(failures),
    }


def _meant(
    server: SliceServer, arguments: tuple[Any, ...]
) -> tuple[OpenDocument, str, list[ExampleDocstring]]:
    """Find the docstring at the cursor: a class's or a module's, or else those of a function."""
    document, offset, name = locate(server, arguments)
    docstrings = document.buffer.docstrings
    if not (name and document.module.named(name)):
        here = [
            docstring
            for docstring in docstrings
            if docstring.anchor.start <= offset <= docstring.span.end
        ]
        if (
            meant := [docstring for docstring in docstrings if docstring.name == name]
            if name
            else here[-1:]
        ):
            return document, meant[0].name, meant
    _, function = resolve(server, arguments)
    return document, function.qualified_name, docstrings_of(function, docstrings)


async def did_save(ls: SliceServer, params: types.DidSaveTextDocumentParams) -> None:
    drop_stale_results(ls)
    document = ls.documents.get(params.text_document.uri)
    if not (document and ls.is_trusted and ls.configuration.runs_on_save):
        return
    written = [
        docstring
        for docstring in document.buffer.docstrings
        if not (docstring.function and docstring.function.is_stub)
    ]
    try:
        await _run(ls, document, written)
    except SliceError as error:
        ls.warn(str(error))


async def _run(
    server: SliceServer, document: OpenDocument, docstrings: Sequence[ExampleDocstring]
) -> Sequence["DocstringResult"]:
    if not docstrings:
        return ()
    buffer, names = document.buffer, [docstring.name for docstring in docstrings]
    indexes = [buffer.docstrings.index(docstring) for docstring in docstrings]
    buffer.running += names
    server.refresh_lenses()
    try:
        result: ModuleResult
        result, results = await run_code(server, "run_examples", document, None, indexes)
        for note in result.notes:
            server.log(f"{buffer.path or buffer.uri}: {note}")
        results.examples.update(
            (docstring.anchor.start, docstring) for docstring in result.docstrings
        )
        server.changed(buffer)
        return result.docstrings
    finally:
        for name in names:
            buffer.running.remove(name)
        server.refresh_lenses()
