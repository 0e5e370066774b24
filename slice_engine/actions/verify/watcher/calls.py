"""What instrumented code calls. Each event is written at once, since a process may never finish."""

from __future__ import annotations

import sys
from os import O_APPEND, O_CREAT, O_WRONLY, close, getpid, path, urandom, write
from os import open as open_descriptor  # Bound now, before any test can mock it.
from types import FrameType

FOLDER = path.dirname(path.dirname(path.abspath(__file__)))

reached: set[int] = set()
pending: dict[FrameType, str] = {}
"""The running calls that have tripped a guard, each with its id in the log."""

_broken: set[int] = set()
"""The guards that were tripped by a call that then returned. They need no more logging."""
_tripped: dict[str, list[int]] = {}


class GuardRefusal(Exception):
    """A guard's own `raise`. Its argument is what the guard would have raised."""


class _OneShot(Exception):
    """A guard was about to iterate over something that can be read only once."""


def reach(site: int) -> None:
    reached.add(site)
    record("reached", site)


def spared(value: object) -> object:
    """Return the value, unless iterating over it could use it up."""
    kind = type(value)
    if hasattr(kind, "__next__") or (hasattr(kind, "__iter__") and not hasattr(kind, "__len__")):
        raise _OneShot
    return value


def trip(site: int, arguments: dict[str, bool]) -> None:
    """Record that the exception being handled would have stopped the call."""
    error, frame = sys.exc_info()[1], sys._getframe(1)
    if not isinstance(error, Exception):
        raise
    if site in _broken:
        return
    from .describe import running_test, values_of

    how = "uses up" if isinstance(error, _OneShot) else "crashes"
    if isinstance(error, GuardRefusal):
        how, error = "refuses", error.args[0]
    call = pending.setdefault(frame, urandom(8).hex())
    _tripped.setdefault(call, []).append(site)
    test, reads_messages = running_test(frame)
    values = values_of(arguments, frame)
    record("tripped", call, site, how, _classes(error), test, reads_messages, values)


def raised() -> None:
    error = sys.exc_info()[1]
    if not isinstance(error, GeneratorExit) and (call := pending.pop(sys._getframe(1), None)):
        del _tripped[call]
        record("raised", call, _classes(error)[0])


def returned() -> None:
    if call := pending.pop(sys._getframe(1), None):
        _broken.update(_tripped.pop(call))


def record(*event: object) -> None:
    try:
        log = open_descriptor(f"{FOLDER}/log-{getpid()}", O_WRONLY | O_APPEND | O_CREAT)
    except OSError:
        return
    try:
        write(log, f"{event!a}\n".encode())
    finally:
        close(log)


def _classes(error: object) -> tuple[str, ...]:
    kind = error if isinstance(error, type) else type(error)
    return tuple(f"{base.__module__}.{base.__qualname__}" for base in kind.__mro__)
