"""Execute `def` and `class`, with their decorators."""

import ast

from slice_engine.interpreter import classes
from slice_engine.interpreter.builtins.standard import MODEL
from slice_engine.interpreter.expressions import evaluate, function_from
from slice_engine.interpreter.machine import Exhausted, Frame, Machine
from slice_engine.interpreter.syntax import members_of
from slice_engine.interpreter.targets import set_name
from slice_engine.interpreter.values import (
    Class,
    Closure,
    Decorated,
    Descriptor,
    External,
    Raised,
    Unknown,
    Value,
)
from slice_engine.syntax.nodes import DefinitionNode, FunctionNode


def define_function(machine: Machine, node: FunctionNode, frame: Frame) -> bool:
    function = function_from(machine, node, frame)
    value = _decorated(machine, node, function, frame)
    if type(value) is Descriptor:
        is_getter = value.setter is None
        inner = value.getter if is_getter else value.setter
        inner = inner if inner is function else Decorated(inner, function)
        value = Descriptor(value.kind, *((inner,) if is_getter else (value.getter, inner)))
    elif value is not function:
        value = Decorated(value, function)
    set_name(machine, frame, node.name, value)
    return True


def define_class(machine: Machine, node: ast.ClassDef, frame: Frame) -> bool:
    body = machine.heap.made(Frame(frame.part, frame, f"{frame.prefix}{node.name}."))
    cls = body.owner = machine.heap.made(Class(0, node.name, node, body))
    body.is_class = True
    bases = [_base(machine, base, frame) for base in node.bases]
    named = [
        evaluate(machine, keyword.value, frame)
        for keyword in node.keywords
        if keyword.arg == "metaclass"
    ]
    classes.set_bases(cls, bases, named)
    file = frame.part.file
    if file.mentions("register") and f"{node.name}.register" in file.text:
        cls.registered = _registered_with(machine, node.name, frame)
    if frame.position and not machine.watches(frame):
        cls.lazy = members_of(node)
    else:
        machine.stack.append(body)
        try:
            machine.execute(node.body, body)
        finally:
            machine.stack.pop()
        cls.entries.update(body.entries)
    set_name(machine, frame, node.name, _decorated(machine, node, cls, frame))
    return True


def _registered_with(machine: Machine, name: str, frame: Frame) -> list[Value]:
    found = []
    for statement in frame.part.statements:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), "register"), [cls])) if (
                owner == name
            ):
                found.append(evaluate(machine, cls, frame))
    is_whole = frame.part.file.text.count(f"{name}.register(") == len(found)
    return found if is_whole else [Unknown()]


def _base(machine: Machine, node: ast.expr, frame: Frame) -> Value:
    base = evaluate(machine, node, frame)
    return base if isinstance(base, type | Class | External) or base is MODEL else Unknown()


def _decorated(
    machine: Machine, node: DefinitionNode, value: Closure | Class, frame: Frame
) -> Value:
    result: Value = value
    for expression in reversed(node.decorator_list):
        decorator = evaluate(machine, expression, frame)
        if machine.watches(frame):
            continue  # Decorators are applied when the function is looked up as a global.
        try:
            made = machine.call_with(decorator, result)
        except (Raised, Exhausted):
            made = Unknown()
            machine.steps_left = max(machine.steps_left, 100)
        result = made
    is_skipped = bool(node.decorator_list) and machine.watches(frame)
    return machine.escaping(value) if is_skipped else result
