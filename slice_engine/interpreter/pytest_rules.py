"""What pytest's conventions say of a file and of a test's parameters."""

import ast
import contextlib
import re

from slice_engine.interpreter import modules
from slice_engine.interpreter.folding import items_of
from slice_engine.interpreter.machine import Frame, Machine
from slice_engine.interpreter.values import Container, Undecided, Unknown, Value
from slice_engine.syntax.nodes import last_name
from slice_engine.workspace.file import File

TEST_FILE = re.compile(r"test_.*|.*_tests?|tests?|conftest")


def is_test(file: File) -> bool:
    return bool(TEST_FILE.fullmatch(file.path.stem))


def parametrised(machine: Machine, test: ast.AST, around: Frame) -> dict[str, Value]:
    """Return the parameters that pytest fills from a table, each with the constants it may get."""
    columns: dict[str, list[Value]] = {}
    for decorator in getattr(test, "decorator_list", ()):
        if last_name(decorator) != "parametrize" or len(getattr(decorator, "args", ())) < 2:
            continue
        names = re.findall(r"\w+", ast.unparse(decorator.args[0]))
        with contextlib.suppress(Undecided):
            for row in items_of(machine, modules.as_written(machine, decorator.args[1], around)):
                is_listed = len(names) > 1 and type(row) in (tuple, Container)
                cells = items_of(machine, row) if is_listed else [row] * (len(names) == 1)
                for name, cell in zip(names, cells, strict=False):
                    if type(cell) in (int, float, str, bool):
                        columns.setdefault(name, []).append(cell)
    return {name: Unknown("one of", (name, *cells)) for name, cells in columns.items()}
