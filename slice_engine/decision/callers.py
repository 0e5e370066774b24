"""Search a project for the code that uses a routine."""

from slice_engine.syntax.function import BUILDERS
from slice_engine.workspace.file import Part, Routine
from slice_engine.workspace.workspace import Workspace


def parts_using(workspace: Workspace, routine: Routine) -> list[Part]:
    """Return the blocks of the project that name a routine, an alias of it, or its class."""
    function, file = routine.function, routine.file
    is_by_class = function.is_method and function.name in (*BUILDERS, "__call__")
    names = workspace.names_for(function.scopes[-1].name if is_by_class else function.name, file)
    parts = [part for name in names for part in workspace.mentioning(name, file)]
    if function.name == "__call__":  # An instance may go by any name that those blocks give it.
        given = {name for part in parts for name in part.names}.difference(names)
        parts += (part for name in sorted(given) for part in workspace.mentioning(name, file))
    return list(dict.fromkeys(parts))
