"""The server in a project of 2,000 real files, which it must search for a function's callers."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from benchmarks.client import Client
from benchmarks.common import OURS, PEERS, Row, installed, milliseconds

_FILES = 2_000
_PEER = "jedi-language-server"
_MODULE = '''\
def copy(size):
    """Make a row. size must be positive."""
    return [0] * size


def half(n):
    """n must be even."""
    assert n % 2 == 0
    return n // 2
'''


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as top, patch.dict(os.environ, SLICE_CACHE_DIR=top):
        file = _project(Path(top, "project"))
        with Client(OURS / "slice-lsp", file) as ours, Client(PEERS / _PEER, file) as peer:
            hover, waits = ours.hover(_MODULE.index("half")), []
            # Many files have a `copy` of their own, and each must be told apart from this one.
            while not any(row["code"] == "unenforced-condition" for row in ours.latest):
                waits.append(milliseconds(lambda: _answered(hover())))
                time.sleep(0.05)
                assert len(waits) < 1_000, "the finding never came"
            theirs = [milliseconds(peer.hover(_MODULE.index("half"))) for _ in waits[:40]]
            yield Row(
                "Slowest hover while 2,000 files are indexed", max(waits), _PEER, max(theirs), "ms"
            )
            yield Row(
                "Memory with 2,000 files indexed", ours.megabytes, _PEER, peer.megabytes, "MB"
            )


def _project(folder: Path) -> Path:
    for package in ("networkx", "scipy", "numpy"):
        for source in sorted((home := installed(package)).rglob("*.py")):
            (copy := folder / source.relative_to(home.parent)).parent.mkdir(
                parents=True, exist_ok=True
            )
            shutil.copy(source, copy)
    assert len([*folder.rglob("*.py")]) >= _FILES
    (folder / "m.py").write_text(_MODULE, encoding="utf-8")
    return folder / "m.py"


def _answered(hover: object) -> None:
    assert hover, "the hover was empty"
