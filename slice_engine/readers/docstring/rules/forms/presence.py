"""Which arguments must be given, and which cannot be given together."""

from collections.abc import Callable
from itertools import combinations

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Not, Predicate
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.constraints import Constraint, Constraints
from slice_engine.readers.docstring.rules.grammar import Tables, same
from slice_engine.readers.docstring.rules.meaning import passed
from slice_engine.readers.docstring.rules.scope import Subjects, TextScope

_Combination = Callable[[list[Predicate]], Predicate]

_PASSED = "(given|provided|specified|set|passed [in]|supplied|defined|used|input)"
_PASS = "(pass|give|provide|specify|set|supply|use)"
_WITH = "([together|along|simultaneously|in (combination|conjunction)] with|at the same time as|alongside)"


def at_most_one(given: list[Predicate]) -> Predicate:
    return c.all_of(p.either(Not(one), Not(other)) for one, other in combinations(given, 2))


def _exactly_one(given: list[Predicate]) -> Predicate:
    return p.both(c.any_of(given), at_most_one(given))


def _all_or_none(given: list[Predicate]) -> Predicate:
    return p.either(c.all_of(map(Not, given)), c.all_of(given))


def among(scope: TextScope, combination: _Combination, subjects: Subjects) -> Constraints | None:
    given = [test for member in subjects.members if (test := passed(scope, Subjects((member,))))]
    is_readable = len(given) == len(subjects.members) > 1
    return (Constraint(combination(given)),) if is_readable else None


def _requiring(scope: TextScope, subjects: Subjects, needed: Predicate) -> Constraints | None:
    return (Constraint(needed, when=when),) if (when := passed(scope, subjects)) else None


def _excluding(scope: TextScope, subjects: Subjects, rivals: Predicate) -> Constraints | None:
    given = passed(scope, subjects)
    if not given:
        return None
    return tuple(_not_both(given, rival) for rival in c.disjuncts(rivals))


def _not_both(*cases: Predicate) -> Constraint:
    if all(isinstance(case, c.About) and case.predicate == c.GIVEN for case in cases):
        return Constraint(c.any_of(map(Not, cases)))
    # The order is fixed, since each of the two entries may state the rule.
    first, second = sorted(cases, key=repr)
    return Constraint(Not(second), when=first)


def _required(scope: TextScope, subjects: Subjects, premise: Predicate) -> Constraints | None:
    return (Constraint(given, when=premise),) if (given := passed(scope, subjects)) else None


FORM: Tables = {
    "state": {
        f"[explicitly] {_PASSED} [as well|too]": p.PASSED,
        "omitted|unset|unspecified|left out": Not(p.PASSED),
    },
    "how_many": {
        "(exactly|one and only) one of": lambda: _exactly_one,
        "(at most|only|no more than) one of": lambda: at_most_one,
        "at least one of | one of [either]": lambda: c.any_of,
    },
    # The parameter that a sentence is about, named or not.
    "topic": {"{reference}": same, "{scope}": TextScope.own},
    "case": {
        "{scope} ~caller (specified|passed|provided|gave) {subjects}": passed,
        f"{{scope}} {{subjects}} (is|are|was|were) {_PASSED} {_WITH} {{subjects}}":
            lambda scope, one, other: passed(scope, Subjects(one.members + other.members)),
    },
    "obligation": {"is [also] required": p.PASSED},
    "other_arguments": {"{scope} {subjects}": passed, "{cases}": same},
    "statement": {
        f"{{scope}} {{how_many}} {{subject_list}} ((~must|may|can) be ({_PASSED}|non none)|is (required|allowed))": among,
        f"{{scope}} [~caller ~must] {_PASS} {{how_many}} {{subject_list}}": among,
        f"{{scope}} {{subjects}} (are mutually exclusive|~must_not (both be {_PASSED}|be {_PASSED} (together|at the same time|simultaneously)))":
            lambda scope, many: among(scope, at_most_one, many),
        f"{{scope}} ({_PASS} {{subjects}} [,] [but] not both|([~caller] ~must_not|do not|it is a error to) {_PASS} both {{subject_list}})":
            lambda scope, many: among(scope, at_most_one, many),
        f"{{scope}} ~caller ~must {_PASS} either {{subject_list}}": lambda scope, many: among(scope, c.any_of, many),
        f"{{scope}} {{subjects}} ~must be {_PASSED} [,] [but] not both": lambda scope, many: among(scope, _exactly_one, many),
        f"{{scope}} {{subjects}} ~must be {_PASSED} together [or not at all]":
            lambda scope, many: among(scope, _all_or_none, many),
        f"{{scope}} {{topic}} ((~must_not be ({_PASSED}|combined|mixed)|do not {_PASS}) {_WITH}|[is] (mutually exclusive|incompatible|not (compatible|allowed)) (with|to)) {{other_arguments}}":
            _excluding,
        f"{{scope}} {{topic}} (requires|~must be {_PASSED} {_WITH}|((can|may|should) only|only to) be {_PASSED} ({_WITH}|if|when)) {{other_arguments}} [to be {_PASSED}]":
            _requiring,
        "{scope} {topic} [is] [only] (required|mandatory|a required (parameter|argument)) [only] {premise}": _required,
        f"{{scope}} {{topic}} ~must be {_PASSED} (if|when) {{reference}} is not":
            lambda scope, one, other: among(scope, c.any_of, Subjects(one.members + other.members)),
    },
}  # fmt: skip
