"""Apply operators and tests to values."""

import ast
from collections.abc import Sequence

from slice_engine.interpreter import classes
from slice_engine.interpreter.builtins import arrays
from slice_engine.interpreter.facts import TESTS, truth
from slice_engine.interpreter.folding import calculate, fold, items_of
from slice_engine.interpreter.machine import Machine
from slice_engine.interpreter.values import (
    Arguments,
    Array,
    Class,
    Instance,
    Undecided,
    Unknown,
    Value,
    is_same,
    operator_of,
)


def decide(machine: Machine, value: Value) -> bool | None:
    """Return a value's truth, if it is known."""
    if value is True or value is False:
        return value
    if type(value) is Instance and value.is_exact:
        for name in ("__bool__", "__len__"):
            if (method := special_method(machine, value, name)) is not None:
                return truth(machine.heap, machine.call_with(method))
    return truth(machine.heap, value)


def special_method(machine: Machine, owner: Value, name: str) -> Value:
    """Return an instance's method such as `__len__`, bound, if its class has one in Python."""
    if operator_of(owner) == "optional":
        owner = owner.operands[0]
    if type(owner) is Instance and type(classes.defining_class(owner.cls, name)) is Class:
        return machine.attribute(owner, name)
    return None


def operate(machine: Machine, kind: type[ast.AST], *operands: Value) -> Value:
    left, right = operands[0], operands[-1]
    try:
        if type(left) is Array or type(right) is Array:
            return arrays.calculate(machine, kind, *operands)
        if kind is ast.BitOr and _are_classes(operands):
            # A union becomes a tuple, as `isinstance` takes it.
            return tuple(type(None) if operand is None else operand for operand in operands)
        return calculate(machine, kind, *operands)
    except Undecided:
        pass
    is_text = kind in (ast.Add, ast.Mod) and classes.class_of(left) is str
    is_text = is_text and (kind is ast.Mod or classes.class_of(right) is str)
    if not is_text:
        machine.heap.escape_items(*operands)
    return machine.unknown(kind.__name__, *operands, type=str if is_text else None)


def _are_classes(operands: Sequence[Value]) -> bool:
    kinds = [
        isinstance(operand, type | Class | None)
        for operand in operands
        if type(operand) is not tuple
    ]
    return bool(kinds) and all(kinds)


def compare(machine: Machine, name: str, left: Value, right: Value) -> Value:
    if name in ("Is", "IsNot"):
        same = is_same(left, right)
        return Unknown(name, (left, right), bool) if same is None else same == (name == "Is")
    is_lookup = name in ("In", "NotIn")
    if type(left) is str:
        machine.note_choice(left, right if is_lookup else (right,))
    try:
        if is_lookup and (method := special_method(machine, right, "__contains__")) is not None:
            holds = decide(machine, machine.call_with(method, left))
            return Unknown(type=bool) if holds is None else holds == (name == "In")
        if not is_lookup and (type(left) is Array or type(right) is Array):
            return arrays.elementwise(machine, TESTS[name], left, right)
        if is_lookup and type(right) is range and type(left) is not int:
            right = tuple(items_of(machine, right))
        return fold(machine, TESTS[name], Arguments((left, right)))
    except Undecided:
        return machine.unknown(name, left, right, type=bool if is_lookup else None)
