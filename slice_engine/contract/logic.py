"""Join and negate predicates, and turn what is refused into what is demanded."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import ANYTHING, Condition, Predicate, Step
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
    clauses = [c.disjuncts(it) for part in c.conjuncts(demand) for it in _distributed(part)]
    return with_ranges([it for clause in clauses if (it := _condition(clause, span))])


def _distributed(clause: Predicate) -> Iterator[Predicate]:
    """`n is None or (n > 0 and n < 9)` is two demands, each with its exemption."""
    *escapes, last = c.disjuncts(clause) or (NEVER,)
    if isinstance(last, c.About) and isinstance(last.predicate, c.AllOf):
        last = c.AllOf(tuple(c.About(last.parameter, it) for it in last.predicate.predicates))
    for part in c.conjuncts(last):
        joined = c.any_of([*escapes, part])
        yield from _distributed(joined) if isinstance(part, c.AnyOf) else [joined]


def _condition(options: tuple[Predicate, ...], span: Span) -> Condition | None:
    if not (options and isinstance(last := options[-1], c.About)):
        return None
    name = last.parameter
    own = [it.predicate for it in options if isinstance(it, c.About) and it.parameter == name]
    others = [it for it in options if not (isinstance(it, c.About) and it.parameter == name)]
    own = [option for it in own for option in c.disjuncts(it)]
    unless = [it for it in own[:-1] if isinstance(it, c.IsNone | c.IsDefault)]
    predicate = _with_choices([it for it in own if it not in unless])
    when = both(map(opposite, others)) if others else None
    return Condition(name, predicate, span, unless=tuple(unless), when=when)


def _with_choices(options: list[Predicate]) -> Predicate:
    """Gather `mode == "a" or mode == "b"` into one list of choices."""
    listing = [it for it in options if _choices(it)]
    if len(listing) < 2:
        return c.any_of(options)
    choices = c.OneOf(tuple(dict.fromkeys(it for part in listing for it in _choices(part))))
    return c.any_of(choices if it in listing else it for it in options)


def _choices(predicate: Predicate) -> tuple[c.Constant, ...]:
    match predicate:
        case c.OneOf(choices):
            return choices
        case c.Compare("==", c.Constant(value) as choice) if not isinstance(value, bool):
            return (choice,)
    return ()


def with_ranges(conditions: list[Condition]) -> list[Condition]:
    """Join a lower bound and an upper bound that stand side by side."""
    joined: list[Condition] = []
    for condition in conditions:
        last = joined[-1] if joined else None
        is_alike = last and replace(last, predicate=ANYTHING) == replace(
            condition, predicate=ANYTHING
        )
        if last and is_alike and (between := _range(last.predicate, condition.predicate)):
            joined[-1] = replace(last, predicate=between)
        else:
            joined.append(condition)
    return joined


def _range(one: Predicate, other: Predicate) -> Predicate | None:
    match one, other:
        case c.Compare(">" | ">=" as above, low), c.Compare("<" | "<=" as below, high):
            return c.Between(low, high, above == ">", below == "<")
        case c.Compare("<" | "<="), c.Compare(">" | ">="):
            return _range(other, one)
        case c.Of(Step.LENGTH | Step.NDIM as step, first), c.Of(same, second) if step is same:
            between = _range(first, second)
            return between and c.Of(step, between)
    return None
