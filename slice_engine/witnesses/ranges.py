"""The values to try for one parameter: those of its type that its own conditions allow."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import filterfalse

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import holds
from slice_engine.witnesses.body import tested_values
from slice_engine.witnesses.calls import plain
from slice_engine.witnesses.containers import leaves
from slice_engine.witnesses.libraries import has_mock
from slice_engine.witnesses.parameters import Parameters
from slice_engine.witnesses.values import like

_WIDEST_ENUMERATED = 32
_SIGNED_NAME = re.compile(r"[abcxyzv]\d?|val(?:ue)?s?|xs|num(?:ber)?s|angle|degrees|delta|offset")


@dataclass(frozen=True)
class Range:
    ordinary: tuple[object, ...] = ()
    edges: tuple[object, ...] = ()
    guesses: tuple[object, ...] = ()
    mocks: tuple[object, ...] = ()
    """Guesses that are or hold a mock. They are tried only when nothing else gets through."""
    is_stated: bool = False
    """Whether the contract speaks of it, so that its author has thought of its limits."""
    has_floor: bool = False
    """Whether the contract bounds it from below, so that a negative value is allowed on purpose."""
    is_closed: bool = False
    """Whether the contract lists its values, or bounds them on both sides."""

    @property
    def values(self) -> tuple[object, ...]:
        return self.edges + self.ordinary


def range_of(parameters: Parameters, name: str, given: Sequence[object], is_shown: bool) -> Range:
    """`given` holds what written calls pass for it. With `is_shown`, those need no guess beside them."""
    declared = parameters.values[name]
    limits = [rule for rule in parameters.conditions if not rule.is_type_check]
    about = [rule for rule in limits if name in rule.parameters]
    alone = [rule for rule in about if rule.parameters == (name,)]

    def is_allowed(value: object) -> bool:
        return all(holds(rule, {name: plain(value)}) is not False for rule in alone)

    def kept(values: Iterable[object]) -> tuple[object, ...]:
        return tuple(filter(is_allowed, {repr(value): value for value in values}.values()))

    def typed(values: Iterable[object]) -> list[object]:
        return [declared.convert(value) for value in values if declared.admits(value)]

    has_floor = _is_bounded(alone, name, -1)
    is_signed = has_floor or is_negative([*given]) or _is_signed(parameters, name)
    is_listed = bool(declared.ordinary) and not declared.edges
    is_closed = is_listed or (has_floor and _is_bounded(alone, name, 1))
    witnesses = parameters.search.inside_edges if alone else []
    at_limits = kept(witness[name] for witness in witnesses if name in witness)
    bounds = [
        limit for limit in at_limits if isinstance(limit, int | float) and declared.admits(limit)
    ]
    within = _between(min(bounds), max(bounds)) if bounds and is_closed else []
    ordinary = kept([*declared.ordinary, *typed(within)])
    edges = kept(x for x in [*declared.edges, *typed(at_limits)] if is_signed or not is_negative(x))
    tested = tested_values(parameters.body, name, parameters.values)
    edges += kept(x for x in typed(tested) if x not in edges + ordinary)
    ordinary = tuple(value for value in ordinary if value not in edges)
    guesses = [] if is_shown else list(parameters.guesses(name))
    if given and not declared.all:  # Only a written call shows the type, so its edges may be wrong.
        guesses += like(given[0]).edges
    real, mocks = apart_from_mocks(kept(guesses))
    has_values = ordinary or edges or real or (mocks and not is_allowed(None))
    if name in parameters.required and not has_values:
        real = (None,)  # It gets through wherever the argument is not used.
    return Range(ordinary, edges, real, mocks, bool(about), has_floor, is_closed)


def apart_from_mocks(guesses: Sequence[object]) -> tuple[tuple[object, ...], tuple[object, ...]]:
    return tuple(filterfalse(has_mock, guesses)), tuple(filter(has_mock, guesses))


def is_negative(value: object) -> bool:
    """Whether it is, or holds, a number below zero."""
    return any(isinstance(leaf, int | float) and leaf < 0 for leaf in leaves(plain(value)))


def _is_signed(parameters: Parameters, name: str) -> bool:
    """A count or a width below zero is nonsense that no docstring bothers to forbid."""
    entry = (part.text for part in parameters.spec.segments if name in part.context.parameters)
    handling = rf"abs\({name}\)|[(=n] ?-{name}\b|\b{name} (?:<|>=) 0|\b{name} [<>]=? -\d"
    return bool(
        _SIGNED_NAME.fullmatch(name)
        or re.search(r"\b(?:signed|(?:be|or) negative)", " ".join(entry))
        or re.search(handling, parameters.body_text)
    )


def _is_bounded(conditions: Sequence[Condition], name: str, side: int) -> bool:
    far = {name: side * 10**12}
    return any(holds(condition, far) is False for condition in filter(_is_numeric, conditions))


def _is_numeric(condition: Condition) -> bool:
    parts = list(c.walk(condition.predicate))
    is_limit = any(isinstance(part, c.Compare | c.Between | c.OneOf) for part in parts)
    return is_limit and not any(isinstance(part, c.Of) for part in parts)


def _between(low: float, high: float) -> list[object]:
    if isinstance(low, int) and isinstance(high, int):
        return [*range(low, high, max((high - low) // _WIDEST_ENUMERATED, 1))]
    return [round(low + (high - low) * share, 6) for share in (0.5, 0.25, 0.75)]
