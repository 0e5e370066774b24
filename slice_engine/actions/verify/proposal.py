"""A file's text with its new guards, and where each of them stands in it."""

import ast
import difflib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from slice_engine.actions.jobs import JobStep
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import FunctionNode
from slice_engine.syntax.text import LINE_BREAK, Place


@dataclass(frozen=True)
class GuardSite:
    """One proposed guard."""

    path: Path
    function: str
    occurrence: int
    """Which of the file's functions of that name it is."""
    place: Place
    """Of the function, in the file as it is."""
    words: str


@dataclass(frozen=True)
class Proposal:
    path: Path
    content: bytes
    """The file as it is."""
    text: str
    """The file as it would be."""
    lines: list[int]
    """For each line of `text`, the line of the file that it is, or that it follows."""
    sites: dict[GuardSite, int | None]
    """Each guard's line in `text`."""


def propose(path: Path, content: bytes, original: Module, steps: Sequence[JobStep]) -> Proposal:
    """`steps` are those that guarded `original`."""
    guarded = steps[-1].module if steps else original
    sites: dict[GuardSite, int | None] = {}
    for step in steps:
        if not (step.result and step.result.guards):
            continue
        places = [original.place(it.name_span.start) for it in original.named(step.name)]
        occurrence = places.index(step.place)
        function = guarded.named(step.name)[occurrence]
        found = defaultdict(list)
        for statement in _statements_of(function):
            found[_marks(statement)].append(guarded.line_number(function.span_of(statement).start))
        for guard in step.result.guards:
            lines = found[_marks(ast.parse(guard.code).body[0])]
            site = GuardSite(path, step.name, occurrence, step.place, guard.words)
            sites[site] = lines.pop(0) if lines else None
    text = guarded.text.removeprefix("\ufeff")
    return Proposal(path, content, text, _origins(original.text, guarded.text), sites)


def _statements_of(function: Function) -> Iterator[ast.stmt]:
    """Yield what may be its guards. Those of a generated constructor stand in other methods."""
    definition = function.definition
    for node in definition.body if isinstance(definition, ast.ClassDef) else [definition]:
        if isinstance(node, FunctionNode):
            yield from node.body


def _marks(statement: ast.stmt) -> tuple[object, ...]:
    """Return what tells a guard from others, however it was formatted and its fields renamed."""
    literals = (node.value for node in ast.walk(statement) if isinstance(node, ast.Constant))
    return type(statement), *literals


def _origins(before: str, after: str) -> list[int]:
    old, new = LINE_BREAK.split(before), LINE_BREAK.split(after)
    origins: list[int] = []
    for change, start, end, first, last in difflib.SequenceMatcher(None, old, new).get_opcodes():
        place = start if change == "insert" else start + 1
        origins += range(start + 1, end + 1) if change == "equal" else [place or 1] * (last - first)
    return origins
