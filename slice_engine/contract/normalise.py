"""Split a clause into single conditions, each safe to evaluate on what callers may pass."""

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import About, Condition, Not, Of, Predicate, Step
from slice_engine.contract.domains import domain_of, is_for_numbers
from slice_engine.contract.facts import Facts, ValueFacts
from slice_engine.contract.kinds import NUMBERS, Kind
from slice_engine.contract.logic import with_ranges
from slice_engine.contract.precautions import with_precautions
from slice_engine.syntax.text import Span

# "Must not be a float" cannot be checked with Kind.NUMBER, which takes in ints.
_DENIABLE = {Kind.STRING, Kind.BYTES, Kind.BOOL, Kind.CALLABLE, Kind.MAPPING}
_STEP_TO_NUMBERS = {Kind.COLLECTION: Step.EACH, Kind.ARRAY: Step.EACH, Kind.MAPPING: Step.VALUES}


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
        name = next(inner.parameter for inner in c.walk(part) if isinstance(inner, About))
        predicate, special = _hoist_special_values(_about(name, part))
        # No parameter takes only one value, so such a demand means that a premise was missed.
        is_fixed = _is_single_value(predicate) and not isinstance(predicate, c.OneOf)
        if (is_fixed and not when) or any(_denies_type(inner) for inner in c.walk(predicate)):
            return None
        for rule in c.conjuncts(predicate) if special else [predicate]:
            condition = Condition(name, rule, span, special, when, exception=exception, grade=grade)
            conditions.append(fitted(condition, facts))
    return with_ranges(conditions, ends=c.Constant)


def _simplify(predicate: Predicate, holds: bool = True) -> Predicate:
    """Move "not" inwards and "and" outwards. Unlike `opposite`, keep the "not" of a comparison."""
    match predicate:
        case Not(inner):
            return _simplify(inner, not holds)
        case c.AllOf(parts) | c.AnyOf(parts):
            join = c.all_of if isinstance(predicate, c.AllOf) == holds else c.any_of
            return _merged(join(_simplify(part, holds) for part in parts))
        case About(name, inner):
            return c.all_of(About(name, part) for part in c.conjuncts(_simplify(inner, holds)))
        case _ if predicate == c.EMPTY and not holds:
            return c.NON_EMPTY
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
    listing = [part for part in options if _is_single_value(part) and part != c.IsNone()]
    if len(listing) < 2:
        return predicate
    choices = c.OneOf(tuple(dict.fromkeys(c.constants(c.any_of(listing)))))
    return c.any_of([*(option for option in options if option not in listing), choices])


def _about(name: str, predicate: Predicate) -> Predicate:
    """Drop the outer mentions of the parameter that the condition is about."""
    match predicate:
        case About(parameter, inner) if parameter == name:
            return inner
        case c.AllOf(parts) | c.AnyOf(parts):
            join = c.all_of if isinstance(predicate, c.AllOf) else c.any_of
            return join(_about(name, part) for part in parts)
    return predicate


def _hoist_special_values(predicate: Predicate) -> tuple[Predicate, tuple[Predicate, ...]]:
    """Read "positive, or None" as a bound with an exemption, which is then tested first."""
    options = c.disjuncts(predicate)
    special = tuple(option for option in options if _is_single_value(option))
    rest = [option for option in options if option not in special]
    is_about_others = any(isinstance(part, About) for part in c.walk(predicate))
    return (
        (c.any_of(rest), special) if special and rest and not is_about_others else (predicate, ())
    )


def _is_single_value(predicate: Predicate) -> bool:
    match predicate:
        case c.IsNone() | c.OneOf() | c.Compare("==", c.Constant()):
            return True
    return False


def _denies_type(predicate: Predicate) -> bool:
    denied = predicate.predicate if isinstance(predicate, Not) else None
    return isinstance(denied, c.IsType) and not _DENIABLE.issuperset(denied.kinds)


def fitted(condition: Condition, facts: Facts) -> Condition:
    """Make a condition right for the kinds of value that its parameters may be."""
    name = condition.parameter
    absent = [
        c.IsNone() if other == name else About(other, c.IsNone())
        for other in condition.parameters
        if facts[other].is_optional
        and not condition.is_about_presence
        and not _tests_presence(condition, other)
    ]
    meant = replace(
        condition,
        predicate=_meant(condition.predicate, facts[name], facts),
        unless=tuple(dict.fromkeys([*absent, *condition.unless])),
        when=None if condition.when == About(name, c.GIVEN) else condition.when,
    )
    return with_precautions(meant, facts)


def _tests_presence(condition: Condition, name: str) -> bool:
    """Whether the premise mentions the parameter only in ways that None cannot upset."""
    if name == condition.parameter or name in c.mentioned(condition.predicate):
        return False
    premise = condition.when or c.ANYTHING
    return all(domain_of(part) is Kind.ANY for part in c.walk(premise))


def _meant(predicate: Predicate, fact: ValueFacts, facts: Facts) -> Predicate:
    """Return what a predicate means for one parameter's kind of value."""
    # A non-zero vector may hold zeros.
    is_of_whole = isinstance(predicate, c.Compare) and predicate.operator in ("==", "!=")
    holds_numbers = is_for_numbers(predicate) and not (is_of_whole or fact.has_no_numbers)
    if holds_numbers and domain_of(predicate) is Kind.NUMBER and fact.kind in _STEP_TO_NUMBERS:
        predicate = Of(_STEP_TO_NUMBERS[fact.kind], predicate)
    match predicate:
        case About(name, inner):
            return About(name, _meant(inner, facts[name], facts))
        case Not(inner):
            return Not(_meant(inner, fact, facts))
        case c.AllOf(parts) | c.AnyOf(parts):
            # A value's type is settled before the value is compared.
            in_order = sorted(parts, key=lambda part: not isinstance(part, c.IsType | c.InstanceOf))
            return type(predicate)(tuple(_meant(part, fact, facts) for part in in_order))
        case Of(Step.EACH | Step.VALUES as step, item) if Kind.NONE in fact.items:
            has_gap = c.IsNone() in c.walk(item)
            return predicate if has_gap else Of(step, c.any_of([c.IsNone(), item]))
        case Of(Step.EACH, item) if _has_rows_too(fact) and is_for_numbers(item):
            return Of(Step.EACH, c.any_of([Not(c.IsType((Kind.NUMBER,))), item]))
        case c.Affix(choices=choices) | c.OneOf(choices) if fact.declared == {Kind.BYTES}:
            return replace(predicate, choices=tuple(map(_encoded, choices)))
        case c.Contains(c.Constant() as member) if fact.declared == {Kind.BYTES}:
            return c.Contains(_encoded(member))
    return predicate


def _has_rows_too(fact: ValueFacts) -> bool:
    """Whether an item may be a number or a sequence of them, as in "tuple of ints or of pairs"."""
    return Kind.COLLECTION in fact.items and bool(fact.items & NUMBERS) and not fact.is_array


def _encoded(constant: c.Constant) -> c.Constant:
    text = constant.value
    if not isinstance(text, str):
        return constant
    # "\\x89PNG" names four bytes, and not the encoding of four characters.
    return c.Constant(
        text.encode("latin-1" if max(text, default="") <= "\xff" else "utf-8", "replace")
    )
