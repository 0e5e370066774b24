"""Run a buffer's code, and keep the results until that code or its settings change."""

from functools import partial
from pathlib import Path
from typing import TypeVar

from slice_engine.syntax.function import Function
from slice_engine.workspace.disk_reads import stamp_of
from slice_lsp.commands.support.arguments import snapshot
from slice_lsp.server import SliceServer
from slice_lsp.state.documents import Buffer, OpenDocument, RunResults

_Result = TypeVar("_Result")


def register(server: SliceServer) -> None:
    server.on_change.append(partial(drop_stale_results, server))


async def run_code(
    server: SliceServer,
    method: str,
    document: OpenDocument,
    function: Function | None,
    *more: object,
) -> tuple[_Result, RunResults]:
    """Return a job's result, and where to store it. If it is already stale, that store is a throwaway."""
    buffer = document.buffer
    version, edits = _version(server, buffer), _last_edits(server)
    result, stamps = await server.run_quickly(method, snapshot(server, document, function), *more)
    drop_stale_results(server)
    imported: dict[Path, object] = {path: (stamps[path], edits.get(path)) for path in stamps}
    results = RunResults(version=version, imported=imported)
    if _is_stale(server, buffer, results):
        return result, results
    buffer.run_results.version = version
    buffer.run_results.imported |= imported
    return result, buffer.run_results


def drop_stale_results(server: SliceServer, _: Buffer | None = None) -> None:
    for buffer in server.project.buffers.values():
        if buffer.run_results.version and _is_stale(server, buffer, buffer.run_results):
            buffer.run_results = RunResults()
            server.changed(buffer)
            server.refresh_lenses()  # An editor asks again only for the cell or file being edited.


def _is_stale(server: SliceServer, buffer: Buffer, results: RunResults) -> bool:
    edits = _last_edits(server)
    return results.version != _version(server, buffer) or any(
        state != (stamp_of(path), edits.get(path)) for path, state in results.imported.items()
    )


def _version(server: SliceServer, buffer: Buffer) -> object:
    return buffer.revision, server.configuration.settings_for(buffer.path)


def _last_edits(server: SliceServer) -> dict[Path, float]:
    edited = (buffer for buffer in server.project.buffers.values() if buffer.edited_at)
    return {buffer.path.resolve(): buffer.edited_at for buffer in edited if buffer.path}
