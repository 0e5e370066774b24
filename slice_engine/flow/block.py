"""Read one block: its own statements first, and then the functions that it defines."""

import ast
import contextlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from slice_engine.flow.annotations import annotated
from slice_engine.flow.definitions import describe, is_accessor
from slice_engine.flow.expressions import Notes
from slice_engine.flow.outline import Class, Outline, Summary
from slice_engine.flow.scope import FunctionScope, Scope, binder, statements_within
from slice_engine.flow.statements import StatementReader
from slice_engine.syntax import terms as t
from slice_engine.syntax.blocks import Block
from slice_engine.syntax.conversions import converted_by
from slice_engine.syntax.fields import has_init_vars
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import (
    UNKNOWN,
    DefinitionNode,
    FunctionNode,
    dotted_name,
    last_name,
    literal_value,
    parameter_nodes,
    walk,
)
from slice_engine.syntax.terms import Term, without_variables

_TAKE_THE_CLASS = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})
_NONE = t.Literal("None")
_Assignments = list[tuple[str, Term | None]]


class _Waiting(NamedTuple):
    """A function whose body is read last, since it sees the final state of the names around it."""

    node: FunctionNode
    around: StatementReader


class Flow:
    def __init__(self, block: Block, functions: Sequence[Function]) -> None:
        self._notes = Notes(block.code, binder(block.code.text))
        self._keywords = {it for it in ("global", "nonlocal") if it in block.code.text}
        self._waiting: list[_Waiting] = []
        self._scopes: dict[ast.AST, Scope] = {}
        """The scope that holds each function, and each class's own."""
        self._classes: list[tuple[ast.ClassDef, StatementReader]] = []
        module = scope = Scope()
        for outer in block.scopes:  # These did not parse, so their other names are not known.
            scope = Scope(f"{scope.prefix}{outer.name}.", scope)
        # Whatever was read before a statement proved too deep still holds.
        with contextlib.suppress(RecursionError):
            StatementReader(self._notes, scope, self._define).run(block.code.statements)
            for waiting in self._waiting:  # It grows as it is read.
                self._read_function(*waiting)
        summary = Summary(
            tuple(module.history),
            _exports(block.code.statements) if "__all__" in block.code.text else None,
            tuple(describe(it, self.term, self._scope_of(it).load) for it in functions),
            tuple(self._outline_class(*it) for it in self._classes),
            frozenset(self._notes.rebound),
            frozenset(self._notes.stored),
            frozenset(self._notes.for_typing),
        )
        # The readers refer back to us, and a cycle would keep the whole tree for the collector.
        self._waiting, self._classes, self._scopes = [], [], {}
        is_in_sight = all(outer.is_class for outer in block.scopes)
        self.outline = Outline(
            summary,
            tuple(self._notes.calls) if is_in_sight else (),
            tuple((*(s.shifted(-block.origin) for s in it.header_spans),) for it in functions),
        )

    def term(self, expression: ast.AST) -> Term | None:
        """Return what an expression of this block stands for, at the place where it stands."""
        return self._notes.terms.get(expression)

    def term_ending_at(self, offset: int) -> Term | None:
        """Return what the name or the attribute that ends at an offset of the block stands for."""
        names = (it for it in self._notes.terms if isinstance(it, ast.Name | ast.Attribute))
        return next(
            (self.term(it) for it in names if self._notes.code.span(it).end == offset), None
        )

    def _scope_of(self, function: Function) -> Scope:
        return self._scopes.get(function.definition) or Scope()

    def _define(self, around: StatementReader, node: DefinitionNode) -> None:
        for decorator in node.decorator_list:
            around.read(decorator)
        defined = t.Defined(around.scope.prefix + node.name)
        if isinstance(node, ast.ClassDef):
            for base in (*node.bases, *(keyword.value for keyword in node.keywords)):
                around.read(base)
            self._scopes[node] = scope = Scope(f"{defined.qualified_name}.", around.scope)
            body = StatementReader(self._notes, scope, self._define)
            self._classes.append((node, body))
            body.run(node.body)
        else:
            for default in filter(None, (*node.args.defaults, *node.args.kw_defaults)):
                around.read(default)
            self._scopes[node] = around.scope
            self._waiting.append(_Waiting(node, around))
            if isinstance(around.scope, FunctionScope):
                around.scope.has_closure = True
            if any(is_accessor(it) or last_name(it) == "overload" for it in node.decorator_list):
                return
        around.scope.bind(node.name, defined)

    def _read_function(self, node: FunctionNode, around: StatementReader) -> None:
        parameters, used = parameter_nodes(node), self._keywords
        own = {it.arg for it in parameters} | self._notes.bound(node.body)
        unstable = _declared(ast.Nonlocal, walk(*node.body)) if "nonlocal" in used else set()
        shared = _declared(ast.Global, statements_within(node.body)) if "global" in used else set()
        self._notes.rebound |= shared & own
        prefix = f"{around.scope.prefix}{node.name}."
        scope = FunctionScope(prefix, around.scope, own - shared, unstable)
        decorators = [last_name(it) for it in node.decorator_list]
        reader = StatementReader(self._notes, scope, self._define)
        values = {
            it.arg: annotated(it.annotation, around.scope.load)
            for it in parameters
            if it.annotation and it is not node.args.vararg and it is not node.args.kwarg
        }
        has_first = bool(node.args.posonlyargs or node.args.args)
        if around.scope.is_class and has_first and "staticmethod" not in decorators:
            owner, receiver = t.Defined(around.scope.prefix[:-1]), parameters[0].arg
            takes_class = "classmethod" in decorators or node.name in _TAKE_THE_CLASS
            values[receiver] = t.Subclass(owner) if takes_class else t.Instance(owner)
            reader.receiver, reader.attributes = t.Super(owner), around.attributes
            reader.instance = None if takes_class else receiver
        for parameter in parameters:
            scope.bind(parameter.arg, values.get(parameter.arg))
        reader.run(node.body)

    def _outline_class(self, node: ast.ClassDef, body: StatementReader) -> Class:
        def terms(nodes: Iterable[ast.expr]) -> tuple[Term | None, ...]:
            plain = (it.value if isinstance(it, ast.Subscript) else it for it in nodes)
            return tuple(without_variables(self.term(it)) for it in plain)

        calls = (call for call in node.decorator_list if isinstance(call, ast.Call))
        keywords = [*node.keywords, *(word for call in calls for word in call.keywords)]
        return Class(
            body.scope.prefix[:-1],
            terms(node.bases),
            terms(it.value for it in node.keywords if it.arg == "metaclass"),
            terms(node.decorator_list),
            members=_agreed(body.scope.history),
            # No call is made through None, so it disagrees with nothing.
            attributes=_agreed([it for it in body.attributes if it[1] != _NONE]),
            keywords={word.arg or "**": self.term(word.value) for word in keywords},
            converted=frozenset(converted_by(node)),
            has_init_vars=has_init_vars(node),
        )


