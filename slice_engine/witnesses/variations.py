"""Vary a value that is known to work, and keep its type, its sign and its structure."""

import random
from typing import Any

from msgspec.structs import replace

from slice_engine.witnesses.calls import EXACT_NUMBERS, Made
from slice_engine.witnesses.containers import CONTAINERS, items_of, rebuilt

_LARGEST_EXACT = 2**53


def varied(value: Any, draw: random.Random) -> object:
    """Return a nearby value. It is never zero or empty, since only a type or a rule allows those."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return _near(value, draw)
    if isinstance(value, Made):
        return _with_a_field_varied(value, draw)
    if not isinstance(value, CONTAINERS) or not value:
        return value
    if isinstance(value, dict):
        if _is_table(value) and draw.random() < 0.6:
            return _with_rows_varied(value, draw)
        key = draw.choice(list(value))
        return {**value, key: _item_varied(value[key], draw, is_fixed=_is_table(value))}
    if isinstance(value, str) and draw.random() < 0.15:
        return draw.choice([value.upper(), value.lower(), value.title()])
    if isinstance(value, str) and " " in value and draw.random() < 0.5:
        return " ".join(_rearranged(value.split(" "), draw))
    items = items_of(value)
    is_record = isinstance(value, tuple) and len(set(map(type, items))) > 1
    if isinstance(value, str | bytes) or (not is_record and draw.random() < 0.5):
        return [*rebuilt(value, _rearranged(items, draw)), value][0]
    # Rows of one length may be a matrix, or pairs, so they keep that length.
    is_grid = len({len(row) if isinstance(row, list | tuple) else None for row in items}) == 1
    items = [_item_varied(item, draw, is_grid) if draw.random() < 0.5 else item for item in items]
    return [*rebuilt(value, items), value][0]


def _item_varied(item: object, draw: random.Random, is_fixed: bool) -> object:
    if not (is_fixed and isinstance(item, list | tuple) and item):
        return varied(item, draw)
    place, items = draw.randrange(len(item)), list(item)
    items[place] = _item_varied(items[place], draw, is_fixed)
    return type(item)(items)


def _near(number: float, draw: random.Random) -> float:
    if not abs(number) < _LARGEST_EXACT:
        return number
    size = abs(number)
    sizes = [size + 1, size - 1, size / 2, size + 7, draw.randrange(13)]
    if 0 < size < 1:  # It may well be a share.
        sizes = [size / 2, size / 4, (size + 1) / 2]
    near = type(number)(round(draw.choice(sizes), 9))
    return number if near <= 0 else near if number >= 0 else -near


def _with_a_field_varied(made: Made, draw: random.Random) -> Made:
    match made.positional:
        case [str(digits)] if made.name.endswith(EXACT_NUMBERS):
            is_decimal = digits.replace(".", "", 1).isdecimal()
            return (
                replace(made, positional=(str(_near(float(digits), draw)),)) if is_decimal else made
            )
        case [dict() | list() as content, *rest] if made.name.endswith(("DataFrame", "array")):
            return replace(made, positional=(varied(content, draw), *rest))
    fields: dict[Any, object] = {**dict(enumerate(made.positional or ())), **made.keywords}
    if not fields:
        return made
    key = draw.choice(list(fields))
    fields[key] = varied(fields[key], draw)
    positional = tuple(value for key, value in fields.items() if isinstance(key, int))
    return Made(made.name, made.owner, positional, {key: fields[key] for key in made.keywords})


def _is_table(value: dict[Any, Any]) -> bool:
    lengths = {len(column) if isinstance(column, list) else 0 for column in value.values()}
    return len(lengths) == 1 and 0 not in lengths


def _with_rows_varied(table: dict[Any, list[Any]], draw: random.Random) -> object:
    """Rearrange the rows, or repeat one cell in another row, as a key that is not unique."""
    key = draw.choice(list(table))
    rows = list(range(len(table[key])))
    if len(rows) > 1 and draw.random() < 0.5:
        source, target = draw.sample(rows, 2)
        return {**table, key: [table[key][source if row == target else row] for row in rows]}
    rows = _rearranged(rows, draw)
    return {name: [column[row] for row in rows] for name, column in table.items()}


def _rearranged(items: list[Any], draw: random.Random) -> list[Any]:
    cut = draw.randrange(len(items))
    choices = [
        draw.sample(items, len(items)),
        draw.choices(items, k=len(items) + 1),
        items[: cut + 1],
        items[:cut] + items[cut + 1 :],
        items[: cut + 1] + items[cut:],
        items[::-1],
    ]
    return draw.choice(choices) or items
