"""Spell out any condition in English. A guard is recognised by these words, so they must not change."""

from slice_engine.base.wording import counted, listed
from slice_engine.contract import conditions as c
from slice_engine.contract import qualities
from slice_engine.contract.conditions import Condition, Operand, Predicate, Step
from slice_engine.contract.fragments import tuple_code
from slice_engine.contract.spelling import literal_code, operand_code

_OPERATORS = {
    "<": "less than", "<=": "at most", ">": "greater than", ">=": "at least",
    "==": "equal to", "!=": "different from",
}  # fmt: skip
_PARTS: dict[Step | int, str] = {
    Step.EACH: "each item of", Step.SOME: "some item of", Step.KEYS: "each key of",
    Step.VALUES: "each value of", Step.LENGTH: "the length of", Step.SUM: "the sum of",
    Step.ROWS: "each row of", Step.COLUMNS: "each column of",
    Step.NDIM: "the number of dimensions of",
    0: "the first item of", 1: "the second item of", 2: "the third item of", -1: "the last item of",
}  # fmt: skip
_ZERO, _TWO = c.Constant(0), c.Constant(2)
_ADJECTIVES: dict[Predicate, str] = {
    c.Compare(">", _ZERO): "positive",
    c.Compare(">=", _ZERO): "non-negative",
    c.Compare("<", _ZERO): "negative",
    c.Compare("!=", _ZERO): "non-zero",
    c.MultipleOf(_TWO): "even",
    c.Not(c.MultipleOf(_TWO)): "odd",
    c.IsNone(): "None",
    c.Not(c.IsNone()): "given",
    c.Not(qualities.ABSOLUTE): "a relative path",
    c.EMPTY: "empty",
}
_NOT_EMPTY = {c.Of(Step.LENGTH, test) for test in (c.Compare(">", _ZERO), c.Compare("!=", _ZERO))}


def to_words(condition: Condition) -> str:
    if isinstance(condition.predicate, c.Holds):
        return condition.message or condition.predicate.expression
    words = _clause(condition.predicate, condition.parameter, is_demand=True)
    if special := [test for test in condition.unless if not isinstance(test, c.IsNone | c.About)]:
        words += f", unless it is {listed(map(_complement, special), 'or')}"
    if condition.when:
        words += f" when {_clause(condition.when, condition.parameter, is_demand=False)}"
    return words


def statement(predicate: Predicate, subject: str) -> str:
    """Say that a predicate is true, as in "n is less than 1"."""
    return _clause(predicate, subject, is_demand=False)


def _clause(predicate: Predicate, subject: str, is_demand: bool) -> str:
    match predicate:
        case c.About(parameter, inner):
            return _clause(inner, parameter, is_demand)
        case c.Of(c.Arithmetic() as calculation, inner):
            return _clause(inner, operand_code(calculation), is_demand)
        case c.Of(c.Axis(index), inner):
            return _clause(inner, operand_code(c.SizeOf(subject, index)), is_demand)
        case c.Of(Step() | int() as step, inner) if not _has_own_verb(predicate):
            return _clause(inner, f"{part_name(step, inner)} {subject}", is_demand)
        case c.AnyOf(parts) if is_demand and (words := _presence(parts, subject)):
            return words
        case c.AnyOf([c.Not(c.IsType() | c.InstanceOf() as kind), *rest]) if is_demand:
            return f"{_clause(c.any_of(rest), subject, is_demand)} if it is {_complement(kind)}"
        case c.AllOf(parts) | c.AnyOf(parts) if not (
            _is_adjective(predicate) or shapes_in(predicate)
        ):
            joint = " and " if isinstance(predicate, c.AllOf) else " or "
            return joint.join(_clause(part, subject, is_demand) for part in parts)
    return f"{subject} {_verb_phrase(predicate, is_demand)}"


def _verb_phrase(predicate: Predicate, is_demand: bool, holds: bool = True) -> str:
    match predicate:
        case c.Not(inner) if predicate not in _ADJECTIVES:
            return _verb_phrase(inner, is_demand, not holds)
        case c.Of() if predicate in _NOT_EMPTY:
            return _verb_phrase(c.EMPTY, is_demand, not holds)
    return inflected(*verb_and_rest(predicate), is_demand, holds)


