"""Pieces of a Python test, which know when they need brackets."""

import ast
from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import NamedTuple

from slice_engine.base.errors import SliceError
from slice_engine.syntax.nodes import parse_expression

Names = Callable[[str], str]
"""Says how to spell a global such as `len` or `math.isfinite` where the code will stand."""


class UnwritableError(SliceError):
    """No test is right for every kind of value that is documented. The message says why."""


class Precedence(IntEnum):
    OR = 0
    AND = 1
    TIGHT = 2


class Fragment(NamedTuple):
    text: str
    precedence: Precedence = Precedence.TIGHT


def joined(parts: Iterable[Fragment], is_and: bool) -> Fragment:
    codes = list(parts)
    if len(codes) <= 1:
        return codes[0] if codes else Fragment(str(is_and))
    precedence = Precedence.AND if is_and else Precedence.OR
    texts = (
        p.text if p.precedence in (precedence, Precedence.TIGHT) else f"({p.text})" for p in codes
    )
    return Fragment((" and " if is_and else " or ").join(texts), precedence)


def as_wanted(code: Fragment | str, holds: bool) -> Fragment:
    """Return the test itself or, unless `holds`, its negation."""
    code = Fragment(code) if isinstance(code, str) else code
    if holds:
        return code
    if code.precedence is not Precedence.TIGHT:
        return Fragment(f"not ({code.text})")
    match parse_expression(code.text):
        case ast.UnaryOp(op=ast.Not()):
            return Fragment(code.text.removeprefix("not "))
        case ast.Compare(ops=[ast.Eq()]) if code.text.count(" == ") == 1:
            return Fragment(code.text.replace(" == ", " != "))
        case ast.Compare(ops=[ast.IsNot()]) if code.text.count(" is not ") == 1:
            return Fragment(code.text.replace(" is not ", " is "))
    return Fragment(f"not {code.text}")


def tuple_code(codes: Iterable[str]) -> str:
    items = list(codes)
    return f"({', '.join(items)}{',' * (len(items) == 1)})"


def one_or_tuple(codes: Iterable[str]) -> str:
    items = list(codes)
    return items[0] if len(items) == 1 else tuple_code(items)