def _agreed(assignments: _Assignments) -> dict[str, Term | None]:
    """Return what each name holds, if every assignment gives it the same or one declares it."""
    values = defaultdict(list)
    for name, value in assignments:
        values[name].append(value)
    agreed: dict[str, Term | None] = {}
    for name, given in values.items():
        kinds = {t.Result(it.callee) if isinstance(it, t.Result) else it for it in given}
        declared = (it.annotation for it in given if isinstance(it, t.Declared))
        agreed[name] = (
            given[0]
            if len({*given}) == 1
            else next(declared, kinds.pop() if len(kinds) == 1 else None)
        )
    return agreed


def _declared(kind: type[ast.Global | ast.Nonlocal], nodes: list[ast.AST]) -> set[str]:
    return {name for node in nodes if isinstance(node, kind) for name in node.names}


def _exports(statements: list[ast.stmt]) -> tuple[str | None, ...] | None:
    added: list[object] = []
    for statement in statements_within(statements):
        match statement:
            case (
                ast.Assign(targets=[ast.Name(id="__all__")], value=value)
                | ast.AnnAssign(target=ast.Name(id="__all__"), value=value)
                | ast.AugAssign(target=ast.Name(id="__all__"), value=value)
            ):
                added.append(literal_value(value))
            case ast.Expr(value=ast.Call(args=[value]) as call):
                if (name := dotted_name(call)).startswith("__all__."):
                    given = literal_value(value)
                    added.append([given] if name.endswith(".append") else given)
            case ast.ImportFrom() if any(it.name == "__all__" for it in statement.names):
                added.append(UNKNOWN)
    names = [it for given in added for it in (given if isinstance(given, list | tuple) else [None])]
    return tuple(it if isinstance(it, str) else None for it in names) if added else None
