"""Run the project's test command, with the watcher in every Python that it starts."""

import ast
import contextlib
import marshal
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from slice_engine.actions.verify.proposal import Proposal
from slice_engine.actions.verify.verdicts import Event, Verification, judge
from slice_engine.base import secrecy
from slice_engine.base.errors import SetupError
from slice_engine.base.processes import scratch_folder, signal_group, tied_process

_PACKAGE = "_slice_watcher"
_CANNOT_START = (126, 127, 9009)  # From a POSIX shell, and from cmd.exe.
_MARSHAL_VERSION = 4  # The project's Python may be older than ours.
_SECONDS_TO_TIDY = 10
_STDERR = 2
_SET_IN_CMD = re.compile(r'\bset\s+"?PYTHONPATH=', re.IGNORECASE)
_OWN_SEARCH_PATH = re.compile(r"(?:^|[;&|(])\s*(?:(?:env|export)\s+)?(?:\w+=\S*\s+)*?PYTHONPATH=")


def verify(command: str, proposals: Sequence[Proposal]) -> Verification:
    """Run a shell command once. Its output goes to stderr, since stdout is for our results."""
    with scratch_folder() as folder:
        _install(folder, proposals)
        status = _run(command, folder)
        events = [event for log in sorted(folder.glob("log-*")) for event in _events_in(log)]
    verification = judge(proposals, events, status)
    if not verification.reached:
        raise SetupError(
            f"`{command}` {_why_nothing_reached(verification, events)}; nothing was changed"
        )
    return verification


def _install(folder: Path, proposals: Sequence[Proposal]) -> None:
    """Put the watcher in the folder, with a plan for each file and an index of their names."""
    source = Path(__file__).with_name("watcher")
    shutil.copytree(source, folder / _PACKAGE, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(secrecy.__file__, folder / _PACKAGE)
    (folder / "sitecustomize.py").write_text(f"from {_PACKAGE}.startup import start\n\nstart()\n")
    index, first_site = defaultdict(list), 0
    for number, proposal in enumerate(proposals):
        index[proposal.path.name].append((os.path.realpath(proposal.path), number))
        plan = proposal.content, proposal.text, first_site, proposal.lines
        first_site += len(proposal.sites)
        (folder / f"plan-{number}").write_bytes(marshal.dumps(plan, _MARSHAL_VERSION))
    (folder / "index").write_bytes(marshal.dumps(dict(index), _MARSHAL_VERSION))


def _run(command: str, folder: Path) -> int:
    search = [str(folder), os.environ.get("PYTHONPATH")]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, search))}
    environment.pop("PYTEST_CURRENT_TEST", None)
    # `PYTHONPATH=src pytest` would put the watcher out of reach.
    prefix = f"{folder}{os.pathsep}"
    if sys.platform == "win32":
        command = _SET_IN_CMD.sub(lambda assignment: assignment[0] + prefix, command)
    else:
        command = _OWN_SEARCH_PATH.sub(lambda found: found[0] + shlex.quote(prefix), command)
    with tied_process(
        command, shell=True, env=environment, stdin=subprocess.DEVNULL, stdout=_STDERR
    ) as process:
        try:
            return process.wait()
        except KeyboardInterrupt:
            signal_group(process, signal.SIGINT)  # Fixtures may have servers to stop.
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_TIDY)
            raise


def _events_in(log: Path) -> list[Event]:
    *whole, _ = log.read_text(encoding="ascii").split("\n")  # The last line may be cut off.
    return list(map(ast.literal_eval, whole))


def _why_nothing_reached(verification: Verification, events: Sequence[Event]) -> str:
    status = verification.status
    if status in _CANNOT_START:
        return f"could not start (exit status {status})"
    if verification.unwatched:
        return f"could not watch {verification.unwatched[0]}"
    failed = f"exited with status {status}, and " if status else ""
    if events:
        return f"{failed}reached none of the functions that would get a guard"
    return (
        f"{failed}reached none of the code: it imported no file that would get a guard, "
        "or its Python did not inherit PYTHONPATH"
    )
