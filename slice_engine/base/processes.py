"""Processes and scratch folders that cannot outlive us."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

# Wait until stdin closes, then delete the folder. Code that ran there may have made parts read-only.
_REMOVE_FOLDER = 'read line; rm -rf "$0" || { chmod -R u+rwx "$0"; rm -rf "$0"; }'


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """Make a temporary folder. It is deleted after the block, and also if we are killed (not on Windows)."""
    if sys.platform == "win32":
        with tempfile.TemporaryDirectory(prefix="slice-", ignore_cleanup_errors=True) as folder:
            yield Path(folder)
        return
    folder = os.path.realpath(tempfile.mkdtemp(prefix="slice-"))
    with subprocess.Popen(
        ["/bin/sh", "-c", _REMOVE_FOLDER, folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.pathsep.join([os.defpath, *os.get_exec_path()])},
        start_new_session=True,
    ) as remover:
        try:
            yield Path(folder)
        finally:
            remover.communicate(b"\n")  # A fork of ours may hold the pipe open.


@contextlib.contextmanager
def tied_process(command: str | Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Run a command in a process group of its own, which ends when the block does.

    On Linux it also ends if we are killed. `options` are those of `Popen`.
    """
    process = subprocess.Popen(command, start_new_session=True, **options)
    try:
        with _killed_with_us(process.pid):
            yield process
    finally:
        signal_group(process, signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL)
        process.wait()


def signal_group(process: subprocess.Popen[bytes], number: signal.Signals) -> None:
    """Signal a tied process and all that it started."""
    if sys.platform == "win32":
        # The console already sent it Ctrl+C. taskkill finds its children only while it is alive.
        if number != signal.SIGINT and process.poll() is None:
            taskkill = os.path.expandvars(r"%SYSTEMROOT%\System32\taskkill.exe")
            with contextlib.suppress(OSError):
                subprocess.run(
                    [taskkill, "/F", "/T", "/PID", str(process.pid)],
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                )
            process.kill()
        return
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)


@contextlib.contextmanager
def _killed_with_us(group: int) -> Iterator[None]:
    """Have the kernel kill a process group when we end, however we end.

    Closing one end of a pipe signals the owner of the other, and our death closes both, in
    either order. Unlike a parent-death signal, this reaches grandchildren.
    """
    if sys.platform != "linux":
        yield
        return
    import fcntl

    ends = os.pipe()
    try:
        for end in ends:
            with contextlib.suppress(ProcessLookupError):
                fcntl.fcntl(end, fcntl.F_SETOWN, -group)
            fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)
        yield
    finally:
        for end in ends:
            os.close(end)
