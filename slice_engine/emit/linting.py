"""Make new lines pass the project's own ruff rules. The lines that were there stay as they are."""

import difflib
import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from slice_engine.emit.ruff import ruff
from slice_engine.emit.tools import ruff_settings
from slice_engine.syntax.change import Change
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Edit, Lines, Span, apply_edits, split_lines

_MOST_ROUNDS = 4


class Problem(NamedTuple):
    code: str
    line: int
    """Where a `noqa` comment for it goes, counted from 0."""
    fix: tuple[Edit, ...]
    """The edits of its fix, if ruff marks that as safe."""


def linted(change: Change, module: Module) -> Change:
    """Apply ruff's safe fixes to the added lines, and mark what they do not mend with `noqa`."""
    if not (module.path and module.path.suffix == ".py" and uses_ruff(module.path)):
        return change
    for rounds_left in reversed(range(_MOST_ROUNDS)):
        changed, function = change.applied(module)
        first = changed.line_number(function.span.start) - 1
        added = {first + line for line in _added_lines(change.before, function.text)}
        problems = [problem for problem in lint(changed.text, module.path) if problem.line in added]
        fixes = _fixes_within(problems, added, changed.lines) if rounds_left else []
        if edits := fixes or _suppressions(problems, changed.lines):
            shifted = [Edit(edit.span.shifted(-function.span.start), edit.text) for edit in edits]
            change = replace(change, after=apply_edits(function.text, shifted))
        if not fixes:
            break
    return change


def uses_ruff(path: Path) -> bool:
    return bool(ruff_settings(path.absolute().parent)[0])


def lint(source: str, path: Path) -> list[Problem]:
    options = ["--no-fix", "--no-fix-only", "--exit-zero", "--output-format=json"]
    report = ruff("check", source, path, options)
    lines = Lines(source)
    return [
        Problem(item["code"], (item["noqa_row"] or item["location"]["row"]) - 1, _fix(item, lines))
        for item in json.loads(report or "[]")
        if item["code"]
    ]


def _fix(item: dict[str, Any], lines: Lines) -> tuple[Edit, ...]:
    def offset(place: dict[str, int]) -> int:
        return lines.starts[min(place["row"], len(lines.starts)) - 1] + place["column"] - 1

    if not item["fix"] or item["fix"]["applicability"] != "safe":
        return ()
    return tuple(
        Edit(Span(offset(edit["location"]), offset(edit["end_location"])), edit["content"])
        for edit in item["fix"]["edits"]
    )


def _added_lines(before: str, after: str) -> list[int]:
    matcher = difflib.SequenceMatcher(None, split_lines(before), split_lines(after), autojunk=False)
    runs = (range(start, end) for tag, _, _, start, end in matcher.get_opcodes() if tag == "insert")
    return [line for run in runs for line in run]


def _fixes_within(problems: list[Problem], added: set[int], lines: Lines) -> list[Edit]:
    """Return the edits of the fixes that touch only added lines, and no line twice."""
    edits, free = list[Edit](), set(added)
    for problem in problems:
        ends = ([lines.position(offset)[0] for offset in edit.span] for edit in problem.fix)
        touched = {line for first, last in ends for line in range(first, last + 1)}
        if touched <= free:
            edits += problem.fix
            free -= touched
    return edits


def _suppressions(problems: list[Problem], lines: Lines) -> list[Edit]:
    codes = defaultdict(set)
    for problem in problems:
        codes[lines.span(problem.line).end].add(problem.code)
    return [
        Edit(Span(end, end), f"  # noqa: {', '.join(sorted(rules))}")
        for end, rules in codes.items()
    ]
