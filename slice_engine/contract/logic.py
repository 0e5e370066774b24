"""Join and negate predicates, and turn what is refused into what is demanded."""

from collections.abc import Iterable, Iterator
from itertools import permutations

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Predicate, Step
from slice_engine.syntax.text import Span

NEVER = c.AnyOf(())


def both(predicates: Iterable[Predicate]) -> Predicate:
    joined = c.all_of(predicates)
    return NEVER if NEVER in c.conjuncts(joined) else joined


def opposite(predicate: Predicate) -> Predicate:
    """Negate a predicate, pushing the negation as far in as it goes. NaN is left out of account."""
    match predicate:
        case c.Not(inner):
            return inner
        case c.AllOf(parts):
            return c.any_of(map(opposite, parts))
        case c.AnyOf(parts):
            return both(map(opposite, parts))
        case c.About(parameter, inner):
            return c.About(parameter, opposite(inner))
        case c.Of(Step.LENGTH | Step.NDIM | Step.SUM | c.Axis() | c.Arithmetic() as step, inner):
            return c.Of(step, opposite(inner))
        case c.Compare(sign, operand) if type(getattr(operand, "value", None)) is not bool:
            return c.Compare(c.OPPOSITE[sign], operand)
    return c.Not(predicate)


def conditions_of(demand: Predicate, span: Span) -> list[Condition]:
    """Split a demand, whose parts name their subjects with `About`, into plain conditions."""
    clauses = (clause for part in c.conjuncts(demand) for clause in _distributed(part))
    conditions = (_condition(c.disjuncts(clause), span) for clause in clauses)
    return with_ranges(list(filter(None, conditions)))


def with_ranges(conditions: list[Condition], ends: type = object) -> list[Condition]:
    """Make one condition of "at least 0" and "below 1", where both limits are of the class `ends`."""
    for lower, upper in permutations(conditions, 2):
        joined = _range(lower.predicate, upper.predicate, ends)
        if joined and replace(lower, predicate=upper.predicate) == upper:
            rest = [condition for condition in conditions if condition is not upper]
            rest[rest.index(lower)] = replace(lower, predicate=joined)
            return with_ranges(rest, ends)
    return conditions


def _range(lower: Predicate, upper: Predicate, ends: type) -> Predicate | None:
    match lower, upper:
        case c.Compare(">" | ">=" as above, low), c.Compare("<" | "<=" as below, high):
            if isinstance(low, ends) and isinstance(high, ends):
                return c.Between(low, high, above == ">", below == "<")
        case c.Of(step, first), c.Of(other, second) if step == other and step is not Step.SOME:
            return (inner := _range(first, second, ends)) and c.Of(step, inner)
    return None


def _distributed(clause: Predicate) -> Iterator[Predicate]:
    """`n is None or (n > 0 and n < 9)` is two demands, each with its exemption."""
    *exemptions, last = c.disjuncts(clause) or (NEVER,)
    if isinstance(last, c.About) and isinstance(last.predicate, c.AllOf):
        last = c.AllOf(tuple(c.About(last.parameter, part) for part in last.predicate.predicates))
    for part in c.conjuncts(last):
        joined = c.any_of([*exemptions, part])
        yield from _distributed(joined) if isinstance(part, c.AnyOf) else [joined]


def _condition(options: tuple[Predicate, ...], span: Span) -> Condition | None:
    """The last option names the parameter. Options about other ones become the premise."""
    if not (options and isinstance(last := options[-1], c.About)):
        return None
    name = last.parameter
    own = [part for part in options if isinstance(part, c.About) and part.parameter == name]
    others = [part for part in options if part not in own]
    tests = [test for part in own for test in c.disjuncts(part.predicate)]
    unless = tuple(test for test in tests[:-1] if isinstance(test, c.IsNone | c.IsDefault))
    predicate = _with_choices([test for test in tests if test not in unless])
    return Condition(name, predicate, span, unless, both(map(opposite, others)) if others else None)


def _with_choices(options: list[Predicate]) -> Predicate:
    """Gather `mode == "a" or mode == "b"` into one list of choices."""
    listing = list(filter(_lists_values, options))
    choices = c.OneOf(tuple(dict.fromkeys(c.constants(c.any_of(listing)))))
    return c.any_of(choices if part in listing and len(listing) > 1 else part for part in options)


def _lists_values(predicate: Predicate) -> bool:
    match predicate:
        case c.Compare("==", c.Constant(value)):
            return not isinstance(value, bool)
    return isinstance(predicate, c.OneOf)
