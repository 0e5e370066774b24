"""`slice check` beside pydoclint: with an empty cache, with nothing changed, and after one edit."""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import OURS, PEERS, Row, installed, medians, timed_command

_ROUNDS = 3


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        package = shutil.copytree(installed("networkx"), Path(folder, "networkx"))
        cache, bare, numbers = Path(folder, "cache"), Path(folder, "bare"), itertools.count()
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", bare], check=True)

        def check(*flags: str | Path) -> float:
            variables = os.environ | {"SLICE_CACHE_DIR": str(cache)}
            return timed_command(OURS / "slice", "check", package, *flags, variables=variables)

        def cold(*flags: str | Path) -> float:
            shutil.rmtree(cache, ignore_errors=True)
            return check(*flags)

        def after_an_edit() -> float:
            with (package / "algorithms/cycles.py").open("a", encoding="utf-8") as stream:
                stream.write(f"\n\ndef added_{next(numbers)}(n):\n    return n\n")
            return check()

        works = {
            "`check` on networkx, empty cache, no package installed": lambda: cold(
                "--python", bare
            ),
            "The same, with its calls into NumPy, SciPy and pandas": cold,
            "The same again, nothing changed": check,
            "The same again, one file changed": after_an_edit,
        }
        *ours, peer = medians(
            _ROUNDS, *works.values(), lambda: timed_command(PEERS / "pydoclint", "--quiet", package)
        )
        yield from (
            Row(work, seconds, "pydoclint", peer, "ms")
            for work, seconds in zip(works, ours, strict=True)
        )
