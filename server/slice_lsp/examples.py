"""Run examples from a lens, an action or a save, and show how they fared while that still holds."""

import math
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lsprotocol import types

from slice_engine.actions.examples.listings import Listing, listings_of
from slice_engine.base.errors import SliceError
from slice_engine.base.wording import counted, one_line
from slice_lsp.documents import Buffer, Document, Imported
from slice_lsp.probe import probe_lenses
from slice_lsp.server import Reply, SliceServer
from slice_lsp.targets import RUN_EXAMPLES, command_at, locate, require_trust, resolve, snapshot

if TYPE_CHECKING:
    from slice_engine.actions.examples.report import DocstringResult, ModuleResult


def register(server: SliceServer) -> None:
    server.feature(types.TEXT_DOCUMENT_CODE_LENS)(code_lens)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(did_save)
    server.add_command(RUN_EXAMPLES, run_examples)
    server.on_change.append(partial(_drop_stale_results, server))


def code_lens(ls: SliceServer, params: types.CodeLensParams) -> list[types.CodeLens]:
    document = ls.documents.get(params.text_document.uri)
    if not (document and ls.is_trusted):
        return []
    _drop_stale_results(ls)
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
    result = buffer.results.get(listing.anchor.start)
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
    _drop_stale_results(ls)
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
    revision, start = buffer.revision, time.monotonic()
    job = snapshot(server, document), [buffer.listings.index(it) for it in listings]
    buffer.running += names
    server.refresh_lenses()
    try:
        result: ModuleResult = await server.quick_lane.run(
            "run_examples", *job, idle_seconds=server.configuration.idle_seconds
        )
        for note in result.notes:
            server.log(f"{buffer.path or buffer.uri}: {note}")
        if buffer.revision == revision:
            buffer.results.update((it.anchor.start, it) for it in result.docstrings)
            for path in set(result.files) - {buffer.path}:
                buffer.imported.setdefault(path, Imported(start, _modified_at(path)))
            server.changed(buffer)
        return result.docstrings
    finally:
        for name in names:
            buffer.running.remove(name)
        server.refresh_lenses()


def _drop_stale_results(server: SliceServer, _: Buffer | None = None) -> None:
    """An edit clears a buffer's own results. This sees to the other files that they ran."""
    buffers = server.project.buffers.values()
    edited_at = {it.path: it.edited_at for it in buffers}
    for buffer in buffers:
        if any(
            edited_at.get(path, -math.inf) > it.run_at or _modified_at(path) != it.modified_at
            for path, it in buffer.imported.items()
        ):
            buffer.forget_runs()
            server.changed(buffer)
            server.refresh_lenses()


def _modified_at(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None
