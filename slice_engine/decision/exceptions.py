"""What is known of the exceptions that a docstring names and that a check raises."""

import builtins
import re

from slice_engine.syntax import terms as t
from slice_engine.syntax.terms import Term
from slice_engine.workspace.file import File
from slice_engine.workspace.meanings import Object
from slice_engine.workspace.workspace import Workspace

_DEEPEST_BASE = 8


def lineage(workspace: Workspace, file: File, term: Term | None, depth: int = 0) -> set[str] | None:
    """Return the names of an exception and of all its bases, or None if one cannot be read."""
    meaning = workspace.resolver.meaning(file, term)
    if isinstance(meaning, Object) and not meaning.is_instance and depth < _DEEPEST_BASE:
        names = {meaning.type.name}
        for base in meaning.type.outline.bases:
            if (more := lineage(workspace, meaning.type.file, base, depth + 1)) is None:
                return None
            names |= more
        return names
    is_builtin = isinstance(term, t.Global) and term.name not in file.summary.bindings
    kind = getattr(builtins, term.name, None) if isinstance(term, t.Global) and is_builtin else None
    return {it.__name__ for it in kind.__mro__} if isinstance(kind, type) else None


def why_not_raisable(workspace: Workspace, file: File, name: str) -> str | None:
    """Say why `raise name("message")` would not work in a file."""
    head, *attributes = name.split(".")
    bindings = file.summary.bindings
    if head not in bindings:
        head, attributes = name.rpartition(".")[2], []
    if head not in bindings:
        builtin = getattr(builtins, head, None)
        if not (isinstance(builtin, type) and issubclass(builtin, Exception)):
            return f"the documented {name} is not defined or imported in this module"
        is_plain = not re.fullmatch(r"Unicode\w+Error|\w*Group", head)
        return None if is_plain else f"the documented {name} cannot be made from a message alone"
    if head in file.summary.for_typing:
        return f"the documented {name} is imported only for type checkers"
    term: Term = t.Global(head)
    for attribute in attributes:
        term = t.Attribute(term, attribute)
    if callee := workspace.resolver.callee(file, term):
        definition = callee.routine.definition
        required = [it for it in definition.slots if it.is_required]
        positional = [it for it in definition.slots if it.is_positional]
        is_one = required in ([], positional[:1]) and (positional or definition.variadic)
        if not is_one or (positional and not _is_for_message(positional[0].name)):
            return f"the documented {name} cannot be made from a message alone"
    return None


def _is_for_message(parameter: str) -> bool:
    return bool(re.search(r"m(?:essa|s)g|text|reason|detail|descr|why|^err|^s$|^value$", parameter))
