"""Run the examples of whole modules, as pytest would, and place each result in its module."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from slice_engine.actions.examples.listings import OF_THE_MODULE, Listing, listings_in, listings_of
from slice_engine.actions.results import ExampleResult
from slice_engine.base.progress import Progress, silent
from slice_engine.base.settings import Settings
from slice_engine.runtime.sandbox.docstrings import ModuleRun, Ran, Supervisor, Written
from slice_engine.runtime.sandbox.identity import identify, is_saved
from slice_engine.runtime.sandbox.interpreter import find_interpreter
from slice_engine.runtime.sandbox.program import Piece, additions_for, program_at, program_for
from slice_engine.runtime.sandbox.pytest_setup import pytest_setup
from slice_engine.runtime.sandbox.snippets import Mode, Snippet
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Span

_NEVER_IMPORTED = ("__main__.py", "setup.py")


@dataclass(frozen=True)
class Request:
    module: Module
    settings: Settings
    listings: Sequence[Listing]
    """All of the module's."""
    wanted: Sequence[Listing] | None = None
    """None stands for all, with the docstrings that are made as the module loads."""
    is_named: bool = True
    """Whether the user named the file, so that it runs even if pytest would pass it over."""


@dataclass(frozen=True)
class DocstringResult:
    name: str
    anchor: Span
    examples: tuple[ExampleResult, ...] = ()
    """Their spans are in the module. Set-up lines are left out unless they failed."""
    skipped: str | None = None
    error: str | None = None
    headers: Sequence[Span] = ()
    """Where a comment may silence its failures."""

    @property
    def failures(self) -> list[ExampleResult]:
        return [it for it in self.examples if not it.passed]

    @property
    def verdict(self) -> str:
        if self.failures:
            return f"{len(self.failures)} of {len(self.examples)} failed"
        if self.skipped is not None:
            return f"skipped: {self.skipped}".removesuffix(": ")
        return self.error or f"{len(self.examples)} passed"


@dataclass(frozen=True)
class ModuleResult:
    docstrings: tuple[DocstringResult, ...]
    notes: tuple[str, ...]
    files: tuple[Path, ...]
    """The project's files that were loaded for it, if it ran alone."""


def request_for(
    module: Module, settings: Settings, names: Sequence[str] = (), *, is_named: bool = True
) -> Request:
    """A name stands for a function, or for a class with its methods."""
    listings, wanted = listings_in(module), list[Listing]()
    for name in names:
        own = [it for it in listings if f"{it.name}.".startswith(f"{name}.")]
        if module.named(name) or not own:
            own = listings_of(module.find(name), listings)
        wanted += own
    return Request(module, settings, listings, wanted if names else None, is_named)


def run_modules(
    requests: Iterable[Request], open_texts: Mapping[Path, str] = {}, progress: Progress = silent
) -> Iterator[tuple[Request, ModuleResult]]:
    """Modules that are imported from one place share a child, as they share pytest's process."""
    groups: dict[object, list[Request]] = defaultdict(list)
    for request in filter(_may_have_examples, requests):
        groups[_surroundings(request)].append(request)
    for group in groups.values():
        by_run = {_run_for(it): it for it in group}
        texts = {
            it.module.path: it.module.text
            for it in group
            if it.module.path and _is_importable(it.module) and not is_saved(it.module)
        }
        uses_pytest = any(map(_needs_pytest, group))
        supervisor = Supervisor(
            [*by_run], group[0].settings, {**open_texts, **texts}, uses_pytest, progress
        )
        for run in supervisor.run():
            yield by_run[run], _result(by_run[run], run)


def _may_have_examples(request: Request) -> bool:
    if request.wanted is not None:
        return bool(request.wanted)
    may_make_some = re.search(r">>> |\.__doc__ *\+?=[^=]", request.module.text)
    return bool(request.listings or (may_make_some and _is_importable(request.module)))


def _surroundings(request: Request) -> object:
    module = request.module
    if not _is_importable(module):
        return module
    python, _ = find_interpreter(request.settings.python, module.path)
    return request.settings, python, pytest_setup(module.path), *identify(module.path).paths


