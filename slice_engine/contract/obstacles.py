"""The reasons to write no guard that come from the kind of a value, or from the cost of a test."""

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import Condition, Predicate, Step
from slice_engine.contract.domains import domain_of
from slice_engine.contract.facts import Facts, ValueFacts
from slice_engine.contract.fragments import UnwritableError
from slice_engine.contract.kinds import ARRAYS, LOOPED, NUMBERS, Kind
from slice_engine.contract.python import Writer
from slice_engine.syntax.uses import Use

_NEVER_NUMBERS = frozenset(
    {Kind.STRING, Kind.DATE, Kind.PATH, Kind.CALLABLE, *LOOPED, Kind.MAPPING}
)
_UNORDERED = frozenset({Kind.MAPPING, Kind.OBJECT, Kind.CALLABLE, Kind.NONE})
_DISTINGUISHABLE = NUMBERS | ARRAYS | {Kind.COLLECTION, Kind.STRING, Kind.LITERAL}
_ZEROS = (c.Constant(0), c.Constant(0.0))


def obstacle(condition: Condition, facts: Facts) -> str | None:
    """Say why no guard is right for the condition, or return None if one is."""
    fact = facts[condition.parameter]
    for part in _outermost(condition.predicate):
        if reason := _why_unsuitable(part, fact) or _too_slow(part, fact):
            return reason
    try:
        if condition.arrays:
            Writer(condition, facts).test()
    except UnwritableError as error:
        return str(error)
    return None


def _outermost(predicate: Predicate) -> list[Predicate]:
    match predicate:
        case c.Not(inner):
            return _outermost(inner)
        case c.AllOf(parts) | c.AnyOf(parts):
            return [inner for part in parts for inner in _outermost(part)]
    return [predicate]


def _why_unsuitable(predicate: Predicate, fact: ValueFacts) -> str | None:
    domain, kinds = domain_of(predicate), fact.declared
    if domain in (Kind.SIZED, Kind.COLLECTION, Kind.ARRAY) and kinds == {Kind.ITERATOR}:
        return "checking an iterator would use it up"
    if domain is Kind.NUMBER and kinds and kinds <= _NEVER_NUMBERS:
        return "its documented type cannot be compared with a number"
    if domain is Kind.NUMBER and Kind.DURATION in kinds:
        is_sign = isinstance(predicate, c.Compare) and predicate.operand in _ZEROS
        return None if is_sign else "a number says nothing of a timedelta without a unit"
    if domain is Kind.NUMBER and kinds & NUMBERS and kinds & ARRAYS and kinds - _DISTINGUISHABLE:
        return "no one test fits all of its documented types"
    if domain is Kind.ARRAY and Use.RESHAPED in fact.uses:
        return "the body adapts to other shapes than the documented one"
    is_plain_collection = (
        bool(kinds) and kinds <= LOOPED and not (fact.items & NUMBERS or fact.is_array)
    )
    if is_plain_collection and _is_flat(predicate):
        return "its items may be anything, and so may have dimensions of their own"
    if predicate in q.ORDERS and fact.items & _UNORDERED:
        return "its items have no order of their own"
    match predicate:
        case c.Of(Step.EACH, item) if kinds == {Kind.BYTES}:
            if any(domain_of(part) is Kind.STRING for part in c.walk(item)):
                return "the items of bytes are numbers, and not characters"
        case c.Of(Step.EACH | Step.VALUES, item) if domain_of(item) is Kind.NUMBER:
            if fact.items and fact.items <= _NEVER_NUMBERS and not fact.is_array:
                return "its documented items cannot be compared with a number"
    return None


def _is_flat(predicate: Predicate) -> bool:
    match predicate:
        case c.Of(Step.NDIM, c.Compare("==", c.Constant(1))) | c.HasShape([str() | c.Free.ONE]):
            return True
    return False


def _too_slow(predicate: Predicate, fact: ValueFacts) -> str | None:
    is_linear = domain_of(predicate) is Kind.COLLECTION and not (
        isinstance(predicate, c.Of) and isinstance(predicate.step, int)
    )
    if is_linear and Use.SEARCHED in fact.uses and Use.ITERATED not in fact.uses:
        return "it would read every item, where the binary search reads only a few"
    return None
