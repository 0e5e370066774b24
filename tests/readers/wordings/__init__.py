"""Docstrings with their right readings, for `test_rules` and `test_forms`."""

from tests.readers.wordings import entries, korean, phrases, prose
from tests.readers.wordings.traps import LEFT_OVER, NO_CONDITION, UNREAD

READINGS = [*prose.READINGS, *phrases.READINGS, *entries.READINGS, *korean.READINGS]

__all__ = ["LEFT_OVER", "NO_CONDITION", "READINGS", "UNREAD"]
