"""Keep each file's result with what it was worked out from, for the next run over the same files."""

import functools
import hashlib
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, msgpack

from slice_engine.workspace.disk_reads import DiskReads, Read, stamp_of
from slice_engine.workspace.file import File, Part, digest_of, searches_matching
from slice_engine.workspace.project import Project
from slice_engine.workspace.searches import Search, SearchKind
from slice_engine.workspace.workspace import Workspace


class CachedResult(NamedTuple):
    data: bytes
    outline: list[int]
    """The digests of its own file's blocks, in order."""
    blocks: dict[bytes, list[int]]
    """For the path of each file that was consulted, the digests of the blocks that were used."""
    searches: list[int]
    """The digests of the searches that must still find nothing new."""


class _Run(Struct, array_like=True):
    results: dict[bytes, tuple[str, CachedResult]]
    """By each file's path: the cache's key for its text, and its result."""
    reads: list[tuple[Read, bytes, str]]


def result_for(workspace: Workspace, file: File, compute: Callable[[], bytes]) -> CachedResult:
    data, sources = workspace.memo.with_sources(compute)
    used: dict[File, list[int]] = {file: []}
    searches = []
    for source in sources:
        if isinstance(source, Search):
            searches.append(_digest_of_search(source))
        elif isinstance(source, Part):
            used.setdefault(source.file, []).append(source.digest)
        elif isinstance(source, File):
            used.setdefault(source, [])
        elif isinstance(source, tuple):  # It used the whole text, so no block's digest will do.
            used.setdefault(source[0], []).append(0)
    blocks = {os.fsencode(consulted.path): digests for consulted, digests in used.items()}
    return CachedResult(data, _outline_of(file), blocks, searches)


class ResultCache:
    def __init__(
        self, workspace: Workspace, files: Sequence[File], purposes: Sequence[object]
    ) -> None:
        """A file's purpose is whatever else its result depends on, and has a faithful `repr`."""
        self._workspace, self._files, self._cache = workspace, files, workspace.cache
        self._paths = [os.fsencode(file.path) for file in files]
        self._reads: DiskReads = {}
        self._folder = functools.cache(Path)
        self._other_files = functools.cache(self._digest_of_other_files)
        # A run over folders keeps its results when files come and go.
        scope = workspace.folders or self._paths
        kinds = [*map(ascii, purposes)]
        run = (scope, workspace.python, sorted({*kinds}))
        self._name = f"{self._cache.key(ascii(run))}-results" if self._cache else ""
        self._texts = {
            path: self._cache.key(kind + file.text)
            for path, file, kind in zip(self._paths, files, kinds, strict=True)
            if self._cache
        }

    def recall(self) -> dict[int, CachedResult]:
        """Return the results that still hold, by the number of their file."""
        data = self._cache.get(self._name) if self._cache else None
        if not data:
            return {}
        run = msgpack.decode(data, type=_Run)
        reads = {(kind, os.fsdecode(place)): answer for kind, place, answer in run.reads}
        if any(self._read_again(*question) != answer for question, answer in reads.items()):
            return {}
        old_texts = {(path, text) for path, (text, _) in run.results.items()}
        edited = {path for path, _ in old_texts ^ self._texts.items()}
        if 2 * len(edited) > len(self._files):  # To find out what still holds would save nothing.
            return {}
        self._reads = reads
        results = {path: result for path, (_, result) in run.results.items()}
        for path in edited:
            old = run.results[path][1].outline if path in run.results else []
            results = self._after_edit(results, path, old)
        return {number: results[path] for number, path in enumerate(self._paths) if path in results}

    def keep(self, results: Mapping[int, CachedResult], new_reads: Iterable[DiskReads]) -> None:
        """Take a result for every file, and what was read of the disk while new ones were made."""
        if not self._cache:
            return
        for reads in new_reads:
            self._reads |= reads
        for file in self._files:  # These are known by their content.
            self._reads.pop((Read.FILE, str(file.path)), None)
        rows = [
            (
                kind,
                os.fsencode(place),
                self._read_again(kind, place) if kind is Read.PROJECT else answer,
            )
            for (kind, place), answer in self._reads.items()
        ]
        by_path = {path: (self._texts[path], results[n]) for n, path in enumerate(self._paths)}
        self._cache.put(self._name, msgpack.encode(_Run(by_path, rows)))

    def _after_edit(
        self, results: dict[bytes, CachedResult], path: bytes, old: list[int]
    ) -> dict[bytes, CachedResult]:
        """Keep the results that used no block that is gone, and whose searches find no new one."""
        file = self._workspace.file(Path(os.fsdecode(path)))
        new = _outline_of(file)
        kept = {*old} & {*new}
        if [*filter(kept.__contains__, old)] != [*filter(kept.__contains__, new)]:
            kept = set()  # The order decides which definition of a name counts.
        added = [part for part in file.parts if part.digest not in kept]
        looked_up = (Search(SearchKind.LOOKS_UP, name) for part in added for name in part.names)
        rebound = {*map(_digest_of_search, looked_up)}
        answered = {*map(_digest_of_search, searches_matching(added))}
        return {
            own: result
            for own, result in results.items()
            if own != path
            and (path not in result.blocks or (kept and kept.issuperset(result.blocks[path])))
            and (path not in result.blocks or rebound.isdisjoint(result.searches))
            and answered.isdisjoint(result.searches)
        }

    def _read_again(self, kind: Read, place: str) -> str:
        layout = self._workspace.layout
        if kind is Read.NAME:  # Nearly all are, in few folders, and a Path is slow to make.
            folder, name = os.path.split(place)
            return "yes" * layout.has(self._folder(folder), name)
        path = Path(place)
        if kind is Read.FILE:
            return ascii(stamp_of(path))
        if kind is Read.PROJECT:
            return self._other_files(self._workspace.project_of(path))
        if kind is Read.FOLDER:
            layout.is_filled(path)
        elif kind is Read.ENVIRONMENT:
            layout.environments.of(path)
        else:
            layout.environments.test_path(path)
        return self._workspace.reads.get((kind, place), "")

    def _digest_of_other_files(self, project: Project) -> str:
        """The files of this run are tracked one by one, so they are left out."""
        others = sorted(os.fsencode(file.path) for file in project.files.difference(self._files))
        return hashlib.sha256(b"\0".join(others)).hexdigest()[:16]


def _outline_of(file: File) -> list[int]:
    """A broken file has none, since any name may be bound in the part that does not parse."""
    return [] if file.whole.broken else [part.digest for part in file.parts]


@functools.cache
def _digest_of_search(search: Search) -> int:
    return digest_of(f"{search.kind.value} {search.name}")
