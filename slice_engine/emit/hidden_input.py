"""pydantic adds the input to a validator's error. Decide when that could reveal a secret."""

import builtins

from slice_engine.base.secrecy import may_show
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.facts import ValueFacts
from slice_engine.contract.fragments import UnwritableError
from slice_engine.contract.kinds import LOOPED, NUMBERS, Kind
from slice_engine.syntax.constructor import Constructor
from slice_engine.syntax.fields import Library
from slice_engine.syntax.function import Function
from slice_engine.syntax.placement import field_of

_LIKE_NUMBERS = NUMBERS | {Kind.BOOL, Kind.DATE, Kind.DURATION, Kind.NONE}


def must_hide_input(
    function: Function, condition: Condition, fact: ValueFacts, exception: str
) -> bool:
    """Whether pydantic would add to a guard's error something that may not be shown."""
    if not (isinstance(function, Constructor) and function.recipe.is_coercing):
        return False
    kind = getattr(builtins, exception, None)
    if kind and not issubclass(kind, ValueError | AssertionError):
        return False  # pydantic lets other errors pass as they are.
    is_model = function.library is Library.PYDANTIC
    # A field's validator reveals only that field. Any other reveals the whole input.
    field = field_of(function, condition.parameters) if is_model else None
    if field and _may_show_refused(condition, fact, field.attribute, *field.parameter.aliases):
        return False
    if kind not in (ValueError, AssertionError):
        raise UnwritableError(
            f"pydantic may quote the input, and any secret in it, with {exception}"
        )
    return True


def _may_show_refused(condition: Condition, fact: ValueFacts, *names: str) -> bool:
    if condition.predicate == c.NON_EMPTY:
        return True
    sorts = fact.declared
    if sorts & LOOPED:
        sorts = (sorts - LOOPED) | (fact.items or {Kind.OBJECT})
    if sorts and sorts <= _LIKE_NUMBERS:
        return may_show(0, *names)
    return isinstance(condition.predicate, c.OneOf) and may_show("a", *names, is_choice=True)
