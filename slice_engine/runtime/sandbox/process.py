"""Start a confined child, read its reports within time limits, and end all that it started."""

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
from typing import IO, Any, TypeVar

import msgspec

from slice_engine.base.errors import SetupError
from slice_engine.base.processes import scratch_folder, tied_process
from slice_engine.base.settings import Settings
from slice_engine.runtime.sandbox.attributes import attribute_watch
from slice_engine.runtime.sandbox.identity import identify
from slice_engine.runtime.sandbox.interpreter import find_interpreter
from slice_engine.runtime.sandbox.pytest_setup import pytest_setup
from slice_engine.runtime.sandbox.snippets import SnippetOutcome

_LOAD_SECONDS = 30.0  # Importing a large library takes far longer than any example should.
_CHILD = Path(__file__).with_name("child.py")
_SHORTEST_WAIT = 0.1
_LONGEST_REPORT = 1 << 25
# Any other variable could hold a secret.
_PASSED_ON = (
    "PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "PYTHONHOME", "PYTHONUSERBASE", "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH", "HOME", "USERPROFILE", "USERNAME", "APPDATA", "LOCALAPPDATA", "SYSTEMROOT",
    "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROCESSOR_ARCHITECTURE",
)  # fmt: skip
_Report = TypeVar("_Report")


class Stopped(Exception):
    """The child ended, or was ended, before it answered."""


class Child:
    """A running child. It reports each step on one line of JSON."""

    def __init__(self, process: subprocess.Popen[bytes], example_seconds: float) -> None:
        self.has_stopped = False
        self._process, self._example_seconds = process, example_seconds
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=(process.stdout,), daemon=True).start()

    def read(self) -> dict[str, Any]:
        """Return the next report, allowing the time that an import may take."""
        return self._read(max(_LOAD_SECONDS, self._example_seconds), dict[str, Any])

    def outcome(self) -> SnippetOutcome:
        return self._read(self._example_seconds, SnippetOutcome)

    def loading_error(self) -> str | None:
        """Wait for the child to load some code, and return the cause if that failed."""
        try:
            return self.read().get("error")
        except Stopped as stop:
            return str(stop)

    def _read(self, seconds: float, kind: type[_Report]) -> _Report:
        try:
            return msgspec.convert(json.loads(self._next_line(seconds)), kind)
        except queue.Empty:
            cause = f"it ran for more than {seconds:g} s"
        except (ValueError, msgspec.ValidationError):
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            cause = f"the process exited with status {(status := self._process.returncode or 0)}"
            if status < 0:
                cause = f"the process crashed ({signal.strsignal(-status)})"
        self.has_stopped = True
        raise Stopped(cause)

    def _next_line(self, seconds: float) -> bytes:
        """Time that the child spends waiting for a core does not count."""
        with contextlib.suppress(queue.Empty):
            return self._lines.get_nowait()
        start = time.monotonic() - self._seconds_queued()
        while (left := start + seconds + self._seconds_queued() - time.monotonic()) > 0:
            with contextlib.suppress(queue.Empty):
                return self._lines.get(timeout=max(left, _SHORTEST_WAIT))
        return self._lines.get_nowait()

    def _seconds_queued(self) -> float:
        with contextlib.suppress(OSError):  # Only Linux has this file.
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
    """Start a child on a job, with the interpreter and import paths of the file at `path`."""
    python, _ = find_interpreter(settings.python, path)
    with scratch_folder() as folder, contextlib.ExitStack() as stack:
        job_file, scratch = folder / "job.json", folder / "scratch"
        scratch.mkdir()
        whole_job = {**_job_defaults(path, settings), **job}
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
        yield Child(process, settings.example_timeout)


def _job_defaults(path: Path | None, settings: Settings) -> dict[str, object]:
    setup = pytest_setup(path)
    python_path = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return {
        "paths": [*identify(path).paths, *setup.import_paths],
        # As a variable, it could make the project's files hide the modules that the child needs.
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
