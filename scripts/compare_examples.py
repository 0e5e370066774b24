"""Compare the verdict of `slice examples` with pytest's on each docstring of a package.

    python scripts/compare_examples.py FOLDER/PACKAGE...

Both run from FOLDER. Times are CPU seconds, children included.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from slice_engine.runtime.sandbox.identity import identify

Verdicts = dict[str, str]


def timed(package: Path, *arguments: str) -> tuple[str, float]:
    def seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = seconds()
    command = [sys.executable, "-m", *arguments, package.name]
    done = subprocess.run(command, cwd=package.parent, capture_output=True, text=True, check=False)
    return done.stdout, seconds() - start


def by_pytest(package: Path) -> tuple[Verdicts, float]:
    with tempfile.TemporaryDirectory() as folder:
        report = os.path.join(folder, "report.xml")
        options = ["--doctest-modules", "--continue-on-collection-errors", "-p", "no:cacheprovider"]
        only_doctests = ["-o", "python_files=none", "--ignore-glob=*/tests"]
        _, seconds = timed(package, "pytest", *options, *only_doctests, f"--junitxml={report}")
        cases = ElementTree.parse(report).iter("testcase")
    words = {"failure": "failed", "error": "failed", "skipped": "skipped"}
    return {
        case.attrib["name"]: next(
            (words[child.tag] for child in case if child.tag in words), "passed"
        )
        for case in cases
        if case.get("classname")  # A module that could not be collected has none.
    }, seconds


def by_slice(package: Path) -> tuple[Verdicts, float]:
    output, seconds = timed(
        package, "slice_engine.cli", "examples", "--json", "--python", sys.executable
    )
    document = json.loads(output)

    def name_of(row: dict[str, str]) -> str:
        module = identify(package.parent / row["path"]).name
        return f"{module}.{row.get('function')}".removesuffix(".__doc__")

    failed = [row for row in document["examples"] if not row["passed"]] + document["errors"]
    rows = {"passed": document["examples"], "skipped": document["skipped"], "failed": failed}
    return {name_of(row): verdict for verdict, some in rows.items() for row in some}, seconds


def main() -> None:
    for package in map(Path, sys.argv[1:]):
        (theirs, their_time), (ours, our_time) = by_pytest(package), by_slice(package)
        agreed = sum(ours.get(name) == verdict for name, verdict in theirs.items())
        failing = sum(verdict == "failed" for verdict in theirs.values())
        print(
            f"{package.name}: {agreed} of {len(theirs)} agree (pytest fails {failing}); "
            f"{our_time:.1f} s, and pytest {their_time:.1f} s"
        )
        for name in sorted(theirs.keys() | ours.keys()):
            if ours.get(name) != theirs.get(name):
                print(f"  {name}: {ours.get(name)}, and in pytest {theirs.get(name)}", flush=True)


if __name__ == "__main__":
    main()
