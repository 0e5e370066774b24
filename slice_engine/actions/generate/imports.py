"""Decide which imports a candidate needs, and whether each may go to the top of the module."""

import ast
import builtins
import importlib
import sys
from collections.abc import Iterator

from slice_engine.syntax.function import Function
from slice_engine.syntax.imports import Import, Namespace, imports_in
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import bound_names, local_names, names_in

# Where a name that the reply uses without importing it is looked for.
_USUAL_MODULES = ("collections", "itertools", "functools", "math", "heapq", "bisect", "typing")


def place_imports(
    body: ast.Module, reply: list[ast.stmt], module: Module, function: Function
) -> tuple[list[Import], list[Import]]:
    """Return the imports for the module, and those that must stay within the function."""
    names = Namespace(module, function)
    names.locals = {*function.signature.names, *bound_names(*body.body)}
    stated = [item for statement in reply for item in imports_in(statement)]
    stated = [item for item in stated if not _is_defined_here(item, module)]
    inner = []
    for name in sorted(names_in(body) - names.locals):
        wanted = [item for item in stated if item.binding == name]
        if not wanted and not _is_defined(name, body, module, function):
            wanted = list(_forgotten(name, body))[:1]
        for item in wanted:
            if names.has(item) or (names.can_add(item) and _is_harmless(item, module)):
                names.add(item)
            else:
                inner.append(item)
    return names.imports, inner


def _is_defined_here(item: Import, module: Module) -> bool:
    """A model that was shown a definition may import it from a module of its own invention."""
    is_standard = item.module.partition(".")[0] in sys.stdlib_module_names
    return bool(item.name) and not is_standard and item.binding in module.bindings


def _is_harmless(item: Import, module: Module) -> bool:
    """At the top, an import could hide a name from other functions, or start a circle."""
    used = {other.module for _, statement in module.statements for other in imports_in(statement)}
    is_available = item.module.partition(".")[0] in sys.stdlib_module_names or item.module in used
    return is_available and not hasattr(builtins, item.binding) and "*" not in module.bindings


def _is_defined(name: str, body: ast.Module, module: Module, function: Function) -> bool:
    known = {*module.bindings, *dir(builtins), function.signature.receiver}
    for node in (*function.parents, *ast.walk(body)):
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                known |= local_names(node)
            case ast.arg(arg=variable) | ast.Name(id=variable, ctx=ast.Store()):
                known.add(variable)
    return name in known


def _forgotten(name: str, body: ast.Module) -> Iterator[Import]:
    owners = names_in(*(node.value for node in ast.walk(body) if isinstance(node, ast.Attribute)))
    if name in owners and name in sys.stdlib_module_names:
        yield Import(name)
    for home in map(importlib.import_module, _USUAL_MODULES) if len(name) > 1 else ():
        if name in getattr(home, "__all__", dir(home)):
            yield Import(home.__name__, name)
