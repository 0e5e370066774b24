"""The parts of an annotation."""

import ast
from collections.abc import Iterator

from slice_engine.syntax.nodes import children, last_name, parse_expression


def alternatives(node: ast.expr) -> list[ast.expr]:
    """Return the members of a union, or else the type itself."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return [*alternatives(node.left), *alternatives(node.right)]
    if not is_generic(node, "Optional", "Union"):
        return [node]
    members = [member for item in items_of(node) for member in alternatives(item)]
    return [*members, ast.Constant(None)] if is_generic(node, "Optional") else members


def is_generic(node: ast.expr, *names: str) -> bool:
    return isinstance(node, ast.Subscript) and last_name(node) in names


def items_of(node: ast.expr) -> list[ast.expr]:
    inside = node.slice if isinstance(node, ast.Subscript) else node
    return inside.elts if isinstance(inside, ast.Tuple) and inside.elts else [inside]


def annotated_parts(node: ast.expr | None) -> list[ast.expr]:
    """Return the type and the extras of an `Annotated`, and nothing for another annotation."""
    return items_of(node) if node and is_generic(node, "Annotated") else []


def outer_types(annotation: ast.expr) -> Iterator[ast.expr]:
    """Yield the types and extras that apply to the value itself, and not to its items."""
    for member in alternatives(_unquoted(annotation)):
        if parts := annotated_parts(member):
            yield from outer_types(parts[0])
            yield from (extra for extra in parts[1:] if not isinstance(extra, ast.Constant))
        elif not isinstance(member, ast.Constant):
            yield member


def words_in(annotation: ast.expr) -> set[str]:
    """Return the last names of its types and extras, and each keyword that a call in it gives a true value."""
    words, nodes = set[str](), list[ast.AST]([_unquoted(annotation)])
    for node in nodes:  # It grows as it is read.
        words.add(last_name(node))
        if isinstance(node, ast.Call):
            given = (word for word in node.keywords if getattr(word.value, "value", True))
            words.update(word.arg or "" for word in given)
        elif not isinstance(node, ast.Attribute):
            nodes += children(node)
    return words - {""}


def _unquoted(node: ast.expr) -> ast.expr:
    is_quoted = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return (is_quoted and parse_expression(getattr(node, "value", ""))) or node
