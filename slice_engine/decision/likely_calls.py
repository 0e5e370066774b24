"""The values that a call may be given by way of a loop, a constant or a parametrised test.

Branches are not followed, so this is evidence enough to hold a guard back, and not to warn.
"""

import ast
from collections.abc import Iterator, Mapping
from itertools import islice, product

from slice_engine.contract.expressions import fold
from slice_engine.syntax.calls import CallSite
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import (
    UNKNOWN,
    FunctionNode,
    children,
    last_name,
    literal_value,
    local_names,
    names_in,
    parse_expression,
    walk,
    walk_scope,
)

_MOST_VALUES = 32
_MOST_CALLS = 256
_Source = tuple[ast.expr, list[ast.expr]]
"""What is assigned to, and each thing that it is given."""


def likely_arguments(
    module: Module, site: CallSite, bound: Mapping[str, ast.expr]
) -> Iterator[dict[str, object]]:
    """Yield the known arguments of each call that the site may make."""
    wanted = names_in(*bound.values())
    choices = []
    for target, given in _sources(module, site, set(wanted)) if wanted else ():
        if names := names_in(target) & wanted:
            wanted -= names
            values = (_unpacked(target, it) for it in given[:_MOST_VALUES])
            choices.append([{n: v for n, v in it.items() if n in names} for it in values] or [{}])
    for choice in islice(product(*choices), _MOST_CALLS):
        known = {name: value for part in choice for name, value in part.items()}
        arguments = {name: _value(node, known) for name, node in bound.items()}
        yield {name: value for name, value in arguments.items() if value is not UNKNOWN}


def _sources(module: Module, site: CallSite, names: set[str]) -> Iterator[_Source]:
    """Yield what binds names around a call, from the inside out."""
    caller = module.innermost(site.span.start)
    block = module.block_at(site.span.start)
    assert block
    for node in reversed(_path_to(site.node, [caller.node] if caller else block.code.statements)):
        loops = getattr(node, "generators", [node] * isinstance(node, ast.For))
        yield from ((loop.target, _items(loop.iter, module)) for loop in loops)
    if caller:
        yield from _parametrised(caller.node, module)
        yield from _assigned_once(caller.node.body)
        names -= local_names(caller.node)
    yield from _assigned_once([it for name in names for it in module.bindings.get(name, ())])


def _path_to(call: ast.Call, roots: list[ast.stmt]) -> list[ast.AST]:
    def holds(node: ast.AST) -> bool:
        return any(part is call for part in walk(node))

    path: list[ast.AST] = []
    while node := next(filter(holds, children(path[-1]) if path else roots), None):
        path.append(node)
    return path


def _parametrised(test: FunctionNode, module: Module) -> Iterator[_Source]:
    for decorator in test.decorator_list:
        match decorator:
            case ast.Call(args=[names, rows, *_]) if last_name(decorator) == "parametrize":
                listed = literal_value(names)
                code = ", ".join(map(str, listed)) if isinstance(listed, list | tuple) else listed
                if target := parse_expression(str(code)):
                    yield target, _items(rows, module)


def _assigned_once(statements: list[ast.stmt]) -> Iterator[_Source]:
    """A name that is assigned twice may hold a mere placeholder at first."""
    nodes = list(walk_scope(*dict.fromkeys(statements)))
    stored = [it.id for it in nodes if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)]
    for node in nodes:
        match node:
            case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target, _, value):
                # An empty list is there to be filled.
                is_filled_later = literal_value(value) in ([], {})
                is_alone = all(stored.count(name) == 1 for name in names_in(target))
                if value and is_alone and not is_filled_later:
                    yield target, [value]


def _items(iterable: ast.expr, module: Module) -> list[ast.expr]:
    match iterable:
        case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
            return items
        case ast.Call(func=ast.Name(id="range"), args=limits) if limits:
            return [ast.Constant(number) for number in _ends_of_range(limits)]
        case ast.Name(id=name):
            tables = _assigned_once(module.bindings.get(name, []))
            return [it for _, [table] in tables for it in getattr(table, "elts", ())]
    return []


def _ends_of_range(limits: list[ast.expr]) -> list[int]:
    values = [0] * (len(limits) == 1) + [fold(limit, {}) for limit in limits[:3]]
    known = [value for value in values if isinstance(value, int)]
    if len(known) == len(values) and known[2:] != [0]:
        numbers = range(*known)
        return [*numbers[: _MOST_VALUES // 2], *numbers[-1:]]
    return known[:1] if isinstance(values[0], int) else []


def _unpacked(target: ast.expr, given: ast.expr) -> dict[str, object]:
    match target, given:
        case ast.Name(id=name), _:
            return {name: value} if (value := _value(given, {})) is not UNKNOWN else {}
        case (ast.Tuple(parts) | ast.List(parts), ast.Tuple(items) | ast.List(items)):
            pairs = zip(parts, items, strict=True) if len(parts) == len(items) else ()
            return {name: it for pair in pairs for name, it in _unpacked(*pair).items()}
    return {}


def _value(node: ast.expr, known: Mapping[str, object]) -> object:
    value = literal_value(node)
    return fold(node, known) if value is UNKNOWN else value
