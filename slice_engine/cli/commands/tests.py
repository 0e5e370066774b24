"""`slice tests`."""

import argparse
from collections.abc import Iterator

from slice_engine.actions.contract_tests.cases import suite_for
from slice_engine.base.progress import Update
from slice_engine.base.wording import counted
from slice_engine.cli.console import Console
from slice_engine.cli.targets import Target, expand
from slice_engine.emit.pytest_module import module_for
from slice_engine.emit.suite import Suite
from slice_engine.readers.docstring.specification import specify


def run(options: argparse.Namespace, console: Console) -> int:
    suites: list[Suite] = []
    for target in expand(options, console):
        with console.catching(target.path):
            suites += _suites(target, console)
    tested = [suite for suite in suites if suite.edges]
    source = module_for(tested, tested[0].module.path) if tested else ""
    console.raw(source.encode())  # Python expects UTF-8, whatever the terminal does.
    functions = [
        {
            "path": str(suite.module.path),
            "name": suite.function.qualified_name,
            "conditions": [edge.words for edge in suite.edges],
            "notes": suite.notes,
        }
        for suite in suites
    ]
    console.document({"source": source, "functions": functions, "errors": console.errors})
    conditions = counted(sum(len(suite.edges) for suite in tested), "condition")
    console.note(
        f"Tests for {conditions} of {counted(len(tested), 'function')}."
        if tested
        else "No conditions to test."
    )
    return int(bool(console.errors) or not tested)


def _suites(target: Target, console: Console) -> Iterator[Suite]:
    module = target.module()
    stated = (f for f in module.documented if specify(f).conditions and not f.is_declaration)
    for function in target.named_in(module) or stated:
        place = f"{target.path}::{function.qualified_name}"
        console.progress(Update("Trying the witnesses", function.qualified_name))
        with console.catching(place):
            suite = suite_for(module, function, target.settings)
            for note in suite.notes:
                console.note_at(place, note, "yellow")
            yield suite
