"""Find the checks that a function already makes on its arguments, however they are spelled."""

import ast
import builtins
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

from slice_engine.readers.code.facets import (
    Aspect,
    Facet,
    Part,
    facets_of_test,
    items_bound,
    subjects_of,
)
from slice_engine.readers.code.project import imported_callee
from slice_engine.syntax.function import Function
from slice_engine.syntax.imports import imports_in
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import (
    DefinitionNode,
    bound_names,
    children,
    dotted_name,
    first_name,
    last_name,
    names_in,
    statements_of,
    walk_scope,
)

_VALIDATOR = re.compile(
    r"check|valid|verif|ensure|assert|require|expect|guard|sanit|^_?as_|^index$", re.I
)
DEEPEST_CALL = 3


@dataclass(frozen=True)
class ExistingCheck:
    facets: tuple[Facet, ...]
    statement: int
    """The index of the body statement that holds it."""
    test: ast.expr | None = None


@dataclass
class Survey:
    checks: list[ExistingCheck] = field(default_factory=list)
    branches: list[Facet] = field(default_factory=list)
    """What is tested to choose a result, and not to refuse a call."""
    handed_on: set[str] = field(default_factory=set)
    """The parameters that reach code which we cannot read, the standard library aside."""
    inherited: set[str] = field(default_factory=set)
    """The parameters that are passed as they are to a method defined elsewhere."""


_surveys: WeakKeyDictionary[Function, dict[int, Survey]] = WeakKeyDictionary()


def survey(module: Module, function: Function, depth: int = 0) -> Survey:
    known = _surveys.setdefault(function, {})
    if depth not in known:
        surveyor = _Surveyor(module, function, depth)
        for surveyor.index, statement in enumerate(statements_of(function.node)):
            surveyor.visit([statement])
        known[depth] = surveyor.found
    return known[depth]


def always_raises(block: Sequence[ast.stmt]) -> bool:
    match block[-1:]:
        case [ast.Raise()] | [ast.Assert(test=ast.Constant(value=False | 0))]:
            return True
        case [ast.Expr(value=ast.Call() as call)]:
            return bool(re.search(r"^_?(?:raise|fail|die|abort)|^(?:exit|error)$", last_name(call)))
        case [ast.If(body=body, orelse=orelse)]:
            return always_raises(body) and always_raises(orelse)
    return False


