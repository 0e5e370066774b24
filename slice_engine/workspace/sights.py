"""What a workspace has seen of the disk, so that a later run can tell whether it is the same."""

from enum import IntEnum, auto


class Look(IntEnum):
    FILE = auto()
    NAME = auto()
    """Whether a folder holds something of a name."""
    FOLDER = auto()
    """Whether a folder holds anything."""
    ENVIRONMENT = auto()
    TEST_PATH = auto()
    PROJECT = auto()


Sights = dict[tuple[Look, str], str]
"""For each look at a path, what it showed."""
