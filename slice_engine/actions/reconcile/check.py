"""Propose edits that may make a check agree with its docstring, or with its error message."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Operator
from slice_engine.contract.fragments import UnwritableError
from slice_engine.contract.python import to_python
from slice_engine.contract.spelling import operand_code
from slice_engine.decision.enforcement.comparison import Bound, bounds_of
from slice_engine.decision.enforcement.evidence import Evidence
from slice_engine.decision.obstacles.exceptions import why_not_raisable
from slice_engine.decision.tracing.lifting import NOT_READ
from slice_engine.decision.tracing.trace import Check
from slice_engine.decision.tracing.written_checks import operands_of, written_checks
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import STRING, FunctionNode, names_in, walk
from slice_engine.syntax.text import Edit, Span
from slice_engine.workspace.file import Routine

NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e-?\d+)?(?!\w|\.\d)")
Slot = list[Edit]
"""Alternative edits for one place. A fix takes at most one from each slot."""

_COMMENT = re.compile(r"#[^\r\n]*[\r\n]")
_OPPOSITES: dict[type, str] = {
    ast.Eq: "!=", ast.NotEq: "==", ast.Is: "is not", ast.IsNot: "is", ast.In: "not in", ast.NotIn: "in",
}  # fmt: skip
_PLAIN = (
    ast.BoolOp, ast.UnaryOp, ast.Compare, ast.Name, ast.Constant, ast.Tuple, ast.List, ast.Set,
    ast.Call,
)  # fmt: skip


def exception_edits(check: Check, evidence: Evidence) -> Iterator[Edit]:
    """Make the check raise the documented exception."""
    raised, name = check.error, evidence.condition.exception
    if not (name and raised.spelled_at) or check.helpers or name == raised.name:
        return
    if not why_not_raisable(evidence.workspace, evidence.routine, name):
        yield Edit(raised.spelled_at.span, name)


class CheckEditor:
    """Proposes edits to one check. Most are wrong: `fixes.py` tries each, and keeps one that works."""

    def __init__(self, routine: Routine, check: Check, disputed: Sequence[Condition]) -> None:
        self._function = function = routine.function
        self._check = check
        self._disputed = disputed
        self._facts = routine.contract.facts
        self._bounds = [bound for condition in disputed for bound in bounds_of(condition)]
        nodes = (node for node in walk(function.definition) if isinstance(node, ast.expr))
        self._tests = [node for node in nodes if function.span_of(node) == check.entry.span][:1]

    def negations(self) -> Iterator[Edit]:
        """Put back a `not`, or take one away."""
        for node in self._operands():
            span, code = self._function.span_of(node), self._code(node)
            match node:
                case ast.UnaryOp(op=ast.Not()):
                    yield Edit(span, code.removeprefix("not").lstrip())
                case ast.Compare(left, [sign], [right]) if type(sign) in _OPPOSITES:
                    between = self._function.span_of(left).end, self._function.span_of(right).start
                    yield Edit(Span(*between), f" {_OPPOSITES[type(sign)]} ")
                case ast.Compare(ops=[_]) if not self._may_be_nan():
                    pass  # `n <= 0` reads better than `not n > 0`, and `slots` offers it.
                case ast.BoolOp() if self._text(Span(span.start - 1, span.start)) == "(":
                    yield Edit(Span(span.start - 1, span.end + 1), f"not ({code})")
                case _:
                    yield Edit(span, f"not ({code})" if type(node) is ast.BoolOp else f"not {code}")

    def slots(self) -> Iterator[Slot]:
        """Change a sign, a limit or a list of choices."""
        for node in walk(*self._tests):
            if isinstance(node, ast.Compare):
                for left, right in pairwise([node.left, *node.comparators]):
                    edits = [*self._comparisons(left, right), *self._choice_lists(left, right)]
                    yield list(filter(self._is_safe, edits))
            elif isinstance(node, ast.Call) and (
                self._check.helpers or names_in(node.func) == {"range"}
            ):
                for argument in (*node.args, *(keyword.value for keyword in node.keywords)):
                    yield list(filter(self._is_safe, self._limits(argument)))

    def mergers(self) -> Iterator[Edit]:
        """Rewrite a test that has more comparisons than the docstring has limits."""
        for node in self._operands():
            if sum(isinstance(part, ast.Compare) for part in walk(node)) > len(self._bounds):
                yield from self._rewritten(node)

    def rewritings(self) -> Iterator[Edit]:
        for node in reversed(self._operands()):
            yield from self._rewritten(node)

    def _rewritten(self, node: ast.expr) -> Iterator[Edit]:
        """Replace a part of the test with the guard's, if it is only about the same parameters."""
        guarded = replace(self._disputed[0], only_for=())
        is_own = names_in(node) <= {*guarded.parameters, "len"} and "None" not in self._code(node)
        if not (is_own and all(isinstance(part, _PLAIN) for part in walk(node))):
            return
        for condition in dict.fromkeys([replace(guarded, unless=(), when=None), guarded]):
            for negated in (True, False):
                code = to_python(condition, self._facts, _builtin, negated=negated)
                if code and self._is_safe(edit := Edit(self._function.span_of(node), code)):
                    yield edit

    def _operands(self) -> list[ast.expr]:
        tests = [] if self._check.helpers else self._tests
        return [operand for test in tests for operand in operands_of(test)]

    def _comparisons(self, left: ast.expr, right: ast.expr) -> Iterator[Edit]:
        """Keep the user's spelling of what is tested, and change the sign and the limit."""
        first, second = map(self._function.span_of, (left, right))
        for bound in self._bounds:
            if not isinstance(bound.test, c.Compare):
                continue
            limit = operand_code(bound.test.operand)
            signs: tuple[Operator, ...] = (bound.test.operator, c.OPPOSITE[bound.test.operator])
            if bound.about(bound.test) == c.About(bound.parameter, c.NON_EMPTY):
                signs = ">", "=="
            if self._is_subject(left, bound):
                span = Span(first.end, second.end)
                yield from (Edit(span, f" {sign} {limit}") for sign in signs)
            elif self._is_subject(right, bound):
                span = Span(first.start, second.start)
                yield from (Edit(span, f"{limit} {c.MIRRORED[sign]} ") for sign in signs)

    def _choice_lists(self, left: ast.expr, right: ast.expr) -> Iterator[Edit]:
        if isinstance(right, ast.Tuple | ast.List | ast.Set):
            span = Span(self._function.span_of(left).end, self._function.span_of(right).end)
            for bound in self._bounds:
                if isinstance(bound.test, c.OneOf) and self._is_subject(left, bound):
                    choices = self._choices_code(bound.test, right)
                    yield from (Edit(span, f" {sign} {choices}") for sign in ("not in", "in"))

    def _limits(self, argument: ast.expr) -> Iterator[Edit]:
        """Change a number that is handed to a helper, or to `range`."""
        if NUMBER.fullmatch(self._code(argument)):
            for bound in self._bounds:
                match bound.test:
                    case c.Compare(_, c.Constant(int() | float() as limit)):
                        near = [limit, limit + 1, limit - 1] if type(limit) is int else [limit]
                        span = self._function.span_of(argument)
                        yield from (Edit(span, repr(number)) for number in near)

    def _choices_code(self, choices: c.OneOf, old: ast.expr) -> str:
        """Keep the old list's brackets and quotes."""
        items = [operand_code(choice) for choice in choices.choices]
        if "'" in self._code(old):
            items = [repr(choice.value) for choice in choices.choices]
        brackets = {ast.List: "[]", ast.Set: "{}"}.get(type(old), "()")
        comma = "," if len(items) == 1 and brackets == "()" else ""
        return f"{brackets[0]}{', '.join(items)}{comma}{brackets[1]}"

    def _is_subject(self, node: ast.expr, bound: Bound) -> bool:
        """A local name may stand for the parameter, as a loop's variable does."""
        is_local = isinstance(node, ast.Name) and node.id not in self._function.signature.names
        if is_local and not self._code(node).isupper():
            # Where a part of the check was not read, the name may stand for something else too.
            return NOT_READ not in c.walk(self._check.once_reached or self._check.refused)
        return bound.parameter in names_in(node) or (
            isinstance(node, ast.Attribute) and node.attr == bound.parameter
        )

    def _is_safe(self, edit: Edit) -> bool:
        """Rule out what trying it cannot show: a lost comment, or "B" compared with `x.lower()`."""
        old = self._text(edit.span)
        if self._check.is_case_blind and not _is_of_one_case(old + edit.text):
            return False
        return old != edit.text and not _COMMENT.search(old)

    def _may_be_nan(self) -> bool:
        return any(self._facts[bound.parameter].is_float for bound in self._bounds)

    def _code(self, node: ast.expr) -> str:
        return self._text(self._function.span_of(node))

    def _text(self, span: Span) -> str:
        return span.shifted(-self._function.block.origin).of(self._function.block.code.text)


