"""What the editor has open: documents, and the file or notebook that each is a part of."""

import asyncio
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from lsprotocol import types
from pygls.uris import to_fs_path

from slice_engine.actions.examples.docstrings import ExampleDocstring, example_docstrings
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.notebook import Notebook
from slice_engine.syntax.text import Edit, Lines, apply_edits
from slice_lsp.state.positions import Positions

if TYPE_CHECKING:
    from slice_engine.actions.examples.report import DocstringResult
    from slice_engine.actions.probe.report import ProbeReport

_PAUSE_SECONDS = 0.3  # Neovim sends changes at most every 150 ms.
_LONGEST_WAIT_SECONDS = 5


def path_of(uri: str) -> Path | None:
    file = to_fs_path(uri)
    return Path(file) if file else None


@dataclass
class RunResults:
    """The results of a buffer's examples and probes, with the state of the code that they ran."""

    examples: "dict[int, DocstringResult]" = field(default_factory=dict)
    """By the offset of the docstring's anchor."""
    probes: "dict[int, ProbeReport]" = field(default_factory=dict)
    """By the offset of the function."""
    version: object = None
    """The buffer's revision and its settings, as they were for the runs."""
    imported: dict[Path, object] = field(default_factory=dict)
    """The state of each other file that they may have run."""


class Buffer:
    """One module as the engine sees it. A file is one document, and a notebook one for each cell."""

    def __init__(self, uri: str, is_notebook: bool, folder: Path | None) -> None:
        """A text with no file is given a path in `folder`, so that it can import from there."""
        self.uri = uri
        self.is_notebook = is_notebook
        self.path = path_of(uri)
        self.has_file = bool(self.path)
        if folder and not self.path:
            # This name cannot be imported, so it shadows no module.
            self.path = folder / f"{Path(unquote(urlsplit(uri).path)).stem} (unsaved)"
        self.order: list[str] = []
        """The address of each cell, also of those that are not Python."""
        self.documents: list[OpenDocument] = []
        self.run_results = RunResults()
        self.running: list[str] = []
        """The names of the docstrings whose examples are under way."""
        self.revision = 0
        self._listed: tuple[int, list[ExampleDocstring]] | None = None
        self.edited_at = 0.0
        self._parsed: tuple[int, Module, Notebook | None] | None = None

    @property
    def is_importable(self) -> bool:
        return bool(self.has_file and self.path and self.path.suffix == ".py")

    @property
    def module(self) -> Module:
        return self._parse()[0]

    @property
    def docstrings(self) -> list[ExampleDocstring]:
        if not self._listed or self._listed[0] != self.revision:
            self._listed = self.revision, example_docstrings(self.module)
        return self._listed[1]

    def origin_of(self, document: "OpenDocument") -> int:
        """Return where a document's text begins in the module's."""
        notebook = self._parse()[1]
        return notebook.from_cell(self.order.index(document.uri), 0) if notebook else 0

    def document_at(self, offset: int) -> "OpenDocument":
        notebook = self._parse()[1]
        return self._cell(notebook.to_cell(offset)[0]) if notebook else self.documents[0]

    def text_edits(self, edits: Iterable[Edit]) -> dict["OpenDocument", list[types.TextEdit]]:
        """Turn edits of the module into edits of the documents that they change."""
        notebook = self._parse()[1]
        by_cell = notebook.cell_edits(edits).items() if notebook else ()
        shares = {self._cell(index): [edit] for index, edit in by_cell}
        return {
            document: [
                types.TextEdit(
                    range=document.own_positions.range(change.span), new_text=change.text
                )
                for change in share
            ]
            for document, share in (shares if notebook else {self.documents[0]: [*edits]}).items()
        }

    def touch(self, is_typed: bool = False) -> None:
        self.revision += 1
        self.edited_at = time.monotonic() if is_typed else self.edited_at

    async def pause_in_typing(self) -> None:
        """Wait until the editor has surely sent every keystroke, or for a few seconds at most."""
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        while (left := min(self.edited_at + _PAUSE_SECONDS, deadline) - time.monotonic()) > 0:
            await asyncio.sleep(left)

    def _cell(self, index: int) -> "OpenDocument":
        return next(document for document in self.documents if document.uri == self.order[index])

    def _parse(self) -> tuple[Module, Notebook | None]:
        if not self._parsed or self._parsed[0] != self.revision:
            texts = {document.uri: document.text for document in self.documents}
            cells = [texts.get(uri, "") for uri in self.order]
            notebook = Notebook(cells) if self.is_notebook else None
            text = notebook.text if notebook else self.documents[0].text
            previous = self._parsed[1] if self._parsed else None
            self._parsed = self.revision, Module(text, self.path, previous), notebook
        return self._parsed[1:]


class OpenDocument:
    def __init__(self, item: types.TextDocumentItem, encoding: str, buffer: Buffer) -> None:
        self.uri = item.uri
        self.version = item.version
        self.text = item.text
        self.buffer = buffer
        self.encoding = encoding
        self._lines: Lines | None = None

    @property
    def path(self) -> Path | None:
        return self.buffer.path

    @property
    def module(self) -> Module:
        return self.buffer.module

    @property
    def documented(self) -> list[Function]:
        """The documented functions of the module that stand in this document."""
        functions = self.module.documented
        return [
            function
            for function in functions
            if self.buffer.document_at(function.span.start) is self
        ]

    @property
    def positions(self) -> Positions:
        """For offsets of the module."""
        return Positions(self._measured, self.encoding, self.buffer.origin_of(self))

    @property
    def own_positions(self) -> Positions:
        return Positions(self._measured, self.encoding)

    def edit(self, changes: Iterable[types.TextDocumentContentChangeEvent], version: int) -> None:
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                span = self.own_positions.span(change.range)
                self.text = apply_edits(self.text, [Edit(span, change.text)])
            else:
                self.text = change.text
        self.version = version
        self.buffer.touch(is_typed=True)

    @property
    def _measured(self) -> Lines:
        if not self._lines or self._lines.text is not self.text:
            self._lines = Lines(self.text)
        return self._lines
