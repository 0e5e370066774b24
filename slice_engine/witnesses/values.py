"""The values of a type, and how those of a union or a container follow from its parts.

The searches move only numbers, strings and containers of them. Any other type has stand-ins: the
number 3 is spelled as the third day, or as the third of the project's own records, so that order
and equality carry over.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import Any

from slice_engine.contract.conditions import Named
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.witnesses.calls import value_code

Refer = Callable[[str, str], str]
"""Given a module and a name in it, returns how to spell that name where the code will stand."""
Speller = Callable[[Any, Refer], str]


@dataclass(frozen=True)
class Values:
    seed: object = UNKNOWN
    """Where a search starts. It is None if any value will do, and UNKNOWN if none can be made."""
    ordinary: tuple[object, ...] = ()
    """Values that nobody would think twice about passing. A type that leaves doubt has none."""
    edges: tuple[object, ...] = ()
    """Values that are easily forgotten, such as 0 and the empty list."""
    admits: Callable[[Any], bool] = lambda value: False
    """Whether a value is surely of the type."""
    speller: Speller | None = None
    """Set if the values are stand-ins."""

    @property
    def all(self) -> tuple[object, ...]:
        return self.edges + self.ordinary

    @property
    def has_seed(self) -> bool:
        return self.seed is not None and self.seed is not UNKNOWN

    def code(self, value: object, refer: Refer) -> str:
        return self.speller(value, refer) if self.speller else value_code(value)


def _scalars(ordinary: tuple[object, ...], edges: tuple[object, ...], *types: type) -> Values:
    return Values(ordinary[0], ordinary, edges, lambda value: type(value) in types)


NOTHING = Values()
ANYTHING = Values(None)
NONE = Values(edges=(None,), admits=lambda value: value is None)
INTEGERS = _scalars((3, 2, 4, 5, 7, 10, 12, 25, 60, 100), (0, 1, -1, -7), int)
FLOATS = _scalars((2.5, 0.5, 0.25, 2.0, 10.0, 0.9, 75.5), (0.0, 1.0, -1.0, -0.5), int, float)
STRINGS = _scalars(("abc", "two words", "Hello, World!", "ab", "x1", "banana"), ("", "a", " "), str)
SCALARS = {
    "int": INTEGERS,
    "float": FLOATS,
    "complex": Values(2 + 1j),
    "str": STRINGS,
    "bool": _scalars((True, False), (), bool),
    "bytes": _scalars((b"abc", b"two words", b"ab"), (b"", b"a"), bytes),
}

_RISING: dict[type, list[object]] = {int: [1, 2, 3], float: [0.5, 1.5, 2.5], str: ["a", "b", "c"]}
# Which of an item's values each list holds: in order or not, of odd and even length, with repeats.
_ORDINARY_PICKS = [
    (1, 0, 2), (0, 1), (1, 0, 2, 3), (5, 1, 4, 0, 2), (3, 2, 0, 1), (0, 1, 0, 2, 1, 3),
]  # fmt: skip
_EDGE_PICKS = [(), (0,), (0, 0), (0, 0, 0)]


def stand_ins(plain: Values, speller: Speller) -> Values:
    """Return values that are searched as `plain` ones. A witness of a wrong type stays as it is."""

    def spell(value: object, refer: Refer) -> str:
        return speller(value, refer) if plain.admits(value) else value_code(value)

    return replace(plain, speller=spell)


def seed_only(values: Values) -> Values:
    """For a type whose values may well be wrong: enough to test a guard, but not to probe."""
    return Values(values.seed, speller=values.speller)


def one_of(values: Iterable[object]) -> Values:
    choices = tuple(value for value in values if value is not UNKNOWN)
    seed = choices[0] if choices else UNKNOWN
    return Values(seed, choices, (), lambda value: repr(value) in map(repr, choices))


def union(alternatives: Iterable[Values]) -> Values:
    options = list(alternatives)
    plain = [option for option in options if not option.speller]
    # In `int | date`, 3 can stand for only one of the two.
    spelled = [option for option in options if option.speller][:1]
    kept = plain if any(option.ordinary for option in plain) else spelled + plain
    return Values(
        next((option.seed for option in kept if option.seed is not UNKNOWN), UNKNOWN),
        tuple(value for option in kept for value in option.ordinary),
        tuple(value for option in kept for value in option.edges),
        lambda value: any(option.admits(value) for option in kept),
        kept[0].speller if kept else None,
    )


def like(value: object) -> Values:
    """Return the type that an example's value shows."""
    if isinstance(value, list | set) and len(kinds := set(map(type, value))) == 1:
        return collection(type(value), SCALARS.get(kinds.pop().__name__, NOTHING))
    return SCALARS.get(type(value).__name__, NOTHING)


