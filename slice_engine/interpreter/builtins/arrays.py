"""The compiled parts of NumPy and pandas: shapes, the elements of small arrays, and tests of type."""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

from slice_engine.interpreter import classes
from slice_engine.interpreter.builtins.models import Model, guarded, harmless, named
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
    Instance,
    Partial,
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
_UFUNCS = {
    "minimum": "min",
    "maximum": "max",
    "logical_or": "any",
    "logical_and": "all",
    "add": "sum",
}
_ATTRIBUTES = frozenset(
    """T all any argmax argmin argsort astype base choose clip conj copy cumsum data device dot dtype
    fill flags flat flatten imag item itemsize mT max mean min nbytes nonzero prod ravel real repeat
    reshape resize round sort squeeze std strides sum swapaxes take to_device tolist transpose var
    view""".split()
)


def array_of(machine: Machine, value: Value) -> Array:
    """Return `np.asarray(value)`."""
    if type(value) is Array:
        return value
    if type(value) in _NUMBERS:
        return _new(machine, (), (value,))
    if type(value) is range and len(value) > MOST_ITEMS:
        return _new(machine, (len(value),))
    if classes.class_of(value) not in (list, tuple, range) or type(value) is Unknown:
        raise Undecided
    rows = [
        array_of(machine, item) if not _is_scalar(item) else _new(machine, ()) for item in value
    ]
    if len({row.shape for row in rows}) > 1:
        raise Undecided
    try:
        items = tuple(item for row in rows for item in row.items)
    except Undecided:
        return _new(machine, (len(rows), *rows[0].shape))
    is_real = any(type(item) is float for item in items)
    items = tuple(map(float, items)) if is_real else items
    return _new(machine, (len(rows), *(rows[0].shape if rows else ())), items)


def _is_scalar(value: Value) -> bool:
    """Whether it is one element, but not a known number."""
    kind = classes.class_of(value)
    return (
        type(value) not in _NUMBERS and isinstance(kind, type) and kind in (*_NUMBERS, str, complex)
    )


def _new(machine: Machine, shape: tuple[int, ...], items: tuple[Any, ...] | None = None) -> Array:
    is_small = items is not None and len(items) <= MOST_ITEMS
    return machine.heap.made(Array(0, shape, items if is_small else None))


def _refuse(machine: Machine, message: str) -> Raised:
    raised = Raised(machine.exception(ValueError(message)), None)
    raised.is_compiled = True
    return raised


def _sizes(value: Value) -> tuple[int, ...]:
    sizes = (
        (value,)
        if type(value) is int
        else tuple(value)
        if type(value) in (tuple, Container)
        else None
    )
    if sizes is None or not all(type(size) is int for size in sizes):
        raise Undecided
    return sizes


def _shape(machine: Machine, value: Value) -> tuple[int, ...]:
    if min(shape := _sizes(value), default=0) < 0:
        raise _refuse(machine, "negative dimensions are not allowed")
    return shape


def _asarray(is_copy: bool) -> Model:
    def model(machine: Machine, arguments: Arguments) -> Value:
        given, dtype = (
            arguments.get(0, "a", arguments.keywords.get("object")),
            arguments.get(1, "dtype"),
        )
        try:
            array, ndmin = array_of(machine, given), arguments.keywords.get("ndmin", 0)
            if type(ndmin) is not int or not (dtype is None or _is_numeric(dtype)):
                raise Undecided
        except Undecided:
            return machine.unknown("array", given)
        if array is given and not is_copy and dtype is None and not ndmin:
            return array
        machine.heap.escape(
            given if type(given) is Array and not is_copy else None
        )  # They may share memory.
        shape = (1,) * (ndmin - len(array.shape)) + array.shape
        return _new(machine, shape, _converted(array, dtype))

    return model


def _is_numeric(dtype: Value) -> bool:
    name = (
        dtype.name.rpartition(".")[2]
        if type(dtype) is External
        else getattr(dtype, "__name__", dtype)
        if isinstance(dtype, type | str)
        else ""
    )
    return type(dtype) is Unknown or str(name).startswith(
        ("float", "int", "uint", "bool", "double", "complex", "f", "d")
    )


def _converted(array: Array, dtype: Value) -> tuple[Any, ...] | None:
    is_double = dtype is float or (type(dtype) is External and dtype.name.endswith("float64"))
    try:
        return (
            array.items if dtype is None else tuple(map(float, array.items)) if is_double else None
        )
    except (Undecided, OverflowError):
        return None


def _filled(element: float | None) -> Model:
    def model(machine: Machine, arguments: Arguments) -> Value:
        shape = _shape(machine, arguments.get(0, "shape"))
        is_known = (
            element is not None
            and arguments.get(1, "dtype") is None
            and math.prod(shape) <= MOST_ITEMS
        )
        return _new(machine, shape, (element,) * math.prod(shape) if is_known else None)

    return guarded(model)


