"""Values of the standard library's types, and of arrays and data frames."""

import datetime
import math
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Predicate, Step
from slice_engine.contract.kinds import Kind
from slice_engine.witnesses import values as v
from slice_engine.witnesses.calls import Made
from slice_engine.witnesses.values import Values

_FIRST_DAY = datetime.datetime(2024, 1, 1)
_NUMBERED = replace(v.INTEGERS, admits=lambda value: v.FLOATS.admits(value) and abs(value) < 1e5)
"""For objects that are told apart by a small number."""
_ARRAY_MAKERS = {
    Kind.NDARRAY: "numpy.array",
    Kind.TENSOR: "torch.tensor",
    Kind.SERIES: "pandas.Series",
}
_TEXT_COLUMN = re.compile(r"key|name|id$|category|group|label|type|status|city|region|user", re.I)
_DATE_COLUMN = re.compile(r"date|time$|timestamp|_at$", re.IGNORECASE)


def made(origin: str, *positional: object, **keywords: object) -> Made:
    module, _, name = origin.rpartition(".")
    return Made(name, module, positional, keywords)


def mock(cls: Made | None = None) -> Made:
    """Return an object that answers to anything, and passes for an instance of the class."""
    return made("unittest.mock.MagicMock", **({"__class__": cls} if cls else {}))


def has_mock(value: object) -> bool:
    return "MagicMock(" in repr(value)


def made_from(plain: Values, origin: str) -> Values:
    return v.converted(plain, lambda value: made(origin, value))


def arrays(
    kinds: frozenset[Kind], items: frozenset[Kind], demands: Iterable[Predicate] = ()
) -> Values:
    """Return arrays of the shape that is demanded, and of the one library that `kinds` names."""
    item = v.INTEGERS if items == {Kind.INTEGER} else v.FLOATS
    lists = v.collection(list, item)
    if item is v.FLOATS:
        lists = replace(lists, seed=[1.0, 2.0, 3.0])
    if dimensions := next(filter(None, map(_dimensions, demands)), None):
        shapes = ([_size(own, free) for own in dimensions] for free in (3, 2, 4, 1))
        *ordinary, smallest = (_numbered(shape, item, count()) for shape in shapes)
        lists = Values(ordinary[0], tuple(ordinary), (smallest,))
    else:
        lists = replace(lists, guesses=(_numbered([3, 3], item, count()),))
    lists = replace(lists, admits=lambda value: isinstance(value, list))
    # Where a list is documented too, the body may still have been tried only on arrays.
    preferred = (origin for kind, origin in _ARRAY_MAKERS.items() if kind in kinds)
    origin = next(preferred, None)
    return made_from(lists, origin) if origin and Kind.COLLECTION not in kinds else lists


def _dimensions(demand: Predicate) -> Sequence[c.Dimension]:
    match demand:
        case c.HasShape(dimensions):
            return [size for size in dimensions if size is not c.Free.MANY]
        case c.Of(Step.NDIM, c.Compare("==" | ">=", c.Constant(int(number)))) if number < 6:
            return [c.Free.ONE] * number
    return ()


def _size(dimension: c.Dimension, free: int) -> int:
    match dimension:
        case c.Constant(int(size)) if 0 <= size <= 16:
            return size
    return free


def _numbered(shape: Sequence[int], item: Values, places: Iterator[int]) -> list[Any]:
    """Return nested lists whose items differ, so that a matrix is seldom singular."""
    if len(shape) > 1:
        return [_numbered(shape[1:], item, places) for _ in range(shape[0])]
    return [item.ordinary[next(places) % len(item.ordinary)] for _ in range(shape[0])]


def frames(columns: Sequence[str]) -> Values:
    """Return frames with these columns. A column's name suggests what it holds."""
    tables = [
        {name: _column(name, rows) for name in columns} for rows in ([1, 0, 1, 2], [0, 1, 2], [0])
    ]
    plain = Values(tables[0], tuple(tables[:2]), (tables[2],))
    return made_from(
        replace(plain, admits=lambda value: isinstance(value, list | dict)), "pandas.DataFrame"
    )


def _column(name: str, rows: list[int]) -> list[object]:
    if _DATE_COLUMN.search(name):
        return [STANDARD["datetime.datetime"].convert(row) for row in rows]
    if _TEXT_COLUMN.search(name):
        return ["abc"[row] for row in rows]
    return [row + place + 1.0 for place, row in enumerate(rows)]


def _datetimes(name: str, unit: str, fields: slice, zone: Made | None = None) -> Values:
    def make(number: float) -> Made:
        moment = _FIRST_DAY + datetime.timedelta(**{unit: math.ceil(number)})
        # Number 0 never has a time zone, so that a search finds a moment without one.
        keywords = {"tzinfo": zone} if zone and number else {}
        return Made(name, "datetime", tuple(moment.timetuple())[fields], keywords, like=number)

    return v.converted(replace(_NUMBERED, ordinary=(3, 0), edges=()) if zone else _NUMBERED, make)


def _duration(seconds: float) -> Made:
    return Made("timedelta", "datetime", (), {"seconds": seconds}, like=seconds)


def _guessed(*guesses: object) -> Values:
    return Values(guesses[0], guesses=guesses)


AWARE_MOMENTS = _datetimes("datetime", "days", slice(3), Made("timezone.utc", "datetime"))
# An empty file, a folder, a file of text, and a file that is not there.
PATH_TEXTS = Values(
    "abc", guesses=(os.devnull, ".", Made("__file__"), "abc"), admits=v.STRINGS.admits
)
_BY_ORIGINS = {
    "datetime.date": _datetimes("date", "days", slice(3)),
    "datetime.datetime": _datetimes("datetime", "days", slice(3)),
    "datetime.time": _datetimes("time", "minutes", slice(3, 5)),
    "datetime.timedelta": v.converted(replace(v.INTEGERS, admits=v.FLOATS.admits), _duration),
    "datetime.tzinfo datetime.timezone": v.one_of([Made("timezone.utc", "datetime")]),
    "decimal.Decimal": v.converted(v.FLOATS, lambda n: made("decimal.Decimal", str(n))),
    "fractions.Fraction": v.converted(v.FLOATS, lambda n: made("fractions.Fraction", str(n))),
    "uuid.UUID": v.converted(_NUMBERED, lambda n: made("uuid.UUID", int=abs(int(n)))),
    "numbers.Integral typing.SupportsIndex typing.SupportsInt": v.INTEGERS,
    "numbers.Real numbers.Number typing.SupportsFloat": v.FLOATS,
    "pathlib.Path pathlib.PurePath os.PathLike": v.doubtful(made_from(PATH_TEXTS, "pathlib.Path")),
    "typing.TextIO typing.IO io.TextIOBase io.StringIO": _guessed(made("io.StringIO", "a b\nc\n")),
    "typing.BinaryIO io.BufferedIOBase io.BytesIO": _guessed(made("io.BytesIO", b"a b\nc\n")),
    "re.Pattern typing.Pattern": _guessed(made("re.compile", "(a)(b)")),
    "re.Match typing.Match": _guessed(made("re.match", "(a)(b)(c)", "abc")),
    "logging.Logger": v.one_of([made("logging.getLogger", "abc")]),
}
STANDARD = {origin: values for key, values in _BY_ORIGINS.items() for origin in key.split()}
