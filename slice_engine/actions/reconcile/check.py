"""Edits that may bring a check to its docstring. Each slot lists the alternatives for one place."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Operator
from slice_engine.contract.spelling import operand_code
from slice_engine.decision.comparison import Bound, bounds_of, spelled
from slice_engine.decision.evidence import Mismatch
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import names_in, walk
from slice_engine.syntax.text import Edit, Span

NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e-?\d+)?(?!\w|\.\d)")


def check_slots(condition: Condition, mismatch: Mismatch, function: Function) -> list[list[Edit]]:
    check = mismatch.check
    if mismatch.is_of_exceptions:
        name = check.refusal.raised.span
        is_own = name and not check.helpers and condition.exception
        span = name and name.shifted(check.place.part.origin)
        return [[Edit(span, condition.exception or "")]] if is_own and span else []
    editor = _Editor(function, list(bounds_of(condition)))
    nodes = (it for it in walk(function.definition) if isinstance(it, ast.expr))
    test = next((it for it in nodes if function.span_of(it) == check.entry.span), None)
    return [slot for slot in editor.slots(test, bool(check.helpers)) if slot] if test else []


def with_message(edits: tuple[Edit, ...], function: Function, test: Span) -> tuple[Edit, ...]:
    """Also correct a limit that the check's message repeats."""
    origin, text = function.block.origin, function.block.code.text
    renumbered = {}
    for edit in edits:
        old, new = NUMBER.findall(edit.span.shifted(-origin).of(text)), NUMBER.findall(edit.text)
        if len(old) == len(new) == 1 and old != new:
            renumbered[old[0]] = new[0]
    spans = [function.span_of(it) for it in _messages(function, test)]
    found = [it for span in spans for it in NUMBER.finditer(text, *span.shifted(-origin))]
    numbers = [it[0] for it in found]
    return edits + tuple(
        Edit(Span(*it.span()).shifted(origin), renumbered[it[0]])
        for it in found
        if it[0] in renumbered and numbers.count(it[0]) == 1 and _is_in_prose(it)
    )


def _messages(function: Function, test: Span) -> Iterator[ast.expr]:
    for node in walk(function.definition):
        match node:
            case (
                ast.Assert(test=own, msg=ast.Constant() | ast.JoinedStr() as message)
                | ast.If(
                    test=own,
                    body=[
                        ast.Raise(exc=ast.Call(args=[ast.Constant() | ast.JoinedStr() as message]))
                    ],
                )
            ) if function.span_of(own) == test:
                yield message


def _is_in_prose(number: re.Match[str]) -> bool:
    """Whether it stands outside the braces of an f-string."""
    before = number.string[number.pos : number.start()]
    return before.count("{") == before.count("}")


class _Editor:
    def __init__(self, function: Function, bounds: list[Bound]) -> None:
        self._function = function
        self._bounds = bounds

    def slots(self, test: ast.expr, is_call: bool) -> Iterator[list[Edit]]:
        for node in walk(test):
            if isinstance(node, ast.Compare):
                sides = [node.left, *node.comparators]
                for left, right in pairwise(sides):
                    yield [*self._comparisons(left, right), *self._listings(left, right)]
            elif isinstance(node, ast.Call) and (is_call or names_in(node.func) == {"range"}):
                for argument in (*node.args, *(it.value for it in node.keywords)):
                    yield list(self._limits(argument))
        yield list(self._wholes(test))

    def _comparisons(self, left: ast.expr, right: ast.expr) -> Iterator[Edit]:
        """Keep the user's spelling of what is tested, and change the sign and the limit."""
        first, second = map(self._function.span_of, (left, right))
        for bound in self._bounds:
            if not isinstance(bound.test, c.Compare):
                continue
            limit = operand_code(bound.test.operand)
            signs: tuple[Operator, ...] = (bound.test.operator, c.OPPOSITE[bound.test.operator])
            if self._is_subject(left, bound):
                yield from (Edit(Span(first.end, second.end), f" {it} {limit}") for it in signs)
            elif self._is_subject(right, bound):
                span = Span(first.start, second.start)
                yield from (Edit(span, f"{limit} {c.MIRRORED[it]} ") for it in signs)

    def _listings(self, left: ast.expr, right: ast.expr) -> Iterator[Edit]:
        if isinstance(right, ast.Tuple | ast.List | ast.Set):
            span = Span(self._function.span_of(left).end, self._function.span_of(right).end)
            for bound in self._bounds:
                if isinstance(bound.test, c.OneOf) and self._is_subject(left, bound):
                    listing = self._listing(bound.test, right)
                    yield from (Edit(span, f" {it} {listing}") for it in ("not in", "in"))

    def _limits(self, argument: ast.expr) -> Iterator[Edit]:
        """Change a number that is handed to a helper, or to `range`."""
        if NUMBER.fullmatch(self._code(argument)):
            for bound in self._bounds:
                match bound.test:
                    case c.Compare(_, c.Constant(int() | float() as limit)):
                        near = [limit, limit + 1, limit - 1] if type(limit) is int else [limit]
                        span = self._function.span_of(argument)
                        yield from (Edit(span, repr(it)) for it in near)

    def _wholes(self, test: ast.expr) -> Iterator[Edit]:
        """Write `mode != "a" and mode != "b"` anew, as one list."""
        match self._bounds:
            case [Bound(name, (), c.OneOf() as choices)] if names_in(test) == {name}:
                nodes = walk(test)
                if all(isinstance(it, _PLAIN) for it in nodes) and "None" not in self._code(test):
                    span, listing = self._function.span_of(test), self._listing(choices, test)
                    yield from (Edit(span, f"{name} {it} {listing}") for it in ("not in", "in"))

    def _listing(self, choices: c.OneOf, old: ast.expr) -> str:
        items = [operand_code(it) for it in choices.choices]
        if "'" in self._code(old):
            items = [repr(it.value) for it in choices.choices]
        brackets = {ast.List: "[]", ast.Set: "{}"}.get(type(old), "()")
        comma = "," * (len(items) == 1 and brackets == "()")
        return f"{brackets[0]}{', '.join(items)}{comma}{brackets[1]}"

    def _is_subject(self, node: ast.expr, bound: Bound) -> bool:
        """A local name may stand for it, as a loop's variable does. The trial will tell."""
        is_local = isinstance(node, ast.Name) and node.id not in self._function.signature.names
        code = self._code(node)
        is_own = code in (spelled(bound.subject), f"self.{bound.parameter}")
        return is_own or (is_local and not code.isupper())

    def _code(self, node: ast.expr) -> str:
        code = self._function.block.code
        return code.span(node).of(code.text)


_PLAIN = (ast.BoolOp, ast.UnaryOp, ast.Compare, ast.Name, ast.Constant)
