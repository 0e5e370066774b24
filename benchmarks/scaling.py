"""How time and memory grow when a file, a docstring, a project or a caller is ten times its size."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.common import OURS

_FUNCTION = '''\
def part_{0}(items, size):
    """Return piece {0} of the items. size must be greater than {0}.

    >>> part_{0}([], 9999)
    []
    """
    return items[:size]


'''
_PARAGRAPH = """
    Option {0} changes how the pieces are joined. p{0} must be at most {0}.

    >>> f(p{0}=0)
    1
"""


def _file(scale: int) -> list[str]:
    return ["".join(map(_FUNCTION.format, range(50 * scale)))]


def _docstring(scale: int) -> list[str]:
    numbers = range(10 * scale)
    parameters = ", ".join(f"p{number}=0" for number in numbers)
    docstring = "".join(map(_PARAGRAPH.format, numbers))
    return [f'def f({parameters}):\n    """Join.\n{docstring}    """\n    return 1\n']


def _project(scale: int) -> list[str]:
    return [_FUNCTION.format(number) for number in range(30 * scale)]


def _calls(scale: int) -> list[str]:
    calls = "".join(
        f"    if flag > {n}:\n        part_0([], {n + 1})\n" for n in range(500 * scale)
    )
    return [f"{_FUNCTION.format(0)}def many(flag):\n{calls}"]


def _cost(command: str, make: Callable[[int], list[str]], scale: int) -> tuple[float, float]:
    """Return the processor seconds of all processes, and the megabytes of the largest."""
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(make(scale)):
            Path(folder, f"m{number}.py").write_text(text, encoding="utf-8")
        quiet = subprocess.DEVNULL
        words, variables = (
            [OURS / "slice", command, folder],
            os.environ | {"SLICE_CACHE_DIR": folder},
        )
        process = subprocess.Popen(words, stdout=quiet, stderr=quiet, env=variables)
        _, status, usage = os.wait4(process.pid, 0)
        assert os.waitstatus_to_exitcode(status) == (command == "check")
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


print("| Ten times the | Command | Processor seconds | Megabytes |\n|---|---|---|---|")
_MAKERS = {"file": _file, "docstring": _docstring, "project": _project, "call sites": _calls}
for name, make in _MAKERS.items():
    for command in ("check", "guard"):
        costs = zip(_cost(command, make, 1), _cost(command, make, 10), strict=True)
        cells = (f"{usual:.3g} to {large:.3g}, ×{large / usual:.1f}" for usual, large in costs)
        print(f"| {name} | `{command}` | {' | '.join(cells)} |", flush=True)
