"""Everything that the commands print. Results go to stdout; reports and progress to stderr."""

import contextlib
import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, TextIO

from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.limits import TOO_DEEP
from slice_engine.base.progress import Update
from slice_engine.syntax.text import Place

if TYPE_CHECKING:
    from rich.progress import Progress

Json = dict[str, Any]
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
    """Escape control characters, so that a docstring or a model cannot send terminal commands."""
    return _CONTROL.sub(lambda match: repr(match.group())[1:-1], text)


def place_of(path: object, place: Place) -> str:
    return f"{place.label(path)}:{place.column}"


def line_keys(place: Place) -> Json:
    return {"line": place.line, **place.cell_key}


@contextlib.contextmanager
def contained(report: Callable[[str], None]) -> Iterator[None]:
    """Report an error that concerns only one file or function, so that the others go on."""
    try:
        yield
    except SetupError:
        raise
    except SliceError as error:
        report(str(error))
    except RecursionError:
        report(TOO_DEEP)


class Console:
    def __init__(self, as_json: bool = False, is_for_agent: bool = False) -> None:
        self.as_json = as_json
        self.is_for_agent = is_for_agent
        """Whether to print only what a coding agent can act on."""
        self.errors: list[Json] = []
        """The files and functions that could not be done."""
        self._warned: set[str] = set()
        self._stage = ""
        self._quarter = 0
        self._bar: Progress | None = None
        self._started = time.monotonic()
        self._counter = ""

    def out(self, *parts: Part) -> None:
        """Print a line of the result."""
        if not self.as_json:
            self._print(sys.stdout, parts)

    def note(self, *parts: Part) -> None:
        self._print(sys.stderr, parts)

    def note_at(self, place: object, text: str, colour: str = "") -> None:
        self.note((f"{place}: ", "bold"), (text, colour))

    def fail(self, place: object, cause: str, **keys: object) -> None:
        self.note_at(place, cause, "red")
        self.errors.append({"path": str(place), **keys, "error": cause})

    def catching(self, place: object) -> contextlib.AbstractContextManager[None]:
        return contained(partial(self.fail, place))

    def warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.note(("slice: warning: ", "yellow"), message)

    def fatal(self, message: str) -> None:
        self.note(("slice: ", "red"), message)
        self.document({"error": message})

    def document(self, content: Json) -> None:
        if self.as_json:
            self.clear_progress()
            print(json.dumps(content, indent=2), flush=True)

    def raw(self, content: bytes) -> None:
        """Print a result byte for byte, whatever the terminal's encoding."""
        if not self.as_json:
            self.clear_progress()
            sys.stdout.flush()
            sys.stdout.buffer.write(content)
            sys.stdout.buffer.flush()

    def diff(self, diff: bytes) -> None:
        """Print a diff so that it applies, or in colour for a terminal."""
        if not has_colour(sys.stdout):
            self.raw(diff)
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
            # Without a terminal, log only the slow stages, once for each quarter.
            quarter = int((update.fraction or 0) * 4)
            if update.stage != self._stage or quarter > self._quarter:
                self._stage, self._quarter = update.stage, quarter
                self.note(update.text)

    def count(self, stage: str, done: int, total: int) -> None:
        """Show a plain counter. A bar has a thread, and a process with threads cannot fork."""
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
        self.clear_progress()
        is_coloured, line = has_colour(stream), ""
        for part in parts:
            text, colour = (part, "") if isinstance(part, str) else part
            text = printable(text)
            line += f"\x1b[{_COLOURS[colour]}m{text}\x1b[0m" if colour and is_coloured else text
        print(line, file=stream, flush=True)

    def clear_progress(self) -> None:
        if self._counter:
            print(f"\r{'':{len(self._counter)}}\r", end="", file=sys.stderr, flush=True)
            self._counter = ""
        if self._bar:
            self._bar.stop()
            self._bar = None
