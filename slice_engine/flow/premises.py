"""The tests that hold at one point of a scope, and which of them bear on a call."""

from collections.abc import Iterable
from typing import NamedTuple

from slice_engine.syntax.terms import Global, Item, Literal, Operation, Term, Variable, parts_of

_MOST_PREMISES = 32
"""Beyond these a call is in doubt, so that a long function does not cost its square."""


class Premise(NamedTuple):
    test: Term | None
    """None where we cannot decide it."""
    inputs: tuple[Term, ...]
    """The names that it reads."""
    loops: tuple[int, ...]
    """The loops around it. Whatever it reads, it may pick among their items."""

    def negated(self) -> "Premise":
        return self._replace(test=self.test and Operation("Not", (self.test,)))


def bearing_on(
    premises: list[Premise], arguments: Iterable[Term | None]
) -> tuple[Term | None, ...]:
    sources = _sources(arguments) if premises else None
    if not sources:
        return ()
    tests = [
        it.test
        for it in premises[-_MOST_PREMISES:]
        if not (sources.isdisjoint(it.loops) and sources.isdisjoint(_sources(it.inputs)))
    ]
    return (*tests, None) if len(premises) > _MOST_PREMISES else tuple(tests)


def _sources(terms: Iterable[Term | None]) -> set[int | str]:
    """Bindings and loops are numbered together, so one set holds both."""
    found: set[int | str] = set()
    for term in terms:
        for part in () if term is None or type(term) is Literal else parts_of(term):
            if isinstance(part, Variable):
                found.add(part.binding)
            elif isinstance(part, Item):
                found.add(part.loop)
            elif isinstance(part, Global):
                found.add(part.name)
    return found
