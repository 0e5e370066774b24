"""What running a module's examples showed, with each result placed in the module."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from slice_engine.actions.examples.docstrings import ExampleDocstring
from slice_engine.actions.results import ExampleResult
from slice_engine.runtime.sandbox.run import Script
from slice_engine.runtime.sandbox.snippets import Mode, Snippet
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Span


@dataclass(kw_only=True)
class DocstringRun(Script):
    name: str
    written: int | None
    """Its index among the docstrings in the module's text. None if it is made as that loads."""
    problem: str | None = None
    """Why doctest cannot parse its examples."""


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
        return [example for example in self.examples if not example.passed]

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


def result_of(
    run: DocstringRun, docstrings: Sequence[ExampleDocstring], module: Module
) -> DocstringResult:
    docstring = None if run.written is None else docstrings[run.written]
    spans = list(_spans(run.snippets, docstring, module))
    examples = docstring.examples if docstring else ()
    tests = {
        docstring.locate(example.span) for example in examples if docstring and not example.is_setup
    }
    results, shown = [], []
    for index, outcome in run.outcomes.items():
        snippet, span = run.snippets[index], spans[index]
        result = ExampleResult(
            snippet.source, span, outcome.passed, outcome.expected, outcome.actual
        )
        results.append(result)
        if (
            not outcome.passed
            or span in tests
            or snippet.expected
            or snippet.mode is Mode.ASSERTION
        ):
            shown.append(result)
    if not shown and run.skipped is None:
        shown = results  # A docstring with only set-up lines claims that they run.
    anchor = docstring.anchor if docstring else min(spans, default=Span(0, 0))
    return DocstringResult(
        run.name,
        anchor,
        tuple(sorted(shown, key=lambda result: result.span)),
        None if run.problem else run.skipped,
        run.problem,
        docstring.function.header_spans if docstring and docstring.function else [anchor],
    )


def _spans(
    snippets: Sequence[Snippet], docstring: ExampleDocstring | None, module: Module
) -> Iterator[Span]:
    """Find each snippet in its docstring or, if that was made as the module loaded, anywhere."""
    last, text = (docstring.anchor, docstring.text) if docstring else (Span(0, 0), module.text)
    for snippet in snippets:
        line = _first_line(snippet)
        places = [Span(*found.span()) for found in re.finditer(f">>> ?{re.escape(line)}", text)]
        if docstring:
            read = [
                example.span
                for example in docstring.examples
                if _first_line(example.snippet) == line
            ]
            places = list(map(docstring.locate, read or places))
        last = next((place for place in places if place > last), places[0] if places else last)
        yield last


def _first_line(snippet: Snippet) -> str:
    return snippet.source.partition("\n")[0].strip()
