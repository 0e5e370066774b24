"""Run one of our commands for an agent, within its folder.

Each is a process of its own, so that it can be cancelled, and always sees the files as they are now.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import anyio

from slice_engine.base.errors import SetupError
from slice_engine.workspace.walk import python_files

_PLAIN = {"NO_COLOR": "1", "PYTHONIOENCODING": "utf-8"}


class Output(NamedTuple):
    result: str
    report: str


async def run(
    folder: Path, words: Sequence[str], targets: Sequence[str], given: str = ""
) -> Output:
    if not targets:
        raise SetupError("name at least one file, folder or FILE::Qualified.name")
    inside = [it for target in targets for it in _within(folder, target)]
    done = await anyio.run_process(
        [sys.executable, "-P", "-m", "slice_engine.cli", *words, "--", *inside],
        input=f"{given}\n".encode(),
        cwd=folder,
        env=os.environ | _PLAIN,
        check=False,
    )
    output = Output(*(it.decode(errors="replace") for it in (done.stdout, done.stderr)))
    if done.returncode not in (0, 1):
        raise SetupError(output.report.strip().removeprefix("slice: ") or "the command was stopped")
    return output


def _within(folder: Path, target: str) -> Iterator[str]:
    """Spell a target from the folder, so that neither it nor a link below it leads out."""
    text, separator, name = target.partition("::")
    if "\0" in target or not (path := Path(os.path.realpath(folder / text))).is_relative_to(folder):
        raise SetupError(f"{text!r} is outside {folder}, where this server was started")
    files = list(python_files(path)) if path.is_dir() else []
    own = [it for it in files if Path(os.path.realpath(it)).is_relative_to(folder)]
    for it in [path] if own == files else own:
        relative = str(it.relative_to(folder))
        yield f"./{relative}" if relative == "-" else f"{relative}{separator}{name}"
