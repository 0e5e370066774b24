"""Give each task to each method."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from multiprocessing.pool import ThreadPool

from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.settings import Settings
from slice_engine.bench.metering import Metered
from slice_engine.bench.methods import NamedMethod
from slice_engine.bench.replies import ReplyCache
from slice_engine.bench.score import Score, score
from slice_engine.bench.tasks import Task
from slice_engine.runtime.models.protocol import Models
from slice_engine.syntax.module import Module


@dataclass(frozen=True)
class TaskResult:
    task: Task
    method: str
    source: str
    """The finished module, or the stub if nothing usable was written."""
    error: str | None
    score: Score
    tokens: int
    seconds: float


@dataclass(frozen=True)
class Bench:
    settings: Settings
    models: Models
    cache: ReplyCache
    recordings: Mapping[str, Sequence[str]]
    _turn: threading.Lock = field(default_factory=threading.Lock)

    def run(self, tasks: list[Task], methods: list[NamedMethod], jobs: int) -> Iterator[TaskResult]:
        def attempt_all(task: Task) -> list[TaskResult]:
            # In turn, so that a later method finds an earlier one's replies in the cache.
            return [self._attempt(task, method) for method in methods]

        if jobs == 1:
            yield from (self._attempt(task, method) for task in tasks for method in methods)
            return
        with ThreadPool(jobs) as pool:  # Its threads are daemons, so Ctrl+C need not wait.
            for attempts in pool.imap_unordered(attempt_all, tasks):
                yield from attempts

    def _attempt(self, task: Task, method: NamedMethod) -> TaskResult:
        with self._turn:
            module = Module(task.stub)
            job = (module, module.find(task.entry_point), self.settings)
            if not self.recordings:  # A conversion is no part of the first task's time.
                self.models.model(self.settings)
            metered = Metered(self.models, self.settings, self.cache, self._turn)
            try:
                change = (
                    method.choose(*job, metered, self.recordings[task.id])
                    if self.recordings
                    else method.write(*job, metered)
                )
                source, error = change.applied(module)[0].text, None
            except SetupError:
                raise
            except SliceError as failure:
                source, error = task.stub, str(failure)
            seconds = metered.now()
        result = Score() if error else score(source, task)
        return TaskResult(task, method.name, source, error, result, metered.tokens, seconds)
