"""Why a condition is in its state."""

from typing import NamedTuple

from slice_engine.workspace.file import Location


class Reason(NamedTuple):
    words: str
    place: Location | None = None
