"""What passes between the server and a worker, besides the engine's own results."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from slice_engine.base.settings import Settings
from slice_engine.runtime.models.protocol import Message
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.workspace.cache import Cache
from slice_engine.workspace.workspace import Workspace


class Prompt(NamedTuple):
    """What a job asks of one of the editor's models."""

    model: str
    messages: tuple[Message, ...]
    temperatures: tuple[float, ...]
    seconds: float | None


@dataclass(frozen=True)
class Snapshot:
    text: str
    path: Path | None
    function_index: int | None
    settings: Settings
    folders: tuple[Path, ...]
    others: dict[Path, str]
    """The texts of the other open files."""
    editor_model: str | None = None

    def parse(self) -> tuple[Module, Function]:
        assert self.function_index is not None
        module = Module(self.text, self.path)
        return module, module.functions[self.function_index]

    def workspace(self) -> Workspace:
        workspace = Workspace(self.folders, self.settings.python, Cache())
        for path, text in self.others.items():
            workspace.open(Module(text, path))
        return workspace
