"""Write a file of the user's, so that a failure leaves it as it was."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from slice_engine.base.errors import SliceError

# Elsewhere `copystat` leaves out access lists and attributes, and Windows cannot replace an open file.
_RENAMES_KEEP_ALL = sys.platform == "linux"
_CHANGED = "the file changed meanwhile, so it was left as it is; run again"


def write_file(path: Path, content: bytes, old: bytes | None) -> None:
    """Write only if the file still holds `old`. None stands for a file that does not exist."""
    target = Path(os.path.realpath(path))
    try:
        if old is None:
            _create(target, content)
        else:
            _replace(target, content, old)
    except FileExistsError as error:
        raise SliceError(_CHANGED) from error
    except OSError as error:
        outcome = "not made" if old is None else "left as it is"
        raise SliceError(
            f"cannot write in {target.parent} ({error.strerror}), so the file was {outcome}"
        ) from error


def _create(target: Path, content: bytes) -> None:
    with _temporary_beside(target, content, mode=0o666) as temporary:
        target.touch(exist_ok=False)  # A rename would replace a file that was created meanwhile.
        temporary.replace(target)


def _replace(target: Path, content: bytes, old: bytes) -> None:
    status = target.stat()
    if not (status.st_mode & 0o222 and os.access(target, os.W_OK)):
        raise SliceError("the file is read-only, so it was left as it is")
    with _temporary_beside(target, content, mode=0o600) as temporary:
        can_rename = _RENAMES_KEEP_ALL and status.st_nlink == 1 and _take_owner(temporary, status)
        if target.read_bytes() != old:
            raise SliceError(_CHANGED)
        if can_rename:
            shutil.copystat(target, temporary)
            os.utime(temporary)
            temporary.replace(target)
        else:
            _overwrite(target, temporary, old)


@contextlib.contextmanager
def _temporary_beside(target: Path, content: bytes, mode: int) -> Iterator[Path]:
    """Put the content safely on disk, in a hidden file in the target's folder."""
    temporary = target.with_name(f".slice-{os.urandom(8).hex()}")
    try:
        temporary.touch(mode, exist_ok=False)
        _fill(temporary, content)
        yield temporary
    finally:
        temporary.unlink(missing_ok=True)


def _take_owner(temporary: Path, wanted: os.stat_result) -> bool:
    present, owner = temporary.stat(), (wanted.st_uid, wanted.st_gid)
    try:
        if (present.st_uid, present.st_gid) != owner:
            shutil.chown(temporary, *owner)
    except OSError:
        return False
    return True


def _overwrite(target: Path, temporary: Path, old: bytes) -> None:
    """Write in place, to keep hard links and the owner. If we are killed, the temporary file remains."""
    try:
        _fill(target, temporary.read_bytes())
    except BaseException:
        try:
            _fill(target, old)
        except OSError as error:
            kept = temporary.rename(temporary.with_name(target.name + temporary.name))
            raise SliceError(
                f"the write failed halfway ({error.strerror}); the whole new text is in {kept}"
            ) from error
        raise


def _fill(file: Path, content: bytes) -> None:
    with file.open("r+b") as stream:
        stream.write(content)
        stream.truncate()
        stream.flush()
        os.fsync(stream.fileno())
