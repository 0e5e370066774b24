"""Turn expressions into formulas. Calls are left to `calls`."""

import ast
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from slice_engine.readers.code import formulas as f
from slice_engine.readers.code.body import Branch, Form, Handover, Manner, Raised, Refusal
from slice_engine.readers.code.formulas import (
    UNREAD,
    Apply,
    Fixed,
    Formula,
    Mention,
    Opaque,
    Passed,
    apply,
    opaque,
)
from slice_engine.syntax import terms as t
from slice_engine.syntax.blocks import Code
from slice_engine.syntax.nodes import children, dotted_name
from slice_engine.syntax.text import Span

TermOf = Callable[[ast.AST], t.Term | None]

_NUMBERS = {"inf": math.inf, "pi": math.pi, "nan": math.nan}
_LARGEST_FORMULA = 40
_LONGEST_PATH = 8
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass
class Notes:
    """What is gathered from one body."""

    refusals: list[Refusal] = field(default_factory=list)
    handovers: list[Handover] = field(default_factory=list)
    branches: list[Branch] = field(default_factory=list)
    read: list[Formula] = field(default_factory=list)
    """What each name that was read stood for, in order."""
    respelled: set[str] = field(default_factory=set)
    unpacked: set[str] = field(default_factory=set)
    raised: set[str] = field(default_factory=set)
    is_lazy: bool = False
    shielded: list[Span] = field(default_factory=list)


