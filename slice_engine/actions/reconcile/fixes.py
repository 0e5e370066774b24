"""Try small edits to one side of a mismatch, and keep the smallest after which the two agree."""

from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import NamedTuple

from slice_engine.actions.reconcile.check import check_slots, with_message
from slice_engine.actions.reconcile.docstring import docstring_slots, restatements
from slice_engine.decision.evidence import Evidence, Mismatch
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Edit, Span, apply_edits
from slice_engine.workspace.workspace import Workspace

_MOST_TRIALS = 60
_MOST_COMBINATIONS = 5000


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]
    finding: Span
    """Where the mismatch that it settles is reported."""


class _Standing(NamedTuple):
    """How a function's documented conditions fare."""

    conditions: int
    unread: int
    enforced: int
    differing: int


def fixes_for(scratch: Workspace, module: Module, function: Function) -> list[Fix]:
    """Return up to two fixes for each mismatch. The workspace is left holding a text that was tried."""
    # Every location is read before the first trial, which moves them.
    plans = [
        plan
        for evidence in _evidence(scratch, module, function)
        if (mismatch := evidence.mismatch()) and not mismatch.is_with_own_annotation
        for plan in _plans(evidence, mismatch, function)
    ]
    trial = _Trial(scratch, module, function)
    fixes = []
    for side, shown, finding, candidates in plans:
        if edits := trial.best(candidates):
            within = [Edit(it.span.shifted(-shown.start), it.text) for it in edits]
            title = (
                f"Fix the {side}: {' '.join(apply_edits(shown.of(module.text), within).split())}"
            )
            edits = with_message(edits, function, finding) if side == "check" else edits
            fixes.append(Fix(title, edits, finding))
    return list(dict.fromkeys(fixes))


def _plans(
    evidence: Evidence, mismatch: Mismatch, function: Function
) -> Iterator[tuple[str, Span, Span, list[tuple[Edit, ...]]]]:
    finding = mismatch.check.entry.span
    for side, slots, others in (
        ("check", check_slots(evidence.condition, mismatch, function), []),
        ("docstring", docstring_slots(evidence, mismatch), restatements(evidence, mismatch)),
    ):
        candidates = [*_combinations(slots), *((it,) for it in others)]
        stated = evidence.routine.at(evidence.item.span).span
        spans = [it.span for edits in candidates for it in edits]
        spans += [] if mismatch.is_of_exceptions else [finding if side == "check" else stated]
        if candidates:
            shown = Span(min(it.start for it in spans), max(it.end for it in spans))
            yield side, shown, finding, candidates


def _combinations(slots: list[list[Edit]]) -> list[tuple[Edit, ...]]:
    """Return the ways to take at most one edit from each slot, the smallest first."""
    ways = islice(product(*([None, *slot] for slot in slots)), 1, _MOST_COMBINATIONS)
    chosen = (tuple(sorted(filter(None, way))) for way in ways)
    apart = (it for it in chosen if not any(map(_overlap, it, it[1:])))
    return sorted(apart, key=len)[:_MOST_TRIALS]


def _overlap(first: Edit, second: Edit) -> bool:
    return first.span.overlaps(second.span)


class _Trial:
    def __init__(self, scratch: Workspace, module: Module, function: Function) -> None:
        self._scratch = scratch
        self._module = module
        self._index = module.functions.index(function)
        self._before = self._after(())

    def best(self, candidates: Iterable[tuple[Edit, ...]]) -> tuple[Edit, ...] | None:
        """Prefer an edit after which the condition is enforced to one that leaves it half checked."""
        before, fallback = self._before, None
        for edits in candidates:
            after = self._after(edits)
            if not (before and after) or after[:2] != before[:2]:
                continue
            if after.differing < before.differing and after.enforced >= before.enforced:
                if after.enforced > before.enforced:
                    return edits
                fallback = fallback or edits
        return fallback

    def _after(self, edits: tuple[Edit, ...]) -> _Standing | None:
        old = self._module
        module = Module(apply_edits(old.text, edits), old.path, old)
        if len(module.broken) > len(old.broken) or len(module.functions) != len(old.functions):
            return None
        evidence = _evidence(self._scratch, module, module.functions[self._index])
        agreeing = [it for it in evidence if not it.mismatch()]
        return _Standing(
            len(evidence),
            len(evidence[0].contract.details.unread) if evidence else 0,
            sum(bool(it.enforcer or it.likely.enforcer()) for it in agreeing),
            len(evidence) - len(agreeing),
        )


def _evidence(workspace: Workspace, module: Module, function: Function) -> list[Evidence]:
    routine = workspace.routine(module, function)
    if not (contract := routine.contract):
        return []
    return [Evidence(workspace, routine, contract, it, it.condition) for it in contract.documented]
