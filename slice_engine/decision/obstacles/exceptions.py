"""Whether a guard can raise the exception that a docstring names."""

import ast
import builtins
import re

from slice_engine.interpreter.interpreter import Interpreter
from slice_engine.interpreter.lookup import routine_called, value_of
from slice_engine.syntax.nodes import bound_names, last_name
from slice_engine.syntax.signature import Passing, Signature
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace

_MESSAGE = re.compile(r"m(?:essa|s)g|text|reason|detail|descr|why|^err|^s$|^value$")


def why_not_raisable(workspace: Workspace, routine: Routine, name: str) -> str | None:
    """Say why `raise name("message")` would not work in a routine."""
    file = routine.file
    spelling = name if file.binding(name.partition(".")[0]) else name.rpartition(".")[2]
    head = spelling.partition(".")[0]
    if statements := [node for part in file.binding(head) for node in part.bindings.get(head, ())]:
        if all(_is_for_type_checkers(statement, head) for statement in statements):
            return f"the documented {name} is imported only for type checkers"
        builder = routine_called(
            Interpreter(workspace), value_of(workspace, routine.part, spelling)
        )
        is_plain = not builder or _takes_a_message(builder.function.signature)
    elif isinstance(builtin := getattr(builtins, head, None), type) and issubclass(
        builtin, Exception
    ):
        is_plain = not re.fullmatch(r"Unicode\w+Error|\w*Group", head)
    else:
        return f"the documented {name} is not defined or imported in this module"
    return None if is_plain else f"the documented {name} cannot be made from a message alone"


def _is_for_type_checkers(statement: ast.stmt, name: str) -> bool:
    match statement:
        case ast.If(test, _, otherwise) if last_name(test) == "TYPE_CHECKING":
            return name not in bound_names(*otherwise)
    return False


def _takes_a_message(signature: Signature) -> bool:
    if not signature.parameters:
        return False
    first, *others = signature.parameters
    named = (Passing.POSITIONAL, Passing.KEYWORD_ONLY)
    if any(other.passing in named and not other.default for other in others):
        return False
    is_for_message = first.passing is Passing.POSITIONAL and _MESSAGE.search(first.name)
    return bool(is_for_message) or first.passing is Passing.VARIADIC
