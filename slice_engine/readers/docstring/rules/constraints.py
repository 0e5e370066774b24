"""What a phrase demands of the arguments, before it is turned into conditions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import About, Condition, Grade, Not, Of, Predicate
from slice_engine.contract.kinds import NUMBERS, Kind
from slice_engine.contract.normalise import to_conditions
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.meaning import attach, learn
from slice_engine.readers.docstring.rules.scope import Subject, Subjects, TextScope
from slice_engine.syntax.text import Span

_NEVER_MANY = {Kind.NUMBER, Kind.STRING, Kind.CALLABLE}
_NO_COLLECTIONS = {*NUMBERS, *_NEVER_MANY, Kind.LITERAL, Kind.BOOL}


class Constraint(NamedTuple):
    demand: Predicate
    grade: Grade = Grade.STATED
    when: Predicate | None = None
    exception: str | None = None
    subjects: Subjects | None = None
    said: Predicate = c.ANYTHING
    """The predicate as the words gave it."""

    @property
    def is_only_an_exception(self) -> bool:
        """Whether it just says what breaking the parameter's other rules raises."""
        is_empty = isinstance(self.demand, About) and self.demand.predicate == c.ANYTHING
        return is_empty and self.exception is not None


Constraints = tuple[Constraint, ...]


def stated(scope: TextScope, subjects: Subjects | None, predicate: Predicate) -> Constraints | None:
    if not subjects or _narrows_a_union(scope, subjects, predicate):
        return None
    demand = attach(scope, subjects, predicate)
    when = _string_premise(scope, subjects, predicate)
    return (Constraint(demand, Grade.STATED, when, None, subjects, predicate),) if demand else None


def described(
    scope: TextScope, subjects: Subjects | None, predicate: Predicate
) -> Constraints | None:
    """Return what a description says, apart from types. With a choice of types, each has its own rule."""
    values = p.values_of(predicate)
    if values and all(isinstance(constant.value, bool | None) for constant in values):
        return None  # `{True, False}` is a way to write `bool`.
    if not (rules := list(_rules_by_type(predicate))):
        return None  # Most descriptions name only types, and need no facts gathered.
    constraints = []
    for subject in subjects.members if subjects else ():
        one = Subjects((subject,))
        if scope.fact(subject.parameter).is_gathered and p.type_of(predicate):
            return None  # It may describe each of `*args`, or the whole.
        for noun, rule in rules:
            known = scope.knowing(subject, noun.kind) if noun else learn(scope, one, predicate)
            if not (demand := attach(known, one, rule)):
                return None
            noun = noun or _type_among_others(scope, subject, predicate)
            when = About(subject.parameter, noun) if noun else _string_premise(known, one, rule)
            constraints.append(Constraint(demand, Grade.DESCRIBED, when, None, one, predicate))
    return tuple(constraints) or None


def of_entry(scope: TextScope, predicate: Predicate | None) -> Constraints | None:
    """Apply a description that names no subject to the entry's parameter."""
    return described(scope, scope.own(), predicate) if predicate else None


def forbidden(case: Predicate, exception: str | None = None) -> Constraints:
    """Forbid a case. "a and b" becomes "not b, when a"."""
    *premises, last = c.conjuncts(case)
    when = c.all_of(premises) if premises else None
    return (Constraint(p.negation(last), Grade.STATED, when, exception),)


def to_checked(constraint: Constraint, span: Span, scope: TextScope) -> list[Condition] | None:
    """Return a constraint's conditions, or None if it cannot be checked faithfully."""
    demand = _with_types(constraint.demand, is_demand=True)
    when = constraint.when and _with_types(constraint.when, is_demand=False)
    if not demand or (constraint.when and not (when and _is_decidable(constraint.when, scope))):
        return None
    exception = constraint.exception or scope.context.exception
    facts = scope.document.facts
    conditions = to_conditions(
        demand, span, facts, when=when, exception=exception, grade=constraint.grade
    )
    if conditions is None or any(_is_about_default(condition, scope) for condition in conditions):
        return None
    return [condition for condition in conditions if not _is_type_of_each(condition, scope)]


def _is_about_default(condition: Condition, scope: TextScope) -> bool:
    # "If it is omitted, it is assumed to be 1" gives a default.
    if About(condition.parameter, c.IsNone()) in c.conjuncts(condition.when or c.ANYTHING):
        return True
    # So does "for a string, the name is assumed to be 'value'".
    choices = condition.predicate.choices if isinstance(condition.predicate, c.OneOf) else ()
    if len(choices) == 1 and "assumed" in condition.span.of(scope.document.text):
        return True
    # A default that can never be used shows that we have missed a premise.
    is_required = condition.predicate == c.GIVEN and not (condition.when or condition.exception)
    return is_required and scope.parameter(condition.parameter).default == "None"


def _is_type_of_each(condition: Condition, scope: TextScope) -> bool:
    """Whether it is "an integer", said of `int | tuple[int, int]`. That means each number."""
    is_type_check = condition.is_type_check and not condition.when
    return is_type_check and scope.fact(condition.parameter).is_one_or_several


def _is_decidable(premise: Predicate, scope: TextScope) -> bool:
    """Whether "if it is an array" can be told from the other things that it may be."""
    for test in (part for part in c.walk(premise) if isinstance(part, About)):
        if {p.ARRAY, p.SEQUENCE} & {*c.walk(test.predicate)}:
            rivals = scope.fact(test.parameter).declared - _NO_COLLECTIONS
            if len(rivals) != 1:
                return False
    return True


