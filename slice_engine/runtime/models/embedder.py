"""Sentence embeddings, for grounding. Runs in a worker."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from slice_engine.base.progress import Progress, Update
from slice_engine.runtime.models import hub
from slice_engine.runtime.models.store import EMBEDDER


class SentenceEmbedder:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def cosines(self, rows: Sequence[str], columns: Sequence[str]) -> list[list[float]]:
        vectors = self._model.encode([*rows, *columns], normalize_embeddings=True)
        table: list[list[float]] = (vectors[: len(rows)] @ vectors[len(rows) :].T).tolist()
        return table

    @cached_property
    def _model(self) -> Any:
        folder = hub.cached(EMBEDDER) or hub.download(EMBEDDER, self._progress)
        self._progress(Update("Loading the embedder"))
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(str(folder), device="cpu")
