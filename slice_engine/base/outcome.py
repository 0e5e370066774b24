"""The result of `generate` and `guard` in the public API. It is in base/ since `SliceError` holds one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Report:
    """What was done to one function."""

    name: str
    status: str
    guards: tuple[str, ...]
    dropped: tuple[str, ...]
    unread: tuple[str, ...]
    failures: tuple[str, ...]


@dataclass(frozen=True)
class Outcome:
    source: str
    """The whole module, with the changes."""
    reports: tuple[Report, ...]
