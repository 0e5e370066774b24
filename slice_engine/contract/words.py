"""Say a condition in plain English, for hovers, reports and a guard's message."""

from slice_engine.base.wording import listed
from slice_engine.contract import conditions as c
from slice_engine.contract import qualities
from slice_engine.contract.conditions import Condition, Operand, Predicate, Step
from slice_engine.contract.python import operand_code

_OPERATORS = {
    "<": "less than", "<=": "at most", ">": "greater than", ">=": "at least",
    "==": "equal to", "!=": "different from",
}  # fmt: skip
_PARTS: dict[Step | int, str] = {
    Step.EACH: "each item of", Step.SOME: "some item of", Step.KEYS: "each key of",
    Step.VALUES: "each value of", Step.LENGTH: "the length of", Step.SUM: "the sum of",
    0: "the first item of", 1: "the second item of", 2: "the third item of", -1: "the last item of",
}  # fmt: skip
_ZERO, _ONE, _TWO = map(c.Constant, range(3))
_EMPTY = c.Of(Step.LENGTH, c.Compare("==", _ZERO))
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
    _EMPTY: "empty",
}
_NOT_EMPTY = {c.Of(Step.LENGTH, test) for test in (c.Compare(">", _ZERO), c.Compare("!=", _ZERO))}


def to_words(condition: Condition) -> str:
    if isinstance(condition.predicate, c.Holds):
        return condition.message or condition.predicate.expression
    words = _clause(condition.predicate, condition.parameter, is_demand=True)
    if special := [p for p in condition.unless if not isinstance(p, c.IsNone | c.About)]:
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
        case c.Of(Step() | int() as step, inner) if (
            predicate != _EMPTY and predicate not in _NOT_EMPTY
        ):
            return _clause(inner, f"{_part(step, inner)} {subject}", is_demand)
        case c.AllOf(parts) | c.AnyOf(parts) if any(c.mentioned(predicate)) or _has_part(predicate):
            joint = " and " if isinstance(predicate, c.AllOf) else " or "
            return joint.join(_clause(part, subject, is_demand) for part in parts)
    return f"{subject} {_verb_phrase(predicate, is_demand)}"


def _verb_phrase(predicate: Predicate, is_demand: bool, holds: bool = True) -> str:
    match predicate:
        case c.Not(inner) if predicate not in _ADJECTIVES:
            return _verb_phrase(inner, is_demand, not holds)
        case c.Of() if predicate in _NOT_EMPTY:
            return _verb_phrase(_EMPTY, is_demand, not holds)
        case c.Contains(member):
            verb, rest = "contain", operand_code(member)
        case c.Affix(side, choices):
            verb, rest = side, f"with {listed(map(operand_code, choices), 'or')}"
        case c.Matches(pattern):
            verb, rest = "be", f"matched by {pattern}"
        case _:
            verb, rest = "be", _complement(predicate)
    if is_demand:
        return f"must {'' if holds else 'not '}{verb} {rest}"
    if verb == "be":
        return f"is {'' if holds else 'not '}{rest}"
    return f"{verb}s {rest}" if holds else f"does not {verb} {rest}"


def _complement(predicate: Predicate) -> str:
    if predicate in _ADJECTIVES:
        return _ADJECTIVES[predicate]
    match predicate:
        case c.IsType(kinds):
            return listed((kind.value[0] for kind in kinds), "or")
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


def _part(step: Step | int, inner: Predicate) -> str:
    words = _PARTS.get(step, f"item {step} of")
    is_character = any(part in qualities.CHARACTER_CLASSES for part in c.walk(inner))
    is_direct = not _has_part(inner)
    return words.replace("item", "character") if is_character and is_direct else words


def _has_part(predicate: Predicate) -> bool:
    return any(isinstance(part, c.Of) for part in c.walk(predicate))
