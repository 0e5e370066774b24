"""Stage 2: ask for candidates, a round at a time, for as long as more could help."""

import inspect
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from slice_engine.actions.generate.method import Method
from slice_engine.actions.generate.prompt import TEMPERATURES, request_candidates, request_repair
from slice_engine.actions.generate.selection import Selection, select
from slice_engine.actions.generate.trial import Candidate, Trial
from slice_engine.base.errors import SliceError
from slice_engine.base.progress import Update
from slice_engine.base.settings import Settings
from slice_engine.readers.docstring.specification import Specification, specify
from slice_engine.runtime.models.protocol import Model, Models, Reply, Request
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace

_GREEDY, _SAMPLES = TEMPERATURES[:1], TEMPERATURES[1:]
_SHARE_FOR_BODIES = 0.85  # The rest of the budget is for trying them, and for the guards.


@dataclass
class Rounds:
    spec: Specification
    module: Module
    function: Function
    settings: Settings
    models: Models
    method: Method
    workspace: Workspace

    def __post_init__(self) -> None:
        # Witnesses come from typed conditions, which the rules give whatever the reader is.
        spec = self.spec if self.spec.conditions else specify(self.function)
        self.trial = Trial(spec, self.module, self.function, self.settings, self.method.precautions)
        self._candidates: list[Candidate] = []
        self._deadline = math.inf
        self._first_seconds = 0.0
        self._is_out_of_time = False

    def among(self, replies: Sequence[str]) -> Selection:
        self._add(map(Reply, replies))
        return self._select()

    def run(self, model: Model, started: float) -> Selection:
        """`started` is when the time budget began. The first round is always waited for."""
        method, spec = self.method, self.spec
        view = spec.view if method.view else inspect.cleandoc(spec.text)
        request = request_candidates(self.module, self.function, view, self.workspace)
        if method.thrift:
            self._deadline = started + self.settings.generate_seconds * _SHARE_FOR_BODIES
        may_sample_later = method.thrift and method.selection
        is_greedy = method.thrift or not method.selection
        first = replace(request, may_be_asked_again=may_sample_later)
        asked_at = self.models.now()
        replies = model.complete(replace(first, temperatures=_GREEDY) if is_greedy else first)
        self._first_seconds = self.models.now() - asked_at
        self._add(replies)
        if may_sample_later:
            if self.trial.vouches_for(self._candidates[0], with_witnesses=method.witnesses):
                return replace(self._select(), reason="nothing that was tried speaks against it")
            self._ask_more(model, replace(first, temperatures=_SAMPLES, first=len(_GREEDY)))
        selection = self._select()
        if method.repair and (selection.winner.failures or selection.winner.overflows):
            selection = self._repaired(model, request, selection)
        if self._is_out_of_time:
            spent = f"the budget of {self.settings.generate_seconds:g} s allowed no more"
            return replace(selection, reason=f"{selection.reason}; {spent}")
        return selection

    def _repaired(self, model: Model, first: Request, selection: Selection) -> Selection:
        old = selection.winner
        request = request_repair(first, self.function, selection.body.code, old.failures)
        if not self.method.selection:
            request = replace(request, temperatures=request.temperatures[:1])
        self._ask_more(model, request)
        repaired = self._select()
        new = repaired.winner
        if new.merit > old.merit or (old.overflows and not new.overflows):
            return replace(repaired, reason=f"it is a repair, and {repaired.reason}")
        return replace(selection, candidates=repaired.candidates)

    def _ask_more(self, model: Model, request: Request) -> None:
        """What we have is kept, whatever becomes of this round."""
        is_needed = not any(candidate.body for candidate in self._candidates)
        left = self._deadline - self.models.now()
        if left < self._first_seconds:  # No reply would be finished.
            self._is_out_of_time = True
            return
        try:
            replies = model.complete(replace(request, seconds=left if self.method.thrift else None))
        except SliceError as error:
            if is_needed:
                raise
            self.models.progress(Update(f"{request.stage} failed: {error}", is_notice=True))
            return
        self._is_out_of_time = self.models.now() >= self._deadline
        self._add(replies)

    def _add(self, replies: Iterable[Reply]) -> None:
        for reply in replies:
            number = len(self._candidates) + 1
            self.models.progress(Update("Running the examples", f"candidate {number}"))
            self._candidates.append(self.trial.scored(number, reply))

    def _select(self) -> Selection:
        return select(self._candidates, self.trial if self.method.witnesses else None)
