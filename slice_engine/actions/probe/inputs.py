"""Choose the calls to make: all within the contract, edges first, the same on every run."""

import random
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations, islice, product

from slice_engine.actions.probe.calls import Call, Start
from slice_engine.actions.probe.landmarks import landmarks
from slice_engine.actions.probe.values import Values
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import holds
from slice_engine.readers.docstring.specification import Specification, specify
from slice_engine.syntax.function import Function
from slice_engine.syntax.signature import Passing
from slice_engine.witnesses.search import Search

_MOST_STARTS = 2
_MOST_DRAWS = 1500
_WIDEST_ENUMERATED = 32
_SIGNED_NAME = re.compile(r"[abcxyzv]\d?|val(?:ue)?s?|xs|num(?:ber)?s|angle|degrees|delta|offset")


@dataclass(frozen=True)
class Range:
    """The values to try for one parameter."""

    ordinary: tuple[object, ...]
    edges: tuple[object, ...]
    is_stated: bool
    """Whether the contract speaks of it, so that its author has thought of its limits."""
    has_floor: bool
    """Whether the contract bounds it from below, so that a negative value is allowed on purpose."""
    is_closed: bool
    """Whether the contract lists its values, or bounds them on both sides."""

    @property
    def values(self) -> tuple[object, ...]:
        return self.edges + self.ordinary


