"""Run our ruff under the project's settings, which may be written for another version."""

import functools
import json
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from ruff.__main__ import find_ruff_bin  # type: ignore[import-untyped]

from slice_engine.base.errors import SliceError
from slice_engine.emit.tools import Table, oldest_python, ruff_settings

_SECONDS = 20


def ruff(command: str, source: str, path: Path | None, options: Sequence[str] = ()) -> str | None:
    """Run ruff on code as if it stood in that file, or return None if ruff refuses the code."""
    if not path:
        return _run([command, *options, "--isolated", "-"], source)
    folder = path.absolute().parent
    # The code is plain Python even if the file is a notebook.
    options = [*options, f"--stdin-filename={folder / path.stem}.py"]
    if (output := _run([command, *options], source)) is not None:
        return output
    # One pinned version or dropped rule makes ruff refuse all settings. Give it the others.
    root, tables = ruff_settings(folder)
    tables = [{"target-version": f"py3{oldest_python(path)[1]}"}, *tables]
    usable = [_option(_usable(table, lambda part: _loads(_option(part)))) for table in tables]
    return _run([command, "--isolated", *usable, *options], source, root)


def _usable(table: Table, loads: Callable[[Table], bool]) -> Table:
    """Return the table without the keys, and the items of lists, that ruff cannot load."""

    def usable_part(key: str, value: object) -> Table:
        if isinstance(value, dict):
            value = _usable(value, lambda part: loads({key: part}))
        elif isinstance(value, list) and not loads({key: value}):
            value = [item for item in value if loads({key: [item]})]
        return {key: value} if loads({key: value}) else {}

    if loads(table):
        return table
    return {key: value for pair in table.items() for key, value in usable_part(*pair).items()}


@functools.cache
def _loads(option: str) -> bool:
    return _run(["check", "--isolated", "--exit-zero", option, "-"], "") is not None


def _option(table: Table) -> str:
    return "--config=" + "\n".join(_pairs(table))


def _pairs(table: Table) -> list[str]:
    return [f"{_toml(key)} = {_toml(value)}" for key, value in table.items()]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(_pairs(value))}}}"
    return json.dumps(value, ensure_ascii=False, default=str)


def _run(arguments: list[str], source: str, folder: Path | None = None) -> str | None:
    command, code = [find_ruff_bin(), *arguments, "--no-cache"], source.encode(errors="replace")
    try:
        result = subprocess.run(
            command, input=code, capture_output=True, cwd=folder, timeout=_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise SliceError(
            f"ruff took more than {_SECONDS} s, so the code was left as it is"
        ) from None
    return None if result.returncode else result.stdout.decode()
