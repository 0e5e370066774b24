"""Stand-ins for the types of the standard library and of the array libraries."""

import datetime
import math
from dataclasses import replace

from slice_engine.contract.kinds import Kind
from slice_engine.witnesses import values as v
from slice_engine.witnesses.calls import value_code
from slice_engine.witnesses.values import Refer, Values

NUMBERED = replace(v.INTEGERS, admits=lambda value: v.FLOATS.admits(value) and abs(value) < 1e5)
"""For objects that are told apart by a small number."""

_FIRST_DAY = datetime.datetime(2024, 1, 1)
_NAIVE = 0
"""The number of the one moment that has no time zone."""
_ARRAY_MAKERS = {
    Kind.NDARRAY: ("numpy", "array"),
    Kind.TENSOR: ("torch", "tensor"),
    Kind.SERIES: ("pandas", "Series"),
    Kind.FRAME: ("pandas", "DataFrame"),
}


def arrays(sorts: frozenset[Kind], items: frozenset[Kind]) -> Values:
    """Return arrays of the one library that `sorts` names, or else lists."""
    lists = v.collection(list, v.INTEGERS)
    if items != {Kind.INTEGER}:
        lists = replace(v.collection(list, v.FLOATS), seed=[1.0, 2.0, 3.0])
    if sorts == {Kind.FRAME}:  # Which columns it needs is not known.
        tables = Values({"a": lists.seed}, admits=lambda value: isinstance(value, list | dict))
        return v.seed_only(_made_from(tables, *_ARRAY_MAKERS[Kind.FRAME]))
    nested = replace(lists, admits=lambda value: isinstance(value, list))
    maker = next((maker for sort, maker in _ARRAY_MAKERS.items() if sorts == {sort}), None)
    return _made_from(nested, *maker) if maker else lists


def _made_from(plain: Values, module: str, name: str, argument: str = "{}") -> Values:
    def spell(value: object, refer: Refer) -> str:
        return f"{refer(module, name)}({argument.format(value_code(value))})"

    return v.stand_ins(plain, spell)


def _exact_numbers(module: str, name: str) -> Values:
    return v.stand_ins(v.FLOATS, lambda number, refer: f'{refer(module, name)}("{number}")')


def _moments(name: str, unit: str, fields: slice) -> Values:
    def spell(number: float, refer: Refer) -> str:
        moment = _FIRST_DAY + datetime.timedelta(**{unit: math.ceil(number)})
        return f"{refer('datetime', name)}{moment.timetuple()[fields]}"

    return v.stand_ins(NUMBERED, spell)


def _aware_moment(number: float, refer: Refer) -> str:
    moment = STANDARD["datetime.datetime"].code(number, refer)
    if number == _NAIVE:
        return moment
    return f"{moment}.replace(tzinfo={refer('datetime', 'timezone')}.utc)"


def _uuid(number: float, refer: Refer) -> str:
    return f"{refer('uuid', 'UUID')}(int={abs(int(number))})"


AWARE_MOMENTS = v.stand_ins(replace(NUMBERED, ordinary=(_NAIVE,), edges=()), _aware_moment)
STANDARD = {
    "datetime.date": _moments("date", "days", slice(3)),
    "datetime.datetime": _moments("datetime", "days", slice(3)),
    "datetime.time": _moments("time", "minutes", slice(3, 5)),
    "datetime.timedelta": _made_from(
        replace(v.INTEGERS, admits=v.FLOATS.admits), "datetime", "timedelta", "seconds={}"
    ),
    "decimal.Decimal": _exact_numbers("decimal", "Decimal"),
    "fractions.Fraction": _exact_numbers("fractions", "Fraction"),
    "uuid.UUID": v.stand_ins(NUMBERED, _uuid),
    **dict.fromkeys(
        ["pathlib.Path", "pathlib.PurePath", "os.PathLike"],
        v.seed_only(_made_from(v.STRINGS, "pathlib", "Path")),  # The file is not there.
    ),
}
