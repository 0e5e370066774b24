"""What a docstring demands of its caller, as typed values.

One value gives the words in a hover (`words`), the guard (`python`) and the verdict on a
literal call (`evaluate`).
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from functools import cached_property
from typing import Any, Literal

from msgspec import Struct

from slice_engine.contract.kinds import Kind
from slice_engine.syntax.text import Span

Operator = Literal["<", "<=", ">", ">=", "==", "!="]

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
OPPOSITE: dict[Operator, Operator] = {
    "<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "==",
}  # fmt: skip
MIRRORED: dict[Operator, Operator] = {
    "<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!=",
}  # fmt: skip


# Operands: what a subject is compared with.


class Named(Struct, frozen=True):
    """A constant known only by its name, such as `Mode.FAST`. It is the value of a `Constant`."""

    name: str

    def __repr__(self) -> str:
        return self.name


class Constant(Struct, frozen=True):
    value: object

    def __eq__(self, other: object) -> bool:
        # 1, 1.0 and True are equal, and must not be taken for each other in a cache.
        return type(other) is Constant and repr(self.value) == repr(other.value)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(repr(self.value))

    @property
    def number(self) -> float | None:
        return self.value if type(self.value) in (int, float) else None  # type: ignore[return-value]


class Argument(Struct, frozen=True):
    """Another parameter, or an attribute such as `self.balance`."""

    name: str


class LengthOf(Struct, frozen=True):
    name: str


class SizeOf(Struct, frozen=True):
    """The size of another array along one axis, which may count from the end."""

    name: str
    axis: int


class Arithmetic(Struct, frozen=True):
    """Operands, with the operators and brackets between them in the order written."""

    parts: tuple["Operand | str", ...]


Leaf = Constant | Argument | LengthOf | SizeOf
Operand = Leaf | Arithmetic


class Free(Enum):
    """Dimensions of a shape that may have any size."""

    ONE = "any"
    MANY = "..."
    """Any number of dimensions, or none. A shape has at most one of these."""


Dimension = Operand | Free | str
"""A string is a label such as "n". Dimensions with the same label have the same size."""


# Vocabulary of predicates.


class Quality(Struct, frozen=True):
    """A property that needs no operand. In its code `@` is the subject and `$name` a global."""

    words: str
    domain: Kind
    code: str
    is_pure: bool = True
    """False where a literal does not show the answer, as for whether a file exists."""


class Step(Enum):
    """From a value to a part of it. An integer step is an index."""

    EACH = auto()
    SOME = auto()
    KEYS = auto()
    VALUES = auto()
    LENGTH = auto()
    SUM = auto()
    ROWS = auto()
    """Each row of a table, which is its last axis."""
    COLUMNS = auto()
    NDIM = auto()
    """The number of an array's dimensions."""


class Axis(Struct, frozen=True):
    """The step to an array's size along one axis, which may count from the end."""

    index: int


class Predicate(Struct, frozen=True, cache_hash=True):
    """Something that is true or false of a subject."""


class IsType(Predicate, frozen=True):
    kinds: tuple[Kind, ...]


class InstanceOf(Predicate, frozen=True):
    """The subject is of one of these classes, named as the module names them."""

    classes: tuple[str, ...]


class IsNone(Predicate, frozen=True):
    pass


class IsDefault(Predicate, frozen=True):
    """The subject is the very object that the signature names as its default."""

    name: str


class Compare(Predicate, frozen=True):
    operator: Operator
    operand: Operand


class Between(Predicate, frozen=True):
    low: Operand
    high: Operand
    excludes_low: bool = False
    excludes_high: bool = False

    @property
    def ends(self) -> tuple[Compare, Compare]:
        return (
            Compare(">" if self.excludes_low else ">=", self.low),
            Compare("<" if self.excludes_high else "<=", self.high),
        )


class OneOf(Predicate, frozen=True):
    choices: tuple[Constant, ...]


class MemberOf(Predicate, frozen=True):
    container: Argument


class MultipleOf(Predicate, frozen=True):
    divisor: Operand


class Contains(Predicate, frozen=True):
    member: Constant | Argument


class Affix(Predicate, frozen=True):
    side: Literal["start", "end"]
    choices: tuple[Constant, ...]


class Matches(Predicate, frozen=True):
    pattern: str


class HasShape(Predicate, frozen=True):
    dimensions: tuple[Dimension, ...]

    @property
    def axes(self) -> dict[int, Dimension]:
        """Each single dimension, by its axis. Those after `...` count from the end."""
        sizes = self.dimensions
        gap = sizes.index(Free.MANY) if Free.MANY in sizes else len(sizes)
        return {i - len(sizes) * (i > gap): size for i, size in enumerate(sizes) if i != gap}

    @property
    def rank(self) -> Compare:
        """What it demands of the number of dimensions."""
        return Compare(">=" if Free.MANY in self.dimensions else "==", Constant(len(self.axes)))

    def first_axis(self, label: str) -> int:
        return next(axis for axis, size in self.axes.items() if size == label)


class SameShape(Predicate, frozen=True):
    other: Argument


class HasColumns(Predicate, frozen=True):
    """The subject is a data frame with these columns, and perhaps others."""

    names: tuple[str, ...]


class Has(Predicate, frozen=True):
    quality: Quality


class Holds(Predicate, frozen=True):
    """A validated Python expression, for what the other types cannot say."""

    expression: str


