"""Sort out what a reply defines beside its function: copies, helpers and state."""

import ast
import sys
from typing import NamedTuple

from slice_engine.actions.generate.reply import FoundFunction, is_empty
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
    """Variables that must outlive a call, such as a memo, and the definitions that they use."""
    attributes: list[ast.Assign]
    """State that the reply keeps on the function itself."""


def companions_of(found: FoundFunction, module: Module, function: Function) -> Companions:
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
        statement
        for statement in available
        if isinstance(statement, ast.Assign)
        and isinstance(statement.targets[0], ast.Attribute)
        and first_name(statement.targets[0]) in own_names
    ]
    free = names_in(*found.function.body) - local_names(found.function)
    needed = _closure(free | _declared_global(found.function) | names_in(*attributes), available)
    variables = bound_names(*(node for node in needed if not isinstance(node, DefinitionNode)))
    state = _closure(variables & _changed(found.function, *needed), needed)
    return Companions([node for node in needed if node not in state], state, attributes)


def is_a_copy(statement: ast.stmt, module: Module) -> bool:
    """Whether a reply's definition stands for one of the module's, and does not just share its name."""
    names = bound_names(statement) & module.bindings.keys()
    return any(_stands_for(statement, module.bindings[name][-1]) for name in names)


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
    """Return the statements that bind the names, and in turn the names that those use."""
    chosen = [statement for statement in available if bound_names(statement) & names]
    used = names_in(*chosen)
    return chosen if used <= names else _closure(names | used, available)


def _declared_global(*nodes: ast.AST) -> set[str]:
    return {name for node in walk(*nodes) if isinstance(node, ast.Global) for name in node.names}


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
