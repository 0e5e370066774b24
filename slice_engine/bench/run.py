"""Give each task to each method."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from multiprocessing.pool import ThreadPool

from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.settings import Settings
from slice_engine.bench.methods import Entrant
from slice_engine.bench.models import Metered
from slice_engine.bench.replies import ReplyCache
from slice_engine.bench.score import Score, score
from slice_engine.bench.tasks import Task
from slice_engine.runtime.models.protocol import Models
from slice_engine.syntax.module import Module


@dataclass(frozen=True)
class Attempt:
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

    def run(self, tasks: list[Task], entrants: list[Entrant], jobs: int) -> Iterator[Attempt]:
        def attempt_all(task: Task) -> list[Attempt]:
            # In turn, so that a later method finds an earlier one's replies in the cache.
            return [self._attempt(task, entrant) for entrant in entrants]

        if jobs == 1:
            yield from (self._attempt(task, entrant) for task in tasks for entrant in entrants)
            return
        with ThreadPool(jobs) as pool:  # Its threads are daemons, so Ctrl+C need not wait.
            for attempts in pool.imap_unordered(attempt_all, tasks):
                yield from attempts

    def _attempt(self, task: Task, entrant: Entrant) -> Attempt:
        with self._turn:
            module = Module(task.stub)
            job = (module, module.find(task.entry_point), self.settings)
            if not self.recordings:
                self.models.model(
                    self.settings
                )  # A conversion is no part of the first task's time.
            metered = Metered(self.models, self.settings, self.cache, self._turn)
            try:
                change = (
                    entrant.choose(*job, metered, self.recordings[task.id])
                    if self.recordings
                    else entrant.write(*job, metered)
                )
                source, error = change.applied(module)[0].text, None
            except SetupError:
                raise
            except SliceError as failure:
                source, error = task.stub, str(failure)
            seconds = metered.seconds
        result = Score() if error else score(source, task)
        return Attempt(task, entrant.name, source, error, result, metered.tokens, seconds)
