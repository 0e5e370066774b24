"""What the public API gives back for a change. An error carries it too, so it lies this low."""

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
