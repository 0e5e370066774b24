"""Run snippets beside a program: the parts of a module that one function needs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path

from slice_engine.base.errors import SetupError
from slice_engine.base.settings import Settings
from slice_engine.runtime.sandbox.identity import identify, may_be_imported
from slice_engine.runtime.sandbox.process import LOAD_SECONDS, Child, Stopped, start_child
from slice_engine.runtime.sandbox.program import Piece, program_for, surroundings
from slice_engine.runtime.sandbox.snippets import Outcome, Snippet
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module

MOST_UNFINISHED = 20


@dataclass(frozen=True)
class Capabilities:
    version: str
    in_force: tuple[str, ...]


def run_snippets(
    module: Module,
    function: Function,
    snippets: Sequence[Snippet],
    settings: Settings,
    *,
    give_up: bool = False,
) -> list[Outcome]:
    """Run snippets in order. One that kills the child fails alone, unless `give_up` is set."""
    sources = [settings.example_setup, *(snippet.source for snippet in snippets)]
    program = program_for(module, function, sources) if snippets else []
    return run_program(program, snippets, settings, module.path, give_up=give_up)


def run_for_each(
    module: Module, snippets: Mapping[Function, Sequence[Snippet]], settings: Settings
) -> dict[Function, list[Outcome]]:
    """Run several functions' snippets in as few children as may be. Each gives up by itself.

    A snippet that imports the module gets this text, and not the saved one.
    """
    texts = (
        {str(module.path): module.text.removeprefix("\ufeff")} if may_be_imported(module) else {}
    )
    groups = defaultdict(list)
    for function in snippets:
        groups[surroundings(module, function)].append(function)
    found: dict[Function, list[Outcome]] = {}
    for functions in groups.values():
        runs = (enumerate(snippets[it]) for it in functions)
        joined = [replace(it, starts_afresh=not index) for run in runs for index, it in run]
        sources = [settings.example_setup, *(snippet.source for snippet in joined)]
        program = program_for(module, functions[0], sources, functions[1:])
        outcomes = iter(
            run_program(program, joined, settings, module.path, give_up=True, texts=texts)
        )
        found |= {it: list(islice(outcomes, len(snippets[it]))) for it in functions}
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
) -> list[Outcome]:
    """With `is_imported`, the file is imported, and the program is run only if that fails.

    `texts` stand in for the files of those names.
    """
    fatal: dict[int, Outcome] = {}
    outcomes: dict[int, Outcome] = {}
    while len(outcomes) < len(snippets):
        # Earlier snippets run again, since later ones may rely on what they set up.
        order = [index for index in range(len(snippets)) if index not in fatal]
        chosen = [snippets[index] for index in order]
        with _child(program, chosen, path, settings, is_imported, texts) as child:
            try:
                if error := child.read(max(LOAD_SECONDS, settings.example_timeout)).get("error"):
                    raise Stopped(error)
            except Stopped as stop:
                return [Outcome.failure(snippet, not_loaded(str(stop))) for snippet in snippets]
            for index in order:
                try:
                    report = child.read(settings.example_timeout)
                except Stopped as stop:
                    outcomes[index] = fatal[index] = Outcome.failure(snippets[index], str(stop))
                    break
                outcomes[index] = Outcome.of(report)
        if len(fatal) >= (1 if give_up else MOST_UNFINISHED):
            skipped = not_run(len(fatal))
            later = range(max(fatal) + 1, len(snippets))
            end = next((i for i in later if snippets[i].starts_afresh), len(snippets))
            return [
                *(outcomes.get(i) or Outcome.failure(snippets[i], skipped) for i in range(end)),
                *run_program(
                    program,
                    snippets[end:],
                    settings,
                    path,
                    give_up=give_up,
                    is_imported=is_imported,
                    texts=texts,
                ),
            ]
    return [outcomes[index] for index in range(len(snippets))]


def sandbox_capabilities(settings: Settings) -> Capabilities:
    """Start an empty child, and ask it what holds."""
    with _child([], [], None, replace(settings, trusts_code=False)) as child:
        try:
            report = child.read(LOAD_SECONDS)
            return Capabilities(report["version"], tuple(report["in_force"]))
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


def _child(
    program: list[Piece],
    snippets: list[Snippet],
    path: Path | None,
    settings: Settings,
    is_imported: bool = False,
    texts: Mapping[str, str] = {},
) -> AbstractContextManager[Child]:
    module = {**identify(path)._asdict(), "is_imported": is_imported}
    job = {"module": module, "program": program, "snippets": list(map(asdict, snippets))}
    return start_child({**job, "texts": texts}, path, settings)
