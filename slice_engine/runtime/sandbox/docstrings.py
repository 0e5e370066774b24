"""Have one child run the docstrings of several modules, and another take over if it dies."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from slice_engine.base.progress import Progress, Update
from slice_engine.base.settings import Settings
from slice_engine.base.wording import one_line
from slice_engine.runtime.sandbox.identity import identify
from slice_engine.runtime.sandbox.process import LOAD_SECONDS, Child, Stopped, start_child
from slice_engine.runtime.sandbox.program import Piece
from slice_engine.runtime.sandbox.pytest_setup import pytest_setup
from slice_engine.runtime.sandbox.run import MOST_UNFINISHED, not_loaded, not_run
from slice_engine.runtime.sandbox.snippets import Snippet, SnippetOutcome


class WrittenDocstring(NamedTuple):
    """A docstring as it stands in the module's text."""

    name: str
    text: str
    snippets: Sequence[tuple[Snippet, bool]]
    """Each with whether it is a doctest. The child reads those anew, as pytest would."""
    program: Callable[[bool], list[Piece]]
    """What must run first: beside the whole module or, given True, in place of it."""


@dataclass
class Ran:
    """The outcomes of one docstring's examples."""

    name: str
    written: int | None
    snippets: list[Snippet]
    problem: str | None
    """Why its examples cannot be parsed."""
    outcomes: dict[int, SnippetOutcome] = field(default_factory=dict)
    skipped: str | None = None


@dataclass(eq=False)
class ModuleRun:
    path: Path | None
    written: Sequence[WrittenDocstring]
    wanted: Sequence[int] | None
    """None stands for all, with those that are made as the module loads."""
    folder: Path | None
    """The folder in which it was found. Only there may pytest pass it over."""
    is_partial: bool
    """Whether each docstring gets only the parts of the module that it needs."""
    ran: dict[str, Ran] = field(default_factory=dict)
    fatal: dict[str, dict[int, SnippetOutcome]] = field(default_factory=dict)
    skipped: str | None = None
    notes: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    """The project's files that were loaded for it, if it ran alone."""

    def wants(self, index: int) -> bool:
        return self.wanted is None or index in self.wanted


