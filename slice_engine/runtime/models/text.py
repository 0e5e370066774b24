"""What any model's reply may hold besides its answer."""

import re
from collections.abc import Sequence

# A chat template may have written the opening tag itself. A closing one in code stands in quotes.
_THOUGHT = re.compile(
    r"\A\s*<think>.*?(?:</think>|\Z)"
    r"|\A(?:(?!```|\bdef ).)*?</think>"
    r"|\A.*?(?:^[ \t]*</think>|</think>(?=\s*(?:$|```)))",
    re.DOTALL | re.MULTILINE,
)


def without_thought(text: str) -> str:
    return _THOUGHT.sub("", text, count=1)


def is_looping(text: str) -> bool:
    """A small model that starts to repeat itself goes on until it is cut off."""
    lines = text.split("\n")[:-1]
    return _ends_in_a_cycle(lines, 12, longest=4) or _ends_in_a_cycle(text, 300, longest=100)


def _ends_in_a_cycle(items: Sequence[str], length: int, longest: int) -> bool:
    tail = items[-length:]
    return len(tail) == length and any(tail[n:] == tail[:-n] for n in range(1, longest + 1))
