"""How many items or characters something has."""

import re

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Compare, Not, Of, Predicate, Step
from slice_engine.contract.kinds import Kind
from slice_engine.readers.docstring.rules import predicates as p
from slice_engine.readers.docstring.rules.constraints import Constraints, of_entry, stated
from slice_engine.readers.docstring.rules.grammar import Tables, same
from slice_engine.readers.docstring.rules.meaning import MEASURES
from slice_engine.readers.docstring.rules.predicates import Counted, Mutual, Relation, length
from slice_engine.readers.docstring.rules.scope import Subjects, TextScope, singular

HAVE = "(have|has|contain|contains|hold|holds|include|includes|consist of|consists of)"
WITH = "(with|of|having|containing|consisting of)"
_SAME = "[the|a] (same|equal|identical)"
_LENGTH = "(length|lengths|number of (items|elements|entries))"


def _whole(amount: Predicate) -> Predicate | None:
    """In "an array of 0.0-1.0 values" the numbers count nothing."""
    return None if any(isinstance(limit.value, float) for limit in c.constants(amount)) else amount


def _may_be_values(amount: Predicate) -> bool:
    """Whether "0-255" may be the range of the values, and not their number."""
    return isinstance(amount, c.Between) and amount.low == p.ZERO


def _counted(scope: TextScope, amount: Predicate, noun: str) -> Counted | None:
    if singular(noun) == "value" and _may_be_values(amount):
        return None
    is_measure = singular(noun) in MEASURES or scope.collection_of(noun)
    # In "the kernel size", kernel is no amount, although it may name a parameter.
    is_bare = isinstance(amount, Compare) and amount.operator == "=="
    for name in c.compared_with(amount) if is_bare else ():
        if name in scope.entry or scope.kind(name) not in (Kind.NUMBER, Kind.ANY):
            return None
    if is_measure:
        return Counted(amount, noun)
    # An entry's opening words name what its list holds, as in "Up to 5 addresses".
    is_named = re.match(rf"(?i)[\w ]{{0,25}}\b{re.escape(noun)}\b", scope.entry_text)
    if not is_named or is_bare or singular(noun) in p.TYPE_WORDS or _may_be_values(amount):
        return None
    return Counted(amount, "item") if scope.kind(scope.entry[0]) is Kind.COLLECTION else None


def _as_long_as(other: Subjects) -> Predicate | None:
    return length(Compare("==", c.LengthOf(other.whole))) if other.whole else None


def _so_many(amount: Predicate, things: Predicate) -> Predicate | None:
    """Read "two strings". "At least one even number" says nothing of the other items."""
    thing = p.singular_of(things)
    if _may_be_values(amount):
        return None
    if not (isinstance(amount, Compare) and amount.operator[0] == ">"):
        return p.both(p.SEQUENCE, length(amount), Of(Step.EACH, thing))
    if p.without_types(thing) == c.ANYTHING:
        return length(amount)
    return Of(Step.SOME, p.without_types(thing)) if amount == Compare(">=", p.ONE) else None


def _tuple_of(amount: Predicate) -> Predicate:
    return p.both(p.SEQUENCE, length(amount))


def _needed(scope: TextScope, counted: Counted, *more: Predicate) -> Constraints | None:
    is_generic = singular(counted.noun) in ("item", "element", "value")
    owner = scope.collection() if is_generic else scope.collection_of(counted.noun)
    return stated(scope, owner, p.both(counted, *more))


def _how_many(scope: TextScope, amount: Predicate) -> Constraints | None:
    """In the entry of a list, "at least one" counts its items."""
    is_list = scope.entry and all(scope.kind(name) is Kind.COLLECTION for name in scope.entry)
    return stated(scope, scope.own(), length(amount)) if is_list else None


def _code(scope: TextScope, count: float, noun: str) -> Constraints | None:
    """Read "two-letter code". Decline "two-letter codes", where the length is that of each."""
    is_text = all(scope.fact(name).declared == {Kind.STRING} for name in scope.entry)
    is_one = is_text and scope.opens_entry and singular(noun) == noun
    return of_entry(scope, length(p.exactly(count))) if is_one else None


def _fields(scope: TextScope, count: int) -> Constraints | None:
    """Read "(height, width)" as a length, where the parameter is a flat sequence."""
    own = scope.own()
    if not (own and own.whole and scope.kind(own.whole) is Kind.COLLECTION):
        return None
    if "..." in scope.declared(own.whole):
        return None
    is_flat = scope.fact(own.whole).items and not scope.fact(own.whole).has_no_numbers
    is_flat = is_flat or scope.declared(own.whole).lower().split()[:1] in (["tuple"], ["tuple,"])
    return of_entry(scope, length(p.exactly(count))) if is_flat else None


