"""How slow work tells its caller where it is, and asks it for what only the caller has."""

from collections.abc import Callable
from typing import NamedTuple


class Update(NamedTuple):
    stage: str
    detail: str = ""
    fraction: float | None = None
    is_notice: bool = False
    """Whether the user must be able to read it after the work has moved on."""

    @property
    def text(self) -> str:
        return f"{self.stage}: {self.detail}" if self.detail else self.stage


Progress = Callable[[Update], None]


class Question(NamedTuple):
    content: object


def silent(update: Update) -> None:
    """Discard an update."""


Count = Callable[[str, int, int], None]
"""It is called with a stage's name, the number of its files that are done, and their total."""


def uncounted(stage: str, done: int, total: int) -> None:
    pass
