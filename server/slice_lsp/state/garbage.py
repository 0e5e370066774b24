"""Keep the garbage collector's pauses short, since nothing is answered during one."""

import gc
import sys
import time

_SECONDS_PER_BLOCK = 1.5e-7
"""Roughly what a full collection takes, for each block of memory in use."""
_SHARE_OF_TIME = 0.01
_NEVER = 2**31 - 1


class FullCollections:
    """Young objects are collected as usual. The rest are collected only between analyses."""

    def __init__(self) -> None:
        gc.set_threshold(20_000, 4, _NEVER)
        self._last = time.process_time()

    def run_if_due(self) -> None:
        pause = sys.getallocatedblocks() * _SECONDS_PER_BLOCK
        if pause < _SHARE_OF_TIME * (time.process_time() - self._last):
            gc.collect()
            self._last = time.process_time()
