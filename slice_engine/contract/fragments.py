"""Join and negate pieces of Python code, with brackets only where they are needed."""

import ast
from collections.abc import Callable, Iterable

from slice_engine.base.errors import SliceError
from slice_engine.syntax.nodes import parse_expression

Names = Callable[[str], str]
"""Says how to spell a global such as `len` or `math.isfinite` where the code will stand."""


class UnwritableError(SliceError):
    """No test is right for every kind of value that is documented. The message says why."""


def joined(tests: Iterable[str], is_and: bool) -> str:
    def spelled(test: str) -> str:
        match _unbracketed(test):
            case ast.BoolOp(operator) if isinstance(operator, ast.And) != is_and:
                return f"({test})"
            case ast.IfExp():
                return f"({test})"
        return test

    parts = list(tests)
    if len(parts) <= 1:
        return parts[0] if parts else str(is_and)
    return (" and " if is_and else " or ").join(map(spelled, parts))


def as_wanted(test: str, holds: bool) -> str:
    """Return the test itself or, unless `holds`, its negation."""
    if holds:
        return test
    match _unbracketed(test):
        case ast.BoolOp() | ast.IfExp():
            return f"not ({test})"
        case ast.UnaryOp(ast.Not()) if test.startswith("not "):
            return test.removeprefix("not ")
        case ast.Compare(ops=[ast.Eq()]) if test.count(" == ") == 1:
            return test.replace(" == ", " != ")
        case ast.Compare(ops=[ast.IsNot()]) if test.count(" is not ") == 1:
            return test.replace(" is not ", " is ")
    return f"not {test}"


def bracketed(code: str) -> str:
    """Make an expression safe to use as an operand."""
    return f"({code})" if isinstance(_unbracketed(code), ast.BinOp | ast.Compare) else code


def tuple_code(codes: Iterable[str]) -> str:
    items = list(codes)
    return f"({', '.join(items)}{',' * (len(items) == 1)})"


def one_or_tuple(codes: Iterable[str]) -> str:
    items = list(codes)
    return items[0] if len(items) == 1 else tuple_code(items)


def _unbracketed(code: str) -> ast.expr | None:
    """Return the expression, unless brackets enclose all of it."""
    node = parse_expression(code)
    return node if node and not node.col_offset else None
