"""Choose calls: within the contract, edges first, and the same on every run."""

import ast
import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, combinations, islice, product

from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import Arguments, holds
from slice_engine.syntax.imports import Import
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.witnesses.annotations import Types
from slice_engine.witnesses.calls import (
    ALIASES,
    RECEIVER,
    Made,
    call_of,
    has_objects,
    import_of,
    plain,
    value_code,
)
from slice_engine.witnesses.containers import CONTAINERS, resized
from slice_engine.witnesses.parameters import Parameters
from slice_engine.witnesses.ranges import Range, apart_from_mocks, range_of
from slice_engine.witnesses.search import EdgeSearch
from slice_engine.witnesses.values import Values
from slice_engine.witnesses.variations import varied

_MOST_BASES = 2
_MADE_UP_STARTS = 6
_VARIATIONS = 12
_MOST_DRAWS = 1500
_MOST_FOR_A_GUARD = 40
_SMALL = 200
_LARGE = 3000  # Python allows 1,000 frames, and a step may take two items.


@dataclass(frozen=True, eq=False)
class Start:
    """What a family of calls has in common: a call that someone wrote, or else only the defaults."""

    values: Arguments
    setup: tuple[str, ...] = ()
    """The statements that an example runs first, to make the objects that it passes."""
    is_example: bool = False


@dataclass(frozen=True, eq=False)
class Call:
    exploration: "Exploration" = field(repr=False)
    start: Start
    values: Arguments

    def having(self, changes: Arguments) -> "Call":
        return Call(self.exploration, self.start, {**self.values, **changes})

    @cached_property
    def arguments(self) -> Arguments:
        """The values as plain data, for conditions and promises to be judged on."""
        return {name: plain(value) for name, value in self.values.items()}

    @cached_property
    def changed(self) -> list[str]:
        """The arguments that neither the start nor a default has."""
        given = self.start.values
        return [n for n, value in self.values.items() if repr(value) != repr(given.get(n, UNKNOWN))]

    @property
    def edges(self) -> list[str]:
        """The changed arguments whose values are easily forgotten."""
        ranges = self.exploration.ranges
        return [name for name in self.changed if self.values[name] in ranges[name].edges]

    @property
    def is_small(self) -> bool:
        """Whether even a slow way to the right result would get there."""
        sizes = (len(x) if isinstance(x, CONTAINERS) else x for x in self.arguments.values())
        return all(abs(size) <= _SMALL for size in sizes if isinstance(size, int | float))

    @cached_property
    def is_allowed(self) -> bool:
        return False not in self._verdicts.values()

    @cached_property
    def guessed(self) -> list[str]:
        """The arguments that the contract may not allow. What goes wrong with them proves little."""
        exploration = self.exploration
        # An object of the right class is surely given, though no condition can be judged on it.
        undecided = {
            name
            for rule, verdict in self._verdicts.items()
            if verdict is None and not (rule.is_about_presence or rule.is_type_check)
            for name in rule.parameters
        }
        return [
            name
            for name in self.changed
            if name in undecided or exploration.is_guess(name, self.values[name])
        ]

    @cached_property
    def made(self) -> Made:
        signature = self.exploration.parameters.signature
        call = call_of(self.exploration.callee, signature, self.values)
        if signature.is_setter:  # An assignment is no expression.
            return Made("setattr", "", (call.owner, call.name, *(call.positional or ())))
        return Made(call.name, call.owner) if self.exploration.is_getter else call

    @property
    def code(self) -> str:
        return self.source[-1]

    @property
    def setup(self) -> tuple[str, ...]:
        return self.source[:-1]

    @cached_property
    def source(self) -> tuple[str, ...]:
        """The statements that the call needs within the function's module, and then the call."""
        exploration, imports = self.exploration, dict[str, Import]()

        def refer(module: str, name: str) -> str:
            if module == exploration.home:
                return name
            if alias := ALIASES.get(module):
                imports[alias] = import_of(module)
                return f"{alias}.{name}"
            first, dot, rest = name.partition(".")
            wanted = Import(module, first)
            if imports.get(first, wanted) != wanted or first == exploration.callee.name:
                wanted = Import(module, first, f"{module.rpartition('.')[2]}_{first}")
            imports[wanted.binding] = wanted
            return wanted.binding + dot + rest

        code = value_code(self.made, refer)
        missing = (own.statement for own in imports.values() if own not in exploration.imports)
        return *self.start.setup, *sorted(missing), code

    @cached_property
    def _verdicts(self) -> dict[Condition, bool | None]:
        """Whether each condition on a changed argument holds."""
        conditions, changed = self.exploration.parameters.conditions, set(self.changed)
        at_stake = (rule for rule in conditions if changed.intersection(rule.parameters))
        return {rule: holds(rule, self.arguments) for rule in at_stake}


