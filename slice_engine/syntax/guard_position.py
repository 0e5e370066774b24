"""The statements at the start of a body, which a new guard may have to follow."""

import ast
from collections.abc import Iterator

from slice_engine.syntax.constructor import Constructor, runs_base_hook
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import ImportNode, bound_names, statements_of, walk_scope

_LEAVING = (ast.Return, ast.Yield, ast.YieldFrom)


def guarded_statements(function: Function) -> list[ast.stmt]:
    """Return the statements of the body that a function's guards go into."""
    node = function.post_init if isinstance(function, Constructor) else function.node
    return statements_of(node) if node else []


def leading_statements(function: Function) -> Iterator[tuple[ast.stmt, bool]]:
    """Yield each with whether it is free of side effects. Stop at one that may leave or rebind."""
    for statement in guarded_statements(function):
        may_leave = any(isinstance(node, _LEAVING) for node in walk_scope(statement))
        rebinds = bound_names(statement).intersection(function.signature.names)
        if may_leave or rebinds or isinstance(statement, ast.Raise):
            return
        is_local = isinstance(statement, ast.Assign) and all(
            isinstance(target, ast.Name) for target in statement.targets
        )
        is_hook = isinstance(function, Constructor) and runs_base_hook(statement)
        yield statement, is_local or is_hook or isinstance(statement, ImportNode)
