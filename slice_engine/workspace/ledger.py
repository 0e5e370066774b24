"""Keep the results of a run over many files, each with what it rests on, for the next such run."""

import functools
import hashlib
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, msgpack

from slice_engine.workspace.file import File
from slice_engine.workspace.project import Project
from slice_engine.workspace.sights import Look, Sights
from slice_engine.workspace.stamp import stamp_of
from slice_engine.workspace.workspace import Workspace


class Entry(NamedTuple):
    result: bytes
    bases: list[bytes]
    """The files that it was worked out from, and the searches that must still find nothing new."""


class _Page(Struct, array_like=True):
    entries: dict[bytes, tuple[str, Entry]]
    """By each file's path: the cache's key for its text, and its entry."""
    sights: list[tuple[Look, bytes, str]]


class Ledger:
    def __init__(
        self, workspace: Workspace, files: Sequence[File], purposes: Sequence[object]
    ) -> None:
        """A file's purpose is whatever else its result depends on, and has a faithful `repr`."""
        self._workspace, self._files, self._cache = workspace, files, workspace.cache
        self._sights: Sights = {}
        self._folder = functools.cache(Path)
        self._digest = functools.cache(self._digest_of)
        # A run over folders keeps its ledger when files come and go.
        scope = workspace.folders or [file.path for file in files]
        kinds = [*map(ascii, purposes)]
        run = (scope, workspace.python, sorted({*kinds}))
        self._name = f"{self._cache.key(ascii(run))}-ledger" if self._cache else ""
        self._texts = {
            _spelled(file): self._cache.key(kind + file.text)
            for file, kind in zip(files, kinds, strict=True)
            if self._cache
        }

    def recall(self) -> dict[int, Entry]:
        """Return the entries that still hold, by the number of their file."""
        data = self._cache.get(self._name) if self._cache else None
        if not data:
            return {}
        page = msgpack.decode(data, type=_Page)
        sights = {(look, os.fsdecode(place)): answer for look, place, answer in page.sights}
        if any(self._look(*question) != answer for question, answer in sights.items()):
            return {}
        old_texts = {(path, text) for path, (text, _) in page.entries.items()}
        paths = {path for path, _ in old_texts ^ self._texts.items()}
        edited = [self._workspace.file(Path(os.fsdecode(path))) for path in paths]
        if 2 * len(edited) > len(self._files):  # To find out what still holds would save nothing.
            return {}
        changed = {_spelled(basis) for file in edited for basis in (file, *file.searches())}
        self._sights = sights
        numbers = {_spelled(file): number for number, file in enumerate(self._files)}
        return {
            numbers[path]: entry
            for path, (_, entry) in page.entries.items()
            if changed.isdisjoint(entry.bases)
        }

    def keep(self, entries: Mapping[int, Entry], seen: Iterable[Sights]) -> None:
        """Take an entry for every file, and what was seen of the disk while new ones were made."""
        if not self._cache:
            return
        for sights in seen:
            self._sights |= sights
        for file in self._files:  # These are known by their content.
            self._sights.pop((Look.FILE, str(file.path)), None)
        rows = [
            (look, os.fsencode(place), self._look(look, place) if look is Look.PROJECT else answer)
            for (look, place), answer in self._sights.items()
        ]
        paths = map(_spelled, self._files)
        by_path = {path: (self._texts[path], entries[n]) for n, path in enumerate(paths)}
        self._cache.put(self._name, msgpack.encode(_Page(by_path, rows)))

    def _look(self, look: Look, place: str) -> str:
        layout = self._workspace.layout
        if look is Look.NAME:  # Nearly all are, in few folders, and a Path is slow to make.
            folder, name = os.path.split(place)
            return "yes" * layout.has(self._folder(folder), name)
        path = Path(place)
        if look is Look.FILE:
            return ascii(stamp_of(path))
        if look is Look.PROJECT:
            return self._digest(self._workspace.project_of(path))
        if look is Look.FOLDER:
            layout.is_filled(path)
        elif look is Look.ENVIRONMENT:
            layout.environments.of(path)
        else:
            layout.environments.test_path(path)
        return self._workspace.sights.get((look, place), "")

    def _digest_of(self, project: Project) -> str:
        """Hash which files it has besides those of this run, which are tracked one by one."""
        others = sorted(map(_spelled, project.files.difference(self._files)))
        return hashlib.sha256(b"\0".join(others)).hexdigest()[:16]


def entry_of(workspace: Workspace, file: File, compute: Callable[[], bytes]) -> Entry:
    result, bases = workspace.memo.with_sources(compute)
    return Entry(result, [_spelled(basis) for basis in {file, *bases}])


def _spelled(basis: object) -> bytes:
    return os.fsencode(basis.path) if isinstance(basis, File) else ascii(basis).encode()
