"""Whether a function's calls to itself keep its own contract. If not, a guard would break it."""

import ast
from collections.abc import Iterator, Sequence
from itertools import islice, product

from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import holds
from slice_engine.contract.expressions import fold
from slice_engine.contract.facts import Facts, Shape
from slice_engine.contract.samples import numbers_around
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import (
    UNKNOWN,
    FunctionNode,
    bound_names,
    children,
    last_name,
    names_in,
    per_node,
)

_Path = tuple[tuple[ast.expr, bool], ...]
"""The tests on the way to a call, each with the way it must come out."""

_MOST_TRIALS = 2000
_CONTAINERS: dict[Shape, list[object]] = {
    Shape.TEXT: ["", "a", "1", "ab", "aa", "12", "aba", "abcd"],
    Shape.ITEMS: [[], [1], [2, 1], [1, 2], [1, 2, 3], ["a"], ["a", "b"], [[1], [2]], [(1, 2)]],
}


def self_calls(module: Module, function: Function) -> list[tuple[ast.Call, _Path]]:
    namesakes = _calls_to_own_name(function.node)
    return [pair for pair in namesakes if module.callee(pair[0], function) is function]


@per_node
def _calls_to_own_name(node: FunctionNode) -> list[tuple[ast.Call, _Path]]:
    return [(call, path) for call, path in _calls(node.body, ()) if last_name(call) == node.name]


def may_break(
    condition: Condition,
    contract: Sequence[Condition],
    facts: Facts,
    module: Module,
    function: Function,
) -> bool:
    """Try small valid inputs. An argument that cannot be worked out is taken to break it."""
    for call, path in self_calls(module, function):
        rebound = bound_names(*function.node.body)
        bound = function.signature.bind(call)
        if bound is None:
            return True
        passed = {name: bound[name] for name in condition.parameters if name in bound}
        if names_in(*passed.values()) & rebound:
            return True
        if all(isinstance(node, ast.Name) and node.id == name for name, node in passed.items()):
            continue
        tests = [(test, way) for test, way in path if not names_in(test) & rebound]
        used = names_in(*passed.values(), *(test for test, _ in tests)) | set(passed)
        reaching = [
            values
            for values in _inputs([name for name in facts.names if name in used], contract, facts)
            if all(
                (result := fold(test, values)) is UNKNOWN or bool(result) == way
                for test, way in tests
            )
        ]
        for values in reaching:
            arguments = {name: fold(node, values) for name, node in passed.items()}
            if UNKNOWN in arguments.values() or not holds(condition, arguments):
                return True
        if not reaching:
            return True
    return False


def _inputs(
    names: list[str], contract: Sequence[Condition], facts: Facts
) -> Iterator[dict[str, object]]:
    numbers: list[object] = [
        n for n in numbers_around(c.predicate for c in contract) if n == int(n)
    ]
    numbers = list(dict.fromkeys([*numbers, 3, 4, 5, 9, 10, 11]))
    pools = [
        [
            value
            for value in _CONTAINERS.get(facts[name].shape, numbers)
            if _is_valid({name: value}, contract)
        ]
        for name in names
    ]
    trials = (
        dict(zip(names, values, strict=True)) for values in islice(product(*pools), _MOST_TRIALS)
    )
    return (values for values in trials if _is_valid(values, contract))


def _is_valid(values: dict[str, object], contract: Sequence[Condition]) -> bool:
    return all(holds(condition, values) is not False for condition in contract)


def _calls(nodes: Sequence[ast.AST], path: _Path) -> Iterator[tuple[ast.Call, _Path]]:
    for node in nodes:
        match node:
            case ast.If(test=test, body=body, orelse=orelse):
                yield from _calls([test], path)
                yield from _calls(body, (*path, (test, True)))
                yield from _calls(orelse, (*path, (test, False)))
                branch: ast.stmt | None = node
                while isinstance(branch, ast.If) and isinstance(
                    branch.body[-1], ast.Return | ast.Raise
                ):
                    path = (*path, (branch.test, False))
                    branch = branch.orelse[0] if len(branch.orelse) == 1 else None
            case ast.IfExp(test=test, body=if_true, orelse=if_false):
                yield from _calls([test], path)
                yield from _calls([if_true], (*path, (test, True)))
                yield from _calls([if_false], (*path, (test, False)))
            case _:
                if isinstance(node, ast.Call):
                    yield node, path
                yield from _calls(children(node), path)
