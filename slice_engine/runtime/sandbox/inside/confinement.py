"""Limit the current process, using what the system offers without privileges."""

from __future__ import annotations

import contextlib
import os
import struct
import sys

from .system_calls import SystemCalls, this_machine

MEMORY_BYTES = 4 << 30
FILE_BYTES = 64 << 20

_LANDLOCK_CREATE, _LANDLOCK_ADD, _LANDLOCK_RESTRICT = 444, 445, 446
_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38
_SET_FILTER, _NEW_LISTENER = 1, 1 << 3
_WRITE_FILE, _READ_FILE, _READ_FOLDER, _TRUNCATE = 1 << 1, 1 << 2, 1 << 3, 1 << 14
# Writing, removing and making files of each kind; then what each later version of Landlock adds.
_WRITE_RIGHTS = {1: _WRITE_FILE | 0b1_1111_1111 << 4, 2: 1 << 13, 3: _TRUNCATE}
_FILE_RIGHTS = _WRITE_FILE | _READ_FILE | _TRUNCATE
_SIGNAL_SCOPE_VERSION = 6


def limit_resources() -> list[str]:
    """Set the limits, and return the names of those now in force."""
    if sys.platform == "win32":
        return []
    import resource

    limits = {
        "memory": (resource.RLIMIT_DATA, MEMORY_BYTES),
        "file size": (resource.RLIMIT_FSIZE, FILE_BYTES),
    }
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    in_force = []
    for name, (kind, most) in limits.items():
        hard = resource.getrlimit(kind)[1]
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(kind, (most if hard < 0 else min(most, hard),) * 2)
            in_force.append(name)
    return in_force if sys.platform == "linux" else [n for n in in_force if n != "memory"]


def confine(scratch: str, readable: list[str] | None) -> list[str]:
    """Apply the seccomp and Landlock limits that this kernel has, and return their names.

    With `readable`, no other file or folder can be read, except the scratch folder.
    """
    if sys.platform != "linux":
        return []
    try:
        _libc("prctl", _PR_SET_PDEATHSIG, 9, 0, 0, 0)
    except ImportError:  # This Python was built without ctypes.
        return []
    _libc("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    machine = this_machine()
    limits = _filter_calls(machine) if machine else []
    return limits + _restrict_files(scratch, readable)


def _libc(function: str, *arguments: int | bytes | None) -> int:
    import ctypes

    widened = (ctypes.c_long(value) if isinstance(value, int) else value for value in arguments)
    return int(getattr(ctypes.CDLL(None), function)(*widened))


def _add_filter(machine: SystemCalls, code: bytes, flags: int) -> int:
    import ctypes

    buffer = ctypes.create_string_buffer(code)
    program = struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))
    return _libc("syscall", machine.seccomp, _SET_FILTER, flags, program)


def _restrict_files(scratch: str, readable: list[str] | None) -> list[str]:
    version = _libc("syscall", _LANDLOCK_CREATE, None, 0, 1)
    reading = 0 if readable is None else _READ_FILE | _READ_FOLDER
    rights = reading + sum(bits for since, bits in _WRITE_RIGHTS.items() if version >= since)
    scopes = 0b11 if version >= _SIGNAL_SCOPE_VERSION else 0
    ruleset = _libc("syscall", _LANDLOCK_CREATE, struct.pack("QQQ", rights, 0, scopes), 24, 0)
    if ruleset < 0:
        return []
    rules = {**dict.fromkeys(readable or [], reading), scratch: rights, os.devnull: rights}
    for path, allowed in rules.items():
        with contextlib.suppress(OSError):
            descriptor = os.open(path, os.O_PATH)
            rule = struct.pack(
                "=Qi", allowed if os.path.isdir(path) else allowed & _FILE_RIGHTS, descriptor
            )
            _libc("syscall", _LANDLOCK_ADD, ruleset, 1, rule, 0)
            os.close(descriptor)
    is_restricted = _libc("syscall", _LANDLOCK_RESTRICT, ruleset, 0) == 0
    os.close(ruleset)
    limits = {"writes": rights, "reads": reading, "signals": scopes}
    return [name for name, bits in limits.items() if bits and is_restricted]


def _filter_calls(machine: SystemCalls) -> list[str]:
    if _add_filter(machine, machine.denying_filter(), 0) < 0:
        return []
    return ["network", "detaching", *(["attributes"] if _ask_parent(machine) else [])]


def _ask_parent(machine: SystemCalls) -> bool:
    """Have the parent approve each change of attributes, if it gave us a socket as stdin."""
    import _socket  # `socket` takes far longer to load.

    try:
        channel = _socket.socket(fileno=os.dup(0))
    except OSError:
        return False
    with contextlib.closing(channel):
        listener = _add_filter(machine, machine.asking_filter(), _NEW_LISTENER)
        if listener < 0:  # A process has only one listener, and some containers have taken it.
            return False
        rights = (_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("i", listener))
        channel.sendmsg([b"."], [rights])
        os.close(listener)
    return True
