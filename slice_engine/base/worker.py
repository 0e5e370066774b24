"""Keep an object in a process of its own, and call its methods there.

The model runtime and torch each get one, so that their memory can be given back and their crash
is an error instead of an exit. The language server runs its slow jobs in one, so that cancelling
really stops them.
"""

import contextlib
import os
import pickle
import pkgutil
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from slice_engine.base.errors import SliceError
from slice_engine.base.progress import Progress, Question, Update, silent

_GRACE_SECONDS = 1.0


class Worker:
    def __init__(self, factory: str, description: str, env: dict[str, str] | None = None) -> None:
        """`factory` names a class as `module:Name`. It is called with a `Parent`."""
        self._factory = factory
        self._description = description
        self._env = env
        self._child: tuple[subprocess.Popen[bytes], IO[bytes]] | None = None
        self._is_retired = False
        self._lock = threading.RLock()

    def call(
        self,
        method: str,
        *arguments: object,
        progress: Progress = silent,
        answer: Callable[[Any], object] = lambda _: None,
    ) -> Any:
        """`progress` hears of the method's updates, and `answer` serves its `Parent.ask`."""
        process, log = self._running()
        assert process.stdin and process.stdout
        try:
            _send(process.stdin, (method, arguments))
            while isinstance(message := pickle.load(process.stdout), Update | Question):
                if isinstance(message, Update):
                    progress(message)
                else:
                    _send(process.stdin, answer(message.content))
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            cause = _why_it_stopped(process, log)
            self.close()
            raise SliceError(
                f"{self._description} stopped unexpectedly ({cause}); try again"
            ) from None
        except BaseException:
            self.close()  # Otherwise it would go on with a call whose answer nobody reads.
            raise
        if isinstance(message, BaseException):
            raise message
        return message

    def close(self) -> None:
        """End the process, even in the middle of a call. The next call starts another."""
        with self._lock:
            child, self._child = self._child, None
        if not child:
            return
        process, log = child
        assert process.stdin and process.stdout
        with contextlib.suppress(OSError):
            process.stdin.close()
        try:
            process.wait(2 * _GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        process.stdout.close()
        log.close()

    def retire(self) -> None:
        """Close it, and refuse later calls. Another thread may be calling at this moment."""
        self._is_retired = True
        self.close()

    def _running(self) -> tuple[subprocess.Popen[bytes], IO[bytes]]:
        with self._lock:
            if self._is_retired:
                raise SliceError(f"{self._description} was stopped")
            return self._child if self._child and self._child[0].poll() is None else self._start()

    def _start(self) -> tuple[subprocess.Popen[bytes], IO[bytes]]:
        self.close()
        log = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process.
        # -P keeps a project's own `random.py` from being imported in place of the real one.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, self._factory],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env=self._env,
            start_new_session=True,
        )
        self._child = process, log
        return self._child


def _why_it_stopped(process: subprocess.Popen[bytes], log: IO[bytes]) -> str:
    with contextlib.suppress(subprocess.TimeoutExpired, ValueError):
        status = process.wait(_GRACE_SECONDS)
        if status == -9:
            return "it was killed, perhaps for lack of memory"
        log.seek(0)
        last_line = log.read().decode(errors="replace").strip().rpartition("\n")[2]
        return last_line[-200:] or f"exit status {status}"
    return "it closed its pipe"


def _send(stream: IO[bytes], message: object) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()


class Parent:
    """The caller, as the object in the worker sees it. It is also the progress callback."""

    def __init__(self, wire: IO[bytes], inbox: "queue.SimpleQueue[Any]") -> None:
        self._wire = wire
        self._inbox = inbox
        self._lock = threading.Lock()

    def __call__(self, message: object) -> None:
        with self._lock:
            _send(self._wire, message)

    def ask(self, question: object) -> Any:
        """Wait for the caller's answer. Only the thread that runs the method may ask."""
        self(Question(question))
        return self._inbox.get()


def _serve(factory: str) -> None:
    calls: queue.SimpleQueue[tuple[str, tuple[object, ...]]] = queue.SimpleQueue()
    reply = Parent(os.fdopen(os.dup(1), "wb"), calls)
    os.dup2(2, 1)  # Libraries print, which would corrupt the replies.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=_listen, args=(os.dup(0), calls), daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    try:
        target = pkgutil.resolve_name(factory)(reply)
        while True:
            method, arguments = calls.get()
            try:
                reply(getattr(target, method)(*arguments))
            except SliceError as error:
                reply(error)
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                where = f"{Path(place.filename).name}:{place.lineno}"
                reply(SliceError(f"unexpected {type(error).__name__} at {where}: {error}"))
    except KeyboardInterrupt:
        os._exit(0)  # Unwinding has ended our children. Native threads need not finish.


def _listen(descriptor: int, calls: "queue.SimpleQueue[Any]") -> None:
    """Queue the parent's messages. When the input ends, the parent has exited or cancelled: stop."""
    with (
        contextlib.suppress(EOFError, pickle.UnpicklingError),
        os.fdopen(descriptor, "rb") as stream,
    ):
        while True:
            calls.put(pickle.load(stream))
    if main := hasattr(signal, "pthread_kill") and threading.main_thread().ident:
        signal.pthread_kill(main, signal.SIGINT)
    else:
        signal.raise_signal(signal.SIGINT)
    time.sleep(_GRACE_SECONDS)
    os._exit(0)


if __name__ == "__main__":
    _serve(sys.argv[1])
