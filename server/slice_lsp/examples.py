"""Run examples from a lens, an action or a save, and show how they fared while that still holds."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from lsprotocol import types

from slice_engine.actions.examples.listings import Listing, listings_of
from slice_engine.base.errors import SliceError
from slice_engine.base.wording import counted, one_line
from slice_lsp.documents import Buffer, Document
from slice_lsp.probe import probe_lenses
from slice_lsp.runs import Run, drop_stale_verdicts, run_code
from slice_lsp.server import Reply, SliceServer
from slice_lsp.targets import RUN_EXAMPLES, command_at, locate, require_trust, resolve

if TYPE_CHECKING:
    from slice_engine.actions.examples.report import DocstringResult, ModuleResult


def register(server: SliceServer) -> None:
    server.feature(types.TEXT_DOCUMENT_CODE_LENS)(code_lens)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(did_save)
    server.add_command(RUN_EXAMPLES, run_examples)


def code_lens(ls: SliceServer, params: types.CodeLensParams) -> list[types.CodeLens]:
    document = ls.documents.get(params.text_document.uri)
    if not (document and ls.is_trusted):
        return []
    drop_stale_verdicts(ls)
    buffer, lenses = document.buffer, []
    for listing in buffer.listings:
        if listing.count and buffer.document_at(listing.anchor.start) is document:
            title = _title(listing, buffer)
            command = command_at(title, RUN_EXAMPLES, document, listing.anchor.start, listing.name)
            lenses.append(
                types.CodeLens(range=document.positions.range(listing.anchor), command=command)
            )
    return lenses + probe_lenses(document)


def _title(listing: Listing, buffer: Buffer) -> str:
    examples = counted(listing.count, "example")
    if listing.name in buffer.running:
        return f"Running {examples}..."
    result = buffer.verdicts.examples.get(listing.anchor.start)
    return one_line(result.verdict, 60) if result else f"Run {examples}"


async def run_examples(ls: SliceServer, *arguments: Any) -> Reply:
    try:
        require_trust(ls)
        document, name, listings = _meant(ls, arguments)
        results = await _run(ls, document, listings)
        if errors := [it.error for it in results if it.error]:
            raise SliceError(errors[0])
    except SliceError as error:
        ls.complain(error)
        return {"error": str(error)}
    failures = [failure for it in results for failure in it.failures]
    summary = "; ".join(f"{it.name}: {it.verdict}" for it in results) or f"{name}: no examples"
    ls.log("\n".join([summary, *(f">>> {it.source}\n{it.report}" for it in failures)]))
    if not (results and (ls.has_own_interface or ls.has_own_progress)):  # Our extension has lenses.
        ls.tell(summary, types.MessageType.Warning if failures else types.MessageType.Info)
    return {
        "passed": sum(len(it.examples) for it in results) - len(failures),
        "failed": len(failures),
    }


def _meant(server: SliceServer, arguments: tuple[Any, ...]) -> tuple[Document, str, list[Listing]]:
    """Find the docstring of a class or a module, or else those that speak for a function."""
    document, offset, name = locate(server, arguments)
    listings = document.buffer.listings
    if not (name and document.module.named(name)):
        here = [it for it in listings if it.anchor.start <= offset <= it.span.end]
        if meant := [it for it in listings if it.name == name] if name else here[-1:]:
            return document, meant[0].name, meant
    _, function = resolve(server, arguments)
    return document, function.qualified_name, listings_of(function, listings)


async def did_save(ls: SliceServer, params: types.DidSaveTextDocumentParams) -> None:
    drop_stale_verdicts(ls)
    document = ls.documents.get(params.text_document.uri)
    if not (document and ls.is_trusted and ls.configuration.runs_on_save):
        return
    written = [it for it in document.buffer.listings if not (it.function and it.function.is_stub)]
    try:
        await _run(ls, document, written)
    except SliceError as error:
        ls.warn(str(error))


async def _run(
    server: SliceServer, document: Document, listings: Sequence[Listing]
) -> Sequence["DocstringResult"]:
    if not listings:
        return ()
    buffer, names = document.buffer, [it.name for it in listings]
    indexes = [buffer.listings.index(listing) for listing in listings]
    buffer.running += names
    server.refresh_lenses()
    try:
        run: Run[ModuleResult] = await run_code(server, "run_examples", document, None, indexes)
        result, verdicts = run
        for note in result.notes:
            server.log(f"{buffer.path or buffer.uri}: {note}")
        verdicts.examples.update((it.anchor.start, it) for it in result.docstrings)
        server.changed(buffer)
        return result.docstrings
    finally:
        for name in names:
            buffer.running.remove(name)
        server.refresh_lenses()
