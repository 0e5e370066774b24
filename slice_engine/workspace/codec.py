"""Turn plain data into bytes and back. Decoding can build our own values, and call nothing else."""

import ast
import dataclasses
import functools
import importlib
from decimal import Decimal
from enum import Enum
from typing import Any

from msgspec import Struct, msgpack

_OURS = "slice_engine."
_COLLECTIONS: dict[str, type] = {"t": tuple, "l": list, "f": frozenset, "s": set}
_TAGS = {kind: tag for tag, kind in _COLLECTIONS.items()}
_LARGEST_INTEGER = 2**63


def encode(value: object) -> bytes:
    return msgpack.encode(_flattened(value))


def decode(data: bytes) -> Any:
    return _rebuilt(msgpack.decode(data))


def _flattened(value: Any) -> object:
    kind: type = type(value)
    if value is None or kind in (bool, float, bytes):
        return value
    if kind is str and (value.isascii() or value.isprintable()):
        return value
    if kind is int:
        return value if abs(value) < _LARGEST_INTEGER else ["i", hex(value)]
    if kind in (str, complex):  # UTF-8 cannot hold a lone surrogate.
        return ["r", ascii(value)]
    if kind is Decimal:
        return ["n", str(value)]
    if kind is dict:
        return ["d", *map(_flattened, value.items())]
    if kind in _TAGS:
        return [_TAGS[kind], *map(_flattened, value)]
    name = f"{kind.__module__.removeprefix(_OURS)}:{kind.__name__}"
    if isinstance(value, Struct):
        return [name, msgpack.encode(value)]
    if isinstance(value, Enum):
        return [name, value.name]
    return [name, *(_flattened(getattr(value, field)) for field in _fields(kind))]


def _rebuilt(data: Any) -> Any:
    if type(data) is not list:
        return data
    tag, *parts = data
    if tag in _COLLECTIONS:
        return _COLLECTIONS[tag](map(_rebuilt, parts))
    match tag:
        case "i":
            return int(parts[0], 16)
        case "r":
            return ast.literal_eval(parts[0])
        case "n":
            return Decimal(parts[0])
        case "d":
            return dict(map(_rebuilt, parts))
    kind = _class_named(tag)
    if issubclass(kind, Struct):
        return msgpack.decode(parts[0], type=kind)
    if issubclass(kind, Enum):
        return kind[parts[0]]
    return kind(**dict(zip(_fields(kind), map(_rebuilt, parts), strict=True)))


@functools.cache
def _fields(kind: Any) -> tuple[str, ...]:
    if dataclasses.is_dataclass(kind):
        return tuple(field.name for field in dataclasses.fields(kind) if field.init)
    if issubclass(kind, tuple):
        return tuple(kind._fields)
    raise TypeError(f"{kind.__name__} is not plain data")


@functools.cache
def _class_named(tag: str) -> Any:
    module, _, name = tag.partition(":")
    return getattr(importlib.import_module(_OURS + module), name)
