"""Offer a real function's body last, behind mutants, and see whether `generate` finds it.

    python scripts/measure_selection.py mutate PACKAGE TESTS... > cases.jsonl
    python scripts/measure_selection.py score cases.jsonl

PACKAGE is the folder of a package, and TESTS are its tests. A mutant is kept if it passes the
function's doctests and fails one of the package's tests. `mutate` runs that code unconfined.

The real body is `chosen`; or `separated` from the chosen mutant by an input that is shown with both
results; or `blamed` for a crash on an input that a mutant survives; or else `missed`.
"""

import argparse
import ast
import contextlib
import copy
import doctest
import importlib
import inspect
import json
import os
import random
import re
import resource
import signal
import sys
import types
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

from slice_engine.actions.generate.method import DEFAULT
from slice_engine.actions.generate.rounds import Rounds
from slice_engine.actions.generate.runner import CandidateRunner
from slice_engine.base.errors import SliceError
from slice_engine.base.settings import Settings
from slice_engine.readers.docstring.specification import specify
from slice_engine.runtime.models.pool import ModelPool
from slice_engine.syntax.change import Change
from slice_engine.syntax.module import Module
from slice_engine.syntax.rewrite import with_body
from slice_engine.workspace.workspace import Workspace

MOST_MUTANTS, MOST_TRIES, MOST_TESTS = 4, 16, 40
SWAPS: dict[type[ast.AST], type[ast.AST]] = {
    ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq, ast.Is: ast.IsNot, ast.IsNot: ast.Is, ast.In: ast.NotIn, ast.NotIn: ast.In,
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.FloorDiv,
    ast.FloorDiv: ast.Mod, ast.And: ast.Or, ast.Or: ast.And,
}  # fmt: skip


def mutants_of(function: ast.FunctionDef) -> Iterator[ast.FunctionDef]:
    """Yield copies with one change each, in an order that is random but always the same."""

    def nodes(definition: ast.FunctionDef) -> list[ast.AST]:
        return [node for statement in definition.body[1:] for node in ast.walk(statement)]

    count = len(nodes(function))
    for index in random.Random(function.name).sample(range(count), count):
        mutant = copy.deepcopy(function)
        match node := nodes(mutant)[index]:
            case ast.Compare():
                node.ops[0] = SWAPS[type(node.ops[0])]()  # type: ignore[call-overload]
            case ast.BinOp() | ast.BoolOp() | ast.AugAssign() if type(node.op) in SWAPS:
                node.op = SWAPS[type(node.op)]()  # type: ignore[assignment]
            case ast.Constant(value=bool(value)):
                node.value = not value
            case ast.Constant(value=int(value)):
                node.value = value + 1
            case ast.If() | ast.IfExp():
                node.test = ast.Constant(False)
            case ast.Call() if node.keywords:
                node.keywords.pop()
            case ast.Expr(value=ast.Call()):
                node.value = ast.Constant(None)
            case _:
                continue
        yield ast.fix_missing_locations(mutant)


