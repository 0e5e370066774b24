"""What the benchmarks share: the programs, the inputs, and the table."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
OURS = Path(sys.executable).parent
PEERS = ROOT / ".tools/peers/bin"


class Row(NamedTuple):
    work: str
    ours: float
    peer_name: str
    peer: float
    unit: str

    def __str__(self) -> str:
        ours, peer = (f"{value:,.{value < 100:d}f} {self.unit}" for value in (self.ours, self.peer))
        return f"| {self.work} | {ours} | {self.peer_name} | {peer} | {self.ours / self.peer:.2f} |"


def installed(package: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin, f"{package} is not installed"
    return Path(spec.origin).parent


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def timed_command(*words: str | Path, variables: Mapping[str, str] | None = None) -> float:
    def run() -> None:
        done = subprocess.run(words, capture_output=True, text=True, env=variables)
        assert done.returncode in (0, 1) and "Traceback (" not in done.stderr, done.stderr

    return milliseconds(run)


def medians(rounds: int, *rivals: Callable[[], float]) -> Iterable[float]:
    """The rivals take turns, so that a busy spell on the machine falls on all of them."""
    samples = [[measure() for measure in rivals] for _ in range(rounds)]
    return map(statistics.median, zip(*samples, strict=True))
