"""Turn expressions into terms, and note the calls among them."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from slice_engine.flow.outline import STAR, Call
from slice_engine.flow.scope import FunctionScope, Scope
from slice_engine.syntax import terms as t
from slice_engine.syntax.blocks import Code
from slice_engine.syntax.nodes import children, last_name, names_in
from slice_engine.syntax.terms import Term, without_variables

UNKNOWN_OWNER = t.Variable("", -1)

_LONGEST_LITERAL = 20_000
_MUTATORS = frozenset(
    "append extend insert add update pop popitem remove discard clear setdefault sort".split()
)
_PATCHERS = frozenset({"setattr", "patch", "object", "setitem", "multiple"})
_KEPT_WHOLE = frozenset(
    "partial Field Interval Meta StringConstraints ConfigDict SettingsConfigDict".split()
)
"""Calls whose arguments matter later: to a call of the result, in a type alias, or to a model."""
_BRACKETS = {"Tuple": "({},)", "List": "[{}]", "Set": "{{{}}}"}
_NAMESPACES = frozenset({t.Global, t.Imported, t.Attribute, t.Defined})
_OBJECTS = frozenset({t.Instance, t.Entered, t.Awaited, t.Subclass, t.Super})
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass
class Notes:
    """What is gathered from all the scopes of a block."""

    code: Code
    bound: Callable[[Sequence[ast.AST]], set[str]]
    """Lists the names that some statements bind."""
    terms: dict[ast.AST, Term | None] = field(default_factory=dict)
    calls: list[Call] = field(default_factory=list)
    stored: set[str] = field(default_factory=set)
    rebound: set[str] = field(default_factory=set)
    for_typing: set[str] = field(default_factory=set)


class ExpressionReader:
    def __init__(self, notes: Notes, scope: Scope) -> None:
        self.notes = notes
        self.scope = scope
        self.narrowed: set[Term | None] = set()
        """Objects whose class is tested, and so may be a subclass with other methods."""
        self.receiver: Term | None = None
        """In a method, what `super()` stands for."""

    def read(self, node: ast.AST) -> Term | None:
        reader = _READERS.get(type(node))
        self.notes.terms[node] = term = (reader or ExpressionReader._other)(self, node)
        return term

    def note_call(
        self, node: ast.expr | ast.stmt, callee: Term, arguments: Sequence[Term | None]
    ) -> None:
        is_blind = getattr(callee, "owner", None) is UNKNOWN_OWNER
        if not is_blind or any(map(_is_plain, arguments)) or getattr(node, "keywords", None):
            span, within = self.notes.code.span(node), self.scope.prefix[:-1]
            self.notes.calls.append(
                Call(span, callee, tuple(map(_if_known, arguments[:1])), within)
            )

    def owner(self, node: ast.expr) -> Term:
        term = without_variables(self.read(node))
        return UNKNOWN_OWNER if term is None or term in self.narrowed else term

    def unpack(self, target: ast.expr, value: Term | None) -> list[tuple[ast.expr, Term | None]]:
        """Pair each simple target within a pattern with its part of the value."""
        if not isinstance(target, ast.Tuple | ast.List):
            return [(target.value, None) if isinstance(target, ast.Starred) else (target, value)]
        if any(isinstance(it, ast.Starred) for it in target.elts):
            value = None
        return [
            pair
            for index, part in enumerate(target.elts)
            for pair in self.unpack(part, _part(value, index, len(target.elts)))
        ]

    def _other(self, node: ast.AST) -> None:
        for child in children(node):
            self.read(child)

    def _constant(self, node: ast.Constant) -> Term | None:
        value = node.value
        if isinstance(value, int) and value.bit_length() > 1000:
            return None  # Python refuses to print the very largest.
        code = repr(value)
        return t.Literal(code) if len(code) <= _LONGEST_LITERAL else None

    def _name(self, node: ast.Name) -> Term | None:
        return self.scope.load(node.id)

    def _attribute(self, node: ast.Attribute) -> Term | None:
        owner = self.owner(node.value)
        return None if owner is UNKNOWN_OWNER else t.Attribute(owner, node.attr)

    def _call(self, node: ast.Call) -> Term | None:
        function = node.func
        if isinstance(function, ast.Attribute):
            name = function.attr
            callee: Term | None = t.Attribute(self.owner(function.value), name)
            self.notes.terms[function] = callee
            if name in _MUTATORS:
                self.note_mutation(function.value)
        else:
            name = function.id if isinstance(function, ast.Name) else ""
            callee = without_variables(self.read(function))
        if name == "super" and self.receiver:
            return self._super(node)
        arguments, keywords, is_open = self._arguments(node)
        self._note_effects(name, node, arguments)
        if callee is None:
            return None
        if name == "partial" and arguments and (wrapped := without_variables(arguments[0])):
            self.note_call(node, t.Result(callee, (wrapped,)), [])
        else:
            self.note_call(node, callee, arguments)
        if getattr(callee, "owner", None) is UNKNOWN_OWNER:
            return None
        is_plain = 0 < len(arguments) <= 3 and not keywords and all(map(_is_plain, arguments))
        if (is_plain or name in _KEPT_WHOLE) and not is_open:
            return t.Result(callee, (*arguments,), (*keywords,))
        return t.Result(callee)

    def _super(self, node: ast.Call) -> Term | None:
        assert isinstance(self.receiver, t.Super)
        own = self.receiver.within.qualified_name.rpartition(".")[2]
        return self.receiver if not node.args or last_name(node.args[0]) == own else None

    def _arguments(
        self, node: ast.Call
    ) -> tuple[list[Term | None], list[tuple[str, Term | None]], bool]:
        arguments, keywords, is_open = [], [], False
        for argument in node.args:
            term = self.read(argument)
            is_open = is_open or type(argument) is ast.Starred
            if not is_open:
                arguments.append(term)
        for keyword in node.keywords:
            term = self.read(keyword.value)
            if keyword.arg:
                keywords.append((keyword.arg, term))
            else:
                is_open = True
        return arguments, keywords, is_open

    def _note_effects(self, name: str, node: ast.Call, arguments: list[Term | None]) -> None:
        if name in ("isinstance", "issubclass") and arguments:
            self.narrowed.add(without_variables(arguments[0]))
        elif name in ("globals", "exec"):
            self.notes.rebound.add(STAR)
        elif name in _PATCHERS:
            for argument in node.args[:2]:
                if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                    self.notes.stored.add(argument.value.rpartition(".")[2])
            self.notes.stored.update(
                it.arg for it in node.keywords if it.arg and name == "multiple"
            )

    def note_mutation(self, container: ast.expr) -> None:
        """Note a module's or a class's container that is changed in place."""
        term = self.notes.terms.get(container)
        if isinstance(term, t.Global | t.Attribute):
            self.notes.stored.add(term.name)

    def _operation(self, operator: str, nodes: Sequence[ast.expr | None]) -> Term | None:
        return _combined(operator, [self.read(node) if node else None for node in nodes])

    def _binary(self, node: ast.BinOp) -> Term | None:
        return self._operation(type(node.op).__name__, [node.left, node.right])

    def _unary(self, node: ast.UnaryOp) -> Term | None:
        operand = self.read(node.operand)
        if isinstance(node.op, ast.USub) and type(getattr(node.operand, "value", "")) in (
            int,
            float,
        ):
            return t.Literal(f"-{operand.code}") if isinstance(operand, t.Literal) else None
        return _combined(type(node.op).__name__, [operand])

    def _compare(self, node: ast.Compare) -> Term | None:
        sides = [self.read(node.left), *map(self.read, node.comparators)]
        tests = [_combined(type(op).__name__, sides[i : i + 2]) for i, op in enumerate(node.ops)]
        return tests[0] if len(tests) == 1 else _combined("And", tests)

    def _boolean(self, node: ast.BoolOp) -> Term | None:
        return self._operation(type(node.op).__name__, node.values)

    def _conditional(self, node: ast.IfExp) -> Term | None:
        return self._operation("IfExp", [node.test, node.body, node.orelse])

    def _display(self, node: ast.Tuple | ast.List | ast.Set) -> Term | None:
        kind, items = type(node).__name__, list(map(self.read, node.elts))
        codes = [it.code for it in items if type(it) is t.Literal]
        if items and len(codes) == len(items):
            code = _BRACKETS[kind].format(", ".join(codes))
            return t.Literal(code) if len(code) <= _LONGEST_LITERAL else None
        return _combined(kind, items)

    def _dictionary(self, node: ast.Dict) -> Term | None:
        pairs = zip(node.keys, node.values, strict=True)
        return self._operation("Dict", [part for pair in pairs for part in pair])

    def _subscript(self, node: ast.Subscript) -> Term | None:
        return self._operation("Subscript", [node.value, node.slice])

    def _await(self, node: ast.Await) -> Term | None:
        awaitable = without_variables(self.read(node.value))
        return awaitable and t.Awaited(awaitable)

    def _walrus(self, node: ast.NamedExpr) -> Term | None:
        """It may be skipped, as in `a or (n := 0)`, so its value is not relied on."""
        self.read(node.value)
        self.scope.bind(node.target.id, None)
        return self._name(node.target)

    def _lambda(self, node: ast.Lambda) -> None:
        """It runs later, when a name may stand for something else."""
        self._other(node.args)
        scope, outer = self.scope, self.scope.inner
        own = {it.arg for it in ast.walk(node.args) if isinstance(it, ast.arg)}
        scope.inner = {
            name: scope.variable(name) if name in own | outer.keys() else self._enduring(name)
            for name in names_in(node.body)
        }
        self.read(node.body)
        scope.inner = outer
        if isinstance(scope, FunctionScope):
            scope.has_closure = True

    def _enduring(self, name: str) -> Term:
        term = self.scope.load(name)
        if isinstance(term, t.Global):
            return t.Global(name)
        is_fixed = isinstance(without_variables(term), t.Instance | t.Imported | t.Defined)
        return term if term and is_fixed else self.scope.variable(name)

    def _comprehension(self, node: _Comprehension) -> None:
        scope, outer = self.scope, self.scope.inner
        for clause in node.generators:
            self.read(clause.iter)
            scope.inner = scope.inner | {it: scope.variable(it) for it in names_in(clause.target)}
            for test in clause.ifs:
                self.read(test)
        for result in [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]:
            self.read(result)
        scope.inner = outer


def _combined(operator: str, operands: Sequence[Term | None]) -> Term | None:
    known = tuple(it for it in operands if it is not None and not _is_object(it))
    return t.Operation(operator, known) if len(known) == len(operands) else None


def _is_object(term: Term) -> bool:
    """Whether it can have no value that we could calculate with."""
    if type(term) is t.Result:
        return term.arguments is None
    if type(term) is t.Attribute:
        return type(term.owner) not in _NAMESPACES
    return type(term) in _OBJECTS


def _is_plain(term: Term | None) -> bool:
    return _if_known(term) is not None


def _if_known(term: Term | None) -> Term | None:
    value = without_variables(term)
    return None if value is None or _is_object(value) else term


def _part(value: Term | None, index: int, length: int) -> Term | None:
    if isinstance(value, t.Operation) and value.operator in ("Tuple", "List"):
        return value.operands[index] if len(value.operands) == length else None
    return _combined("Unpack", [value, t.Literal(str(index))])


_READERS: dict[type, Callable[[ExpressionReader, Any], Term | None]] = {
    ast.Constant: ExpressionReader._constant,
    ast.Name: ExpressionReader._name,
    ast.Attribute: ExpressionReader._attribute,
    ast.Call: ExpressionReader._call,
    ast.BinOp: ExpressionReader._binary,
    ast.UnaryOp: ExpressionReader._unary,
    ast.Compare: ExpressionReader._compare,
    ast.BoolOp: ExpressionReader._boolean,
    ast.IfExp: ExpressionReader._conditional,
    ast.Dict: ExpressionReader._dictionary,
    ast.Subscript: ExpressionReader._subscript,
    ast.Await: ExpressionReader._await,
    ast.NamedExpr: ExpressionReader._walrus,
    ast.Lambda: ExpressionReader._lambda,
    **dict.fromkeys([ast.Tuple, ast.List, ast.Set], ExpressionReader._display),
    **dict.fromkeys(_Comprehension.__args__, ExpressionReader._comprehension),
}
