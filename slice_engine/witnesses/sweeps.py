"""Runs of values that cross a predicate's edges, such as -1, 0, 1 for "positive".

A sweep is a list of groups, and the predicate treats the values of one group alike. An edge lies
wherever its verdict changes between two groups. A sweep only proposes values: the search judges
each by the conditions themselves.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeGuard

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Operand, Predicate, Step
from slice_engine.contract.domains import is_for_numbers
from slice_engine.contract.evaluate import LONGEST_LITERAL, value_of
from slice_engine.contract.kinds import Kind
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.witnesses.containers import (
    CONTAINERS,
    Container,
    filled,
    items_of,
    rebuilt,
    resized,
    shape_like,
    shapes_beside,
)
from slice_engine.witnesses.seeds import SAMPLES, fitting_value

Group = list[object]
Sweep = list[Group]

_LOOKALIKES: tuple[Container, ...] = ([], (), set(), {}, "")
_REACH = 4
_USUAL_SIZE = 2
_FRACTION = 0.001
_VARIED_NUMBERS = (1, 2, 3, 4, 5, 9, 0, -1, math.inf, math.nan)
_VARIED_TEXTS = ("abc", "ABC", "a", "A", "1", "g", "a b", " a", " ", "", "!", "é", "\n", "/a")


@dataclass(frozen=True)
class Sweeps:
    parameter: str
    arguments: Mapping[str, object]
    has_fractions: bool = False
    """Whether the parameter is known to take numbers that are not whole."""

    def across(self, predicate: Predicate, value: Any) -> Iterator[Sweep]:
        match predicate:
            case c.Not(inner):
                yield from self.across(inner, value)
            case c.AllOf(parts) | c.AnyOf(parts):
                for part in parts:
                    yield from self.across(part, value)
            case c.About(parameter, inner) if parameter == self.parameter:
                yield from self.across(inner, self.arguments.get(parameter))
            case c.IsType(kinds):
                yield from _types(kinds, value)
            case c.IsNone():
                yield [[None], [1 if value is None else value]]
            case c.Between():
                yield from self.across(c.AllOf(predicate.ends), value)
            case c.Compare(_, operand):
                yield from self._around(self._value_of(operand), value)
            case c.OneOf(choices):
                yield from _members([choice.value for choice in choices])
            case c.MemberOf(container):
                if isinstance(members := self._value_of(container), CONTAINERS):
                    yield from _members(items_of(members)[:2])
            case c.MultipleOf(divisor):
                yield from _multiples(self._value_of(divisor), value)
            case c.Contains(member):
                yield from _holding(self._value_of(member), value)
            case c.Affix(side, [c.Constant(bytes(mark)), *_]):
                yield [[mark + b"a" if side == "start" else b"a" + mark], [b"?" + mark + b"?"]]
            case c.Affix(side, choices) if isinstance(value, str):
                for affix in (str(choice.value) for choice in choices):
                    good, bad = (affix + value, "x" + affix + value)
                    yield [[good], [bad]] if side == "start" else [[value + affix], [good + "x"]]
            case c.Has(quality):
                yield [[other] for other in [value, *_with_each_quality(quality.domain, value)]]
            case c.Matches():
                yield [[other] for other in [value, *_with_each_quality(Kind.STRING, value)]]
            case c.HasShape() | c.SameShape() | c.Of(Step.NDIM | c.Axis()):
                yield from self._shapes(predicate, value)
            case c.HasColumns(names) if isinstance(value, dict):
                column = next(iter(value.values()), [1])
                whole = {**value, **dict.fromkeys(names, column)}
                for name in names:
                    yield [[whole], [{key: cells for key, cells in whole.items() if key != name}]]
            case c.Of(Step.ROWS | Step.COLUMNS as step, inner) if isinstance(value, list):
                yield from self._lines(step, inner, value)
            case c.Of(c.Arithmetic(), inner):
                yield from self._summands(inner, value)
            case c.Of(Step() | int() as step, inner) if isinstance(value, CONTAINERS):
                yield from self._parts(step, inner, value)

    def _value_of(self, operand: Operand) -> object:
        if isinstance(operand, c.Constant):
            return operand.value
        if isinstance(operand, c.SizeOf):
            shape = shape_like(self.arguments.get(operand.name))
            return shape[operand.axis] if -len(shape) <= operand.axis < len(shape) else UNKNOWN
        return value_of(operand, self.arguments)

    def _limits(self, predicate: Predicate) -> list[object]:
        return list(map(self._value_of, c.operands(predicate)))

    def _around(self, limit: object, value: object) -> Iterator[Sweep]:
        if not _is_number(limit):
            if limit is not UNKNOWN:
                yield from _members([limit])
            return
        is_fractional = isinstance(value, float) or limit != int(limit)
        if not is_fractional:
            yield [[int(limit) + step] for step in range(-_REACH, _REACH + 1)]
        if is_fractional or self.has_fractions:
            gap = min(_FRACTION, abs(limit) * _FRACTION or _FRACTION)
            steps = (-2, -1, -gap, 0, gap, 1, 2)
            yield [[float(f"{limit + step:.15g}")] for step in steps]

    def _shapes(self, predicate: Predicate, value: object) -> Iterator[Sweep]:
        """Set a shape that may be right beside each that is one size or one dimension off."""
        own = shape_like(value) or (_USUAL_SIZE,)
        wanted: list[tuple[object, ...]] = []
        match predicate:
            case c.HasShape(dimensions):
                listed = [size for size in dimensions if size is not c.Free.MANY]
                usual = (_USUAL_SIZE,) * len(listed)
                for free in (own if len(own) == len(listed) else usual, usual):
                    wanted.append(tuple(map(self._size, listed, free)))
            case c.SameShape(other):
                wanted = [shape_like(self.arguments.get(other.name))]
            case c.Of(c.Axis(index), inner) if -len(own) <= index < len(own):
                at = index % len(own)
                wanted = [(*own[:at], size, *own[at + 1 :]) for size in self._limits(inner)]
            case c.Of(Step.NDIM, inner):
                counts = (count for count in self._limits(inner) if isinstance(count, int))
                wanted = [(_USUAL_SIZE,) * count for count in counts if count < 8]
        for shape in dict.fromkeys(wanted):
            for other_shape in shapes_beside(shape):
                yield [group for sizes in (shape, other_shape) if (group := filled(sizes, value))]

    def _size(self, dimension: c.Dimension, free: int) -> object:
        return free if isinstance(dimension, str | c.Free) else self._value_of(dimension)

    def _lines(self, step: Step, inner: Predicate, value: list[Any]) -> Iterator[Sweep]:
        """Vary every row, or every column, at once."""
        shape = shape_like(value)
        rows, columns = shape if len(shape) == 2 else (_USUAL_SIZE, _USUAL_SIZE)
        length, count = (columns, rows) if step is Step.ROWS else (rows, columns)
        for sweep in self.across(inner, [1 / max(length, 1)] * length):
            if step is Step.ROWS:
                yield _mapped(sweep, lambda row: [[row] * count])
            else:
                yield _mapped(sweep, lambda column: [[[cell] * count for cell in column]])

    def _summands(self, inner: Predicate, value: object) -> Iterator[Sweep]:
        """For a calculation over several parameters, try what a sum or a difference would need."""
        others = [other for name, other in self.arguments.items() if name != self.parameter]
        numbers = list(filter(_is_number, others))
        for limit in filter(_is_number, self._limits(inner)):
            for shift in dict.fromkeys([-sum(numbers), *(s * n for n in numbers for s in (-1, 1))]):
                yield from self._around(limit + shift, value)

    def _parts(self, step: Step | int, inner: Predicate, value: Container) -> Iterator[Sweep]:
        items = items_of(value)
        if step is Step.LENGTH:
            for sweep in Sweeps(self.parameter, self.arguments).across(inner, len(items)):
                lengths = [[n for n in group if _is_length(n)] for group in sweep]
                yield _mapped(lengths, lambda length: resized(value, length))
        elif step is Step.SUM and isinstance(value, dict):
            for sweep in self._parts(step, inner, list(value.values())):
                yield _mapped(sweep, lambda run: [dict(zip(value, run, strict=False))])
        elif step is Step.SUM:
            if all(map(_is_number, items)):
                rest = sum(items[:-1])
                for sweep in self.across(inner, sum(items)):
                    yield _mapped(sweep, lambda total: _summing_to(total, rest, value))
        elif step is Step.VALUES:
            if isinstance(value, dict):
                keys = items or ["a"]
                for sweep in self.across(inner, value.get(keys[-1], fitting_value([inner]))):
                    yield _mapped(sweep, lambda v: [value | {keys[-1]: v}, dict.fromkeys(keys, v)])
        else:
            items = items or ["a" if isinstance(value, str) else fitting_value([inner])]
            index = step if isinstance(step, int) else -1
            if -len(items) <= index < len(items):
                # On an array, a demand on each item reaches the numbers at any depth.
                if isinstance(items[index], list) and is_for_numbers(inner):
                    inner = c.Of(step, inner)
                for sweep in self.across(inner, items[index]):
                    yield _mapped(sweep, lambda v: rebuilt(value, *_placements(v, items, step)))


def _mapped(sweep: Sweep, embed: Callable[[Any], list[object]]) -> Sweep:
    groups = ([whole for part in group for whole in embed(part)] for group in sweep)
    return [group for group in groups if group]


def _placements(item: object, items: list[object], step: Step | int) -> list[list[object]]:
    if isinstance(step, int):
        placed = list(items)
        placed[step] = item
        return [placed]
    once, throughout = [[*items[:-1], item], [item, *items[1:]]], [[item] * len(items), [item]]
    return throughout + once if step is Step.SOME else once + throughout


def _summing_to(total: object, rest: float, value: Container) -> list[object]:
    if not isinstance(total, int | float):
        return []
    items = items_of(value)
    shares = [total / len(items)] * len(items) if items else [total]
    return rebuilt(value, [*items[:-1], round(total - rest, 12)], shares, [total])


def _types(kinds: tuple[Kind, ...], value: object) -> Iterator[Sweep]:
    """Pair each type with the nearest wrong ones, which the other conditions most often allow."""
    wrong: Group = [None, 5, "abc", [1, 2, 3]]
    right: Group = [value]
    if isinstance(value, int | float) and math.isfinite(value):
        near: Group = [value + 0.5, value - 0.5, float(value), str(value), [value], True]
        right += [int(value), float(value)]
    elif isinstance(value, CONTAINERS):
        items = items_of(value)
        near = [other for like in _LOOKALIKES for other in rebuilt(like, items)]
        right += near
    else:
        near = []
    for kind in kinds:
        sample = SAMPLES[kind]
        alike = [other for other in right if type(other) is type(sample) or kind is Kind.NUMBER]
        yield [[*alike, sample], *([other] for other in near[:1])]
    for other in [*near, *wrong]:
        yield [[value], [other]]


def _members(members: list[object]) -> Iterator[Sweep]:
    numbers = list(filter(_is_number, members))
    outsiders: Group = [max(numbers) + 1, min(numbers) - 1] if numbers else []
    for member in members:
        if isinstance(member, bool):
            yield [[member], [not member]]
        elif isinstance(member, str):
            yield [[member], ["?", member + "x", "x", "9"]]
        else:
            yield from ([[member], [outsider]] for outsider in outsiders or [None])


def _multiples(divisor: object, value: object) -> Iterator[Sweep]:
    if isinstance(divisor, float) and divisor:
        groups = (3, 1, 10), (3.5, 1.5)
        yield [[round(divisor * factor, 12) for factor in factors] for factors in groups]
    if isinstance(divisor, int) and divisor and _is_number(value):
        multiples = [(int(value) // divisor + step) * divisor for step in (0, 1, -1, 2)]
        yield [[*multiples], [n + 1 for n in multiples]]


def _holding(member: object, value: object) -> Iterator[Sweep]:
    if member is UNKNOWN or not isinstance(value, CONTAINERS):
        return
    if isinstance(value, str) and isinstance(member, str):
        rest = value.replace(member, "")
        yield [[rest + member, member + rest, rest[:1] + member + rest[2:]], [rest, rest + "a"]]
        return
    others = [item for item in items_of(value) if item != member]
    holding = rebuilt(value, [*others, member], [member, *others], [*others[:-1], member])
    without = rebuilt(value, others, [*others, "other"], [*others, *others[-1:]])
    if holding and without:
        yield [holding, without]


def _with_each_quality(domain: Kind, value: object) -> list[object]:
    """Return values that have and lack each of the qualities that a domain has."""
    if domain is Kind.NUMBER:
        return [*_VARIED_NUMBERS]
    if domain in (Kind.STRING, Kind.PATH):
        text = value if isinstance(value, str) else "abc"
        return [text.lower(), text.upper(), text + " ", text[:-1] + "!", *_VARIED_TEXTS]
    if not isinstance(value, CONTAINERS):
        return []
    items = items_of(value)
    distinct = [item for index, item in enumerate(items) if item not in items[:index]]
    rising = sorted(
        distinct, key=lambda item: (0, item, "") if _is_number(item) else (1, 0, repr(item))
    )
    twice = [*rising[:1], *rising[:-1]] if len(rising) > 1 else rising * 2
    orders = [rising, twice, rising[::-1], twice[::-1], [*rising[1:], *rising[:1]]]
    grids = [[[1, 2], [3, 4]], [[1, 2], [3]], [[1, 2, 3], [4, 5, 6]]]
    return rebuilt(value, *orders, [1, 2, 3], [3, 2, 1], *grids)


def _is_number(value: object) -> TypeGuard[float]:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def _is_length(value: object) -> bool:
    return type(value) is int and 0 <= value <= LONGEST_LITERAL
