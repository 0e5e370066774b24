"""A file of the findings that a project has accepted for now, one to a line so that it merges well.

A line of format 2 ends in a fingerprint. A line of format 1 ends in a hash that includes the
message, which a later release cannot work out again, so it hides one finding of its code in its
definition. A file of format 2 may hold both kinds: a run converts only the lines that it checks.
"""

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.settings import Code
from slice_engine.base.writing import write_file
from slice_engine.checks.finding import Finding
from slice_engine.checks.fingerprint import digest, fingerprint
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import LINE_BREAK, newline_of

MODULE = "-"
"""Stands for the definition of a finding that lies in none."""

_FORMAT = 2
_HEADER = re.compile(r"# slice baseline, format (\d+)")
_LINE = re.compile(r"(.+) ([a-z-]+) (\S+) ([0-9a-f]{12}(?:-[0-9a-f]{4})?)")
_LAYOUT = re.compile(r"""[\s,'"()\\]""")
"""The characters that format 1 removed before hashing."""


class BaselineEntry(NamedTuple):
    """A line of a baseline, without its path."""

    code: str
    definition: str
    digest: str

    @property
    def loosened(self) -> "BaselineEntry":
        """Keep only the first hash of a fingerprint. A line of format 1 keeps no hash."""
        return self._replace(digest=self.digest.rpartition("-")[0])


class Mark(NamedTuple):
    """Identifies a finding within its file, without a line or a column."""

    entry: BaselineEntry
    format_1_digest: str
    """Matches a line of format 1 exactly, as long as our message has not changed."""


def mark_of(finding: Finding, module: Module) -> Mark:
    within = finding.within
    if within is None and finding.routine:
        within = finding.routine.function.qualified_name
    code, location = finding.code, finding.location
    identity = fingerprint(module, location.span, is_call=code is Code.VIOLATING_CALL)
    worded = digest(_LAYOUT.sub("", location.text + finding.message))
    return Mark(BaselineEntry(code.value, within or MODULE, identity), worded)


def mark_of_file(code: str) -> Mark:
    """Mark a fault of the whole file. Its place and its cause depend on the version of Python."""
    return Mark(BaselineEntry(code, MODULE, "000000000000-0000"), "")


class Baseline:
    def __init__(self, path: Path, may_be_missing: bool = False) -> None:
        self.path = path
        self._folder = os.path.realpath(path.parent)
        self._entries: dict[str, list[BaselineEntry]] = defaultdict(list)
        self._comments: list[str] = []
        self._content = None if may_be_missing and not path.exists() else _read(path)
        text = (self._content or b"").decode("utf-8-sig", errors="surrogateescape")
        self._newline = newline_of(text)
        self._parse(text)

    @property
    def has_format_1(self) -> bool:
        return any(not entry.loosened.digest for own in self._entries.values() for entry in own)

    def match(
        self, file: Path, marks: Sequence[Mark]
    ) -> tuple[dict[int, BaselineEntry], list[BaselineEntry]]:
        """Return the entries that hide a mark, by its index, and the others. Each hides only one."""
        matched: dict[int, BaselineEntry] = {}
        left = self._entries.get(self._name(file), [])
        for is_exact in (True, False):
            waiting = defaultdict(list)
            for entry in left:
                waiting[entry if is_exact else entry.loosened].append(entry)
            for index, (entry, worded) in enumerate(marks):
                own = entry if is_exact else entry.loosened
                old = entry._replace(digest=worded if is_exact else "")
                if index not in matched and (entries := waiting.get(own) or waiting.get(old)):
                    matched[index] = entries.pop()
            left = [entry for entries in waiting.values() for entry in entries]
        return matched, left

    def change(
        self, file: Path, added: Iterable[BaselineEntry], removed: Iterable[BaselineEntry]
    ) -> None:
        entries = self._entries[self._name(file)]
        for entry in removed:
            entries.remove(entry)
        entries += added

    def drop_missing_files(self, folders: Sequence[Path]) -> int:
        """Forget the entries of the files that are gone from these folders, and count them."""
        paths = {name: Path(os.path.normpath(Path(self._folder, name))) for name in self._entries}
        gone = [
            name
            for name, path in paths.items()
            if _is_gone(path) and any(map(path.is_relative_to, folders))
        ]
        return sum(len(self._entries.pop(name)) for name in gone)

    def write(self) -> int:
        """Return the number of entries."""
        lines = [" ".join((name, *entry)) for name, own in self._entries.items() for entry in own]
        header = f"# slice baseline, format {_FORMAT}"
        text = self._newline.join([header, *self._comments, *sorted(lines), ""])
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

    def _parse(self, text: str) -> None:
        path, lines = self.path, [line.rstrip() for line in LINE_BREAK.split(text)]
        if text.strip() and not any(map(_HEADER.fullmatch, lines)):
            raise SetupError(f"{path} is not a baseline, so it was left as it is")
        for number, line in enumerate(lines, 1):
            if header := _HEADER.fullmatch(line):
                if int(header[1]) > _FORMAT:
                    raise SetupError(f"{path} needs a newer slice, so it was left as it is")
            elif line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
                raise SetupError(
                    f"{path}:{number}: the baseline has a merge conflict; keep both sides"
                )
            elif match := _LINE.fullmatch(line):
                self._entries[match[1]].append(BaselineEntry(*match.groups()[1:]))
            elif line.startswith("#"):
                self._comments.append(line)
            elif line:
                raise SetupError(f"{path}:{number}: this is not a line of a baseline")


def _read(path: Path) -> bytes:
    if path.exists() and not path.is_file():
        raise SetupError(f"the baseline {path} is not a file")
    try:
        return path.read_bytes()
    except OSError as error:
        remedy = "; make it with --write-baseline" * isinstance(error, FileNotFoundError)
        raise SetupError(f"cannot read the baseline {path}: {error.strerror}{remedy}") from error


def _is_gone(path: Path) -> bool:
    """Whether it surely does not exist. A permission error does not show that."""
    try:
        path.lstat()
    except (OSError, ValueError) as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
