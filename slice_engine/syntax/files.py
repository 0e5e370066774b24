"""Read and write source files without changing a byte that was not edited."""

import contextlib
import io
import json
import os
import shutil
import sys
import tempfile
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from slice_engine.base.errors import SliceError
from slice_engine.base.limits import LARGEST_FILE, LARGEST_NOTEBOOK, too_large
from slice_engine.syntax.ipynb import read_ipynb, with_sources
from slice_engine.syntax.notebook import Notebook

# Elsewhere `copystat` leaves out access lists and attributes, and Windows cannot replace an open file.
_RENAMES_KEEP_ALL = sys.platform == "linux"


@dataclass(frozen=True)
class SourceFile:
    path: Path
    content: bytes
    encoding: str
    text: str
    """Python, which for a notebook is all of its code as one text."""
    notebook: Notebook | None = None
    skipped: str | None = None
    """Why a file that is in order has no text for us."""

    @classmethod
    def read(cls, path: Path) -> "SourceFile":
        return cls.decode(path, read_content(path))

    @classmethod
    def decode(cls, path: Path, content: bytes) -> "SourceFile":
        try:
            if not is_notebook(path):
                encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
                return cls(path, content, encoding, content.decode(encoding))
            encoding = json.detect_encoding(content)
            language, cells = read_ipynb(content.decode(encoding))
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise SliceError(
                f"Python cannot decode the file ({error}); save it as UTF-8"
            ) from error
        skipped = None if language == "python" else f"its language is {language}"
        notebook = Notebook([] if skipped else cells)
        return cls(path, content, encoding, notebook.text, notebook, skipped)

    def encode(self, text: str) -> bytes:
        """Return the file's content with that text in place of its own."""
        if text == self.text:
            return self.content
        if self.notebook:
            document = self.content.decode(self.encoding)
            text = with_sources(document, self.notebook.changed_cells(text))
        try:
            return text.encode(self.encoding)
        except UnicodeError as error:
            raise SliceError(
                f"the new code does not fit the file's encoding, {self.encoding}; save it as UTF-8"
            ) from error

    def write(self, text: str) -> None:
        """Replace the file's content, so that a failure leaves the old content whole."""
        content = self.encode(text)
        target = self.path.resolve()
        try:
            status = target.stat()
            if not (status.st_mode & 0o222 and os.access(target, os.W_OK)):
                raise SliceError("the file is read-only, so it was left as it is")
            with _beside(target, content) as draft:
                can_rename = (
                    _RENAMES_KEEP_ALL and status.st_nlink == 1 and _take_owner(draft, status)
                )
                if target.read_bytes() != self.content:
                    raise SliceError(
                        "the file changed meanwhile, so it was left as it is; run again"
                    )
                if can_rename:
                    shutil.copystat(target, draft)
                    os.utime(draft)
                    draft.replace(target)
                else:
                    _overwrite(target, draft, self.content)
        except OSError as error:
            raise SliceError(
                f"cannot write in {target.parent} ({error.strerror}), so the file was left as it is"
            ) from error


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


def read_content(path: Path) -> bytes:
    limit = LARGEST_NOTEBOOK if is_notebook(path) else LARGEST_FILE
    try:
        with path.open("rb") as stream:
            # Asking for the whole limit would set that much memory aside.
            content = stream.read(min(os.fstat(stream.fileno()).st_size or limit, limit) + 1)
    except OSError as error:
        raise SliceError(f"cannot read the file: {error.strerror}") from error
    if len(content) > limit:
        raise SliceError(too_large(limit))
    return content


@contextlib.contextmanager
def _beside(target: Path, content: bytes) -> Iterator[Path]:
    """Put the content safely on disk, in a hidden file in the target's folder."""
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=".slice-")
    try:
        os.close(descriptor)
        _fill(Path(name), content)
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)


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
