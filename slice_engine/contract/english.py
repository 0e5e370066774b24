"""Say a condition in one plain sentence, where it has one.

`words.py` spells out any condition, however involved. Its wording must stay as it is, because the
guards that we have written are recognised by their messages.
"""

from itertools import pairwise
from typing import NamedTuple

from slice_engine.base.wording import counted, listed
from slice_engine.contract import conditions as c
from slice_engine.contract import qualities
from slice_engine.contract.conditions import Condition, Predicate, Step
from slice_engine.contract.kinds import Kind
from slice_engine.contract.logic import opposite
from slice_engine.contract.spelling import operand_code
from slice_engine.contract.words import inflected, part_name, shapes_in, to_words, verb_and_rest

LONGEST_SENTENCE = 160  # Two lines. A longer one would bury the author's own text.
NUMBER_KINDS = (Kind.INTEGER, Kind.NUMBER)
SIGNS = (c.Compare(">", c.Constant(0)), c.Compare(">=", c.Constant(0)))
"""A kind and a sign make one noun, as in "a positive integer"."""
_MOST_PREMISES = 2
_IDIOMS: dict[Predicate, tuple[str, str]] = {
    c.IsType((Kind.CALLABLE,)): ("be", "callable"),
    c.MultipleOf(c.Constant(1)): ("be", "a whole number"),
    c.InstanceOf(("float",)): ("be", "a float"),
    c.InstanceOf(("bytes",)): ("be", "bytes"),
    c.InstanceOf(("type",)): ("be", "a class"),
    c.InstanceOf(("list",)): ("be", "a list"),
    qualities.FINITE: ("be", "finite"),
    qualities.DIGIT: ("contain", "only digits"),
    qualities.LETTER: ("contain", "only letters"),
    qualities.ALPHANUMERIC: ("be", "alphanumeric"),
    qualities.WHITE_SPACE: ("be", "all white space"),
}
_RANGES = {
    (True, True): "strictly between {} and {}",
    (True, False): "in the range ({}, {}]",
    (False, True): "in the range [{}, {})",
}
_UNITS: dict[object, str] = {Step.NDIM: "dimension", c.Axis(0): "row"}
_LIMITS = {"<": "fewer than ", "<=": "at most ", "==": "", ">=": "at least ", ">": "more than "}
_EVERY = (Step.EACH, Step.KEYS, Step.VALUES, Step.ROWS, Step.COLUMNS)
_TYPES = (c.IsType, c.InstanceOf)
_UNSAID = (c.IsNone, c.IsDefault)
"""Docstrings take it for granted that a rule does not apply to an absent argument."""


class _Clause(NamedTuple):
    subject: str
    verb: str
    rest: str
    holds: bool = True

    def said(self, is_demand: bool = False) -> str:
        return f"{self.subject} {inflected(self.verb, self.rest, is_demand, self.holds)}"


def plainly(condition: Condition) -> str:
    """Return the plain sentence, or the spelled-out condition where there is none."""
    return as_demand(condition) or to_words(condition)


def as_demand(condition: Condition) -> str | None:
    """Return words such as "n must be positive"."""
    if pair := _pair(condition):
        return pair[0]
    if not (clauses := _clauses(condition, is_refusal=False)):
        return None
    *premises, rule = clauses
    if rule.subject.startswith("any "):
        return None  # "Any item must be" would be read as "each item must be".
    if (rule.rest, rule.holds) == ("given", True) and not premises:
        rule = rule._replace(rest="None", holds=False)
    if [premise.subject for premise in premises] == [rule.subject]:
        premises = [premises[0]._replace(subject="it")]
    when = " and ".join(premise.said() for premise in premises)
    words = rule.said(is_demand=True) + f" when {when}" * bool(when)
    return words if len(words) <= LONGEST_SENTENCE else None


def as_refusal(condition: Condition) -> str | None:
    """Return the case in which a call is refused, such as "n is not positive"."""
    if pair := _pair(condition):
        return pair[1]
    clauses = as_demand(condition) and _clauses(condition, is_refusal=True)
    if not clauses:
        return None
    words = clauses[0].said()
    for before, clause in pairwise(clauses):
        words += f" and {clause.said().removeprefix(f'{before.subject} ')}"
    return words


