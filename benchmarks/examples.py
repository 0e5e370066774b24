"""A function's examples beside doctest."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.client import Client
from benchmarks.common import OURS, Row, medians, milliseconds, timed_command

_MODULE = '''\
def chunks(items, size):
    """Split items into lists of the given size. size must be positive.

    >>> chunks([1, 2, 3], 2)
    [[1, 2], [3]]
    >>> chunks([], 1)
    []
    >>> len(chunks("abcde", 2))
    3
    """
    return [items[i : i + size] for i in range(0, len(items), size)]
'''


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "lists.py")
        file.write_text(_MODULE, encoding="utf-8")
        with Client(OURS / "slice-lsp", file) as client:
            _examples(client)
            ours, peer = medians(
                21,
                lambda: milliseconds(lambda: _examples(client)),
                lambda: timed_command(sys.executable, "-m", "doctest", file),
            )
        yield Row("A function's examples, warm", ours, "`python -m doctest`", peer, "ms")


def _examples(client: Client) -> None:
    outcome = client.result(client.start_command("slice.runExamples", len("def c")))
    assert outcome == {"passed": 3, "failed": 0}, outcome
