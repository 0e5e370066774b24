"""When words that only describe an input, with no "must", are believed."""

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.facts import Fact, Facts, Shape
from slice_engine.readers.docstring.rules.scan import Scan
from slice_engine.readers.docstring.rules.values import NUMBER_WORDS


def is_firm(implied: Condition, scan: Scan, stated: list[Condition], facts: Facts) -> bool:
    """Whether a mere description can be taken as a condition."""
    fact = facts[implied.parameter]
    words = [token.word for token in scan.tokens if token.span.start >= implied.span.start]
    if _is_name(words, fact) or _is_count(words, fact):
        return False
    match implied.predicate:
        case c.Not(c.IsNone()) if not implied.when:
            return False  # "Required" says only that there is no default.
        case c.Of(c.Step.LENGTH, c.Compare(">" | "==")) | c.Of(c.Step.EACH, c.Of()) if (
            fact.is_gathered
        ):
            return False  # "*names: a non-empty list" may describe the tuple, or one argument.
        case c.OneOf(choices) if fact.is_passed_on or any(type(x.value) is bool for x in choices):
            return False  # Such lists name the usual values. The code that gets them may take more.
    return fact.shape is not Shape.MIXED and not any(_overrules(it, implied) for it in stated)


def _is_name(words: list[str], fact: Fact) -> bool:
    """Whether they only spell the parameter out, as "Negative slope" does `negative_slope`."""
    name = fact.name.lower().split("_")
    return len(name) > 1 and name in (words[: len(name)], words[1 : len(name) + 1])


def _is_count(words: list[str], fact: Fact) -> bool:
    """Whether they count things, as in "the items to merge (at least two)"."""
    if " ".join(words[:2]) not in ("at least", "at most", "up to"):
        return False
    is_spelled = not set(words[2:3]).isdisjoint(NUMBER_WORDS) and fact.shape is not Shape.NUMBER
    is_bare = words[3:4] in ([], [")"], [","], ["of"])
    return is_bare and (is_spelled or words[3:4] == ["of"] or fact.shape is Shape.ITEMS)


def _overrules(stated: Condition, implied: Condition) -> bool:
    """Whether a demand speaks to the same point as a description."""
    return stated.parameter == implied.parameter and bool(
        _points(stated.predicate) & _points(implied.predicate)
    )


def _points(predicate: c.Predicate) -> set[object]:
    match predicate:
        case c.Of(step, inner):
            return {(step, point) for point in _points(inner)}
        case c.Between():
            return {">", "<"}
        case c.Compare(operator):
            return {operator[0]}
        case c.Not(c.Compare(operator)):
            return {c.OPPOSITE[operator][0]}
    return {type(predicate)}
