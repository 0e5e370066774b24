"""Let a caller that must stay responsive have slow work done in slices."""

import contextlib
import math
import time
from collections.abc import Iterator


class Busy(BaseException):
    """The slice is over. What was learnt is kept, so asking again goes on from here."""


class TimeBudget:
    def __init__(self) -> None:
        self._started, self._deadline = 0.0, math.inf
        self._has_moved = False

    @contextlib.contextmanager
    def slice(self, seconds: float) -> Iterator[None]:
        self._started = time.monotonic()
        self._deadline, self._has_moved = self._started + seconds, False
        try:
            yield
        finally:
            self._deadline = math.inf

    @contextlib.contextmanager
    def step(self) -> Iterator[None]:
        """Wrap work whose result is kept. Each slice gets to finish at least one step."""
        if self._has_moved and time.monotonic() > self._deadline:
            raise Busy
        entered = time.monotonic()
        yield
        if not self._has_moved:
            # New work gets as long as it took to catch up, or a long task would hardly advance.
            self._deadline = max(self._deadline, entered + (entered - self._started))
        self._has_moved = True
