"""Let a caller that must stay responsive have slow work done in slices."""

import contextlib
import math
import time
from collections.abc import Iterator


class Busy(BaseException):
    """The slice is over. What was learnt is kept, so asking again goes on from here."""


class TimeBudget:
    def __init__(self) -> None:
        self._deadline = math.inf
        self._has_moved = False

    @contextlib.contextmanager
    def slice(self, seconds: float) -> Iterator[None]:
        self._deadline, self._has_moved = time.monotonic() + seconds, False
        try:
            yield
        finally:
            self._deadline = math.inf

    @contextlib.contextmanager
    def step(self) -> Iterator[None]:
        """Wrap work whose result is kept. Each slice gets to finish at least one step."""
        if self._has_moved and time.monotonic() > self._deadline:
            raise Busy
        yield
        self._has_moved = True
