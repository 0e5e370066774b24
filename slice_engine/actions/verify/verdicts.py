"""Work out, from what the watcher saw, which guards would break a call that works today."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from slice_engine.actions.verify.proposal import GuardSite, Proposal
from slice_engine.syntax.module import FunctionKey

Event = tuple[Any, ...]
"""A line of the watcher's log, as `record` in `watcher/calls.py` writes it."""


@dataclass
class Trip:
    """A guard that would have stopped a call."""

    site: GuardSite
    how: str
    """It "refuses" the call, "crashes" on it, or "uses up" an iterator."""
    classes: tuple[str, ...]
    """The exception that the guard would have raised, and its bases."""
    test: str
    test_reads_messages: bool
    values: str
    raised: str | None = None
    """What the call raised without the guard. One that was never seen to end counts as working."""

    @property
    def is_harmless(self) -> bool:
        """Whether the test would not notice the guard's exception in place of the call's own."""
        return (
            self.how != "uses up" and self.raised in self.classes and not self.test_reads_messages
        )

    @property
    def reason(self) -> str:
        passes = f"{self.test} passes {self.values}" if self.values else f"{self.test} trips it"
        ours, theirs = (name.rpartition(".")[2] for name in (self.classes[0], self.raised or ""))
        if self.how == "uses up":
            return f"{passes}, which the guard could use up"
        if self.how == "crashes":
            return f"{passes}, on which the guard crashes with {ours}"
        if self.raised is None:
            return f"{passes}, and the call works"
        if self.raised in self.classes:
            return f"{passes}, and may rely on the message of the {theirs} that it gets"
        return f"{passes}, and gets {theirs} where the guard raises {ours}"


@dataclass(frozen=True)
class Verification:
    status: int | None
    """The command's exit status, or None if there was no guard to watch."""
    reached: list[GuardSite]
    unreached: list[GuardSite]
    left_out: list[Trip]
    unwatched: list[str]
    """Each file that the project's Python could not compile with its guards, with the cause."""


def judge(proposals: Sequence[Proposal], events: Sequence[Event], status: int) -> Verification:
    sites = [site for proposal in proposals for site in proposal.sites]
    reached, unwatched = set(), {}
    calls: dict[str, list[Trip]] = defaultdict(list)
    for event in events:
        match event:
            case "reached", number:
                reached.add(sites[number])
            case "tripped", call, number, *details:
                calls[call].append(Trip(sites[number], *details))
            case "raised", call, exception:
                for trip in calls.get(call, ()):
                    trip.raised = exception
            case "unwatched", number, cause:
                unwatched[number] = f"{proposals[number].path} ({cause})"
    harmful = _harmful(calls.values())
    return Verification(
        status,
        [site for site in sites if site in reached],
        [site for site in sites if site not in reached],
        [harmful[site] for site in sites if site in harmful],
        list(unwatched.values()),
    )


def reasons_in(path: Path, left_out: Sequence[Trip]) -> dict[FunctionKey, dict[str, str]]:
    """For each function of a file, map the words of its left-out guards to the reasons."""
    reasons: dict[FunctionKey, dict[str, str]] = defaultdict(dict)
    for trip in left_out:
        if trip.site.path == path:
            key = FunctionKey(trip.site.function, trip.site.occurrence)
            reasons[key][trip.site.words] = trip.reason
    return reasons


def _harmful(calls: Iterable[list[Trip]]) -> dict[GuardSite, Trip]:
    """A call stops at the first guard that it trips, so leaving one guard out exposes the next."""
    # A call that returns makes the clearer report, so those are looked at first.
    calls = sorted(calls, key=lambda trips: trips[0].raised is not None)
    found: dict[GuardSite, Trip] = {}
    while True:
        known = len(found)
        for trips in calls:
            for trip in (trip for trip in trips if trip.site not in found):
                if trip.is_harmless:
                    break
                found[trip.site] = trip
        if len(found) == known:
            return found
