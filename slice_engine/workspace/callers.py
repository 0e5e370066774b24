"""Search a project for what uses a definition: its calls and its overrides."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from slice_engine.flow.outline import Call
from slice_engine.syntax import terms as t
from slice_engine.workspace.file import File
from slice_engine.workspace.inherited_fields import inherited_calls
from slice_engine.workspace.meanings import Callee, Object, Type
from slice_engine.workspace.parts import Location, Part, Routine
from slice_engine.workspace.record import UNNAMED
from slice_engine.workspace.workspace import Workspace

_CALLED_BY_CLASS = ("__init__", "__new__", "__call__")
_MOST_NAMES = 200


class Site(NamedTuple):
    part: Part
    call: Call
    callee: Callee

    @property
    def location(self) -> Location:
        return Location(self.part, self.call.span)

    @property
    def caller(self) -> Routine | None:
        """The innermost routine whose body holds the call."""
        within = self.call.within
        return next(
            (it for it in self.part.routines if it.definition.qualified_name == within), None
        )


def calls_to(workspace: Workspace, routine: Routine) -> list[Site]:
    """Return the project's calls that reach a routine, and those that well may."""
    return workspace.memo.get(("calls to", routine), lambda: list(_sites(workspace, routine)))


def may_be_overridden(workspace: Workspace, caller: File, callee: Callee) -> bool:
    """Whether the receiver may be of a subclass in the project that has a method of its own."""
    receiver, name = callee.receiver, callee.routine.definition.name
    if not receiver or receiver.is_exact or receiver.is_super:
        return False
    owner_of = workspace.resolver.classes.owner_of
    return any(
        owner_of(name, Object(it, is_instance=True)) != owner_of(name, receiver)
        for it in subclasses_of(workspace, receiver.type, caller)
    )


def subclasses_of(workspace: Workspace, base: Type, near: File | None = None) -> Iterator[Type]:
    """Yield the classes that derive from one, in its own project or in that of another file."""
    names, files = _uses(workspace, near or base.file, base.name)
    for file in files:
        classes = file.summary.classes_mentioning(names)
        for name in sorted(it.qualified_name for it in classes):
            if base in workspace.resolver.classes.ancestry(Type(file, name))[1:]:
                yield Type(file, name)


def _sites(workspace: Workspace, routine: Routine) -> Iterator[Site]:
    definition = routine.definition
    owner = definition.owner.rpartition(".")[2]
    is_by_class = definition.has_receiver and definition.name in _CALLED_BY_CLASS
    names, files = _uses(
        workspace,
        routine.file,
        owner if is_by_class else definition.name,
        definition.name == UNNAMED,
    )
    if is_by_class:
        names = [*names, definition.name]
    for name in names:
        is_searched = name not in _CALLED_BY_CLASS
        for file in workspace.mentioning(name, routine.file) if is_searched else files:
            # Kept for each file, since a search in slices starts over many times.
            search = partial(_sites_in, workspace, routine, file, name)
            yield from workspace.memo.get(("calls in", routine, file, name), search)


def _sites_in(workspace: Workspace, routine: Routine, file: File, name: str) -> list[Site]:
    sites, owner = [], routine.definition.owner.rpartition(".")[2]
    for part, call in file.calls(name):
        callee = workspace.resolver.callee(file, call.callee)
        if callee and callee.routine is routine:
            sites.append(Site(part, call, callee))
        elif callee and routine.definition.is_generated:
            inherited = inherited_calls(workspace, call, callee)
            sites += (Site(part, *it) for it in inherited if it[1].routine is routine)
        elif not callee and _may_reach(workspace, file, call, routine) and owner in file.text:
            sites.append(Site(part, call, Callee(routine, is_sure=False)))
    return sites


def _may_reach(workspace: Workspace, file: File, call: Call, routine: Routine) -> bool:
    """A method of the same name, on an object that we know nothing of."""
    callee, definition = call.callee, routine.definition
    return (
        definition.has_receiver
        and not definition.name.startswith("__")
        and isinstance(callee, t.Setter if definition.is_setter else t.Attribute)
        and callee.name == definition.name
        and workspace.resolver.meaning(file, callee.owner) is None
    )


def _uses(
    workspace: Workspace, near: File, name: str, with_instances: bool = False
) -> tuple[list[str], list[File]]:
    """Return a name with its aliases and subclasses, and the files that mention any of them."""

    def find() -> tuple[list[str], list[File]]:
        names, files = [name], dict[File, None]()
        for it in names:  # It grows as it is read.
            for file in workspace.mentioning(it, near):
                files[file] = None
                aliases = file.aliases_of(it) if len(names) < _MOST_NAMES else ()
                found = {alias.name for alias in aliases if alias.is_same or with_instances}
                names += sorted(found.difference(names))
        return names, list(files)

    return workspace.memo.get(("uses", near, name, with_instances), find)
