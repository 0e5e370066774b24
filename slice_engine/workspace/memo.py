"""Remember answers, and forget just those that a change reaches.

An answer also has its sources: the blocks that were read and the searches that were made for it, by
itself or by any answer that it used. They tell a later run whether it still holds.
"""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import Any, TypeVar

_Answer = TypeVar("_Answer")
_MISSING: Any = object()


class _Question:
    """A question that is being answered."""

    __slots__ = ("cycles", "key", "sources", "used")

    def __init__(self, key: Hashable) -> None:
        self.key = key
        self.sources: set[Hashable] = set()
        self.used: dict[Hashable, Any] = {}
        """The answers that it has asked for. Most are asked for many times."""
        self.cycles: set[Hashable] = set()
        """The open questions that it has asked again."""


class Memo:
    def __init__(self) -> None:
        self._answers: dict[Hashable, tuple[Any, frozenset[Hashable]]] = {}
        self._readers: dict[Hashable, set[Hashable]] = defaultdict(set)
        self._open: set[Hashable] = set()
        self._question = self._root = _Question(None)
        self._forgotten = 0

    def get(self, key: Hashable, compute: Callable[[], _Answer], circular: Any = None) -> _Answer:
        """Return the answer. A question that its own answer needs gives `circular` there."""
        asker = self._question
        answer: _Answer = asker.used.get(key, _MISSING)
        if answer is not _MISSING:
            return answer
        self.note(key)
        if key in self._open:
            asker.cycles.add(key)
            answer = circular
        elif key in self._answers:
            answer, sources = self._answers[key]
            asker.sources |= sources
            if asker.key is not None:
                asker.used[key] = answer
        else:
            answer = self._work_out(key, compute)
        return answer

    def _work_out(self, key: Hashable, compute: Callable[[], _Answer]) -> _Answer:
        asker, question = self._question, _Question(key)
        self._question = question
        self._open.add(key)
        try:
            answer = compute()
        finally:
            self._question = asker
            self._open.remove(key)
            question.cycles.discard(key)
            asker.sources |= question.sources
            asker.cycles |= question.cycles
        # Within a cycle an answer depends on where the cycle was entered, so it is not kept.
        if not question.cycles:
            self._answers[key] = answer, frozenset(question.sources)
        return answer

    @contextlib.contextmanager
    def depending_on(self, *sources: Hashable) -> Iterator[None]:
        """Record these sources in place of all those that are used within the block."""
        question = self._question
        before = question.sources, question.used
        question.sources, question.used = set(), {}
        try:
            yield
        finally:
            question.sources, question.used = before
            question.sources.update(sources)

    def with_sources(self, compute: Callable[[], _Answer]) -> tuple[_Answer, set[Hashable]]:
        outer, self._question = self._question, _Question(None)
        try:
            return compute(), self._question.sources
        finally:
            self._question = outer

    def note(self, key: Hashable) -> None:
        """Record that the answer being worked out is to be forgotten together with a key."""
        if (reader := self._question.key) is not None:
            self._readers[key].add(reader)

    def use(self, source: Hashable, key: Hashable = None) -> None:
        """As `note`, for a block, a file or a search, which is one of the answer's sources too."""
        self._question.sources.add(source)
        self.note(key or source)

    def forget(self, *keys: Hashable) -> None:
        pending = list(keys)
        while pending:
            key = pending.pop()
            self._forgotten += self._answers.pop(key, _MISSING) is not _MISSING
            pending += self._readers.pop(key, ())
        if self._forgotten > len(self._answers):
            self._drop_dead_readers()

    def _drop_dead_readers(self) -> None:
        """The key of a forgotten answer holds its old block, with all of its syntax, in memory."""
        alive = {*self._answers, *self._readers, *self._open}
        for key, readers in list(self._readers.items()):
            readers &= alive
            if not readers:
                del self._readers[key]
        self._root.sources.clear()
        self._forgotten = 0

    def clear(self) -> None:
        self._answers.clear()
        self._readers.clear()
        self._question.sources.clear()
        self._question.used.clear()
