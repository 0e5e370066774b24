"""A unified diff that `git apply` and `patch -p1` take, whatever the file's encoding."""

import difflib
import io
import os
from pathlib import Path


def unified_diff(path: Path, before: bytes, after: bytes) -> bytes:
    absolute = Path(os.path.abspath(path))
    shown = absolute.relative_to(Path.cwd()) if absolute.is_relative_to(Path.cwd()) else absolute
    # A tab ends the name, so that a space in it is not taken for the start of a date.
    name = os.fsencode(shown.as_posix().lstrip("/")) + b"\t" * (" " in str(shown))
    old, new = (io.BytesIO(content).readlines() for content in (before, after))
    lines = difflib.diff_bytes(difflib.unified_diff, old, new, b"a/" + name, b"b/" + name)
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in lines
    )
