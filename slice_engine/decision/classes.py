"""Reasons to hold back a guard on a field or a setter: it also runs for subclasses and assignments."""

from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import holds
from slice_engine.syntax.conversions import HOOKS
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.syntax.terms import Setter
from slice_engine.workspace.callers import subclasses_of
from slice_engine.workspace.configuration import may_be_on, options_of
from slice_engine.workspace.inherited_fields import class_of, declared_in, generated_constructor
from slice_engine.workspace.meanings import Object, Type
from slice_engine.workspace.parts import Routine
from slice_engine.workspace.slots import converted_fields
from slice_engine.workspace.workspace import Workspace

_ONE_AT_A_TIME = (
    "it would run at each assignment, and related attributes are assigned one at a time"
)


def class_obstacle(workspace: Workspace, routine: Routine, condition: Condition) -> str | None:
    """Say how a guard could break a use of its class, or of a subclass in the project."""
    is_relation = len(condition.parameters) > 1
    if routine.definition.is_setter and is_relation:
        return _ONE_AT_A_TIME
    if not (owner := class_of(routine)):
        return None
    for made in (owner, *subclasses_of(workspace, owner)):
        who = "the class" if made == owner else f"its subclass {made.name}"
        options = options_of(workspace.resolver, made) if routine.definition.is_coercing else {}
        if options is None:
            return f"{who} has a base or a configuration that could not be read"
        if made != owner and (reason := _subclass_obstacle(workspace, owner, made, condition)):
            return reason
        if converted_fields(workspace, routine, made).intersection(condition.parameters):
            return f"{who} may check or change the argument first"
        if may_be_on(options, "validate_assignment"):
            if is_relation:
                return _ONE_AT_A_TIME
            if _is_broken_by_assignment(workspace, made, condition):
                return f"it would stop an assignment to {made.name}.{condition.parameter}"
    return None


def _subclass_obstacle(
    workspace: Workspace, owner: Type, subclass: Type, condition: Condition
) -> str | None:
    again = declared_in(subclass).intersection(condition.parameters)
    if again and not _keeps_by_default(workspace, subclass, condition):
        return f"its subclass {subclass.name} declares {min(again)} again"
    classes = workspace.resolver.classes
    own, order = classes.ancestry(owner), classes.ancestry(subclass)
    earlier, later = order[: order.index(owner)], order[order.index(owner) :]
    constructor = generated_constructor(owner)
    is_model = constructor and constructor.definition.is_coercing and not owner.outline.decorators
    # A new hook takes any `InitVar`s and passes the call on only where its own file shows the need.
    is_general = (subclass.file is owner.file or None in own) and not owner.outline.has_init_vars
    if is_model or is_general or _has_hook(owner):
        return None
    if any(base not in own and (not base or _has_hook(base)) for base in later):
        return f"a new hook would hide the one of another base of {subclass.name}"
    adds_init_vars = any(base and base not in own and base.outline.has_init_vars for base in order)
    if adds_init_vars and not any(base and _has_hook(base) for base in earlier):
        return f"its subclass {subclass.name} would pass an InitVar to a new __post_init__"
    return None


def _is_broken_by_assignment(workspace: Workspace, model: Type, condition: Condition) -> bool:
    name = condition.parameter
    for file in workspace.mentioning(name, model.file):
        for _, call in file.calls(name):
            if isinstance(call.callee, Setter):
                target = workspace.resolver.meaning(file, call.callee.owner)
                value = workspace.value(file, call.arguments[0])
                is_ours = isinstance(target, Object) and target.type == model
                if is_ours and value is not UNKNOWN and holds(condition, {name: value}) is False:
                    return True
    return False


def _keeps_by_default(workspace: Workspace, subclass: Type, condition: Condition) -> bool:
    constructor = generated_constructor(subclass)
    slots = constructor.definition.slots if constructor else ()
    defaults = {
        slot.name: workspace.value(subclass.file, slot.default)
        for slot in slots
        if slot.name in condition.parameters and not slot.is_converted
    }
    known = {name: value for name, value in defaults.items() if value is not UNKNOWN}
    return known.keys() == set(condition.parameters) and holds(condition, known) is True


def _has_hook(owner: Type) -> bool:
    return not owner.outline.members.keys().isdisjoint(HOOKS)