def _builtin(name: str) -> str:
    if "." in name:
        raise UnwritableError("a fix adds no import")
    return name


def _is_of_one_case(code: str) -> bool:
    strings = "".join(re.findall(STRING, code))
    return strings.islower() or strings.isupper()


def with_message(edits: tuple[Edit, ...], function: Function) -> tuple[Edit, ...]:
    """Also correct a limit that an edited check's message repeats."""
    origin, text = function.block.origin, function.block.code.text
    corrections = []
    methods = (node for node in walk(function.definition) if isinstance(node, FunctionNode))
    for check in (check for method in methods for check in written_checks(method)):
        if not isinstance(message := check.message, ast.Constant | ast.JoinedStr):
            continue
        renumbered = {}
        for edit in (edit for edit in edits if edit.span.overlaps(function.span_of(check.test))):
            old, new = map(NUMBER.findall, (edit.span.shifted(-origin).of(text), edit.text))
            if len(old) == len(new) == 1 and old != new:
                renumbered[old[0]] = new[0]
        found = list(NUMBER.finditer(text, *function.span_of(message).shifted(-origin)))
        numbers = [number[0] for number in found]
        corrections += [
            Edit(Span(*number.span()).shifted(origin), renumbered[number[0]])
            for number in found
            if number[0] in renumbered and numbers.count(number[0]) == 1 and _is_literal(number)
        ]
    return (*edits, *corrections)


def _is_literal(number: re.Match[str]) -> bool:
    """Whether it stands outside the braces of an f-string."""
    before = number.string[number.pos : number.start()]
    return before.count("{") == before.count("}")
