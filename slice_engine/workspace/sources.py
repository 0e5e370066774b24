"""What a result was worked out from, as plain data, and whether an edit can change it."""

import difflib
import functools
import os
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple, Self

from slice_engine.workspace.file import File, Part, digest_of, searches_matching
from slice_engine.workspace.searches import Search, SearchKind

_WHOLE_TEXT = 0
"""Stands for a block's digest where all of a file was used. No edit keeps it."""


class Sources(NamedTuple):
    blocks: dict[bytes, list[int]]
    """For the path of each file that was consulted, the digests of the blocks that were used."""
    searches: list[int]
    """The digests of the searches that must still find nothing new."""

    @classmethod
    def of(cls, sources: Iterable[Hashable]) -> Self:
        """Convert the sources that the `Memo` has noted."""
        used: dict[File, list[int]] = defaultdict(list)
        searches = []
        for source in sources:
            if isinstance(source, Search):
                searches.append(_digest_of_search(source))
            elif isinstance(source, Part):
                used[source.file].append(source.digest)
            elif isinstance(source, File):
                used.setdefault(source, [])
            elif isinstance(source, tuple):
                used[source[0]].append(_WHOLE_TEXT)
        return cls({os.fsencode(file.path): digests for file, digests in used.items()}, searches)


def united(many: Iterable[Sources]) -> Sources:
    blocks: dict[bytes, set[int]] = defaultdict(set)
    searches: set[int] = set()
    for sources in many:
        searches.update(sources.searches)
        for path, digests in sources.blocks.items():
            blocks[path].update(digests)
    return Sources({path: [*digests] for path, digests in blocks.items()}, [*searches])


class FileEdit(NamedTuple):
    """How a file differs from what it was in the last run."""

    path: bytes
    kept: set[int]
    """The blocks that are as they were."""
    rebound: set[int]
    """The look-ups of the names that the new blocks bind."""
    answered: set[int]
    """The searches that find a new block."""

    @classmethod
    def of(cls, file: File, old: list[int]) -> Self:
        new = outline_of(file)
        # The order decides which definition of a name counts, so a moved block is a new one.
        kept = {*old} & {*new}
        matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
        for change, old_start, old_end, start, end in matcher.get_opcodes():
            if change != "equal":
                kept -= {*old[old_start:old_end], *new[start:end]}
        added = [part for part in file.parts if part.digest not in kept]
        looked_up = (Search(SearchKind.LOOKS_UP, name) for part in added for name in part.names)
        rebound, answered = (
            {*map(_digest_of_search, searches)}
            for searches in (looked_up, searches_matching(added))
        )
        return cls(os.fsencode(file.path), kept, rebound, answered)

    def reaches(self, sources: Sources) -> bool:
        """Whether a block that was used is gone, or a search finds a new one."""
        used = sources.blocks.get(self.path)
        if used is not None:
            is_intact = self.kept and self.kept.issuperset(used)
            if not (is_intact and self.rebound.isdisjoint(sources.searches)):
                return True
        return not self.answered.isdisjoint(sources.searches)


def outline_of(file: File) -> list[int]:
    """A broken file has none, since any name may be bound in the part that does not parse."""
    return [] if file.whole.broken else [part.digest for part in file.parts]


@functools.cache
def _digest_of_search(search: Search) -> int:
    return digest_of(f"{search.kind.value} {search.name}")