def _with_types(predicate: Predicate, is_demand: bool) -> Predicate | None:
    """Turn each type noun into the test that refuses least."""
    match predicate:
        case p.TypeNoun(_, widest, surest):
            return widest if is_demand else surest
        case Not(inner):
            return (typed := _with_types(inner, not is_demand)) and Not(typed)
        case About(name, inner):
            typed = _with_types(inner, is_demand)
            return typed if typed in (None, c.ANYTHING) else typed and About(name, typed)
        case Of(step, inner):
            typed = _with_types(inner, is_demand)
            return typed if typed in (None, c.ANYTHING) else typed and Of(step, typed)
        case c.AllOf(parts) | c.AnyOf(parts):
            typed_parts = [typed for part in parts if (typed := _with_types(part, is_demand))]
            join = c.all_of if isinstance(predicate, c.AllOf) else _types_first
            return join(typed_parts) if len(typed_parts) == len(parts) else None
    return predicate


def _types_first(options: list[Predicate]) -> Predicate:
    """Join alternatives, with the type tests first, since the others may crash on those types."""
    types = (option for option in options if isinstance(option, c.IsType))
    kinds = dict.fromkeys(kind for test in types for kind in test.kinds)
    if Kind.NUMBER in kinds:
        kinds.pop(Kind.INTEGER, None)
    others = [option for option in options if not isinstance(option, c.IsType)]
    return c.any_of([c.IsType(tuple(kinds))] * bool(kinds) + others)


def _rules_by_type(predicate: Predicate) -> Iterator[tuple[p.TypeNoun | None, Predicate]]:
    """Yield each rule of a description, with the type that it is limited to."""
    options = c.disjuncts(predicate)
    values = [option for option in options if p.values_of(option)]
    others = [option for option in options if option not in values]
    nouns = {noun for option in others if (noun := p.type_of(option))}
    rule = p.without_types(predicate)
    if len({noun.kind for noun in nouns}) <= 1 and rule != c.ANYTHING:
        yield None, rule
        return
    strings = _strings_among(values)
    if strings and not any(noun.kind in (Kind.STRING, Kind.ANY) for noun in nouns):
        yield p.STRING, p.one_of(strings)
    if any(noun is p.VALUE for noun in nouns) or not all(map(p.type_of, others)):
        return
    for noun in sorted(nouns, key=repr):
        rule = p.without_types(c.any_of(option for option in others if p.type_of(option) == noun))
        # An array cannot be told from a list, nor from an instance of some class.
        rivals = {rival.kind for rival in nouns - {noun}}
        is_distinct = noun.kind in (Kind.NUMBER, Kind.STRING) or rivals <= _NEVER_MANY
        if rule != c.ANYTHING and is_distinct and noun.surest and not _overlaps(noun, nouns):
            numbers = [value for value in values if not _strings_among([value])]
            yield noun, c.any_of([rule, *numbers]) if noun.kind is Kind.NUMBER else rule


def _overlaps(noun: p.TypeNoun, nouns: set[p.TypeNoun]) -> bool:
    """Whether an integer could be meant as another of the types, as in "int > 0 or float"."""
    numeric = {other for other in nouns if other.kind is Kind.NUMBER}
    return len(numeric) > 1 and noun in numeric and noun is not p.FLOAT


def _strings_among(values: list[Predicate]) -> tuple[c.Constant, ...]:
    constants = c.constants(c.any_of(values))
    return tuple(constant for constant in constants if isinstance(constant.value, str))


def _string_premise(scope: TextScope, subjects: Subjects, rule: Predicate) -> Predicate | None:
    """Limit a list of strings to strings, if the type also allows an enum member or a callable."""
    name = subjects.whole
    is_of_names = isinstance(rule, c.OneOf) and _strings_among([rule])
    if not (name and is_of_names) or scope.context.is_label:
        return None
    is_listed = scope.fact(name).declared == {Kind.LITERAL}
    is_union = scope.kind(name) in (Kind.MIXED, Kind.OBJECT) and not is_listed
    return About(name, p.STRING) if is_union else None


def _type_among_others(
    scope: TextScope, subject: Subject, described: Predicate
) -> p.TypeNoun | None:
    """For a `str or tuple`, "a 2-tuple" describes only the tuples."""
    is_union = not subject.steps and scope.fact(subject.parameter).kind is Kind.MIXED
    noun = p.type_of(described) if is_union and not scope.context.is_label else None
    return noun if noun and noun.kind in (Kind.COLLECTION, Kind.ARRAY) else None


def _narrows_a_union(scope: TextScope, subjects: Subjects, predicate: Predicate) -> bool:
    """Whether it demands one type of a parameter that is declared to take several."""
    name = subjects.whole
    noun = p.type_of(predicate) if not isinstance(predicate, c.AnyOf) else None
    is_union = name and scope.kind(name) is Kind.MIXED and scope.declared(name).strip()
    # Of a dtype, "must be a float" is about the type that it names.
    is_a_type = name and re.search(r"(?i)dtype|^type\b", f"{scope.declared(name).strip()} {name}")
    return bool((is_union or is_a_type) and noun and noun.widest != c.ANYTHING)
