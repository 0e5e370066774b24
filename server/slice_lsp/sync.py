"""Keep our copy of each document and notebook cell in step with the editor's."""

from collections.abc import Iterable

from lsprotocol import types

from slice_engine.base.limits import LARGEST_FILE, TOO_LARGE
from slice_lsp.documents import Document
from slice_lsp.server import SliceServer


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
    _open(ls, [params.text_document])


def did_change(ls: SliceServer, params: types.DidChangeTextDocumentParams) -> None:
    _change(ls, params.text_document, params.content_changes)


def did_close(ls: SliceServer, params: types.DidCloseTextDocumentParams) -> None:
    _close(ls, [params.text_document])


def did_open_notebook(ls: SliceServer, params: types.DidOpenNotebookDocumentParams) -> None:
    notebook = params.notebook_document
    ls.notebooks[notebook.uri] = [cell.document for cell in notebook.cells]
    _open(ls, params.cell_text_documents, notebook.uri)


def did_change_notebook(ls: SliceServer, params: types.DidChangeNotebookDocumentParams) -> None:
    uri, cells = params.notebook_document.uri, params.change.cells
    if cells and (structure := cells.structure):
        splice = structure.array
        replaced = slice(splice.start, splice.start + splice.delete_count)
        ls.notebooks.setdefault(uri, [])[replaced] = [cell.document for cell in splice.cells or ()]
        _close(ls, structure.did_close or ())
        _open(ls, structure.did_open or (), uri)
    for content in (cells and cells.text_content) or ():
        _change(ls, content.document, content.changes)


def did_close_notebook(ls: SliceServer, params: types.DidCloseNotebookDocumentParams) -> None:
    ls.notebooks.pop(params.notebook_document.uri, None)
    _close(ls, params.cell_text_documents)


def _open(
    ls: SliceServer, items: Iterable[types.TextDocumentItem], notebook: str | None = None
) -> None:
    encoding = ls.workspace.position_encoding or "utf-16"
    for item in items:
        ls.documents[item.uri] = Document(item, getattr(encoding, "value", encoding), notebook)
        ls.changed(ls.documents[item.uri])
        if len(item.text) > LARGEST_FILE:
            ls.warn(TOO_LARGE)


def _change(
    ls: SliceServer,
    identifier: types.VersionedTextDocumentIdentifier,
    changes: Iterable[types.TextDocumentContentChangeEvent],
) -> None:
    if document := ls.documents.get(identifier.uri):
        document.edit(changes, identifier.version)
        ls.changed(document)


def _close(ls: SliceServer, identifiers: Iterable[types.TextDocumentIdentifier]) -> None:
    for identifier in identifiers:
        if document := ls.documents.pop(identifier.uri, None):
            for listener in ls.on_close:
                listener(document)
