"""Run jobs one at a time in a worker that can be cancelled, and that ends when idle."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any

from slice_engine.base.progress import Progress, Update
from slice_engine.base.worker import Worker


class JobQueue:
    def __init__(self, description: str) -> None:
        self.on_release: Callable[[], None] = lambda: None
        self._description = description
        self._worker: Worker | None = None
        self.lock = asyncio.Lock()
        """To be held around `call`."""
        self._idle: asyncio.TimerHandle | None = None

    @property
    def is_warm(self) -> bool:
        return self._worker is not None

    async def call(
        self,
        *call: Any,
        idle_seconds: float,
        progress: Progress,
        answer: Callable[[Any], Coroutine[None, None, object]] | None = None,
    ) -> Any:
        """Call a method of `Jobs` by name. Cancelling the caller ends the worker, and so the work."""
        loop = asyncio.get_running_loop()
        answers: list[Future[object]] = []

        def relay(update: Update) -> None:
            loop.call_soon_threadsafe(progress, update)

        def relay_question(question: object) -> object:
            assert answer
            answers.append(asyncio.run_coroutine_threadsafe(answer(question), loop))
            return answers[-1].result()

        if self._idle:
            self._idle.cancel()
        worker = self._worker = self._worker or Worker(
            "slice_lsp.worker.jobs:Jobs", self._description
        )
        try:
            # pygls's own threads also read stdin, so a long job must not take one of them.
            return await asyncio.to_thread(
                worker.call, *call, progress=relay, answer=relay_question
            )
        except asyncio.CancelledError:
            self.stop()
            for pending in answers:
                pending.cancel()
            raise
        finally:
            self._idle = loop.call_later(idle_seconds, self._release)

    def stop(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            threading.Thread(target=worker.retire).start()

    def _release(self) -> None:
        self.stop()
        self.on_release()
