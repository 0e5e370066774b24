"""The calls that a module makes, and which of its own functions they reach."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from slice_engine.syntax.blocks import Block
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import FunctionNode, children, last_name, local_names, per_node
from slice_engine.syntax.text import Span

_EXPECTING = ("raises", "assertraises", "suppress", "xfail", "expectedfailure")


class CallSite(NamedTuple):
    node: ast.Call
    span: Span
    is_expected_to_fail: bool


def calls_from(block: Block, name: str) -> Iterator[CallSite]:
    for statement in block.code.statements:
        for call, is_expected in _calls_in(statement).get(name, ()):
            yield CallSite(call, block.code.span(call).shifted(block.origin), is_expected)


@per_node
def _calls_in(statement: ast.stmt) -> dict[str, list[tuple[ast.Call, bool]]]:
    """Return the calls by the name called, each with whether its failure is provided for."""
    found = defaultdict(list)
    pending: list[tuple[ast.AST, bool]] = [(statement, False)]
    while pending:
        node, is_expected = pending.pop()
        if isinstance(node, ast.Call):
            found[last_name(node)].append((node, is_expected))
        shielded = set(_shielded(node)) if isinstance(node, ast.Call | ast.stmt) else ()
        pending += [(child, is_expected or child in shielded) for child in children(node)]
    return dict(found)


class Callees:
    """Resolves calls to the functions of one module. Whatever is in doubt resolves to nothing."""

    def __init__(
        self, named: Callable[[str], list[Function]], bindings: dict[str, list[ast.stmt]]
    ) -> None:
        self._named = named
        self._bindings = bindings

    def resolve(self, call: ast.Call, caller: Function | None) -> Function | None:
        match call.func:
            case ast.Name(id=name):
                return self._plain(name, caller)
            case ast.Attribute(value=ast.Name(id=owner), attr=name):
                if caller and owner == caller.signature.receiver:
                    return self._only(f"{caller.qualified_name.rpartition('.')[0]}.{name}")
                found = self._only(f"{owner}.{name}") if self._is_global(owner, caller) else None
                return (
                    found if found and found.decorators & {"staticmethod", "classmethod"} else None
                )
            case ast.Attribute(value=ast.Call(func=ast.Name(id=owner)), attr=name):
                return self._only(f"{owner}.{name}") if self._is_global(owner, caller) else None
        return None

    def _plain(self, name: str, caller: Function | None) -> Function | None:
        if self._is_global(name, caller):
            return self._only(name) or self._only(f"{name}.__init__")
        scopes = caller.qualified_name.split(".") if caller else []
        nested = (
            self._only(".".join([*scopes[:depth], name])) for depth in range(len(scopes), 0, -1)
        )
        return next((found for found in nested if found and not found.is_method), None)

    def _is_global(self, name: str, caller: Function | None) -> bool:
        scopes = [*caller.parents, caller.node] if caller else []
        is_local = any(name in local_names(s) for s in scopes if isinstance(s, FunctionNode))
        definitions = self._bindings.get(name, [])
        return not is_local and all(isinstance(s, FunctionNode | ast.ClassDef) for s in definitions)

    def _only(self, qualified_name: str) -> Function | None:
        found = [it for it in self._named(qualified_name) if "overload" not in it.decorators]
        return found[0] if len(found) == 1 else None


def _shielded(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Call() if _expects_failure(node):
            yield from node.args
        case ast.With(items=items) | ast.AsyncWith(items=items):
            yield from (
                node.body if any(_expects_failure(item.context_expr) for item in items) else ()
            )
        case ast.Try(handlers=[_, *_]):
            yield from node.body
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            yield from node.body if any(map(_expects_failure, node.decorator_list)) else ()


def _expects_failure(node: ast.expr) -> bool:
    return last_name(node).lower().replace("_", "").startswith(_EXPECTING)
