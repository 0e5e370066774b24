"""Start a child, hold it to its time, and end all that it started."""

import contextlib
import json
import os
import queue
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

from slice_engine.base.errors import SetupError
from slice_engine.base.processes import scratch_folder, tied_process
from slice_engine.base.settings import Settings
from slice_engine.runtime.sandbox.attributes import attribute_watch
from slice_engine.runtime.sandbox.identity import identify
from slice_engine.runtime.sandbox.interpreter import find_interpreter
from slice_engine.runtime.sandbox.pytest_setup import pytest_setup

LOAD_SECONDS = 30.0
"""Importing a large library takes far longer than any example should."""

_CHILD = Path(__file__).with_name("child.py")
_SHORTEST_WAIT = 0.1
_LONGEST_REPORT = 1 << 25
# Anything else could hold a secret.
_PASSED_ON = (
    "PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "PYTHONHOME", "PYTHONUSERBASE", "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH", "HOME", "USERPROFILE", "USERNAME", "APPDATA", "LOCALAPPDATA", "SYSTEMROOT",
    "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROCESSOR_ARCHITECTURE",
)  # fmt: skip


class Stopped(Exception):
    """The child ended, or was ended, before it answered."""


class Child:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=(process.stdout,), daemon=True).start()

    def read(self, seconds: float, *, is_patient: bool = False) -> dict[str, Any]:
        """If it `is_patient`, the time that the child spends waiting for a core does not count."""
        try:
            line = self._await(seconds) if is_patient else self._lines.get(timeout=seconds)
            return dict(json.loads(line))
        except queue.Empty:
            raise Stopped(f"it ran for more than {seconds:g} s") from None
        except (ValueError, TypeError):
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            status = self._process.returncode or 0
            if status < 0:
                raise Stopped(f"the process crashed ({signal.strsignal(-status)})") from None
            raise Stopped(f"the process exited with status {status}") from None

    def _await(self, seconds: float) -> bytes:
        with contextlib.suppress(queue.Empty):
            return self._lines.get_nowait()
        start = time.monotonic() - self._seconds_queued()
        while (left := start + seconds + self._seconds_queued() - time.monotonic()) > 0:
            with contextlib.suppress(queue.Empty):
                return self._lines.get(timeout=max(left, _SHORTEST_WAIT))
        return self._lines.get_nowait()

    def _seconds_queued(self) -> float:
        """Only Linux tells."""
        with contextlib.suppress(OSError):
            return int(Path(f"/proc/{self._process.pid}/schedstat").read_text().split()[1]) / 1e9
        return 0

    def _listen(self, stream: IO[bytes]) -> None:
        with stream:
            while (line := stream.readline(_LONGEST_REPORT)).endswith((b"}\n", b"}\r\n")):
                self._lines.put(line)
        self._lines.put(b"")


@contextlib.contextmanager
def start_child(
    job: Mapping[str, object], path: Path | None, settings: Settings
) -> Iterator[Child]:
    """Have the job done in the surroundings of the file at `path`."""
    python, _ = find_interpreter(settings.python, path)
    with scratch_folder() as folder, contextlib.ExitStack() as stack:
        job_file, scratch = folder / "job.json", folder / "scratch"
        scratch.mkdir()
        whole_job = {**_surroundings(path, settings), **job}
        job_file.write_text(json.dumps(whole_job, default=asdict), encoding="ascii")
        starting = tied_process(
            [python, "-B", str(_CHILD), str(job_file)],
            stdin=stack.enter_context(attribute_watch(scratch)),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=scratch,
            env=_environment(scratch),
        )
        try:
            process = stack.enter_context(starting)
        except OSError as error:
            raise SetupError(f"cannot start {python} ({error.strerror}); check --python") from error
        yield Child(process)


def _surroundings(path: Path | None, settings: Settings) -> dict[str, object]:
    setup = pytest_setup(path)
    python_path = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return {
        "paths": [*identify(path).paths, *setup.import_paths],
        # In the environment, it would come before the standard library for our own imports too.
        "python_path": list(map(os.path.abspath, python_path)),
        "folder": setup.root and str(setup.root),
        "flags": [*setup.flags, *settings.doctest_flags],
        "setup": settings.example_setup,
        "confine": settings.confine_examples,
        "is_trusted": settings.trusts_code,
        "temp": tempfile.gettempdir(),
        "texts": {},
    }


def _environment(scratch: Path) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in _PASSED_ON if name in os.environ},
        **dict.fromkeys(["TMPDIR", "TEMP", "TMP", "XDG_CACHE_HOME", "MPLCONFIGDIR"], str(scratch)),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
    }
