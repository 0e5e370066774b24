"""Choose among candidates: by examples, witnesses and promises, diff-lp, and then the earlier."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from slice_engine.actions.generate.candidate import Body
from slice_engine.actions.generate.likelihood import diff_lp, lines_of
from slice_engine.actions.generate.trial import Candidate, Trial
from slice_engine.actions.results import Disagreement
from slice_engine.base.errors import SliceError
from slice_engine.witnesses.observe import agree


@dataclass(frozen=True)
class Selection:
    candidates: tuple[Candidate, ...]
    winner: Candidate
    reason: str
    disagreement: Disagreement | None = None

    @property
    def body(self) -> Body:
        assert self.winner.body
        return self.winner.body


def select(candidates: Sequence[Candidate], trial: Trial | None) -> Selection:
    """`trial` runs the witnesses. Without it, the choice is the published one."""
    usable = [candidate for candidate in candidates if candidate.body]
    if not usable:
        [(problem, _)] = Counter(candidate.problem for candidate in candidates).most_common(1)
        raise SliceError(
            f"the model gave no usable code ({problem}); try again, or use another --model"
        )
    best = tied = _best(usable, lambda it: it.merit)
    reason = "it passed the most examples" if len(usable) > 1 else "it is the only one"
    if trial and (_differ(best) or not best[0].failures):
        best = tied = [trial.observed(candidate) for candidate in best]
    if trial and _differ(best) and trial.calls:
        tied = _best(best, lambda it: -it.crashes - it.broken_promises)
        fault = (
            "crashed or broke a promise" if any(it.broken_promises for it in best) else "crashed"
        )
        reason = f"of {len(best)} tied, it {fault} on the fewest of {len(trial.calls)} valid inputs"
        if _differ(tied):
            tied = _best(tied, lambda it: _agreement(it, best))
            reason = f"of {len(best)} tied, it agreed most with the others on valid inputs"
    elif len(best) > 1:
        reason = f"the {len(best)} best candidates are the same code"
    if len(sound := _best(tied, lambda it: not it.overflows)) < len(tied):
        tied, reason = sound, f"of {len(tied)} tied, it does not overflow on a large valid input"
    winner = tied[0]
    if _differ(tied):
        tied, winner, reason = _by_likelihood(tied)
    ranked = {candidate.number: candidate for candidate in [*candidates, *best, *tied]}
    if winner.overflows:
        reason += "; it recurses too deeply on a large valid input"
    # Beside a failing example, a disagreement is no news.
    dispute = _dispute(winner, best, trial.calls) if trial and winner.observed else None
    return Selection(tuple(ranked.values()), winner, reason, None if winner.failures else dispute)


def _best(candidates: list[Candidate], merit: Callable[[Candidate], Any]) -> list[Candidate]:
    merits = list(map(merit, candidates))
    return [it for it, own in zip(candidates, merits, strict=True) if own == max(merits)]


def _lines(candidate: Candidate) -> frozenset[str]:
    return lines_of(candidate.body.code if candidate.body else "")


def _differ(candidates: list[Candidate]) -> bool:
    return len(set(map(_lines, candidates))) > 1


def _agreement(candidate: Candidate, others: list[Candidate]) -> int:
    return sum(sum(map(agree, candidate.observed, other.observed)) for other in others)


def _by_likelihood(tied: list[Candidate]) -> tuple[list[Candidate], Candidate, str]:
    # max() keeps the first of equals, and the greedy candidate comes first.
    if not all(candidate.reply.tokens for candidate in tied):
        votes = Counter(map(_lines, tied))
        winner = max(tied, key=lambda candidate: votes[_lines(candidate)])
        rule = "the most often written" if votes[_lines(winner)] > 1 else "the earliest"
        return tied, winner, f"it is {rule} of {len(tied)} tied, as there are no log-probabilities"
    shared = frozenset.intersection(*map(_lines, tied))
    tied = [replace(it, diff_lp=diff_lp(it.reply, _lines(it), shared)) for it in tied]
    winner = max(tied, key=lambda candidate: candidate.diff_lp or 0.0)
    return tied, winner, f"it has the best diff-lp of {len(tied)} tied"


def _dispute(winner: Candidate, rivals: list[Candidate], calls: list[str]) -> Disagreement | None:
    """Return the shortest call on which the winner and a rival give different values."""
    for index, (call, own) in enumerate(zip(calls, winner.observed, strict=True)):
        others: dict[str, str] = {}
        for rival in rivals:
            if (theirs := rival.observed[index]).passed and not agree(own, theirs):
                others.setdefault(theirs.actual, rival.reply.text)
        if others:
            bodies = (winner.reply.text, *others.values())
            return Disagreement(call, own.actual, tuple(others), bodies)
    return None
