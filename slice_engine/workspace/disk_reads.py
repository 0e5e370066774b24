"""What a workspace has read of the disk, so that a later run can tell whether it is the same."""

import os
from enum import IntEnum, auto
from pathlib import Path


class Read(IntEnum):
    FILE = auto()
    NAME = auto()
    """Whether a folder holds something of a name."""
    FOLDER = auto()
    """Whether a folder holds anything."""
    ENVIRONMENT = auto()
    TEST_PATH = auto()
    PROJECT = auto()


DiskReads = dict[tuple[Read, str], str]
"""For each kind of read and each path, what it gave."""
Stamp = tuple[int, ...]


def stamp_of(path: Path) -> Stamp:
    """Return what tells cheaply whether a file or a folder has changed."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
