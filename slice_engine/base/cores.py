"""Run a function over many items in a pool of processes, one for each usable core."""

import contextlib
import gc
import math
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from slice_engine.base.errors import SliceError

FEWEST_FOR_A_POOL = 24

_ITEMS_AT_A_TIME = 4
_MOST_PROCESSES = 61  # Windows can wait for no more.
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_work: Callable[[Any], Any]
"""In a helper process, the function that it applies to each item."""


def over_cores(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> Iterator[_Result]:
    """Yield each item's result in order, in several processes if there are enough items.

    Each process is given `work` once, so it may hold state that grows from item to item.
    """
    count = min(usable_cores(), len(items) // _ITEMS_AT_A_TIME, _MOST_PROCESSES)
    if len(items) < FEWEST_FOR_A_POOL or count < 2:
        yield from map(work, items)
        return
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    # A fork is quick, but it copies the locks that other threads hold, and macOS forbids it.
    may_fork = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if may_fork else "spawn")
    try:
        with contextlib.ExitStack() as stack:
            with contextlib.nullcontext() if may_fork else _safe_path():
                pool = ProcessPoolExecutor(count, context, _prepare, (work,))
                stack.callback(pool.shutdown, cancel_futures=True)
                results = pool.map(_do, items, chunksize=_ITEMS_AT_A_TIME)
            yield from results
    except BrokenExecutor:
        raise SliceError("a helper process was killed, perhaps for lack of memory") from None


def usable_cores(control_group: Path = Path("/sys/fs/cgroup")) -> int:
    """Count the cores that we may run on. A container sees all of its host's, but has a quota."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    try:
        quota, period = map(int, (control_group / "cpu.max").read_text().split())
    except (OSError, ValueError):
        return cores
    return min(cores, math.ceil(quota / period))


def collect_rarely() -> None:
    """Run the garbage collector rarely: syntax trees have many objects and no cycles."""
    gc.set_threshold(100_000, 20, 20)


@contextlib.contextmanager
def _safe_path() -> Iterator[None]:
    """Keep a new interpreter from importing a project's `random.py` in place of the real one."""
    is_ours = not os.environ.get("PYTHONSAFEPATH")
    if is_ours:
        os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if is_ours:
            os.environ.pop("PYTHONSAFEPATH", None)


def _do(item: Any) -> Any:
    return _work(item)


def _prepare(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    gc.freeze()  # A collection would touch, and so copy, all that a fork shares.
    gc.set_threshold(100_000, 10_000)  # What outlives one collection is nearly all kept anyway.
    # Ctrl+C reaches every process. Only the parent handles it, so that helpers finish their file.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    import multiprocessing

    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
