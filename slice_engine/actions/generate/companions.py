"""Sort out what a reply defines beside its function: copies, helpers and state."""

import ast
import sys
from typing import NamedTuple

from slice_engine.actions.generate.reply import Found, is_empty
from slice_engine.syntax.function import Function
from slice_engine.syntax.imports import imports_in
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import (
    MUTATORS,
    DefinitionNode,
    FunctionNode,
    bound_names,
    first_name,
    local_names,
    names_in,
    parameter_nodes,
    walk,
)

_MUTATORS = MUTATORS | {"put"}


class Companions(NamedTuple):
    helpers: list[ast.stmt]
    """They go inside the function, where they cannot clash with the module's names."""
    state: list[ast.stmt]
    """What must outlive a call, with all that it is made from."""
    attributes: list[ast.Assign]
    """State that the reply keeps on the function itself."""


def companions_of(found: Found, module: Module, function: Function) -> Companions:
    own_names = {function.name, found.function.name}
    available: list[ast.stmt] = [
        statement
        for statement in found.code.statements
        if isinstance(statement, DefinitionNode | ast.Assign | ast.AnnAssign)
        and found.function not in ast.walk(statement)
        and not bound_names(statement) & own_names
        and not is_a_copy(statement, module)
    ]
    attributes = [
        it
        for it in available
        if isinstance(it, ast.Assign)
        and isinstance(it.targets[0], ast.Attribute)
        and first_name(it.targets[0]) in own_names
    ]
    free = names_in(*found.function.body) - local_names(found.function)
    needed = _closure(free | _declared_global(found.function) | names_in(*attributes), available)
    variables = bound_names(*(it for it in needed if not isinstance(it, DefinitionNode)))
    state = _closure(variables & _changed(found.function, *needed), needed)
    return Companions([it for it in needed if it not in state], state, attributes)


def is_a_copy(statement: ast.stmt, module: Module) -> bool:
    """Whether a reply's definition stands for one of the module's, and is no mere namesake."""
    existing = (it[-1] for name in bound_names(statement) if (it := module.bindings.get(name)))
    return any(_stands_for(statement, other) for other in existing)


def _stands_for(theirs: ast.stmt, ours: ast.stmt) -> bool:
    if isinstance(theirs, FunctionNode) and is_empty(theirs):
        return True
    if isinstance(theirs, FunctionNode) and isinstance(ours, FunctionNode):
        given, spec = len(parameter_nodes(theirs)), ours.args
        required = len(spec.posonlyargs) + len(spec.args) - len(spec.defaults)
        fits = required <= given and (given <= len(parameter_nodes(ours)) or bool(spec.vararg))
        return fits and not is_empty(ours)
    if isinstance(ours, ast.Import | ast.ImportFrom):
        is_standard = imports_in(ours)[0].module.partition(".")[0] in sys.stdlib_module_names
        return isinstance(ours, ast.ImportFrom) and not is_standard
    if isinstance(ours, DefinitionNode):
        return isinstance(theirs, ast.ClassDef) and isinstance(ours, ast.ClassDef)
    return not isinstance(theirs, FunctionNode)


def _closure(names: set[str], available: list[ast.stmt]) -> list[ast.stmt]:
    needed, chosen = set(names), list[ast.stmt]()
    while more := [it for it in available if it not in chosen and bound_names(it) & needed]:
        chosen += more
        needed |= names_in(*more)
    return [it for it in available if it in chosen]


def _declared_global(*nodes: ast.AST) -> set[str]:
    return {name for it in walk(*nodes) if isinstance(it, ast.Global) for name in it.names}


def _changed(*nodes: ast.AST) -> set[str]:
    names = _declared_global(*nodes)
    for node in walk(*nodes):
        match node:
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                names.add(first_name(node))
            case ast.Call(func=ast.Attribute(value=owner, attr=method)) if method in _MUTATORS:
                names.add(first_name(owner))
            case ast.Call(func=ast.Name(id="next"), args=[ast.Name(id=name), *_]):
                names.add(name)
    return names
