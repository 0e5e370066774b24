"""Why a condition is in its state."""

from typing import NamedTuple

from slice_engine.workspace.parts import Location


class Reason(NamedTuple):
    words: str
    place: Location | None = None
