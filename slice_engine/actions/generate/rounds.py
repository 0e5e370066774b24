"""Stage 2: ask for candidates, a round at a time, for as long as more could help."""

import inspect
from collections.abc import Iterable, Sequence
from dataclasses import replace

from slice_engine.actions.generate.method import Method
from slice_engine.actions.generate.prompt import request_candidates, request_repair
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

_SHARE_FOR_BODIES = 0.85  # The rest of the budget is for trying them, and for the guards.


class Rounds:
    def __init__(
        self,
        spec: Specification,
        module: Module,
        function: Function,
        settings: Settings,
        models: Models,
        method: Method,
        workspace: Workspace,
    ) -> None:
        # Witnesses come from typed conditions, which the rules give whatever the reader is.
        self.trial = Trial(
            spec if spec.conditions else specify(function),
            module,
            function,
            settings,
            drops_refuted_checks=method.precautions,
        )
        view = spec.view if method.view else inspect.cleandoc(spec.text)
        self._request = request_candidates(module, function, view, workspace)
        self._function, self._settings = function, settings
        self._models, self._method = models, method
        self._candidates: list[Candidate] = []
        self._deadline: float | None = None
        self._first_seconds = 0.0
        self._is_out_of_time = False

    def among(self, replies: Sequence[str]) -> Selection:
        self._add(map(Reply, replies))
        return self._select()

    def run(self, model: Model, started: float) -> Selection:
        """`started` is when the time budget began. The first round is always waited for."""
        request, method = self._request, self._method
        greedy, samples = request.temperatures[:1], request.temperatures[1:]
        if method.thrift:
            self._deadline = started + self._settings.generate_seconds * _SHARE_FOR_BODIES
        if not method.selection:
            self._ask_first(model, replace(request, temperatures=greedy))
        elif not method.thrift:
            self._ask_first(model, request)
        else:
            request = replace(request, may_be_asked_again=True)
            self._ask_first(model, replace(request, temperatures=greedy))
            if self.trial.vouches_for(self._candidates[0], with_witnesses=method.witnesses):
                return replace(self._select(), reason="nothing that was tried speaks against it")
            self._ask_more(model, replace(request, temperatures=samples, first=len(greedy)))
        selection = self._select()
        if method.repair and (selection.winner.failures or selection.winner.overflows):
            selection = self._repaired(model, selection)
        if self._is_out_of_time:
            spent = f"the budget of {self._settings.generate_seconds:g} s allowed no more"
            return replace(selection, reason=f"{selection.reason}; {spent}")
        return selection

    def _repaired(self, model: Model, selection: Selection) -> Selection:
        old = selection.winner
        request = request_repair(self._request, self._function, selection.body.code, old.failures)
        if not self._method.selection:
            request = replace(request, temperatures=request.temperatures[:1])
        self._ask_more(model, request)
        repaired = self._select()
        new = repaired.winner
        if new.merit > old.merit or (old.overflows and not new.overflows):
            return replace(repaired, reason=f"it is a repair, and {repaired.reason}")
        return replace(selection, candidates=repaired.candidates)

    def _ask_first(self, model: Model, request: Request) -> None:
        asked_at = self._models.now()
        replies = model.complete(request)
        self._first_seconds = self._models.now() - asked_at
        self._add(replies)

    def _ask_more(self, model: Model, request: Request) -> None:
        """What we have is kept, whatever becomes of this round."""
        is_needed = not any(candidate.body for candidate in self._candidates)
        left = None if self._deadline is None else self._deadline - self._models.now()
        if left is not None and left < self._first_seconds:  # No reply would be finished.
            self._is_out_of_time = True
            return
        try:
            replies = model.complete(replace(request, seconds=left))
        except SliceError as error:
            if is_needed:
                raise
            self._models.progress(Update(f"{request.stage} failed: {error}", is_notice=True))
            return
        self._is_out_of_time = self._deadline is not None and self._models.now() >= self._deadline
        self._add(replies)

    def _add(self, replies: Iterable[Reply]) -> None:
        for reply in replies:
            number = len(self._candidates) + 1
            self._models.progress(Update("Running the examples", f"candidate {number}"))
            self._candidates.append(self.trial.scored(number, reply))

    def _select(self) -> Selection:
        return select(self._candidates, self.trial if self._method.witnesses else None)
