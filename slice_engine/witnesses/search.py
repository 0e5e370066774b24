"""Find the inputs on either side of a condition that keep all the other conditions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Predicate
from slice_engine.contract.evaluate import Arguments, Truth, judge
from slice_engine.contract.kinds import Kind
from slice_engine.contract.ordering import in_guard_order
from slice_engine.readers.docstring.specification import Specification
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.syntax.signature import Parameter, Passing
from slice_engine.witnesses import hints
from slice_engine.witnesses.seeds import declared_value, fitting_value
from slice_engine.witnesses.sweeps import Sweep, Sweeps

_MOST_TRIES = 400
_MOST_EXAMPLES = 8
_MOST_OUTSIDE = 4
_MOST_INSIDE = 12
_MOST_TRIALS = 400


@dataclass(frozen=True)
class Witnesses:
    inside: tuple[Arguments, ...] = ()
    outside: tuple[Arguments, ...] = ()


class _Goal(NamedTuple):
    condition: Condition
    holds: bool = True

    def is_met(self, arguments: Arguments) -> bool:
        truth = judge(self.condition, arguments)
        return truth in (Truth.HOLDS, Truth.UNKNOWN) if self.holds else truth is Truth.BROKEN


class EdgeSearch:
    """The search is systematic, so the same contract always gives the same witnesses."""

    def __init__(
        self,
        spec: Specification,
        conditions: Iterable[Condition] | None = None,
        seeds: Mapping[str, object] | None = None,
    ) -> None:
        """`seeds` give the parameters that have no example or default their first values."""
        self._seeds = seeds or {}
        self.spec = spec
        chosen = spec.conditions if conditions is None else conditions
        self.conditions = in_guard_order(map(_without_named_defaults, chosen))
        self._goals = [_Goal(condition) for condition in self.conditions]
        self._tries = 0

    @cached_property
    def starts(self) -> list[Arguments]:
        """Valid calls to start from: the examples, or else one made from the declared types."""
        calls = working_calls(self.spec)
        # An example without empty arguments shows more of their shape.
        calls.sort(key=lambda call: sum(value in ("", [], (), {}) for value in call.values()))
        whole = ({**self._made_up, **call} for call in calls[:_MOST_EXAMPLES] or [{}])
        return distinct(self._solved(call, self._goals) for call in whole)

    @cached_property
    def guessed(self) -> set[str]:
        """The parameters whose type nothing shows, so that a valid-looking value may not be."""
        return {own.name for own in self.spec.signature.parameters if self._seed(own) is UNKNOWN}

    def is_valid(self, arguments: Arguments) -> bool:
        return all(goal.is_met(arguments) for goal in self._goals)

    def is_decided(self, arguments: Arguments) -> bool:
        return all(judge(rule, arguments) is not Truth.UNKNOWN for rule in self.conditions)

    def around(self, wanted: Condition) -> Witnesses:
        position = [own.rule for own in self.conditions].index(wanted.rule)
        condition = self.conditions[position]
        if not self.starts:
            return Witnesses()
        start = self._with_premise(condition, self._with_arguments_for(condition, self.starts[0]))
        breaking = [*self._goals[:position], _Goal(condition, holds=False)]
        # No input breaks "is a list" and keeps "each item is positive". A guard's order settles it.
        for goals in (breaking + self._goals[position + 1 :], breaking):
            broken = self._solved(start, goals)
            edges = [*self._edges(condition, start)] or [*self._edges(condition, broken)]
            outside = distinct(self._first(side, name, goals) for name, _, side in edges)
            if outside := outside or distinct([broken]):
                break
        # Special values, such as None, show only from the outside.
        edges += self._edges(condition, broken) if condition.unless else ()
        inside = distinct(self._first(side, name, self._goals) for name, side, _ in edges)
        inside = inside or [
            call for call in self.starts[:1] if judge(condition, call) is Truth.HOLDS
        ]
        most = 2 if condition.is_type_check else _MOST_OUTSIDE
        return Witnesses(tuple(inside[:_MOST_INSIDE]), tuple(outside[:most]))

    @cached_property
    def inside_edges(self) -> list[Arguments]:
        """The inputs just inside each of the conditions."""
        return [call for condition in self.conditions for call in self.around(condition).inside]

    def trials(self, condition: Condition) -> list[Arguments]:
        """Return inputs that may break a condition that only running its guard can decide."""
        start = self._with_arguments_for(
            condition, self.starts[0] if self.starts else self._made_up
        )
        code = condition.predicate.expression if isinstance(condition.predicate, c.Holds) else ""
        hint = c.any_of([condition.predicate, hints.for_expression(code, start.values())])
        names = [n for n in self.spec.signature.names if n in condition.parameters or n in code]
        tried = (
            distinct({**start, name: value} for value in self._values(hint, name, start))
            for name in names
        )
        return distinct(call for calls in tried for call in calls[:_MOST_TRIALS])

    @cached_property
    def _made_up(self) -> dict[str, object]:
        values: dict[str, object] = {}
        for parameter in self.spec.signature.parameters:
            if parameter.passing is Passing.KEYWORDS:
                values[parameter.name] = {}
            elif parameter.default is None:
                values[parameter.name] = self._some_value(parameter)
            elif parameter.default_value is not UNKNOWN:
                values[parameter.name] = parameter.default_value
        return values

    def _seed(self, parameter: Parameter) -> object:
        name = parameter.name
        shown = [call.get(name) for call in working_calls(self.spec)]
        for value in [*shown, parameter.default_value]:
            if value is not None and value is not UNKNOWN:
                return value
        if name in self._seeds:
            return self._seeds[name]
        return declared_value(parameter, self.spec.facts[name], self._predicates_of(name))

    def _some_value(self, parameter: Parameter) -> object:
        value = self._seed(parameter)
        if value is not UNKNOWN:
            return value
        is_limit = any(parameter.name in c.mentioned(rule.predicate) for rule in self.conditions)
        fitting = fitting_value(self._predicates_of(parameter.name))
        return 3 if fitting is None and is_limit else fitting

    def _predicates_of(self, name: str) -> list[Predicate]:
        return [rule.predicate for rule in self.conditions if rule.parameter == name]

    def _with_arguments_for(self, condition: Condition, start: Arguments) -> Arguments:
        """Give a value to each of the condition's parameters that the start leaves out."""
        absent = {
            parameter.name: self._some_value(parameter)
            for parameter in self.spec.signature.parameters
            if parameter.name in condition.parameters and start.get(parameter.name) is None
        }
        if condition.is_about_presence or not absent:
            return start
        return self._solved({**start, **absent}, self._goals) or start

    def _with_premise(self, condition: Condition, start: Arguments) -> Arguments:
        if not condition.when:
            return start
        premise = Condition(condition.parameter, condition.when, condition.span)
        return self._solved(start, [_Goal(premise), *self._goals]) or start

    def _edges(
        self, condition: Condition, start: Arguments | None
    ) -> Iterator[tuple[str, Sequence[Arguments], Sequence[Arguments]]]:
        """Yield the parameter at each edge, and the inputs inside and outside it, nearest first."""
        if start is None:
            return
        for name in self._varied(condition)[: None if condition.is_about_presence else 1]:
            for sweep in self._sweeps(_whole(condition), name, start):
                groups = [[{**start, name: value} for value in group] for group in sweep]
                truths = [judge(condition, group[0]) for group in groups]
                for index in range(1, len(groups)):
                    below = [call for group in groups[index - 1 :: -1] for call in group]
                    above = [call for group in groups[index:] for call in group]
                    match truths[index - 1 : index + 1]:
                        case [Truth.HOLDS, Truth.BROKEN]:
                            yield name, below, above
                        case [Truth.BROKEN, Truth.HOLDS]:
                            yield name, above, below

    def _first(
        self, side: Sequence[Arguments], pinned: str, goals: list[_Goal]
    ) -> Arguments | None:
        solved = (self._solved(call, goals, pinned) for call in side)
        return next((call for call in solved if call is not None), None)

    def _solved(
        self, start: Arguments, goals: Sequence[_Goal], pinned: str = ""
    ) -> Arguments | None:
        self._tries = 0
        return self._repaired(start, goals, pinned, 0)

    def _repaired(
        self, call: Arguments, goals: Sequence[_Goal], pinned: str, settled: int
    ) -> Arguments | None:
        """Meet the first unmet goal by changing one argument, and never undo an earlier goal."""
        unmet = next((i for i, goal in enumerate(goals) if not goal.is_met(call)), None)
        if unmet is None or unmet < settled:
            return call if unmet is None else None
        condition = goals[unmet].condition
        for name in self._varied(condition):
            others = [call[other] for other in condition.parameters if other in call]
            hint = c.any_of([_whole(condition), hints.near(others)])
            for value in self._values(hint, name, call) if name != pinned else ():
                self._tries += 1
                if self._tries > _MOST_TRIES:
                    return None
                found = self._repaired({**call, name: value}, goals, pinned, unmet + 1)
                if found is not None:
                    return found
        return None

    def _varied(self, condition: Condition) -> list[str]:
        return [name for name in condition.parameters if name in self.spec.signature.names]

    def _values(self, predicate: Predicate, name: str, call: Arguments) -> Iterator[object]:
        return (
            value
            for sweep in self._sweeps(predicate, name, call)
            for group in sweep
            for value in group
        )

    def _sweeps(self, predicate: Predicate, name: str, call: Arguments) -> Iterator[Sweep]:
        parameter = next(p for p in self.spec.signature.parameters if p.name == name)
        value = call.get(name)
        has_fractions = (
            name in self.guessed
            or self.spec.facts[name].is_float
            or any(
                isinstance(part, c.IsType) and Kind.NUMBER in part.kinds
                for own in self._predicates_of(name)
                for part in c.walk(own)
            )
        )
        sweeps = Sweeps(name, call, has_fractions).across(
            predicate, self._some_value(parameter) if value is None else value
        )
        for sweep in sweeps:
            groups = ([value for value in group if _can_pass(value, parameter)] for group in sweep)
            yield [group for group in groups if group]


def working_calls(spec: Specification) -> list[Arguments]:
    """Return the literal arguments of each example's call that expects a result."""
    working = (example for example in spec.examples if not example.expects_exception)
    return [call for example in working for call in example.calls]


def distinct(calls: Iterable[Arguments | None]) -> list[Arguments]:
    return list({repr(call): call for call in calls if call is not None}.values())


def _whole(condition: Condition) -> Predicate:
    return c.AnyOf((condition.predicate, *condition.unless, *filter(None, [condition.when])))


def _without_named_defaults(condition: Condition) -> Condition:
    """A witness is a literal, so it is never the object that a default names."""
    special = (
        p for p in condition.unless if not any(isinstance(x, c.IsDefault) for x in c.walk(p))
    )
    return replace(condition, unless=tuple(special))


def _can_pass(value: object, parameter: Parameter) -> bool:
    if parameter.passing is Passing.KEYWORDS:
        return isinstance(value, dict) and all(isinstance(key, str) for key in value)
    return parameter.passing is not Passing.VARIADIC or isinstance(value, tuple)
