"""The checks that a library makes for a function: its declarations, and a class's validators."""

import ast
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from slice_engine.interpreter.branches import evaluate_test
from slice_engine.interpreter.machine import Frame, Machine
from slice_engine.interpreter.values import SourceNode, Unknown, Value
from slice_engine.readers.annotations import Declaration, read_annotation
from slice_engine.syntax.constructor import Constructor
from slice_engine.syntax.nodes import (
    FunctionNode,
    dotted_name,
    last_name,
    literal_value,
    methods_of,
    parse_expression,
    walk,
)
from slice_engine.workspace.file import Routine

_DEEPEST_ALIAS = 4


class Declared(NamedTuple):
    test: Value
    """What a valid call makes true."""
    place: SourceNode
    is_enforced: bool
    message: ast.expr | None


def declared_tests(
    machine: Machine, routine: Routine, scope: Frame, bound: Mapping[str, Value]
) -> Iterator[Declared]:
    for declaration in routine.contract.declarations:
        values = {
            name: bound.get(parameter, Unknown()) for name, parameter in declaration.names.items()
        }
        place = SourceNode(routine.part, declaration.node)
        for test in _tests(machine, declaration, place.node, scope, values):
            yield Declared(test, place, declaration.is_enforced, declaration.message)


def _tests(
    machine: Machine,
    declaration: Declaration,
    place: ast.AST,
    scope: Frame,
    values: dict[str, Value],
    depth: int = 0,
) -> Iterator[Value]:
    """Yield a declaration's test, or those of the alias that it names. A class gives none."""
    if alias := declaration.alias:
        match machine.evaluate(alias.name, scope):
            case Unknown("alias", (home, node)) if depth < _DEEPEST_ALIAS:
                [name] = values
                for inner in read_annotation(node, name, None, alias.replaced, alias.is_optional):
                    yield from _tests(machine, inner, node, Frame(home), values, depth + 1)
    elif test := parse_expression(declaration.test):
        for node in walk(test):
            ast.copy_location(node, place)
        frame = machine.heap.made(Frame(scope.part, scope))
        frame.entries = dict(values)
        yield evaluate_test(machine, test, frame)
    else:
        yield Unknown("call", tuple(values.values()))


def validators_of(
    constructor: Constructor, bound: Mapping[str, Value]
) -> Iterator[tuple[FunctionNode, dict[str, Value]]]:
    """Yield each method that a generated constructor runs, with its arguments after the first."""
    fields = {
        field.attribute: bound.get(field.parameter.name, Unknown()) for field in constructor.fields
    }
    for method in methods_of(constructor.owner).values():
        names = [node.arg for node in method.args.args[1:]]
        unknown: dict[str, Value] = {name: Unknown() for name in names}
        for decorator in method.decorator_list:
            owner, _, kind = dotted_name(decorator).rpartition(".")
            if kind == "validator" and owner in fields and names:
                yield method, unknown | {names[-1]: fields[owner]}
            elif last_name(decorator) in ("model_validator", "root_validator"):
                yield method, dict.fromkeys(names, Unknown("call", tuple(fields.values())))
            elif kind.endswith("validator") and isinstance(decorator, ast.Call) and names:
                named = [literal_value(argument) for argument in decorator.args]
                for attribute in (name for name in fields if name in named or "*" in named):
                    yield method, unknown | {names[0]: fields[attribute]}
    if hook := constructor.post_init:
        only = [fields[field.attribute] for field in constructor.fields if field.is_init_only]
        unknown = {node.arg: Unknown() for node in hook.args.args[1:]}
        yield hook, unknown | dict(zip(unknown, only, strict=False))
