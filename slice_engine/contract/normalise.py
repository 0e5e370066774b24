"""Split a clause into single conditions, each safe to evaluate on what callers may pass."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import (
    EMPTY,
    GIVEN,
    NON_EMPTY,
    About,
    Condition,
    Domain,
    Kind,
    Not,
    Of,
    Predicate,
    Step,
)
from slice_engine.contract.domains import domain_of
from slice_engine.contract.facts import Facts, Shape
from slice_engine.syntax.text import Span

# "Must not be a float" cannot be checked with our idea of a number, which takes in ints.
_DENIABLE = {Kind.STRING, Kind.BYTES, Kind.BOOL, Kind.CALLABLE, Kind.MAPPING}


def to_conditions(
    demand: Predicate,
    span: Span,
    facts: Facts,
    *,
    when: Predicate | None = None,
    exception: str | None = None,
    grade: c.Grade = c.Grade.STATED,
) -> list[Condition] | None:
    """Return a demand's conditions, or None if one of them cannot be checked faithfully.

    Every simple predicate in `demand` and `when` stands under an `About`.
    """
    conditions = []
    when = when and _simplify(when)
    for part in c.conjuncts(_simplify(demand)):
        name = next(p.parameter for p in c.walk(part) if isinstance(p, About))
        predicate, special = _hoist_special_values(_about(name, part))
        # A parameter that could take only one value would not exist, so we missed a premise.
        is_fixed = _is_single_value(predicate) and not isinstance(predicate, c.OneOf)
        if (is_fixed and not when) or any(_denies_type(inner) for inner in c.walk(predicate)):
            return None
        for rule in c.conjuncts(predicate) if special else [predicate]:
            condition = Condition(name, rule, span, special, when, exception=exception, grade=grade)
            conditions.append(fitted(condition, facts))
    return _with_ranges(conditions)


def _with_ranges(conditions: list[Condition]) -> list[Condition]:
    """Make one condition of "at least 0 and below 1"."""
    for lower, upper in permutations(conditions, 2):
        joined = _range(lower.predicate, upper.predicate)
        if joined and replace(lower, predicate=upper.predicate) == upper:
            others = [replace(it, predicate=joined) if it is lower else it for it in conditions]
            return _with_ranges([it for it in others if it is not upper])
    return conditions


def _range(lower: Predicate, upper: Predicate) -> Predicate | None:
    match lower, upper:
        case c.Compare(">" | ">=" as above, c.Constant() as low), c.Compare(
            "<" | "<=" as below, c.Constant() as high
        ):
            return c.Between(low, high, above == ">", below == "<")
        case Of(step, first), Of(other, second) if step == other and step is not Step.SOME:
            return (inner := _range(first, second)) and Of(step, inner)
    return None


def _simplify(predicate: Predicate, holds: bool = True) -> Predicate:
    """Move "not" inwards and "and" outwards."""
    match predicate:
        case Not(inner):
            return _simplify(inner, not holds)
        case c.AllOf(parts) | c.AnyOf(parts):
            join = c.all_of if isinstance(predicate, c.AllOf) == holds else c.any_of
            return _merged(join(_simplify(part, holds) for part in parts))
        case About(name, inner):
            return c.all_of(About(name, part) for part in c.conjuncts(_simplify(inner, holds)))
        case _ if predicate == EMPTY and not holds:
            return NON_EMPTY
        case Of(Step.EACH | Step.SOME as step, inner):
            if (step is Step.EACH) != holds:
                return Of(Step.SOME, _simplify(inner, holds))
            return c.all_of(Of(Step.EACH, part) for part in c.conjuncts(_simplify(inner, holds)))
        case Of(step, inner) if holds or step is Step.LENGTH:
            return c.all_of(Of(step, part) for part in c.conjuncts(_simplify(inner, holds)))
        case c.IsType((Kind.BOOLEAN,)) if not holds:
            return Not(c.IsType((Kind.BOOL,)))
    return predicate if holds else Not(predicate)


def _merged(predicate: Predicate) -> Predicate:
    """Gather the single values among alternatives into one membership test."""
    options = c.disjuncts(predicate)
    sets = [option for option in options if isinstance(option, c.OneOf)]
    if len(sets) < 2:
        return predicate
    choices = c.OneOf(tuple(dict.fromkeys(choice for option in sets for choice in option.choices)))
    return c.any_of([*(option for option in options if option not in sets), choices])


def _about(name: str, predicate: Predicate) -> Predicate:
    """Drop the outer mentions of the parameter that the condition is about."""
    match predicate:
        case About(parameter, inner) if parameter == name:
            return inner
        case c.AnyOf(parts):
            return c.any_of(_about(name, part) for part in parts)
        case c.AllOf(parts):
            return c.all_of(_about(name, part) for part in parts)
    return predicate


def _hoist_special_values(predicate: Predicate) -> tuple[Predicate, tuple[Predicate, ...]]:
    """Read "positive, or None" as a bound with an exemption, which is then tested first."""
    options = c.disjuncts(predicate)
    special = tuple(option for option in options if _is_single_value(option))
    rest = [option for option in options if option not in special]
    if not special or not rest or any(isinstance(p, About) for r in rest for p in c.walk(r)):
        return predicate, ()
    return c.any_of(rest), special


def _is_single_value(predicate: Predicate) -> bool:
    match predicate:
        case c.IsNone() | c.OneOf() | c.Compare("==", c.Constant()):
            return True
    return False


def _denies_type(predicate: Predicate) -> bool:
    match predicate:
        case Not(c.IsType(kinds)):
            return not set(kinds) <= _DENIABLE
    return False


def fitted(condition: Condition, facts: Facts) -> Condition:
    """Make a condition right for the kinds of value that its parameters may be."""
    name, predicate = condition.rule
    absent = [
        c.IsNone() if other == name else About(other, c.IsNone())
        for other in condition.parameters
        if facts[other].is_optional
        and not condition.is_about_presence
        and not _tests_presence(condition, other)
    ]
    only_for = [
        About(other, c.IsType((kind,)))
        for other, kind in _needs(name, predicate, facts)
        if not _is_sure(other, kind, facts)
    ]
    if facts[name].shape is Shape.ARRAY:
        predicate = _skipping_rows(predicate)
    when = None if condition.when == About(name, GIVEN) else condition.when
    unless = tuple(dict.fromkeys([*absent, *condition.unless]))
    return replace(
        condition,
        predicate=predicate,
        unless=unless,
        when=when,
        only_for=tuple(dict.fromkeys(only_for)),
    )


def _tests_presence(condition: Condition, name: str) -> bool:
    """Whether the premise mentions the parameter only in ways that None cannot upset."""
    if name == condition.parameter or name in c.mentioned(condition.predicate):
        return False
    premise = condition.when or c.ANYTHING
    return all(domain_of(part) is Domain.ANY for part in c.walk(premise))


def _needs(name: str, predicate: Predicate, facts: Facts) -> Iterator[tuple[str, Kind]]:
    """Yield what each argument must be for the test to run without crashing or consuming it."""
    if isinstance(predicate, c.AnyOf | c.AllOf):
        if not any(isinstance(part, c.IsType) for part in c.walk(predicate)):
            for part in predicate.predicates:
                yield from _needs(name, part, facts)
        return
    if isinstance(predicate, About):
        yield from _needs(predicate.parameter, predicate.predicate, facts)
        return
    for operand in c.operands(predicate):
        if isinstance(operand, c.LengthOf):
            yield operand.name, Kind.SIZED
    for part in c.walk(predicate):
        if isinstance(part, c.MemberOf):
            yield part.container.name, Kind.COLLECTION
    is_array = facts[name].shape is Shape.ARRAY
    is_indexed = isinstance(predicate, Of) and isinstance(predicate.step, int)
    match domain_of(predicate):
        case Domain.SIZED:
            yield name, Kind.SIZED
        case Domain.COLLECTION:
            # Looping over a large array in Python would be slow, and over a table would be wrong.
            yield name, Kind.SEQUENCE if is_array or is_indexed else Kind.COLLECTION
        case Domain.TEXT:
            yield name, Kind.STRING
        case Domain.NUMBER:
            yield name, Kind.NUMBER
        case Domain.PATH if facts[name].shape is Shape.MIXED:
            yield name, Kind.STRING


def _is_sure(name: str, kind: Kind, facts: Facts) -> bool:
    fact = facts[name]
    if kind is Kind.STRING:
        return fact.is_text
    if kind is Kind.NUMBER:
        may_be_many = (
            fact.shape is Shape.UNKNOWN
            and name.endswith("s")
            and name[-2:] != "ss"
            and len(name) > 2
        )
        return fact.shape is not Shape.MIXED and not (may_be_many or fact.may_be_array)
    return fact.is_sized


def _skipping_rows(predicate: Predicate) -> Predicate:
    """An array-like may be nested, and a row cannot be compared with a number."""
    match predicate:
        case Of(Step.EACH, item) if domain_of(item) is Domain.NUMBER:
            return Of(Step.EACH, c.any_of([Not(c.IsType((Kind.NUMBER,))), item]))
    return predicate