@dataclass(eq=False)
class Exploration:
    parameters: Parameters
    callee: Made
    written: Sequence[Start] = ()
    """The calls in the examples and in the project."""
    held: Collection[str] = ()
    """The parameters that may have a limit which was not read. Any new value for them is a guess."""
    receivers: Values | None = None
    """The instances, for a method that needs one."""
    is_getter: bool = False
    home: str = ""
    imports: Collection[Import] = ()
    """Those that the function's module has already."""

    def calls(self, most: int, bases: Sequence[Call] = ()) -> list[Call]:
        """Return the starts and then their variations, or else the variations of `bases`."""
        starts, bases = bases or self.starts, bases or self.bases
        found: dict[tuple[str, ...], Call] = {}
        for call in chain(starts, self._systematic(bases), self._drawn(bases)) if bases else ():
            if call.is_allowed:
                found.setdefault(call.source, call)
            if len(found) == most:
                break
        return list(found.values())

    def large_calls(self) -> list[Call]:
        """Return calls with each argument in turn made large, where that is allowed."""
        calls = (
            base.having({name: large})
            for base in self.bases
            for name, value in base.values.items()
            for large in _enlarged(value)
        )
        return [call for call in calls if call.is_allowed]

    def neighbours(self, call: Call) -> Iterator[Call]:
        """Yield the allowed calls that differ from this one in one argument."""
        for name, own in self.ranges.items():
            given = [call.start.values[name]] if name in call.start.values else []
            others = (call.having({name: value}) for value in [*given, *own.values])
            yield from (other for other in others if other.is_allowed)

    def is_guess(self, name: str, value: object) -> bool:
        own = self.ranges[name]
        return name in self.held or (value not in own.values and value in own.guesses + own.mocks)

    @cached_property
    def ranges(self) -> dict[str, Range]:
        ranges = {}
        for name in self.parameters.values:
            given = [start.values[name] for start in self.written if name in start.values]
            is_shown = self._has_example and len(given) == len(self.written)
            ranges[name] = range_of(self.parameters, name, given, is_shown)
        if own := self.receivers:
            ranges[RECEIVER] = Range(own.ordinary, own.edges, *apart_from_mocks(own.guesses))
        return ranges

    @cached_property
    def starts(self) -> list[Call]:
        """The written calls, completed where they lack an argument, and then made-up ones."""
        defaults = self.parameters.defaults
        written = [
            Start({**defaults, **own.values}, own.setup, own.is_example) for own in self.written
        ]
        calls = [self._completed(start, 0) for start in written]
        if not self._has_example:
            bare = Start(defaults)
            calls += (self._completed(bare, turn) for turn in range(_MADE_UP_STARTS))
        return list({call.source: call for call in calls if call}.values())

    @cached_property
    def bases(self) -> list[Call]:
        """The calls that the others are variations of. One made-up call is as good as another."""
        by_start = {call.start: call for call in reversed(self.starts)}
        ordered = [call for call in self.starts if by_start[call.start] is call]
        return sorted(ordered, key=lambda call: len(call.guessed))[:_MOST_BASES]

    def last_resorts(self, draws: int) -> list[Call]:
        """Return calls with mocks for their objects, and then random ones. They are for when none returns."""
        draw, calls = random.Random(0), list[Call]()
        for start in self.starts[:1]:
            needed = {name: self.ranges[name] for name in start.changed}
            mocks = {name: own.mocks[-1] for name, own in needed.items() if own.mocks}
            guesses = {name: own.guesses[0] for name, own in needed.items() if own.guesses}
            calls += [start.having(mocks), start.having(guesses | mocks)] if mocks else []
            for _ in range(draws):
                chosen = {
                    name: draw.choice(pool)
                    for name, own in self.ranges.items()
                    if (pool := [*own.guesses, *own.mocks * 3, *own.edges, *own.ordinary[:2]])
                    and (name in needed or draw.random() < 0.2)
                }
                calls.append(start.having(chosen))
        return list({call.source: call for call in calls if call.is_allowed}.values())

    def _completed(self, start: Start, turn: int) -> Call | None:
        """Give each missing argument a value, another at each turn, and mend a broken condition."""
        values = dict(start.values)
        for name in [*self.parameters.required, *[RECEIVER] * bool(self.receivers)]:
            own = self.ranges[name]
            pool = [*own.ordinary[:1], *own.guesses, *own.ordinary[1:3]] or own.edges or own.mocks
            values.setdefault(name, pool[turn % len(pool)])
        call = Call(self, start, values)
        if call.is_allowed:
            return call
        parameters = self.parameters
        seeds = {name: value for name, value in call.arguments.items() if value is not None}
        solved = EdgeSearch(parameters.spec, parameters.conditions, seeds).starts
        mended = (self._moved(call, own) for own in chain(solved, parameters.search.inside_edges))
        return next((call for call in mended if call.is_allowed), None)

    def _systematic(self, bases: Sequence[Call]) -> Iterator[Call]:
        first = bases[0]
        ranges = {name: own for name, own in self.ranges.items() if name not in self.held}
        for base, name in product(bases, ranges):
            yield from (base.having({name: value}) for value in ranges[name].edges)
        # Each round varies every argument once, so that a short list of calls has some of each.
        draw = random.Random(0)
        for turn, base, name in product(range(_VARIATIONS), bases, ranges):
            yield self._varied(base, name, draw)
            yield from (base.having({name: x}) for x in ranges[name].ordinary[turn::_VARIATIONS])
        yield from (self._moved(first, witness) for witness in self.parameters.search.inside_edges)
        for name, own in self.ranges.items():
            yield from (first.having({name: value}) for value in own.guesses + own.mocks)
        few = {name: own.edges[:3] + own.ordinary[:2] for name, own in ranges.items()}
        for one, two in combinations(ranges, 2):
            yield from (first.having({one: a, two: b}) for a, b in product(few[one], few[two]))
        for _, name in product(range(_VARIATIONS), sorted(self.held)):
            yield self._varied(first, name, draw)

    def _drawn(self, bases: Sequence[Call]) -> Iterator[Call]:
        draw, required = random.Random(0), self.parameters.required
        free = [name for name in self.ranges if name not in self.held]
        for _ in range(_MOST_DRAWS if len(free) > 1 else _MOST_DRAWS // 20):
            call = draw.choice(bases)
            for name in (n for n in free if draw.random() < (0.8 if n in required else 0.3)):
                if (values := self.ranges[name].values) and draw.random() < 0.8:
                    call = call.having({name: draw.choice(values)})
                else:
                    call = self._varied(call, name, draw)
            yield call

    def _varied(self, call: Call, name: str, draw: random.Random) -> Call:
        """Vary the value that the call's start has. A default is left alone, since it may name a mode."""
        value = call.start.values.get(name, UNKNOWN)
        if repr(value) == repr(self.parameters.defaults.get(name, UNKNOWN)):
            return call
        other, declared = varied(value, draw), self.parameters.values.get(name)
        keeps_type = not declared or declared.admits(other) or not declared.admits(value)
        return call.having({name: other}) if keeps_type else call

    def _moved(self, call: Call, witness: Arguments) -> Call:
        """Give the call those of a witness's arguments that are of their parameter's type."""
        types = self.parameters.values
        fitting = {name: value for name, value in witness.items() if types[name].admits(value)}
        return call.having(self.parameters.converted(fitting))

    @property
    def _has_example(self) -> bool:
        return any(start.is_example for start in self.written)


def valid_inputs(search: EdgeSearch) -> list[Arguments]:
    """Return plain arguments that surely keep the contract. This needs no module, only a docstring."""
    if search.guessed:
        return []
    spec = search.spec
    parameters = Parameters(spec, search.conditions, Types(), spec.signature, ast.Pass())
    starts = [Start(start, is_example=True) for start in search.starts]
    calls = Exploration(parameters, Made(spec.signature.name), starts).calls(2 * _MOST_FOR_A_GUARD)
    sure = (call.arguments for call in calls if not call.guessed)
    return list(islice((own for own in sure if not has_objects(dict(own))), _MOST_FOR_A_GUARD))


def _enlarged(value: object) -> list[object]:
    if isinstance(value, CONTAINERS):
        return resized(value, _LARGE)
    return [_LARGE] if type(value) is int else []
