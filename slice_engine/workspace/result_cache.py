"""Keep each file's result with what it was worked out from, for the next run over the same files.

A file that an edit reaches is checked again, but for its clean blocks that the edit does not reach.
"""

import functools
import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, msgpack

from slice_engine.workspace.disk_reads import DiskReads, Read, stamp_of
from slice_engine.workspace.file import File, Part, digest_of
from slice_engine.workspace.project import Project
from slice_engine.workspace.sources import FileEdit, Sources, outline_of, united
from slice_engine.workspace.workspace import Workspace


class CachedResult(NamedTuple):
    data: bytes
    outline: list[int]
    """The digests of its own file's blocks, in order."""
    sources: Sources
    clean_blocks: str
    """The name of the entry that holds them. It is read only if the file is checked again."""


class CleanBlock(NamedTuple):
    """A block with no findings, which therefore does not depend on the line where it stands."""

    counts: tuple[int, int]
    """The conditions that were read, and the clauses that were not."""
    sources: Sources


CleanBlocks = dict[int, CleanBlock]
"""By the blocks' `keys_of`."""


class _Run(Struct, array_like=True):
    results: dict[bytes, tuple[str, CachedResult]]
    """By each file's path: the cache's key for its text, and its result."""
    reads: list[tuple[Read, bytes, str]]


def keys_of(file: File, purpose: object) -> dict[Part, int]:
    """Return a key for each block, but for those whose text occurs twice."""
    # Every import counts, since importing a framework changes how all functions are judged.
    setting = digest_of(ascii((purpose, file.origins)))
    counts = Counter(outline_of(file))
    return {part: part.digest ^ setting for part in file.parts if counts[part.digest] == 1}


def result_for(
    workspace: Workspace, file: File, data: bytes, sources: Sources, clean: CleanBlocks
) -> CachedResult:
    """`sources` need not hold those of the clean blocks."""
    name = ""
    if workspace.cache and clean:
        encoded = msgpack.encode(clean)
        name = f"{hashlib.sha256(encoded).hexdigest()[:40]}-blocks"
        workspace.cache.put(name, encoded)
    whole = united([sources, *(block.sources for block in clean.values())])
    return CachedResult(data, outline_of(file), whole, name)


class ResultCache:
    def __init__(
        self, workspace: Workspace, files: Sequence[File], purposes: Sequence[object]
    ) -> None:
        """A file's purpose is whatever else its result depends on, and has a faithful `repr`."""
        self._workspace, self._files, self._cache = workspace, files, workspace.cache
        self._paths = [os.fsencode(file.path) for file in files]
        self._reads: DiskReads = {}
        self._old: dict[bytes, CachedResult] = {}
        self._edits: list[FileEdit] = []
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
        self._old = old = {path: result for path, (_, result) in run.results.items()}
        for path in edited:
            file = self._workspace.file(Path(os.fsdecode(path)))
            self._edits.append(FileEdit.of(file, old[path].outline if path in old else []))
        return {
            number: old[path]
            for number, path in enumerate(self._paths)
            if path in old and path not in edited and self._is_unreached(old[path].sources)
        }

    def clean_blocks(self, number: int) -> CleanBlocks:
        """After `recall`, return those of a file that are known to be clean still."""
        old = self._old.get(self._paths[number])
        data = self._cache.get(old.clean_blocks) if self._cache and old else None
        blocks = msgpack.decode(data, type=CleanBlocks) if data else {}
        return {key: block for key, block in blocks.items() if self._is_unreached(block.sources)}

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

    def _is_unreached(self, sources: Sources) -> bool:
        return not any(edit.reaches(sources) for edit in self._edits)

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
