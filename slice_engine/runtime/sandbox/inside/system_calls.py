"""The Linux system calls that are filtered, by their numbers on each machine that we know."""

from __future__ import annotations

import os
import struct
import sys
from typing import NamedTuple

_MACHINES = ("x86_64", "aarch64")
_ARCHITECTURES = (0xC000003E, 0xC00000B7)
_SECCOMP = (317, 277)
_IOCTL = (16, 29)
_DENIED = {"socket": (41, 198), "setsid": (112, 157), "setpgid": (109, 154), "io_uring_setup": (425, 425)}  # fmt: skip
# FS_IOC_SETFLAGS, FS_IOC_SETVERSION and FS_IOC_FSSETXATTR, which `chattr` uses.
_ATTRIBUTE_REQUESTS = (0x40086602, 0x40087602, 0x401C5820)


class FileArguments(NamedTuple):
    """Which of a call's arguments, by position, name the file that it changes."""

    descriptor: int | None = None
    path: int | None = None
    flags: int | None = None
    follows_links: bool = True


_PATH, _LINK = FileArguments(path=0), FileArguments(path=0, follows_links=False)
_DESCRIPTOR = FileArguments(descriptor=0)
_ATTRIBUTE_CALLS = {
    "chmod": ((90, None), _PATH),
    "fchmod": ((91, 52), _DESCRIPTOR),
    "fchmodat": ((268, 53), FileArguments(0, 1)),
    "fchmodat2": ((452, 452), FileArguments(0, 1, 3)),
    "chown": ((92, None), _PATH),
    "fchown": ((93, 55), _DESCRIPTOR),
    "lchown": ((94, None), _LINK),
    "fchownat": ((260, 54), FileArguments(0, 1, 4)),
    "utime": ((132, None), _PATH),
    "utimes": ((235, None), _PATH),
    "futimesat": ((261, None), FileArguments(0, 1)),
    "utimensat": ((280, 88), FileArguments(0, 1, 3)),
    "setxattr": ((188, 5), _PATH),
    "lsetxattr": ((189, 6), _LINK),
    "fsetxattr": ((190, 7), _DESCRIPTOR),
    "setxattrat": ((463, 463), FileArguments(0, 1, 2)),
    "removexattr": ((197, 14), _PATH),
    "lremovexattr": ((198, 15), _LINK),
    "fremovexattr": ((199, 16), _DESCRIPTOR),
    "removexattrat": ((466, 466), FileArguments(0, 1, 2)),
    "file_setattr": ((469, 469), FileArguments(0, 1, 4)),
    "truncate": ((76, 45), _PATH),  # Landlock covers it only from its third version.
}

# Classic BPF: the instructions, where seccomp puts a call's fields, and the verdicts.
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _SECOND_ARGUMENT = 0, 4, 24
_ALLOW, _REFUSE, _ASK = 0x7FFF0000, 0x00050001, 0x7FC00000
_FIRST_X32_CALL = 0x40000000
Steps = list[tuple[int, int, int, int]]


class SystemCalls:
    def __init__(self, column: int) -> None:
        self._column = column
        self.seccomp = _SECCOMP[column]
        self._calls = {
            number: arguments
            for numbers, arguments in _ATTRIBUTE_CALLS.values()
            if (number := numbers[column])
        }

    def file_arguments(self, number: int) -> FileArguments:
        return _DESCRIPTOR if number == _IOCTL[self._column] else self._calls[number]

    def denying_filter(self) -> bytes:
        """Fail the denied calls with EPERM, and all that are numbered for another machine."""
        return _program(
            (_LOAD, 0, 0, _ARCHITECTURE),
            (_IF_EQUAL, 1, 0, _ARCHITECTURES[self._column]),
            (_RETURN, 0, 0, _REFUSE),
            (_LOAD, 0, 0, _NUMBER),
            (_IF_AT_LEAST, 0, 1, _FIRST_X32_CALL),
            (_RETURN, 0, 0, _REFUSE),
            *_if_among([numbers[self._column] for numbers in _DENIED.values()], _REFUSE),
        )

    def asking_filter(self) -> bytes:
        """Hold each call that changes a file's attributes until a listener has answered."""
        return _program(
            (_LOAD, 0, 0, _NUMBER),
            *_if_among(list(self._calls), _ASK),
            (_IF_EQUAL, 1, 0, _IOCTL[self._column]),
            (_RETURN, 0, 0, _ALLOW),
            (_LOAD, 0, 0, _SECOND_ARGUMENT),
            *_if_among(list(_ATTRIBUTE_REQUESTS), _ASK),
        )


def this_machine() -> SystemCalls | None:
    if sys.platform != "linux" or sys.maxsize < 2**32 or os.uname().machine not in _MACHINES:
        return None
    return SystemCalls(_MACHINES.index(os.uname().machine))


def _if_among(values: list[int], verdict: int) -> Steps:
    pairs = (((_IF_EQUAL, 0, 1, value), (_RETURN, 0, 0, verdict)) for value in values)
    return [step for pair in pairs for step in pair]


def _program(*steps: tuple[int, int, int, int]) -> bytes:
    return b"".join(struct.pack("HBBI", *step) for step in (*steps, (_RETURN, 0, 0, _ALLOW)))
