"""Read and write source files without changing a byte that was not edited."""

import io
import os
import shutil
import tempfile
import tokenize
from dataclasses import dataclass
from pathlib import Path

from slice_engine.errors import SliceError


@dataclass(frozen=True)
class SourceFile:
    path: Path
    content: bytes
    encoding: str
    text: str

    @classmethod
    def read(cls, path: Path) -> "SourceFile":
        try:
            content = path.read_bytes()
            encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
            return cls(path, content, encoding, content.decode(encoding))
        except OSError as error:
            raise SliceError(f"cannot read the file: {error.strerror}") from error
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise SliceError(
                f"Python cannot decode the file ({error}); save it as UTF-8"
            ) from error

    def encode(self, text: str) -> bytes:
        try:
            return text.encode(self.encoding)
        except UnicodeError as error:
            raise SliceError(
                f"the new code does not fit the file's encoding, {self.encoding}; save it as UTF-8"
            ) from error

    def write(self, text: str) -> None:
        """Replace the file in one step, so that a failure leaves the old one whole."""
        content = self.encode(text)
        target = self.path.resolve()
        try:
            status = target.stat()
            if not (status.st_mode & 0o222 and os.access(target, os.W_OK)):
                raise SliceError("the file is read-only, so it was left as it is")
            if target.read_bytes() != self.content:
                raise SliceError("the file changed meanwhile, so it was left as it is; run again")
            _replace(target, content, status)
        except OSError as error:
            raise SliceError(f"cannot write the file: {error.strerror}") from error


def _replace(target: Path, content: bytes, status: os.stat_result) -> None:
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        drafted = draft.stat()
        is_same_owner = (drafted.st_uid, drafted.st_gid) == (status.st_uid, status.st_gid)
        if status.st_nlink == 1 and is_same_owner:
            shutil.copymode(target, draft)
            draft.replace(target)
            return
        # Renaming would part hard links or change the owner. The draft showed that there is room.
        draft.unlink()
        with target.open("r+b") as stream:
            stream.write(content)
            stream.truncate()
    finally:
        draft.unlink(missing_ok=True)
