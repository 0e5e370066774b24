"""Run the examples of whole modules, as pytest would.

The child's side is `runtime/sandbox/inside/docstrings.py`. When a module or an example kills a
child, that is recorded, and a new child does what is left.
"""

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from slice_engine.actions.examples.docstrings import (
    OF_THE_MODULE,
    ExampleDocstring,
    docstrings_of,
    example_docstrings,
)
from slice_engine.actions.examples.report import (
    DocstringResult,
    DocstringRun,
    ModuleResult,
    result_of,
)
from slice_engine.base.progress import Progress, Update, silent
from slice_engine.base.settings import Settings
from slice_engine.base.wording import one_line
from slice_engine.runtime.sandbox.identity import identify, is_saved, may_be_imported
from slice_engine.runtime.sandbox.interpreter import find_interpreter
from slice_engine.runtime.sandbox.process import Child, Stopped, start_child
from slice_engine.runtime.sandbox.program import Piece, additions_for, program_at, program_for
from slice_engine.runtime.sandbox.pytest_setup import pytest_setup
from slice_engine.runtime.sandbox.run import not_loaded
from slice_engine.syntax.module import Module

_NOT_WHOLE = "it does not load as a whole ({}), so only what its examples need was run"
_NO_FIXTURES = "examples ran without the project's fixtures, as pytest failed ({})"


@dataclass(frozen=True)
class ExampleRequest:
    module: Module
    settings: Settings
    docstrings: Sequence[ExampleDocstring]
    """All of the module's."""
    wanted: Sequence[ExampleDocstring] | None = None
    """None stands for all, with the docstrings that are made as the module loads."""
    folder: Path | None = None
    """The folder in which it was found. A file that was named runs even if pytest ignores it."""

    @property
    def chosen(self) -> Sequence[ExampleDocstring]:
        return self.docstrings if self.wanted is None else self.wanted


def request_for(
    module: Module, settings: Settings, names: Sequence[str] = (), folder: Path | None = None
) -> ExampleRequest:
    """A name stands for a function, or for a class with its methods."""
    docstrings, wanted = example_docstrings(module), list[ExampleDocstring]()
    for name in names:
        within = [
            docstring for docstring in docstrings if f"{docstring.name}.".startswith(f"{name}.")
        ]
        is_class = within and not module.named(name)
        wanted += within if is_class else docstrings_of(module.find(name), docstrings)
    return ExampleRequest(module, settings, docstrings, wanted if names else None, folder)


def run_modules(
    requests: Iterable[ExampleRequest],
    open_texts: Mapping[Path, str] = {},
    progress: Progress = silent,
) -> Iterator[tuple[ExampleRequest, ModuleResult]]:
    """Modules that are imported from one place share a child, as they share pytest's process."""
    groups: dict[object, list[ExampleRequest]] = defaultdict(list)
    for request in filter(_may_have_examples, requests):
        groups[_group_of(request)].append(request)
    for group in groups.values():
        yield from _Supervisor(group, open_texts, progress).run()


def _may_have_examples(request: ExampleRequest) -> bool:
    if request.wanted is not None:
        return bool(request.wanted)
    may_make_some = re.search(r">>> |\.__doc__ *\+?=[^=]", request.module.text)
    return bool(request.docstrings or (may_make_some and may_be_imported(request.module)))


def _group_of(request: ExampleRequest) -> object:
    module = request.module
    if not may_be_imported(module):
        return module
    python, _ = find_interpreter(request.settings.python, module.path)
    return request.settings, python, pytest_setup(module.path), *identify(module.path).paths


@dataclass
class _ModuleRun:
    request: ExampleRequest
    is_partial: bool
    """Whether each docstring gets only the parts of the module that it needs, and no import."""
    docstrings: dict[str, DocstringRun] = field(default_factory=dict)
    """By their index in the request, or by name if they are made as the module loads."""
    notes: list[str] = field(default_factory=list)

    @property
    def wanted(self) -> list[int]:
        chosen = {docstring for docstring in self.request.chosen if not docstring.refusal}
        return [
            index for index, docstring in enumerate(self.request.docstrings) if docstring in chosen
        ]

    def job(self) -> dict[str, object]:
        request, wanted = self.request, self.wanted
        wants_all = request.wanted is None and len(wanted) == len(request.docstrings)
        return {
            **identify(request.module.path)._asdict(),
            "is_partial": self.is_partial,
            "folder": request.folder and os.path.abspath(request.folder),
            "wanted": None if wants_all else wanted,
            "done": [key for key, run in self.docstrings.items() if run.is_done],
            "fatal": {key: run.fatal for key, run in self.docstrings.items()},
            "written": [
                {
                    "name": docstring.name,
                    "text": "" if docstring.refusal else docstring.text,
                    "snippets": [example.snippet for example in docstring.examples],
                    "prose": [
                        example.snippet
                        for example in docstring.examples
                        if not example.span.of(docstring.text).startswith(">>>")
                    ],
                    "program": self._program(docstring) if index in wanted else [],
                }
                for index, docstring in enumerate(request.docstrings)
            ],
        }

    def result(self, skipped: str | None = None, files: Sequence[str] = ()) -> ModuleResult:
        request = self.request
        results = [
            result_of(run, request.docstrings, request.module) for run in self.docstrings.values()
        ]
        for docstring in request.chosen:
            if docstring.refusal or skipped is not None:
                results.append(
                    DocstringResult(
                        docstring.name, docstring.anchor, (), skipped, docstring.refusal
                    )
                )
        results.sort(key=lambda result: result.anchor)
        return ModuleResult(tuple(results), tuple(self.notes), tuple(map(Path, files)))

    def give_up(self, cause: str) -> ModuleResult:
        for index in self.wanted:
            docstring = self.request.docstrings[index]
            snippets = [example.snippet for example in docstring.examples]
            run = DocstringRun(snippets, name=docstring.name, written=index)
            if not (run := self.docstrings.setdefault(str(index), run)).is_done:
                run.fail_the_rest(not_loaded(cause))
        return self.result()

    def _program(self, docstring: ExampleDocstring) -> list[Piece]:
        """Return what must run before the examples: after the import, or else in place of it."""
        module, function = self.request.module, docstring.function
        code = [example.snippet.source for example in docstring.examples] or [docstring.text]
        sources = [self.request.settings.example_setup, *code]
        if function:
            return (program_for if self.is_partial else additions_for)(module, function, sources)
        offset = len(module.text) if docstring.name == OF_THE_MODULE else docstring.span.start
        return program_at(module, offset, sources) if self.is_partial else []


