"""The parts of an annotation."""

import ast
from collections.abc import Iterator

from slice_engine.syntax.nodes import children, last_name, parse_expression


def alternatives(node: ast.expr) -> list[ast.expr]:
    """Return the members of a union, or else the type itself."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return [*alternatives(node.left), *alternatives(node.right)]
    name = last_name(node) if isinstance(node, ast.Subscript) else ""
    if name not in ("Optional", "Union"):
        return [node]
    none: list[ast.expr] = [ast.Constant(None)] if name == "Optional" else []
    return [member for item in items_of(node) for member in alternatives(item)] + none


def items_of(node: ast.expr) -> list[ast.expr]:
    inside = node.slice if isinstance(node, ast.Subscript) else node
    return inside.elts if isinstance(inside, ast.Tuple) and inside.elts else [inside]


def annotated_parts(node: ast.expr | None) -> list[ast.expr]:
    """Return the type and the extras of an `Annotated`, and nothing for another annotation."""
    is_annotated = isinstance(node, ast.Subscript) and last_name(node) == "Annotated"
    return items_of(node) if node and is_annotated else []


def outer_types(annotation: ast.expr) -> Iterator[ast.expr]:
    """Yield the types and extras that apply to the value itself, and not to its items."""
    for member in alternatives(_unquoted(annotation)):
        if parts := annotated_parts(member):
            yield from outer_types(parts[0])
            yield from (extra for extra in parts[1:] if not isinstance(extra, ast.Constant))
        elif not isinstance(member, ast.Constant):
            yield member


def words_in(annotation: ast.expr) -> set[str]:
    """Return the last names of its types and extras, and the keywords that its calls switch on."""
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
