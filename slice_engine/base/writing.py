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
    with _beside(target, content, mode=0o666) as draft:
        target.touch(exist_ok=False)  # Claim the name, which a rename would take from another file.
        draft.replace(target)


def _replace(target: Path, content: bytes, old: bytes) -> None:
    status = target.stat()
    if not (status.st_mode & 0o222 and os.access(target, os.W_OK)):
        raise SliceError("the file is read-only, so it was left as it is")
    with _beside(target, content, mode=0o600) as draft:
        can_rename = _RENAMES_KEEP_ALL and status.st_nlink == 1 and _take_owner(draft, status)
        if target.read_bytes() != old:
            raise SliceError(_CHANGED)
        if can_rename:
            shutil.copystat(target, draft)
            os.utime(draft)
            draft.replace(target)
        else:
            _overwrite(target, draft, old)


@contextlib.contextmanager
def _beside(target: Path, content: bytes, mode: int) -> Iterator[Path]:
    """Put the content safely on disk, in a hidden file in the target's folder."""
    draft = target.with_name(f".slice-{os.urandom(8).hex()}")
    try:
        draft.touch(mode, exist_ok=False)
        _fill(draft, content)
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _take_owner(draft: Path, wanted: os.stat_result) -> bool:
    present, owner = draft.stat(), (wanted.st_uid, wanted.st_gid)
    try:
        if (present.st_uid, present.st_gid) != owner:
            shutil.chown(draft, *owner)
    except OSError:
        return False
    return True


def _overwrite(target: Path, draft: Path, old: bytes) -> None:
    """Renaming would part hard links or change the owner. If we are killed here, the draft stays."""
    try:
        _fill(target, draft.read_bytes())
    except BaseException:
        try:
            _fill(target, old)
        except OSError as error:
            kept = draft.rename(draft.with_name(target.name + draft.name))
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
