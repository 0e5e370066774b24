"""How predicates join with "must", "not", "and", "or" and "if" into constraints."""

import re

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import Grade, Not, Predicate
from slice_engine.contract.kinds import Kind
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.constraints import (
    Constraint,
    Constraints,
    described,
    forbidden,
    of_entry,
    stated,
)
from slice_engine.readers.docstring.rules.grammar import Tables, same
from slice_engine.readers.docstring.rules.meaning import attach, holds_texts, situation
from slice_engine.readers.docstring.rules.scope import Subjects, TextScope, named, singular

_Clause = tuple[Subjects, Predicate]

_FILLER = "[also|always|all|both|each|already|then|actually|itself|themselves|therefore]"
_IS = "(is|are|was|were)"
_REMARKS = {p.PASSED, c.EMPTY, p.NEGATIVE, q.NAN}
_COMPARING = {p.Mutual(relation) for relation in p.Relation if relation is not p.Relation.DIFFERENT}
_AND = "(,|and|but|, and|, but)"


def _denied(predicate: Predicate) -> Predicate | None:
    """ "Not an integer or negative" can be bracketed in two ways."""
    options = [part for part in c.disjuncts(predicate) if not p.values_of(part)]
    is_mixed = len({p.type_of(option) is None for option in options}) > 1
    return None if is_mixed else p.negation(predicate)


def _joined(first: Predicate, rest: Predicate) -> Predicate | None:
    """In "0, 1" the comma is no "and"."""
    is_list = p.values_of(first) or p.values_of(p.negation(first))
    return None if is_list and p.values_of(c.disjuncts(rest)[0]) else p.both(first, rest)


def _or_special(rule: Predicate, value: c.Constant) -> Predicate | None:
    return None if p.values_of(rule) else p.either(rule, p.one_of((value,)))


def _elided(scope: TextScope, demand: Predicate) -> Constraints | None:
    return None if scope.has_demand else stated(scope, scope.own(), demand)


def _only_when(
    scope: TextScope, subjects: Subjects, state: Predicate, case: Predicate
) -> Constraints | None:
    """ "Can only be False when x" demands x of a call that passes False, and not the reverse."""
    return (Constraint(case, when=when),) if (when := attach(scope, subjects, state)) else None


def _not_both(scope: TextScope, subjects: Subjects, state: Predicate) -> Constraints | None:
    is_pair = len(subjects.members) == 2 and state != p.PASSED
    return forbidden(case) if is_pair and (case := attach(scope, subjects, state)) else None


def _of_fitting_input(scope: TextScope, demand: Predicate) -> Constraints | None:
    noun = p.type_of(demand)
    return stated(scope, scope.input_that_is(noun.kind), demand) if noun else None


def _assumed(scope: TextScope, *clauses: _Clause) -> Constraints | None:
    constraints = [stated(scope, *clause) for clause in clauses]
    return (
        None
        if None in constraints
        else tuple(constraint for each in constraints for constraint in each or ())
    )


def _own_case(scope: TextScope, state: Predicate) -> Predicate | None:
    own = scope.own()
    if own and (noun := p.type_of(state)) and noun is not p.VALUE:
        scope = scope.knowing(own.members[0], Kind.ANY)
    return own and attach(scope, own, state)


def _described(scope: TextScope, predicate: Predicate) -> Constraints | None:
    """Read a phrase of an entry as a rule, unless it only remarks on some of the values."""
    if not (constraints := of_entry(scope, predicate)):
        return None
    parts = list(c.walk(p.singular_of(predicate)))
    is_remark = predicate not in (Not(p.NEGATIVE), Not(c.EMPTY)) and not _REMARKS.isdisjoint(parts)
    # "UID | None" is a type, and "0 for the start, 1 for the end" gives the ends of a float.
    values = [value for value in p.values_of(predicate) if value.value is not None]
    is_remark |= [type(value.value) for value in values] == [c.Named] or any(
        values and scope.fact(name).is_float for name in scope.entry
    )
    is_flag = any(isinstance(constant.value, bool) for constant in c.constants(predicate))
    # "The items to merge (at least two)" counts them.
    is_plain = all(_takes_limits(scope, name) for name in scope.entry)
    is_count = isinstance(predicate, c.Compare) and not is_plain
    # "One or more indices" allows a lone one.
    if isinstance(predicate, p.Counted) and singular(predicate.noun) not in ("row", "column"):
        is_count |= any(scope.kind(name) in (Kind.MIXED, Kind.ARRAY) for name in scope.entry)
    return None if is_remark or is_flag or is_count or predicate in _COMPARING else constraints


def _takes_limits(scope: TextScope, name: str) -> bool:
    shape = scope.kind(name)
    is_measured = shape in (Kind.NUMBER, Kind.ARRAY) or holds_texts(scope, name)
    return not name.endswith("s") if shape is Kind.ANY else is_measured


