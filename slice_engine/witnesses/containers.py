"""Take strings and collections apart, and put them together again as the same type."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import count, cycle, islice
from typing import Any

Container = str | bytes | list[Any] | tuple[Any, ...] | set[Any] | dict[Any, Any]
CONTAINERS = (str, bytes, list, tuple, set, dict)

_MOST_ELEMENTS = 200


def items_of(value: Container) -> list[Any]:
    """Return the items in an order that is the same on every run."""
    return sorted(value, key=repr) if isinstance(value, set) else list(value)


def leaves(value: object) -> Iterator[object]:
    """Yield the value or, for a collection, its items at any depth. A mapping's are its values."""
    if not isinstance(value, list | tuple | set | dict):
        yield value
        return
    for item in value.values() if isinstance(value, dict) else value:
        yield from leaves(item)


def mapped(value: object, change: Callable[[Any], object]) -> object:
    """Change each item of a collection, or each value of a mapping. Leave anything else."""
    if isinstance(value, dict):
        return {key: change(item) for key, item in value.items()}
    return type(value)(map(change, value)) if isinstance(value, list | tuple | set) else value


def rebuilt(like: Container, *variants: Sequence[Any]) -> list[object]:
    """Return a container of the same type for each list of items that can make one."""
    results: list[object] = []
    for items in variants:
        try:
            if isinstance(like, dict):
                filler = next(iter(like.values()), 1)
                results.append({key: like.get(key, filler) for key in items})
            else:
                results.append("".join(items) if isinstance(like, str) else type(like)(items))
        except (TypeError, ValueError):
            continue
    return results


def resized(value: Container, length: int) -> list[object]:
    """Return containers of that length. They differ, since other conditions bind their items."""
    items = items_of(value) or ["a" if isinstance(value, str) else 1]
    repeated, distinct = [items[0]] * length, list(islice(_counting_from(items[0]), length))
    cycled = list(islice(cycle(items), length))
    # A long value is readable only as a repetition or a range.
    variants = [repeated, distinct] if length > 12 else [cycled, distinct, repeated]
    results = rebuilt(value, *variants, distinct[::-1])
    return [made for made in results if isinstance(made, CONTAINERS) and len(made) == length]


def shape_like(value: object) -> tuple[int, ...]:
    """Return the shape of nested lists, going by their first items."""
    if not isinstance(value, list | tuple):
        return ()
    return (len(value), *shape_like(value[0] if value else None))


def shapes_beside(shape: tuple[Any, ...]) -> Iterator[tuple[object, ...]]:
    if all(type(size) is int for size in shape):
        yield from ((*shape[:at], size + 1, *shape[at + 1 :]) for at, size in enumerate(shape))
        yield from (shape[1:], (2, *shape))


def filled(shape: tuple[Any, ...], like: object) -> list[object]:
    """Return nested lists of that shape that hold the first number of `like`, if they are small."""
    if not shape or not 0 < math.prod(shape) <= _MOST_ELEMENTS or min(shape) < 0:
        return []
    while isinstance(like, list | tuple):
        like = like[0] if like else 1
    nested: object = like if isinstance(like, int | float) else 1
    for size in reversed(shape):
        nested = [nested] * size
    return [nested]


def _counting_from(item: object) -> Iterator[object]:
    if isinstance(item, int | float):
        return count(item)
    if isinstance(item, str) and len(item) == 1:
        return map(chr, range(ord(item), 0xD800))
    return (f"{item}{n}" for n in count()) if isinstance(item, str) else cycle([item])
