"""Settle a disagreement between candidates by the user's word on which result is right."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from slice_engine.actions.document.project_style import project_style
from slice_engine.actions.generate.pipeline import generate
from slice_engine.actions.results import Disagreement, Result
from slice_engine.base.progress import Update
from slice_engine.base.settings import Reader, Settings
from slice_engine.emit.docstring.example import with_example
from slice_engine.runtime.models.protocol import Models
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import parse_expression
from slice_engine.workspace.workspace import Workspace


def settle(
    module: Module,
    function: Function,
    settings: Settings,
    models: Models,
    workspace: Workspace,
    disagreement: Disagreement,
    index: int,
) -> Result:
    """Take the body that gave one of the results, and make that result an example."""
    call, right = disagreement.call, disagreement.results[index]
    finish = partial(
        generate,
        settings=replace(settings, reader=settings.reader or Reader.BOTH),
        models=models,
        workspace=workspace,
        given=[disagreement.bodies[index]],
    )
    choice = f"you chose its result for {call}"
    for source, output in _doctests(call, right):
        noted = with_example(module, function, source, output, project_style(module))
        result = finish(*noted.applied(module))
        if any(example.source == source and example.passed for example in result.examples):
            return replace(result, change=noted.then(result.change), choice=choice)
    models.progress(Update(f"no doctest can repeat {call}, so none was added", is_notice=True))
    return replace(finish(module, function), choice=choice)


def _doctests(call: str, result: str) -> Iterator[tuple[str, str]]:
    """Yield ways to say that a call was observed to give a result, the likeliest first."""
    tree = parse_expression(result)
    if result.startswith("raises "):
        yield call, f"Traceback (most recent call last):\n    ...\n{result.removeprefix('raises ')}"
    elif result.startswith("prints "):
        lines = ast.literal_eval(result.removeprefix("prints ")).removesuffix("\n").split("\n")
        yield call, "\n".join(line if line.strip() else "<BLANKLINE>" for line in lines)
    elif result == "None":
        yield f"{call} is None", "True"
    else:
        has_no_order = tree and any(isinstance(node, ast.Set) for node in ast.walk(tree))
        # An iterator is observed as a list.
        for value in [call, f"list({call})"] if result.startswith("[") else [call]:
            yield (f"{value} == {result}", "True") if has_no_order else (value, result)
