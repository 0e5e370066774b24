"""Everything that the commands print. Results go to stdout; reports and progress to stderr."""

import json
import os
import re
import sys
import time
from typing import TYPE_CHECKING, Self, TextIO

from slice_engine.base.progress import Update

if TYPE_CHECKING:
    from rich.progress import Progress

Part = str | tuple[str, str]
"""Text, or text and its colour."""

_QUIET_SECONDS = 0.5
_COLOURS = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def has_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (
        stream.isatty() and os.environ.get("TERM") != "dumb"
    )


def printable(text: str) -> str:
    """Keep a docstring's or a model's control characters from steering the terminal."""
    return _CONTROL.sub(lambda match: repr(match.group())[1:-1], text)


def paint(text: str, colour: str, stream: TextIO) -> str:
    return f"\x1b[{_COLOURS[colour]}m{text}\x1b[0m" if colour and has_colour(stream) else text


class Console:
    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self._warned: set[str] = set()
        self._stage = ""
        self._quarter = 0
        self._bar: Progress | None = None
        self._started = time.monotonic()
        self._counter = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._clear()

    def out(self, *parts: Part) -> None:
        """Print a line of the result."""
        if not self.as_json:
            self._print(sys.stdout, parts)

    def note(self, *parts: Part) -> None:
        self._print(sys.stderr, parts)

    def warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.note(("slice: warning: ", "yellow"), message)

    def fatal(self, message: str) -> None:
        self.note(("slice: ", "red"), message)
        self.document({"error": message})

    def document(self, content: dict[str, object]) -> None:
        if self.as_json:
            self._clear()
            print(json.dumps(content, indent=2), flush=True)

    def code(self, source: str) -> None:
        """Print a module as UTF-8, which Python expects whatever the terminal does."""
        self._clear()
        sys.stdout.flush()
        sys.stdout.buffer.write(source.encode())
        sys.stdout.buffer.flush()

    def diff(self, diff: bytes) -> None:
        """Print a diff byte for byte, so that it applies, or in colour for a terminal."""
        self._clear()
        if not has_colour(sys.stdout):
            sys.stdout.flush()
            sys.stdout.buffer.write(diff)
            sys.stdout.buffer.flush()
            return
        colours = {"+": "green", "-": "red", "@": "cyan"}
        for index, line in enumerate(diff.decode(errors="replace").split("\n")[:-1]):
            self.out((line.rstrip("\r"), "bold" if index < 2 else colours.get(line[:1], "")))

    def progress(self, update: Update) -> None:
        if update.is_notice:
            self.note(("slice: ", "yellow"), update.stage)
        elif sys.stderr.isatty():
            self._draw(update)
        elif update.stage.startswith(("Downloading", "Converting")):
            # A log needs to hear only of the long waits.
            quarter = int((update.fraction or 0) * 4)
            if update.stage != self._stage or quarter > self._quarter:
                self._stage, self._quarter = update.stage, quarter
                self.note(f"{update.stage}: {update.detail}".rstrip(": "))

    def count(self, stage: str, done: int, total: int) -> None:
        """A bar has a thread, and a process with threads cannot fork its helpers."""
        if sys.stderr.isatty() and time.monotonic() > self._started + _QUIET_SECONDS:
            self._counter = f"{stage}: {done} of {total} files".ljust(len(self._counter))
            print(f"\r{self._counter}", end="", file=sys.stderr, flush=True)

    def _draw(self, update: Update) -> None:
        from rich import console, progress

        if not self._bar:
            self._bar = progress.Progress(
                progress.SpinnerColumn(),
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(20),
                progress.TextColumn("{task.fields[detail]}", style="dim", markup=False),
                progress.TimeElapsedColumn(),
                console=console.Console(stderr=True),
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._bar.add_task("", total=1, detail="")
            self._bar.start()
        [task] = self._bar.task_ids
        done = min(update.fraction or 0, 0.999)  # A full bar would stop the spinner and the clock.
        self._bar.update(task, description=update.stage, completed=done, detail=update.detail)

    def _print(self, stream: TextIO, parts: tuple[Part, ...]) -> None:
        self._clear()
        pairs = ((part, "") if isinstance(part, str) else part for part in parts)
        print(
            "".join(paint(printable(t), colour, stream) for t, colour in pairs),
            file=stream,
            flush=True,
        )

    def _clear(self) -> None:
        if self._counter:
            print(f"\r{'':{len(self._counter)}}\r", end="", file=sys.stderr, flush=True)
            self._counter = ""
        if self._bar:
            self._bar.stop()
            self._bar = None
