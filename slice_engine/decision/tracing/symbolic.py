"""The interpreter on symbols: other packages stay closed, and common calls keep their meaning."""

import ast

from slice_engine.decision.tracing.lifting import QUALITIES, RESPELLINGS
from slice_engine.interpreter.interpreter import Interpreter
from slice_engine.interpreter.machine import Frame
from slice_engine.interpreter.values import (
    Abstract,
    Arguments,
    Builtin,
    Class,
    Closure,
    External,
    SourceNode,
    Unknown,
    Value,
    operator_of,
    symbols_in,
)
from slice_engine.syntax.nodes import dotted_name
from slice_engine.workspace.file import File
from slice_engine.workspace.workspace import Workspace

NUMERICAL = frozenset("math cmath numpy torch jax cupy tensorflow".split())
"""Packages that calculate with any number they are given, and so check no bound."""


_FUNCTIONS = {
    **{name: name for name in "isfinite isnan isinf any all abs min max ndim shape".split()},
    **dict.fromkeys("asarray asanyarray ascontiguousarray array as_tensor".split(), "array"),
    **dict.fromkeys("isscalar issubdtype is_tensor iterable".split(), "hasattr"),
    "maximum": "max", "minimum": "min", "clip": "clip", "clamp": "clip",
}  # fmt: skip
"""What the functions of those packages mean to a test."""


METHODS = {
    **{name: name for name in "any all min max keys values items startswith endswith".split()},
    **{name: name for name in (*QUALITIES, *RESPELLINGS, "get", "replace", "split")},
    "dim": "ndim", "clip": "clip", "clamp": "clip",
}  # fmt: skip


class SymbolicMachine(Interpreter):
    """Knows other packages by name alone, and keeps how each global was spelled."""

    is_symbolic = True

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.spellings: dict[int, tuple[Value, str]] = {}

    def is_opaque(self, file: File, module: str) -> bool:
        return self.workspace.is_foreign(file, module)

    def follows(self, callee: Closure | Class, arguments: Arguments) -> bool:
        return False

    def note_spelling(self, node: ast.Name | ast.Attribute, value: Value) -> None:
        if isinstance(value, Abstract | type) and not symbols_in(value):
            name = dotted_name(node)
            if isinstance(node, ast.Name) or ast.unparse(node) == name:
                self.spellings[id(value)] = value, name

    def call_at(
        self, place: SourceNode, frame: Frame, callee: Value, arguments: Arguments
    ) -> Value:
        """Give the result of a call that a test may hold, such as `x.any()`, its meaning."""
        result = super().call_at(place, frame, callee, arguments)
        if type(result) is not Unknown or result.operator not in ("", "call"):
            return result
        package, _, name = qualified_name(callee).partition(".")
        given, meaning = arguments.positional, None
        if package in NUMERICAL:
            meaning = _FUNCTIONS.get(name.rpartition(".")[2])
        elif operator_of(callee) == "Attribute":
            given, meaning = (callee.operands[0], *given), METHODS.get(callee.operands[1])
        if meaning and (not arguments.keywords or meaning == "clip"):
            return Unknown(meaning, given)
        return result if result.operator else Unknown("call", arguments.values, result.type)


def qualified_name(callee: Value) -> str:
    """Return the name of something that is built in or was not opened, and else nothing."""
    if type(callee) in (Builtin, External):
        return str(callee.name)
    if isinstance(callee, type):
        return f"{callee.__module__}.{callee.__name__}"
    return str(callee.operands[0]) if operator_of(callee) == "import" else ""
