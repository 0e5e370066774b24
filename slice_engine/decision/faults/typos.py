"""Find slips of the pen within a check's test: a wrong bracket, a lost comma, a half-edited copy."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from slice_engine.decision.faults.corrections import insertion, negated_chain
from slice_engine.decision.tracing.written_checks import (
    ORDER,
    WrittenCheck,
    operands_of,
    written_checks,
)
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import STRING, code_of, last_name, walk
from slice_engine.syntax.text import Edit, Span

_OPERAND = ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.BinOp
_NEVER_NAN = frozenset("len type shape size ndim dim dtype device".split())
_QUERIES = re.compile(
    rf"(?:is|has)\w*|\w+swith|exists|callable|any|all|min|max|abs|{'|'.join(_NEVER_NAN)}"
)
"""Calls that give the same answer each time, unlike `next` or `read`."""
_TESTS_OF_TEXT = re.compile("is(?:digit|alpha|alnum|numeric|decimal|lower|upper|space|identifier)")


class Slip(NamedTuple):
    message: str
    edits: Sequence[Edit] = ()
    """The correction, where one is clear. The spans count from the start of the block."""


def slip_in(check: WrittenCheck, function: Function) -> Slip | None:
    finder = _Finder(check, function)
    slips = (finder.in_truth(node) for node in operands_of(check.test))
    others = (
        finder.in_value(node) for node in walk(check.test) if type(node) in (ast.Compare, ast.Call)
    )
    return next(filter(None, slips), None) or next(filter(None, others), None)


def is_repeatable(node: ast.expr) -> bool:
    """Whether an expression has the same value when it is evaluated again at once."""
    return all(
        _QUERIES.fullmatch(last_name(part))
        if isinstance(part, ast.Call)
        else not isinstance(part, ast.NamedExpr | ast.Await | ast.Yield)
        for part in walk(node)
    )


class _Finder:
    def __init__(self, check: WrittenCheck, function: Function) -> None:
        self._check, self._function = check, function
        self._span, self._text = function.block.code.span, function.block.code.text

    def in_truth(self, node: ast.expr) -> Slip | None:
        """Look at a part whose truth is tested."""
        match node:
            case ast.Attribute(owner, name) if _TESTS_OF_TEXT.fullmatch(name) or (
                name in ("any", "all") and isinstance(owner, ast.Compare)
            ):
                message = f"`{name}` is not called here, and a method is always true"
                return Slip(message, [insertion(self._span(node).end, "()")])
            case ast.Compare(ops=[ast.NotEq(), ast.NotEq()]) if (
                node is self._check.test and self._check.refuses_if
            ):
                message = (
                    "`a != b != c` lets unequal values through if `b` equals one of the others"
                )
                return Slip(message, negated_chain(node, self._function))
            case ast.BoolOp(values=values):
                for one, other in combinations(values, 2):
                    if _are_the_same(one, other, self._function) and is_repeatable(node):
                        return Slip(
                            "this check makes the same test twice; one may be an unedited copy"
                        )
        return None

    def in_value(self, node: ast.AST) -> Slip | None:
        match node:
            case ast.Call(ast.Name("len" | "type" | "abs" as name), [ast.Compare() as inner]):
                message = (
                    f"`{name}` is given the result of a comparison; its bracket closes too late"
                )
                end, left = self._span(node).end, self._span(inner.left)
                edits = [insertion(left.end, ")"), Edit(Span(end - 1, end), "")]
                return Slip(message, edits if left.start == self._span(inner).start else ())
            case ast.Call(ast.Name("isinstance"), [_, ast.BoolOp(ast.Or(), [first, *_]) as kinds]):
                is_class = last_name(first) in ("int", "float", "str", "list", "tuple", "dict")
                return self._joined_by_or(kinds) if is_class else None
            case ast.Compare(left, [sign], [right]):
                return self._in_comparison(node, left, sign, right)
            case ast.Compare(
                comparators=[ast.BinOp(ast.Constant(), ast.BitAnd() | ast.BitOr()), _]
            ):
                return Slip("`&` and `|` bind more tightly than a comparison, which needs brackets")
        return None

    def _in_comparison(
        self, node: ast.Compare, left: ast.expr, sign: ast.cmpop, right: ast.expr
    ) -> Slip | None:
        if _are_the_same(left, right, self._function) and self._is_unedited(node):
            return Slip(f"this compares `{code_of(left)}` with itself")
        match left, sign, right:
            case ast.Call(_, [] | [_], []), _, _ if last_name(left) in ("any", "all"):
                return self._compared_truth(node, left)
            case ast.Call(ast.Name("type")), ast.Eq() | ast.NotEq(), ast.Constant(str()):
                return Slip("this compares a type with a string, and the two are never equal")
            case _, ast.In() | ast.NotIn(), ast.BoolOp(ast.Or(), [ast.Constant(), *_]):
                return self._joined_by_or(right)
            case _, ast.Eq() | ast.NotEq(), ast.BoolOp(ast.Or(), [ast.Constant(), *_]):
                return self._joined_by_or(right)._replace(edits=())
            case _, ast.In() | ast.NotIn(), ast.Constant(str(word)):
                span = self._span(right)
                is_bracketed = self._text[span.start - 1] + self._text[span.end :][:1] == "()"
                # In `axis in ("xyz")` the letters are meant, and nothing else names "xyz".
                if is_bracketed and len(word) > 1 and self._function.text.count(word) > 1:
                    message = "without a comma this is no tuple, so any part of the string matches"
                    return Slip(message, [insertion(span.end, ",")])
            case _, ast.In() | ast.NotIn(), ast.Tuple(items) | ast.List(items) | ast.Set(items):
                if commas := [*self._lost_commas(items)]:
                    return Slip("a comma is missing, so two choices are joined into one", commas)
        return None

    def _is_unedited(self, comparison: ast.Compare) -> bool:
        """Tell a slip from `x != x`, which is a way to test for NaN."""
        left, (sign,) = comparison.left, comparison.ops
        if isinstance(left, ast.Constant) or not is_repeatable(left):
            return False
        is_of_size = not _NEVER_NAN.isdisjoint(map(last_name, walk(left)))
        if is_of_size or not isinstance(sign, ast.Eq | ast.NotEq):
            return True
        if re.search(r"(?i)(?<![a-z])nan|not a number|finite", self._function.text):
            return False
        # It was copied from a comparison nearby.
        nearby = (
            part
            for check in written_checks(self._function.node)
            if abs(check.test.lineno - comparison.lineno) <= 5
            for part in operands_of(check.test)
        )
        return any(
            isinstance(part, ast.Compare)
            and type(part.ops[0]) is type(sign)
            and type(part.left) is type(part.comparators[0]) is type(left)
            and not _are_the_same(part.left, part.comparators[0], self._function)
            for part in nearby
        )

    def _compared_truth(self, node: ast.Compare, call: ast.Call) -> Slip | None:
        """Find `np.any(x) < 0`, which was to be `np.any(x < 0)`."""
        (sign,), (limit,), name = node.ops, node.comparators, last_name(call)
        subject = call.args[0] if call.args else getattr(call.func, "value", None)
        # `mask.any() > 0` is only a long way to say `mask.any()`.
        is_idle = isinstance(sign, ast.Gt) and code_of(limit) == "0"
        is_idle &= name == "any" or not isinstance(subject, ast.Name | ast.Attribute)
        if not (subject and isinstance(sign, ORDER)) or is_idle:
            return None
        message = f"this compares the True or False of `{name}`, and not the values"
        whole, inner, end = self._span(call), self._span(subject), self._span(node).end
        rest = self._text[whole.end : end]
        if not isinstance(subject, _OPERAND) or self._span(node).start != whole.start:
            return Slip(message)
        if not call.args:
            new = f"({inner.of(self._text)}{rest}).{name}()"
            return Slip(message, [Edit(self._span(node), new)])
        if isinstance(call.func, ast.Name):  # A list cannot be compared with a number.
            new = f"item{rest} for item in {inner.of(self._text)}"
            is_free = not re.search(r"\bitem\b", rest)
            return Slip(message, [Edit(inner, new), Edit(Span(whole.end, end), "")] * is_free)
        return Slip(message, [insertion(inner.end, rest), Edit(Span(whole.end, end), "")])

    def _joined_by_or(self, options: ast.BoolOp) -> Slip:
        span = self._span(options)
        items = ", ".join(self._span(value).of(self._text) for value in options.values)
        is_bracketed = self._text[span.start - 1] == "("
        edit = Edit(span, items if is_bracketed else f"({items})")
        return Slip("`or` gives only the first of these, so the others are not tested", [edit])

    def _lost_commas(self, items: list[ast.expr]) -> Iterator[Edit]:
        for item in items:
            if isinstance(item, ast.Constant) and re.fullmatch(r"[\w-]{2,40}", str(item.value)):
                literals = [*re.compile(STRING).finditer(self._text, *self._span(item))]
                yield from (insertion(literal.end(), ",") for literal in literals[:-1])


def _are_the_same(one: ast.expr, other: ast.expr, function: Function) -> bool:
    if type(one) is not type(other):
        return False
    code = function.block.code
    return code.span(one).of(code.text) == code.span(other).of(code.text)
