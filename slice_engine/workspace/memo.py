"""Remember answers, and forget just those that a change reaches."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

_Answer = TypeVar("_Answer")


class Memo:
    def __init__(self) -> None:
        self._answers: dict[Hashable, Any] = {}
        self._readers: dict[Hashable, set[Hashable]] = defaultdict(set)
        self._open: dict[Hashable, None] = {}
        """The questions being answered, innermost last."""
        self._reader: Hashable = None
        self._circles: set[Hashable] = set()
        """The open questions that were asked again."""

    def get(self, key: Hashable, compute: Callable[[], _Answer], circular: Any = None) -> _Answer:
        """Return the answer. A question that its own answer needs gives `circular` there."""
        self.note(key)
        answer: _Answer
        if key in self._answers:
            answer = self._answers[key]
            return answer
        if key in self._open:
            self._circles.add(key)
            answer = circular
            return answer
        outer, self._reader, self._open[key] = self._reader, key, None
        try:
            answer = compute()
        finally:
            self._reader = outer
            del self._open[key]
            self._circles.discard(key)
        # Within a circle an answer depends on where the circle was entered, so it is not kept.
        if not self._circles:
            self._answers[key] = answer
        return answer

    def note(self, key: Hashable) -> None:
        """Record that the answer being worked out depends on something."""
        if self._reader is not None:
            self._readers[key].add(self._reader)

    def forget(self, *keys: Hashable) -> None:
        pending = list(keys)
        while pending:
            key = pending.pop()
            self._answers.pop(key, None)
            pending += self._readers.pop(key, ())

    def clear(self) -> None:
        self._answers.clear()
        self._readers.clear()
