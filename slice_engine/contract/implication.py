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
from typing import Any, NamedTuple

from msgspec.structs import replace

from slice_engine.contract import atoms
from slice_engine.contract import conditions as c
from slice_engine.contract.atoms import Atom, StandIn, Term, Test, atoms_in, may_pass, rewritten
from slice_engine.contract.conditions import Condition, Predicate, Step
from slice_engine.contract.evaluate import Truth

Example = Mapping[Term, object]
"""Values for the terms that matter. The others may be anything."""

_MOST_STEPS = 1500
_MOST_WORK = 20_000
"""Each step rewrites the whole test, so a test of many atoms gets fewer steps."""
_LARGEST_PERIOD = 100


class Answer(NamedTuple):
    is_possible: bool | None
    example: Example | None = None


def implies(a: Condition, b: Condition, integers: Collection[str] = ()) -> bool | None:
    """Whether `b` refuses no value that `a` lets through. `integers` names the integer arguments."""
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


def meaning(condition: Condition) -> Predicate:
    """Return the whole of a condition, with its exemptions and its premise, as one predicate."""
    exemptions = replace(condition, only_for=()).exemptions
    return c.About(condition.parameter, c.any_of([*exemptions, condition.predicate]))


def satisfy(predicate: Predicate, integers: Collection[str] = (), is_strict: bool = True) -> Answer:
    """Look for arguments that make a predicate true. It must name its subjects with `About`.

    Unless it `is_strict`, a number's test on a collection, as in `[1] > 0`, may go either way.
    """
    test = atoms.flatten(predicate, Term(""))
    search = _Search(test, integers, is_strict)
    if (example := search.run(test, {})) is not None:
        return Answer(True, example)
    is_certain = search.is_complete and max(_items_needed(predicate).values(), default=0) <= 1
    return Answer(False if is_certain else None)