class ExpressionReader(ABC):
    def __init__(self, code: Code, term_of: TermOf, own_name: str, receiver: str | None) -> None:
        self.code = code
        self.term_of = term_of
        self.own_name = own_name
        self.receiver = receiver
        self.notes = Notes()
        self.names: dict[str, Formula] = {}
        self.path: list[Formula] = []
        self.statement = 0
        self.is_computing = False
        """Whether what is being read is a value to be kept or returned, and not a test."""

    def read(self, node: ast.AST) -> Formula:
        reader = _READERS.get(type(node))
        return reader(self, node) if reader else opaque(*map(self.read, children(node)))

    def compute(self, node: ast.expr) -> Formula:
        self.is_computing = True
        value = self.read(node)
        self.is_computing = False
        return value

    def bind(self, target: ast.expr, value: Formula) -> None:
        if isinstance(target, ast.Name):
            self.names[target.id] = bounded(value)
        elif isinstance(target, ast.Tuple | ast.List):
            is_plain = not any(isinstance(it, ast.Starred) for it in target.elts)
            if is_plain and type(value) is Passed:
                self.notes.unpacked.add(value.name)
            for index, part in enumerate(target.elts):
                self.bind(part, _part(value, index) if is_plain else opaque(value))
        elif isinstance(target, ast.Attribute):
            self._store(target, value)
        elif isinstance(target, ast.Subscript | ast.Starred):
            self._mutate(target.value, value)

    def pattern(self, pattern: ast.pattern, subject: Formula) -> Formula:
        """Return the test that a `case` matches, and bind what it captures."""
        match pattern:
            case ast.MatchValue(value=value):
                return apply("Eq", subject, self.read(value))
            case ast.MatchSingleton(value=value):
                return apply("Is", subject, f.formula_of(value))
            case ast.MatchOr(patterns=options):
                return f.joined("Or", [self.pattern(it, subject) for it in options])
            case ast.MatchAs(pattern=inner, name=name):
                self.names.update({name: subject} if name else {})
                return self.pattern(inner, subject) if inner else f.TRUE
            case ast.MatchClass(cls=kind, patterns=[], kwd_patterns=[]):
                return apply("isinstance", subject, self.read(kind))
        for part in ast.walk(pattern):
            if name := getattr(part, "name", None) or getattr(part, "rest", None):
                self.names[name] = opaque(subject)
        return opaque(subject)

    def item_of(self, source: Formula) -> tuple[Formula, Formula]:
        """Return what a loop really runs over, and what its variable stands for."""
        if type(source) is Apply and source.operator in ("enumerate", "items"):
            inner = source.operands[0]
            inner = apply("values", inner) if source.operator == "items" else inner
            return inner, apply("Tuple", opaque(inner), apply(f.ITEM, inner))
        return source, source if type(source) is Opaque else apply(f.ITEM, source)

    def refuse(self, test: Formula, node: ast.expr, exception: str) -> None:
        """Note an operation that fails on purpose, as a look-up in a literal table does."""
        path, span = (*self.path, test), self.code.span(node)
        self.notes.refusals.append(
            Refusal(path, span, self.statement, Raised(exception), Form.IMPLICIT)
        )

    @abstractmethod
    def call(self, node: ast.Call, is_statement: bool = False) -> Formula: ...

    def _stored(self) -> list[tuple[str, Formula]]:
        return [it for it in self.names.items() if "." in it[0] and f.parameters_in(it[1])]

    def _short_path(self) -> tuple[Formula, ...]:
        return tuple(self.path) if len(self.path) <= _LONGEST_PATH else (UNREAD, self.path[-1])

    def _store(self, target: ast.Attribute, value: Formula) -> None:
        is_own = isinstance(target.value, ast.Name) and target.value.id == self.receiver
        if is_own:
            self.names[f"self.{target.attr}"] = bounded(value)
        else:
            self.read(target.value)
        if carries(value) and not target.attr.startswith("_"):
            owner = t.without_variables(self.term_of(target.value))
            self.notes.handovers.append(
                Handover(
                    self._short_path(),
                    self.code.span(target),
                    self.statement,
                    owner and t.Setter(owner, target.attr),
                    f"{dotted_name(target)}=",
                    (bounded(value),),
                )
            )

    def _mutate(self, container: ast.expr, *values: Formula) -> None:
        name = dotted_name(container)
        if name in self.names:
            # What is gathered from several arguments is a new thing, whose checks are not theirs.
            is_mixed = f.parameters_in(self.names[name]) and not any(
                type(it) is Passed for it in values
            )
            old = self.names[name]
            aliases = [
                key for key, value in self.names.items() if type(old) is Passed and value is old
            ]
            changed = opaque(old, *(() if is_mixed else values))
            self.names.update(dict.fromkeys([name, *aliases], changed))

    def _mention(self, node: ast.expr) -> Formula:
        term = t.without_variables(self.term_of(node))
        if isinstance(term, t.Global | t.Imported | t.Attribute | t.Defined):
            return Mention(term, dotted_name(node))
        return UNREAD

    def _name(self, node: ast.Name) -> Formula:
        if (known := self.names.get(node.id)) is None:
            return f.TRUE if node.id == "__debug__" else self._mention(node)
        self.notes.read.append(known)
        return known

    def _constant(self, node: ast.Constant) -> Formula:
        return f.formula_of(node.value)

    def _attribute(self, node: ast.Attribute) -> Formula:
        if isinstance(node.value, ast.Name) and node.value.id == self.receiver:
            name = f"self.{node.attr}"
            if node.attr == "__dict__":
                return opaque(*(value for _, value in self._stored()))
            self.notes.read.append(known := self.names.get(name) or Passed(name))
            return known
        owner = self.read(node.value)
        if type(owner) is Mention:
            is_number = owner.spelling in ("math", "np", "numpy") and node.attr in _NUMBERS
            return Fixed(_NUMBERS[node.attr]) if is_number else self._mention(node)
        if node.attr in ("ndim", "shape") and owner is not UNREAD:
            return apply(node.attr, owner)
        return opaque(owner, is_about_type=node.attr in ("dtype", "device", "__class__"))

    def _subscript(self, node: ast.Subscript) -> Formula:
        owner, key = self.read(node.value), node.slice
        if isinstance(key, ast.Slice) and not key.step:
            ends = [self.read(it) if it else f.NONE for it in (key.lower, key.upper)]
            return _combined("Slice", [owner, *ends])
        index = self.read(key)
        if type(index) is Passed:
            if f.is_applied(owner, "Dict"):
                self.refuse(f.negated(apply("In", index, owner)), node, "KeyError")
            self.notes.respelled.add(index.name)
        return _combined("Subscript", [owner, index])

    def _binary(self, node: ast.BinOp) -> Formula:
        return _combined(type(node.op).__name__, [self.read(node.left), self.read(node.right)])

    def _unary(self, node: ast.UnaryOp) -> Formula:
        operand = self.read(node.operand)
        if isinstance(node.op, ast.Not):
            return f.negated(operand)
        if (
            type(node.op) is ast.USub
            and type(operand) is Fixed
            and type(operand.value) in (int, float)
        ):
            return Fixed(-operand.value)  # type: ignore[operator]
        return _combined(type(node.op).__name__, [operand])

    def _compare(self, node: ast.Compare) -> Formula:
        sides = [self.read(node.left), *map(self.read, node.comparators)]
        tests = [_comparison(op, *sides[i : i + 2]) for i, op in enumerate(node.ops)]
        return tests[0] if len(tests) == 1 else Apply("And", tuple(tests))

    def _boolean(self, node: ast.BoolOp) -> Formula:
        depth, operands = len(self.path), []
        for value in node.values:
            operands.append(operand := self.read(value))
            self.path.append(operand if isinstance(node.op, ast.And) else f.negated(operand))
        del self.path[depth:]
        if self.is_computing and isinstance(node.op, ast.Or) and type(operands[0]) is Passed:
            self.note_branches([f.negated(operands[0])], node, Manner.ASIDE)
        return Apply(type(node.op).__name__, tuple(operands))

    def _conditional(self, node: ast.IfExp) -> Formula:
        test = self.read(node.test)
        self.path.append(test)
        if_true = self.read(node.body)
        self.path[-1] = f.negated(test)
        if_false = self.read(node.orelse)
        self.path.pop()
        self.note_branches([test, f.negated(test)], node.test)
        return apply("IfExp", test, if_true, if_false)

    def note_branches(
        self, tests: Sequence[Formula], node: ast.expr | ast.stmt, manner: Manner = Manner.BRANCH
    ) -> None:
        span = self.code.span
        self.notes.branches += (Branch(it, span(node), manner) for it in tests if _sorts(it))

    def _display(self, node: ast.Tuple | ast.List | ast.Set) -> Formula:
        items = list(map(self.read, node.elts))
        if any(isinstance(it, ast.Starred) for it in node.elts):
            return opaque(*items)
        return Apply("Tuple", tuple(items))

    def _dictionary(self, node: ast.Dict) -> Formula:
        keys = [self.read(key) if key else UNREAD for key in node.keys]
        values = list(map(self.read, node.values))
        if all(type(key) in (Fixed, Mention) for key in keys) and not any(map(carries, values)):
            return Apply("Dict", tuple(keys))
        return opaque(*keys, *values)

    def _walrus(self, node: ast.NamedExpr) -> Formula:
        self.bind(node.target, value := self.read(node.value))
        return value

    def _yield(self, node: ast.Yield | ast.YieldFrom) -> Formula:
        self.notes.is_lazy = True
        return opaque(self.read(node.value)) if node.value else UNREAD

    def _await(self, node: ast.Await) -> Formula:
        return self.read(node.value)

    def _lambda(self, node: ast.Lambda) -> Formula:
        outer = self.names
        self.names = outer | {it.arg: UNREAD for it in ast.walk(node.args) if type(it) is ast.arg}
        self.path.append(UNREAD)
        self.read(node.body)
        self.path.pop()
        self.names = outer
        return UNREAD

    def _comprehension(self, node: _Comprehension) -> Formula:
        outer, depth = self.names, len(self.path)
        self.names = dict(outer)
        if isinstance(node, ast.GeneratorExp):
            self.path.append(UNREAD)  # Nothing says that it is run to its end.
        sources, tests = [], []
        for clause in node.generators:
            source, item = self.item_of(self.read(clause.iter))
            sources.append(source)
            self.path.append(apply(f.LOOP, source))
            self.bind(clause.target, item)
            for test in clause.ifs:
                tests.append(self.read(test))
                self.path.append(tests[-1])
        parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        results = list(map(self.read, parts))
        self.names = outer
        del self.path[depth:]
        if len(sources) > 1 or len(results) > 1 or type(sources[0]) is Opaque:
            return opaque(*sources, *tests, *results)
        return apply("each", sources[0], f.joined("And", tests), results[0])


