"""The server's workspace: open buffers over the disk, asked in slices so that it keeps answering."""

import asyncio
import contextlib
import hashlib
import time
from collections.abc import Callable, Container, Iterable
from pathlib import Path
from typing import TypeVar

from slice_engine.base.errors import SetupError
from slice_engine.runtime.sandbox.identity import is_saved
from slice_engine.runtime.sandbox.interpreter import find_interpreter
from slice_engine.workspace.cache import Cache
from slice_engine.workspace.file import File, Location
from slice_engine.workspace.time_budget import Busy
from slice_engine.workspace.workspace import NOWHERE, Workspace
from slice_lsp.state.documents import Buffer
from slice_lsp.state.positions import Positions

_SLICE_SECONDS = 0.01
_DRAFT_SLICE_SECONDS = 0.25
"""What was learnt from a draft of a text is lost when the slice ends, so it needs a longer one."""
_WAIT_SECONDS = 2
_PAUSE_SECONDS = 0.001
"""Long enough for the thread that reads the editor's messages to get its turn."""
_Answer = TypeVar("_Answer")


class OpenProject:
    def __init__(self) -> None:
        self.workspace = Workspace(cache=Cache())
        self.buffers: dict[str, Buffer] = {}
        self._files: dict[Buffer, File] = {}

    def configure(self, folders: Iterable[Path], python: str | None) -> None:
        try:
            find_interpreter(python, None)
        except SetupError:  # Whatever runs code reports it. Reading goes on without.
            python = None
        folders = [folder.resolve() for folder in folders]
        if (folders, python) != (self.workspace.folders, self.workspace.python):
            self.workspace.configure(folders, python)

    def open(self, buffer: Buffer) -> None:
        self.buffers[buffer.uri] = buffer
        file = self.workspace.file(buffer.path) if buffer.path else None
        if not file or file in self._files.values():  # A link gives one file two names.
            name = hashlib.sha256(buffer.uri.encode(errors="replace")).hexdigest()[:16]
            file = self.workspace.file(NOWHERE / f"{name}.py")
        self._files[buffer] = file

    def close(self, buffer: Buffer) -> None:
        del self.buffers[buffer.uri]
        self.workspace.close(self._files.pop(buffer))

    def file(self, buffer: Buffer) -> File:
        return self._files[buffer]

    def unsaved(self, paths: Container[Path]) -> list[str]:
        """Return the names of those files whose text in the editor is not the one on disk."""
        return [
            file.path.name
            for buffer, file in self._files.items()
            if file.path in paths and not is_saved(buffer.module)
        ]

    def catch_up(self) -> None:
        """Give the workspace each buffer's present text."""
        for buffer, file in self._files.items():
            self.workspace.open(buffer.module, file.path)

    async def answer(self, question: Callable[[], _Answer], has_draft: bool = False) -> _Answer:
        """Call `question` in short time slices until it finishes. The texts may change in between."""
        seconds = _DRAFT_SLICE_SECONDS if has_draft else _SLICE_SECONDS
        while True:
            self.catch_up()
            with contextlib.suppress(Busy), self.workspace.budget.slice(seconds):
                return question()
            await asyncio.sleep(_PAUSE_SECONDS)

    async def answer_soon(
        self, question: Callable[[], _Answer], otherwise: _Answer, has_draft: bool = False
    ) -> _Answer:
        """Answer while the user waits. Give up after a while, or when a text changes."""
        deadline, revisions = time.monotonic() + _WAIT_SECONDS, self._revisions

        def in_time() -> _Answer:
            is_late = time.monotonic() > deadline or self._revisions != revisions
            return otherwise if is_late else question()

        return await self.answer(in_time, has_draft)

    @property
    def _revisions(self) -> list[tuple[Buffer, int]]:
        return [(buffer, buffer.revision) for buffer in self._files]

    def locate(self, location: Location, encoding: str) -> tuple[str, Positions]:
        """Return the document that some text is in, with the positions of its file's offsets."""
        for buffer, file in self._files.items():
            if file is location.file:
                document = buffer.document_at(location.span.start)
                return document.uri, document.positions
        return location.file.path.as_uri(), Positions(location.file.lines, encoding)
