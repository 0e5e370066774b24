"""NumPy's arrays: their shapes, and the elements of small ones."""

import ast
import math
import operator
import sys
from collections.abc import Callable
from typing import Any

from slice_engine.interpreter import classes
from slice_engine.interpreter.builtins.models import guarded
from slice_engine.interpreter.folding import OPERATORS
from slice_engine.interpreter.machine import Machine
from slice_engine.interpreter.values import (
    MISSING,
    MOST_ITEMS,
    Arguments,
    Array,
    Builtin,
    Container,
    External,
    Raised,
    Undecided,
    Unknown,
    Value,
)

_NUMBERS = (bool, int, float)
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.USub)
_LOGIC: dict[type, Callable[..., Any]] = {
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.Invert: operator.not_,
}
_REDUCTIONS: dict[str, Callable[..., Any]] = {
    "min": min,
    "max": max,
    "any": any,
    "all": all,
    "sum": sum,
}
_ABSENT = frozenset("iloc columns index toarray _typ mask values keys".split())
"""Libraries ask for these to tell a frame, a sparse matrix or a mapping from an array."""


def array_of(machine: Machine, value: Value) -> Array:
    """Return `np.asarray(value)`."""
    if type(value) is Array:
        return value
    if type(value) in _NUMBERS:
        return new_array(machine, (), (value,))
    if type(value) is range and value[MOST_ITEMS:]:
        if value[sys.maxsize :]:  # `len` would overflow.
            raise Undecided
        return new_array(machine, (len(value),))
    if classes.class_of(value) not in (list, tuple, range) or type(value) is Unknown:
        raise Undecided
    rows = [
        array_of(machine, item) if not _is_scalar(item) else new_array(machine, ())
        for item in value
    ]
    if len({row.shape for row in rows}) > 1:
        raise Undecided
    try:
        items = tuple(item for row in rows for item in row.items)
    except Undecided:
        return new_array(machine, (len(rows), *rows[0].shape))
    is_real = any(type(item) is float for item in items)
    items = tuple(map(float, items)) if is_real else items
    return new_array(machine, (len(rows), *(rows[0].shape if rows else ())), items)


def _is_scalar(value: Value) -> bool:
    """Whether it is one element, but not a known number."""
    kind = classes.class_of(value)
    return (
        type(value) not in _NUMBERS and isinstance(kind, type) and kind in (*_NUMBERS, str, complex)
    )


def new_array(
    machine: Machine, shape: tuple[int, ...], items: tuple[Any, ...] | None = None
) -> Array:
    is_small = items is not None and len(items) <= MOST_ITEMS
    return machine.heap.made(Array(0, shape, items if is_small else None))


def refusal(machine: Machine, message: str) -> Raised:
    raised = Raised(machine.exception(ValueError(message)), None)
    raised.is_compiled = True
    return raised


def sizes_in(value: Value) -> tuple[int, ...]:
    sizes = tuple(value) if type(value) in (tuple, Container) else (value,)
    if not all(type(size) is int for size in sizes):
        raise Undecided
    return sizes


def converted(array: Array, dtype: Value) -> tuple[Any, ...] | None:
    """Return the elements as they are in another type, if that is known."""
    is_double = dtype is float or (type(dtype) is External and dtype.name.endswith("float64"))
    try:
        if dtype is None:
            return array.items
        return tuple(map(float, array.items)) if is_double else None
    except (Undecided, OverflowError):
        return None