def collection(kind: type, item: Values) -> Values:
    """Return the lists, sets or tuples of any length."""

    def admits(value: Any) -> bool:
        fits = type(value) is kind
        return fits and all(map(item.admits, value))

    ordinary: list[Any] = []
    edges: list[list[object]] = [[]]
    if pool := list(islice(cycle(item.ordinary), 6)):
        ordinary = [[pool[index] for index in picks] for picks in _ORDINARY_PICKS]
        with suppress(TypeError):
            ordinary += [sorted(ordinary[0]), sorted(ordinary[3])]
        edges = [[pool[index] for index in picks] for picks in _EDGE_PICKS]
        edges += (run for edge in item.edges[:3] for run in ([edge], [edge, pool[0]], [edge, edge]))
    seed = _seed(kind, _three_of(item))
    return Values(seed, _built(kind, ordinary), _built(kind, edges), admits, _by_parts([item]))


def mapping(key: Values, item: Values) -> Values:
    lists = collection(list, item)

    def keyed(runs: Iterable[Any]) -> tuple[object, ...]:
        return _built(dict, (zip(key.ordinary, run, strict=False) for run in runs))

    def admits(value: Any) -> bool:
        has_keys = type(value) is dict and all(map(key.admits, value))
        return has_keys and lists.admits([*value.values()])

    keys = _three_of(STRINGS if key.seed is None else key)
    seed = _seed(dict, list(zip(keys, _three_of(item), strict=False)))
    ordinary = keyed(lists.ordinary) if key.ordinary else ()
    return Values(seed, ordinary, keyed(lists.edges), admits, _by_parts([key, item]))


def record(parts: Sequence[Values]) -> Values:
    """Return the tuples that have one value of each part."""

    def admits(value: Any) -> bool:
        fits = type(value) is tuple and len(value) == len(parts)
        return fits and all(part.admits(item) for part, item in zip(parts, value, strict=True))

    seed = tuple(part.seed for part in parts)
    if not all(part.ordinary for part in parts):
        return NOTHING if UNKNOWN in seed else Values(seed, speller=_by_parts(parts))
    ordinary = tuple(
        tuple(part.ordinary[place % len(part.ordinary)] for place, part in enumerate(parts, turn))
        for turn in range(4)
    )
    return Values(seed, ordinary, (tuple(part.all[0] for part in parts),), admits, _by_parts(parts))


def _three_of(item: Values) -> list[object]:
    if item.ordinary and not item.edges:  # The type lists its values.
        return list(islice(cycle(item.ordinary), 3))
    if not item.has_seed:
        return _RISING[int] if item.seed is None else []
    return _RISING.get(type(item.seed), [item.seed] * 3)


def _seed(kind: type, items: Sequence[object]) -> object:
    return next(filter(None, _built(kind, [items])), UNKNOWN)


def _built(kind: type, contents: Iterable[Any]) -> tuple[object, ...]:
    try:
        return tuple(map(kind, contents))
    except TypeError:  # The type asks for keys that cannot be hashed.
        return ()


def _by_parts(parts: Sequence[Values]) -> Speller | None:
    """Spell a container's items by the parts in turn. For a mapping, they are key and value."""

    def spell(value: object, refer: Refer) -> str:
        turns = cycle(parts)

        def spelled(item: object) -> Named:
            return Named(next(turns).code(item, refer))

        if isinstance(value, dict):
            return value_code({spelled(key): spelled(item) for key, item in value.items()})
        if isinstance(value, list | tuple | set):
            return value_code(type(value)(map(spelled, value)))
        return value_code(value)

    return spell if any(part.speller for part in parts) else None
