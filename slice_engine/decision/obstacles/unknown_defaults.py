"""Widen a condition so that its guard lets through what the function itself relies on."""

import re

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import holds
from slice_engine.interpreter.lookup import default_value
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import UNKNOWN, bound_names, local_names
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace

UNKNOWN_DEFAULT = "the value of a default is not known"


def allowing_defaults(
    workspace: Workspace, routine: Routine, condition: Condition
) -> Condition | None:
    """Exempt a default that is not a literal, or return None if that cannot be done."""
    for parameter in routine.function.signature.parameters:
        name, spelling = parameter.name, parameter.default
        if not (spelling and name in condition.parameters and parameter.default_value is UNKNOWN):
            continue
        value = default_value(workspace, routine, name)
        if value is not UNKNOWN and holds(condition, {name: value}):
            continue
        if not _is_global(spelling, routine.function):
            return None
        special: c.Predicate = c.IsDefault(spelling)
        special = special if name == condition.parameter else c.About(name, special)
        condition = replace(condition, unless=(special, *condition.unless))
    return condition


def _is_global(spelling: str, function: Function) -> bool:
    """A name of the class body is in scope for a default, and not within the method."""
    name = re.fullmatch(r"(\w+)(?:\.\w+)*", spelling)
    around = bound_names(*(statement for parent in function.parents for statement in parent.body))
    return bool(name and name[1] not in local_names(function.node) | around)
