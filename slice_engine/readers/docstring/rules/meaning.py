"""Join a predicate to its subjects, in the sense that suits what they are.

Every function here returns None where the words do not fit the subject. The sentence is then
reported as unread rather than guessed at.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations, pairwise

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import About, Domain, Not, Of, Predicate, Step
from slice_engine.contract.domains import domain_of
from slice_engine.contract.facts import Shape
from slice_engine.readers.docstring.rules.builders import GIVEN, ORDERS
from slice_engine.readers.docstring.rules.gathered import meant_subject
from slice_engine.readers.docstring.rules.pending import (
    Counted,
    Divides,
    MadeOf,
    Mutual,
    Plural,
    Relation,
)
from slice_engine.readers.docstring.rules.scope import (
    COLLECTIONS,
    Scope,
    Subject,
    Subjects,
    singular,
)

_ITEM_NOUNS = frozenset("element item entry value member point row sample record".split())
_MEASURES = frozenset(
    "dimension axe ax column col byte bit word digit letter level line token duplicate zero one "
    "time second copy occurrence".split()
)
_PATH_NAME = re.compile("path|file|dir|folder|root|src|source|dest", re.IGNORECASE)
_ORDERING_PARAMETERS = frozenset({"key", "cmp", "reverse", "descending", "ascending"})
_UNFIT = {
    Domain.NUMBER: {Shape.TEXT, Shape.MAPPING, Shape.OBJECT, Shape.CALLABLE},
    Domain.TEXT: {Shape.NUMBER, Shape.MAPPING, Shape.ARRAY, Shape.CALLABLE},
    Domain.PATH: {Shape.NUMBER, Shape.MAPPING, Shape.ARRAY, Shape.CALLABLE, Shape.ITEMS},
    Domain.SIZED: {Shape.NUMBER, Shape.CALLABLE, Shape.OBJECT},
    Domain.COLLECTION: {Shape.NUMBER, Shape.CALLABLE, Shape.OBJECT},
}


def attach(scope: Scope, subjects: Subjects, predicate: Predicate) -> Predicate | None:
    """Say the predicate of the subjects, as a demand."""
    if subjects.is_denied and predicate == GIVEN and any(m.steps for m in subjects.members):
        return None  # "No array is given" is about their number.
    if subjects.is_denied:
        return attach(scope, replace(subjects, is_denied=False), Not(predicate))
    meant = [meant_subject(scope, member, predicate) for member in subjects.members]
    if None in meant:
        return None
    subjects = replace(subjects, members=tuple(filter(None, meant)))
    match predicate:
        case c.AllOf(parts) if not subjects.is_either:
            scope = _knowing(scope, subjects, parts)
            return _all(attach(scope, subjects, part) for part in parts)
        case Mutual(relation) if len(subjects.members) > 1:
            is_gathered = any(scope.facts[m.parameter].is_gathered for m in subjects.members)
            return None if is_gathered else _between(subjects.members, relation)
        case Not(Mutual() as inner) if len(subjects.members) > 1:
            return (related := attach(scope, subjects, inner)) and Not(related)
        case Plural(inner) if len(subjects.members) > 1:
            is_of_items = all(_shape(scope, m) in COLLECTIONS for m in subjects.members)
            if not is_of_items or _names_container(inner):
                return attach(scope, subjects, inner)
    said = [_say(scope, member, predicate) for member in subjects.members]
    # "a or b must not be negative" forbids it of both.
    is_either = subjects.is_either and (not isinstance(predicate, Not) or predicate == GIVEN)
    return _any(said) if is_either else _all(said)


def attach_case(scope: Scope, subjects: Subjects, predicate: Predicate) -> Predicate | None:
    """Say the predicate of the subjects, as a situation: one bad item is enough to make it so."""
    is_mutual = any(isinstance(part, Mutual) for part in c.walk(predicate))
    if subjects.is_denied or (is_mutual and len(subjects.members) > 1):
        return attach(scope, subjects, predicate)
    allowed = attach(scope, replace(subjects, is_either=False), negation(predicate))
    if len(subjects.members) > 1 and not subjects.is_either and not isinstance(predicate, Not):
        return attach(scope, subjects, predicate)
    return allowed and Not(allowed)


def without_types(predicate: Predicate) -> Predicate:
    """Drop the type tests, since a label or a description checks none."""
    match predicate:
        case c.IsType():
            return c.ANYTHING
        case c.AllOf(parts):
            return c.all_of(map(without_types, parts))
        case c.AnyOf(parts):
            return c.any_of(map(without_types, parts))
        case Of(predicate=inner) | Plural(predicate=inner):
            rest = without_types(inner)
            return rest if rest == c.ANYTHING else replace(predicate, predicate=rest)
    return predicate


def _say(scope: Scope, subject: Subject, predicate: Predicate) -> Predicate | None:
    is_item = subject.steps[-1:] in ((Step.EACH,), (Step.VALUES,))
    if is_item and _is_collective(predicate):
        if subject.steps[-1] is Step.VALUES:
            return None
        return _say(scope, Subject(subject.parameter, subject.steps[:-1]), predicate)
    if subject.steps[-1:] == (Step.LENGTH,):
        predicate = _lengths_for_containers(scope, predicate)
    resolved = _resolve(scope, subject, predicate)
    for step in reversed(subject.steps):
        resolved = resolved and Of(step, resolved)
    is_part = bool(subject.steps) and not isinstance(subject.steps[0], c.Arithmetic)
    unfit = _UNFIT[Domain.SIZED] if is_part else COLLECTIONS if subject.steps else ()
    if _shape(scope, Subject(subject.parameter)) in unfit:
        return None
    return resolved and About(subject.parameter, resolved)


def _resolve(scope: Scope, subject: Subject, predicate: Predicate) -> Predicate | None:
    shape = _shape(scope, subject)
    match predicate:
        case c.AllOf(parts) | c.AnyOf(parts):
            join = _all if isinstance(predicate, c.AllOf) else _any
            return join(_resolve(scope, subject, part) for part in parts)
        case Not(c.AnyOf(parts)):
            return _all(_resolve(scope, subject, negation(part)) for part in parts)
        case About():
            return predicate
        case Plural(inner):
            is_container = _names_container(inner) and not scope.facts[subject.parameter].is_sized
            is_itself = bool(subject.steps) or shape in (Shape.NUMBER, Shape.TEXT) or is_container
            is_itself |= isinstance(inner, Mutual)
            return _resolve(scope, subject, inner if is_itself else Of(Step.EACH, inner))
        case c.IsType() if shape is Shape.ARRAY:
            return None  # An array-like that "must be real" is no instance of Real.
        case c.Compare("==" | "!=") if (
            shape in COLLECTIONS
            and _is_for_items(predicate)
            and singular(subject.parameter) == subject.parameter
        ):
            return None  # A non-zero vector may hold zeros.
        case _ if (
            shape is Shape.ITEMS
            and domain_of(predicate) is Domain.NUMBER
            and scope.facts[subject.parameter].has_no_numbers
        ):
            return None  # "Folders, must be at least one" counts them.
        case _ if shape in (Shape.ITEMS, Shape.ARRAY) and _is_for_items(predicate):
            return (each := _resolve(scope, subject.then(Step.EACH), predicate)) and Of(
                Step.EACH, each
            )
        case Not(inner):
            return (positive := _resolve(scope, subject, inner)) and Not(positive)
        case Counted(size, noun):
            is_own = singular(noun) in _ITEM_NOUNS or scope.collection_of(noun) is not None
            is_plain = shape is Shape.ITEMS or bool(subject.steps)
            is_own |= is_plain and singular(noun) != noun and singular(noun) not in _MEASURES
            is_own = (shape is not Shape.TEXT and is_own) or singular(noun) in ("character", "char")
            return _resolve(scope, subject, Of(Step.LENGTH, size)) if is_own else None
        case MadeOf(part):
            is_character = subject.steps[-1:] == (Step.EACH,) and (
                _shape(scope, Subject(subject.parameter, subject.steps[:-1])) is Shape.TEXT
            )
            return part if is_character else _resolve(scope, subject, Of(Step.EACH, part))
        case Divides(dividend) if not subject.steps:
            return About(dividend, c.MultipleOf(c.Argument(subject.parameter)))
        case Mutual(Relation.DIFFERENT) if shape in (Shape.ITEMS, Shape.ARRAY) or _is_plural(
            subject, shape
        ):
            return q.UNIQUE
        case Mutual(Relation.SAME_LENGTH) if shape in (Shape.ITEMS, Shape.UNKNOWN):
            return q.EVEN_LENGTHS
        case Mutual() | Divides():
            return None
        case _ if shape in _UNFIT.get(domain_of(predicate), ()):
            return None
        case Of(Step.EACH | Step.SOME) if shape is Shape.MAPPING:
            return None
        case Of(step, inner):
            return (of_part := _resolve(scope, subject.then(step), inner)) and Of(step, of_part)
        case q.EXISTS if not _PATH_NAME.search(subject.parameter):
            return None  # A user or a theme can exist too.
        case _ if predicate in ORDERS and _ORDERING_PARAMETERS.intersection(scope.facts.names):
            return None
    return predicate if _operands_fit(scope, subject, predicate) else None


def _between(members: tuple[Subject, ...], relation: Relation) -> Predicate | None:
    if {member.steps for member in members} == {(Step.LENGTH,)}:
        lengths = _between(tuple(Subject(m.parameter) for m in members), Relation.SAME_LENGTH)
        return {Relation.EQUAL: lengths, Relation.DIFFERENT: lengths and Not(lengths)}.get(relation)
    if any(member.steps for member in members):
        return None
    names = [member.parameter for member in members]
    match relation:
        case Relation.SAME_LENGTH:
            pairs = (
                About(a, Of(Step.LENGTH, c.Compare("==", c.LengthOf(b))))
                for a, b in pairwise(names)
            )
        case Relation.EQUAL:
            pairs = (About(a, c.Compare("==", c.Argument(b))) for a, b in pairwise(names))
        case Relation.DIFFERENT:
            pairs = (About(a, c.Compare("!=", c.Argument(b))) for a, b in combinations(names, 2))
        case Relation.EXCLUSIVE:
            return c.all_of(
                c.any_of(About(n, c.IsNone()) for n in two) for two in combinations(names, 2)
            )
        case Relation.TOGETHER:
            return c.any_of(
                c.all_of(About(n, state) for n in names) for state in (c.IsNone(), GIVEN)
            )
    return c.all_of(pairs)


def _knowing(scope: Scope, subjects: Subjects, parts: tuple[Predicate, ...]) -> Scope:
    """Let "a list of positive numbers" be read knowing that the subject is a list."""
    for member in subjects.members:
        for part in parts:
            scope = scope.learning(About(member.parameter, part)) if not member.steps else scope
    return scope


def _shape(scope: Scope, subject: Subject) -> Shape:
    if not subject.steps:
        return scope.facts[subject.parameter].shape
    last = subject.steps[-1]
    is_number = last in (Step.LENGTH, Step.SUM) or isinstance(last, c.Arithmetic)
    return Shape.NUMBER if is_number else Shape.UNKNOWN


def _is_plural(subject: Subject, shape: Shape) -> bool:
    """Whether "unique" is about its items, and not about the world, as in "a unique name"."""
    return shape is Shape.UNKNOWN and singular(subject.parameter) != subject.parameter


def _is_for_items(predicate: Predicate) -> bool:
    simple = predicate.predicate if isinstance(predicate, Not) else predicate
    return domain_of(simple) is Domain.NUMBER or isinstance(simple, c.MemberOf)


def _is_collective(predicate: Predicate) -> bool:
    simple = predicate.predicate if isinstance(predicate, Not | Plural) else predicate
    return (
        isinstance(simple, Mutual) or simple in ORDERS or getattr(simple, "step", None) is Step.SUM
    )


def _names_container(predicate: Predicate) -> bool:
    containers = {c.Kind.LIST, c.Kind.TUPLE, c.Kind.ITERABLE, c.Kind.MAPPING, c.Kind.SET}
    return any(isinstance(p, c.IsType) and containers & {*p.kinds} for p in c.conjuncts(predicate))


def _operands_fit(scope: Scope, subject: Subject, predicate: Predicate) -> bool:
    if any(o == c.Argument(subject.parameter) for o in c.operands(predicate)):
        return False
    if isinstance(predicate, c.MemberOf):
        container = scope.facts[predicate.container.name]
        return not container.is_flag and container.shape is not Shape.NUMBER  # "In degrees".
    if not isinstance(predicate, c.Compare | c.Between | c.MultipleOf):
        return True
    others = [o.name for o in c.operands(predicate) if isinstance(o, c.Argument)]
    shapes = {scope.facts[name].shape for name in others}
    if subject.steps[-1:] == (Step.LENGTH,) and shapes & {Shape.TEXT, Shape.OBJECT}:
        return False  # In "a set of module classes", the parameter `module` is no count.
    if others:
        shapes.add(_shape(scope, subject))
    return not shapes & {*COLLECTIONS, Shape.CALLABLE, Shape.MIXED}


def _lengths_for_containers(scope: Scope, predicate: Predicate) -> Predicate:
    """In "its length must equal heights", the other collection stands for its own length."""
    match predicate:
        case Counted(size, _) | Of(Step.LENGTH, size):
            return size
        case c.Compare(operator, c.Argument(name)) if scope.facts[name].shape in COLLECTIONS:
            return c.Compare(operator, c.LengthOf(name))
    return predicate


def negation(predicate: Predicate) -> Predicate:
    return predicate.predicate if isinstance(predicate, Not) else Not(predicate)


def _all(parts: Iterable[Predicate | None]) -> Predicate | None:
    found = list(parts)
    return None if None in found else c.all_of(part for part in found if part)


def _any(parts: Iterable[Predicate | None]) -> Predicate | None:
    found = list(parts)
    return None if None in found else c.any_of(part for part in found if part)
