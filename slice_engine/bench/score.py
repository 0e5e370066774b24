"""Score a generated module in the sandbox."""

import sys
from dataclasses import dataclass
from pathlib import Path

from slice_engine.base.settings import Settings
from slice_engine.bench.tasks import Task
from slice_engine.runtime.sandbox.program import Piece
from slice_engine.runtime.sandbox.run import run_program
from slice_engine.runtime.sandbox.snippets import Mode, Snippet

_SETTINGS = Settings(python=sys.executable, example_timeout=120, trusts_code=False)


@dataclass(frozen=True)
class Score:
    passed: bool = False
    csr: bool = False
    hard_csr: bool = False
    over_rejected: bool = False

    @property
    def ssr(self) -> bool:
        return self.passed and self.csr


def score(source: str, task: Task) -> Score:
    judge = Path(__file__).with_name("judge.py").read_text(encoding="utf-8")
    start = f"judge = Judge({source!r}, {task.entry_point!r}, {task.compare!r})"
    calls = [
        f"judge.valid({task.valid!r})",
        f"judge.rejects({task.violating!r})",
        f"judge.rejects({task.violating_hard!r})",
    ]
    snippets = [Snippet(Mode.OBSERVE, call) for call in calls]
    outcomes = run_program([Piece(1, judge), Piece(1, start)], snippets, _SETTINGS, give_up=True)
    valid, violating, hard = (outcome.actual if outcome.passed else "" for outcome in outcomes)
    return Score(
        passed=valid in ("['right']", "[]"),
        csr=violating == "True",
        hard_csr=violating == hard == "True",
        over_rejected="'rejected'" in valid,
    )