def _reshape(machine: Machine, array: Array, given: tuple[Value, ...]) -> Array:
    wanted = sizes_in(given[0] if len(given) == 1 else given)
    size, free = math.prod(array.shape), [length for length in wanted if length < 0]
    rest = math.prod(length for length in wanted if length >= 0)
    if len(free) > 1:
        raise refusal(machine, "can only specify one unknown dimension")
    if (not rest or size % rest) if free else size != rest:
        lengths = (
            ",".join("newaxis" if length < 0 else str(length) for length in wanted[wanted[0] < 0 :])
            if wanted
            else ""
        )
        raise refusal(
            machine,
            f"cannot reshape array of size {size} into shape ({lengths}{',' * (len(wanted) == 1)})",
        )
    machine.heap.escape(array)  # A view shares memory with its array.
    return new_array(machine, tuple(size // rest if length < 0 else length for length in wanted))


def reduced(array: Array, name: str, axis: Value = None) -> Value:
    items = array.items
    if axis is not None or not items or any(item != item for item in items):
        raise Undecided
    return _REDUCTIONS[name](items)


def attribute(machine: Machine, array: Array, name: str) -> Value:
    shape = array.shape
    fixed = {
        "shape": shape,
        "ndim": len(shape),
        "size": math.prod(shape),
        "__class__": classes.NDARRAY,
    }
    if name in fixed:
        return fixed[name]
    if name == "dtype":
        return Unknown()
    if name == "T":
        machine.heap.escape(array)
        return new_array(machine, array.shape[::-1])

    def method(machine: Machine, arguments: Arguments) -> Value:
        if name == "reshape" and not arguments.is_open:
            return _reshape(machine, array, arguments.positional)
        if name in ("copy", "astype"):
            return new_array(
                machine,
                array.shape,
                converted(array, arguments.get(0, "dtype") if name == "astype" else None),
            )
        if name in ("ravel", "flatten"):
            return (
                _reshape(machine, array, (-1,))
                if math.prod(array.shape)
                else new_array(machine, (0,))
            )
        if name in _REDUCTIONS and {*arguments.keywords} <= {"axis", "out"}:
            return reduced(array, name, arguments.get(0, "axis"))
        machine.heap.escape(array)
        raise Undecided

    if name in ("reshape", "copy", "astype", "ravel", "flatten", *_REDUCTIONS):
        return Builtin(name, guarded(method))
    return MISSING if name in _ABSENT else machine.escaping(array)


def subscript(machine: Machine, array: Array, key: Value) -> Value:
    keys = key if type(key) is tuple else (key,)
    if not all(type(part) in (int, slice) or part is None for part in keys):
        raise Undecided
    sizes, shape = iter(array.shape), []
    for part in keys:
        size = 1 if part is None else next(sizes, None)
        if size is None or (type(part) is int and not -size <= part < size):
            raise Undecided
        if type(part) is not int:
            shape.append(len(range(size)[part]) if type(part) is slice else 1)
    shape += sizes
    if not shape:
        if len(array.shape) > 1:
            raise Undecided
        return array.items[keys[0] if keys else 0]
    machine.heap.escape(array)  # A view shares memory with its array.
    return new_array(machine, tuple(shape))


def elementwise(machine: Machine, function: Callable[..., Any], *operands: Value) -> Value:
    arrays = [array_of(machine, operand) for operand in operands]
    shapes = {array.shape for array in arrays} - {()}
    if len(shapes) > 1:
        raise Undecided
    shape = shapes.pop() if shapes else ()
    try:
        if (size := math.prod(shape)) > MOST_ITEMS:
            raise Undecided
        columns = [array.items if array.shape else array.items * size for array in arrays]
        items = tuple(map(function, *columns))
    except (Undecided, ArithmeticError):
        items = None
    if shape:
        return new_array(machine, shape, items)
    return items[0] if items else machine.unknown()


def calculate(machine: Machine, kind: type[ast.AST], *operands: Value) -> Value:
    if kind is ast.MatMult:
        raise Undecided

    def apply(*items: Any) -> Any:
        are_flags = {type(item) is bool for item in items}
        if kind in _LOGIC and are_flags == {True}:
            return _LOGIC[kind](*items)
        if kind not in _ARITHMETIC or True in are_flags or max(map(abs, items)) > 2**31:
            raise Undecided
        return OPERATORS[kind](*items)

    return elementwise(machine, apply, *operands)
