"""Tell from a decorator's code whether the function that it wraps gets its calls unchanged."""

import ast

from slice_engine.flow.outline import Wrapping
from slice_engine.flow.scope import statements_within
from slice_engine.syntax.nodes import FunctionNode, last_name, parameter_nodes, walk, walk_scope

_PASSING_THROUGH = frozenset({"cast", "update_wrapper", "wraps"})


def wrapping_of(node: FunctionNode, has_receiver: bool) -> Wrapping:
    statements = statements_within(node.body)
    results = [_unwrapped(it.value) for it in statements if isinstance(it, ast.Return)]
    if not results or None in results:
        return Wrapping.UNKNOWN
    inner = [it for it in statements if isinstance(it, FunctionNode)]
    returned = [it for it in inner if it.name in results]
    first = [it.arg for it in parameter_nodes(node)[has_receiver:][:1]]
    if not {*results} <= {*first, *(it.name for it in returned)}:
        return Wrapping.UNKNOWN
    calls = [it for it in walk(*inner) if isinstance(it, ast.Call) and _is_name(it.func, *first)]
    if first and (calls or not returned):
        is_faithful = all(_passes_on(wrapper, first[0]) for wrapper in returned)
        is_replaced = any(_is_name(it, *first) and _is_stored(it) for it in walk_scope(*node.body))
        return Wrapping.KEEPS if is_faithful and not is_replaced else Wrapping.ALTERS
    made = {wrapping_of(it, has_receiver=False) for it in returned}
    if made == {Wrapping.KEEPS}:
        return Wrapping.MAKES_KEEPER
    return Wrapping.ALTERS if Wrapping.ALTERS in made else Wrapping.UNKNOWN


def _unwrapped(result: ast.expr | None) -> str | None:
    """Return the name that is returned, through `cast(F, wrapper)` and its like."""
    if isinstance(result, ast.Call) and last_name(result) in _PASSING_THROUGH and result.args:
        return _unwrapped(result.args[-1 if last_name(result) == "cast" else 0])
    return result.id if isinstance(result, ast.Name) else None


def _passes_on(wrapper: FunctionNode, wrapped: str) -> bool:
    """Whether it calls the function with just what it was given, and changes none of that."""
    spec, nodes = wrapper.args, walk(*wrapper.body)
    calls = [it for it in nodes if isinstance(it, ast.Call) and _is_name(it.func, wrapped)]
    wanted = [it.arg for it in (*spec.posonlyargs, *spec.args)]
    wanted += [f"*{spec.vararg.arg}"] if spec.vararg else []
    wanted += [f"**{spec.kwarg.arg}"] if spec.kwarg else []
    own = [it.arg for it in parameter_nodes(wrapper)]
    return (
        bool(calls)
        and not (spec.kwonlyargs or spec.defaults)
        and all(list(map(ast.unparse, [*it.args, *it.keywords])) == wanted for it in calls)
        and not any(_changes(node, own, spec.kwarg.arg if spec.kwarg else None) for node in nodes)
    )


def _changes(node: ast.AST, names: list[str], keywords: str | None) -> bool:
    match node:
        case ast.Subscript(value=owner):
            return _is_stored(node) and _is_name(owner, *names)
        case ast.Attribute(value=owner, attr="pop" | "update" | "setdefault" | "clear"):
            return _is_name(owner, keywords)
    return _is_name(node, *names) and _is_stored(node)


def _is_name(node: ast.AST, *names: str | None) -> bool:
    return isinstance(node, ast.Name) and node.id in names


def _is_stored(node: ast.AST) -> bool:
    return not isinstance(getattr(node, "ctx", None), ast.Load)
