"""Find out whether the program reads a docstring, so that new text could change what it does."""

import ast
import re

from slice_engine.interpreter import values
from slice_engine.interpreter.calls import definition_of
from slice_engine.interpreter.lookup import value_of
from slice_engine.syntax.function import Function
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace

# The owner is empty where it is no plain name, as in `getattr(self, name).__doc__`.
_READ = re.compile(
    r"(?P<owner>\w*)\.__doc__\b(?! *=[^=])"
    r"|(?:getdoc|getattr)\( *[\w.]*?(?P<argument>\w+) *(?:\)|, *['\"]__doc__)"
)
_COPY = re.compile(r"(?m)\.__doc__ *= *[\w.]+\.__doc__ *$")
_DEFINED = re.compile(r"\b(?:def|class) +(\w+)")
# ply reads its grammar from docstrings.
_IMPORTS_PLY = re.compile(r"(?m)^\s*(?:from|import) ply\b")


def is_docstring_used(workspace: Workspace, routine: Routine, function: Function) -> bool:
    for name in {owner.name for owner in function.docstring_owners}:
        others = (part.file for part in workspace.mentioning(name, routine.file))
        for file in {routine.file, *others}:
            if not (read := _owners_read(file.text)):
                continue
            # A variable may hold it, as in `for f in (parse, render): f.__doc__ %= names`.
            is_value = re.search(rf"[(\[,=:] *(?:\w+\.)*{re.escape(name)} *[,)\]}}\r\n]", file.text)
            variables = read.difference(_DEFINED.findall(file.text))
            is_member = function.is_method and file is routine.file and read & {"", "self", "cls"}
            if name in read or is_member or (is_value and variables):
                return True
    decorators = (getattr(node, "func", node) for node in function.node.decorator_list)
    sources = (definition_of(value_of(workspace, routine.part, node)) for node in decorators)
    is_read_by_decorator = any(
        _owners_read(ast.unparse(source.node))
        for source in sources
        if type(source) is values.Closure
    )
    return is_read_by_decorator or bool(_IMPORTS_PLY.search(routine.file.text))


def _owners_read(code: str) -> set[str]:
    """Return the last name of each thing whose docstring the code reads, other than to copy it."""
    if "__doc__" not in code and "getdoc" not in code:
        return set()
    return {
        found["owner"] or found["argument"] or "" for found in _READ.finditer(_COPY.sub("", code))
    }
