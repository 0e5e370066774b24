"""Choose among candidates, and say what the choice leaves open."""

import ast
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from typing import Any

from slice_engine.actions.generate.body import Body
from slice_engine.actions.generate.candidate import Candidate, Observation
from slice_engine.actions.generate.likelihood import diff_lp, lines_of
from slice_engine.actions.generate.runner import CandidateRunner
from slice_engine.actions.results import Disagreement
from slice_engine.base.errors import SliceError
from slice_engine.base.wording import counted, one_line
from slice_engine.syntax.nodes import parse

Merit = Callable[[Candidate], Any]

_AGREES = "it agreed most with the others"
_DOES_NOT_OVERFLOW = "it does not overflow on a large valid input"


@dataclass(frozen=True)
class Selection:
    candidates: tuple[Candidate, ...]
    winner: Candidate
    reason: str
    disagreement: Disagreement | None = None
    unsettled: str = ""
    """Says that other candidates fit the docstring as well, and which example would decide."""

    @property
    def body(self) -> Body:
        assert self.winner.body
        return self.winner.body


def select(candidates: Sequence[Candidate], runner: CandidateRunner | None) -> Selection:
    """`runner` tries them on more inputs. Without it, the choice is the published one."""
    usable = [candidate for candidate in candidates if candidate.body]
    if not usable:
        [(problem, _)] = Counter(candidate.problem for candidate in candidates).most_common(1)
        raise SliceError(
            f"the model gave no usable code ({problem}); try again, or use another --model"
        )
    best = _best(usable, lambda candidate: candidate.merit)
    reason = "it passed the most examples" if len(usable) > 1 else "it is the only one"
    if len(best) > 1 and not _differ(best):
        reason = f"the {len(best)} best candidates are the same code"
    if runner and (_differ(best) or not best[0].failures):
        best = _excused_for_shared_crashes([runner.observed(candidate) for candidate in best])
    sound = _best(best, lambda candidate: -len(candidate.faults))
    if beaten := [candidate for candidate in best if candidate not in sound]:
        fault = next(fault for fault in beaten[0].faults if fault not in sound[0].faults)
        reason = f"of {len(best)} tied, it has the fewest faults; in another, {fault}"

    def narrowed(tied: list[Candidate], merit: Merit, words: str) -> list[Candidate]:
        nonlocal reason
        if len(kept := _best(tied, merit)) < len(tied):
            reason = f"of {len(tied)} tied, {words}"
        return kept

    closest = narrowed(sound, partial(_agreement, best), _AGREES)
    closest = narrowed(closest, lambda candidate: not candidate.overflows, _DOES_NOT_OVERFLOW)
    tied = closest
    if runner and _differ(closest) and not closest[0].failures:
        closest = runner.contrasted(closest)
        tied = narrowed(closest, _keeps_promises, "it keeps the promises even on odd inputs")
        tied = narrowed(tied, partial(_agreement, closest), _AGREES)
    winner = tied[0]
    if _differ(tied):
        tied, winner, reason = _by_likelihood(tied)
    if winner.overflows:
        reason += "; it recurses too deeply on a large valid input"
    latest = {candidate.number: candidate for candidate in [*candidates, *best, *closest, *tied]}
    selection = Selection(tuple(latest.values()), winner, reason)
    if not runner or winner.failures:  # Beside a failing example, a disagreement is no news.
        return selection
    # Agreement and likelihood are guesses. Only examples and faults tell candidates apart.
    equals = [candidate for candidate in sound if candidate.overflows == winner.overflows]
    dispute = _disagreement(winner, closest) or _disagreement(winner, equals)
    return replace(
        selection,
        disagreement=dispute or _disagreement(winner, best),
        unsettled=_unsettled(winner, equals, dispute),
    )


def _best(candidates: list[Candidate], merit: Merit) -> list[Candidate]:
    highest = max(map(merit, candidates))
    return [candidate for candidate in candidates if merit(candidate) == highest]


def _code(candidate: Candidate) -> str:
    """Return its body without comments and in one layout."""
    return ast.unparse(parse(candidate.body.code)) if candidate.body else ""


