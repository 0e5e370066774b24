"""Give a plain witness the type that its parameter is annotated with.

The search moves numbers, strings and lists. A form spells the number 3 as the third day, or as
the third of the project's own records, so that order and equality carry over.
"""

import ast
import datetime
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from slice_engine.contract import conditions as c
from slice_engine.contract.fragments import tuple_code
from slice_engine.contract.sorts import Sort
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.witnesses.calls import value_code
from slice_engine.witnesses.containers import items_of

Refer = Callable[[str, str], str]
"""Gives the code for a name of a module, where that code will stand."""

_FIRST_DAY = datetime.datetime(2024, 1, 1)
_NAIVE = 0
"""The number of the one moment that has no time zone."""
_RUN = [1.0, 2.0, 3.0]


@dataclass(frozen=True)
class Form:
    seed: object = UNKNOWN
    dress: Callable[[Any, Refer], str | None] | None = None
    """Spells a value, or gives None for one of another sort, which then stays as it is."""
    members: tuple[object, ...] = ()
    """Every value of an enum, or others that only a trial can judge."""

    def code(self, value: object, refer: Refer) -> str:
        return (self.dress and self.dress(value, refer)) or value_code(value)


def enum_form(owner: ast.ClassDef, home: str) -> Form | None:
    targets = (it.targets[0] for it in owner.body if isinstance(it, ast.Assign))
    names = {it.id.lower(): it.id for it in targets if isinstance(it, ast.Name) and it.id[0] != "_"}

    def dress(value: object, refer: Refer) -> str | None:
        member = names.get(str(value).rpartition(".")[2].lower())
        return member and f"{refer(home, owner.name)}.{member}"

    members = tuple(map(c.Named, names.values()))
    return Form(members[0], dress, members) if members else None


def three_of(form: Form) -> list[object]:
    if form.members or form.seed is UNKNOWN:
        return [*form.members[:3]] or [1, 2, 3]
    runs: dict[type, list[object]] = {int: [1, 2, 3], float: [0.5, 1.5, 2.5], str: ["a", "b", "c"]}
    return runs.get(type(form.seed), [form.seed] * 3)


def run_form(seed: object, parts: Sequence[Form]) -> Form:
    def dress(value: object, refer: Refer) -> str | None:
        if not isinstance(value, list | tuple | set) or not value:
            return None
        items = items_of(value)
        codes = [parts[index % len(parts)].code(it, refer) for index, it in enumerate(items)]
        if isinstance(value, list) and len(codes) > 3 and len(set(codes)) == 1:
            return f"[{codes[0]}] * {len(codes)}"
        if isinstance(value, tuple):
            return tuple_code(codes)
        return f"[{', '.join(codes)}]" if isinstance(value, list) else f"{{{', '.join(codes)}}}"

    return Form(seed, dress)


def mapping_form(keys: Form, values: Form) -> Form:
    def dress(value: object, refer: Refer) -> str | None:
        if not isinstance(value, dict):
            return None
        pairs = (f"{keys.code(k, refer)}: {values.code(v, refer)}" for k, v in value.items())
        return f"{{{', '.join(pairs)}}}"

    hashable = (key for key in three_of(keys) if not isinstance(key, list | dict | set))
    return Form(dict(zip(hashable, three_of(values), strict=False)), dress)


def array_form(sorts: frozenset[Sort], items: frozenset[Sort]) -> Form:
    seed = [1, 2, 3] if items == {Sort.INTEGER} else _RUN
    for sort, (origin, maker) in _ARRAY_MAKERS.items():
        if sorts == {sort}:
            return _made_by(origin, maker, {"a": seed} if sort is Sort.FRAME else seed, list | dict)
    return Form(seed, lambda value, _: value_code(value))


def _made_by(origin: str, maker: str, seed: object, takes: Any, as_text: bool = False) -> Form:
    def dress(value: object, refer: Refer) -> str | None:
        code = value_code(str(value) if as_text else value)
        return f"{refer(origin, maker)}({code})" if isinstance(value, takes) else None

    return Form(seed, dress)


def for_numbers(dress: Callable[[float, Refer], str]) -> Callable[[Any, Refer], str | None]:
    def checked(value: Any, refer: Refer) -> str | None:
        is_number = type(value) in (int, float) and math.isfinite(value) and abs(value) < 1e5
        return dress(value, refer) if is_number else None

    return checked


def _moment(name: str, unit: str, fields: slice) -> Form:
    def dress(number: float, refer: Refer) -> str:
        parts = [*(_FIRST_DAY + datetime.timedelta(**{unit: math.ceil(number)})).timetuple()][
            fields
        ]
        return f"{refer('datetime', name)}({', '.join(map(str, parts))})"

    return Form(3, for_numbers(dress))


def _in_a_zone(value: object, refer: Refer) -> str | None:
    moment = STANDARD["datetime"].code(value, refer)
    if value in (_NAIVE, None):
        return moment
    return f"{moment}.replace(tzinfo={refer('datetime', 'timezone')}.utc)"


def _duration(seconds: object, refer: Refer) -> str | None:
    is_number = type(seconds) in (int, float)
    return f"{refer('datetime', 'timedelta')}(seconds={seconds})" if is_number else None


AWARE_MOMENT = Form(3, _in_a_zone, members=(_NAIVE,))
_ARRAY_MAKERS = {
    Sort.NDARRAY: ("numpy", "array"),
    Sort.TENSOR: ("torch", "tensor"),
    Sort.SERIES: ("pandas", "Series"),
    Sort.FRAME: ("pandas", "DataFrame"),
}
STANDARD = {
    "date": _moment("date", "days", slice(3)),
    "datetime": _moment("datetime", "days", slice(3)),
    "time": _moment("time", "minutes", slice(3, 5)),
    "timedelta": Form(3, _duration),
    "Decimal": _made_by("decimal", "Decimal", 2.5, int | float, as_text=True),
    "Fraction": _made_by("fractions", "Fraction", 2.5, int | float, as_text=True),
    "UUID": Form(3, for_numbers(lambda n, refer: f"{refer('uuid', 'UUID')}(int={abs(int(n))})")),
    **dict.fromkeys(["Path", "PurePath", "PathLike"], _made_by("pathlib", "Path", "abc", str)),
}
