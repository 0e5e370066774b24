"""Read a file of tasks, and one of recorded candidates. docs/measurements.md gives the formats."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal, TypedDict, TypeVar

import msgspec

from slice_engine.actions.jobs import parse_whole
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.syntax.nodes import UNKNOWN, literal_value, parse_expression

_Record = TypeVar("_Record")


class _Tolerance(TypedDict):
    atol: float


class Task(msgspec.Struct, frozen=True):
    id: str
    entry_point: str
    stub: str
    valid: list[tuple[str, str]]
    violating: list[str]
    violating_hard: list[str] = []
    compare: Literal["equal", "set", "truthy"] | _Tolerance = "equal"

    def __post_init__(self) -> None:
        """msgspec reports a `ValueError` from here as a fault of the record."""
        for text in chain(*self.valid, self.violating, self.violating_hard):
            if literal_value(parse_expression(f"[{text}]")) is UNKNOWN:
                raise ValueError(f"{text[:60]!r} is not made of Python literals")
        parse_whole(self.stub).find(self.entry_point)


class _Recording(msgspec.Struct):
    id: str
    candidates: Annotated[list[str], msgspec.Meta(min_length=1)]


def read_tasks(path: Path) -> list[Task]:
    tasks: dict[str, Task] = {}
    for number, task in _records(path, Task):
        if tasks.setdefault(task.id, task) is not task:
            raise SetupError(f"{path}:{number}: the id {task.id} is used twice")
    if not tasks:
        raise SetupError(f"{path} holds no tasks")
    return list(tasks.values())


def read_recordings(path: Path) -> dict[str, list[str]]:
    return {recording.id: recording.candidates for _, recording in _records(path, _Recording)}


def _records(path: Path, kind: type[_Record]) -> Iterator[tuple[int, _Record]]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise SetupError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise SetupError(f"{path} is not UTF-8; save it as that") from error
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                yield number, msgspec.convert(json.loads(line), kind)
        except json.JSONDecodeError as error:
            raise SetupError(f"{path}:{number}: this is not JSON ({error})") from error
        except (msgspec.ValidationError, SliceError) as error:
            cause = re.sub(
                r"Object missing required field `(\w+)`$", r"the task has no \1", str(error)
            )
            raise SetupError(f"{path}:{number}: {cause}") from error
