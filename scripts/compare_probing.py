"""Give `probe`, Hypothesis and CrossHair the same small functions, and count the faults they find.

    python scripts/compare_probing.py      needs crosshair-tool

`probe` reads each contract from its docstring. The others are handed it as Python.
"""

import inspect
import resource
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import hypothesis
from hypothesis import strategies

from slice_engine.actions.probe.pipeline import probe
from slice_engine.base.settings import Settings
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace


class Case(NamedTuple):
    parameters: str
    docstring: str
    body: str
    before: str = "True"
    after: str = "True"
    """A test of the result, which is called `_`."""

    def source(self, docstring: str) -> str:
        body = self.body.replace("\n", "\n    ")
        return f'def f({self.parameters}):\n    """{docstring}"""\n    {body}\n'


def by_probe(case: Case) -> bool:
    module = Module(case.source(case.docstring))
    return bool(probe(module, module.functions[0], Settings(), Workspace()).counterexamples)


def by_hypothesis(case: Case) -> bool:
    names: dict[str, Any] = {}
    exec(case.source(""), names)
    types = inspect.get_annotations(names["f"])

    @hypothesis.settings(max_examples=300, derandomize=True, deadline=None, database=None)
    @hypothesis.given(
        strategies.fixed_dictionaries({n: strategies.from_type(t) for n, t in types.items()})
    )
    def holds(arguments: dict[str, object]) -> None:
        if eval(case.before, dict(arguments)):
            assert eval(case.after, {"_": names["f"](**arguments), **arguments})

    try:
        holds()
    except Exception:
        return True
    return False


def by_crosshair(case: Case) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "case.py")
        file.write_text(case.source(f"\n    pre: {case.before}\n    post: {case.after}\n    "))
        command = [sys.executable, "-m", "crosshair", "check", "--per_condition_timeout=3", file]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.stderr:
        sys.exit(done.stderr)
    return "error:" in done.stdout


def cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def main() -> None:
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    faulty, sound = (
        {n: Case(**value) for n, value in tables[k].items()} for k in ("faulty", "sound")
    )
    tools: list[Callable[[Case], bool]] = [by_probe, by_hypothesis, by_crosshair]
    for finds in tools:
        start = cpu_seconds()
        missed = [name for name, case in faulty.items() if not finds(case)]
        alarms = [name for name, case in sound.items() if finds(case)]
        print(
            f"{finds.__name__}: found {len(faulty) - len(missed)} of {len(faulty)}, missed {missed}; "
            f"reported sound {alarms}; {cpu_seconds() - start:.0f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