class _Supervisor:
    """Starts children for one group of modules until all of them are done."""

    def __init__(
        self, requests: list[ExampleRequest], open_texts: Mapping[Path, str], progress: Progress
    ) -> None:
        self._path, self._settings = requests[0].module.path, requests[0].settings
        self._setup, self._progress = pytest_setup(self._path), progress
        self._texts = {str(path): text for path, text in open_texts.items()}
        self._left: dict[str, _ModuleRun] = {}
        self._uses_pytest = self._has_noted_pytest = self._has_progressed = False
        for request in requests:
            module, is_importable = request.module, may_be_imported(request.module)
            self._left[identify(module.path).file] = _ModuleRun(request, not is_importable)
            if module.path and is_importable:
                has_setup = self._setup.applies_to(module.path)
                self._uses_pytest |= has_setup or "getfixture" in module.text
                if not is_saved(module):
                    self._texts[str(module.path)] = module.text

    def run(self) -> Iterator[tuple[ExampleRequest, ModuleResult]]:
        while self._left:
            self._has_progressed = False
            try:
                with start_child(self._job(), self._path, self._settings) as child:
                    yield from self._follow(child)
            except Stopped as stop:  # No module or example was running, so none is to blame.
                if self._uses_pytest:
                    self._uses_pytest = False
                    self._note_without_pytest(str(stop))
                elif not self._has_progressed:  # Another child would fail in the same way.
                    for run in self._left.values():
                        yield run.request, run.give_up(str(stop))
                    return

    def _job(self) -> dict[str, object]:
        setup = self._setup
        pytest = {"root": str(setup.root), "file": setup.file and str(setup.file)}
        return {
            "modules": [run.job() for run in self._left.values()],
            "texts": self._texts,
            "pytest": pytest if self._uses_pytest else None,
            "is_forgiving": not setup.runs_doctests,
        }

    def _follow(self, child: Child) -> Iterator[tuple[ExampleRequest, ModuleResult]]:
        """Read events until the child ends, or until a module or an example kills it."""
        while not child.has_stopped:
            match child.read():
                case {"event": "importing", "file": file}:
                    self._progress(Update("Loading", Path(file).name))
                    if cause := child.loading_error():
                        self._left[file].is_partial = self._has_progressed = True
                        self._left[file].notes.append(_NOT_WHOLE.format(one_line(cause, 300)))
                case {"event": "docstring", "file": file} as event:
                    self._has_progressed = True
                    self._read_docstring(child, self._left[file], event)
                case {"event": "finished", "file": file, "skipped": skipped, "files": files}:
                    run, self._has_progressed = self._left.pop(file), True
                    yield run.request, run.result(skipped, files)
                case {"event": "pytest failed", "cause": cause}:
                    self._note_without_pytest(cause)
                case {"event": "end"} if self._has_progressed:
                    return

    def _read_docstring(self, child: Child, module: _ModuleRun, event: dict[str, Any]) -> None:
        run = module.docstrings.setdefault(event["key"], msgspec.convert(event, DocstringRun))
        run.skipped = event["skipped"]
        self._progress(Update("Running examples", run.name))
        if run.skipped is not None:
            return
        if cause := child.loading_error():
            run.fail_the_rest(not_loaded(cause))
            return
        with contextlib.suppress(Stopped):
            run.read_outcomes(child)

    def _note_without_pytest(self, cause: str) -> None:
        if self._left and not self._has_noted_pytest:
            self._has_noted_pytest = True
            next(iter(self._left.values())).notes.append(_NO_FIXTURES.format(one_line(cause, 300)))
