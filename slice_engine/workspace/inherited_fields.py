"""A generated constructor also takes the fields of its bases, and runs their hooks."""

from collections.abc import Iterator

from msgspec.structs import replace

from slice_engine.flow.outline import Call
from slice_engine.syntax.conversions import HOOKS
from slice_engine.workspace.meanings import Callee, Type
from slice_engine.workspace.parts import Routine
from slice_engine.workspace.workspace import Workspace


def inherited_calls(
    workspace: Workspace, call: Call, callee: Callee
) -> Iterator[tuple[Call, Callee]]:
    """Yield a constructor's call as each base with fields of its own sees it."""
    own = callee.routine.definition.is_partial and class_of(callee.routine)
    if not own or callee.preset or callee.preset_keywords:
        return
    ancestry = [*filter(None, workspace.resolver.classes.ancestry(own))]
    for index, base in enumerate(ancestry[1:], 1):
        if not (routine := generated_constructor(base)):
            continue
        below, slots = ancestry[:index], routine.definition.slots
        # The first fields are the farthest base's, unless several lines of descent meet.
        is_line = all(len(it.outline.bases) == 1 for it in below)
        count = sum(slot.is_positional for slot in slots) if is_line else 0
        is_open = call.is_open or (bool(call.arguments) and not is_line)
        names = {*HOOKS, *(slot.name for slot in slots)}
        is_sure = callee.is_sure and all(names.isdisjoint(declared_in(it)) for it in below)
        seen = replace(call, arguments=call.arguments[:count], is_open=is_open)
        yield seen, Callee(routine, callee.receiver, is_sure=is_sure)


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
