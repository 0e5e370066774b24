"""Valid inputs that differ from the examples, on which candidates can be told apart."""

import random
from typing import Any

from slice_engine.contract.evaluate import Arguments
from slice_engine.witnesses.containers import CONTAINERS, items_of, rebuilt, resized
from slice_engine.witnesses.search import Search, distinct

_MOST_INPUTS = 40
_MOST_DRAWS = 200
_LARGEST_CHEAP = 200
_LARGE = 3000  # Python allows 1,000 frames, and a step may take two items.


def valid_inputs(search: Search) -> list[Arguments]:
    """Return the inside witnesses, then seeded variations of the examples."""
    if search.guessed or not search.starts:
        return []
    draw = random.Random(0)
    varied = (_varied_call(draw.choice(search.starts), draw) for _ in range(_MOST_DRAWS))
    # A large input would reward speed, and the question here is who is right.
    cheap = [call for call in search.inside_edges if all(map(_is_cheap, call.values()))]
    calls = distinct([*cheap, *filter(search.is_valid, varied)])
    return calls[:_MOST_INPUTS]


def large_inputs(search: Search) -> list[Arguments]:
    """Return an example's input with each argument in turn made large, where that is valid."""
    starts = [] if search.guessed else search.starts[:2]
    calls = (
        {**start, name: large}
        for start in starts
        for name, value in start.items()
        for large in _enlarged(value)
    )
    return list(filter(search.is_valid, calls))


def _enlarged(value: object) -> list[object]:
    if isinstance(value, CONTAINERS):
        return resized(value, _LARGE)
    return [_LARGE] if type(value) is int else []


def _is_cheap(value: object) -> bool:
    size = len(value) if isinstance(value, CONTAINERS) else value
    return not isinstance(size, int | float) or abs(size) <= _LARGEST_CHEAP


def _varied_call(call: Arguments, draw: random.Random) -> Arguments:
    if not call:
        return call
    chosen = draw.choice(list(call))
    return {
        name: _varied(value, draw) if name == chosen or draw.random() < 0.3 else value
        for name, value in call.items()
    }


def _varied(value: Any, draw: random.Random) -> object:
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return type(value)(
            draw.choice([value + 1, value - 1, -value, value / 2, value + 7, draw.randrange(13)])
            if abs(value) < 2**53
            else value
        )
    if isinstance(value, dict) and value and draw.random() < 0.5:
        key = draw.choice(list(value))
        return {**value, key: _varied(value[key], draw)}
    if isinstance(value, str) and draw.random() < 0.15:
        return draw.choice([value.upper(), value.lower(), value.title()])
    if isinstance(value, str) and " " in value and draw.random() < 0.5:
        return " ".join(_rearranged(value.split(" "), draw))
    if not isinstance(value, CONTAINERS) or not value:
        return value
    items = items_of(value)
    if not isinstance(value, str | bytes | dict) and draw.random() < 0.5:
        items = [_varied(item, draw) if draw.random() < 0.5 else item for item in items]
    else:
        items = _rearranged(items, draw)
    return [*rebuilt(value, items), value][0]


def _rearranged(items: list[Any], draw: random.Random) -> list[Any]:
    cut = draw.randrange(len(items))
    return draw.choice(
        [
            draw.sample(items, len(items)),
            draw.choices(items, k=len(items) + 1),
            items[: cut + 1],
            items[:cut] + items[cut + 1 :],
            items[: cut + 1] + items[cut:],
            items[::-1],
        ]
    )
