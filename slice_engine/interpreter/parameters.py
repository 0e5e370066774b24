"""Give each parameter its value: an argument or a default."""

import ast
from collections.abc import Callable

from slice_engine.interpreter.machine import Machine
from slice_engine.interpreter.values import Arguments, Closure, Unknown, Value
from slice_engine.syntax.binding import ParameterList, match_arguments, parameters_in

DATACLASS = "__dataclass_fields__"


def bind(
    machine: Machine,
    parameters: ParameterList,
    arguments: Arguments,
    default: Callable[[str], Value],
) -> dict[str, Value] | None:
    """Return the value of each parameter, or None if the arguments do not fit."""
    names, is_open = parameters.positional, arguments.is_open
    matched = match_arguments(parameters, arguments.positional, arguments.keywords)
    if not matched or (matched[1] and not parameters.gathering):
        return None
    (bound, extras), surplus = matched, arguments.positional[len(names) :]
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


def default_of(machine: Machine, function: Closure, name: str) -> Value:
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

    return machine.cached_value((function.frame, node), work_out)
