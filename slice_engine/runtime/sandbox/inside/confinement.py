"""Limit the current process, using what the system offers without privileges."""

from __future__ import annotations

import contextlib
import os
import struct
import sys
from typing import Any

MEMORY_BYTES = 4 << 30
FILE_BYTES = 64 << 20

_LANDLOCK_CREATE, _LANDLOCK_ADD, _LANDLOCK_RESTRICT = 444, 445, 446
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_WRITE_FILE, _TRUNCATE = 1 << 1, 1 << 14
# Writing, removing and making files of each kind; then what each later version of Landlock adds.
_WRITE_RIGHTS = {1: _WRITE_FILE | 0b1_1111_1111 << 4, 2: 1 << 13, 3: _TRUNCATE}
_SIGNAL_SCOPE_VERSION = 6

# For each machine: its audit number, then socket, setsid, setpgid and io_uring_setup.
_DENIED_CALLS = {
    "x86_64": (0xC000003E, (41, 112, 109, 425)),
    "aarch64": (0xC00000B7, (198, 157, 154, 425)),
}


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


def confine(scratch: str) -> list[str]:
    """Shut off what the kernel lets us, and return the names of what was shut off."""
    if sys.platform != "linux":
        return []
    try:
        import ctypes
    except ImportError:
        return []
    libc = ctypes.CDLL(None)

    def call(function: Any, *arguments: int | bytes | None) -> int:
        return int(function(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments)))

    call(libc.prctl, _PR_SET_PDEATHSIG, 9, 0, 0, 0)
    call(libc.prctl, _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    shut = []

    version = call(libc.syscall, _LANDLOCK_CREATE, None, 0, 1)
    rights = sum(bits for since, bits in _WRITE_RIGHTS.items() if version >= since)
    scopes = 0b11 if version >= _SIGNAL_SCOPE_VERSION else 0
    ruleset = call(libc.syscall, _LANDLOCK_CREATE, struct.pack("QQQ", rights, 0, scopes), 24, 0)
    if ruleset >= 0:
        for path, allowed in ((scratch, rights), (os.devnull, rights & (_WRITE_FILE | _TRUNCATE))):
            descriptor = os.open(path, os.O_PATH)
            call(
                libc.syscall, _LANDLOCK_ADD, ruleset, 1, struct.pack("=Qi", allowed, descriptor), 0
            )
            os.close(descriptor)
        if call(libc.syscall, _LANDLOCK_RESTRICT, ruleset, 0) == 0:
            shut += ["writes", "signals"] if scopes else ["writes"]
        os.close(ruleset)

    if sys.maxsize > 2**32 and (machine := _DENIED_CALLS.get(os.uname().machine)):
        code = _filter(*machine)
        buffer = ctypes.create_string_buffer(code)
        program = struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))
        if call(libc.prctl, _PR_SET_SECCOMP, 2, program, 0, 0) == 0:
            shut += ["network", "detaching"]
    return shut


def _filter(architecture: int, denied: tuple[int, ...]) -> bytes:
    """Return a seccomp program that fails the denied calls, and all foreign ones, with EPERM."""
    load, if_equal, if_at_least, give = 0x20, 0x15, 0x35, 0x06
    allow, refuse, foreign_calls = 0x7FFF0000, 0x00050001, 0x40000000
    count = len(denied)
    steps = [
        (load, 0, 0, 4),
        (if_equal, 0, count + 3, architecture),
        (load, 0, 0, 0),
        (if_at_least, count + 1, 0, foreign_calls),
        *((if_equal, count - index, 0, number) for index, number in enumerate(denied)),
        (give, 0, 0, allow),
        (give, 0, 0, refuse),
    ]
    return b"".join(struct.pack("HBBI", *step) for step in steps)
