"""Keep the results of a run over many files, each with what it rests on, for the next such run."""

import functools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, msgpack

from slice_engine.workspace.file import File
from slice_engine.workspace.sights import Look, Sights
from slice_engine.workspace.stamp import stamp_of
from slice_engine.workspace.workspace import Workspace


class Entry(NamedTuple):
    result: bytes
    bases: list[bytes]
    """The files that it was worked out from, and the searches that must still find nothing new."""


class _Page(Struct, array_like=True):
    texts: list[str]
    """The cache's key for each file."""
    entries: list[Entry]
    sights: list[tuple[Look, bytes, str]]


class Ledger:
    def __init__(self, workspace: Workspace, files: Sequence[File], purpose: object) -> None:
        """`purpose` holds whatever else the results depend on, and has a faithful `repr`."""
        self._workspace, self._files, self._cache = workspace, files, workspace.cache
        self._sights: Sights = {}
        self._folder = functools.cache(Path)
        run = ([file.path for file in files], workspace.folders, workspace.python, purpose)
        self._name = f"{self._cache.key(ascii(run))}-ledger" if self._cache else ""
        self._texts = [self._cache.key(file.text) for file in files] if self._cache else []

    def recall(self) -> dict[int, Entry]:
        """Return the entries that still hold, by the number of their file."""
        data = self._cache.get(self._name) if self._cache else None
        if not data:
            return {}
        page = msgpack.decode(data, type=_Page)
        sights = {(look, os.fsdecode(place)): answer for look, place, answer in page.sights}
        if any(self._look(*question) != answer for question, answer in sights.items()):
            return {}
        texts = zip(self._files, page.texts, self._texts, strict=True)
        edited = [file for file, old, new in texts if old != new]
        if 2 * len(edited) > len(self._files):  # To find out what still holds would save nothing.
            return {}
        changed = {_spelled(basis) for file in edited for basis in (file, *file.searches())}
        self._sights = sights
        return {n: entry for n, entry in enumerate(page.entries) if changed.isdisjoint(entry.bases)}

    def keep(self, entries: Mapping[int, Entry], seen: Iterable[Sights]) -> None:
        """Take an entry for every file, and what was seen of the disk while new ones were made."""
        if not self._cache:
            return
        for sights in seen:
            self._sights |= sights
        for file in self._files:  # These are known by their content.
            self._sights.pop((Look.FILE, str(file.path)), None)
        rows = [
            (look, os.fsencode(place), answer) for (look, place), answer in self._sights.items()
        ]
        page = _Page(self._texts, [entries[n] for n in range(len(self._files))], rows)
        self._cache.put(self._name, msgpack.encode(page))

    def _look(self, look: Look, place: str) -> str:
        layout = self._workspace.layout
        if look is Look.NAME:  # Nearly all are, in few folders, and a Path is slow to make.
            folder, name = os.path.split(place)
            return "yes" * layout.has(self._folder(folder), name)
        path = Path(place)
        if look is Look.FILE:
            return ascii(stamp_of(path))
        if look is Look.FOLDER:
            layout.is_filled(path)
        elif look is Look.ENVIRONMENT:
            layout.environments.of(path)
        elif look is Look.TEST_PATH:
            layout.environments.test_path(path)
        else:
            self._workspace.project_of(path)
        return self._workspace.sights.get((look, place), "")


def entry_of(workspace: Workspace, file: File, compute: Callable[[], bytes]) -> Entry:
    result, bases = workspace.memo.with_bases(compute)
    return Entry(result, [_spelled(basis) for basis in {file, *bases}])


def _spelled(basis: object) -> bytes:
    return os.fsencode(basis.path) if isinstance(basis, File) else ascii(basis).encode()
