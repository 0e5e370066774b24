"""Keep our copy of each document and notebook cell in step with the editor's."""

from collections.abc import Iterable

from lsprotocol import types

from slice_engine.base.limits import LARGEST_FILE, TOO_LARGE
from slice_lsp.server import SliceServer
from slice_lsp.state.documents import Buffer, OpenDocument


def register(server: SliceServer) -> None:
    handlers = {
        types.TEXT_DOCUMENT_DID_OPEN: did_open,
        types.TEXT_DOCUMENT_DID_CHANGE: did_change,
        types.TEXT_DOCUMENT_DID_CLOSE: did_close,
        types.NOTEBOOK_DOCUMENT_DID_OPEN: did_open_notebook,
        types.NOTEBOOK_DOCUMENT_DID_CHANGE: did_change_notebook,
        types.NOTEBOOK_DOCUMENT_DID_CLOSE: did_close_notebook,
    }
    for method, handler in handlers.items():
        # pygls would keep a copy of its own, which breaks lines at form feeds and so goes wrong.
        del server.protocol.fm.builtin_features[method]
        server.feature(method)(handler)  # type: ignore[type-var]


def did_open(ls: SliceServer, params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    _arrange(ls, _new_buffer(ls, item.uri, is_notebook=False), [item.uri], [item])


def did_change(ls: SliceServer, params: types.DidChangeTextDocumentParams) -> None:
    _change(ls, params.text_document, params.content_changes)


def did_close(ls: SliceServer, params: types.DidCloseTextDocumentParams) -> None:
    _close(ls, params.text_document.uri)


def did_open_notebook(ls: SliceServer, params: types.DidOpenNotebookDocumentParams) -> None:
    notebook = params.notebook_document
    buffer = _new_buffer(ls, notebook.uri, is_notebook=True)
    _arrange(ls, buffer, [cell.document for cell in notebook.cells], params.cell_text_documents)


def did_change_notebook(ls: SliceServer, params: types.DidChangeNotebookDocumentParams) -> None:
    buffer, cells = ls.project.buffers.get(params.notebook_document.uri), params.change.cells
    if buffer and cells and (structure := cells.structure):
        splice, order = structure.array, list(buffer.order)
        replaced = slice(splice.start, splice.start + splice.delete_count)
        order[replaced] = [cell.document for cell in splice.cells or ()]
        _arrange(ls, buffer, order, structure.did_open or ())
    for content in (cells and cells.text_content) or ():
        _change(ls, content.document, content.changes)


def did_close_notebook(ls: SliceServer, params: types.DidCloseNotebookDocumentParams) -> None:
    _close(ls, params.notebook_document.uri)


def _new_buffer(ls: SliceServer, uri: str, is_notebook: bool) -> Buffer:
    _close(ls, uri)
    ls.project.workspace.refresh()
    folder = next(iter(ls.project.workspace.folders), None)
    ls.project.open(buffer := Buffer(uri, is_notebook, folder))
    return buffer


def _arrange(
    ls: SliceServer, buffer: Buffer, order: list[str], opened: Iterable[types.TextDocumentItem]
) -> None:
    """Give a buffer these documents, in this order."""
    _drop(ls, [document for document in buffer.documents if document.uri not in order])
    for item in opened:
        if buffer.is_notebook and item.language_id != types.LanguageKind.Python:
            continue
        ls.documents[item.uri] = OpenDocument(item, ls.encoding, buffer)
        if len(item.text) > LARGEST_FILE:
            ls.warn(TOO_LARGE)
    buffer.order = order
    buffer.documents = [ls.documents[uri] for uri in order if uri in ls.documents]
    buffer.touch()
    ls.changed(buffer)


def _change(
    ls: SliceServer,
    identifier: types.VersionedTextDocumentIdentifier,
    changes: Iterable[types.TextDocumentContentChangeEvent],
) -> None:
    if document := ls.documents.get(identifier.uri):
        document.edit(changes, identifier.version)
        ls.changed(document.buffer)


def _close(ls: SliceServer, uri: str) -> None:
    if buffer := ls.project.buffers.get(uri):
        _drop(ls, buffer.documents)
        ls.project.close(buffer)
        ls.changed(None)


def _drop(ls: SliceServer, documents: Iterable[OpenDocument]) -> None:
    for document in documents:
        ls.documents.pop(document.uri, None)
        for listener in ls.on_close:
            listener(document)
