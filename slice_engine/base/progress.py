"""The types by which slow work reports its progress, and asks its caller a question."""

from collections.abc import Callable
from typing import NamedTuple


class Update(NamedTuple):
    stage: str
    detail: str = ""
    fraction: float | None = None
    is_notice: bool = False
    """Whether it stays on the screen, instead of being replaced by the next update."""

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
