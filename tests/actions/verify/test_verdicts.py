"""A call meets only the first guard that it trips."""

from pathlib import Path

import pytest

from slice_engine.actions.verify.proposal import GuardSite, Proposal
from slice_engine.actions.verify.verdicts import judge
from slice_engine.syntax.text import Place

SITES = [GuardSite(Path("m.py"), "f", 0, Place(1, 1), words) for words in ("first", "second")]


def tripped(call, site, exception):
    return "tripped", call, site, "refuses", (exception, "Exception"), "test", False, "n=0"


BOTH = [tripped("a", 0, "TypeError"), tripped("a", 1, "ValueError")]


@pytest.mark.parametrize(
    ("events", "left_out"),
    [
        (BOTH, ["first", "second"]),
        ([*BOTH, ("raised", "a", "TypeError")], []),
        ([*BOTH, ("raised", "a", "Exception")], []),
        ([*BOTH, ("raised", "a", "ValueError")], ["first"]),
        ([*BOTH, ("raised", "a", "TypeError"), tripped("b", 0, "TypeError")], ["first", "second"]),
    ],
)
def test_leaving_one_guard_out_exposes_the_next(events, left_out):
    verification = judge([Proposal(Path("m.py"), b"", "", [], SITES)], events, 0)
    assert [trip.site.words for trip in verification.left_out] == left_out