def _pair(condition: Condition) -> tuple[str, str] | None:
    """Return the demand and the refusal for two arguments that exclude or replace each other."""
    second, when, rule = condition.parameter, condition.when, condition.predicate
    match rule:
        case c.AnyOf([own, c.About(other, theirs)]) if not when:
            second, when, rule = other, c.About(second, opposite(own)), theirs
    match when, rule:
        case c.About(first, c.GIVEN), c.IsNone():
            state = "given"
        case c.About(first, c.Compare("==", c.Constant(True))), c.Compare("!=", c.Constant(True)):
            state = "True"
        case c.About(first, c.IsNone()), c.GIVEN:
            return f"{first} or {second} must be given", f"neither {first} nor {second} is given"
        case _:
            return None
    return (
        f"{first} and {second} must not both be {state}",
        f"{first} and {second} are both {state}",
    )


def _clauses(condition: Condition, is_refusal: bool) -> list[_Clause] | None:
    """Return the premises, and then the rule or its denial."""
    name, rule = condition.parameter, condition.predicate
    special = [value for value in condition.unless if not isinstance(value, _UNSAID)]
    options = [*special, *c.disjuncts(rule)]
    if c.IsNone() in condition.unless and all(map(_is_noun, options)):
        options.append(c.IsNone())
    rule, premises = c.any_of(options), list(c.conjuncts(condition.when or c.ANYTHING))
    if len(options) == 2 and _is_noun(options[0]) and not _clause(rule, name):
        rule, premises = options[1], [*premises, opposite(options[0])]
    parts = [*premises, _denied(rule) if is_refusal else rule]
    clauses = [clause for part in parts if (clause := _clause(part, name))]
    subjects = {clause.subject for clause in clauses[:-1]}
    is_plain = len(clauses) == len(parts) and len(subjects) == len(premises) <= _MOST_PREMISES
    return clauses if is_plain else None


def _is_noun(predicate: Predicate) -> bool:
    """Whether it names a type or a value, and so can stand in a list of them."""
    match predicate:
        case c.IsType() | c.InstanceOf() | c.IsNone() | c.OneOf() | c.Compare("==") | c.EMPTY:
            return True
    return False


def _denied(predicate: Predicate) -> Predicate:
    """The denial of "positive" is "not positive", and that of "at least 2" is "less than 2"."""
    match predicate:
        case c.Not(inner):
            return inner
        case c.Compare(">=" | "<=" | "!=" as operator, operand):
            return c.Compare(c.OPPOSITE[operator], operand)
        case c.About(name, inner):
            return c.About(name, _denied(inner))
        case c.Of(step, inner) if step not in _EVERY:
            return c.Of(step, _denied(inner))
    return c.Not(predicate)


def _clause(predicate: Predicate, subject: str) -> _Clause | None:
    match predicate:
        case _ if predicate in _IDIOMS and " of " not in subject:
            return _Clause(subject, *_IDIOMS[predicate])
        case c.About(name, inner):
            return _clause(inner, name)
        case c.Holds() | qualities.TRUTHY | c.IsDefault() | c.Of(Step.SOME):
            return None
        case c.Not(c.Of(step, inner)) if step in _EVERY:
            clause = _clause(c.Of(step, _denied(inner)), subject)
            return clause and clause._replace(subject=clause.subject.replace("each", "any", 1))
        case c.Not(c.AnyOf([_, _]) as options) if either := _clause(options, subject):
            others, _, last = either.rest.rpartition(" or ")
            # After a plain "not", the last of `1, 5 or a string` may be taken for a new case.
            if either.verb == "be" and others and ("," not in others or " " in last):
                return either._replace(rest=f"neither {others} nor {last}")
        case c.Compare("!=", operand):
            return _clause(c.Not(c.Compare("==", operand)), subject)
        case c.Of(step, inner):
            return _of_part(step, inner, subject)
        case c.Between(low, high, is_open, _) if is_open or predicate.excludes_high:
            form = _RANGES[is_open, predicate.excludes_high]
            return _Clause(subject, "be", form.format(operand_code(low), operand_code(high)))
        case c.AllOf([c.IsType([kind]), sign]) if kind in NUMBER_KINDS and sign in SIGNS:
            return _Clause(subject, "be", f"a {verb_and_rest(sign)[1]} {kind.name.lower()}")
        case c.AllOf():
            return None
        case c.AnyOf(parts) if not shapes_in(predicate):
            return _alternatives(parts, subject)
    if isinstance(predicate, c.Not) and predicate not in (c.GIVEN, c.Not(qualities.ABSOLUTE)):
        clause = _clause(predicate.predicate, subject)
        if clause and clause.rest == "even":
            return clause._replace(rest="odd")
        return clause and clause._replace(holds=not clause.holds)
    return _Clause(subject, *verb_and_rest(predicate))