def holds_with(
    definition: ast.FunctionDef, live: types.FunctionType, test: Callable[[], bool]
) -> bool:
    """Run a test in a child process, in which the function has that definition."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        signal.setitimer(signal.ITIMER_PROF, 0.5)
        signal.alarm(20)
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        constants = compile(ast.Module([definition], []), "<mutant>", "exec").co_consts
        live.__code__ = next(
            code for code in constants if getattr(code, "co_name", "") == definition.name
        )
        os._exit(not test())
    finally:
        os._exit(1)


def passes_doctests(function: object) -> bool:
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    names = vars(inspect.getmodule(function))
    [test] = doctest.DocTestFinder(recurse=False).find(function, globs=names)
    return not runner.run(test, out=lambda _: None).failed


def passes_tests(items: list[pytest.Function]) -> bool:
    return not any(report.failed for item in items for report in runtestprotocol(item, log=False))


class Mutator:
    """A pytest plugin, which runs the tests that name a function on each of its mutants."""

    def __init__(self, package: Path, most: int) -> None:
        self.package, self.most = package, most
        self.cases: list[dict[str, object]] = []

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        items = [item for item in session.items if isinstance(item, pytest.Function)]
        sources = {test: inspect.getsource(test) for test in {item.function for item in items}}
        functions = list(self._documented())
        for path, node in random.Random(0).sample(functions, len(functions)):
            if len(self.cases) == self.most:
                break
            parts = path.relative_to(self.package.parent).with_suffix("").parts
            home = importlib.import_module(".".join(parts).removesuffix(".__init__"))
            mention = re.compile(rf"\b{node.name}\b")
            own = [item for item in items if mention.search(sources[item.function])]
            if own and (killed := self._killed(node, getattr(home, node.name), own[:MOST_TESTS])):
                bodies = list(map(ast.unparse, [*killed, node]))
                self.cases.append({"path": str(path), "name": node.name, "bodies": bodies})
        return True

    def _documented(self) -> Iterator[tuple[Path, ast.FunctionDef]]:
        for path in sorted(self.package.rglob("*.py")):
            for node in ast.parse(path.read_bytes()).body:
                if isinstance(node, ast.FunctionDef) and ">>>" in (ast.get_docstring(node) or ""):
                    yield path, node

    def _killed(
        self, node: ast.FunctionDef, function: Callable[..., object], items: list[pytest.Function]
    ) -> list[ast.FunctionDef]:
        live = inspect.unwrap(function)
        examples, tests = partial(passes_doctests, function), partial(passes_tests, items)
        killed: list[ast.FunctionDef] = []
        if holds_with(node, live, lambda: examples() and tests()):
            for _, mutant in zip(range(MOST_TRIES), mutants_of(node), strict=False):
                is_wanted = len(killed) < MOST_MUTANTS and holds_with(mutant, live, examples)
                if is_wanted and not holds_with(mutant, live, tests):
                    killed.append(mutant)
        return killed


def verdict(path: Path, name: str, bodies: list[str], models: ModelPool) -> tuple[str, str]:
    module = Module(path.read_text(encoding="utf-8"), path)
    real = module.named(name)[-1]  # Overloads come before it.
    module, stub = Change.of(module, real, with_body(real, "...")).applied(module)
    runner = CandidateRunner(specify(stub), module, stub, Settings(), Workspace(), True)
    try:
        selection = Rounds(runner, models, DEFAULT).among(bodies)
    except SliceError as error:
        return "missed", str(error)
    dispute, last = selection.disagreement, selection.candidates[-1]
    if selection.winner is last:
        return "chosen", selection.reason
    shown = (seen for seen in last.observations if dispute and seen.call == dispute.call)
    if dispute and any(seen.result in dispute.others for seen in shown):
        return "separated", str(dispute)
    if len(last.faults) > len(selection.winner.faults):
        return "blamed", last.faults[0]
    return "missed", selection.unsettled or selection.reason


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    mutate = commands.add_parser("mutate")
    mutate.add_argument("package", type=Path)
    mutate.add_argument("tests", nargs="+")
    mutate.add_argument("--most", type=int, default=30, help="how many functions to take")
    commands.add_parser("score").add_argument("cases", type=Path)
    options = parser.parse_args()
    if options.command == "mutate":
        mutator = Mutator(options.package.resolve(), options.most)
        sys.path.insert(0, str(mutator.package.parent))
        with contextlib.redirect_stdout(sys.stderr):
            flags = "-q", "-o", "addopts=", "--continue-on-collection-errors", "--assert=plain"
            pytest.main([*options.tests, *flags, "--tb=no"], plugins=[mutator])
        for case in mutator.cases:
            print(json.dumps(case))
        return
    counts = Counter[str]()
    with ModelPool() as models:
        for case in map(json.loads, options.cases.read_text(encoding="utf-8").splitlines()):
            outcome, why = verdict(Path(case["path"]), case["name"], case["bodies"], models)
            counts[outcome] += 1
            print(f"{outcome:<10}{case['name']}: {why}", flush=True)
    print(f"Of {counts.total()}:", *(f"{count} {name}" for name, count in counts.most_common()))


if __name__ == "__main__":
    main()
