"""Settings for a process that is ours alone."""

import gc


def collect_rarely() -> None:
    """Syntax trees are many objects and no cycles, so the usual collections only cost time."""
    gc.set_threshold(100_000, 20, 20)