def _own_clause(scope: TextScope, subjects: Subjects, predicate: Predicate) -> Constraints | None:
    is_own = all(member.parameter in scope.entry for member in subjects.members)
    is_single = isinstance(predicate, c.Compare) and predicate.operator == "=="
    return described(scope, subjects, predicate) if is_own and not is_single else None


def _given(scope: TextScope, thing: Predicate, name: str) -> Constraints | None:
    """ "Given a positive integer n" checks its type too. "A list of" takes any iterable."""
    noun = p.type_of(thing)
    if noun is p.INTEGER and p.without_types(thing) != c.ANYTHING:
        constraints = stated(scope, named(name), thing)
        return constraints and tuple(
            constraint._replace(grade=Grade.DESCRIBED) for constraint in constraints
        )
    return described(scope, named(name), thing)


FORM: Tables = {
    "caller": "you | [the] (caller|callers|user|users)",
    "must": f"(must|should|shall|has to|have to|needs to|need to|[is|are] (required|expected|assumed|guaranteed) to) {_FILLER}",
    "must_not": "((must|should|shall|may|can) (not|never)|cannot|(is|are) not allowed to) [also|actually]",
    "states": {
        "{state}": same,
        "[either] {state} (or|, or) {states} | [either] {state} , {alternatives}": p.either,
        "{state} [,] or {explained}": _or_special,
    },
    "alternatives": {"or {state} | {state} [,] {alternatives}": p.either},
    "signed": {
        f"{_FILLER} {{states}}": same,
        "(not|never) [actually] {states}": _denied,
        "neither {state} nor {state}": lambda *states: Not(p.either(*states)),
    },
    "complement": {
        "{signed}": same,
        f"{{signed}} {_AND} {{complement}}": _joined,
        "{signed} , unless it is {states}": p.either,
        "{signed} , (all|each) of them {complement}": p.both,
    },
    "verb": {
        "be {complement} | {action}": same,
        "be {choice_list}": lambda choices: p.one_of(choices) if len(choices) > 2 else None,
    },
    "verbs": {
        f"{{verb}} [{_AND} {_FILLER} {{verbs}}]": p.both,
        "{verb} [,] or {verb}": p.either,
        "not {refused}": same,
    },
    "refused": {
        "be {states} | {action} | {holding}": _denied,
        "(be {state}|{action}|{holding}) (or|nor) {refused}": lambda first, rest: p.both(p.negation(first), rest),
    },
    "obligation": {
        "~must {verbs} | ~must_not {refused}": same,
        "(can|may) only be {complement} | (can|may) only (contain|have|hold) {size}": same,
        "(can|may) (contain only|only contain) {characters}": p.each,
        "[is|are] (restricted|limited|constrained) to ({bare_range}|{range}|be {complement}|{most}) | (needs|requires|expects) ({size}|{columns})": same,
    },
    "bound_to": {"(required|constrained|restricted|needing|expected) to {verbs} | being {complement}": same},
    "expecting": "[(the|this) function|it] (expects|requires|assumes) | requiring | expecting",
    "demand": {f"{{obligation}} [{_AND} {{demand}}]": p.both},
    # The same predicates, said as facts.
    "fact": {
        f"{_IS} {{complement}} | (has|have) [also] been {{complement}} | {{holding}} | {{action}}": same,
        "(does|do|did) not {refused}": same,
    },
    "finite": {
        "{fact} [[,] and [it] {finite}]": p.both,
        "{fact} [,] or [it] {finite}": p.either,
    },
    "clause": {
        "{formula}": same,
        "{subjects} {finite}": lambda subjects, predicate: (subjects, predicate),
        "{subject} (==|(is|was) set to) {literal}": lambda subjects, value: (subjects, p.one_of((value,))),
        "{subject} not {range}": lambda subjects, span: (subjects, Not(span)),
        "{subject} != {literal}": lambda subjects, value: (subjects, Not(p.one_of((value,)))),
    },
    "case": {"{scope} {clause}": lambda scope, clause: situation(scope, *clause)},
    # Commas alone do not show whether one case is enough.
    "any_case": {"{case} [[,] or [if|when] {any_case}] | {case} , {last_cases}": p.either},
    "last_cases": {"{case} ([,] or [if|when] {any_case}|, {last_cases})": p.either},
    "all_cases": {"{case} [[,] (and|but) {all_cases}]": p.both},
    "cases": {"{any_case} | {all_cases}": same},
    "premise": {
        "(if|when|whenever) {cases}": same,
        "unless {cases}": Not,
        "{scope} [otherwise [,]] (if|when|as) {signed} [is (given|passed|provided|specified)]": _own_case,
    },
    "proviso": {r"[,|\(] {premise}": same},
    "statement": {
        "{scope} {topic} (can|may) only be {state} (if|when) {cases}": _only_when,
        "{scope} {subjects} {demand} | {scope} with {subjects} {bound_to} | {scope} ~expecting {subjects} to {verbs}": stated,
        "{scope} the (input|inputs) ~must be {thing} for {reference} [,] and {thing} for {reference}":
            lambda scope, first, one, second, other: _assumed(scope, (one, first), (other, second)),
        "{scope} [the|this] function only accepts {thing}": lambda scope, thing: stated(scope, scope.the_input(), thing),
        "{scope} {subjects} ~must_not both be {states}": _not_both,
        "{scope} {content} {demand}": lambda scope, noun, demand: stated(scope, scope.glossed(noun), demand),
        "{scope} {demand}": _elided,
        "{scope} the input {demand}": _of_fitting_input,
        "{scope} {denied} (may|can) {verbs}": stated,
        "{scope} {subject} (is|are|can|may) ~free+ (and|but) {demand}": stated,
        "{scope} (for {reference} , the value|{reference} , which) {demand}": stated,
        "{scope} ~assumption {clause} [[,] and {clause}] | {scope} {chain}": _assumed,
        "{scope} {reference} is {bounded}": described,
        "{scope} ~must (satisfy|meet the condition|be [in the range]|have) {formula}": _assumed,
        "{scope} ([~must (be|satisfy)] {own_formula}|keep it {complement})": _elided,
    },
    "list_of_rules": "[the] (preconditions|constraints|requirements|assumptions|notes|note|arguments)",
    # The start of a demand on an argument, whether or not the rest can be read.
    "start_of_demand": "[~subjects] (~must|~must_not) [be|have|contain]",
    "stative": {
        "be {token}": lambda token: None if re.search("(?<!sort)ed$|^(?:set|run|left|kept|done)$", token.word) else True,
        "have|hold|contain|match|meet|lie|fall|exceed|equal|differ|divide|consist|satisfy|start|end|sum|exist|include|correspond": True,
    },
    "likely_demand": {
        "[the ~content+ (of|in)|~how_many] ~subjects (~must|~must_not) ~stative": True,
        "{scope} [[the|each|all|its] ~content+|which] (~must|~must_not) ~stative": lambda scope: bool(scope.entry) or None,
    },
    "assumption": {
        "[you (may|can)|we|this (function|method)|it] (assume|assumes|requires|require|expects) [that]": True,
        "it is (assumed|required|guaranteed) that | ~caller ~must (ensure|make sure) [that] | only defined for": True,
    },
    # A statement within a sentence that says what the function is for.
    "aside": {"{statement}": same},
    # A fact is a demand after "assuming that", and in a list of preconditions.
    "assured": {"{scope} {clause}": _assumed},
    "assurance": {
        "[,] (assuming|requiring) [that] | [,] (under|with) the (assumption|requirement|constraint) that": True,
        # These may as well say what the function does, unless they speak of its input.
        "{scope} ([,] [while] ensuring [that]|, (given|provided|under the condition) that)":
            lambda scope: re.search(r"(?:ensuring|that) (?:\w+ ){1,2}(?:input|argument)", scope.document.text),
    },
    "antecedent": {
        "({name} ,|{marked_name}) which | {name} and {name} , both of which": named,
        # After its noun, a word can only be the parameter's name.
        "a ~phrase {name} (which|that)": named,
        "{scope} {content} , which": TextScope.described,
        "{scope} the {content} of (a|the) {content} , which": lambda scope, part, owner: scope.described(owner, part),
        "{scope} {number} ~content , which": TextScope.all_inputs,
    },
    "relative": {
        "{scope} {antecedent} {demand} | {scope} , with {subjects} {bound_to} | {scope} , ~expecting {subjects} to {verbs}": stated,
        "{scope} and the input {demand}": lambda scope, demand: stated(scope, scope.the_input(), demand),
    },
    "own_relative": {"{scope} , (which|that) {demand}": _elided, "{scope} , where {subjects} {demand}": stated},
    "given": {
        "{scope} [you are] given a {phrase} {name}": _given,
        "{scope} [you are] given a {phrase}":
            lambda scope, thing: _given(scope, thing, scope.names[0]) if len(scope.names) == 1 else None,
    },
    "description": {
        "{scope} [expects|expected|takes|accepts] {complement}": _described,
        "{scope} [the] ~content (accepts|allows|requires) {limit}": _described,
        "{scope} {formula}": lambda scope, clause: _own_clause(scope, *clause),
        "{scope} {subject} [is|are|range|ranges] {range} | {scope} {subject} has {shaping}": _own_clause,
        "{scope} [the] [valid|allowed] range [of values] [is|:] ({bare_range}|{range})": _described,
        "{scope} (valid|allowed|possible|accepted) values (are|range|:) ({bound}|{loose_range})": _described,
        "{scope} (has {shaping}|ranges {range}|with values {bound}|(can|may) contain {size}|(can|may) be (up to|at most) {most} [long]|[~reference] can be {range}|[~reference] (can|may) be of {shaping}|values {range} are (accepted|allowed|valid|supported))": _described,
    },
}  # fmt: skip
