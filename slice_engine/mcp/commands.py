"""Run one of our commands for an agent, within its folder.

Each is a process of its own, so that it can be cancelled, and always sees the files as they are now.
"""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import anyio

from slice_engine.base.errors import SetupError
from slice_engine.base.processes import scratch_folder, signal_group, tied_process

_PLAIN = {"NO_COLOR": "1", "PYTHONIOENCODING": "utf-8"}
_SECONDS_TO_STOP = 2


class CommandOutput(NamedTuple):
    result: str
    report: str


async def run(
    folder: Path, words: Sequence[str], targets: Sequence[str], given: str = ""
) -> CommandOutput:
    if not targets or any("\0" in target for target in targets):
        raise SetupError("name at least one file, folder or FILE::Qualified.name")
    paths = ["./-" if target == "-" else target for target in targets]
    command = [sys.executable, "-P", "-m", "slice_engine.cli", *words, "--for-agent", "--", *paths]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with scratch_folder() as temp:
        environment = os.environ | _PLAIN | {"TMPDIR": str(temp)}
        with tied_process(command, cwd=folder, env=environment, **pipes) as process:
            try:
                streams = await anyio.to_thread.run_sync(
                    process.communicate, f"{given}\n".encode(), abandon_on_cancel=True
                )
            finally:
                _stop(process)
    output = CommandOutput(*(stream.decode(errors="replace") for stream in streams))
    if process.returncode not in (0, 1):
        raise SetupError(output.report.strip().removeprefix("slice: ") or "the command was stopped")
    return output


def _stop(process: subprocess.Popen[bytes]) -> None:
    """Ask a cancelled command to stop, so that it ends its sandbox. A kill does that only on Linux."""
    if process.returncode is None:
        signal_group(process, signal.SIGTERM)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_STOP)