def bounded(formula: Formula) -> Formula:
    """`a = a + a`, over and over, would double its formula each time."""
    if type(formula) is Apply and formula.operator not in ("Tuple", "Dict"):
        return formula if len(f.parts_of(formula)) <= _LARGEST_FORMULA else opaque(formula)
    return formula if len(f.parts_of(formula)) <= 5 * _LARGEST_FORMULA else opaque(formula)


def _combined(operator: str, operands: list[Formula]) -> Formula:
    if any(type(it) is Opaque for it in operands):
        return opaque(*operands)
    return Apply(operator, tuple(operands))


def _comparison(operator: ast.cmpop, left: Formula, right: Formula) -> Formula:
    if type(left) is Opaque or type(right) is Opaque:
        is_about_type = any(type(it) is Opaque and it.is_about_type for it in (left, right))
        return opaque(left, right, is_about_type=is_about_type or f.NONE in (left, right))
    if isinstance(operator, ast.NotIn | ast.IsNot):
        return f.negated(apply("In" if isinstance(operator, ast.NotIn) else "Is", left, right))
    return apply(type(operator).__name__, left, right)


def _part(value: Formula, index: int) -> Formula:
    match value:
        case Apply("each", (Apply("Tuple") as source, f.TRUE, result)):
            return f.replaced(result, apply(f.ITEM, source), _part(source, index))
    if type(value) is Apply and value.operator == "Tuple":
        return value.operands[index] if index < len(value.operands) else opaque(value)
    return _combined("Subscript", [value, Fixed(index)])


