"""Run snippets beside a program: the parts of a module that one function needs."""

import contextlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from slice_engine.base.errors import SetupError
from slice_engine.base.settings import Settings
from slice_engine.runtime.sandbox.identity import identify, may_be_imported
from slice_engine.runtime.sandbox.process import Child, Stopped, start_child
from slice_engine.runtime.sandbox.program import Piece, program_for, scope_of
from slice_engine.runtime.sandbox.snippets import Snippet, SnippetOutcome
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import FunctionKey, Module

_MOST_FATAL = 20


@dataclass
class Script:
    """Snippets that run in one namespace, and their outcomes so far.

    A snippet that hangs or crashes is fatal to its child. The next child starts again from the
    first snippet, since later ones may rely on it, and leaves out those that were fatal.
    """

    snippets: Sequence[Snippet]
    most_fatal: int = _MOST_FATAL
    """After this many, the remaining snippets fail without being run."""
    outcomes: dict[int, SnippetOutcome] = field(default_factory=dict)
    fatal: list[int] = field(default_factory=list)
    skipped: str | None = None

    @property
    def is_done(self) -> bool:
        return self.skipped is not None or len(self.outcomes) == len(self.snippets)

    @property
    def runnable(self) -> dict[int, Snippet]:
        return {n: snippet for n, snippet in enumerate(self.snippets) if n not in self.fatal}

    def read_outcomes(self, child: Child) -> None:
        """Read an outcome for each runnable snippet. If one is fatal, record that and raise."""
        for index, snippet in self.runnable.items():
            try:
                outcome = child.outcome()
            except Stopped as stop:
                self.outcomes[index] = SnippetOutcome.failure(snippet, str(stop))
                self.fatal.append(index)
                if (count := len(self.fatal)) >= self.most_fatal:
                    earlier = "an earlier example" if count == 1 else f"{count} earlier examples"
                    self.fail_the_rest(f"it was not run, since {earlier} did not finish")
                raise
            if outcome.skip_reason is not None:
                self.skipped = outcome.skip_reason
                return
            self.outcomes[index] = outcome

    def fail_the_rest(self, cause: str) -> None:
        for index, snippet in enumerate(self.snippets):
            self.outcomes.setdefault(index, SnippetOutcome.failure(snippet, cause))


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


def run_program(
    program: list[Piece],
    snippets: Sequence[Snippet],
    settings: Settings,
    path: Path | None = None,
    *,
    give_up: bool = False,
    is_imported: bool = False,
) -> list[SnippetOutcome]:
    """With `is_imported`, the file is imported, and the program is run only if that fails."""
    script = Script(snippets, 1 if give_up else _MOST_FATAL)
    return _run_scripts([script], {"program": program, "is_imported": is_imported}, path, settings)[
        0
    ]


def run_for_each(
    module: Module, snippets: Mapping[FunctionKey, Sequence[Snippet]], settings: Settings
) -> dict[FunctionKey, list[SnippetOutcome]]:
    """Run several functions' snippets in as few children as possible. Each gives up by itself.

    A snippet that imports the module gets this text, and not the saved one.
    """
    texts = {str(module.path): module.text} if may_be_imported(module) else {}
    groups = defaultdict(list)
    for key in snippets:
        groups[scope_of(module, module.keyed(key))].append(key)
    outcomes: dict[FunctionKey, list[SnippetOutcome]] = {}
    for keys in groups.values():
        first, *others = map(module.keyed, keys)
        sources = [
            settings.example_setup,
            *(snippet.source for key in keys for snippet in snippets[key]),
        ]
        job = {"program": program_for(module, first, sources, others), "texts": texts}
        scripts = [Script(snippets[key], most_fatal=1) for key in keys]
        outcomes.update(zip(keys, _run_scripts(scripts, job, module.path, settings), strict=True))
    return outcomes


def _run_scripts(
    scripts: list[Script], job: Mapping[str, object], path: Path | None, settings: Settings
) -> list[list[SnippetOutcome]]:
    """A child runs the job's program once, and each script in a copy of the names that it sets."""
    while pending := [script for script in scripts if not script.is_done]:
        snippets = [list(script.runnable.values()) for script in pending]
        work = {**job, "module": identify(path)._asdict(), "scripts": snippets}
        with start_child(work, path, settings) as child, contextlib.suppress(Stopped):
            cause = child.loading_error()
            for script in pending:
                if cause:
                    script.fail_the_rest(not_loaded(cause))
                else:
                    script.read_outcomes(child)
    return [[script.outcomes[n] for n in range(len(script.snippets))] for script in scripts]


def sandbox_capabilities(settings: Settings) -> tuple[str, list[str]]:
    """Start an empty child. Return its Python's version, and the names of the limits in force."""
    with (
        start_child({}, None, replace(settings, trusts_code=False)) as child,
        contextlib.suppress(Stopped, KeyError),
    ):
        report = child.read()
        return report["version"], report["in_force"]
    name = settings.python or "the interpreter"
    raise SetupError(f"{name} cannot run examples; it must be Python 3.9 or later")


def not_loaded(cause: str) -> str:
    return f"the module did not load: {cause}"
