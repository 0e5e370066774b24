"""Call a function whose decorators cannot be followed to it."""

import ast
import re

from slice_engine.interpreter.machine import Machine
from slice_engine.interpreter.values import Arguments, Decorated, Unknown, Value
from slice_engine.syntax.binding import parameters_in
from slice_engine.syntax.nodes import FunctionNode, docstring_of, per_node, walk


def call_decorated(machine: Machine, callee: Decorated, arguments: Arguments) -> Value:
    """Where the way through the decorators is lost, a docstring may vouch for the parameters."""
    function, start = callee.function, machine.heap.mark
    machine.entered.discard(function.node)
    result = machine.call(callee.outer, arguments)
    if function.node in machine.entered or not machine.follows(function, arguments):
        return result
    assert isinstance(function.node, FunctionNode)
    if not _lists_parameters(function.node):
        return result
    machine.heap.restore(start)
    parameters, converted = parameters_in(function.node), _named_by_decorators(function.node)
    names = parameters.positional

    def passed(value: Value, *marks: object) -> Value:
        return machine.escaping(value) if converted.intersection(marks) else value

    index_of = {name: index for index, name in enumerate(names)}
    positional = (
        passed(value, index, *names[index : index + 1])
        for index, value in enumerate(arguments.positional)
    )
    keywords = {
        name: passed(value, name, index_of.get(name)) for name, value in arguments.keywords.items()
    }
    given = {*names[: len(arguments.positional)], *keywords}
    for name in parameters.keywords.keys() - given:
        # A default of None is often one that a decorator fills in.
        is_blank = getattr(parameters.defaults.get(name), "value", ...) is None
        if is_blank or converted & {name, index_of.get(name, name)}:
            keywords[name] = Unknown()
    machine.possible_raises += 1
    return machine.call(function, Arguments(tuple(positional), keywords, arguments.is_open))


@per_node
def _lists_parameters(node: FunctionNode) -> bool:
    entries = re.findall(r"(?m)^\s*(?::param (?:\S+ )?)?(\w+(?:, \w+)*) ?[:(]", docstring_of(node))
    listed = {name for entry in entries for name in entry.split(", ")}
    parameters = parameters_in(node)
    names = [name for name in parameters.positional if name not in ("self", "cls")] or [
        *parameters.keywords
    ]
    return bool(names) and all(
        name in listed for name in names if name not in parameters.defaults or name == names[0]
    )


@per_node
def _named_by_decorators(node: FunctionNode) -> frozenset[object]:
    """A decorator that is told of a parameter, by name or by position, is likely to convert it."""
    calls = [decorator for decorator in node.decorator_list if isinstance(decorator, ast.Call)]
    parts = walk(*(argument for decorator in calls for argument in decorator.args))
    return frozenset(
        part.value
        for part in parts
        if isinstance(part, ast.Constant) and type(part.value) in (int, str)
    )
