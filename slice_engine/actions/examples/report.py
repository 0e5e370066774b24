"""What running a module's examples showed, with each result placed in the module."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from slice_engine.actions.examples.docstrings import ExampleDocstring
from slice_engine.actions.results import ExampleResult
from slice_engine.runtime.sandbox.docstrings import Ran
from slice_engine.runtime.sandbox.snippets import Mode, Snippet
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Span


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


def placed(ran: Ran, docstrings: Sequence[ExampleDocstring], module: Module) -> DocstringResult:
    docstring = None if ran.written is None else docstrings[ran.written]
    spans = list(_spans(ran.snippets, docstring, module))
    results = {
        number: ExampleResult(
            ran.snippets[number].source, spans[number], it.passed, it.expected, it.actual
        )
        for number, it in ran.outcomes.items()
    }
    tests = (
        [docstring.locate(it.span) for it in docstring.examples if not it.is_setup]
        if docstring
        else []
    )
    shown = [
        it
        for number, it in results.items()
        if not it.passed or it.span in tests or _expects_something(ran.snippets[number])
    ]
    if not shown and ran.skipped is None:
        shown = list(results.values())  # That the set-up runs is all that the docstring claims.
    anchor = docstring.anchor if docstring else min(spans, default=Span(0, 0))
    return DocstringResult(
        ran.name,
        anchor,
        tuple(sorted(shown, key=lambda it: it.span)),
        None if ran.problem else ran.skipped,
        ran.problem,
        docstring.function.header_spans if docstring and docstring.function else [anchor],
    )


def _expects_something(snippet: Snippet) -> bool:
    return bool(snippet.expected) or snippet.mode is Mode.ASSERTION


def _spans(
    snippets: Sequence[Snippet], docstring: ExampleDocstring | None, module: Module
) -> Iterator[Span]:
    """Find each snippet in its docstring or, if that was made as the module loaded, anywhere."""
    last = docstring.anchor if docstring else Span(0, 0)
    for snippet in snippets:
        line = _first_line(snippet.source)
        prompts = re.finditer(
            f">>> ?{re.escape(line)}", docstring.text if docstring else module.text
        )
        places = [Span(*it.span()) for it in prompts]
        if docstring:
            read = [it.span for it in docstring.examples if _first_line(it.snippet.source) == line]
            places = list(map(docstring.locate, read or places))
        last = next((it for it in places if it > last), places[0] if places else last)
        yield last


def _first_line(source: str) -> str:
    return source.partition("\n")[0].strip()
