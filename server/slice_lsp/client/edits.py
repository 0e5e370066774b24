"""Apply an edit to a document as it now is."""

from collections.abc import Callable, Iterable

from lsprotocol import types

from slice_engine.base.errors import SliceError
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Edit
from slice_lsp.server import SliceServer
from slice_lsp.state.documents import Buffer


async def apply_edits(
    server: SliceServer, uri: str, label: str, edits_for: Callable[[Module], Iterable[Edit]]
) -> None:
    if document := server.documents.get(uri):
        await document.buffer.pause_in_typing()
    if not (document := server.documents.get(uri)):
        raise SliceError("the document was closed meanwhile, so nothing was applied")
    # Nothing is awaited between reading the text and sending the edit, so the edit is current.
    buffer, revision = document.buffer, document.buffer.revision
    edit = workspace_edit(server, buffer, edits_for(buffer.module))
    answer = await server.workspace_apply_edit_async(
        types.ApplyWorkspaceEditParams(edit=edit, label=f"slice: {label}")
    )
    if not answer.applied and buffer.revision != revision:
        await apply_edits(server, uri, label, edits_for)  # The user typed meanwhile, so try again.
    elif not answer.applied:
        reason = answer.failure_reason or "no reason given"
        raise SliceError(f"the editor refused the edit ({reason})")


def workspace_edit(
    server: SliceServer, buffer: Buffer, edits: Iterable[Edit]
) -> types.WorkspaceEdit:
    shares = buffer.text_edits(edits).items()
    workspace = server.client_capabilities.workspace
    if not (workspace and workspace.workspace_edit and workspace.workspace_edit.document_changes):
        return types.WorkspaceEdit(changes={document.uri: share for document, share in shares})
    changes = []
    for document, share in shares:
        versioned = types.OptionalVersionedTextDocumentIdentifier(
            uri=document.uri, version=document.version
        )
        changes.append(types.TextDocumentEdit(text_document=versioned, edits=share))
    return types.WorkspaceEdit(document_changes=changes)