FORM: Tables = {
    "amount": {
        "{limit} | {range}": _whole,
        "[exactly|equal to] {operand}": p.compare("=="),
        "{limit} [,] (and|but) {limit}": p.both,
        "{number} (,|or) {choice_list}": lambda first, rest: p.one_of((c.Constant(first), *rest)),
        "a single": p.exactly(1),
    },
    "counted": {
        "{scope} {amount} {content}": _counted,
        "{number} {content} (or (less|fewer|shorter|smaller)|max|maximum|at most)":
            lambda most, noun: Counted(Compare("<=", c.Constant(most)), noun),
        "{number} {content} (or (more|longer)|at least|min|minimum)": lambda least, noun: Counted(Compare(">=", c.Constant(least)), noun),
        "a {adjective} number of {content}": Counted,
    },
    "size": {
        "{counted} [long|in length]": same,
        "{order} length {operand}": lambda order, limit: length(Compare(order, limit)),
        "[a] length [of|:] {amount} [characters] | {amount} in length | a {adjective} length": length,
        "[a] (maximum|max) length [of|is|:] {operand} [characters]": lambda most: length(Compare("<=", most)),
        "[a] (minimum|min) length [of|is|:] {operand}": lambda least: length(Compare(">=", least)),
        f"{_SAME} {_LENGTH} as {{reference}}": _as_long_as,
        # Of arrays, "size" may mean the shape, or only a part of it.
        f"{{scope}} {_SAME} size as {{reference}}":
            lambda scope, other: _as_long_as(other) if scope.kind(other.members[0]) is Kind.COLLECTION else None,
        f"{_SAME} {_LENGTH}": Mutual(Relation.SAME_LENGTH),
        "different lengths | [a] different length": Not(Mutual(Relation.SAME_LENGTH)),
    },
    "most": {"{number} {content}": lambda most, noun: Counted(Compare("<=", c.Constant(most)), noun)},
    "names": {"~content": 1, "~content , {names}": lambda count: count + 1},
    "fields": {r"\( ~content , {names} \) | \[ ~content , {names} \]": lambda count: count + 1},
    "adjective": {
        "empty": c.EMPTY,
        "non empty": c.NON_EMPTY,
        "{number} [-] (element|item|length|component) | length [-] {number}": lambda count: length(p.exactly(count)),
        "single (character|element)": length(p.exactly(1)),
    },
    "noun": {
        "{number} [-] (tuple|vector)": lambda count: _tuple_of(p.exactly(count)),
        "{number} [-] tuples": lambda count: p.Plural(_tuple_of(p.exactly(count))),
        "pair": _tuple_of(p.exactly(2)),
        "tuple [of] {fields}": lambda count: _tuple_of(p.exactly(count)),
    },
    "detail": {
        f"{WITH} {{size}}": same,
        f"{WITH} {{amount}} {{phrase}}": _so_many,
    },
    "state": {
        "[of] {size}": same,
        # In an entry for two parameters, "two lists" counts the parameters.
        "{scope} {number_word} {phrase}": lambda scope, count, things:
            _so_many(p.exactly(count), things) if isinstance(things, p.Plural) and len(scope.entry) == 1 else None,
        "(as long as|equal in length to) {reference}": _as_long_as,
        "longer than {operand} [characters]": lambda limit: length(Compare(">", limit)),
        "shorter than {operand} [characters]": lambda limit: length(Compare("<", limit)),
    },
    "action": {
        f"{HAVE} {{size}}": same,
        f"{HAVE} {{amount}} {{phrase}}": _so_many,
        "(match|matches) {reference} in length | (match|matches) the length of {reference}": _as_long_as,
    },
    "statement": {
        "{scope} (there ~must be|~caller ~must (supply|pass|give|provide)|need|needs|expects|requires) {counted} [, (all|each) of them {complement}]": _needed,
        "{scope} {counted} (is|are) required": _needed,
        "{scope} {measurable} ~must (match|be|have (size|length)) {operand}":
            lambda scope, measure, size: None if measure.whole else stated(scope, measure, Compare("==", size)),
        "{scope} (there ~must be {limit}|{limit} (is|are) required|~must (have|contain) {limit})": _how_many,
    },
    "attached": {"{scope} [in|[, given] as] {fields}": _fields},
    "marked_fields": {r"(\(|\[) ~field , {marked_names} (\)|\])": lambda count: count + 1},
    "field": lambda token: token.text if token.is_code and token.text.isidentifier() else None,
    "marked_names": {"~field": 1, "~field , {marked_names}": lambda count: count + 1},
    "measured": {"{scope} [in|as] {marked_fields}": _fields},
    "description": {
        "{scope} [a] length [-] {number} ~content+":
            lambda scope, count: of_entry(scope, length(p.exactly(count))),
        "{scope} [a|the] {number} [-] (letter|digit|character|char) [~plain_word+] {content}": _code,
        "{scope} ({limit}|{range}) per (request|call|batch)": _how_many,
        "{scope} {amount} {phrase}":
            lambda scope, amount, _: of_entry(scope, length(amount))
            if all(scope.fact(name).is_gathered for name in scope.entry) else None,
    },
}  # fmt: skip
