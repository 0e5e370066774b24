"""Change one check in real functions whose check and docstring agree, and count the changes reported.

    python -m benchmarks.seeded_drift PACKAGE_FOLDER... [--count 300] [--seed 0] [--show]

Whether the two agree, and whether a change makes a difference, is found by running the check's
test on values around its limits. So the code reader, which is what is measured, has no say in it.
"""

import argparse
import ast
import copy
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from slice_engine.base.settings import Code
from slice_engine.checks.run import findings_in
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import Truth, judge
from slice_engine.contract.samples import numbers_around
from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import names_in, statements_of, walk
from slice_engine.syntax.text import Edit, apply_edits
from slice_engine.workspace.cache import Cache
from slice_engine.workspace.walk import python_files
from slice_engine.workspace.workspace import Workspace

_CODES = (Code.MISMATCH, Code.DEAD_GUARD, Code.UNENFORCED, Code.CONFLICT)
_BUILTINS = {
    function.__name__: function
    for function in (len, isinstance, int, float, str, bool, abs, list, tuple)
}
_SHIFTED = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
_FLIPPED = {
    ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Gt: ast.Lt, ast.GtE: ast.LtE, ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq, ast.In: ast.NotIn, ast.NotIn: ast.In,
}  # fmt: skip


class Change(NamedTuple):
    kind: str
    folder: Path
    module: Module
    function: Function
    edit: Edit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print each change that is missed")
    options = parser.parse_args()
    chance = random.Random(options.seed)
    pool = [change for folder in options.folders for change in _changes_under(folder, chance)]
    chosen = set(chance.sample(range(len(pool)), min(options.count, len(pool))))
    changes = [change for index, change in enumerate(pool) if index in chosen]
    workspaces = {folder: Workspace([folder], cache=Cache()) for folder in options.folders}
    made, reported = Counter[str](), Counter[str]()
    for change in changes:
        is_reported = _is_reported(workspaces[change.folder], change)
        made[change.kind] += 1
        reported[change.kind] += is_reported
        if options.show and not is_reported:
            module, (span, text) = change.module, change.edit
            print(
                f"{module.path}:{module.line_number(span.start)}: {span.of(module.text)} -> {text}"
            )
    for kind in sorted(made):
        print(f"{kind}: {reported[kind]} of {made[kind]}")
    functions = len({change.function for change in changes})
    print(f"{reported.total()} of {made.total()} changes to {functions} functions are reported")


def _is_reported(workspace: Workspace, change: Change) -> bool:
    """Whether the change brings a new finding, and one that is more than a hint."""

    def findings(module: Module) -> set[str]:
        function = module.functions[change.module.functions.index(change.function)]
        routine = workspace.routine(module, function)
        found = findings_in(workspace, routine.part, _CODES)
        return {
            finding.message
            for finding in found
            if finding.routine is routine and finding.severity.name != "HINT"
        }

    module = change.module
    after = findings(Module(apply_edits(module.text, [change.edit]), module.path, module))
    return bool(after - findings(module))


def _changes_under(folder: Path, chance: random.Random) -> Iterator[Change]:
    """Yield one change of each kind for each check, so that no long check counts for many."""
    for path in sorted(path for path in python_files(folder) if "tests" not in path.parts):
        text = path.read_text(encoding="utf-8", errors="replace")
        module = Module(text if "raise " in text or "assert " in text else "", path)
        for function in module.documented:
            for test, is_refusing, name in _checks(function):
                conditions = specify(function).conditions
                own = [condition for condition in conditions if condition.parameters == (name,)]
                values = _values(test, own, function, name)
                verdicts = _verdicts(test, is_refusing, name, values)
                if not _agree(verdicts, own, name, values):
                    continue
                for kind, variants in _variants(test).items():
                    real = [
                        variant
                        for variant in variants
                        if _verdicts(variant, is_refusing, name, values) != verdicts
                    ]
                    if real:
                        edit = Edit(function.span_of(test), ast.unparse(chance.choice(real)))
                        yield Change(kind, folder, module, function, edit)


def _checks(function: Function) -> Iterator[tuple[ast.expr, bool, str]]:
    """Yield each test on one parameter in the body itself, or under `if it is not None`."""
    statements = list(statements_of(function.node))
    for node in statements:
        match node:
            case ast.If(test=test, body=[*_, ast.Raise()]) | ast.Assert(test=test):
                names = names_in(test) - _BUILTINS.keys()
                if len(names) == 1 and names <= set(function.signature.names) and _variants(test):
                    yield test, isinstance(node, ast.If), names.pop()
            case ast.If(test=ast.Compare(ops=[ast.IsNot()], comparators=[ast.Constant(None)])):
                statements += node.body


def _values(
    test: ast.expr, conditions: list[Condition], function: Function, name: str
) -> list[object]:
    written = [node.value for node in walk(test) if isinstance(node, ast.Constant)]
    written += [
        operand.value
        for own in conditions
        for operand in c.operands(own.predicate)
        if isinstance(operand, c.Constant)
    ]
    if texts := [value for value in written if isinstance(value, str)]:
        return [*texts, "none of them"]
    limits = [c.Compare("==", c.Constant(value)) for value in written]
    numbers = numbers_around(limits)
    if "len" in names_in(test):
        return [[1] * n for n in numbers if isinstance(n, int) and n >= 0]
    spec = specify(function)
    annotations = {own.name: own.annotation for own in function.signature.parameters}
    declared = annotations[name] or spec.document.labels.get(name, "")
    is_whole = "int" in declared and "float" not in declared
    return [number for number in numbers if isinstance(number, int) or not is_whole]


def _verdicts(
    test: ast.expr, is_refusing: bool, name: str, values: list[object]
) -> list[bool] | None:
    """Return whether each value passes, or None if the test does not run on one."""
    code = compile(ast.unparse(test), "test", "eval")
    try:
        return [
            bool(eval(code, {"__builtins__": _BUILTINS, name: value})) != is_refusing
            for value in values
        ]
    except Exception:
        return None


def _agree(
    verdicts: list[bool] | None, conditions: list[Condition], name: str, values: list[object]
) -> bool:
    truths = [{judge(condition, {name: value}) for condition in conditions} for value in values]
    return bool(verdicts and any(verdicts) and not all(verdicts)) and verdicts == [
        verdicts <= {Truth.HOLDS} for verdicts in truths
    ]


def _variants(test: ast.expr) -> dict[str, list[ast.expr]]:
    variants: dict[str, list[ast.expr]] = {}
    for position, node in enumerate(walk(test)):
        for kind, field, value in _edits_of(node):
            variant = copy.deepcopy(test)
            setattr(walk(variant)[position], field, value)
            variants.setdefault(kind, []).append(variant)
    return variants


def _edits_of(node: ast.AST) -> Iterator[tuple[str, str, object]]:
    match node:
        case ast.Constant(value=int() | float() as limit) if not isinstance(limit, bool):
            yield from (("shift a bound", "value", limit + step) for step in (-1, 1))
        case ast.Compare(ops=operators):
            for index, operator in enumerate(operators):
                for kind, table in (("shift a bound", _SHIFTED), ("flip a test", _FLIPPED)):
                    if other := table.get(type(operator)):
                        yield kind, "ops", [*operators[:index], other(), *operators[index + 1 :]]
        case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items) if len(items) > 1:
            for index in range(len(items)) if isinstance(items[0], ast.Constant) else ():
                yield "drop a choice", "elts", items[:index] + items[index + 1 :]


if __name__ == "__main__":
    main()
