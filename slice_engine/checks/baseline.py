"""A file of the findings that a project has accepted for now, one to a line so that it merges well."""

import contextlib
import hashlib
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, TypeVar

from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.writing import write_file
from slice_engine.checks.finding import Finding
from slice_engine.syntax.text import LINE_BREAK

_HEADER = "# slice baseline, format 1"
_ANY_HEADER = re.compile(r"# slice baseline, format (\d+)")
_LINE = re.compile(r"(.+) ([a-z-]+) (\S+) ([0-9a-f]{12})")
_LAYOUT = re.compile(r"""[\s,'"()\\]""")
"""What a formatter may add or take away."""
_Found = TypeVar("_Found")


class Mark(NamedTuple):
    """What tells a finding from the others of its file. It holds no position."""

    code: str
    definition: str
    digest: str


class Entry(NamedTuple):
    path: str
    """From the baseline's folder, with forward slashes."""
    mark: Mark


def mark_of(finding: Finding) -> Mark:
    within = finding.routine.definition.qualified_name if finding.within is None else finding.within
    return new_mark(finding.code.value, within, finding.location.text + finding.message)


def new_mark(code: str, definition: str, words: str) -> Mark:
    digest = hashlib.sha256(_LAYOUT.sub("", words).encode(errors="surrogatepass")).hexdigest()
    return Mark(code, definition or "-", digest[:12])


class Baseline:
    def __init__(self, path: Path, may_be_missing: bool = False) -> None:
        self.path = path
        self._folder = os.path.realpath(path.parent)
        self._marks: dict[str, Counter[Mark]] = {}
        self._content = None if may_be_missing and not path.exists() else _read(path)
        for entry in _entries(path, self._content or b""):
            self._marks.setdefault(entry.path, Counter())[entry.mark] += 1

    def sift(
        self, file: Path, found: Iterable[_Found], mark: Callable[[_Found], Mark]
    ) -> tuple[list[_Found], list[Mark]]:
        """Return a file's new findings, and the entries that none matched. An entry hides only one."""
        left, new = Counter(self._marks.get(self._name(file), ())), []
        for it in found:
            left[own := mark(it)] -= 1
            if left[own] < 0:
                new.append(it)
        return new, list(left.elements())

    def change(self, file: Path, added: Iterable[Mark], removed: Iterable[Mark]) -> None:
        old = self._marks.get(name := self._name(file), Counter())
        self._marks[name] = old + Counter(added) - Counter(removed)

    def drop_missing_files(self) -> int:
        """Forget the entries of files that are gone, and count them."""
        gone = [it for it in self._marks if not os.path.exists(os.path.join(self._folder, it))]
        return sum(self._marks.pop(name).total() for name in gone)

    def write(self) -> int:
        """Return the number of entries."""
        lines = [
            " ".join((name, *it)) for name, own in self._marks.items() for it in own.elements()
        ]
        text = "\n".join([_HEADER, *sorted(lines), ""])
        try:
            write_file(self.path, text.encode(errors="surrogateescape"), self._content)
        except SliceError as error:
            raise SetupError(f"{self.path}: {error}") from error
        return len(lines)

    def _name(self, file: Path) -> str:
        real = os.path.join(os.path.realpath(file.parent), file.name)
        with contextlib.suppress(ValueError):  # On Windows, no path leads to another drive.
            real = os.path.relpath(real, self._folder)
        return Path(real).as_posix()


def _read(path: Path) -> bytes:
    if path.exists() and not path.is_file():
        raise SetupError(f"the baseline {path} is not a file")
    try:
        return path.read_bytes()
    except OSError as error:
        remedy = "; make it with --write-baseline" * isinstance(error, FileNotFoundError)
        raise SetupError(f"cannot read the baseline {path}: {error.strerror}{remedy}") from error


def _entries(path: Path, content: bytes) -> Iterable[Entry]:
    text = content.decode("utf-8-sig", errors="surrogateescape")
    first, *lines = (line.rstrip() for line in LINE_BREAK.split(text))
    if text.strip() and first != _HEADER:
        problem = "needs a newer slice" if _ANY_HEADER.match(first) else "is not a baseline"
        raise SetupError(f"{path} {problem}, so it was left as it is")
    for number, line in enumerate(lines, 2):
        if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            raise SetupError(f"{path}:{number}: the baseline has a merge conflict; keep both sides")
        if match := _LINE.fullmatch(line):
            yield Entry(match[1], Mark(*match.groups()[1:]))
        elif line and not line.startswith("#"):
            raise SetupError(f"{path}:{number}: this is not a line of a baseline")