def carries(formula: Formula) -> bool:
    """Whether a check of this value could be a check of an argument."""
    if type(formula) is Opaque:
        return len(formula.parameters) == 1 and "." not in formula.parameters[0]
    return any(type(it) is Passed and "." not in it.name for it in f.parts_of(formula))


def _sorts(test: Formula) -> bool:
    """Whether a test tells an argument's values apart, other than by asking for None."""
    while type(test) is Apply and test.operator == "Not":
        test = test.operands[0]
    return type(test) is not Opaque and not f.is_applied(test, "Is", "call") and carries(test)


_READERS: dict[type, Callable[[ExpressionReader, Any], Formula]] = {
    ast.Constant: ExpressionReader._constant,
    ast.Name: ExpressionReader._name,
    ast.Attribute: ExpressionReader._attribute,
    ast.Call: lambda reader, node: reader.call(node),
    ast.Subscript: ExpressionReader._subscript,
    ast.BinOp: ExpressionReader._binary,
    ast.UnaryOp: ExpressionReader._unary,
    ast.Compare: ExpressionReader._compare,
    ast.BoolOp: ExpressionReader._boolean,
    ast.IfExp: ExpressionReader._conditional,
    ast.Dict: ExpressionReader._dictionary,
    ast.NamedExpr: ExpressionReader._walrus,
    ast.Await: ExpressionReader._await,
    ast.Lambda: ExpressionReader._lambda,
    **dict.fromkeys([ast.Yield, ast.YieldFrom], ExpressionReader._yield),
    **dict.fromkeys([ast.Tuple, ast.List, ast.Set], ExpressionReader._display),
    **dict.fromkeys(_Comprehension.__args__, ExpressionReader._comprehension),
}
