"""Widen a condition so that its guard lets through what the function itself relies on."""

from dataclasses import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import holds
from slice_engine.syntax import terms as t
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.workspace.parts import Routine
from slice_engine.workspace.workspace import Workspace

UNKNOWN_DEFAULT = "the value of a default is not known"


def allowing_defaults(
    workspace: Workspace, routine: Routine, condition: Condition
) -> Condition | None:
    """Exempt a default that is not a literal, or return None if that cannot be done."""
    terms = {slot.name: slot.default for slot in routine.definition.slots}
    for default in routine.contract.details.defaults if routine.contract else ():
        name = default.parameter
        if name not in condition.parameters:
            continue
        value = workspace.value(routine.file, terms.get(name))
        if value is not UNKNOWN and holds(condition, {name: value}):
            continue
        if not (default.can_be_named and _is_global(terms.get(name), default.spelling)):
            return None
        special: c.Predicate = c.IsDefault(default.spelling)
        special = special if name == condition.parameter else c.About(name, special)
        condition = replace(condition, unless=(special, *condition.unless))
    return condition


def _is_global(term: t.Term | None, spelling: str) -> bool:
    """A name of the class body is in scope for a default, and not within the method."""
    while isinstance(term, t.Attribute):
        term = term.owner
    return isinstance(term, t.Global) and term.name == spelling.partition(".")[0]
