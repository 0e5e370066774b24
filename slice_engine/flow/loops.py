"""What is known of a loop's items, where what it runs over is not known as a whole."""

import ast
from collections.abc import Callable

from slice_engine.syntax import terms as t
from slice_engine.syntax.terms import Term


def some_items(iterable: ast.expr, known: Callable[[ast.AST], Term | None]) -> Term | None:
    """Return items that may get their turn: enough to hold a guard back, and not for a warning."""
    items: list[Term | None] = []
    match iterable:
        case ast.Call(func=ast.Name(id="range"), args=[start, *others]):
            items = [known(start) if others else t.Literal("0")]
        case ast.List(elts=rows) | ast.Tuple(elts=rows):
            items = [known(row) for row in rows]
    found = tuple(filter(None, items))
    return t.Operation("Tuple", found) if found else None


def column(iterable: ast.expr, index: int) -> ast.expr:
    """Return `[0, 1]` for the first column of `[(0, a()), (1, b())]`."""
    rows = (getattr(row, "elts", ()) for row in getattr(iterable, "elts", ()))
    return ast.List([row[index] for row in rows if index < len(row)], ast.Load())
