"""Collect the change to each file, and then write it or show its diff."""

import argparse
import contextlib
import difflib
import io
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from slice_engine.actions.jobs import parse_whole
from slice_engine.base.wording import counted
from slice_engine.cli.console import Console, Json, contained, line_keys
from slice_engine.cli.targets import Target
from slice_engine.syntax.files import SourceFile
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Place
from slice_engine.workspace.walk import from_here


@dataclass(frozen=True)
class FunctionReport:
    name: str
    place: Place
    error: str | None
    keys: Json
    """What its row of JSON has, besides the above."""
    summary: tuple[str, str] | None = None
    """Its text and colour. Without one, nothing is said of a function that has no error."""
    details: list[tuple[str, str, str]] = field(default_factory=list)
    """Each has a label, the label's colour, and a text."""

    def tell(self, path: Path, console: Console) -> None:
        if summary := (self.error, "red") if self.error else self.summary:
            console.note_at(f"{self.place.label(path)}: {self.name}", *summary)
        for label, colour, text in self.details:
            if not (console.is_for_agent and label == "tried"):  # The diff shows that guard.
                console.note((f"  {label:<8}", colour), text)

    def as_json(self) -> Json:
        return {"name": self.name, **line_keys(self.place), "error": self.error, **self.keys}


@dataclass
class FileChange:
    target: Target
    source: SourceFile = field(init=False)
    """The file as it was first read, so that an edit made since then is not written over."""
    text: str = ""
    diff: bytes = b""
    functions: list[FunctionReport] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    error: str | None = None
    is_written: bool = False

    def open(self) -> Module:
        self.source = SourceFile.read(self.target.path)
        module = parse_whole(self.source.text, self.target.path)
        if self.source.skipped:
            self.skipped.append(f"skipped, as {self.source.skipped}")
        for span, cause in module.syntax_errors:  # Only a notebook gets this far with any.
            place = module.place(span.start)
            self.skipped.append(
                f"cell {place.cell} has a syntax error on line {place.line}: {cause}"
            )
        return module

    def propose(self, text: str) -> None:
        self.diff = _unified_diff(self.target.path, self.source.content, self.source.encode(text))
        self.text = text

    def catching(self) -> contextlib.AbstractContextManager[None]:
        return contained(lambda cause: setattr(self, "error", cause))

    def is_on_disk(self) -> bool:
        """Whether it was written. Ctrl+C may come before `is_written` is set, so read the file too."""
        with contextlib.suppress(OSError):
            return self.is_written or self.target.path.read_bytes() == self.source.encode(self.text)
        return False

    def as_json(self) -> Json:
        return {
            "path": str(self.target.path),
            "error": self.error,
            "skipped": self.skipped,
            "written": self.is_written,
            "diff": self.diff.decode(errors="replace"),
            "functions": [function.as_json() for function in self.functions],
        }


class ChangeSet:
    """The files of one run. If the run is stopped, it says which of them were written.

    Only the main process writes. After Ctrl+C it could not learn what a helper had written.
    """

    def __init__(self, options: argparse.Namespace, console: Console) -> None:
        self.files: list[FileChange] = []
        self._writes: bool = options.write
        self._console = console

    def add(self, file: FileChange) -> None:
        self.files.append(file)
        if file.diff and self._writes:
            with file.catching():
                file.source.write(file.text)
                file.is_written = True
        for reason in file.skipped:
            self._console.note_at(file.target.path, reason, "yellow")
        if file.error:
            self._console.note_at(file.target.path, file.error, "red")
        if file.diff and not self._writes:
            self._console.diff(file.diff)

    def conclude(self, if_unchanged: str, failing: int = 0, **more: object) -> int:
        """Sum up, and return the exit status. `more` goes into the JSON.

        `failing` counts the bodies that are not written without `--force`.
        """
        self._console.document({"files": [file.as_json() for file in self.files], **more})
        errors = [function.error for file in self.files for function in file.functions]
        has_error = any(errors) or any(file.error for file in self.files)
        changed = sum(file.is_written if self._writes else bool(file.diff) for file in self.files)
        files = counted(changed, "file")
        if self._writes and failing:
            held = "1 body fails" if failing == 1 else f"{failing} bodies fail"
            line = f"Changed {files}. Not written: {held} an example; --force writes anyway."
        elif not changed:
            line = if_unchanged
        elif self._writes:
            line = f"Changed {files}."
        elif self._console.is_for_agent:
            line = "No file was changed. Apply this diff:"
        else:
            line = f"{files} would change; --write{' --force' * bool(failing)} applies this."
        if not (has_error and all(errors)):  # If every function failed, there is nothing to add.
            self._console.note(line)
        return int(has_error)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if not (kind and self._writes):
            return
        if written := [file for file in self.files if file.diff and file.is_on_disk()]:
            self._console.note(f"Changed {counted(len(written), 'file')} before stopping:")
            for file in written:
                self._console.note(f"  {file.target.path}")
        elif kind is KeyboardInterrupt:
            self._console.note("No file was changed.")


def _unified_diff(path: Path, before: bytes, after: bytes) -> bytes:
    """Return a diff that `git apply` and `patch -p1` take, whatever the file's encoding."""
    shown = from_here(Path(os.path.abspath(path)))
    # A tab ends the name, so that a space in it is not taken for the start of a date.
    name = os.fsencode(shown.as_posix().lstrip("/")) + b"\t" * (" " in str(shown))
    old, new = (io.BytesIO(content).readlines() for content in (before, after))
    lines = difflib.diff_bytes(difflib.unified_diff, old, new, b"a/" + name, b"b/" + name)
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in lines
    )
