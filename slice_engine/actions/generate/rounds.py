"""Stage 2: ask for candidates, a round at a time, for as long as more could help."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from slice_engine.actions.generate.candidate import Candidate
from slice_engine.actions.generate.method import Method
from slice_engine.actions.generate.prompt import TEMPERATURES, request_repair
from slice_engine.actions.generate.runner import CandidateRunner
from slice_engine.actions.generate.selection import Selection, select
from slice_engine.base.errors import SliceError
from slice_engine.base.progress import Update
from slice_engine.runtime.models.protocol import Model, Models, Reply, Request

_SAMPLES = TEMPERATURES[1:]
_BOLDER_SAMPLES = (0.9,) * len(_SAMPLES)
_MOST_LATER_ROUNDS = 2
_SHARE_FOR_BODIES = 0.85  # The rest of the budget is for trying them, and for the guards.


def first_round(request: Request, method: Method) -> Request:
    """Return the request for the greedy candidate or, as published, for all five."""
    if method.selection and not method.thrift:
        return request
    reused = len(request.messages) if method.selection else 0
    return replace(request, temperatures=TEMPERATURES[:1], reused_messages=reused)


class Rounds:
    def __init__(self, runner: CandidateRunner, models: Models, method: Method) -> None:
        self._runner, self._models, self._method = runner, models, method
        self._candidates: list[Candidate] = []
        self._deadline = math.inf
        self._first_seconds = 0.0
        self._is_out_of_time = False

    def among(self, replies: Sequence[str]) -> Selection:
        self._add(map(Reply, replies))
        return self._select()

    def run(self, model: Model, first: Request, started: float) -> Selection:
        """`started` is when the time budget began. The first round is always waited for."""
        method, runner = self._method, self._runner
        if method.thrift:
            self._deadline = started + runner.settings.generate_seconds * _SHARE_FOR_BODIES
        asked_at = self._models.now()
        replies = model.complete(first)
        self._first_seconds = self._models.now() - asked_at
        if method.witnesses:
            runner.read_promises_with(model)
        self._add(replies)
        if method.thrift and method.selection:
            if runner.accepts_at_once(self._candidates[0], with_inputs=method.witnesses):
                return replace(self._select(), reason="nothing that was tried speaks against it")
            self._ask_more(model, self._again(first, _SAMPLES))
        unrepaired = len(self._candidates)
        if method.repair:
            self._repair(model, first)
        selection = self._select()
        reason = selection.reason
        if selection.winner.number > unrepaired:
            reason = f"it is a repair, and {reason}"
        if self._is_out_of_time:
            reason += f"; the budget of {runner.settings.generate_seconds:g} s allowed no more"
        return replace(selection, reason=reason)

    def _repair(self, model: Model, first: Request) -> None:
        """Show the model what is wrong with its best body. If that does not help, start afresh."""
        shown: Candidate | None = None
        for _ in range(_MOST_LATER_ROUNDS):
            best = self._select().winner if self._has_a_body else None
            if best and not (best.failures or best.faults or best.overflows):
                return
            if best and not (shown and shown.merit == best.merit):
                request, shown = request_repair(first, self._runner.function, best), best
            elif best and not best.failures:
                return
            else:
                request = self._again(first, _BOLDER_SAMPLES if best else _SAMPLES)
            if not self._method.selection:
                request = replace(request, temperatures=request.temperatures[:1])
            if not self._ask_more(model, request):
                return

    def _again(self, first: Request, temperatures: tuple[float, ...]) -> Request:
        """Return the request for new samples, with more room if every reply so far was cut off."""
        lacks_room = all(candidate.reply.is_truncated for candidate in self._candidates)
        most_tokens = first.most_tokens * (2 if lacks_room else 1)
        written = len(self._candidates)
        return replace(first, temperatures=temperatures, most_tokens=most_tokens, first=written)

    def _ask_more(self, model: Model, request: Request) -> bool:
        """Say whether there are new candidates. The old ones are kept, whatever happens."""
        left = self._deadline - self._models.now()
        # In less time than the first reply took, no other is likely to be finished.
        if left < (self._first_seconds if self._has_a_body else 0):
            self._is_out_of_time = True
            return False
        try:
            replies = model.complete(replace(request, seconds=left if left < math.inf else None))
        except SliceError as error:
            if not self._has_a_body:
                raise
            self._models.progress(Update(f"{request.stage} failed: {error}", is_notice=True))
            return False
        self._is_out_of_time = self._models.now() >= self._deadline
        self._add(replies)
        return True

    @property
    def _has_a_body(self) -> bool:
        return any(candidate.body for candidate in self._candidates)

    def _add(self, replies: Iterable[Reply]) -> None:
        for reply in replies:
            number = len(self._candidates) + 1
            self._models.progress(Update("Running the examples", f"candidate {number}"))
            self._candidates.append(self._runner.scored(number, reply))

    def _select(self) -> Selection:
        return select(self._candidates, self._runner if self._method.witnesses else None)
