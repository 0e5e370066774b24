"""Search a project for what uses a definition: its calls and its overrides."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from slice_engine.flow.outline import Call
from slice_engine.workspace.file import File
from slice_engine.workspace.meanings import Callee, Type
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
    """Return the project's calls that name a routine."""
    return workspace.memo.get(("calls to", routine), lambda: list(_sites(workspace, routine)))


def parts_using(workspace: Workspace, routine: Routine) -> Iterator[Part]:
    """Yield the blocks of the project that name a routine, an alias of it, or its class."""
    names, files = _names_for(workspace, routine)
    for file in files:
        workspace.memo.note(file, file)
        for part in file.parts:
            workspace.memo.note(part)
            if any(map(part.mentions, names)):
                yield part


def subclasses_of(workspace: Workspace, base: Type, near: File | None = None) -> Iterator[Type]:
    """Yield the classes that derive from one, in its own project or in that of another file."""
    names, files = _uses(workspace, near or base.file, base.name)
    for file in files:
        classes = file.summary.classes_mentioning(names)
        for name in sorted(it.qualified_name for it in classes):
            if base in workspace.resolver.classes.ancestry(Type(file, name))[1:]:
                yield Type(file, name)


def _names_for(workspace: Workspace, routine: Routine) -> tuple[list[str], list[File]]:
    definition = routine.definition
    is_by_class = definition.has_receiver and definition.name in _CALLED_BY_CLASS
    name = definition.owner.rpartition(".")[2] if is_by_class else definition.name
    return _uses(workspace, routine.file, name, with_instances=definition.name == UNNAMED)


def _sites(workspace: Workspace, routine: Routine) -> Iterator[Site]:
    names, files = _names_for(workspace, routine)
    for name in dict.fromkeys([*names, routine.definition.name]):
        is_searched = name not in _CALLED_BY_CLASS
        for file in workspace.mentioning(name, routine.file) if is_searched else files:
            # Kept for each file, since a search in slices starts over many times.
            search = partial(_sites_in, workspace, routine, file, name)
            yield from workspace.memo.get(("calls in", routine, file, name), search)


def _sites_in(workspace: Workspace, routine: Routine, file: File, name: str) -> list[Site]:
    calls = (
        (part, call, workspace.resolver.callee(file, call.callee))
        for part, call in file.calls(name)
    )
    return [
        Site(part, call, callee)
        for part, call, callee in calls
        if callee and callee.routine is routine
    ]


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
