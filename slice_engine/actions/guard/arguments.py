"""Cut a function's examples down to the code that makes their arguments.

The function's body is skipped when this code runs. So nothing here may use its result, and an
argument that comes from the result, or that the body changes in place, cannot be known.
"""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass

from slice_engine.contract.evaluate import Arguments, holds, literal_arguments
from slice_engine.emit.guard import Guard
from slice_engine.runtime.sandbox.program import changed_in_place
from slice_engine.runtime.sandbox.snippets import Mode, Snippet
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import (
    DefinitionNode,
    bound_names,
    first_name,
    is_generator,
    last_name,
    names_in,
    parse,
    try_parse,
    walk,
)

_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass(frozen=True)
class ExampleCall:
    """A call of the function in an example."""

    example: str
    unknown: frozenset[str]
    """The parameters whose arguments cannot be known without running the body."""
    literals: Arguments

    def may_be_stopped_by(self, guard: Guard) -> bool:
        is_tested = bool(names_in(parse(guard.test)) & self.unknown)
        return is_tested and not holds(guard.condition, self.literals)


class ArgumentCode:
    """Takes one function's examples in order, and tracks the variables that depend on its body."""

    def __init__(self, module: Module, function: Function) -> None:
        self.calls: list[ExampleCall] = []
        self._signature = function.signature
        self._template = _starting_template(function)
        self._changed_by_body = _changed(*function.node.body)
        self._missing: set[str] = set()
        """The variables that are not set, because they would hold something made from a result."""
        self._stale: set[str] = set()
        """The variables whose values the body would have changed in place."""
        self._example = ""
        for _, statement in module.statements:
            if not isinstance(statement, DefinitionNode) and self._needs_result(statement):
                self._missing |= bound_names(statement)

    def cut_down(self, example: Snippet) -> list[Snippet]:
        """Return the statements to run in an example's place."""
        self._example, tree = example.source, try_parse(example.source)
        kept = self._block(tree.body) if tree else []
        return [Snippet(Mode.SETUP, ast.unparse(statement)) for statement in kept]

    def may_call_again(self, code: str) -> bool:
        """Whether the code may make many calls, in a loop or as `map(f, items)` does."""
        nodes = walk(parse(code))
        passed = (part for node in nodes if isinstance(node, ast.Call) for part in _parts(node)[1:])
        has_loop = any(isinstance(node, ast.For | ast.While | ast.comprehension) for node in nodes)
        return has_loop or self._signature.called_as in map(last_name, passed)

    def _block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        return [kept for statement in statements for kept in self._statement(statement)]

    def _statement(self, node: ast.stmt) -> list[ast.stmt]:
        """Keep a statement that needs no result. Of any other, keep the calls that can be made."""
        names = bound_names(node)
        if not self._needs_result(node):
            self._missing -= names
            self._stale = self._stale | names if _read(node) & self._stale else self._stale - names
            return [node]
        match node:
            case ast.For(iter=head) | ast.While(test=head) | ast.If(test=head) if (
                not self._needs_result(head)
            ):
                if isinstance(node, ast.For):
                    self._statement(ast.Assign([node.target], head))
                if not isinstance(node, ast.If):
                    self._block(
                        node.body
                    )  # One turn of a loop may leave variables unknown for the next.
                kept = copy.copy(node)
                kept.body = self._block(node.body) or [ast.Pass()]
                kept.orelse = self._block(node.orelse)
                return [kept]
        calls = list(self._calls(node, may_run=True))
        self._missing |= names
        self._stale |= _changed(node)
        return [ast.Expr(call) for call in calls]

    def _calls(self, node: ast.AST, *, may_run: bool) -> Iterator[ast.expr]:
        """Yield the function's calls that can be made without its result, with their loops."""
        if isinstance(node, _COMPREHENSIONS) and not self._needs_result(*node.generators):
            items = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
            if calls := [call for item in items for call in self._calls(item, may_run=may_run)]:
                yield ast.ListComp(ast.List(calls), node.generators)
            return
        for child in ast.iter_child_nodes(node):
            yield from self._calls(child, may_run=may_run and _is_sure_to_run(child, node))
        if isinstance(node, ast.Call) and self._is_own_call(node):
            may_run = may_run and not self._needs_result(*_parts(node))
            self._record(node, is_run=may_run)
            if may_run:
                yield ast.Name(self._template.format(ast.unparse(node)))

    def _record(self, call: ast.Call, *, is_run: bool) -> None:
        signature = self._signature
        bound = signature.bind(call)
        given = dict.fromkeys(signature.names, call) if bound is None else bound
        arguments: dict[str, ast.expr] = {**given, signature.receiver or "": call.func}
        unknown = [
            name for name, value in arguments.items() if not is_run or _read(value) & self._stale
        ]
        literals = literal_arguments(bound or {})
        self.calls.append(ExampleCall(self._example, frozenset(unknown), literals))
        changed = (value for name, value in arguments.items() if name in self._changed_by_body)
        self._stale |= {first_name(value) for value in changed if not isinstance(value, ast.Call)}

    def _needs_result(self, *nodes: ast.AST) -> bool:
        return bool(_read(*nodes) & self._missing) or any(map(self._is_own_call, walk(*nodes)))

    def _is_own_call(self, node: ast.AST) -> bool:
        match node:
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
                return name == self._signature.called_as
        return False


def _starting_template(function: Function) -> str:
    """A coroutine or a generator reaches its guards only once it is started."""
    if isinstance(function.node, ast.AsyncFunctionDef):
        return "[_ async for _ in {}]" if is_generator(function.node) else "await {}"
    return "[*{}]" if is_generator(function.node) else "{}"


def _is_sure_to_run(child: ast.AST, parent: ast.AST) -> bool:
    """In a loop or a branch, only the iterable or the test is sure to be evaluated."""
    if isinstance(parent, _COMPREHENSIONS):
        return child is parent.generators[0]
    if isinstance(parent, ast.For | ast.AsyncFor | ast.comprehension):
        return child is parent.iter
    if isinstance(parent, ast.If | ast.IfExp | ast.While):
        return child is parent.test
    return not hasattr(parent, "body")


def _changed(*statements: ast.stmt) -> set[str]:
    return {name.partition(".")[0] for name in changed_in_place(*statements)}


def _parts(call: ast.Call) -> list[ast.expr]:
    return [call.func, *call.args, *(keyword.value for keyword in call.keywords)]


def _read(*nodes: ast.AST) -> set[str]:
    """Return the names whose values the code uses, leaving out its comprehensions' own."""
    every = walk(*nodes)
    own = names_in(*(node.target for node in every if isinstance(node, ast.comprehension)))
    names = (node for node in every if isinstance(node, ast.Name))
    updated = names_in(*(node.target for node in every if isinstance(node, ast.AugAssign)))
    return {name.id for name in names if isinstance(name.ctx, ast.Load)} - own | updated
