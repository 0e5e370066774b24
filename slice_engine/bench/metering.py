"""The models as one task of a benchmark sees them: cached and metered."""

import threading
import time
from typing import Self

from slice_engine.base.progress import Progress
from slice_engine.base.settings import Settings
from slice_engine.bench.replies import ReplyCache
from slice_engine.runtime.models.protocol import Embedder, Models, Reply, Request


class Metered:
    """Counts what a task would have cost with no cache and no other task beside it.

    The caller holds `turn`, which is let go only while the model works, so that tasks wait side by
    side and compute one at a time.
    """

    def __init__(
        self, models: Models, settings: Settings, cache: ReplyCache, turn: threading.Lock
    ) -> None:
        self.progress: Progress = models.progress
        self.tokens = 0
        self._models, self._settings, self._cache, self._turn = models, settings, cache, turn
        self._started = time.monotonic()

    @property
    def name(self) -> str:
        return self._models.model(self._settings).name

    def now(self) -> float:
        return time.monotonic() - self._started

    def model(self, settings: Settings) -> Self:
        return self

    def embedder(self) -> Embedder | None:
        return self._models.embedder()

    def complete(self, request: Request) -> list[Reply]:
        asked_at = time.monotonic()
        identity = f"{self._settings.base_url or ''} {self.name}"
        timed = self._cache.get(identity, request)
        if timed is None:
            self._turn.release()
            try:
                replies = self._models.model(self._settings).complete(request)
                seconds = time.monotonic() - asked_at
            finally:
                self._turn.acquire()
            timed = self._cache.put(identity, request, replies, seconds)
        self._started += time.monotonic() - asked_at - sum(entry.seconds for entry in timed)
        self.tokens += sum(entry.reply.token_count for entry in timed)
        return [entry.reply for entry in timed]
