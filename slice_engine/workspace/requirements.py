"""List the modules that a file cannot do without, to tell the user which of them were not found."""

import ast
from collections.abc import Iterable, Iterator

from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import children, walk

_SYSTEM_TESTS = frozenset({"version_info", "platform"})


def required_modules(module: Module) -> list[str]:
    """Return the dotted names of its absolute imports, wherever they stand."""
    blocks = (block for block in module.blocks if "import" in block.code.text)
    return sorted({name for block in blocks for name in _imported(block.code.statements)})


def _imported(statements: Iterable[ast.AST]) -> Iterator[str]:
    """Leave out what has a fallback, and what is only for some versions or systems."""
    pending = list(statements)
    for node in pending:  # The list grows during the loop.
        match node:
            case ast.Import(names=aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(module=str(name), level=0):
                yield name
            case ast.Try(handlers=[handler, *_]) if not isinstance(handler.body[-1], ast.Raise):
                pending += node.orelse + node.finalbody
            case ast.If(test=test) if _tests_the_system(test):
                pass
            case ast.stmt() | ast.ExceptHandler() | ast.match_case():
                pending += children(node)


def _tests_the_system(test: ast.expr) -> bool:
    return any(getattr(node, "attr", None) in _SYSTEM_TESTS for node in walk(test))
