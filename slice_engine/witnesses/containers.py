"""Take strings and collections apart, and put them together again as the same type."""

from collections.abc import Iterator, Sequence
from itertools import count, cycle, islice
from typing import Any

Container = str | bytes | list[Any] | tuple[Any, ...] | set[Any] | dict[Any, Any]
CONTAINERS = (str, bytes, list, tuple, set, dict)


def items_of(value: Container) -> list[Any]:
    """Return the items in an order that is the same on every run."""
    return sorted(value, key=repr) if isinstance(value, set) else list(value)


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
    return [it for it in results if isinstance(it, CONTAINERS) and len(it) == length]


def _counting_from(item: object) -> Iterator[object]:
    if isinstance(item, int | float):
        return count(item)
    if isinstance(item, str) and len(item) == 1:
        return map(chr, range(ord(item), 0xD800))
    return (f"{item}{n}" for n in count()) if isinstance(item, str) else cycle([item])
