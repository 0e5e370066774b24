"""The classes whose constructors are generated from their fields."""

from slice_engine.workspace.meanings import Type
from slice_engine.workspace.parts import Routine


def class_of(routine: Routine) -> Type | None:
    """Return the class of a generated constructor."""
    definition = routine.definition
    is_known = definition.is_generated and routine.file.summary.class_named(definition.owner)
    return Type(routine.file, definition.owner) if is_known else None


def generated_constructor(owner: Type) -> Routine | None:
    routine = owner.file.summary.routine(f"{owner.qualified_name}.__init__")
    return routine if routine and routine.definition.is_generated else None


def declared_in(owner: Type) -> set[str]:
    """Return what a class's own body defines, with attrs' private names also as their parameters."""
    routine = generated_constructor(owner)
    fields = (slot.name for slot in routine.definition.slots) if routine else ()
    members = owner.outline.members
    return {*fields, *members, *(name.lstrip("_") for name in members)}
