"""Record the models' replies to a job, so that its follow-up can replay them without a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from slice_engine.base.progress import Progress
from slice_engine.base.settings import Settings
from slice_engine.runtime.models.protocol import Embedder, Message, Model, Models, Reply, Request


@dataclass
class Transcript:
    replies: dict[tuple[Message, ...] | str, list[Reply]] = field(default_factory=dict)
    """By the request's messages, and the latest of each stage by the stage's name."""
    cosines: dict[tuple[str, ...], list[list[float]] | None] = field(default_factory=dict)


class Transcribed:
    """Models that write a transcript or, if `is_replay`, answer from it alone."""

    def __init__(self, models: Models, transcript: Transcript, *, is_replay: bool) -> None:
        self.progress: Progress = models.progress
        self.now = models.now
        self._models = None if is_replay else models
        self._transcript = transcript

    def model(self, settings: Settings) -> Model:
        return _Model(self._models.model(settings) if self._models else None, self._transcript)

    def embedder(self) -> Embedder | None:
        if not self._models:
            return _Embedder(None, self._transcript)
        embedder = self._models.embedder()
        return _Embedder(embedder, self._transcript) if embedder else None


class _Model:
    def __init__(self, model: Model | None, transcript: Transcript) -> None:
        self.name = model.name if model else "the transcript"
        self._model, self._replies = model, transcript.replies

    def complete(self, request: Request) -> list[Reply]:
        replies = self._replies
        if self._model:
            replies[request.messages] = replies[request.stage] = self._model.complete(request)
        # The request for guards quotes the body. They test only arguments, so they fit any body.
        return replies.get(request.messages) or replies.get(request.stage, [Reply("")])


class _Embedder:
    def __init__(self, embedder: Embedder | None, transcript: Transcript) -> None:
        self._embedder, self._cosines = embedder, transcript.cosines

    def cosines(self, rows: Sequence[str], columns: Sequence[str]) -> list[list[float]] | None:
        if self._embedder:
            self._cosines[*rows, *columns] = self._embedder.cosines(rows, columns)
        return self._cosines.get((*rows, *columns))
