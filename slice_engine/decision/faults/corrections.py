"""Edits that correct a faulty test. Each function gives none where it cannot be sure of the result.

Spans count from the start of the function's block.
"""

import ast
from itertools import pairwise

from slice_engine.decision.tracing.written_checks import WrittenCheck
from slice_engine.syntax.function import Function
from slice_engine.syntax.text import LINE_BREAK, Edit, Span

_OPPOSITES: dict[type, str] = {
    ast.Lt: ">=", ast.Gt: "<=", ast.LtE: ">", ast.GtE: "<", ast.NotEq: "==",
}  # fmt: skip


def unwrapped(check: WrittenCheck, function: Function) -> list[Edit]:
    """Correct `assert (test, "message")`, and `assert (test for item in items)`."""
    code = function.block.code
    span = code.span(check.test)
    match check.statement:
        case ast.Assert(ast.Tuple([test, message]), None) if (
            check._replace(message=message).text != "{}"
        ):
            parts = (code.span(part).of(code.text) for part in (test, message))
            new = ", ".join(
                f"({part})" if LINE_BREAK.search(part) or ":=" in part else part for part in parts
            )
        case ast.Assert(ast.GeneratorExp()):
            new = f"all{span.of(code.text)}"
        case _:
            return []
    return [Edit(span, " " * code.text[span.start - 1].isalpha() + new)]


def as_listing(options: ast.BoolOp, function: Function) -> list[Edit]:
    """Turn `mode == "a" or "b"` into `mode in ("a", "b")`."""
    code = function.block.code
    match options.values:
        case [ast.Compare(subject, [ast.Eq() | ast.NotEq() as sign], [first]), *others] if (
            all(isinstance(choice, ast.Constant) for choice in (first, *others))
            and code.span(subject).start == code.span(options).start
        ):
            choices = ", ".join(code.span(choice).of(code.text) for choice in (first, *others))
            rest = Span(code.span(subject).end, code.span(options).end)
            return [Edit(rest, f" {'in' if isinstance(sign, ast.Eq) else 'not in'} ({choices})")]
    return []


def other_joint(test: ast.expr, function: Function) -> list[Edit]:
    """Swap `and` and `or`, where there is only one to choose."""
    if not isinstance(test, ast.BoolOp) or len(test.values) > 2:
        return []
    first, second = map(function.block.code.span, test.values)
    between = Span(first.end, second.start)
    old, new = ("and", "or") if isinstance(test.op, ast.And) else ("or", "and")
    return [Edit(between, between.of(function.block.code.text).replace(old, new))]


def negated_chain(chain: ast.Compare, function: Function) -> list[Edit]:
    """Turn `0 > n > 9` into `not 0 <= n <= 9`, which is true if either comparison is."""
    spans = [*map(function.block.code.span, (chain.left, *chain.comparators))]
    signs = [Span(one.end, other.start) for one, other in pairwise(spans)]
    if not all(type(sign) in _OPPOSITES for sign in chain.ops):
        return []
    if any(sign.of(function.block.code.text).strip("<>!= ") for sign in signs):
        return []  # A bracket or a comment stands beside a sign.
    opposites = (f" {_OPPOSITES[type(sign)]} " for sign in chain.ops)
    return [insertion(spans[0].start, "not "), *map(Edit, signs, opposites)]


def insertion(offset: int, text: str) -> Edit:
    return Edit(Span(offset, offset), text)
