"""What an annotation says of a value that is not otherwise known."""

import ast

from slice_engine.interpreter.classes import is_enum
from slice_engine.interpreter.machine import Exhausted, Frame, Machine
from slice_engine.interpreter.values import (
    Class,
    Instance,
    Raised,
    Unknown,
    Value,
    operator_of,
)
from slice_engine.syntax.nodes import (
    FunctionNode,
    defaults_of,
    last_name,
    parameter_nodes,
    parse_expression,
)

_TRANSPARENT = frozenset("Optional Annotated Final ClassVar".split())


def annotated(machine: Machine, annotation: ast.expr | None, frame: Frame) -> Value:
    """Return an instance of the project's or a library's class, or else an unknown value.

    Python checks no annotation, so one that names a built-in class proves nothing.
    """
    match annotation:
        case ast.Constant(str(text)):
            return annotated(machine, parse_expression(text), frame)
        case ast.BinOp(one, ast.BitOr(), ast.Constant(None)) | ast.BinOp(
            ast.Constant(None), _, one
        ):
            # A call of a method on it shows that it is not None.
            return optional(annotated(machine, one, frame))
        case ast.Subscript(generic, inner) if last_name(generic) in _TRANSPARENT:
            first = inner.elts[0] if isinstance(inner, ast.Tuple) else inner
            value = annotated(machine, first, frame)
            return optional(value) if last_name(generic) == "Optional" else value
        case ast.Subscript(generic, inner) if last_name(generic).lower() == "type":
            instance = annotated(machine, inner, frame)
            return Unknown("subclass", (instance.cls,)) if type(instance) is Instance else Unknown()
        case ast.Subscript(generic, ast.Tuple(items)) if last_name(generic).lower() == "tuple":
            values = tuple(annotated(machine, item, frame) for item in items)
            is_fixed = not isinstance(items[-1], ast.Constant | ast.Starred) if items else False
            return values if is_fixed and Instance in map(type, values) else Unknown()
        case ast.Subscript(generic):
            return annotated(machine, generic, frame)
        case ast.Name() | ast.Attribute():
            try:
                cls = machine.evaluate(annotation, frame)
            except (Raised, Exhausted):
                return Unknown()
            if type(cls) is Class and not is_enum(cls):
                return machine.heap.made(Instance(0, cls, is_exact=False))
    return Unknown()


def optional(value: Value) -> Unknown:
    return Unknown("optional", (value,)) if type(value) is Instance else Unknown()


def unless_none(value: Value) -> Value:
    """Return what a value is where it is used in a way that None does not allow."""
    return value.operands[0] if operator_of(value) == "optional" else value


def yielded(machine: Machine, annotation: ast.expr | None, frame: Frame) -> Value:
    """Return an item of `Iterator[Item]` or its like."""
    if not isinstance(annotation, ast.Subscript):
        return Unknown()
    inner = annotation.slice
    return annotated(machine, inner.elts[0] if isinstance(inner, ast.Tuple) else inner, frame)


def declared_parameters(
    machine: Machine, node: FunctionNode | ast.Lambda, around: Frame
) -> dict[str, Value]:
    """Return what is known of a function's parameters, whoever calls it."""
    spec, defaults = node.args, defaults_of(node)
    values: dict[str, Value] = {}
    for parameter in parameter_nodes(node):
        is_gathered = parameter is spec.vararg or parameter is spec.kwarg
        value = Unknown() if is_gathered else annotated(machine, parameter.annotation, around)
        if type(value) is Unknown and not value.operator:
            default = defaults.get(parameter.arg)
            is_literal = isinstance(getattr(default, "operand", default), ast.Constant)
            given = (machine.evaluate(default, around),) if default and is_literal else ()
            value = Unknown("parameter", (parameter.arg, *given))
        values[parameter.arg] = value
    return values