def _differ(candidates: list[Candidate]) -> bool:
    return len(set(map(_code, candidates))) > 1


def _excused_for_shared_crashes(candidates: list[Candidate]) -> list[Candidate]:
    """An input on which different bodies all crash is our mistake, and counts for nothing.

    With only one body, that is known only if it crashes on every input.
    """
    if not _differ(candidates) and candidates[0].can_be_called:
        return candidates
    shared = set.intersection(*(candidate.crashes for candidate in candidates))
    return [candidate.excused_for(shared) for candidate in candidates]


def _keeps_promises(candidate: Candidate) -> bool:
    return not any(seen.broken_promise for seen in candidate.observations)


def _agreement(rivals: list[Candidate], candidate: Candidate) -> int:
    """Count the results that it shares with others. To crash alike is no sign of being right."""
    return sum(
        not (own.is_crash or own.fault) and own.agrees_with(theirs)
        for rival in rivals
        if rival is not candidate
        for own, theirs in zip(candidate.observations, rival.observations, strict=True)
    )


def _by_likelihood(tied: list[Candidate]) -> tuple[list[Candidate], Candidate, str]:
    # max() keeps the first of equals, and the greedy candidate comes first.
    if not all(candidate.reply.tokens for candidate in tied):
        votes = Counter(map(_code, tied))
        winner = max(tied, key=lambda candidate: votes[_code(candidate)])
        rule = "the most often written" if votes[_code(winner)] > 1 else "the earliest"
        return tied, winner, f"it is {rule} of {len(tied)} tied, as there are no log-probabilities"
    lines = [lines_of(candidate.body.code) for candidate in tied if candidate.body]
    shared = frozenset.intersection(*lines)
    tied = [
        replace(candidate, diff_lp=diff_lp(candidate.reply, own, shared))
        for candidate, own in zip(tied, lines, strict=True)
    ]
    winner = max(tied, key=lambda candidate: candidate.diff_lp or 0.0)
    return tied, winner, f"it has the best diff-lp of {len(tied)} tied"


def _disagreement(winner: Candidate, rivals: list[Candidate]) -> Disagreement | None:
    """Return the call on which the most rivals give another result, which may be the right one."""
    own = {seen.call: seen for seen in winner.observations}
    objections: dict[str, list[tuple[Observation, Candidate]]] = {}
    for rival in rivals:
        for theirs in rival.observations:
            if theirs.call in own and theirs.contradicts(own[theirs.call]):
                objections.setdefault(theirs.call, []).append((theirs, rival))
    if not objections:
        return None

    def rank(call: str) -> tuple[object, ...]:
        crashes = own[call].is_crash + any(theirs.is_crash for theirs, _ in objections[call])
        return -len(objections[call]), crashes, own[call].is_guess, len(call), call

    call = min(objections, key=rank)
    others: dict[str, str] = {}
    for theirs, rival in objections[call]:
        others.setdefault(theirs.result, rival.reply.text)
    bodies = (winner.reply.text, *others.values())
    return Disagreement(own[call].expression, own[call].result, tuple(others), bodies)


def _unsettled(winner: Candidate, equals: list[Candidate], dispute: Disagreement | None) -> str:
    rivals = [code for code in dict.fromkeys(map(_code, equals)) if code != _code(winner)]
    if not rivals:
        return ""
    opening = f"nothing told {len(rivals) + 1} candidates apart"
    if dispute:
        return f"{opening}: add an example for {one_line(dispute.call, 100)}"
    tried = sum(not seen.is_crash for seen in winner.observations)
    cause = f"not even {counted(tried, 'input')}" if tried else "and no input could be made"
    pairs = zip_longest(_code(winner).split("\n"), rivals[0].split("\n"), fillvalue="return None")
    ours, theirs = next((pair for pair in pairs if pair[0] != pair[1]), ("", ""))
    lines = f"`{one_line(ours, 50)}` from `{one_line(theirs, 50)}`"
    return f"{opening}, {cause}: add an example that tells {lines}"