def _of_part(
    step: Step | int | c.Axis | c.Arithmetic, inner: Predicate, subject: str
) -> _Clause | None:
    is_length, unit = step is Step.LENGTH, _UNITS.get(step)
    match inner:
        case c.Not(positive) if is_length or unit:
            clause = _of_part(step, positive, subject)
            return clause and clause._replace(holds=not clause.holds)
        case c.Compare("!=", operand) if is_length or unit:
            return _of_part(step, c.Not(c.Compare("==", operand)), subject)
        case c.Compare("==" | ">" as sign, c.Constant(0)) if is_length:
            return _Clause(subject, "be", "empty", holds=sign == "==")
        case c.Compare("==", c.LengthOf(other)) if is_length:
            return _Clause(subject, "have", f"the same length as {other}")
        case c.Compare("==", c.Constant()) | c.OneOf() if is_length:
            return _Clause(subject, "have", f"length {verb_and_rest(inner)[1]}")
        case c.Compare("==", c.Constant(int(number))) if step is Step.NDIM:
            return _Clause(subject, "be", f"{number}-dimensional")
        case c.Compare("<", c.Constant(1)) if unit:
            return _Clause(subject, "have", f"no {unit}s")
        case c.Compare(sign, c.Constant(int(number))) if unit:
            return _Clause(subject, "have", f"{_LIMITS[sign]}{counted(number, unit)}")
        case c.OneOf() if unit:
            return _Clause(subject, "have", f"{verb_and_rest(inner)[1]} {unit}s")
    if isinstance(step, c.Arithmetic):
        return _clause(inner, operand_code(step))
    if " of " in subject:
        return None  # "The length of each item of x" is no longer plain.
    if isinstance(step, c.Axis):
        return _clause(inner, operand_code(c.SizeOf(subject, step.index)))
    return _clause(inner, f"{part_name(step, inner)} {subject}")


def _alternatives(parts: tuple[Predicate, ...], subject: str) -> _Clause | None:
    clauses = [clause for part in parts if (clause := _clause(part, subject))]
    forms = {(clause.subject, clause.verb, clause.holds) for clause in clauses}
    if len(clauses) < len(parts) or len(forms) != 1 or not clauses[0].holds:
        return None
    has_type = any(isinstance(part, _TYPES) for part in parts)
    if (has_type and not all(map(_is_noun, parts))) or " and " in clauses[0].rest:
        return None
    # One list reads better than `"a" or "b" or None`. Values come before types.
    options = (
        option
        for part, clause in zip(parts, clauses, strict=True)
        for option in (_options(part) or [clause.rest])
    )
    ordered = sorted(
        dict.fromkeys(options), key=lambda word: (word == "None", word.startswith(("a ", "an ")))
    )
    return clauses[0]._replace(rest=listed(ordered, "or"))


def _options(predicate: Predicate) -> list[str]:
    if isinstance(predicate, c.OneOf):
        return list(map(operand_code, predicate.choices))
    return [kind.value for kind in predicate.kinds] if isinstance(predicate, c.IsType) else []
