"""`slice guard --verify`: draft every file, run the tests once, and only then write."""

from collections import defaultdict
from collections.abc import Sequence

from slice_engine.actions.verify.proposal import GuardSite, Proposal
from slice_engine.actions.verify.run import verify
from slice_engine.actions.verify.verdicts import Verification
from slice_engine.base.errors import SetupError
from slice_engine.base.wording import counted
from slice_engine.cli.console import Console, Json, line_keys


def run_tests(command: str, proposals: Sequence[Proposal], console: Console) -> Verification:
    if not command.strip():
        raise SetupError('--verify needs the command that runs your tests, such as "pytest -q"')
    count = sum(len(proposal.sites) for proposal in proposals)
    if not count:
        return Verification(None, [], [], [], [])
    console.note((f"Running `{command}` with {counted(count, 'guard')} watching.", "dim"))
    return verify(command, proposals)


def tell_verification(verification: Verification, console: Console) -> None:
    if verification.status is None:
        return
    by_function = defaultdict(list)
    for site in verification.unreached:
        by_function[f"{site.place.label(site.path)}: {site.function}: "].append(site.words)
    for heading, guards in by_function.items():
        console.note((heading, "bold"), ("no test reached: ", "yellow"), "; ".join(guards))
    for file in verification.unwatched:
        console.warn(f"the tests ran {file} unwatched, as their Python cannot compile its guards")
    if verification.status:
        console.warn(
            f"the tests were failing anyway (exit status {verification.status}, with no guard in "
            "force), and a test that stops early shows less"
        )
    reached, tripped = len(verification.reached), len(verification.left_out)
    total = counted(reached + len(verification.unreached), "guard")
    outcome = f"{tripped}, left out" if tripped else "none"
    console.note(f"The tests reached {reached} of {total} and tripped {outcome}.")


def verification_as_json(verification: Verification) -> Json:
    return {
        "status": verification.status,
        "reached": list(map(_site_as_json, verification.reached)),
        "unreached": list(map(_site_as_json, verification.unreached)),
        "left_out": [
            {
                **_site_as_json(trip.site),
                "test": trip.test,
                "values": trip.values,
                "reason": trip.reason,
            }
            for trip in verification.left_out
        ],
        "unwatched": verification.unwatched,
    }


def _site_as_json(site: GuardSite) -> Json:
    return {
        "path": str(site.path),
        "function": site.function,
        **line_keys(site.place),
        "condition": site.words,
    }
