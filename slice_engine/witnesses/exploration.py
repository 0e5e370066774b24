"""Go through the documented types' values: within the contract, edges first, alike on every run."""

import random
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, product

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import Arguments, holds
from slice_engine.witnesses.containers import leaves
from slice_engine.witnesses.inputs import Inputs
from slice_engine.witnesses.landmarks import landmarks
from slice_engine.witnesses.search import Search
from slice_engine.witnesses.starts import Call, Start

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


class Exploration:
    def __init__(
        self, inputs: Inputs, held: Collection[str], examples: Sequence[Start], bare: Start | None
    ) -> None:
        """`held` parameters keep their examples' values. `bare` serves if there is no example."""
        self.inputs, self.held, self.bare = inputs, held, bare
        self.examples = _distinct(Call(start, start.values) for start in examples)
        self.typed = [name for name, values in inputs.values.items() if values.all]
        ranges = {name: self._range(name) for name in self.typed if name not in held}
        self.ranges = {name: found for name, found in ranges.items() if found.values}
        self.bases = self.examples[:_MOST_STARTS] or self._made_up()
        """The calls that the others are variations of."""

    def calls(self, most: int) -> list[Call]:
        varied = filter(self.allows, chain(self._systematic(), self._drawn())) if self.bases else ()
        return _distinct(chain(self.examples, self.bases, varied), most)

    def allows(self, call: Call) -> bool:
        changed = set(call.changed)
        at_stake = (rule for rule in self.inputs.conditions if changed & {*rule.parameters})
        return all(holds(condition, call.arguments) for condition in at_stake)

    def neighbours(self, call: Call) -> Iterator[Call]:
        """Yield the calls that differ from this one in one argument."""
        for name, own in self.ranges.items():
            given = [call.start.values[name]] if name in call.start.values else []
            yield from (call.having({name: value}) for value in [*given, *own.values])

    def _made_up(self) -> list[Call]:
        inputs = self.inputs
        if not self.bare or not self.ranges.keys() >= set(inputs.required):
            return []
        first = {name: (own.ordinary or own.edges)[0] for name, own in self.ranges.items()}
        base = Call(self.bare, self.bare.values).having({n: first[n] for n in inputs.required})
        solved = Search(inputs.spec, inputs.conditions, first).starts + inputs.search.inside_edges
        mended = (self._moved(base, witness) for witness in solved)
        return [*filter(self.allows, [base, *mended])][:1]

    def _systematic(self) -> Iterator[Call]:
        first, ranges = self.bases[0], self.ranges
        for base, name in product(self.bases, ranges):
            yield from (base.having({name: value}) for value in ranges[name].edges)
        for base, name in product(self.bases, ranges):
            yield from (base.having({name: value}) for value in ranges[name].ordinary)
        yield from (self._moved(first, witness) for witness in self.inputs.search.inside_edges)
        few = {name: own.edges[:3] + own.ordinary[:2] for name, own in ranges.items()}
        for one, two in combinations(ranges, 2):
            yield from (first.having({one: a, two: b}) for a, b in product(few[one], few[two]))

    def _drawn(self) -> Iterator[Call]:
        draw, required = random.Random(0), self.inputs.required
        for _ in range(_MOST_DRAWS):
            base = draw.choice(self.bases)
            chosen = (n for n in self.ranges if draw.random() < (0.8 if n in required else 0.3))
            yield base.having({name: draw.choice(self.ranges[name].values) for name in chosen})

    def _moved(self, call: Call, witness: Arguments) -> Call:
        """Give the call those of a witness's arguments that are free to vary, and of their type."""
        free = {name: value for name, value in witness.items() if name in self.ranges}
        return call.having({n: x for n, x in free.items() if self.inputs.values[n].admits(x)})

    def _range(self, name: str) -> Range:
        inputs, declared = self.inputs, self.inputs.values[name]
        limits = [rule for rule in inputs.conditions if not rule.is_type_check]
        about = [rule for rule in limits if name in rule.parameters]
        alone = [rule for rule in about if rule.parameters == (name,)]

        def kept(values: Iterable[object]) -> tuple[object, ...]:
            fitting = {repr(value): value for value in values if declared.admits(value)}.values()
            return tuple(x for x in fitting if all(holds(rule, {name: x}) for rule in alone))

        has_floor = _is_bounded(alone, name, -1)
        is_signed = has_floor or self._is_signed(name)
        is_closed = not declared.edges or (has_floor and _is_bounded(alone, name, 1))
        witnessed = [call[name] for call in inputs.search.inside_edges if alone and name in call]
        bounds = [value for value in kept(witnessed) if isinstance(value, int | float)]
        within = _between(min(bounds), max(bounds)) if bounds and is_closed else []
        edges = kept(x for x in [*declared.edges, *witnessed] if is_signed or not is_negative(x))
        ordinary = kept([*declared.ordinary, *within])
        edges += kept(x for x in landmarks(inputs.function.node) if x not in edges + ordinary)
        ordinary = tuple(value for value in ordinary if value not in edges)
        return Range(ordinary, edges, bool(about), has_floor, is_closed)

    def _is_signed(self, name: str) -> bool:
        """A count or a width below zero is nonsense that no docstring bothers to forbid."""
        entry = (part.text for part in self.inputs.spec.segments if name in part.context.parameters)
        handling = rf"abs\({name}\)|[(=n] ?-{name}\b|\b{name} (?:<|>=) 0|\b{name} [<>]=? -\d"
        return bool(
            _SIGNED_NAME.fullmatch(name)
            or re.search(r"\b(?:signed|(?:be|or) negative)", " ".join(entry))
            or re.search(handling, self.inputs.function.text)
            or any(is_negative(call.arguments.get(name)) for call in self.examples)
        )


def is_negative(value: object) -> bool:
    """Whether it is, or holds, a number below zero."""
    return any(isinstance(leaf, int | float) and leaf < 0 for leaf in leaves(value))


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


def _distinct(calls: Iterable[Call], most: int | None = None) -> list[Call]:
    found: dict[tuple[str, ...], Call] = {}
    for call in calls:
        found.setdefault(call.source, call)
        if len(found) == most:
            break
    return list(found.values())
