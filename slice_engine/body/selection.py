"""Choose among candidates: by execution score, then by diff-lp, then the earlier."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from slice_engine.body.candidate import Body, UnusableError, body_from
from slice_engine.contract.evaluate import satisfies
from slice_engine.errors import SliceError
from slice_engine.models.protocol import Reply
from slice_engine.progress import Progress, Update
from slice_engine.sandbox.run import run_checks
from slice_engine.settings import Settings
from slice_engine.source.function import Function
from slice_engine.source.module import Module
from slice_engine.spec.examples import Example
from slice_engine.spec.specification import Specification


@dataclass(frozen=True)
class Candidate:
    number: int
    reply: Reply
    body: Body | None = None
    problem: str | None = None
    """Why there is no body."""
    score: int = 0
    diff_lp: float | None = None


@dataclass(frozen=True)
class Selection:
    candidates: tuple[Candidate, ...]
    winner: Candidate
    body: Body
    reason: str
    scored_examples: int


def select(
    replies: Sequence[Reply],
    spec: Specification,
    module: Module,
    function: Function,
    settings: Settings,
    progress: Progress,
) -> Selection:
    examples = [example for example in spec.examples if not _is_for_a_guard(example, spec)]
    scores: dict[Body, int] = {}
    candidates = []
    for number, reply in enumerate(replies, 1):
        progress(Update("Running the examples", f"candidate {number}", (number - 1) / len(replies)))
        try:
            body = body_from(reply, module, function)
            if body not in scores:
                scores[body] = _execution_score(body, examples, module, function, settings)
            candidates.append(Candidate(number, reply, body, score=scores[body]))
        except UnusableError as error:
            candidates.append(Candidate(number, reply, problem=str(error)))
    if not scores:
        [(problem, _)] = Counter(candidate.problem for candidate in candidates).most_common(1)
        raise SliceError(
            f"the model gave no usable code ({problem}); try again, or use another --model"
        )
    tied = [it for it in candidates if it.body and it.score == max(scores.values())]
    tied, winner, reason = break_tie(tied)
    assert winner.body
    ranked = {candidate.number: candidate for candidate in [*candidates, *tied]}
    count = sum(not example.is_setup for example in examples)
    return Selection(tuple(ranked.values()), winner, winner.body, reason, count)


def break_tie(tied: list[Candidate]) -> tuple[list[Candidate], Candidate, str]:
    """Return the candidates with their diff-lp, the winner, and why it won."""
    if len(tied) == 1:
        return tied, tied[0], "it passed the most examples"
    lines = {it.number: frozenset(_squeezed(it.body.code if it.body else "")) - {""} for it in tied}
    votes = Counter(lines.values())
    if len(votes) == 1:
        return tied, tied[0], f"the {len(tied)} best candidates are the same code"
    # max() keeps the first of equals, and the greedy candidate comes first.
    if not all(candidate.reply.tokens for candidate in tied):
        winner = max(tied, key=lambda candidate: votes[lines[candidate.number]])
        rule = "the most often written" if votes[lines[winner.number]] > 1 else "the earliest"
        return tied, winner, f"it is {rule} of {len(tied)} tied, as there are no log-probabilities"
    shared = frozenset.intersection(*lines.values())
    tied = [replace(it, diff_lp=_diff_lp(it.reply, lines[it.number], shared)) for it in tied]
    winner = max(tied, key=lambda candidate: candidate.diff_lp or 0.0)
    return tied, winner, f"it has the best diff-lp of {len(tied)} tied"


def _diff_lp(reply: Reply, own: frozenset[str], shared: frozenset[str]) -> float:
    """Return the mean log-probability over the lines that the tied do not all share.

    A candidate with no line of its own is the simplest, and is judged by all of its lines.
    """
    lines = _squeezed(reply.text)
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


def _squeezed(code: str) -> list[str]:
    return ["".join(line.split()) for line in code.split("\n")]


def _is_for_a_guard(example: Example, spec: Specification) -> bool:
    """An expected exception is a guard's job where the input breaks, or may break, the contract."""
    if not example.expects_exception:
        return False
    return any(satisfies(it, call) is not True for it in spec.conditions for call in example.calls)


def _execution_score(
    body: Body, examples: list[Example], module: Module, function: Function, settings: Settings
) -> int:
    checks = [example.check for example in examples]
    outcomes = run_checks(
        *body.change(module, function).applied(module), checks, settings, give_up=True
    )
    return sum(o.passed and not e.is_setup for e, o in zip(examples, outcomes, strict=True))