class Supervisor:
    def __init__(
        self,
        runs: Sequence[ModuleRun],
        settings: Settings,
        texts: Mapping[Path, str],
        uses_pytest: bool,
        progress: Progress,
    ) -> None:
        """The modules share their surroundings. `texts` stand in for the files on disk."""
        self._left = {identify(run.path).file: run for run in runs}
        self._path, self._settings, self._texts = runs[0].path, settings, texts
        self._setup, self._uses_pytest = pytest_setup(self._path), uses_pytest
        self._progress = progress
        self._has_noted_pytest = False
        self._loading: ModuleRun | None = None
        self._open: tuple[ModuleRun, str, Ran] | None = None
        self._running: int | None = None

    def run(self) -> Iterator[ModuleRun]:
        """Yield each module when it is done."""
        while self._left:
            self._loading = self._open = self._running = None
            before = self._state
            with start_child(self._job(), self._path, self._settings) as child:
                try:
                    yield from self._follow(child)
                    cause = "it ended early"
                except Stopped as stop:
                    self._note_failure(cause := str(stop))
            if self._state == before:
                yield from self._give_up(cause)

    @property
    def _state(self) -> object:
        """If a child leaves this unchanged, another would fail in the same way."""
        runs = self._left.values()
        marks = [(len(run.ran), run.is_partial, sum(map(len, run.fatal.values()))) for run in runs]
        return self._uses_pytest, marks

    def _job(self) -> dict[str, object]:
        setup = self._setup
        pytest = {"root": str(setup.root), "file": setup.file and str(setup.file)}
        return {
            "modules": list(map(_described, self._left.values())),
            "texts": {str(path): text.removeprefix("\ufeff") for path, text in self._texts.items()},
            "pytest": pytest if self._uses_pytest else None,
            "is_forgiving": not setup.runs_doctests,
        }

    def _follow(self, child: Child) -> Iterator[ModuleRun]:
        seconds = self._settings.example_timeout
        while True:
            limit = max(LOAD_SECONDS, seconds) if self._running is None else seconds
            event = child.read(limit, is_patient=True)
            if event["event"] == "end":
                return
            if event["event"] == "finished":
                run, self._loading = self._left.pop(event["file"]), None
                run.skipped, run.files = event["skipped"], event["files"]
                yield run
            elif self._open:
                self._note_in_docstring(event, *self._open)
            else:
                self._note(event)

    def _note(self, event: dict[str, Any]) -> None:
        match event:
            case {"event": "loading", "file": file}:
                self._loading = self._left[file]
                self._progress(Update("Loading", Path(file).name))
            case {"event": "loaded"}:
                self._loading = None
            case {"event": "unloaded", "cause": cause}:
                self._note_failure(cause)
            case {"event": "pytest failed", "cause": cause}:
                self._note_without_pytest(cause)
            case {"event": "begin", "file": file, "key": key, "name": name}:
                run = self._left[file]
                ran = msgspec.convert(event, Ran)
                ran.outcomes.update(run.fatal.get(key, {}))
                self._open = run, key, ran
                self._progress(Update("Running examples", name))

    def _note_in_docstring(self, event: dict[str, Any], run: ModuleRun, key: str, ran: Ran) -> None:
        match event:
            case {"event": "running", "number": number}:
                self._running = number
            case {"event": "outcome", "outcome": outcome} if self._running is not None:
                ran.outcomes[self._running], self._running = (
                    msgspec.convert(outcome, SnippetOutcome),
                    None,
                )
            case {"event": "unready", "cause": cause}:
                _fail_the_rest(ran, not_loaded(cause))
            case {"event": "ran", "skipped": skipped}:
                ran.skipped, run.ran[key] = skipped, ran
                self._open = self._running = None

    def _note_failure(self, cause: str) -> None:
        """Record the failure of the current step, so that the next child leaves that step out."""
        if self._open:
            run, key, ran = self._open
            fatal = run.fatal.setdefault(key, {})
            if self._running is None:
                _fail_the_rest(run.ran.setdefault(key, ran), not_loaded(cause))
                return
            fatal[self._running] = SnippetOutcome.failure(ran.snippets[self._running], cause)
            if len(fatal) >= MOST_UNFINISHED:
                ran.outcomes.update(fatal)
                _fail_the_rest(run.ran.setdefault(key, ran), not_run(len(fatal)))
        elif self._loading:
            note = f"it does not load as a whole ({one_line(cause, 300)})"
            self._loading.notes.append(f"{note}, so only what its examples need was run")
            self._loading.is_partial, self._loading = True, None
        elif self._uses_pytest:
            self._uses_pytest = False
            self._note_without_pytest(cause)

    def _note_without_pytest(self, cause: str) -> None:
        if self._left and not self._has_noted_pytest:
            self._has_noted_pytest = True
            next(iter(self._left.values())).notes.append(
                f"examples ran without the project's fixtures, as pytest failed ({one_line(cause, 300)})"
            )

    def _give_up(self, cause: str) -> Iterator[ModuleRun]:
        while self._left:
            run = self._left.pop(next(iter(self._left)))
            for index, written in enumerate(run.written):
                if str(index) not in run.ran and run.wants(index):
                    snippets = [snippet for snippet, _ in written.snippets]
                    ran = Ran(written.name, index, snippets, None)
                    _fail_the_rest(run.ran.setdefault(str(index), ran), not_loaded(cause))
            yield run


def _fail_the_rest(ran: Ran, cause: str) -> None:
    for number, snippet in enumerate(ran.snippets):
        ran.outcomes.setdefault(number, SnippetOutcome.failure(snippet, cause))


def _described(run: ModuleRun) -> dict[str, object]:
    return {
        **identify(run.path)._asdict(),
        "is_imported": False,
        "is_partial": run.is_partial,
        "folder": run.folder and os.path.abspath(run.folder),
        "wanted": run.wanted,
        "done": list(run.ran),
        "fatal": {key: list(numbers) for key, numbers in run.fatal.items()},
        "written": [
            {
                "name": written.name,
                "text": written.text,
                "snippets": [{**asdict(s), "is_doctest": mark} for s, mark in written.snippets],
                "program": written.program(run.is_partial) if run.wants(index) else [],
            }
            for index, written in enumerate(run.written)
        ],
    }
