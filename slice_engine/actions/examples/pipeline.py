"""Run the examples of whole modules, as pytest would."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from slice_engine.actions.examples.docstrings import (
    OF_THE_MODULE,
    ExampleDocstring,
    docstrings_of,
    example_docstrings,
)
from slice_engine.actions.examples.report import DocstringResult, ModuleResult, placed
from slice_engine.base.progress import Progress, silent
from slice_engine.base.settings import Settings
from slice_engine.runtime.sandbox.docstrings import ModuleRun, Supervisor, WrittenDocstring
from slice_engine.runtime.sandbox.identity import identify, is_saved, may_be_imported
from slice_engine.runtime.sandbox.interpreter import find_interpreter
from slice_engine.runtime.sandbox.program import Piece, additions_for, program_at, program_for
from slice_engine.runtime.sandbox.pytest_setup import pytest_setup
from slice_engine.syntax.module import Module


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
        own = [it for it in docstrings if f"{it.name}.".startswith(f"{name}.")]
        if module.named(name) or not own:
            own = docstrings_of(module.find(name), docstrings)
        wanted += own
    return ExampleRequest(module, settings, docstrings, wanted if names else None, folder)


def run_modules(
    requests: Iterable[ExampleRequest],
    open_texts: Mapping[Path, str] = {},
    progress: Progress = silent,
) -> Iterator[tuple[ExampleRequest, ModuleResult]]:
    """Modules that are imported from one place share a child, as they share pytest's process."""
    groups: dict[object, list[ExampleRequest]] = defaultdict(list)
    for request in filter(_may_have_examples, requests):
        groups[_surroundings(request)].append(request)
    for group in groups.values():
        by_run = {_run_for(it): it for it in group}
        texts = {
            it.module.path: it.module.text
            for it in group
            if it.module.path and may_be_imported(it.module) and not is_saved(it.module)
        }
        uses_pytest = any(map(_needs_pytest, group))
        supervisor = Supervisor(
            [*by_run], group[0].settings, {**open_texts, **texts}, uses_pytest, progress
        )
        for run in supervisor.run():
            yield by_run[run], _result(by_run[run], run)


def _may_have_examples(request: ExampleRequest) -> bool:
    if request.wanted is not None:
        return bool(request.wanted)
    may_make_some = re.search(r">>> |\.__doc__ *\+?=[^=]", request.module.text)
    return bool(request.docstrings or (may_make_some and may_be_imported(request.module)))


def _surroundings(request: ExampleRequest) -> object:
    module = request.module
    if not may_be_imported(module):
        return module
    python, _ = find_interpreter(request.settings.python, module.path)
    return request.settings, python, pytest_setup(module.path), *identify(module.path).paths


def _needs_pytest(request: ExampleRequest) -> bool:
    module = request.module
    if not (module.path and may_be_imported(module)):
        return False
    return "getfixture" in module.text or pytest_setup(module.path).bears_on(module.path)


def _run_for(request: ExampleRequest) -> ModuleRun:
    written = [
        WrittenDocstring(
            it.name,
            "" if it.refusal else it.text,
            [
                (example.snippet, example.span.of(it.text).startswith(">>>"))
                for example in it.examples
            ],
            partial(_program, request, it),
        )
        for it in request.docstrings
    ]
    chosen = set(request.chosen)
    indexes = [n for n, it in enumerate(request.docstrings) if it in chosen and not it.refusal]
    is_all = request.wanted is None and len(indexes) == len(written)
    is_partial = not may_be_imported(request.module)
    return ModuleRun(
        request.module.path, written, None if is_all else indexes, request.folder, is_partial
    )


def _program(request: ExampleRequest, docstring: ExampleDocstring, is_partial: bool) -> list[Piece]:
    module, function = request.module, docstring.function
    code = [it.snippet.source for it in docstring.examples] or [docstring.text]
    sources = [request.settings.example_setup, *code]
    if not is_partial:
        return additions_for(module, function, sources) if function else []
    if function:
        return program_for(module, function, sources)
    return program_at(
        module,
        len(module.text) if docstring.name == OF_THE_MODULE else docstring.span.start,
        sources,
    )


def _result(request: ExampleRequest, run: ModuleRun) -> ModuleResult:
    results = [placed(it, request.docstrings, request.module) for it in run.ran.values()]
    for it in request.chosen:
        if it.refusal or run.skipped is not None:
            results.append(DocstringResult(it.name, it.anchor, (), run.skipped, it.refusal))
    results.sort(key=lambda it: it.anchor)
    return ModuleResult(tuple(results), tuple(run.notes), tuple(map(Path, run.files)))