class _Search:
    """Gives each term in turn its sample values, and backtracks where the test fails."""

    def __init__(self, test: Test, integers: Collection[str], is_strict: bool) -> None:
        self.atoms = [atom for atom in atoms_in(test) if atom.terms]
        self.terms = {term for atom in self.atoms for term in atom.terms}
        self.integers, self.is_strict = integers, is_strict
        self.is_complete = True
        self.samples: dict[Term, list[Any]] = {}
        self.failed: set[Test] = set()
        self.steps_left = min(_MOST_STEPS, _MOST_WORK // (len(list(atoms_in(test))) or 1))

    def run(self, test: Test, values: Example) -> Example | None:
        if test is Truth.HOLDS:
            return values
        if test in self.failed or not may_pass(test):
            return None
        self.failed.add(test)
        if not (part := next((term for atom in atoms_in(test) for term in atom.terms), None)):
            # Only free atoms are left. An example must pass whichever way they go.
            if rewritten(test, lambda _: Truth.BROKEN) is Truth.HOLDS:
                return values
            self.is_complete = self.is_complete and not self._passes_some_way(test)
            return None
        # A value comes before its parts, since it may have none.
        owners = (Term(part.parameter, part.path[:n]) for n in range(len(part.path)))
        term = next((own for own in owners if own in self.terms and own not in values), part)
        for value in self._samples(term):
            if not self._take_step():
                break
            rest = rewritten(test, partial(self._substituted, term, value))
            if (found := self.run(rest, {**values, term: value})) is not None:
                return found
        return None

    def _substituted(self, term: Term, value: object, atom: Atom) -> Test:
        rest = atoms.substituted(atom, term, value)
        if rest is not Truth.CRASHES or self.is_strict:
            return rest
        may_be_array = isinstance(value, StandIn | str) and not atom.subject.is_size
        return Atom(term, "free", object(), True) if may_be_array else rest

    def _take_step(self) -> bool:
        self.steps_left -= 1
        self.is_complete &= self.steps_left >= 0
        return self.steps_left >= 0

    def _passes_some_way(self, test: Test) -> bool:
        if not may_pass(test):
            return False
        free = next(atoms_in(test), None)
        if not (free and self._take_step()):
            return True
        return any(self._passes_some_way(_assuming(test, free, way)) for way in (True, False))

    def _samples(self, term: Term) -> list[Any]:
        if term not in self.samples:
            self.samples[term] = list(self._values(term))
        return self.samples[term]

    def _values(self, term: Term) -> Iterator[object]:
        group = {term}  # With the terms that it is compared with, directly or through others.
        pairs = [{*atom.terms} for atom in self.atoms]
        while more := {other for pair in pairs if pair & group for other in pair} - group:
            group |= more
        tests = [atom for atom in self.atoms if atom.subject in group]
        if term.is_size:
            yield from (n for n in self._numbers(tests, len(group), is_whole=True) if n >= 0)
            return
        operators = {atom.operator for atom in tests}
        constants = [atom.operand for atom in tests if atom.operator in c.COMPARISONS]
        if texts := [constant for constant in constants if isinstance(constant, str)]:
            other = "other" if "other" not in texts else max(texts, key=len) + "?"
            yield from dict.fromkeys([*texts, other, ""])
        is_whole = term.parameter in self.integers and Step.SUM not in term.path
        yield from (numbers := self._numbers(tests, len(group), is_whole))
        if "type" in operators:
            yield from [] if is_whole else (float(n) for n in numbers if abs(n) < 2**53)
            yield from (True, False)
        if "none" in operators or None in constants:
            yield None
        if "type" in operators or any(part.is_within(term) for part in self.terms - {term}):
            length = term.at(Step.LENGTH)
            for cls in (*atoms.CONTAINER_TYPES, object) if "type" in operators else (list, str):
                for size in self._samples(length) if length in self.terms else [1, 0]:
                    yield StandIn(cls, size) if size or cls is not str else ""

    def _numbers(self, tests: Sequence[Atom], count: int, is_whole: bool) -> list[float]:
        """Return the limits, the whole numbers near them, and `count` numbers in each gap."""
        constants = (atom.operand for atom in tests if atom.operator in c.COMPARISONS)
        limits = [constant for constant in constants if isinstance(constant, int | float)]
        limits = [int(limit) if limit % 1 == 0 and abs(limit) < 1e15 else limit for limit in limits]
        finite = [*(limit for limit in limits if abs(limit) != math.inf), 0]
        period = math.lcm(*(atom.operand for atom in tests if atom.operator == "multiple"))
        self.is_complete &= period <= _LARGEST_PERIOD
        reach = min(period, _LARGEST_PERIOD) * count
        steps = sorted(range(-reach, reach + 2), key=lambda step: (abs(step), -step))
        whole = [math.floor(limit) + step for step in steps for limit in finite]
        if is_whole:
            return list(dict.fromkeys(whole))
        ends = sorted(end for end in {*finite, *whole} if abs(end) < 1e300)
        between = (
            low + (min(high, low + 1) - low) * step / (count + 1)
            for low, high in pairwise([ends[0] - 1, *ends])
            for step in range(1, count + 1)
        )
        return list(dict.fromkeys([*limits, *whole, *between]))


def _assuming(test: Test, free: Atom, truth: bool) -> Test:
    def settle(atom: Atom) -> Test:
        if atom[:3] != free[:3]:
            return atom
        return Truth.HOLDS if truth == atom.wanted else Truth.BROKEN

    return rewritten(test, settle)


def _items_needed(predicate: Predicate, subject: str = "", wanted: bool = True) -> Counter[str]:
    """Count the items of each parameter that must exist at once. The search tries only one."""
    match predicate:
        case c.About(parameter, inner):
            return _items_needed(inner, parameter, wanted)
        case c.Not(inner):
            return _items_needed(inner, subject, not wanted)
        case c.AllOf(parts) | c.AnyOf(parts):
            total = Counter[str]()
            for part in parts:
                if counts := _items_needed(part, subject, wanted):
                    is_and = isinstance(predicate, c.AllOf) == wanted
                    total = total + counts if is_and else total | counts
            return total
        case c.Of(Step.EACH | Step.SOME | Step.KEYS | Step.VALUES | Step.ROWS | Step.COLUMNS):
            is_some = (predicate.step is Step.SOME) == wanted
            return _items_needed(predicate.predicate, subject, wanted) | Counter(
                {subject: +is_some}
            )
    return Counter()
