"""The values of a type, and how those of a union or a container follow from its parts."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import Any

from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.witnesses.calls import Made
from slice_engine.witnesses.containers import mapped


def unchanged(value: object) -> object:
    return value


@dataclass(frozen=True)
class Values:
    seed: object = UNKNOWN
    """Where a `EdgeSearch` starts. It is None if any value will do, and UNKNOWN if none can be made."""
    ordinary: tuple[object, ...] = ()
    """Values that nobody would think twice about passing."""
    edges: tuple[object, ...] = ()
    """Values that are easily forgotten, such as 0 and the empty list."""
    guesses: tuple[object, ...] = ()
    """Values that may get a call through, but may well be wrong, such as a made-up path."""
    admits: Callable[[Any], bool] = lambda value: False
    """Whether a value surely is of the type, or converts to it."""
    convert: Callable[[Any], object] = unchanged
    """A `EdgeSearch` moves only plain data. This turns its 3 into the third day, for example."""

    @property
    def all(self) -> tuple[object, ...]:
        return self.edges + self.ordinary

    @property
    def has_seed(self) -> bool:
        return self.seed is not None and self.seed is not UNKNOWN


def _scalars(ordinary: tuple[object, ...], edges: tuple[object, ...], *types: type) -> Values:
    return Values(ordinary[0], ordinary, edges, admits=lambda value: type(value) in types)


NOTHING = Values()
ANYTHING = Values(None, guesses=("abc", 3, [1, 2, 3], {"a": 1, "b": 2}))
NONE = Values(edges=(None,), admits=lambda value: value is None)
INTEGERS = _scalars((3, 2, 4, 5, 7, 10, 12, 25, 60, 100), (0, 1, -1, -7), int)
FLOATS = _scalars((2.5, 0.5, 0.25, 2.0, 10.0, 0.9, 75.5), (0.0, 1.0, -1.0, -0.5), int, float)
STRINGS = _scalars(("abc", "two words", "Hello, World!", "ab", "x1", "banana"), ("", "a", " "), str)
SCALARS = {
    "int": INTEGERS,
    "float": FLOATS,
    "complex": _scalars((2 + 1j, -1j), (0j,), complex),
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
_MOST_GUESSES = 4


def converted(plain: Values, make: Callable[[Any], object]) -> Values:
    """Return the objects that are made from plain values. A value of another type stays as it is."""

    def convert(value: object) -> object:
        is_plain = not isinstance(value, Made) and plain.admits(value)
        return make(plain.convert(value)) if is_plain else value

    groups = (tuple(map(make, group)) for group in (plain.ordinary, plain.edges, plain.guesses))
    ordinary, edges, guesses = groups
    return Values(plain.seed, ordinary, edges, guesses, plain.admits, convert)


def doubtful(values: Values) -> Values:
    """Demote a type's everyday values to guesses."""
    guesses = few((*values.ordinary[:2], *values.guesses))
    return Values(values.seed, guesses=guesses, convert=values.convert)


def few(guesses: tuple[object, ...]) -> tuple[object, ...]:
    """Keep the first guesses, and the last, which may be a mock."""
    return guesses[:_MOST_GUESSES] + guesses[_MOST_GUESSES:][-1:]


def one_of(values: Iterable[object]) -> Values:
    choices = tuple(value for value in values if value is not UNKNOWN)
    seed = choices[0] if choices else UNKNOWN
    return Values(seed, choices, admits=lambda value: repr(value) in map(repr, choices))


def union(alternatives: Iterable[Values]) -> Values:
    # In `date | int`, a searched 3 stays a number.
    options = sorted(alternatives, key=lambda own: own.convert is not unchanged or not own.ordinary)

    def convert(value: object) -> object:
        admitting = [option for option in options if option.admits(value)]
        for option in admitting[:1] or options:
            value = option.convert(value)
        return value

    return Values(
        next((option.seed for option in options if option.seed is not UNKNOWN), UNKNOWN),
        tuple(value for option in options for value in option.ordinary),
        tuple(value for option in options for value in option.edges),
        tuple(value for option in options for value in option.guesses),
        lambda value: any(option.admits(value) for option in options),
        _if_needed(convert, options),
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
    return Values(
        _seed(kind, _three_of(item)),
        _built(kind, ordinary),
        _built(kind, edges),
        _built(kind, ([guess, guess] for guess in few(item.guesses))),
        admits,
        _if_needed(lambda value: mapped(value, item.convert), [item]),
    )


def mapping(key: Values, item: Values) -> Values:
    lists, keys = collection(list, item), STRINGS if key.seed is None else key

    def keyed(runs: Iterable[Any], names: Sequence[object]) -> tuple[object, ...]:
        return _built(dict, (zip(names, run, strict=False) for run in runs))

    def admits(value: Any) -> bool:
        has_keys = type(value) is dict and all(map(key.admits, value))
        return has_keys and lists.admits([*value.values()])

    def convert(value: object) -> object:
        if not isinstance(value, dict):
            return value
        return {key.convert(name): item.convert(own) for name, own in value.items()}

    return Values(
        _seed(dict, list(zip(_three_of(keys), _three_of(item), strict=False))),
        keyed(lists.ordinary, key.ordinary) if key.ordinary else (),
        keyed(lists.edges, key.ordinary),
        keyed(lists.guesses, keys.ordinary or keys.guesses),
        admits,
        _if_needed(convert, [key, item]),
    )


def record(parts: Sequence[Values]) -> Values:
    """Return the tuples that have one value of each part."""

    def fits(value: Any) -> bool:
        return type(value) is tuple and len(value) == len(parts)

    def admits(value: Any) -> bool:
        return fits(value) and all(own.admits(x) for own, x in zip(parts, value, strict=True))

    def convert(value: Any) -> object:
        pairs = zip(parts, value, strict=True) if fits(value) else None
        return tuple(part.convert(item) for part, item in pairs) if pairs else value

    pools = [part.ordinary or part.guesses or (None,) for part in parts]
    tuples = tuple(
        tuple(pool[place % len(pool)] for place, pool in enumerate(pools, turn))
        for turn in range(4)
    )
    seed = tuple(part.seed for part in parts)
    values = Values(UNKNOWN if UNKNOWN in seed else seed, tuples, (), (), admits)
    values = replace(values, convert=_if_needed(convert, parts))
    if not all(part.ordinary for part in parts):
        return doubtful(values)
    return replace(values, edges=(tuple(part.all[0] for part in parts),))


def _three_of(item: Values) -> list[object]:
    if isinstance(item.seed, Made) or (item.ordinary and not item.edges):
        return list(islice(cycle(item.ordinary or [item.seed]), 3))
    if not item.has_seed:
        return _RISING[int] if item.seed is None else []
    return _RISING.get(type(item.seed), [item.seed] * 3)


def _seed(kind: type, items: Sequence[object]) -> object:
    return next(filter(None, _built(kind, [items])), UNKNOWN)


def _built(kind: type, contents: Iterable[Any]) -> tuple[object, ...]:
    built = []
    for content in contents:
        with suppress(TypeError):  # The type may ask for keys that cannot be hashed.
            built.append(kind(content))
    return tuple(built)


def _if_needed(
    convert: Callable[[Any], object], parts: Iterable[Values]
) -> Callable[[Any], object]:
    return unchanged if all(part.convert is unchanged for part in parts) else convert