class _Surveyor:
    def __init__(self, module: Module, function: Function, depth: int) -> None:
        self.module = module
        self.function = function
        self.depth = depth
        self.aliases: dict[str, list[Facet]] = {n: [Facet(n)] for n in function.signature.names}
        self.found = Survey()
        self.index = 0
        self.ends_in_raise = always_raises(function.node.body)

    def visit(self, block: Sequence[ast.stmt], premises: tuple[Facet, ...] = ()) -> None:
        for statement in block:
            if not isinstance(statement, DefinitionNode):
                self._calls(statement)
                self._statement(statement, premises)

    def _statement(self, statement: ast.stmt, premises: tuple[Facet, ...]) -> None:
        match statement:
            case ast.Assert(test=test):
                self._record(facets_of_test(test, True, self.aliases), test)
            case ast.Raise():
                self._record(iter(premises))
            case ast.If():
                self._branch(statement, premises)
            case ast.For(target=target, iter=source) | ast.AsyncFor(target=target, iter=source):
                self.aliases.update(items_bound(target, source, self.aliases))
                self.visit([*statement.body, *statement.orelse], premises)
            case ast.Try(body=body, handlers=handlers):
                if any(always_raises(handler.body) for handler in handlers):
                    self._record(self._anything(*body))
                self.visit([*body, *statement.orelse, *statement.finalbody], premises)
            case ast.Match(subject=subject, cases=cases):
                if self.ends_in_raise or any(always_raises(case.body) for case in cases):
                    self._record(self._anything(subject))
                self.visit([inner for case in cases for inner in case.body], premises)
            case ast.While(body=body) | ast.With(body=body) | ast.AsyncWith(body=body):
                self.visit(body, premises)
            case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                subjects = subjects_of(value, self.aliases)
                for name in bound_names(statement):
                    # A parameter stays itself when it is normalised, as in `n = n or 1`.
                    self.aliases[name] = (
                        [Facet(name)] if name in self.function.signature.names else subjects
                    )
            case ast.Return(value=ast.expr() as value):
                self.found.branches += facets_of_test(value, True, self.aliases)

    def _branch(self, statement: ast.If, premises: tuple[Facet, ...]) -> None:
        if_true = tuple(facets_of_test(statement.test, True, self.aliases))
        if_false = tuple(facets_of_test(statement.test, False, self.aliases))
        if always_raises(statement.body):
            self._record(iter(if_false), statement.test)
        elif _falls_to_raise(statement, self.ends_in_raise):
            self._record(iter(if_true))
        else:
            self.found.branches += if_false
        self.visit(statement.body, () if always_raises(statement.body) else if_false)
        self.visit(statement.orelse, premises if always_raises(statement.orelse) else ())

    def _calls(self, statement: ast.stmt) -> None:
        own = (it for it in children(statement) if isinstance(it, ast.expr | ast.withitem))
        nodes = list(walk_scope(*own))
        for node in nodes:
            if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Dict):
                keys = subjects_of(node.slice, self.aliases)  # An unknown key raises KeyError.
                self._record(replace(key, aspect=Aspect.VALUE) for key in keys)
        for call in (node for node in nodes if isinstance(node, ast.Call)):
            arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
            subjects = [s for argument in arguments for s in subjects_of(argument, self.aliases)]
            if not subjects or (self.depth and all(Part.DERIVED in s.path for s in subjects)):
                continue
            own_callee = self.module.callee(call, self.function)
            callee = (self.module, own_callee) if own_callee else imported_callee(self.module, call)
            if own_callee is self.function:
                continue
            if callee and self.depth < DEEPEST_CALL and not callee[1].is_stub:
                self._follow(call, *callee)
            elif _VALIDATOR.search(last_name(call)) and not _is_lookup(call):
                self._record(self._anything(*arguments))
            elif self._is_foreign(call):
                if _is_inherited(call):
                    self.found.inherited.update(a.id for a in arguments if isinstance(a, ast.Name))
                self.found.handed_on.update(facet.parameter for facet in self._anything(*arguments))

    def _follow(self, call: ast.Call, module: Module, callee: Function) -> None:
        inner = survey(module, callee, self.depth + 1)
        is_named_for_it = _VALIDATOR.search(callee.name) and any(
            check.facets for check in inner.checks
        )
        if is_named_for_it:
            self._record(self._anything(*call.args, *call.keywords))
        bound = callee.signature.bind(call)
        if bound is None:
            if inner.checks or inner.handed_on:
                self._record(self._anything(call))
            return
        for name, argument in bound.items():
            for outer in subjects_of(argument, self.aliases):
                facets = (f for check in inner.checks for f in check.facets if f.parameter == name)
                self._record(
                    replace(f, parameter=outer.parameter, path=outer.path + f.path) for f in facets
                )
                if name in inner.handed_on:
                    self.found.handed_on.add(outer.parameter)

    def _is_foreign(self, call: ast.Call) -> bool:
        root = first_name(call)
        if root in ("self", "cls", "super") or (
            "*" in self.module.bindings and not hasattr(builtins, root)
        ):
            return True
        return any(
            not (found := imports_in(statement))
            or any(
                i.binding == root and i.module.partition(".")[0] not in sys.stdlib_module_names
                for i in found
            )
            for statement in self.module.bindings.get(root, ())
        )

    def _anything(self, *nodes: ast.AST) -> Iterator[Facet]:
        for name in sorted(names_in(*nodes)):
            for subject in self.aliases.get(name, []):
                yield Facet(subject.parameter, aspect=Aspect.OTHER)
                yield replace(subject, aspect=Aspect.TYPE)

    def _record(self, facets: Iterator[Facet], test: ast.expr | None = None) -> None:
        if (found := tuple(dict.fromkeys(facets))) or test:
            self.found.checks.append(ExistingCheck(found, self.index, test))


def _falls_to_raise(statement: ast.If, ends_in_raise: bool) -> bool:
    """Whether a call that takes no branch of an if-elif chain is refused."""
    last = statement
    while len(last.orelse) == 1 and isinstance(last.orelse[0], ast.If):
        last = last.orelse[0]
    return always_raises(last.orelse) or (
        ends_in_raise and isinstance(statement.body[-1], ast.Return)
    )


def _is_inherited(call: ast.Call) -> bool:
    return dotted_name(call).rpartition(".")[0] in ("self", "cls", "super")


def _is_lookup(call: ast.Call) -> bool:
    """Tell `items.index(x)` from `operator.index(x)`."""
    return last_name(call) == "index" and first_name(call) not in ("operator", "index")
