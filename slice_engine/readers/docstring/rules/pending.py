"""Predicates whose meaning depends on the subject. `meaning.attach` resolves them all."""

from dataclasses import dataclass
from enum import Enum, auto

from slice_engine.contract.conditions import Predicate


@dataclass(frozen=True)
class Plural(Predicate):
    """Of "a and b must be integers" it is about each; of "xs must be integers", about items."""

    predicate: Predicate


@dataclass(frozen=True)
class MadeOf(Predicate):
    """Every character of a string, or every item of a collection, is one of these."""

    predicate: Predicate


@dataclass(frozen=True)
class Counted(Predicate):
    """A length in terms of a noun, which must name the subject's own items."""

    length: Predicate
    noun: str


@dataclass(frozen=True)
class Divides(Predicate):
    dividend: str


class Relation(Enum):
    SAME_LENGTH = auto()
    DIFFERENT = auto()
    EQUAL = auto()
    TOGETHER = auto()
    EXCLUSIVE = auto()


@dataclass(frozen=True)
class Mutual(Predicate):
    """It holds between several subjects, or between the items of one."""

    relation: Relation
