"""Let single values past a condition: -1, "auto", None, NaN."""

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import Condition, Constant, Predicate
from slice_engine.contract.evaluate import holds
from slice_engine.contract.samples import limits_of
from slice_engine.readers.docstring.rules.predicates import one_of


def exempting(condition: Condition, value: Constant) -> Condition:
    """Let a value through, if the condition would stop it."""
    predicate = condition.predicate
    if isinstance(value.value, bool) and condition.when:
        return condition
    is_of_names = isinstance(predicate, c.OneOf) and not limits_of([predicate])
    is_of_parts = any(isinstance(part, c.Of | c.HasShape) for part in c.walk(predicate))
    if value.number is not None and (is_of_names or is_of_parts):
        return condition  # The number is about something else.
    own = tuple(special for special in condition.unless if not isinstance(special, c.About))
    verdict = holds(replace(condition, unless=own), {condition.parameter: value.value})
    if verdict is False and isinstance(predicate, c.OneOf):
        return replace(condition, predicate=c.OneOf((*predicate.choices, value)))
    is_incomparable = verdict is None and value.number is None and len(condition.parameters) > 1
    is_stopped = verdict is False or is_incomparable
    return _unless(condition, [one_of((value,))]) if is_stopped else condition


def allowing_stacks(condition: Condition) -> Condition:
    """Let a shape have any dimensions in front."""
    match condition.predicate:
        case c.HasShape(sizes) if c.Free.MANY not in sizes:
            return replace(condition, predicate=c.HasShape((c.Free.MANY, *sizes)))
    return condition


def exempting_nan(condition: Condition) -> Condition:
    match condition.predicate:
        case c.Compare() | c.Between() | c.Not(c.Compare()):
            return replace(condition, predicate=c.any_of([q.NAN, condition.predicate]))
        case c.Of(c.Step.EACH, c.Compare() | c.Between() | c.Not(c.Compare()) as item):
            return replace(condition, predicate=c.Of(c.Step.EACH, c.any_of([q.NAN, item])))
    return condition


def shared_among(conditions: list[Condition]) -> list[Condition]:
    """Exempt each special value, such as "auto", from every other rule that it could break or crash."""
    specials = dict.fromkeys(
        (condition.parameter, special)
        for condition in conditions
        for special in condition.unless
        if not isinstance(special, c.About)
    )
    shared = []
    for condition in conditions:
        breaking = [
            special if name == condition.parameter else c.About(name, special)
            for name, special in specials
            if _may_break(special, name, condition)
        ]
        shared.append(_unless(condition, breaking))
    return shared


def _unless(condition: Condition, specials: list[Predicate]) -> Condition:
    return replace(condition, unless=tuple(dict.fromkeys([*condition.unless, *specials])))


def _may_break(special: Predicate, name: str, condition: Condition) -> bool:
    if condition.is_about_presence:
        return False
    if name != condition.parameter:
        return name in c.mentioned(condition.predicate)
    values = [constant.value for constant in c.constants(special)]
    return any(not holds(condition, {name: value}) for value in values or [None])
