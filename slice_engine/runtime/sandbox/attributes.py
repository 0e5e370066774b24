"""Let a child change the mode, owner, times and extended attributes only of its scratch files.

Landlock does not cover these, and a seccomp filter cannot read a path. So the kernel holds each
such call while we look at the file that it names: see seccomp_unotify(2).
"""

import contextlib
import errno
import os
import re
import select
import socket
import struct
import subprocess
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from slice_engine.runtime.sandbox.inside.system_calls import (
    FileArguments,
    SystemCalls,
    this_machine,
)

_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_REQUEST, _RESPONSE = struct.Struct("QI4xi12x6Q"), struct.Struct("QqiI")
_CONTINUE = 1
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW = -100, 0x100
_LONGEST_PATH = 4096


@contextlib.contextmanager
def attribute_watch(scratch: Path) -> Iterator[int]:
    """Yield a socket for a child's stdin. The child sends us its seccomp listener over it."""
    machine = this_machine()
    if not (machine and _may_read_children()):
        yield subprocess.DEVNULL
        return
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.shutdown(socket.SHUT_WR)
        thread = threading.Thread(target=_serve, args=(ours, machine, scratch), daemon=True)
        thread.start()
        try:
            yield theirs.fileno()
        finally:
            theirs.shutdown(socket.SHUT_WR)
            thread.join()


def _may_read_children() -> bool:
    """A hardened system keeps even a parent out of its children's memory."""
    with contextlib.suppress(OSError):
        return int(Path("/proc/sys/kernel/yama/ptrace_scope").read_text()) < 2
    return os.path.exists("/proc/self/mem")


def _serve(channel: socket.socket, machine: SystemCalls, scratch: Path) -> None:
    for listener in socket.recv_fds(channel, 1, 1)[1]:
        poll = select.poll()
        poll.register(channel, select.POLLIN)
        poll.register(listener, select.POLLIN)
        while poll.poll() == [(listener, select.POLLIN)]:
            with contextlib.suppress(OSError):  # The caller was killed or interrupted meanwhile.
                _answer(listener, machine, scratch)
        os.close(listener)


def _answer(listener: int, machine: SystemCalls, scratch: Path) -> None:
    import fcntl

    request = fcntl.ioctl(listener, _RECEIVE, bytes(_REQUEST.size))
    key, pid, number, *arguments = _REQUEST.unpack(request)
    try:
        file = _file_named(pid, machine.file_arguments(number), arguments)
        refusal = 0 if file.is_relative_to(scratch) else errno.EPERM
    except OSError as error:
        refusal = error.errno or errno.EPERM
    except OverflowError:
        refusal = errno.EFAULT
    fcntl.ioctl(listener, _SEND, _RESPONSE.pack(key, 0, -refusal, 0 if refusal else _CONTINUE))


def _file_named(pid: int, places: FileArguments, arguments: Sequence[int]) -> Path:
    """Resolve the call's file as the kernel will for that process."""
    process = f"/proc/{pid}"
    descriptor = _AT_FDCWD
    if places.descriptor is not None:
        [descriptor] = struct.unpack_from("i", struct.pack("Q", arguments[places.descriptor]))
    start = f"{process}/cwd" if descriptor == _AT_FDCWD else f"{process}/fd/{descriptor}"
    path = "" if places.path is None else _text_at(process, arguments[places.path])
    if not path:
        return Path(os.readlink(start))
    # The C library names an open file like this, when it must not follow a link.
    path = re.sub(r"^/proc/(self|thread-self)(?=/)", process, path)
    flags = 0 if places.flags is None else arguments[places.flags]
    follows_links = places.follows_links and not flags & _AT_SYMLINK_NOFOLLOW
    file = os.open(os.path.join(start, path), os.O_PATH | (0 if follows_links else os.O_NOFOLLOW))
    try:
        return Path(os.readlink(f"/proc/self/fd/{file}"))
    finally:
        os.close(file)


def _text_at(process: str, address: int) -> str:
    if not address:
        return ""
    with open(f"{process}/mem", "rb", buffering=0) as memory:
        return os.fsdecode(os.pread(memory.fileno(), _LONGEST_PATH, address).partition(b"\0")[0])
