"""An open document: its text, its parse, and the results of its examples."""

import asyncio
import math
import time
from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from slice_engine.actions.probe.report import Report
from slice_engine.actions.results import ExampleResult
from slice_engine.checks.analysis import Analysis
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Edit, Lines, apply_edits
from slice_lsp.positions import Positions

_PAUSE_SECONDS = 0.3  # Neovim sends changes at most every 150 ms.
_LONGEST_WAIT_SECONDS = 5


class Document:
    def __init__(
        self, item: types.TextDocumentItem, encoding: str, notebook: str | None = None
    ) -> None:
        self.uri = item.uri
        self.version = item.version
        self.text = item.text
        self.notebook = notebook
        file = to_fs_path(notebook or item.uri)
        self.path = Path(file) if file else None
        self.results: dict[int, tuple[ExampleResult, ...]] = {}
        """By the offset of the function. Any edit may change them, so any edit clears them."""
        self.probes: dict[int, Report] = {}
        """Kept and cleared in the same way."""
        self.analysis = Analysis()
        self._edited_at = -math.inf
        self._encoding = encoding
        self._module: Module | None = None

    @property
    def is_module(self) -> bool:
        """Whether other code can import it."""
        return bool(self.path and self.path.suffix == ".py")

    @property
    def module(self) -> Module:
        if self._module is None or self._module.text is not self.text:
            self._module = Module(self.text, self.path, previous=self._module)
        return self._module

    @property
    def positions(self) -> Positions:
        return Positions(self.module.lines, self._encoding)

    def edit(self, changes: Iterable[types.TextDocumentContentChangeEvent], version: int) -> None:
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                is_parsed = self._module and self._module.text is self.text
                lines = self.module.lines if is_parsed else Lines(self.text)
                span = Positions(lines, self._encoding).span(change.range)
                self.text = apply_edits(self.text, [Edit(span, change.text)])
            else:
                self.text = change.text
        self.version = version
        self.results, self.probes = {}, {}
        self._edited_at = time.monotonic()

    async def pause_in_typing(self) -> None:
        """Wait until the editor can be holding no keystroke back, or give up after a while."""
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        while (left := min(self._edited_at + _PAUSE_SECONDS, deadline) - time.monotonic()) > 0:
            await asyncio.sleep(left)
