"""Work out, from what the watcher saw, which guards would break a call that works today."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from slice_engine.actions.verify.proposal import GuardSite, Proposal
from slice_engine.syntax.module import FunctionKey

Event = tuple[Any, ...]
"""A line of the watcher's log: its kind, and then what `watcher/calls.py` gives that kind."""


@dataclass(frozen=True)
class Trip:
    """A guard that would have stopped a call."""

    site: GuardSite
    how: str
    """It "refuses" the call, "crashes" on it, or "uses up" an iterator."""
    lineage: tuple[str, ...]
    """The class that it would have raised, and its bases."""
    test: str
    test_reads_messages: bool
    values: str


@dataclass(frozen=True)
class LeftOut:
    site: GuardSite
    test: str
    values: str
    reason: str


@dataclass(frozen=True)
class Verification:
    status: int | None
    """The command's exit status. With no guard to watch, it is not run."""
    reached: list[GuardSite]
    unreached: list[GuardSite]
    left_out: list[LeftOut]
    unwatched: list[str]
    """Each file that the project's Python could not compile with its guards, with the cause."""


@dataclass
class _Call:
    trips: list[Trip] = field(default_factory=list)
    raised: str | None = None
    """A call that was never seen to end counts as one that works."""


def judge(proposals: Sequence[Proposal], events: Sequence[Event], status: int) -> Verification:
    sites = [site for proposal in proposals for site in proposal.sites]
    reached, unwatched = set(), {}
    calls: dict[str, _Call] = defaultdict(_Call)
    for event in events:
        match event:
            case "reached", number:
                reached.add(sites[number])
            case "tripped", call, number, *details:
                calls[call].trips.append(Trip(sites[number], *details))
            case "raised", call, exception:
                calls[call].raised = exception
            case "unwatched", number, cause:
                unwatched[number] = f"{proposals[number].path} ({cause})"
    left_out = _left_out(list(calls.values()))
    return Verification(
        status,
        [site for site in sites if site in reached],
        [site for site in sites if site not in reached],
        [left_out[site] for site in sites if site in left_out],
        list(unwatched.values()),
    )


def reasons_in(path: Path, left_out: Sequence[LeftOut]) -> dict[FunctionKey, dict[str, str]]:
    """For each function of a file, say why its guards are left out, by their words."""
    reasons: dict[FunctionKey, dict[str, str]] = {}
    for it in left_out:
        if it.site.path == path:
            key = FunctionKey(it.site.function, it.site.occurrence)
            reasons.setdefault(key, {})[it.site.words] = it.reason
    return reasons


def _left_out(calls: list[_Call]) -> dict[GuardSite, LeftOut]:
    """A call meets only the first guard that it trips, so leaving one out exposes the next."""
    found: dict[GuardSite, LeftOut] = {}
    while True:
        known = len(found)
        # A call that returns is the plainer evidence.
        for call in sorted(calls, key=lambda it: it.raised is not None):
            for trip in call.trips:
                if trip.site in found:
                    continue
                if _raises_alike(trip, call.raised):
                    break
                found[trip.site] = LeftOut(trip.site, trip.test, trip.values, _reason(trip, call))
        if len(found) == known:
            return found


def _raises_alike(trip: Trip, raised: str | None) -> bool:
    return trip.how != "uses up" and raised in trip.lineage and not trip.test_reads_messages


def _reason(trip: Trip, call: _Call) -> str:
    passes = f"{trip.test} passes {trip.values}" if trip.values else f"{trip.test} trips it"
    if trip.how == "uses up":
        return f"{passes}, which the guard could use up"
    if trip.how == "crashes":
        return f"{passes}, on which the guard crashes with {_short(trip.lineage[0])}"
    if call.raised is None:
        return f"{passes}, and the call works"
    if call.raised in trip.lineage:
        return f"{passes}, and may rely on the message of the {_short(call.raised)} that it gets"
    return (
        f"{passes}, and gets {_short(call.raised)} where the guard raises {_short(trip.lineage[0])}"
    )


def _short(exception: str) -> str:
    return exception.rpartition(".")[2]
