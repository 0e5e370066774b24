"""A first value for a parameter that no example gives, from what its signature and contract say."""

from collections.abc import Iterable

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Predicate, Step
from slice_engine.contract.domains import domain_of
from slice_engine.contract.facts import ValueFacts
from slice_engine.contract.kinds import Kind
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.syntax.signature import Parameter, Passing
from slice_engine.witnesses.annotations import Types

SAMPLES: dict[Kind, object] = {
    Kind.INTEGER: 3,
    Kind.NUMBER: 2.5,
    Kind.COMPLEX: 2 + 1j,
    **dict.fromkeys([Kind.BOOLEAN, Kind.BOOL], True),
    Kind.STRING: "abc",
    Kind.BYTES: b"abc",
    Kind.TUPLE: (1, 2, 3),
    Kind.SET: {1, 2, 3},
    Kind.MAPPING: {"a": 1, "b": 2},
    Kind.CALLABLE: str,
    Kind.PATH: "abc",
    **{kind: [1, 2, 3] for kind in (Kind.LIST, Kind.ITERABLE, Kind.SIZED)},
    **{kind: [1, 2, 3] for kind in (Kind.COLLECTION, Kind.SEQUENCE, Kind.ARRAY)},
}
_USUAL = SAMPLES | {Kind.NUMBER: SAMPLES[Kind.INTEGER]}
"""More functions take an integer than a fraction."""


def declared_value(
    parameter: Parameter, fact: ValueFacts, predicates: Iterable[Predicate]
) -> object:
    """Return a value of the type that the parameter is said to have, or UNKNOWN."""
    if parameter.passing is Passing.VARIADIC:
        return SAMPLES[Kind.TUPLE]
    annotated = Types().of_code(parameter.annotation or "")
    if annotated.has_seed:
        return annotated.seed
    for predicate in predicates:
        if isinstance(predicate, c.IsType):
            return SAMPLES[predicate.kinds[0]]
    if fact.is_float:
        return SAMPLES[Kind.NUMBER]
    return UNKNOWN if fact.kind is Kind.ARRAY else _USUAL.get(fact.kind, UNKNOWN)


def fitting_value(predicates: Iterable[Predicate]) -> object:
    """Return a value of a sort that the predicates make sense for, or None."""
    for predicate in predicates:
        match predicate:
            case c.IsType(kinds):
                return SAMPLES[kinds[0]]
            case c.OneOf(choices):
                return choices[0].value
            case c.Of(Step.KEYS | Step.VALUES) | c.HasColumns():
                return SAMPLES[Kind.MAPPING]
        if (kind := domain_of(predicate)) in _USUAL:
            return _USUAL[kind]
    return None
