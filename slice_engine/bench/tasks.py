"""Read a file of tasks, and one of recorded candidates. docs/bench.md gives the formats."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from slice_engine.actions.jobs import parse_whole
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.syntax.nodes import UNKNOWN, literal_value, parse_expression


@dataclass(frozen=True)
class Task:
    id: str
    entry_point: str
    stub: str
    valid: list[list[str]]
    violating: list[str]
    violating_hard: list[str]
    compare: str | dict[str, float]


def read_tasks(path: Path) -> list[Task]:
    tasks: dict[str, Task] = {}
    for place, record in _records(path):
        try:
            task = _task(record)
            parse_whole(task.stub).find(task.entry_point)
        except (ValueError, SliceError) as error:
            raise SetupError(f"{place}: {error}") from error
        if tasks.setdefault(task.id, task) is not task:
            raise SetupError(f"{place}: the id {task.id} is used twice")
    if not tasks:
        raise SetupError(f"{path} holds no tasks")
    return list(tasks.values())


def read_recordings(path: Path) -> dict[str, list[str]]:
    recordings = {}
    for place, record in _records(path):
        name, candidates = record.get("id"), record.get("candidates")
        if not (isinstance(name, str) and candidates and _is_texts(candidates)):
            raise SetupError(f"{place}: a recording needs an id, and a list of candidates")
        recordings[name] = candidates
    return recordings


def _records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise SetupError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise SetupError(f"{path} is not UTF-8; save it as that") from error
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                record = json.loads(line)
            except ValueError as error:
                raise SetupError(f"{path}:{number}: this is not JSON ({error})") from error
            if not isinstance(record, dict):
                raise SetupError(f"{path}:{number}: each line must be a JSON object")
            yield f"{path}:{number}", record


def _task(record: dict[str, Any]) -> Task:
    record = {"violating_hard": [], "compare": "equal", **record}
    for name in Task.__annotations__:
        if name not in record:
            raise ValueError(f"the task has no {name}")
    task = Task(**{name: record[name] for name in Task.__annotations__})
    if not _is_texts([task.id, task.entry_point, task.stub]):
        raise ValueError("id, entry_point and stub must be text")
    if not (isinstance(task.valid, list) and all(_is_texts(p) and len(p) == 2 for p in task.valid)):
        raise ValueError("valid must be a list of [arguments, result], each as text")
    if not (_is_texts(task.violating) and _is_texts(task.violating_hard)):
        raise ValueError("violating and violating_hard must be lists of arguments, each as text")
    match task.compare:
        case "equal" | "set" | "truthy" | {"atol": int() | float()}:
            pass
        case _:
            raise ValueError('compare must be "equal", "set", "truthy" or {"atol": number}')
    for text in [*(t for pair in task.valid for t in pair), *task.violating, *task.violating_hard]:
        if literal_value(parse_expression(f"[{text}]")) is UNKNOWN:
            raise ValueError(f"{text[:60]!r} is not made of Python literals")
    return task


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
