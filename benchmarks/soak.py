"""Edit a file 10,000 times, among hovers, runs and cancellations, and watch the server."""

import random
import re
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.client import Client
from benchmarks.common import OURS

_EDITS, _REPORTS = 10_000, 10
_MOST_GROWTH = 1.05
_IDLE_SECONDS = 2
_FUNCTION = '''\
def part_{0}(items, size):
    """Return piece 0 of the items. size must be positive.

    >>> part_{0}([1, 2], 1)
    [1]
    """
    return items[:size]


'''
_ENDLESS = 'def spin(n):\n    """\n    >>> spin(1)\n    1\n    """\n    while True: pass\n'


def _step(client: Client, number: int, chance: random.Random) -> None:
    """Every docstring typed is new, so no cache can stop growing for want of input."""
    piece = chance.choice([*re.finditer(r'piece ([\d"]+)', client.text)])
    is_breaking = number % 10 == 5
    client.edit(*piece.span(1), '"""' if is_breaking else str(number))
    client.diagnostics()
    client.hover(piece.start())()
    if is_breaking:
        client.edit(piece.start(1), piece.start(1) + 3, "0")
        client.diagnostics()
    if number % 50 == 0:
        outcome = client.result(client.start_command("slice.runExamples", piece.start()))
        assert outcome == {"passed": 1, "failed": 0}, outcome
    if number % 200 == 0:
        request = client.start_command("slice.runExamples", client.text.index("spin"))
        time.sleep(chance.random() / 4)
        client.tell("$/cancelRequest", id=request)
        client.result(request)


with tempfile.TemporaryDirectory() as folder:
    file = Path(folder, "soak.py")
    file.write_text("".join(map(_FUNCTION.format, range(50))) + _ENDLESS, encoding="utf-8")
    chance, sizes, seen = random.Random(0), [], set()
    with Client(OURS / "slice-lsp", file, idleMinutes=_IDLE_SECONDS / 60) as client:
        server = psutil.Process(client.process.pid)
        for number in range(1, _EDITS + 1):
            _step(client, number, chance)
            if number % 50 == 0:
                seen.update(server.children(recursive=True))
            if number % (_EDITS // _REPORTS) == 0:
                sizes.append(client.megabytes)
                print(f"{number:,} edits: {sizes[-1]:.1f} MB, {server.num_fds()} files", flush=True)
        time.sleep(_IDLE_SECONDS + 3)
        left = server.children(recursive=True) + [child for child in seen if child.is_running()]
    print(f"{len(left)} of {len(seen)} children seen are left")
    assert not left, left
    assert sizes[-1] <= _MOST_GROWTH * sizes[_REPORTS // 2 - 1], "the memory grows"
