"""Remember answers, and forget just those that a change reaches.

An answer also has its bases: the files and the searches that it rests on, in the end. They tell a later
run whether it still holds.
"""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import Any, TypeVar

_Answer = TypeVar("_Answer")


class Memo:
    def __init__(self) -> None:
        self._answers: dict[Hashable, tuple[Any, tuple[Hashable, ...]]] = {}
        self._readers: dict[Hashable, set[Hashable]] = defaultdict(set)
        self._open: dict[Hashable, None] = {}
        """The questions being answered, innermost last."""
        self._reader: Hashable = None
        self._circles: set[Hashable] = set()
        """The open questions that the answer being worked out has asked again."""
        self._bases: set[Hashable] = set()
        """Those of the answer being worked out."""

    def get(self, key: Hashable, compute: Callable[[], _Answer], circular: Any = None) -> _Answer:
        """Return the answer. A question that its own answer needs gives `circular` there."""
        self.note(key)
        answer: _Answer
        if key in self._answers:
            answer, bases = self._answers[key]
            self._bases.update(bases)
            return answer
        if key in self._open:
            self._circles.add(key)
            answer = circular
            return answer
        outer, self._reader, self._open[key] = self._reader, key, None
        outer_bases, self._bases = self._bases, set()
        outer_circles, self._circles = self._circles, set()
        try:
            answer, bases = compute(), tuple(self._bases)
        finally:
            self._reader = outer
            outer_bases |= self._bases
            self._bases = outer_bases
            del self._open[key]
            circles = self._circles - {key}
            self._circles = outer_circles | circles
        # Within a circle an answer depends on where the circle was entered, so it is not kept.
        if not circles:
            self._answers[key] = answer, bases
        return answer

    @contextlib.contextmanager
    def resting_on(self, *bases: Hashable) -> Iterator[None]:
        """Let these stand for all the bases of what is asked meanwhile."""
        before, self._bases = self._bases, set()
        try:
            yield
        finally:
            self._bases = before
            before.update(bases)

    def with_bases(self, compute: Callable[[], _Answer]) -> tuple[_Answer, set[Hashable]]:
        self._bases = set()
        return compute(), {*self._bases}

    def note(self, key: Hashable, basis: Hashable = None) -> None:
        """Record that the answer being worked out depends on something."""
        if basis:
            self._bases.add(basis)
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
        self._bases.clear()
