"""The models that a worker's job uses. The editor's own models, and consent, go through the server."""

from slice_engine.base.errors import SetupError
from slice_engine.base.progress import Update
from slice_engine.base.settings import Settings
from slice_engine.base.worker import Parent
from slice_engine.runtime.models.pool import ModelPool
from slice_engine.runtime.models.protocol import Model, Reply, Request
from slice_engine.runtime.models.store import Download
from slice_lsp.worker.messages import Prompt


class JobModels(ModelPool):
    def __init__(self, parent: Parent) -> None:
        super().__init__(parent, self._ask_consent)
        self.editor_model: str | None = None
        self._parent = parent
        self._seconds_asking = 0.0

    def model(self, settings: Settings) -> Model:
        if self.editor_model:
            return _EditorModel(self.editor_model, self._parent)
        return super().model(settings)

    def now(self) -> float:
        """The time that the user takes to answer is no part of a budget."""
        return super().now() - self._seconds_asking

    def _ask_consent(self, download: Download) -> bool:
        start = self.now()
        is_allowed: bool = self._parent.ask(download)
        self._seconds_asking += self.now() - start
        return is_allowed


class _EditorModel:
    def __init__(self, name: str, parent: Parent) -> None:
        self.name = name
        self._parent = parent

    def complete(self, request: Request) -> list[Reply]:
        self._parent(Update(request.stage))
        answer: list[Reply] | SetupError = self._parent.ask(
            Prompt(self.name, request.messages, request.temperatures, request.seconds)
        )
        if isinstance(answer, SetupError):
            raise answer
        return answer
