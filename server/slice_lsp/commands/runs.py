"""Run a buffer's code, and keep the verdict for as long as nothing that it rests on changes."""

from functools import partial
from pathlib import Path
from typing import TypeVar

from slice_engine.syntax.function import Function
from slice_engine.workspace.disk_reads import stamp_of
from slice_lsp.commands.targets import snapshot
from slice_lsp.server import SliceServer
from slice_lsp.state.documents import Buffer, Document, Verdicts

_Result = TypeVar("_Result")


def register(server: SliceServer) -> None:
    server.on_change.append(partial(drop_stale_verdicts, server))


async def run_code(
    server: SliceServer, method: str, document: Document, function: Function | None, *more: object
) -> tuple[_Result, Verdicts]:
    """Return a job's result, and where to note it. A stale result gets verdicts that nobody reads."""
    buffer = document.buffer
    basis, edits = _basis(server, buffer), _last_edits(server)
    result, stamps = await server.run_quickly(method, snapshot(server, document, function), *more)
    drop_stale_verdicts(server)
    imported: dict[Path, object] = {path: (stamps[path], edits.get(path)) for path in stamps}
    verdicts = Verdicts(basis=basis, imported=imported)
    if _is_stale(server, buffer, verdicts):
        return result, verdicts
    buffer.verdicts.basis = basis
    buffer.verdicts.imported |= imported
    return result, buffer.verdicts


def drop_stale_verdicts(server: SliceServer, _: Buffer | None = None) -> None:
    for buffer in server.project.buffers.values():
        if buffer.verdicts.basis and _is_stale(server, buffer, buffer.verdicts):
            buffer.verdicts = Verdicts()
            server.changed(buffer)
            server.refresh_lenses()  # An editor asks again only for the cell or file being edited.


def _is_stale(server: SliceServer, buffer: Buffer, verdicts: Verdicts) -> bool:
    edits = _last_edits(server)
    return verdicts.basis != _basis(server, buffer) or any(
        state != (stamp_of(path), edits.get(path)) for path, state in verdicts.imported.items()
    )


def _basis(server: SliceServer, buffer: Buffer) -> object:
    return buffer.revision, server.configuration.settings_for(buffer.path)


def _last_edits(server: SliceServer) -> dict[Path, float]:
    edited = (buffer for buffer in server.project.buffers.values() if buffer.edited_at)
    return {buffer.path.resolve(): buffer.edited_at for buffer in edited if buffer.path}
