"""Hide the literals that may be secrets, before a model is shown a piece of code."""

import ast
import copy
from collections.abc import Iterator
from typing import TypeVar

from slice_engine.base.secrecy import may_show
from slice_engine.syntax.nodes import children, defaults_of, dotted_name, literal_value, walk

_Node = TypeVar("_Node", bound=ast.AST)


def masked(node: _Node) -> _Node:
    """Return a copy with `...` in place of each such literal."""
    node = copy.deepcopy(node)
    parts = walk(node)
    names: dict[ast.AST, list[str]] = {part: [] for part in parts}
    for part in parts:  # A parent comes before its children, which inherit its names.
        for name, value in _named_values(part):
            names[value].append(name)
        for child in children(part):
            names[child] += names[part]
    docstrings = {part.value for part in parts if isinstance(part, ast.Expr)}
    pieces = {piece for part in parts if isinstance(part, ast.JoinedStr) for piece in part.values}
    for part in parts:
        if not isinstance(part, ast.Constant) or part in docstrings:
            continue
        if not may_show(part.value, *names[part], is_choice=True):
            part.value = "..." if part in pieces else ...
    return node


def _named_values(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """Yield the expressions that a node gives a name to, or compares with a name."""
    match node:
        case ast.Assign(targets=targets, value=value):
            yield from ((_name_of(part), value) for part in walk(*targets))
        case ast.AnnAssign(target=target, value=ast.expr() as value):
            yield _name_of(target), value
        case ast.keyword(arg=str(name), value=value):
            yield name, value
        case ast.Dict(keys=keys, values=values):
            yield from zip(map(_name_of, keys), values, strict=True)
        case ast.Compare(left=left, comparators=others):
            yield from ((_name_of(left), other) for other in others)
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
            yield from defaults_of(node).items()


def _name_of(node: ast.AST | None) -> str:
    key = literal_value(node) if isinstance(node, ast.Constant) else None
    return key if isinstance(key, str) else dotted_name(node)
