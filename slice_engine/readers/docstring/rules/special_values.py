"""Single values that a docstring lets past a condition: -1, "auto", None, NaN."""

from collections.abc import Iterator
from dataclasses import replace

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import Condition, Constant, Predicate
from slice_engine.contract.evaluate import holds
from slice_engine.contract.samples import limits_of
from slice_engine.readers.docstring.rules.builders import one_of
from slice_engine.readers.docstring.rules.scan import Scan

_OFFERING = frozenset("or use pass passing set if when give specify".split())
_ASSIGNING = _OFFERING | frozenset("to of is with ==".split())
_EXPLAINING = frozenset(
    "means mean disables indicates stands denotes selects gives turns for".split()
)
_KOREAN_PARTICLES = frozenset("이은는을를일면")
_CALCULATING = frozenset("+ * ** %".split())
_ORDINARY_WORDS = frozenset("one two true false".split())


def special_values(scan: Scan, parameter: str, is_near: bool) -> Iterator[Constant]:
    """Yield the literals that a sentence presents as values to pass."""
    parser = scan.parser()
    start = 0
    while start < len(scan.tokens):
        end, value = next(iter(parser.longest_first("literal", start)), (start + 1, None))
        if value and start not in scan.read and _is_presented(scan, start, end, parameter, is_near):
            yield value
        start = end


def exempting(condition: Condition, value: Constant) -> Condition:
    """Let a value through, if the condition would stop it."""
    predicate = condition.predicate
    is_of_names = isinstance(predicate, c.OneOf) and not limits_of([predicate])
    is_of_parts = any(isinstance(part, c.Of) for part in c.walk(predicate))
    if value.number is not None and (is_of_names or is_of_parts):
        return condition  # The number is about something else.
    own = tuple(special for special in condition.unless if not isinstance(special, c.About))
    verdict = holds(replace(condition, unless=own), {condition.parameter: value.value})
    is_incomparable = value.value is None and len(condition.parameters) > 1
    return (
        _unless(condition, [one_of((value,))]) if verdict is False or is_incomparable else condition
    )


def exempting_nan(condition: Condition) -> Condition:
    match condition.predicate:
        case c.Compare() | c.Between() | c.Not(c.Compare()):
            return replace(condition, predicate=c.any_of([q.NAN, condition.predicate]))
        case c.Of(c.Step.EACH, c.Compare() | c.Between() | c.Not(c.Compare()) as item):
            return replace(condition, predicate=c.Of(c.Step.EACH, c.any_of([q.NAN, item])))
    return condition


def shared_among(conditions: list[Condition]) -> list[Condition]:
    """Exempt each special value, such as "auto", from every other rule that it could upset."""
    specials = dict.fromkeys(
        (condition.parameter, special)
        for condition in conditions
        for special in condition.unless
        if not isinstance(special, c.About)
    )
    return [
        _unless(
            condition,
            [
                special if name == condition.parameter else c.About(name, special)
                for name, special in specials
                if _may_upset(special, name, condition)
            ],
        )
        for condition in conditions
    ]


def _unless(condition: Condition, specials: list[Predicate]) -> Condition:
    return replace(condition, unless=tuple(dict.fromkeys([*condition.unless, *specials])))


def _may_upset(special: Predicate, name: str, condition: Condition) -> bool:
    if condition.is_about_presence:
        return False
    if name != condition.parameter:
        return name in c.mentioned(condition.predicate)
    values = [operand.value for operand in c.operands(special) if isinstance(operand, Constant)]
    return any(not holds(condition, {name: value}) for value in values or [None])


def _is_presented(scan: Scan, start: int, end: int, parameter: str, is_near: bool) -> bool:
    word, before = scan.tokens[start].word, scan.tokens[max(start - 3, 0) : start]
    is_result = any(token.word.startswith(("return", "give", "yield", "get")) for token in before)
    if is_result or word in _ORDINARY_WORDS:
        return False
    following = scan.tokens[end].word if end < len(scan.tokens) else ""
    is_subtracted_from = following == "-" and any(t.name for t in scan.tokens[end + 1 : end + 2])
    if (
        is_subtracted_from
        or following in _CALCULATING
        or (before and before[-1].word in _CALCULATING)
    ):
        return False
    if not is_near:
        is_assigned = any(t.name == parameter for t in before) and before[-1].word in _ASSIGNING
        return is_assigned and following in _EXPLAINING
    is_offered = not before or before[-1].word in _OFFERING
    # In a parameter's own entry any number is likely to be its value. A quoted word is less so.
    is_in_entry = bool(scan.sentence.context.parameters and word)
    return is_offered or is_in_entry or following in _EXPLAINING | _KOREAN_PARTICLES
