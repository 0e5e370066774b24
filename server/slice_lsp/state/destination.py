"""Follow the function that a job will change, while its file is renamed or saved elsewhere."""

from collections.abc import Mapping

from slice_engine.base.errors import SliceError
from slice_engine.syntax.change import Change
from slice_engine.syntax.function import Function
from slice_lsp.state.documents import OpenDocument, path_of


class Destination:
    def __init__(
        self, document: OpenDocument, function: Function, documents: Mapping[str, OpenDocument]
    ) -> None:
        """`documents` is the server's own table, which changes as documents open and close."""
        self.uri = document.uri
        self.is_renamed = False
        self._path = document.path
        self._unchanged = Change.of(document.module, function, function.text)
        self._documents = documents
        self._open_at_start = set(documents)

    def rename(self, old_uri: str, new_uri: str) -> None:
        """Follow the rename of a file or a folder."""
        if f"{self.uri}/".startswith(f"{old_uri}/"):
            self.uri, self.is_renamed = new_uri + self.uri.removeprefix(old_uri), True
            self._path = path_of(self.uri)

    def document(self) -> OpenDocument | None:
        """Return the open document that has the function now."""
        # No editor announces that an untitled file was saved, and some announce no rename.
        if self.uri not in self._documents and not (self._path and self._path.exists()):
            opened = (doc for uri, doc in self._documents.items() if uri not in self._open_at_start)
            match [document for document in opened if self._function_in(document)]:
                case [successor]:
                    self.uri, self._path = successor.uri, successor.path
        return self._documents.get(self.uri)

    def is_at(self, document: OpenDocument, function: Function) -> bool:
        return self.document() is document and self._function_in(document) is function

    def _function_in(self, document: OpenDocument) -> Function | None:
        try:
            function = self._unchanged.find(document.module)
        except SliceError:
            return None
        return function if document.buffer.document_at(function.span.start) is document else None
