"""Sizes that keep time and memory in bounds. docs/cli.md says what happens beyond each."""

from slice_engine.base.errors import SliceError

LARGEST_FILE = 5_000_000
LARGEST_NOTEBOOK = 100_000_000
"""Including its outputs. LARGEST_FILE applies to its code."""
LONGEST_DOCSTRING = 100_000
LONGEST_SENTENCE = 200
"""In tokens."""
MOST_CONDITIONS = 300
MOST_EXAMPLES = 2_000
MOST_PROJECT_FILES = 20_000
"""How many are searched for a function's callers."""


def too_large(limit: int) -> str:
    return f"the file is larger than the limit of {limit // 10**6} MB, so it was not read"


TOO_LARGE = too_large(LARGEST_FILE)
TOO_DEEP = "the code is nested too deeply to analyse"


class LimitError(SliceError):
    """A docstring exceeds one of the limits above."""


def limit_docstring(count: int, most: int, things: str) -> None:
    if count > most:
        raise LimitError(f"the docstring has more than {most:,} {things}, so it was not read")
