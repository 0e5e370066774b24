"""Run snippets beside a program: the parts of a module that one function needs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import msgspec

from slice_engine.base.errors import SetupError
from slice_engine.base.settings import Settings
from slice_engine.runtime.sandbox.identity import identify, may_be_imported
from slice_engine.runtime.sandbox.process import LOAD_SECONDS, Child, Stopped, start_child
from slice_engine.runtime.sandbox.program import Piece, program_for, surroundings
from slice_engine.runtime.sandbox.snippets import Snippet, SnippetOutcome
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module

MOST_UNFINISHED = 20


def run_snippets(
    module: Module,
    function: Function,
    snippets: Sequence[Snippet],
    settings: Settings,
    *,
    give_up: bool = False,
) -> list[SnippetOutcome]:
    """Run snippets in order. One that kills the child fails alone, unless `give_up` is set."""
    sources = [settings.example_setup, *(snippet.source for snippet in snippets)]
    program = program_for(module, function, sources) if snippets else []
    return run_program(program, snippets, settings, module.path, give_up=give_up)


def run_for_each(
    module: Module, snippets: Mapping[Function, Sequence[Snippet]], settings: Settings
) -> dict[Function, list[SnippetOutcome]]:
    """Run several functions' snippets in as few children as may be. Each gives up by itself.

    A snippet that imports the module gets this text, and not the saved one.
    """
    texts = (
        {str(module.path): module.text.removeprefix("\ufeff")} if may_be_imported(module) else {}
    )
    groups = defaultdict(list)
    for function in snippets:
        groups[surroundings(module, function)].append(function)
    found: dict[Function, list[SnippetOutcome]] = {}
    for functions in groups.values():
        numbered = (pair for function in functions for pair in enumerate(snippets[function]))
        joined = [replace(snippet, starts_afresh=not index) for index, snippet in numbered]
        sources = [settings.example_setup, *(snippet.source for snippet in joined)]
        program = program_for(module, functions[0], sources, functions[1:])
        outcomes = iter(
            run_program(program, joined, settings, module.path, give_up=True, texts=texts)
        )
        for function in functions:
            found[function] = list(islice(outcomes, len(snippets[function])))
    return found


def run_program(
    program: list[Piece],
    snippets: Sequence[Snippet],
    settings: Settings,
    path: Path | None = None,
    *,
    give_up: bool = False,
    is_imported: bool = False,
    texts: Mapping[str, str] = {},
) -> list[SnippetOutcome]:
    """With `is_imported`, the file is imported, and the program is run only if that fails.

    `texts` stand in for the files of those names.
    """
    module = {**identify(path)._asdict(), "is_imported": is_imported}
    outcomes: dict[int, SnippetOutcome] = {}
    fatal: list[int] = []
    start = 0  # The snippets before this one are finished with.
    while len(outcomes) < len(snippets):
        # Earlier snippets run again, since later ones may rely on what they set up.
        order = [index for index in range(start, len(snippets)) if index not in fatal]
        job = {"module": module, "program": program, "texts": texts}
        with start_child(job | {"snippets": [snippets[i] for i in order]}, path, settings) as child:
            if cause := _loading_error(child, settings):
                for index in range(start, len(snippets)):
                    outcomes[index] = SnippetOutcome.failure(snippets[index], not_loaded(cause))
                break
            for index in order:
                try:
                    outcomes[index] = msgspec.convert(
                        child.read(settings.example_timeout), SnippetOutcome
                    )
                except Stopped as stop:
                    outcomes[index] = SnippetOutcome.failure(snippets[index], str(stop))
                    fatal.append(index)
                    break
        if len(fatal) >= (1 if give_up else MOST_UNFINISHED):
            later = range(max(fatal) + 1, len(snippets))
            start = next((index for index in later if snippets[index].starts_afresh), len(snippets))
            for index in range(start):
                outcomes.setdefault(
                    index, SnippetOutcome.failure(snippets[index], not_run(len(fatal)))
                )
            fatal = []
    return [outcomes[index] for index in range(len(snippets))]


def sandbox_capabilities(settings: Settings) -> tuple[str, list[str]]:
    """Start an empty child. Return its Python's version, and the names of the limits in force."""
    with start_child({}, None, replace(settings, trusts_code=False)) as child:
        try:
            report = child.read(LOAD_SECONDS)
            return report["version"], report["in_force"]
        except (Stopped, KeyError):
            name = settings.python or "the interpreter"
            raise SetupError(
                f"{name} cannot run examples; it must be Python 3.9 or later"
            ) from None


def not_loaded(cause: str) -> str:
    return f"the module did not load: {cause}"


def not_run(unfinished: int) -> str:
    earlier = "an earlier example" if unfinished == 1 else f"{unfinished} earlier examples"
    return f"it was not run, since {earlier} did not finish"


def _loading_error(child: Child, settings: Settings) -> str | None:
    try:
        return child.read(max(LOAD_SECONDS, settings.example_timeout)).get("error")
    except Stopped as stop:
        return str(stop)
