"""Probe real packages: count the functions that could be called, and list the findings.

    python -m pip install --target /tmp/packages mkdocs
    python scripts/measure_probing.py /tmp/packages/mkdocs [--most 60] [--verbose]

Each finding's doctest is run again in the sandbox, without `probe`'s harness. Whether the result is
a bug or a limit that goes without saying is left to the reader.
"""

import argparse
import doctest
import re
from collections import Counter
from pathlib import Path

from slice_engine.actions.probe.candidates import probeable
from slice_engine.actions.probe.pipeline import probe
from slice_engine.base.settings import Settings
from slice_engine.syntax.files import SourceFile
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.witnesses.observe import observe
from slice_engine.workspace.workspace import Workspace

NOT_THE_PRODUCT = re.compile(r"/(?:tests?|testing|_?vendor)/")


def sample(package: Path, most: int) -> list[tuple[Module, Function]]:
    """Return documented public functions, at even steps through the package."""
    files = (path for path in package.rglob("*.py") if not NOT_THE_PRODUCT.search(path.as_posix()))
    modules = (Module(SourceFile.read(path).text, path) for path in sorted(files))
    found = [(module, own) for module in modules for own in probeable(module) if own.has_body]
    count = min(most, len(found))
    return [found[index * len(found) // count] for index in range(count)]


def run_again(module: Module, function: Function, shown: str) -> str:
    source = "".join(example.source for example in doctest.DocTestParser().get_examples(shown))
    [outcome] = observe(module, function, [source.strip()], Settings(), give_up=True)
    return outcome.actual[:200]


def measure(package: Path, options: argparse.Namespace) -> Counter[str]:
    counts, workspace = Counter[str](), Workspace([package])
    for module, function in sample(package, options.most):
        report = probe(module, function, Settings(probe_seconds=options.budget), workspace)
        counts["functions"] += 1
        counts[f"not probed: {report.obstacle}" if report.obstacle else "called"] += 1
        counts["called, with a guess"] += bool(report.guessed)
        if function.signature.parameters:
            counts["functions with parameters"] += 1
            counts["functions with parameters, called"] += not report.obstacle
        place = f"{module.path.relative_to(package.parent)}::{function.qualified_name}"
        if options.verbose:
            print(f"  {place}: {report.summary}", flush=True)
        for found in report.counterexamples:
            counts["findings"] += 1
            again = run_again(module, function, found.doctest)
            print(f"{place}: {found.code} {found.message}\n    run again: {again}", flush=True)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("packages", nargs="+", type=Path)
    parser.add_argument("--most", type=int, default=60, help="functions of each package")
    parser.add_argument("--budget", type=float, default=Settings().probe_seconds)
    parser.add_argument("--verbose", action="store_true", help="print each function's summary")
    options = parser.parse_args()
    total = Counter[str]()
    for package in options.packages:
        total += (counts := measure(package.resolve(), options))
        print(f"{package.name}: called {counts['called']} of {counts['functions']}", flush=True)
    for name, count in sorted(total.items()):
        print(f"{count:>6}  {name}")


if __name__ == "__main__":
    main()