def verb_and_rest(predicate: Predicate) -> tuple[str, str]:
    match predicate:
        case c.Contains(member):
            return "contain", operand_code(member)
        case c.Affix(side, choices):
            return side, f"with {listed(map(operand_code, choices), 'or')}"
        case c.Matches(pattern):
            return "be", f"matched by {pattern}"
        case c.HasShape() | c.AnyOf() if shapes := shapes_in(predicate):
            return "have", f"shape {listed(map(_shape, shapes), 'or')}"
        case c.SameShape(other):
            return "have", f"the same shape as {other.name}"
        case c.HasColumns(names):
            return "have", f"the column{'s' * (len(names) > 1)} {listed(map(literal_code, names))}"
        case c.Of(Step.NDIM, c.Compare("==" | "<=" | ">=" as operator, c.Constant(int(number)))):
            limit = "" if operator == "==" else f"{_OPERATORS[operator]} "
            return "have", limit + counted(number, "dimension")
    return "be", _complement(predicate)


def inflected(verb: str, rest: str, is_demand: bool, holds: bool) -> str:
    if is_demand:
        return f"must {'' if holds else 'not '}{verb} {rest}"
    if verb == "be":
        return f"is {'' if holds else 'not '}{rest}"
    third_person = "has" if verb == "have" else f"{verb}s"
    return f"{third_person} {rest}" if holds else f"does not {verb} {rest}"


def _complement(predicate: Predicate) -> str:
    if predicate in _ADJECTIVES:
        return _ADJECTIVES[predicate]
    match predicate:
        case c.IsType(kinds):
            return listed((kind.value for kind in kinds), "or")
        case c.InstanceOf(classes):
            return f"an instance of {listed(classes, 'or')}"
        case c.IsDefault(name):
            return name
        case c.Compare("==", c.Constant() as value):
            return _operand(value)
        case c.Compare(operator, operand):
            return f"{_OPERATORS[operator]} {_operand(operand)}"
        case c.Between(low, high, False, False):
            return f"between {_operand(low)} and {_operand(high)}"
        case c.Between():
            return " and ".join(map(_complement, predicate.ends))
        case c.OneOf(choices):
            return listed(map(operand_code, choices), "or")
        case c.MemberOf(container):
            return f"in {container.name}"
        case c.MultipleOf(divisor):
            return f"a multiple of {_operand(divisor)}"
        case c.Has(quality):
            return quality.words
        case c.Not(inner):
            return f"not {_complement(inner)}"
        case c.AllOf(parts):
            return listed(map(_complement, parts)) if parts else "anything"
        case c.AnyOf(parts):
            return listed(map(_complement, parts), "or")
    return f"such that {_clause(predicate, 'it', is_demand=False)}"


def _operand(operand: Operand) -> str:
    if isinstance(operand, c.LengthOf):
        return f"the length of {operand.name}"
    return operand_code(operand)


def part_name(step: Step | int, inner: Predicate) -> str:
    words = _PARTS.get(step, f"item {step} of")
    is_character = any(part in qualities.CHARACTER_CLASSES for part in c.walk(inner))
    is_direct = not any(isinstance(part, c.Of) for part in c.walk(inner))
    return words.replace("item", "character") if is_character and is_direct else words


def _has_own_verb(predicate: Predicate) -> bool:
    match predicate:
        case c.Of(Step.NDIM, c.Compare("==" | "<=" | ">=", c.Constant(int()))):
            return True
    return predicate == c.EMPTY or predicate in _NOT_EMPTY


def _is_adjective(predicate: Predicate) -> bool:
    """Whether it can share one "must be" with others."""
    match predicate:
        case c.AllOf(parts) | c.AnyOf(parts):
            return all(map(_is_adjective, parts))
        case c.Not(inner):
            return predicate in _ADJECTIVES and _is_adjective(inner)
    verbs = (c.About, c.Of, c.Contains, c.Affix, c.Matches, c.HasShape, c.SameShape, c.HasColumns)
    return not isinstance(predicate, verbs)


def _presence(options: tuple[Predicate, ...], subject: str) -> str | None:
    """Word alternatives that only test which arguments are given."""
    pairs = [part if isinstance(part, c.About) else c.About(subject, part) for part in options]
    names, tests = listed(pair.parameter for pair in pairs), {pair.predicate for pair in pairs}
    if tests == {c.GIVEN}:
        return f"at least one of {names} must be given"
    return f"{names} must not both be given" if tests == {c.IsNone()} and len(pairs) == 2 else None


def shapes_in(predicate: Predicate) -> list[c.HasShape]:
    """Return its alternatives, if they are all shapes."""
    shapes = [option for option in c.disjuncts(predicate) if isinstance(option, c.HasShape)]
    return shapes if len(shapes) == len(c.disjuncts(predicate)) else []


def _shape(shape: c.HasShape) -> str:
    return tuple_code(
        size.value if isinstance(size, c.Free) else operand_code(size) for size in shape.dimensions
    )