def _arange(machine: Machine, arguments: Arguments) -> Value:
    ends = arguments.positional
    if (
        arguments.keywords
        or not ends
        or not all(type(end) is int for end in ends)
        or 0 in ends[2:]
        or len(ends) > 3
    ):
        raise Undecided
    return array_of(machine, range(*ends))


def _reshape(machine: Machine, array: Array, given: tuple[Value, ...]) -> Array:
    wanted = _sizes(given[0] if len(given) == 1 else given)
    size, free = math.prod(array.shape), [length for length in wanted if length < 0]
    rest = math.prod(length for length in wanted if length >= 0)
    if len(free) > 1:
        raise _refuse(machine, "can only specify one unknown dimension")
    if (not rest or size % rest) if free else size != rest:
        lengths = (
            ",".join("newaxis" if length < 0 else str(length) for length in wanted[wanted[0] < 0 :])
            if wanted
            else ""
        )
        raise _refuse(
            machine,
            f"cannot reshape array of size {size} into shape ({lengths}{',' * (len(wanted) == 1)})",
        )
    machine.heap.escape(array)  # They share memory.
    return _new(machine, tuple(size // rest if length < 0 else length for length in wanted))


def _reduced(array: Array, name: str, axis: Value = None) -> Value:
    items = array.items
    if axis is not None or not items or any(item != item for item in items):
        raise Undecided
    return _REDUCTIONS[name](items)


def attribute(machine: Machine, array: Array, name: str) -> Value:
    if name in ("shape", "ndim", "size"):
        return {"shape": array.shape, "ndim": len(array.shape), "size": math.prod(array.shape)}[
            name
        ]
    if name == "__class__":
        return classes.NDARRAY
    if name == "dtype":
        return Unknown()
    if name == "T":
        machine.heap.escape(array)
        return _new(machine, array.shape[::-1])

    def method(machine: Machine, arguments: Arguments) -> Value:
        if name == "reshape" and not arguments.is_open:
            return _reshape(machine, array, arguments.positional)
        if name in ("copy", "astype"):
            return _new(
                machine,
                array.shape,
                _converted(array, arguments.get(0, "dtype") if name == "astype" else None),
            )
        if name in ("ravel", "flatten"):
            return (
                _reshape(machine, array, (-1,)) if math.prod(array.shape) else _new(machine, (0,))
            )
        if name in _REDUCTIONS and {*arguments.keywords} <= {"axis", "out"}:
            return _reduced(array, name, arguments.get(0, "axis"))
        machine.heap.escape(array)
        raise Undecided

    if name in ("reshape", "copy", "astype", "ravel", "flatten", *_REDUCTIONS):
        return Builtin(name, guarded(method))
    return (
        machine.escaping(array)
        if name in _ATTRIBUTES or name.startswith("__")
        else MISSING
        if name in ("iloc", "columns", "index", "toarray", "_typ", "mask", "values", "keys")
        else machine.escaping(array)
    )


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
    machine.heap.escape(array)  # They share memory.
    return _new(machine, tuple(shape))


def elementwise(machine: Machine, function: Callable[..., Any], *operands: Value) -> Value:
    arrays = [array_of(machine, operand) for operand in operands]
    shapes = {array.shape for array in arrays} - {()}
    if len(shapes) > 1:
        raise Undecided
    shape = shapes.pop() if shapes else ()
    try:
        size = math.prod(shape)
        items = (
            tuple(
                map(
                    function,
                    *(array.items if array.shape else array.items * size for array in arrays),
                )
            )
            if size <= MOST_ITEMS
            else None
        )
    except (Undecided, ArithmeticError):
        items = None
    if shape:
        return _new(machine, shape, items)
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


def _ufunc(function: Callable[..., Any]) -> Model:
    def model(machine: Machine, arguments: Arguments) -> Value:
        if arguments.keywords or len(arguments.positional) != function.__code__.co_argcount:
            raise Undecided
        return elementwise(machine, function, *arguments.positional)

    return guarded(model)


def _reduce(name: str) -> Model:
    def model(machine: Machine, arguments: Arguments) -> Value:
        if {*arguments.keywords} - {"axis", "dtype", "out"}:
            raise Undecided
        array = array_of(machine, arguments.get(0, ""))
        axis = arguments.get(1, "axis", 0)
        return _reduced(array, name, None if type(axis) is int and len(array.shape) <= 1 else axis)

    return guarded(model)


def _normalised_axis(machine: Machine, arguments: Arguments) -> Value:
    axis, ndim = arguments.get(0, "axis"), arguments.get(1, "ndim")
    if type(axis) is not int or type(ndim) is not int:
        return machine.unknown(type=int)
    if not -ndim <= axis < ndim:
        raise _refuse(machine, f"axis {axis} is out of bounds for array of dimension {ndim}")
    return axis % ndim


def _drawing(size_at: int) -> Model:
    """For a method of a random generator, whose result has the shape that `size` asks for."""

    def model(machine: Machine, arguments: Arguments) -> Value:
        size = arguments.get(size_at, "size")
        return machine.unknown() if size is None else _new(machine, _shape(machine, size))

    return guarded(model)


def _choice(machine: Machine, arguments: Arguments) -> Value:
    source, size = arguments.get(0, "a"), arguments.get(1, "size")
    count = len(source) if type(source) in (tuple, range, Container, Array) else source
    is_plain = arguments.get(3, "p") is None and "axis" not in arguments.keywords
    is_sample = is_plain and arguments.get(2, "replace", True) is False and size is not None
    if is_sample and type(count) is int and 0 < count < math.prod(_sizes(size)):
        raise _refuse(machine, "Cannot take a larger sample than population when replace is False")
    return machine.unknown()


def _generator(machine: Machine, arguments: Arguments) -> Value:
    generator = machine.heap.made(Instance(0, External("numpy.random.Generator")))
    generator.entries.update({name: Builtin(name, model) for name, model in _DRAWS.items()})
    return generator


def _is_one_of(*kinds: type, is_array_too: bool = False) -> Model:
    """For pandas' tests of type, on the values whose class is certain."""

    def model(machine: Machine, arguments: Arguments) -> Value:
        value = arguments.get(0, "obj")
        if type(value) is Array:
            return is_array_too and bool(value.shape)
        kind = classes.class_of(value)
        if (
            isinstance(kind, type)
            and kind.__module__ == "builtins"
            and len(arguments.values) == 1
            and type(value) is not Instance
        ):
            return kind in kinds
        return Unknown(type=bool)

    return model


def _inferred_type(machine: Machine, arguments: Arguments) -> Value:
    values = arguments.get(0, "value")
    kinds = {type(item) for item in values} if type(values) in (tuple, Container) else set()
    names = {str: "string", int: "integer", bool: "boolean"}
    return names.get(kinds.pop(), Unknown(type=str)) if len(kinds) == 1 else Unknown(type=str)


# NumPy puts these into its modules in a loop, where no statement binds them.
_SCALAR_TYPES = (
    "generic number integer signedinteger unsignedinteger inexact floating complexfloating bool bool_ str_ bytes_ "
    "object_ datetime64 timedelta64 intp int_ int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 "
    "float64 double complex64 complex128 dtype"
).split()
_DRAWS = {
    "random": _drawing(0), "standard_normal": _drawing(0), "normal": _drawing(2), "uniform": _drawing(2),
    "integers": _drawing(2), "choice": guarded(_choice),
}  # fmt: skip

TABLE: dict[str, Value] = {
    "numpy.ndarray": classes.NDARRAY,
    **{f"numpy.{name}": External(f"numpy.{name}") for name in _SCALAR_TYPES},
    "numpy.nan": math.nan,
    "numpy.inf": math.inf,
    "numpy.pi": math.pi,
    **named(
        "numpy",
        {
            "array": _asarray(is_copy=True),
            "asarray": _asarray(is_copy=False),
            "asanyarray": _asarray(is_copy=False),
            "zeros": _filled(0.0),
            "empty": _filled(None),
            "arange": guarded(_arange),
            "normalize_axis_index": _normalised_axis,
            "isnan": _ufunc(lambda x: math.isnan(x)),
            "isinf": _ufunc(lambda x: math.isinf(x)),
            "isfinite": _ufunc(lambda x: math.isfinite(x)),
            "abs": _ufunc(lambda x: abs(x)),
            "absolute": _ufunc(lambda x: abs(x)),
            "true_divide": _ufunc(lambda x, y: x / y),
            "add_docstring": harmless,
            "_ArrayFunctionDispatcher": lambda _, given: Partial(given.get(1, ""), Arguments()),
            **{name: lambda machine, given: machine.escaping(*given.values) for name in _UFUNCS},
            **{f"{name}.reduce": _reduce(reduction) for name, reduction in _UFUNCS.items()},
            "random.default_rng": _generator,
            "random.rand": guarded(
                lambda machine, given: (
                    _new(machine, _shape(machine, given.positional))
                    if given.positional and not given.is_open
                    else Unknown()
                )
            ),
        },
    ),
    **named(
        "pandas",
        {
            "is_integer": _is_one_of(int),
            "is_float": _is_one_of(float),
            "is_bool": _is_one_of(bool),
            "is_scalar": _is_one_of(bool, int, float, complex, str, bytes, type(None)),
            "is_list_like": _is_one_of(list, tuple, dict, set, frozenset, range, is_array_too=True),
            "is_iterator": _is_one_of(),
            "infer_dtype": guarded(_inferred_type),
        },
    ),
}
