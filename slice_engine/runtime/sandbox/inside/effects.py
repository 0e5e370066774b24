"""Stop side effects through Python's audit hooks. This works on any system, but misses C code."""

from __future__ import annotations

import errno
import os
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import Any

# For each event that changes files: where each path is among its arguments, with its `dir_fd`.
_ATTRIBUTE_CHANGES: dict[str, dict[int, int | None]] = {
    "os.chflags": {0: None},
    "os.chmod": {0: 2},
    "os.chown": {0: 3},
    "os.removexattr": {0: None},
    "os.setxattr": {0: None},
    "os.utime": {0: 3},
}
_FILE_CHANGES: dict[str, dict[int, int | None]] = {
    **_ATTRIBUTE_CHANGES,
    "open": {0: None},
    "os.link": {0: 2, 1: 3},
    "os.mkdir": {0: 2},
    "os.remove": {0: 1},
    "os.rename": {0: 2, 1: 3},
    "os.rmdir": {0: 1},
    "os.symlink": {1: 2},
    "os.truncate": {0: None},
    "shutil.rmtree": {0: None},
    "sqlite3.connect": {0: None},
    "_winapi.CopyFile2": {1: None},
}
_OTHER_EFFECTS = (
    "os.exec", "os.fork", "os.kill", "os.posix_spawn", "os.spawn", "os.startfile", "os.system",
    "socket.", "subprocess.", "syslog.", "webbrowser.", "winreg.", "ctypes.", "builtins.input",
    "_thread.start", "_winapi.CreateProcess", "time.sleep",
)  # fmt: skip
_LISTINGS = ("os.listdir", "os.scandir")
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# Imports are exempt, and so is the socket pair that an event loop needs.
_EXEMPT_CALLERS = ("_find_and_load", "socketpair", "_fallback_socketpair")

_Hook = Callable[[str, tuple[Any, ...]], None]
_hooks: list[_Hook] = []


def _refuse(event: str) -> None:
    raise PermissionError(errno.EPERM, f"the sandbox does not allow {event}")


def stop_effects(
    refuse: Callable[[str], None] = _refuse, scratch: str = "", readable: list[str] | None = None
) -> None:
    """Call `refuse` before a process, a thread, a socket, a sleep, or a change outside `scratch`.

    With `readable`, also before any other file is read.
    """

    def is_forbidden(event: str, arguments: tuple[Any, ...]) -> bool:
        if event in _LISTINGS or (event == "open" and not arguments[2] & _WRITING):
            return readable is not None and not _is_within(arguments[0], [scratch, *readable])
        if event in _FILE_CHANGES:
            return not scratch or _changes_outside(scratch, event, arguments)
        return event.startswith(_OTHER_EFFECTS) or (not scratch and event == "os.chdir")

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if is_forbidden(event, arguments) and not _is_exempt(sys._getframe()):
            refuse(event)

    _install(hook)
    # Older versions of Python raise no event for these two.
    _add_event(time, "sleep", "time.sleep")
    _add_event(threading.Thread, "start", "_thread.start")


def stop_attribute_changes(scratch: str) -> None:
    """Refuse to change the mode, owner, times or extended attributes of a file elsewhere."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _ATTRIBUTE_CHANGES and _changes_outside(scratch, event, arguments):
            _refuse(event)

    _install(hook)


def _install(hook: _Hook) -> None:
    """The latest hook replaces the earlier ones, which Python itself cannot remove."""
    _hooks.append(hook)
    if len(_hooks) == 1:
        sys.addaudithook(lambda event, arguments: _hooks[-1](event, arguments))


def _add_event(owner: object, name: str, event: str) -> None:
    function = getattr(owner, name)

    def audited(*arguments: object) -> object:
        sys.audit(event)
        return function(*arguments)

    setattr(owner, name, audited)


def _changes_outside(scratch: str, event: str, arguments: tuple[Any, ...]) -> bool:
    for path_index, folder_index in _FILE_CHANGES[event].items():
        path = arguments[path_index]
        if event == "open" and (isinstance(path, int) or path == os.devnull):
            continue
        if isinstance(path, int):
            path = _path_of(path)
        elif folder_index and arguments[folder_index] not in (None, -1):
            path = os.path.join(_path_of(arguments[folder_index]), os.fsdecode(path))
        if not _is_within(path, [scratch]):
            return True
    return False


def _path_of(descriptor: int) -> str:
    if sys.platform == "darwin":
        import fcntl

        return os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    return f"/proc/self/fd/{descriptor}"


def _is_within(path: Any, places: list[str]) -> bool:
    if isinstance(path, int):  # It was judged when it was opened.
        return True
    real = os.path.join(os.path.normcase(os.path.realpath(os.fsdecode(path or "."))), "")
    return real.startswith(tuple(os.path.join(os.path.normcase(place), "") for place in places))


def _is_exempt(frame: FrameType | None) -> bool:
    while frame and frame.f_code.co_name not in _EXEMPT_CALLERS:
        frame = frame.f_back
    return bool(frame)
