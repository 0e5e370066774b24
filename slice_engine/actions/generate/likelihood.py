"""Diff-lp: how sure the model was of the lines that set a candidate apart."""

import re
from bisect import bisect_right
from statistics import fmean

from slice_engine.runtime.models.protocol import Reply


def lines_of(code: str) -> frozenset[str]:
    return frozenset(_lines_without_spaces(code)) - {""}


def diff_lp(reply: Reply, own: frozenset[str], shared: frozenset[str]) -> float:
    """Return the mean log-probability over the lines that the tied do not all share.

    A candidate with no line of its own is the simplest, and is judged by all of its lines.
    """
    lines = _lines_without_spaces(reply.text)
    breaks = [match.start() for match in re.finditer("\n", reply.text)]
    by_line: list[tuple[str, float]] = []
    start = 0
    for end, log_probability in reply.tokens:
        text = reply.text[start:end]
        if log_probability is not None and text.strip():
            first = start + len(text) - len(text.lstrip())
            by_line.append((lines[bisect_right(breaks, first)], log_probability))
        start = end
    for wanted in (own - shared, own, frozenset(lines)):
        if values := [value for line, value in by_line if line in wanted]:
            return fmean(values)
    return 0.0


def _lines_without_spaces(code: str) -> list[str]:
    return ["".join(line.split()) for line in code.split("\n")]
