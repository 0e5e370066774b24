"""The compiled functions of NumPy and pandas that their Python code rests on."""

import math
from collections.abc import Callable
from typing import Any

from slice_engine.interpreter import classes
from slice_engine.interpreter.builtins.arrays import (
    array_of,
    converted,
    elementwise,
    new_array,
    reduced,
    refusal,
    sizes_in,
)
from slice_engine.interpreter.builtins.models import Model, guarded, harmless, named
from slice_engine.interpreter.machine import Machine
from slice_engine.interpreter.values import (
    MOST_ITEMS,
    Arguments,
    Array,
    Builtin,
    Container,
    External,
    Instance,
    Partial,
    Undecided,
    Unknown,
    Value,
)

_UFUNCS = {
    "minimum": "min",
    "maximum": "max",
    "logical_or": "any",
    "logical_and": "all",
    "add": "sum",
}


def _shape(machine: Machine, value: Value) -> tuple[int, ...]:
    if min(shape := sizes_in(value), default=0) < 0:
        raise refusal(machine, "negative dimensions are not allowed")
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
        if array is given and not is_copy:
            machine.heap.escape(given)  # The result may share memory with the input.
        shape = (1,) * (ndmin - len(array.shape)) + array.shape
        return new_array(machine, shape, converted(array, dtype))

    return model


def _is_numeric(dtype: Value) -> bool:
    if type(dtype) is External:
        dtype = dtype.name.rpartition(".")[2]
    name = dtype.__name__ if isinstance(dtype, type) else dtype
    prefixes = ("f", "d", "int", "uint", "bool", "complex")
    return type(dtype) is Unknown or (type(name) is str and name.startswith(prefixes))


def _filled(element: float | None) -> Model:
    def model(machine: Machine, arguments: Arguments) -> Value:
        shape = _shape(machine, arguments.get(0, "shape"))
        is_known = (
            element is not None
            and arguments.get(1, "dtype") is None
            and math.prod(shape) <= MOST_ITEMS
        )
        return new_array(machine, shape, (element,) * math.prod(shape) if is_known else None)

    return guarded(model)


def _arange(machine: Machine, arguments: Arguments) -> Value:
    ends, dtype = arguments.positional, arguments.keywords.get("dtype")
    is_read = 1 <= len(ends) <= 3 and {*map(type, ends)} == {int} and 0 not in ends[2:]
    if not is_read or arguments.is_open or {*arguments.keywords} - {"dtype"}:
        raise Undecided
    array = array_of(machine, range(*ends))
    return new_array(machine, array.shape, converted(array, dtype))


def _keeping_shape(machine: Machine, arguments: Arguments) -> Value:
    """For a function of each element, whose values are not worth working out."""
    array = arguments.get(0, "")
    if type(array) is not Array or not array.shape or len(arguments.values) > 1:
        raise Undecided
    return new_array(machine, array.shape)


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
        return reduced(array, name, None if type(axis) is int and len(array.shape) <= 1 else axis)

    return guarded(model)


def _normalised_axis(machine: Machine, arguments: Arguments) -> Value:
    axis, ndim = arguments.get(0, "axis"), arguments.get(1, "ndim")
    if type(axis) is not int or type(ndim) is not int:
        return machine.unknown(type=int)
    if not -ndim <= axis < ndim:
        raise refusal(machine, f"axis {axis} is out of bounds for array of dimension {ndim}")
    return axis % ndim


def _drawing(size_at: int) -> Model:
    """For a method of a random generator, whose result has the shape that `size` asks for."""

    def model(machine: Machine, arguments: Arguments) -> Value:
        size = arguments.get(size_at, "size")
        return machine.unknown() if size is None else new_array(machine, _shape(machine, size))

    return guarded(model)


def _drawing_by_axes(machine: Machine, arguments: Arguments) -> Value:
    if arguments.is_open or not arguments.positional:
        raise Undecided
    return new_array(machine, _shape(machine, arguments.positional))


def _choice(machine: Machine, arguments: Arguments) -> Value:
    source, size = arguments.get(0, "a"), arguments.get(1, "size")
    count = len(source) if type(source) in (tuple, range, Container, Array) else source
    is_plain = arguments.get(3, "p") is None and "axis" not in arguments.keywords
    is_sample = is_plain and arguments.get(2, "replace", True) is False and size is not None
    if is_sample and type(count) is int and 0 < count < math.prod(sizes_in(size)):
        raise refusal(machine, "Cannot take a larger sample than population when replace is False")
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
    "numpy.ScalarType": (int, float, complex, bool, bytes, str, memoryview),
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
            **dict.fromkeys("sin cos exp log sqrt".split(), guarded(_keeping_shape)),
            **{name: lambda machine, given: machine.escaping(*given.values) for name in _UFUNCS},
            "logical_and": _ufunc(lambda x, y: bool(x and y)),
            "logical_or": _ufunc(lambda x, y: bool(x or y)),
            **{f"{name}.reduce": _reduce(reduction) for name, reduction in _UFUNCS.items()},
            "random.default_rng": _generator,
            **dict.fromkeys(["random.rand", "random.randn"], guarded(_drawing_by_axes)),
            **{f"random.{name}": _DRAWS[name] for name in ("random", "normal", "uniform")},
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