def _is_importable(module: Module) -> bool:
    return bool(
        module.path and module.path.suffix == ".py" and module.path.name not in _NEVER_IMPORTED
    )


def _needs_pytest(request: Request) -> bool:
    module = request.module
    if not (module.path and _is_importable(module)):
        return False
    return "getfixture" in module.text or pytest_setup(module.path).bears_on(module.path)


def _run_for(request: Request) -> ModuleRun:
    written = [
        Written(
            it.name,
            "" if it.refusal else it.text,
            [
                (example.snippet, example.span.of(it.text).startswith(">>>"))
                for example in it.examples
            ],
            partial(_program, request, it),
        )
        for it in request.listings
    ]
    wanted = request.listings if request.wanted is None else request.wanted
    indexes = [n for n, it in enumerate(request.listings) if it in wanted and not it.refusal]
    is_all = request.wanted is None and len(indexes) == len(written)
    is_partial = not _is_importable(request.module)
    return ModuleRun(
        request.module.path, written, None if is_all else indexes, request.is_named, is_partial
    )


def _program(request: Request, listing: Listing, is_partial: bool) -> list[Piece]:
    module, function = request.module, listing.function
    code = [it.snippet.source for it in listing.examples] or [listing.text]
    sources = [request.settings.example_setup, *code]
    if not is_partial:
        return additions_for(module, function, sources) if function else []
    if function:
        return program_for(module, function, sources)
    return program_at(
        module, len(module.text) if listing.name == OF_THE_MODULE else listing.span.start, sources
    )


def _result(request: Request, run: ModuleRun) -> ModuleResult:
    results = [_placed(it, request) for it in run.ran.values()]
    for it in request.listings if request.wanted is None else request.wanted:
        if it.refusal or run.skipped is not None:
            results.append(DocstringResult(it.name, it.anchor, (), run.skipped, it.refusal))
    results.sort(key=lambda it: it.anchor)
    return ModuleResult(tuple(results), tuple(run.notes), tuple(map(Path, run.files)))


def _placed(ran: Ran, request: Request) -> DocstringResult:
    listing = None if ran.written is None else request.listings[ran.written]
    spans = list(_spans(ran.snippets, listing, request.module))
    anchor = listing.anchor if listing else spans[0] if spans else Span(0, 0)
    counted = (
        {listing.locate(it.span).start for it in listing.examples if not it.is_setup}
        if listing
        else set()
    )
    results, shown = [], []
    for number, outcome in sorted(ran.outcomes.items()):
        snippet, span = ran.snippets[number], spans[number]
        results.append(
            ExampleResult(snippet.source, span, outcome.passed, outcome.expected, outcome.actual)
        )
        is_setup = not (snippet.expected or snippet.mode is Mode.ASSERTION or span.start in counted)
        if not (is_setup and outcome.passed):
            shown.append(results[-1])
    examples = shown if shown or ran.skipped is not None else results
    return DocstringResult(
        ran.name,
        anchor,
        tuple(sorted(examples, key=lambda it: it.span)),
        None if ran.problem else ran.skipped,
        ran.problem,
        listing.function.header_spans if listing and listing.function else [anchor],
    )


def _spans(snippets: Sequence[Snippet], listing: Listing | None, module: Module) -> Iterator[Span]:
    """Find each snippet in its docstring or, if that was made as the module loaded, anywhere."""
    last = listing.anchor if listing else Span(0, 0)
    for snippet in snippets:
        line = _first_line(snippet.source)
        prompts = re.finditer(f">>> ?{re.escape(line)}", listing.text if listing else module.text)
        places = [Span(*it.span()) for it in prompts]
        if listing:
            read = [it.span for it in listing.examples if _first_line(it.snippet.source) == line]
            places = list(map(listing.locate, read or places))
        last = next((it for it in places if it > last), places[0] if places else last)
        yield last


def _first_line(source: str) -> str:
    return source.partition("\n")[0].strip()
