"""Read and write source files without changing a byte that was not edited."""

import io
import json
import os
import tokenize
from dataclasses import dataclass
from pathlib import Path

from slice_engine.base.errors import SliceError
from slice_engine.base.limits import LARGEST_FILE, LARGEST_NOTEBOOK, too_large
from slice_engine.base.writing import write_file
from slice_engine.syntax.ipynb import read_ipynb, with_sources
from slice_engine.syntax.notebook import Notebook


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
        write_file(self.path, self.encode(text), self.content)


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
