"""A function's checks as they are written, each read by itself.

The trace knows what a function refuses of its arguments. This is for faults that lie within one
check, whatever it tests, and it is cheap enough to run on every function.
"""

import ast
import builtins
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from slice_engine.contract.conditions import Predicate
from slice_engine.decision.tracing.lifting import Lifter, negated
from slice_engine.decision.tracing.symbolic import METHODS, SymbolicMachine
from slice_engine.interpreter.branches import evaluate_test
from slice_engine.interpreter.machine import Exhausted, Frame
from slice_engine.interpreter.values import Raised, Unknown, Value
from slice_engine.syntax.blocks import statements_within
from slice_engine.syntax.nodes import FunctionNode, last_name, local_names, names_in, per_node, walk
from slice_engine.workspace.file import Part, Routine
from slice_engine.workspace.workspace import Workspace

ORDER = ast.Lt | ast.LtE | ast.Gt | ast.GtE
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-.\d]*[a-z]|\{[^{}]*\}")


class WrittenCheck(NamedTuple):
    """An `assert`, or an `if` with an arm that raises."""

    statement: ast.Assert | ast.If
    refuses_if: bool
    """The outcome of the test that leads to the exception."""
    message: ast.expr | None
    earlier_arms: tuple[ast.expr, ...] = ()
    """For an `elif`, the tests before it."""

    @property
    def test(self) -> ast.expr:
        return self.statement.test

    @property
    def text(self) -> str:
        """Its message, with `{name}` or `{}` for each value that is filled in."""
        return template_of(self.message)

    @property
    def refuses_nan(self) -> bool:
        """Whether it raises when a comparison of order is false, as each one is for NaN."""
        nodes = list(operands_of(self.test))
        has_not = any(isinstance(node, ast.UnaryOp) for node in nodes)
        signs = (sign for node in nodes if isinstance(node, ast.Compare) for sign in node.ops)
        return (has_not or not self.refuses_if) and any(isinstance(sign, ORDER) for sign in signs)


@per_node
def written_checks(function: FunctionNode) -> list[WrittenCheck]:
    checks = []
    earlier: dict[ast.stmt, tuple[ast.expr, ...]] = {}
    for node in statements_within(function.body):
        if type(node) is ast.Assert:
            checks.append(WrittenCheck(node, False, node.msg))
        elif type(node) is ast.If:
            arms = earlier.get(node, ())
            if isinstance(node.body[-1], ast.Raise):
                checks.append(WrittenCheck(node, True, _message_in(node.body), arms))
            elif node.orelse and _only_raises(node.orelse):
                checks.append(WrittenCheck(node, False, _message_in(node.orelse), arms))
            if len(node.orelse) == 1:
                earlier[node.orelse[0]] = (*arms, node.test)
    return checks


class SymbolReader(SymbolicMachine):
    """Evaluates a test by itself, with symbols for some names and their attributes and items."""

    def __init__(self, workspace: Workspace, part: Part, names: Collection[str]) -> None:
        super().__init__(workspace)
        self.lifter = Lifter(self.spellings)
        self._symbols: dict[str, Unknown] = {}
        self._frame = self.heap.made(Frame(part))
        self._frame.entries = {name: self._symbol(name, name) for name in names}

    def read(self, test: ast.expr) -> Value:
        try:
            return evaluate_test(self, test, self._frame)
        except (Raised, Exhausted, RecursionError):
            return Unknown()

    def refused_by(self, check: WrittenCheck) -> Predicate:
        value = self.read(check.test)
        return self.lifter.lift(value if check.refuses_if else negated(value))

    def unknown(self, operator: str = "", *operands: Value, type: type | None = None) -> Unknown:
        unknown = super().unknown(operator, *operands, type=type)
        match operator, operands:
            case "Attribute" | "Subscript", (Unknown("symbol", (owner,)), str() | int() as key):
                if operator == "Subscript" or key not in METHODS:
                    return self._symbol(f"{owner}[{key!r}]", str(key))
        return unknown

    def _symbol(self, path: str, word: str) -> Unknown:
        """Name `self.size` as a message would, by its last word, unless that is taken."""
        if path not in self._symbols:
            is_taken = any(symbol.operands == (word,) for symbol in self._symbols.values())
            name = word if word.isidentifier() and not is_taken else path
            self._symbols[path] = Unknown("symbol", (name,))
        return self._symbols[path]


def reader_of(workspace: Workspace, routine: Routine, *tests: ast.expr) -> SymbolReader:
    """Take a constant of the project for any value, since a test on a switch is dead on purpose."""
    file, own = routine.file, local_names(routine.function.node)
    names = [
        name
        for name in names_in(*tests)
        if name in own
        or not (hasattr(builtins, name) or workspace.is_foreign(file, file.origins.get(name, "")))
    ]
    return SymbolReader(workspace, routine.part, names)


def operands_of(test: ast.expr) -> Iterator[ast.expr]:
    """Yield a test and what it joins with `and`, `or` and `not`, outermost first."""
    nodes = [test]
    for node in nodes:  # The list grows during the loop.
        yield node
        if isinstance(node, ast.BoolOp):
            nodes += node.values
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            nodes.append(node.operand)


def variables_in(node: ast.expr) -> set[str]:
    """Return its names and the names of its attributes."""
    return {last_name(part) for part in walk(node) if isinstance(part, ast.Name | ast.Attribute)}


def _only_raises(arm: Sequence[ast.stmt]) -> bool:
    """Whether it does no more than prepare an exception and raise it."""
    work = next((statement for statement in arm if type(statement) is not ast.Assign), None)
    return isinstance(work, ast.Raise)


def _message_in(arm: Sequence[ast.stmt]) -> ast.expr | None:
    match arm:
        case [
            *_,
            ast.Assign([ast.Name(variable)], message),
            ast.Raise(ast.Call(_, [ast.Name(given), *_])),
        ] if variable == given:
            return message
        case [*_, ast.Raise(ast.Call(_, [message, *_]))]:
            return message
    return None


def template_of(message: Value) -> str:
    """Take an expression or its value. Return the text, with a field for each value filled in."""
    match message:
        case None | str():
            return message or ""
        case ast.Constant(str(text)):
            return text
        case ast.JoinedStr(parts) | Unknown("JoinedStr", parts):
            return "".join(map(template_of, parts))
        case ast.BinOp(left, ast.Add(), right):
            return template_of(left) + template_of(right)
        case ast.BinOp(text, ast.Mod()) | ast.Call(ast.Attribute(text, "format")):
            return _PLACEHOLDER.sub("{}", template_of(text))
        case ast.FormattedValue(ast.Name() | ast.Attribute() as value):
            return f"{{{last_name(value)}}}"
    return "{}"
