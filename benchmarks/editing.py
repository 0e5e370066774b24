"""Start-up, edits, hovers and memory, beside jedi-language-server."""

import contextlib
import random
import re
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.client import Client
from benchmarks.common import OURS, PEERS, Row, installed, medians, milliseconds

_PEER = "jedi-language-server"
_SERVERS = (OURS / "slice-lsp", PEERS / _PEER)
_LINES = 10_000
_STARTS, _EDITS, _HOVERS = 5, 15, 40
_STUB = '\n\ndef median(xs):\n    """Return the median. xs must not be empty."""\n    ...\n'


def large_module() -> str:
    """Real code: networkx's generators, one file after another, up to a function's end."""
    files = sorted((installed("networkx") / "generators").glob("[a-z]*.py"))
    text = "".join(file.read_text(encoding="utf-8") for file in files)
    least = len("".join(text.splitlines(keepends=True)[:_LINES]))
    return text[: text.index("\n\n\n", least) + 1]


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        file = Path(folder, "large.py")
        file.write_text(large_module() + _STUB, encoding="utf-8")
        ours, peer = medians(_STARTS, *(lambda s=s: _start_up(s, file) for s in _SERVERS))
        yield Row("Spawn to first diagnostics", ours, _PEER, peer, "ms")

        clients = [stack.enter_context(Client(server, file)) for server in _SERVERS]
        for client in clients:
            client.diagnostics()
        ours, peer = map(_edit, clients)
        yield Row("Edit to diagnostics", ours, _PEER, peer, "ms")
        ours, peer = map(_hover, clients)
        yield Row("Hover", ours, _PEER, peer, "ms")
        memory = Row("Memory", clients[0].megabytes, _PEER, clients[1].megabytes, "MB")
        with _generating(clients[0]):
            ours, peer = map(_hover, clients)
        yield Row("Hover during generation", ours, _PEER, peer, "ms")
        yield memory


def _start_up(server: Path, file: Path) -> float:
    started = time.perf_counter()
    with Client(server, file) as client:
        found = client.diagnostics()
        assert found or server.name == _PEER, "an empty list is no analysis"
        return 1000 * (time.perf_counter() - started)


def _edit(client: Client) -> float:
    """Type a word into docstrings all over the file. Each must be read again."""
    times = []
    for seed in range(_EDITS):
        at = random.Random(seed).choice([*re.finditer(r':\n    r?"""', client.text)]).end()
        times.append(
            milliseconds(lambda at=at: (client.edit(at, at, "Now "), client.diagnostics()))
        )
    return statistics.median(times)


def _hover(client: Client) -> float:
    """Hover on the names of functions. Only a hover that has something to show counts."""
    times = []
    for name in re.finditer(r"^def (\w)", client.text, re.MULTILINE):
        hover, started = client.hover(name.start(1)), time.perf_counter()
        if hover():
            times.append(1000 * (time.perf_counter() - started))
        if len(times) == _HOVERS:
            break
    return statistics.median(times)


@contextlib.contextmanager
def _generating(client: Client) -> Iterator[None]:
    request = client.start_command("slice.generate", client.text.rindex("median"))
    time.sleep(5)  # By then the model is loaded, and has both cores.
    yield
    client.tell("$/cancelRequest", id=request)
    outcome = client.result(request)
    assert not outcome or outcome["message"] == "cancelled", f"it ended too soon: {outcome}"
