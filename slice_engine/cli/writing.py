"""Write files, and say which were written if the run is interrupted."""

import contextlib
from pathlib import Path
from types import TracebackType
from typing import Self

from slice_engine.base.wording import counted
from slice_engine.cli.console import Console
from slice_engine.syntax.files import SourceFile


class Writer:
    """Only the main process writes, since it would not hear from a helper after Ctrl+C."""

    def __init__(self, console: Console, *, is_active: bool) -> None:
        self._console = console
        self._is_active = is_active
        self._written: dict[Path, None] = {}
        self._in_hand: tuple[SourceFile, str] | None = None

    def write(self, file: SourceFile, text: str) -> None:
        self._in_hand = file, text
        file.write(text)
        self._written[file.path] = None

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        if self._in_hand and kind:  # It may have struck between the write and our note of it.
            file, text = self._in_hand
            with contextlib.suppress(OSError):
                if file.path.read_bytes() == file.encode(text):
                    self._written[file.path] = None
        if kind and self._written:
            self._console.note(f"Changed {counted(len(self._written), 'file')} before stopping:")
            for path in self._written:
                self._console.note(f"  {path}")
        elif kind is KeyboardInterrupt and self._is_active:
            self._console.note("No file was changed.")
