"""A predicate as "and" and "or" over atomic tests, which `implication` solves by substitution."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities
from slice_engine.contract.conditions import Predicate, Step
from slice_engine.contract.evaluate import Truth
from slice_engine.contract.kinds import CLASSES, Kind


class Term(NamedTuple):
    """A parameter, or a part of it such as its length. `Step.EACH` is one item that stands for all."""

    parameter: str
    path: tuple[Step | int | c.Axis, ...] = ()

    def at(self, step: Step | int | c.Axis) -> "Term":
        return Term(self.parameter, (*self.path, step))

    def is_within(self, whole: "Term") -> bool:
        return self.parameter == whole.parameter and self.path[: len(whole.path)] == whole.path

    @property
    def is_size(self) -> bool:
        last = self.path[-1] if self.path else None
        return last in (Step.LENGTH, Step.NDIM) or isinstance(last, c.Axis)


class StandIn(NamedTuple):
    """Stands for any value of this type and length that is none of the constants in play."""

    type: type
    length: int

    def __repr__(self) -> str:
        sized = f"a {self.type.__name__} of length {self.length}"
        return "an object of another class" if self.type is object else sized


class Atom(NamedTuple):
    subject: Term
    operator: str
    """A comparison, "none", "truth", "type", "multiple", or "free" if it cannot be evaluated."""
    operand: Any
    wanted: bool

    @property
    def terms(self) -> tuple[Term, ...]:
        """Those that it takes values of to evaluate it."""
        other = [self.operand] if type(self.operand) is Term else []
        return () if self.operator == "free" else (self.subject, *other)


class Junction(NamedTuple):
    is_and: bool
    parts: tuple["Test", ...]


Test: TypeAlias = Atom | Junction | Truth
"""One that crashes on a value, as `None > 0` does, says nothing of that value."""

CONTAINER_TYPES = (str, list, tuple, dict, set, bytes)
_TYPES_OF_KIND: dict[Kind, tuple[type, ...]] = {
    kind: tuple(cls for cls in (int, bool, float, *CONTAINER_TYPES) if issubclass(cls, classes))
    for kind, classes in CLASSES.items()
    if kind is not Kind.COMPLEX
}
_TYPES_OF_CLASS = {cls.__name__: (cls,) for cls in (*CONTAINER_TYPES, float, bool)}
_ITEMS = {Step.EACH: Step.EACH, Step.SOME: Step.EACH, Step.KEYS: Step.EACH}
_LARGEST_DIVISOR = 100


def flatten(predicate: Predicate, subject: Term, wanted: bool = True) -> Test:
    """Return the test that the predicate comes out as `wanted`."""
    match predicate:
        case c.About(parameter, inner):
            return flatten(inner, Term(parameter), wanted)
        case c.Not(inner):
            return flatten(inner, subject, not wanted)
        case c.AllOf(parts) | c.AnyOf(parts):
            is_and = isinstance(predicate, c.AllOf) == wanted
            return joined(is_and, (flatten(part, subject, wanted) for part in parts))
        case c.Compare("==", c.Constant(bool(flag))):
            return Atom(subject, "truth", None, wanted == flag)
        case c.Compare(sign, operand):
            return _comparison(subject, sign, operand, wanted)
        case c.Between():
            return flatten(c.AllOf(predicate.ends), subject, wanted)
        case c.OneOf(choices):
            tests = (_comparison(subject, "==", choice, wanted) for choice in choices)
            return joined(not wanted, tests)
        case c.IsNone():
            return Atom(subject, "none", None, wanted)
        case c.IsType(kinds):
            return joined(not wanted, (_kind(subject, kind, wanted) for kind in kinds))
        case c.InstanceOf(classes):
            return joined(not wanted, (_class(subject, name, wanted) for name in classes))
        case c.MultipleOf(c.Constant(int(divisor))) if 0 < divisor <= _LARGEST_DIVISOR:
            return Atom(subject, "multiple", divisor, wanted)
        case c.Of(Step() | int() | c.Axis() as step, inner):
            return flatten(inner, subject.at(_ITEMS.get(step, step)), wanted)  # type: ignore[arg-type]
        case c.HasShape():
            return flatten(_sizes(predicate, subject), subject, wanted)
        case c.Holds():
            # Two tests that could not be read are not the same test.
            return Atom(subject, "free", predicate.expression or object(), wanted)
    if predicate == qualities.TRUTHY:
        return Atom(subject, "truth", None, wanted)
    return Atom(subject, "free", predicate, wanted)


def joined(is_and: bool, parts: Iterable[Test]) -> Test:
    """Join tests as Python does, from the left and only as far as it must."""
    neutral = Truth.HOLDS if is_and else Truth.BROKEN
    kept: list[Test] = []
    for part in parts:
        if part is neutral:
            continue
        if type(part) is Junction and part.is_and == is_and:
            kept += part.parts
            continue
        kept.append(part)
        if type(part) is Truth:
            break
    return Junction(is_and, tuple(kept)) if len(kept) > 1 else kept[0] if kept else neutral


def atoms_in(test: Test) -> Iterator[Atom]:
    if type(test) is Atom:
        yield test
    elif type(test) is Junction:
        for part in test.parts:
            yield from atoms_in(part)


def may_pass(test: Test) -> bool:
    """Whether it would be true if each of its atoms were."""
    if type(test) is Junction:
        return (all if test.is_and else any)(map(may_pass, test.parts))
    return type(test) is Atom or test is Truth.HOLDS


def rewritten(test: Test, settle: Callable[[Atom], Test]) -> Test:
    if type(test) is Atom:
        return settle(test)
    if type(test) is Junction:
        return joined(test.is_and, (rewritten(part, settle) for part in test.parts))
    return test


def substituted(atom: Atom, subject: Term, value: object) -> Test:
    """Return what is left of an atom once a subject has a value."""
    if atom.operator == "free":
        return atom
    if type(atom.operand) is Term:
        other = _part_of(atom.operand, subject, value)
        if other is Truth.CRASHES:
            return Truth.CRASHES
        atom = atom._replace(operand=other)
    own = _part_of(atom.subject, subject, value)
    if type(own) is Term:
        return atom
    if own is Truth.CRASHES:
        return Truth.CRASHES
    if type(atom.operand) is Term:
        return Atom(atom.operand, c.MIRRORED[atom.operator], own, atom.wanted)  # type: ignore[index]
    return _evaluate(atom, own)


def _part_of(part: Term, subject: Term, value: object) -> object:
    """Return a part's value, given the subject's, or the part itself if that does not settle it."""
    if not part.is_within(subject):
        return part
    if part == subject:
        return value
    if not isinstance(value, StandIn | str):
        return Truth.CRASHES
    length = len(value) if isinstance(value, str) else value.length
    return length if part == subject.at(Step.LENGTH) else part


def _evaluate(atom: Atom, value: Any) -> Test:
    is_container = type(value) is StandIn
    match atom.operator:
        case "none":
            truth = value is None
        case "truth":
            truth = bool(value.length if is_container else value)
        case "type":
            truth = (value.type if is_container else type(value)) in atom.operand
        case "multiple":
            if not isinstance(value, int | float):
                return Truth.CRASHES
            truth = value % atom.operand == 0
        case sign if _needs_contents(sign, value, atom.operand):
            return Atom(atom.subject, "free", object(), atom.wanted)
        case sign:
            try:
                truth = c.COMPARISONS[sign](value, atom.operand)
            except TypeError:
                return Truth.CRASHES
    return Truth.HOLDS if truth == atom.wanted else Truth.BROKEN


def _needs_contents(sign: str, left: object, right: object) -> bool:
    """Whether a comparison depends on contents, which a sample string or a stand-in does not fix."""
    are_containers = isinstance(left, StandIn | str) and isinstance(right, StandIn | str)
    return are_containers and (sign[0] in "<>" or type(left) is type(right) is StandIn)


def _comparison(subject: Term, sign: str, operand: c.Operand, wanted: bool) -> Test:
    match operand:
        case c.Constant(c.Named(name)):
            # `FAST` in a docstring is `Mode.FAST` in the code.
            return _free_comparison(subject, sign, name.rpartition(".")[2], wanted)
        case c.Constant(int() | float() | str() | None as value) if value == value:
            return Atom(subject, sign, value, wanted)
        case c.Argument(name):
            other = Term(name)
        case c.LengthOf(name):
            other = Term(name, (Step.LENGTH,))
        case c.SizeOf(name, axis):
            other = Term(name, (c.Axis(axis),))
        case _:
            return _free_comparison(subject, sign, repr(operand), wanted)
    # `x != x` is how code asks for NaN.
    return (_free_comparison if other == subject else Atom)(subject, sign, other, wanted)


def _free_comparison(subject: Term, sign: str, other: Hashable, wanted: bool) -> Atom:
    if sign in (">=", "<=", "!="):
        sign, wanted = c.OPPOSITE[sign], not wanted  # type: ignore[index]
    return Atom(subject, "free", (sign, other), wanted)


def _kind(subject: Term, kind: Kind, wanted: bool) -> Test:
    if kind is Kind.BOOLEAN:
        return flatten(c.OneOf((c.Constant(True), c.Constant(False))), subject, wanted)
    types = _TYPES_OF_KIND.get(kind)
    return Atom(subject, "type", types, wanted) if types else Atom(subject, "free", kind, wanted)


def _class(subject: Term, name: str, wanted: bool) -> Atom:
    if types := _TYPES_OF_CLASS.get(name):
        return Atom(subject, "type", types, wanted)
    return Atom(subject, "free", c.InstanceOf((name.rpartition(".")[2],)), wanted)


def _sizes(shape: c.HasShape, subject: Term) -> Predicate:
    """Spell a shape out as a number of dimensions and a size along each."""
    parts = [c.Of(Step.NDIM, shape.rank)]
    for axis, size in shape.axes.items():
        if isinstance(size, str) and shape.first_axis(size) != axis:
            size = c.SizeOf(subject.parameter, shape.first_axis(size))
        if isinstance(size, c.Operand):
            parts.append(c.Of(c.Axis(axis), c.Compare("==", size)))
    return c.AllOf(tuple(parts))