@dataclass(frozen=True)
class Inputs:
    function: Function
    conditions: Sequence[Condition]
    typed: Mapping[str, Values]
    held: Collection[str]
    """The parameters that take no values but those of examples and defaults."""
    starts: Sequence[Start]
    bare: Start | None
    """How to reach the function, if no example shows it."""

    @cached_property
    def examples(self) -> list[Call]:
        return _distinct(Call(start, start.values) for start in self.starts)

    @cached_property
    def bases(self) -> list[Call]:
        """The calls that the others are variations of."""
        return self.examples[:_MOST_STARTS] or self._made_up()

    @property
    def _spec(self) -> Specification:
        return specify(self.function)

    @cached_property
    def ranges(self) -> dict[str, Range]:
        free = {name: declared for name, declared in self.typed.items() if name not in self.held}
        found = {name: self._range(name, declared) for name, declared in free.items()}
        return {name: it for name, it in found.items() if it.values}

    @property
    def required(self) -> list[str]:
        gathered = (Passing.VARIADIC, Passing.KEYWORDS)
        parameters = self._spec.signature.parameters
        return [it.name for it in parameters if it.default is None and it.passing not in gathered]

    def calls(self, most: int) -> list[Call]:
        bases = self.bases
        allowed = filter(self.allows, chain(self._systematic(bases), self._drawn(bases)))
        return _distinct(chain(self.examples, bases, allowed), most)

    def allows(self, call: Call) -> bool:
        changed = set(call.changed)
        return all(
            holds(it, call.arguments)
            for it in self.conditions
            if changed.intersection(it.parameters)
        )

    def _made_up(self) -> list[Call]:
        if not self.bare or not self.ranges.keys() >= set(self.required):
            return []
        bare = Call(self.bare, self.bare.values)
        draw = random.Random(0)
        ranges = {name: self.ranges[name] for name in self.required}
        first = {name: (it.ordinary or it.edges)[0] for name, it in ranges.items()}
        drawn = (
            {name: draw.choice(it.ordinary or it.edges) for name, it in ranges.items()}
            for _ in range(_MOST_DRAWS)
        )
        witnessed = (
            {name: call[name] for name in self.ranges if self.typed[name].admits(call.get(name))}
            for call in self._witnesses
        )
        calls = (bare.having(**first | values) for values in chain([first], drawn, witnessed))
        return list(islice(filter(self.allows, calls), 1))

    def _systematic(self, bases: list[Call]) -> Iterator[Call]:
        def singly(part: str) -> Iterator[Call]:
            for base, (name, values) in product(bases, self.ranges.items()):
                yield from (base.having(**{name: value}) for value in getattr(values, part))

        yield from singly("edges")
        yield from singly("ordinary")
        for base, witness in product(bases[:1], self._witnesses):
            fitting = (n for n in self.ranges if n in witness and self.typed[n].admits(witness[n]))
            yield base.having(**{name: witness[name] for name in fitting})
        for base, (one, two) in product(bases[:1], combinations(self.ranges, 2)):
            firsts, seconds = (
                self.ranges[n].edges[:3] + self.ranges[n].ordinary[:2] for n in (one, two)
            )
            yield from (base.having(**{one: a, two: b}) for a, b in product(firsts, seconds))

    def _drawn(self, bases: list[Call]) -> Iterator[Call]:
        draw = random.Random(0)
        for _ in range(_MOST_DRAWS if bases else 0):
            chosen = (
                n for n in self.ranges if draw.random() < (0.8 if n in self.required else 0.3)
            )
            yield draw.choice(bases).having(
                **{n: draw.choice(self.ranges[n].values) for n in chosen}
            )

    def _range(self, name: str, declared: Values) -> Range:
        about = [it for it in self.conditions if name in it.parameters and not it.is_type_check]
        alone = [it for it in about if it.parameters == (name,)]

        def kept(values: Iterable[object]) -> tuple[object, ...]:
            fitting = {repr(it): it for it in values if declared.admits(it)}.values()
            return tuple(it for it in fitting if all(holds(x, {name: it}) for x in alone))

        has_floor = _is_bounded(alone, name, -1)
        is_signed = has_floor or self._is_signed(name)
        is_closed = not declared.edges or (
            _is_bounded(alone, name, 1) and _is_bounded(alone, name, -1)
        )
        witnessed = [call[name] for call in self._witnesses if name in call] if alone else []
        bounds = [it for it in kept(witnessed) if isinstance(it, int | float)]
        within = _between(min(bounds), max(bounds)) if bounds and is_closed else []
        edges = kept(it for it in [*declared.edges, *witnessed] if is_signed or not is_negative(it))
        ordinary = kept([*declared.ordinary, *within])
        edges += kept(it for it in landmarks(self.function.node) if it not in edges + ordinary)
        return Range(
            tuple(it for it in ordinary if it not in edges),
            edges,
            bool(about),
            has_floor,
            is_closed,
        )

    def _is_signed(self, name: str) -> bool:
        """A count or a width below zero is nonsense that no docstring bothers to forbid."""
        entry = " ".join(it.text for it in self._spec.segments if name in it.context.parameters)
        handling = rf"abs\({name}\)|[(=n] ?-{name}\b|\b{name} (?:<|>=) 0|\b{name} [<>]=? -\d"
        return bool(
            _SIGNED_NAME.fullmatch(name)
            or re.search(r"\b(?:signed|(?:be|or) negative)", entry)
            or re.search(handling, self.function.text)
            or any(is_negative(call.arguments.get(name)) for call in self.examples)
        )

    @cached_property
    def _witnesses(self) -> list[dict[str, object]]:
        search = Search(self._spec, self.conditions)
        return [dict(call) for it in search.conditions for call in search.around(it).inside]


def is_negative(value: object) -> bool:
    """Whether it is, or holds, a number below zero."""
    if isinstance(value, list | tuple | set | dict):
        return any(map(is_negative, value.values() if isinstance(value, dict) else value))
    return isinstance(value, int | float) and value < 0


def _is_bounded(conditions: Sequence[Condition], name: str, side: int) -> bool:
    return any(holds(it, {name: side * 10**12}) is False for it in conditions if _is_numeric(it))


def _is_numeric(condition: Condition) -> bool:
    parts = list(c.walk(condition.predicate))
    is_limit = any(isinstance(part, c.Compare | c.Between | c.OneOf) for part in parts)
    return is_limit and not any(isinstance(part, c.Of) for part in parts)


def _between(low: float, high: float) -> list[object]:
    if isinstance(low, int) and isinstance(high, int):
        return [*range(low, high, max((high - low) // _WIDEST_ENUMERATED, 1))]
    return [round(low + (high - low) * share, 6) for share in (0.5, 0.25, 0.75)]


def _distinct(calls: Iterable[Call], most: int | None = None) -> list[Call]:
    found: dict[tuple[str, str], Call] = {}
    for call in calls:
        found.setdefault((call.prelude, call.code), call)
        if len(found) == most:
            break
    return list(found.values())
