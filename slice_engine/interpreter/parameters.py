"""Match a call's arguments to its callee's parameters."""

import ast
from collections.abc import Callable, Sequence
from typing import NamedTuple

from slice_engine.interpreter.machine import Machine
from slice_engine.interpreter.values import Arguments, Function, Unknown, Value
from slice_engine.syntax.nodes import FunctionNode, defaults_of, per_node

DATACLASS = "__dataclass_fields__"


class Parameters(NamedTuple):
    positional: Sequence[str]
    keywords: dict[str, str]
    """The parameter that each keyword names."""
    defaults: dict[str, object]
    variadic: str | None = None
    gathering: str | None = None


@per_node
def parameters_in(function: FunctionNode | ast.Lambda) -> Parameters:
    spec = function.args
    positional = [node.arg for node in (*spec.posonlyargs, *spec.args)]
    named = [node.arg for node in (*spec.args, *spec.kwonlyargs)]
    defaults: dict[str, object] = {**defaults_of(function)}
    variadic, gathering = (node.arg if node else None for node in (spec.vararg, spec.kwarg))
    return Parameters(
        positional, dict(zip(named, named, strict=True)), defaults, variadic, gathering
    )


def bind(
    machine: Machine, parameters: Parameters, arguments: Arguments, default: Callable[[str], Value]
) -> dict[str, Value] | None:
    """Return the value of each parameter, or None if the arguments do not fit."""
    names, is_open = parameters.positional, arguments.is_open
    bound = dict(zip(names, arguments.positional, strict=False))
    surplus, extras = arguments.positional[len(names) :], {}
    for keyword, value in arguments.keywords.items():
        if (name := parameters.keywords.get(keyword)) is None:
            extras[keyword] = value
        elif name in bound:
            return None
        else:
            bound[name] = value
    if (surplus and not parameters.variadic) or (extras and not parameters.gathering):
        return None
    for name in (*names[len(arguments.positional) :], *parameters.keywords.values()):
        if name not in bound:
            if not (is_open or name in parameters.defaults):
                return None
            bound[name] = Unknown() if is_open else default(name)
    if is_open:
        machine.heap.escape(surplus, extras)
    if parameters.variadic:
        bound[parameters.variadic] = Unknown(type=tuple) if is_open else surplus
    if parameters.gathering:
        bound[parameters.gathering] = machine.heap.container(dict, None if is_open else extras)
    return bound


def default_of(machine: Machine, function: Function, name: str) -> Value:
    node = parameters_in(function.node).defaults[name]
    assert isinstance(node, ast.expr)
    if node in function.defaults:
        return function.defaults[node]
    if isinstance(node, ast.Constant):
        return node.value

    def work_out(machine: Machine) -> Value:
        value = machine.evaluate(node, function.frame)
        machine.heap.escape(value)  # All calls share it.
        return value

    return machine.lasting((function.frame, node), work_out)
