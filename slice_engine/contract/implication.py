"""Whether one condition implies another, and a value on which two differ.

A comparison changes its answer only at its limit, so trying the values at, between and beyond
the limits is a complete test. The values tried are numbers (but not NaN), strings, None and the
built-in collections. A test that cannot be evaluated is taken to go either way, which can still
prove an implication, but never gives an example.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.atoms import (
    COMPARISONS,
    CONTAINER_TYPES,
    Atom,
    Ending,
    StandIn,
    Term,
    Test,
    atoms_in,
    flatten,
    given,
    may_pass,
    rewritten,
)
from slice_engine.contract.conditions import Condition, Predicate, Step

Example = Mapping[Term, object]
"""Values for as many subjects as it takes. The others may be anything."""

_MOST_STEPS = 1500
_MOST_WORK = 20_000
"""Each step rewrites the whole test, so a test of many atoms gets fewer steps."""
_LARGEST_PERIOD = 100


class Answer(NamedTuple):
    is_possible: bool | None
    example: Example | None = None


def implies(a: Condition, b: Condition, integers: Collection[str] = ()) -> bool | None:
    """Whether `b` refuses no value that `a` lets through. `integers` are the parameters known to be."""
    is_possible = satisfy(c.AllOf((meaning(a), c.Not(meaning(b)))), integers).is_possible
    return None if is_possible is None else not is_possible


def follows_from(
    others: Sequence[Condition],
    condition: Condition,
    optional: Collection[str],
    integers: Collection[str] = (),
) -> bool | None:
    """Whether some conditions together imply another, while the `optional` arguments are given.

    A docstring never says that a rule spares the None that stands for an absent argument.
    """
    related = [meaning(other) for other in others if {*other.parameters} & {*condition.parameters}]
    if not related or meaning(condition) in related:
        return bool(related)
    given = [c.About(name, c.GIVEN) for name in optional if not condition.is_about_presence]
    answer = satisfy(c.AllOf((*given, *related, c.Not(meaning(condition)))), integers).is_possible
    return None if answer is None else not answer


def difference(a: Condition, b: Condition, integers: Collection[str] = ()) -> Example | None:
    """Return a value that `a` lets through and `b` refuses, if one is known."""
    return satisfy(c.AllOf((meaning(a), c.Not(meaning(b)))), integers).example


def without_needless_options(condition: Condition) -> Condition:
    """`if jitter and jitter > 1` spares 0, which would pass anyway."""

    def is_of_type(option: Predicate) -> bool:
        return all(isinstance(it, c.Not | c.IsType | c.InstanceOf) for it in c.walk(option))

    options = list(c.disjuncts(condition.predicate))
    for option in options[:]:
        rest = [it for it in options if it is not option]
        # A type may spare values on which a test of their size would mean nothing.
        covering = [it for it in rest if is_of_type(it) or not is_of_type(option)]
        one, others = (Condition("it", it, condition.span) for it in (option, c.any_of(covering)))
        if covering and implies(one, others):
            options = rest
    return replace(condition, predicate=c.any_of(options))


def meaning(condition: Condition) -> Predicate:
    """Return the whole of a condition, with its exemptions and its premise, as one predicate."""
    escapes = [*condition.unless, *([c.Not(condition.when)] if condition.when else [])]
    return c.About(condition.parameter, c.any_of([*escapes, condition.predicate]))


def satisfy(predicate: Predicate, integers: Collection[str] = (), is_strict: bool = True) -> Answer:
    """Look for arguments that make a predicate true. It must name its subjects with `About`.

    Unless it `is_strict`, a number's test on a collection, as in `[1] > 0`, may go either way.
    """
    test = flatten(predicate, Term(""))
    search = _Search(test, integers, is_strict)
    if (example := search.run(test, {})) is not None:
        return Answer(True, example)
    is_certain = search.is_complete and max(_witnesses(predicate).values(), default=0) <= 1
    return Answer(False if is_certain else None)


class _Search:
    def __init__(self, test: Test, integers: Collection[str], is_strict: bool) -> None:
        self.is_strict = is_strict
        atoms = list(atoms_in(test))
        self.atoms = [atom for atom in atoms if atom.operator != "free"]
        self.subjects = {it for atom in self.atoms for it in _subjects(atom)}
        self.integers = integers
        self.is_complete = True
        self.samples: dict[Term, list[object]] = {}
        self.failed: set[Test] = set()
        self.steps_left = min(_MOST_STEPS, _MOST_WORK // (len(atoms) or 1))

    def run(self, test: Test, values: Example) -> Example | None:
        if test is Ending.TRUE:
            return values
        if test in self.failed or not may_pass(test):
            return None
        self.failed.add(test)
        subjects = (it for a in atoms_in(test) if a.operator != "free" for it in _subjects(a))
        if not (subject := next(subjects, None)):
            if _passes_either_way(test):
                return values
            self.is_complete = self.is_complete and not self._passes_some_way(test)
            return None
        subject = self._outermost(subject, values)
        for value in self._samples(subject):
            if not self._may_go_on():
                break
            rest = rewritten(test, partial(self._given, subject, value))
            if (found := self.run(rest, {**values, subject: value})) is not None:
                return found
        return None

    def _given(self, subject: Term, value: object, atom: Atom) -> Test:
        rest = given(atom, subject, value)
        is_open = rest is Ending.CRASH and not self.is_strict and _may_be_array(value, atom)
        return Atom(subject, "free", object(), True) if is_open else rest

    def _may_go_on(self) -> bool:
        self.steps_left -= 1
        self.is_complete &= self.steps_left >= 0
        return self.steps_left >= 0

    def _passes_some_way(self, test: Test) -> bool:
        if not may_pass(test):
            return False
        free = next(atoms_in(test), None)
        if not (free and self._may_go_on()):
            return True
        return any(self._passes_some_way(_assuming(test, free, way)) for way in (True, False))

    def _outermost(self, subject: Term, values: Example) -> Term:
        """A value comes before its parts, since it may have none."""
        owners = (Term(subject.parameter, subject.path[:n]) for n in range(len(subject.path)))
        return next((it for it in owners if it in self.subjects and it not in values), subject)

    def _samples(self, subject: Term) -> list[object]:
        if subject not in self.samples:
            self.samples[subject] = list(self._values(subject))
        return self.samples[subject]

    def _values(self, subject: Term) -> Iterator[object]:
        group = self._related(subject)
        atoms = [atom for atom in self.atoms if atom.subject in group]
        if subject.is_size:
            yield from (n for n in self._numbers(atoms, len(group), is_whole=True) if n >= 0)
            return
        operators = {atom.operator for atom in atoms}
        constants = [atom.operand for atom in atoms if atom.operator in COMPARISONS]
        texts = list(dict.fromkeys(it for it in constants if isinstance(it, str)))
        yield from texts
        if texts:
            yield from (it for it in (_other_text(texts), "") if it not in texts)
        is_whole = subject.parameter in self.integers and Step.SUM not in subject.path
        numbers = self._numbers(atoms, len(group), is_whole)
        yield from numbers
        if "type" in operators:
            yield from [] if is_whole else (float(n) for n in numbers if abs(n) < 2**53)
            yield from (True, False)
        if "none" in operators or None in constants:
            yield None
        has_parts = any(it != subject and _is_within(it, subject) for it in self.subjects)
        if has_parts or "type" in operators:
            length = subject.at(Step.LENGTH)
            lengths = self._samples(length) if length in self.subjects else [1, 0]
            for kind in (*CONTAINER_TYPES, object) if "type" in operators else (list, str):
                for size in lengths:
                    assert isinstance(size, int)
                    yield StandIn(kind, size) if size or kind is not str else ""

    def _related(self, subject: Term) -> set[Term]:
        """Return the subjects that it is compared with, at any remove, and itself."""
        pairs = [{it.subject, it.operand} for it in self.atoms if type(it.operand) is Term]
        group = {subject}
        while more := {it for pair in pairs if pair & group for it in pair} - group:
            group |= more
        return group

    def _numbers(self, atoms: Sequence[Atom], count: int, is_whole: bool) -> list[float]:
        """Return the limits first, then the whole numbers near them, then what lies between."""
        constants = (atom.operand for atom in atoms if atom.operator in COMPARISONS)
        limits = [it for it in constants if isinstance(it, int | float)]
        limits = [int(it) if it % 1 == 0 and abs(it) < 1e15 else it for it in limits]
        finite = [*(it for it in limits if abs(it) != math.inf), 0]
        period = math.lcm(*(atom.operand for atom in atoms if atom.operator == "multiple"))
        self.is_complete &= period <= _LARGEST_PERIOD
        reach = min(period, _LARGEST_PERIOD) * count
        steps = sorted(range(-reach, reach + 2), key=lambda step: (abs(step), -step))
        whole = [math.floor(limit) + step for step in steps for limit in finite]
        if is_whole:
            return list(dict.fromkeys(whole))
        ends = sorted(it for it in {*finite, *whole} if abs(it) < 1e300)
        between = (
            low + (min(high, low + 1) - low) * step / (count + 1)
            for low, high in pairwise([ends[0] - 1, *ends])
            for step in range(1, count + 1)
        )
        return list(dict.fromkeys([*limits, *whole, *between]))


def _subjects(atom: Atom) -> tuple[Term, ...]:
    return (atom.subject, atom.operand) if type(atom.operand) is Term else (atom.subject,)


def _is_within(part: Term, whole: Term) -> bool:
    return part.parameter == whole.parameter and part.path[: len(whole.path)] == whole.path


def _may_be_array(value: object, atom: Atom) -> bool:
    return isinstance(value, StandIn | str) and not atom.subject.is_size


def _other_text(texts: Collection[str]) -> str:
    return "other" if "other" not in texts else max(texts, key=len) + "?"


def _assuming(test: Test, free: Atom, truth: bool) -> Test:
    def settle(atom: Atom) -> Test:
        if atom[:3] != free[:3]:
            return atom
        return Ending.TRUE if truth == atom.wanted else Ending.FALSE

    return rewritten(test, settle)


def _passes_either_way(test: Test) -> bool:
    return rewritten(test, lambda _: Ending.FALSE) is Ending.TRUE


def _witnesses(predicate: Predicate, subject: str = "", wanted: bool = True) -> Counter[str]:
    """Count the items of each parameter that must exist at once. One item cannot stand for two."""
    match predicate:
        case c.About(parameter, inner):
            return _witnesses(inner, parameter, wanted)
        case c.Not(inner):
            return _witnesses(inner, subject, not wanted)
        case c.AllOf(parts) | c.AnyOf(parts):
            total = Counter[str]()
            for part in parts:
                if counts := _witnesses(part, subject, wanted):
                    is_and = isinstance(predicate, c.AllOf) == wanted
                    total = total + counts if is_and else total | counts
            return total
        case c.Of(Step.EACH | Step.SOME | Step.KEYS | Step.VALUES | Step.ROWS | Step.COLUMNS):
            is_some = (predicate.step is Step.SOME) == wanted
            return _witnesses(predicate.predicate, subject, wanted) | Counter({subject: +is_some})
    return Counter()
