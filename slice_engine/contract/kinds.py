"""The kinds of value. This is the engine's one vocabulary of types.

A kind says what a parameter is declared to take (`type_names`), what all the evidence makes of it
(`facts`), what a condition demands (`IsType`), and what a test can be evaluated on (`domains`).
"""

import os
from collections import abc
from decimal import Decimal
from enum import Enum
from numbers import Integral, Number, Real


class Kind(Enum):
    """The value is the kind in English. Guards are recognised by it, so it must not change."""

    INTEGER = "an integer"
    FLOAT = "a float"
    NUMBER = "a number"
    SCALAR = "a number that is no array"
    EXACT = "a Decimal or a Fraction"
    COMPLEX = "a complex number"
    BOOL = "a bool"
    BOOLEAN = "a boolean"
    """Unlike BOOL, it takes in 0 and 1."""

    STRING = "a string"
    BYTES = "bytes"
    PATH = "a path"
    """An `os.PathLike`. "A path" in prose is this or a STRING."""
    DURATION = "a timedelta"
    DATE = "a date or a time"

    LIST = "a list"
    TUPLE = "a tuple"
    SET = "a set"
    SEQUENCE = "a sequence"
    COLLECTION = "a collection"
    """A parameter that is declared as any of the four above is taken for this."""
    MAPPING = "a mapping"
    ITERABLE = "an iterable"
    ITERATOR = "an iterator"
    SIZED = "a sized object"

    ARRAY = "an array"
    """Anything with a dimension. A declared "array" is a list unless the module uses NumPy."""
    ARRAY_LIKE = "an array-like"
    NDARRAY = "a NumPy array"
    TENSOR = "a tensor"
    SERIES = "a series"
    FRAME = "a data frame"
    SPARSE = "a sparse matrix"

    CALLABLE = "a callable"
    ORDERED = "a value with an order"
    """What can be compared with another argument: a date or a string, as well as a number."""
    LITERAL = "one of some listed values"
    NONE = "None"
    OBJECT = "an object of another class"
    MIXED = "one of several kinds"
    ANY = "anything"

    @property
    def family(self) -> "Kind":
        """The broad kind that it belongs to, which decides what a sentence about it means."""
        return _FAMILIES.get(self, Kind.OBJECT)


NUMBERS = frozenset({Kind.INTEGER, Kind.FLOAT, Kind.NUMBER, Kind.SCALAR, Kind.EXACT})
PANDAS = frozenset({Kind.SERIES, Kind.FRAME})
SHAPED = PANDAS | {Kind.NDARRAY, Kind.TENSOR, Kind.SPARSE}
"""The arrays that have `shape` and `ndim` of their own."""
ARRAYS = SHAPED | {Kind.ARRAY, Kind.ARRAY_LIKE}
LOOPED = frozenset({Kind.COLLECTION, Kind.ITERABLE, Kind.ITERATOR})

_FAMILIES = {
    **dict.fromkeys(NUMBERS, Kind.NUMBER),
    **dict.fromkeys([*LOOPED, Kind.LIST, Kind.TUPLE, Kind.SET, Kind.SEQUENCE], Kind.COLLECTION),
    **dict.fromkeys(ARRAYS, Kind.ARRAY),
    **{kind: kind for kind in (Kind.STRING, Kind.MAPPING, Kind.CALLABLE, Kind.MIXED, Kind.ANY)},
    Kind.BYTES: Kind.COLLECTION,
}

CLASSES: dict[Kind, tuple[type, ...]] = {
    Kind.INTEGER: (Integral,),
    Kind.NUMBER: (Real, Decimal),
    Kind.COMPLEX: (Number,),
    Kind.BOOL: (bool,),
    Kind.STRING: (str,),
    Kind.BYTES: (bytes, bytearray, memoryview),
    Kind.LIST: (list, tuple),
    Kind.TUPLE: (tuple,),
    Kind.SET: (set, frozenset),
    Kind.MAPPING: (abc.Mapping,),
    Kind.ITERABLE: (abc.Iterable,),
    Kind.SIZED: (abc.Sized,),
    Kind.COLLECTION: (abc.Collection,),
    Kind.SEQUENCE: (abc.Sequence,),
    Kind.PATH: (os.PathLike,),
}
"""What `isinstance` is given, for the kinds that it can test."""


def implied_by(kind: Kind) -> set[Kind]:
    """Return the kinds that every value of this kind is of, as a string is a sequence."""
    own = CLASSES.get(kind, (object,))
    return {
        kind,
        *(other for other in CLASSES if all(issubclass(cls, CLASSES[other]) for cls in own)),
    }
