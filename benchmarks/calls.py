"""From typing a bad call of a library to its warning, beside jedi-language-server's test of syntax."""

import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.client import Client
from benchmarks.common import OURS, PEERS, Row, milliseconds

_PEER = "jedi-language-server"
_LIBRARIES = {
    "import numpy as np": [
        "np.quantile([1, 2], 95)",
        "np.pad([1], 1, mode='egde')",
        "np.linspace(0, 1, -5)",
        "np.histogram([1, 2], bins=0)",
    ],
    "import pandas as pd": [
        "pd.read_csv(path).sample(n=2, frac=0.5)",
        "pd.read_csv(path).dropna(how='some')",
        "pd.read_csv(path).drop_duplicates(keep='frist')",
        "pd.read_csv(path, nrows=-1)",
    ],
    "from sklearn import model_selection as ms": [
        "ms.train_test_split(path, test_size=20.0)",
        "ms.KFold(random_state=0)",
        "ms.KFold(1)",
        "ms.RepeatedKFold(n_repeats=0)",
    ],
}


def rows() -> Iterator[Row]:
    ours, peer = (
        [_times(server, *library) for library in _LIBRARIES.items()]
        for server in (OURS / "slice-lsp", PEERS / _PEER)
    )
    first, peer_first = (max(times[0] for times in side) for side in (ours, peer))
    yield Row(
        "A bad call is flagged: the first in a library, at worst", first, _PEER, peer_first, "ms"
    )
    later, peer_later = (
        statistics.median(time for times in side for time in times[1:]) for side in (ours, peer)
    )
    yield Row("The same, for later calls", later, _PEER, peer_later, "ms")


def _times(server: Path, header: str, calls: list[str]) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "script.py")
        file.write_text(f"{header}\n", encoding="utf-8")
        Path(folder, ".venv").symlink_to(sys.prefix)
        with Client(server, file) as client:
            client.diagnostics()
            return [_time(client, call, is_ours=server.name != _PEER) for call in calls]


def _time(client: Client, call: str, is_ours: bool) -> float:
    end, line = len(client.text), client.text.count("\n") + 1

    def type_and_wait() -> None:
        client.edit(end, end, f"def step_{line}(path):\n    return {call}\n")
        if is_ours:
            client.wait_for(lambda found: found["range"]["start"]["line"] == line)
        else:
            client.diagnostics()

    return milliseconds(type_and_wait)
