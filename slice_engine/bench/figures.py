"""Shares of tasks, and differences between methods, each with its 95% interval."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

_Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    """In percentage points."""

    value: float
    low: float
    high: float


def share(successes: Sequence[bool]) -> Estimate:
    """Wilson's interval, which stays sound near 0 and 100."""
    total = len(successes)
    observed, padding = sum(successes) / total, _Z**2 / total
    centre = (observed + padding / 2) / (1 + padding)
    radius = _Z * math.sqrt((observed * (1 - observed) + padding / 4) / total) / (1 + padding)
    return _in_points(observed, max(centre - radius, 0), min(centre + radius, 1))


def difference(first: Sequence[bool], second: Sequence[bool]) -> Estimate:
    """First less second on the same tasks, by Agresti and Min's interval for matched pairs."""
    pairs = list(zip(first, second, strict=True))
    gained, lost, padded = pairs.count((True, False)), pairs.count((False, True)), len(pairs) + 2
    centre = (gained - lost) / padded
    radius = _Z * math.sqrt(gained + lost + 1 - (gained - lost) ** 2 / padded) / padded
    return _in_points(
        (gained - lost) / len(pairs), max(centre - radius, -1), min(centre + radius, 1)
    )


def _in_points(*shares: float) -> Estimate:
    return Estimate(*(round(100 * part, 1) for part in shares))
