"""Change one guard at a time, and see whether a module's contract tests notice."""

import ast
import contextlib
import copy
import io
import os
import signal
import sys

import pytest

SHIFTED_OPERATOR = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}


def mutants(before, after):
    """Yield the kind, a description and the source of each change to the guards that were added."""
    old = {ast.dump(node) for node in ast.walk(ast.parse(before))}
    tree = ast.parse(after)
    for function in [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]:
        for index, guard in enumerate(function.body):
            if is_guard(guard) and ast.dump(guard) not in old:
                for kind, changed in [("removed", ast.Pass()), *shifted(guard)]:
                    function.body[index] = changed
                    words = f"{ast.unparse(guard.test)} -> {ast.unparse(getattr(changed, 'test', changed))}"
                    yield kind, words, ast.unparse(tree)
                function.body[index] = guard


def is_guard(node):
    return isinstance(node, ast.Assert) or (
        isinstance(node, ast.If) and isinstance(node.body[0], ast.Raise)
    )


def shifted(guard):
    """Move each numeric bound up and down by one, and open or close each order comparison."""
    for position, node in enumerate(ast.walk(guard)):
        if not isinstance(node, ast.Compare):
            continue
        for side, operand in enumerate([node.left, *node.comparators]):
            if isinstance(value := number(operand), int | float):
                for step in (-1, 1):
                    changed, comparison = copied(guard, position)
                    sides = [comparison.left, *comparison.comparators]
                    sides[side] = ast.Constant(value + step)
                    comparison.left, *comparison.comparators = sides
                    yield "shifted", changed
        for index, operator in enumerate(node.ops):
            if type(operator) in SHIFTED_OPERATOR:
                changed, comparison = copied(guard, position)
                comparison.ops[index] = SHIFTED_OPERATOR[type(operator)]()
                yield "shifted", changed


def number(node):
    try:
        return ast.literal_eval(node)
    except ValueError:
        return None


def copied(guard, position):
    changed = copy.deepcopy(guard)
    return changed, list(ast.walk(changed))[position]


def passes(folder, name, source, tests):
    """Run pytest in a fork, which saves a thousand interpreter starts. A hang is a failure."""
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.py").write_text(source, encoding="utf-8")
    (folder / f"test_{name}.py").write_text(tests, encoding="utf-8")
    if (child := os.fork()) == 0:
        status = 1
        try:
            signal.setitimer(signal.ITIMER_PROF, 3)  # On a busy machine, a slow run is no hang.
            sys.dont_write_bytecode = True
            os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
            os.chdir(folder)
            quiet = ["-qqx", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", "--no-summary"]
            with contextlib.redirect_stdout(io.StringIO()):
                status = pytest.main([*quiet, "-s", f"test_{name}.py"])
        finally:
            os._exit(int(status))
    return os.waitpid(child, 0)[1] == 0