class Of(Predicate, frozen=True):
    """The predicate holds for a part of the subject, or for a calculation that begins with it."""

    step: Step | int | Axis | Arithmetic
    predicate: Predicate


class About(Predicate, frozen=True):
    """The predicate holds for a named parameter, whatever the subject was."""

    parameter: str
    predicate: Predicate


class Not(Predicate, frozen=True):
    predicate: Predicate


class AllOf(Predicate, frozen=True):
    predicates: tuple[Predicate, ...]


class AnyOf(Predicate, frozen=True):
    predicates: tuple[Predicate, ...]


ANYTHING = AllOf(())
GIVEN = Not(IsNone())
EMPTY = Of(Step.LENGTH, Compare("==", Constant(0)))
NON_EMPTY = Of(Step.LENGTH, Compare(">", Constant(0)))


class Grade(Enum):
    STATED = "stated"
    """Demanded outright, as by "must be positive" or a `Raises` clause."""
    DESCRIBED = "described"
    """Given as a description, such as `int > 0` or "from 0 to 100"."""


class Condition(Struct, frozen=True, cache_hash=True, dict=True):
    parameter: str
    predicate: Predicate
    span: Span
    """The words that it came from, as offsets into the docstring's text."""
    unless: tuple[Predicate, ...] = ()
    """Special values that are let through, such as None."""
    when: Predicate | None = None
    """It is demanded only while this holds."""
    only_for: tuple[About, ...] = ()
    """Type tests that make it safe to evaluate. Other arguments, such as iterators, pass."""
    exception: str | None = None
    """The exception that the docstring documents for a violation."""
    message: str | None = None
    """The text that the docstring gives it, where that must be kept as it is."""
    grade: Grade = Grade.STATED
    arrays: tuple[str, ...] = ()
    """The parameters that may be arrays, where a demand on a number is one on every element."""

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """Every parameter that it mentions, its own first."""
        names = [self.parameter, *mentioned(self.predicate), *mentioned(self.when or ANYTHING)]
        return tuple(dict.fromkeys(names))

    @property
    def exemptions(self) -> list[Predicate]:
        """The ways to pass without keeping the predicate, in the order that a guard tests them."""
        return [*self.unless, *map(Not, self.only_for), *([Not(self.when)] if self.when else [])]

    @property
    def rule(self) -> tuple[str, Predicate]:
        """What stays the same while exemptions and precautions are added or dropped."""
        return self.parameter, self.predicate

    @property
    def is_about_presence(self) -> bool:
        """Whether it says which arguments may be None, so that None is no exemption from it."""
        return any(isinstance(part, IsNone) for part in walk(self.predicate))

    @property
    def is_type_check(self) -> bool:
        return isinstance(self.predicate, IsType)


def all_of(predicates: Iterable[Predicate]) -> Predicate:
    parts = tuple(dict.fromkeys(part for whole in predicates for part in conjuncts(whole)))
    return parts[0] if len(parts) == 1 else AllOf(parts)


def any_of(predicates: Iterable[Predicate]) -> Predicate:
    parts = tuple(dict.fromkeys(part for whole in predicates for part in disjuncts(whole)))
    if ANYTHING in parts:
        return ANYTHING
    return parts[0] if len(parts) == 1 else AnyOf(parts)


def conjuncts(predicate: Predicate) -> tuple[Predicate, ...]:
    return predicate.predicates if isinstance(predicate, AllOf) else (predicate,)


def disjuncts(predicate: Predicate) -> tuple[Predicate, ...]:
    return predicate.predicates if isinstance(predicate, AnyOf) else (predicate,)


def walk(predicate: Predicate) -> Iterator[Predicate]:
    yield predicate
    match predicate:
        case Of(predicate=inner) | About(predicate=inner) | Not(predicate=inner):
            yield from walk(inner)
        case AllOf(predicates=parts) | AnyOf(predicates=parts):
            for part in parts:
                yield from walk(part)


def operands(predicate: Predicate) -> Iterator[Leaf]:
    """Yield every simple operand within a predicate."""
    for part in walk(predicate):
        match part:
            case Compare(_, operand) | MultipleOf(operand) | Of(Arithmetic() as operand):
                yield from _leaves(operand)
            case MemberOf(leaf) | Contains(leaf) | SameShape(leaf):
                yield leaf
            case Between(low, high):
                yield from (*_leaves(low), *_leaves(high))
            case OneOf(choices) | Affix(_, choices):
                yield from choices
            case HasShape(dimensions):
                for size in dimensions:
                    yield from () if isinstance(size, Free) else _leaves(size)


def constants(predicate: Predicate) -> list[Constant]:
    return [operand for operand in operands(predicate) if isinstance(operand, Constant)]


def compared_with(predicate: Predicate, kind: type[Argument | LengthOf] = Argument) -> list[str]:
    """Return the parameters that are its operands, or with `LengthOf`, whose lengths are."""
    return [operand.name for operand in operands(predicate) if isinstance(operand, kind)]


def mentioned(predicate: Predicate) -> Iterator[str]:
    """Yield the parameters that a predicate names, apart from its subject."""
    yield from (part.parameter for part in walk(predicate) if isinstance(part, About))
    yield from (leaf.name for leaf in operands(predicate) if not isinstance(leaf, Constant))


def _leaves(operand: Operand | str) -> Iterator[Leaf]:
    if isinstance(operand, Arithmetic):
        for part in operand.parts:
            yield from _leaves(part)
    elif not isinstance(operand, str):
        yield operand
