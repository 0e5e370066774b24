"""`slice tests`."""

import argparse

from slice_engine.actions.contract_tests.cases import suite_for
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.progress import Update
from slice_engine.base.wording import counted
from slice_engine.cli.console import Console
from slice_engine.cli.targets import Target, expand
from slice_engine.emit.pytest_module import module_for
from slice_engine.emit.suite import Suite
from slice_engine.readers.docstring.specification import specify


def run(options: argparse.Namespace, console: Console) -> int:
    suites: list[Suite] = []
    errors: list[dict[str, str]] = []
    for target in expand(options, console):
        suites += _suites(target, errors, console)
    tested = [suite for suite in suites if suite.edges]
    source = module_for(tested, tested[0].module.path) if tested else ""
    if not console.as_json:
        console.code(source)
    functions = [
        {
            "path": str(suite.module.path),
            "name": suite.function.qualified_name,
            "conditions": [edge.words for edge in suite.edges],
            "notes": suite.notes,
        }
        for suite in suites
    ]
    console.document({"source": source, "functions": functions, "errors": errors})
    conditions = counted(sum(len(suite.edges) for suite in tested), "condition")
    console.note(
        f"Tests for {conditions} of {counted(len(tested), 'function')}."
        if tested
        else "No conditions to test."
    )
    return int(bool(errors) or not tested)


def _suites(target: Target, errors: list[dict[str, str]], console: Console) -> list[Suite]:
    def report(place: str, error: SliceError) -> None:
        if isinstance(error, SetupError):
            raise error
        console.note((f"{place}: ", "bold"), (str(error), "red"))
        errors.append({"path": place, "error": str(error)})

    try:
        _, module = target.open()
    except SliceError as error:
        report(str(target.path), error)
        return []
    suites = []
    stated = (f for f in module.documented if specify(f).conditions and not f.is_declaration)
    for function in target.named_in(module) or stated:
        place = f"{target.path}::{function.qualified_name}"
        console.progress(Update("Trying the witnesses", function.qualified_name))
        try:
            suites.append(suite_for(module, function, target.settings))
        except SliceError as error:
            report(place, error)
            continue
        for note in suites[-1].notes:
            console.note((f"{place}: ", "bold"), (note, "yellow"))
    return suites
