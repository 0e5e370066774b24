"""Docstrings with their right readings, for `test_rules` and `test_forms`."""

from tests.readers.wordings import entries, everyday, korean, libraries, phrases, prose, traps
from tests.readers.wordings.everyday import PARTLY_READ
from tests.readers.wordings.traps import LEFT_OVER, UNREAD

READINGS = [
    row
    for module in (prose, phrases, entries, everyday, libraries, korean)
    for row in module.READINGS
]
NO_CONDITION = [*traps.NO_CONDITION, *everyday.NO_CONDITION, *libraries.NO_CONDITION]

__all__ = ["LEFT_OVER", "NO_CONDITION", "PARTLY_READ", "READINGS", "UNREAD"]
