"""Guard the two data sets, which lie in ../shared, and score the results."""

import ast
import json
import runpy
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from tests.support import run_slice

SHARED = Path(__file__).parents[4] / "shared"


def load(name):
    return [json.loads(line) for line in (SHARED / name).read_text(encoding="utf-8").splitlines()]


@cache
def scorer():
    return runpy.run_path(str(SHARED / "contracteval/score.py"))


def guard_twice(folder, *options):
    """Guard a folder in place, and return its report. A second run must find nothing to do."""
    first = run_slice("guard", folder, "--write", "--json", *options)
    assert first.returncode == 0, first.stderr
    second = run_slice("guard", folder, *options)
    assert (second.returncode, second.stdout) == (0, "")
    return json.loads(first.stdout)


def guarded(sources, folder, *options):
    files = [folder / f"module_{index}.py" for index in range(len(sources))]
    for file, source in zip(files, sources, strict=True):
        file.write_text(source, encoding="utf-8")
    guard_twice(folder, *options)
    return [file.read_text(encoding="utf-8") for file in files]


def score_tasks(tasks, sources):
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(scorer()["score_module"], sources, tasks))


def score_case(case, source):
    """Return the accept calls that broke, the reject calls that got through, and the crashes."""
    broken = [
        call for call in case["accept"] if outcome(source, call) != outcome(case["source"], call)
    ]
    rejects = {call: outcome(source, call)[0] for call in case["reject"]}
    missed = [call for call, how in rejects.items() if how == "returned"]
    return broken, missed, [call for call, how in rejects.items() if how == "crashed"]


def outcome(source, call):
    names = {"__name__": __name__}
    exec(compile(source, scorer()["MODULE_FILE"], "exec"), names)
    try:
        return "returned", repr(eval(call, names))
    except Exception as error:
        is_meant = scorer()["is_intentional"](error, scorer()["rejecting_lines"](ast.parse(source)))
        return "refused" if is_meant else "crashed", repr(error)
