"""A guard on a field runs for every subclass too, and may hide a hook from one."""

from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import holds
from slice_engine.syntax.conversions import HOOKS
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.workspace.callers import subclasses_of
from slice_engine.workspace.inherited_fields import class_of, declared_in, generated_constructor
from slice_engine.workspace.meanings import Type
from slice_engine.workspace.parts import Routine
from slice_engine.workspace.workspace import Workspace


def harmed_subclass(workspace: Workspace, routine: Routine, condition: Condition) -> str | None:
    """Say which of the project's subclasses a guard in a generated constructor could break."""
    owner = class_of(routine)
    for subclass in subclasses_of(workspace, owner) if owner else ():
        again = declared_in(subclass).intersection(condition.parameters)
        if again and not _keeps_by_default(workspace, subclass, condition):
            return f"its subclass {subclass.name} declares {min(again)} again"
        if owner and _would_lose_hook(workspace, owner, subclass):
            return f"a new hook would hide the one of another base of {subclass.name}"
    return None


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


def _would_lose_hook(workspace: Workspace, owner: Type, subclass: Type) -> bool:
    """The new hook passes the call on only where its own file shows the need."""
    classes = workspace.resolver.classes
    own, order = classes.ancestry(owner), classes.ancestry(subclass)
    later = order[order.index(owner) :]
    is_provided = subclass.file is owner.file or None in own or _has_hook(owner)
    return not is_provided and any(it not in own and (not it or _has_hook(it)) for it in later)


def _has_hook(owner: Type) -> bool:
    return not owner.outline.members.keys().isdisjoint(HOOKS)
