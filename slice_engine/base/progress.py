"""How slow work tells its caller where it is."""

from collections.abc import Callable
from typing import NamedTuple


class Update(NamedTuple):
    stage: str
    detail: str = ""
    fraction: float | None = None
    is_notice: bool = False
    """Whether the user must be able to read it after the work has moved on."""


Progress = Callable[[Update], None]


def silent(update: Update) -> None:
    """Discard an update."""
