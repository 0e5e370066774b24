"""Predicates that `meaning` must still resolve for a subject, and helpers to build the others."""

from collections.abc import Callable
from enum import Enum, auto

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Compare, Constant, Not, Of, Predicate, Step
from slice_engine.contract.kinds import Kind


class TypeNoun(Predicate, frozen=True):
    """A type as prose names it. Prose is loose, so a demand and a premise test it differently."""

    kind: Kind
    widest: Predicate = c.ANYTHING
    """The test for a demand, which must let through all that the noun might mean."""
    surest: Predicate | None = None
    """The test for a premise, which must hold only for what the noun surely means."""


class Plural(Predicate, frozen=True):
    """A plural noun. It applies to each subject in "a and b must be integers", or else to the items."""

    predicate: Predicate


class Counted(Predicate, frozen=True):
    """A count, as in "3 rows". The noun says which measure of the subject it is."""

    amount: Predicate
    noun: str


class Character(Predicate, frozen=True):
    """A class of characters. Said of a string, it applies to each character."""

    predicate: Predicate


class Divides(Predicate, frozen=True):
    dividend: str


class Supplied(Predicate, frozen=True):
    """The caller passed the argument. The test for that depends on its default."""


class Relation(Enum):
    SAME_LENGTH = auto()
    SAME_SHAPE = auto()
    DIFFERENT = auto()
    EQUAL = auto()


class Mutual(Predicate, frozen=True):
    """A relation between several subjects, or between the items of one."""

    relation: Relation


TYPE_WORDS: dict[str, TypeNoun] = {}
"""Each noun of the types below."""


def _named(words: str, kind: Kind, widest: Predicate, surest: Predicate | None) -> TypeNoun:
    noun = TypeNoun(kind, widest, surest)
    TYPE_WORDS.update(dict.fromkeys(words.split(), noun))
    return noun


def _plain(words: str, kind: Kind, *kinds: Kind) -> TypeNoun:
    return _named(words, kind, c.IsType(kinds), c.IsType(kinds))


_MANY = c.AllOf((c.IsType((Kind.COLLECTION,)), Not(c.IsType((Kind.STRING,)))))
INTEGER = _plain("int integer", Kind.NUMBER, Kind.INTEGER)
NUMBER = _plain("number numeric", Kind.NUMBER, Kind.NUMBER)
FLOAT = _named("float double", Kind.NUMBER, NUMBER.widest, c.InstanceOf(("float",)))
SCALAR = _named("scalar real", Kind.NUMBER, c.ANYTHING, NUMBER.widest)
COMPLEX = _plain("", Kind.NUMBER, Kind.COMPLEX)
BOOLEAN = _named("bool boolean", Kind.OBJECT, c.IsType((Kind.BOOLEAN,)), c.IsType((Kind.BOOL,)))
STRING = _plain("str string", Kind.STRING, Kind.STRING)
PATH = _plain("path", Kind.ANY, Kind.STRING, Kind.PATH)
BYTES = _plain("bytes", Kind.COLLECTION, Kind.BYTES)
LIST = _plain("list", Kind.COLLECTION, Kind.LIST)
TUPLE = _plain("tuple", Kind.COLLECTION, Kind.TUPLE)
SET = _plain("set", Kind.COLLECTION, Kind.SET)
SEQUENCE = _named("sequence iterable collection", Kind.COLLECTION, c.ANYTHING, _MANY)
ARRAY = _named("array ndarray tensor matrix vector", Kind.ARRAY, c.ANYTHING, _MANY)
MAPPING = _plain("dict dictionary mapping", Kind.MAPPING, Kind.MAPPING)
CALLABLE = _plain("callable function", Kind.CALLABLE, Kind.CALLABLE)
VALUE = _named("value element item", Kind.ANY, c.ANYTHING, None)
SOME_CLASS = TypeNoun(Kind.OBJECT)

PASSED = Supplied()
ZERO, ONE, TWO = map(Constant, range(3))
POSITIVE, NEGATIVE, NON_NEGATIVE = Compare(">", ZERO), Compare("<", ZERO), Compare(">=", ZERO)
EVEN = c.MultipleOf(TWO)


def compare(operator: c.Operator) -> Callable[[c.Operand], Predicate]:
    return lambda operand: Compare(operator, operand)


def exactly(number: float) -> Predicate:
    return Compare("==", Constant(number))


def length(amount: Predicate) -> Predicate:
    return Of(Step.LENGTH, amount)


def each(rule: Predicate) -> Predicate:
    return Of(Step.EACH, rule)


def both(*parts: Predicate) -> Predicate:
    return c.all_of(parts)


def either(*parts: Predicate) -> Predicate:
    return c.any_of(parts)


def negation(predicate: Predicate) -> Predicate:
    return predicate.predicate if isinstance(predicate, Not) else Not(predicate)


def one_of(choices: tuple[Constant, ...]) -> Predicate:
    if len(choices) > 1:
        return c.OneOf(tuple(dict.fromkeys(choices)))
    return c.IsNone() if choices[0].value is None else Compare("==", choices[0])


def values_of(predicate: Predicate) -> tuple[Constant, ...]:
    """Return the values that a predicate lists, if it does nothing else."""
    match predicate:
        case c.IsNone():
            return (Constant(None),)
        case c.OneOf(choices):
            return choices
        case Compare("==", Constant() as value):
            return (value,)
    return ()


def singular_of(predicate: Predicate) -> Predicate:
    """Return what a plural says of each thing."""
    if isinstance(predicate, c.AnyOf):
        return c.any_of(map(singular_of, predicate.predicates))
    return predicate.predicate if isinstance(predicate, Plural) else predicate


def type_of(predicate: Predicate) -> TypeNoun | None:
    """Return the type that a phrase such as "positive integers" names."""
    parts = c.conjuncts(singular_of(predicate))
    return next((part for part in parts if isinstance(part, TypeNoun)), None)


def without_types(predicate: Predicate) -> Predicate:
    """Drop the types, since a label or a description checks none."""
    match predicate:
        case TypeNoun() | Not(TypeNoun()):
            return c.ANYTHING
        case c.AllOf(parts):
            return c.all_of(map(without_types, parts))
        case c.AnyOf(parts):
            return c.any_of(map(without_types, parts))
        case Plural(inner):
            return rest if (rest := without_types(inner)) == c.ANYTHING else Plural(rest)
        case Of(step, inner):
            return rest if (rest := without_types(inner)) == c.ANYTHING else Of(step, rest)
    return predicate
