"""Say which callable the text under the cursor means: by its definition, or by a use of it."""

import ast
import re
from typing import NamedTuple

from slice_engine.interpreter.interpreter import Interpreter
from slice_engine.interpreter.lookup import routine_called, routine_named_at, value_of
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import parameter_nodes, walk_scope
from slice_engine.syntax.text import Span
from slice_engine.workspace.file import File, Routine
from slice_engine.workspace.workspace import Workspace

_WORD = re.compile(r"\w+")


class HoverTarget(NamedTuple):
    routine: Routine
    span: Span
    """The text that means it."""
    parameter: str | None = None


def target_at(workspace: Workspace, file: File, offset: int) -> HoverTarget | None:
    module = file.module
    assert module, "only an open file has a cursor"
    words = (
        Span(*match.span()) for match in _WORD.finditer(module.text, *module.lines.around(offset))
    )
    word = next((span for span in words if span.touches(offset)), None)
    for function in filter(None, (module.function_at(offset), module.innermost(offset))):
        if any(span.touches(offset) for span in (*function.docstring_spans, function.name_span)):
            return HoverTarget(file.routine_of(function), word or Span(offset, offset))
        if word and _is_parameter(function, word, word.of(module.text)):
            return HoverTarget(file.routine_of(function), word, word.of(module.text))
    routine = _used(workspace, file, module, word) if word else None
    return HoverTarget(routine, word) if routine and word else None


def _is_parameter(function: Function, word: Span, name: str) -> bool:
    if name not in function.signature.names:
        return False
    nodes: list[ast.arg | ast.Name] = [*parameter_nodes(function.node)]
    nodes += (
        n for n in walk_scope(*function.node.body) if isinstance(n, ast.Name) and n.id == name
    )
    return any(function.span_of(node).start == word.start for node in nodes)


def _used(workspace: Workspace, file: File, module: Module, word: Span) -> Routine | None:
    block = module.block_at(word.start)
    if not (part := next((part for part in file.parts if part.block == block), None)):
        return None
    if _names_a_global(module, word):
        return routine_called(
            Interpreter(workspace), value_of(workspace, part, word.of(module.text))
        )
    return routine_named_at(workspace, part, word.end - part.origin)


def _names_a_global(module: Module, word: Span) -> bool:
    """Whether the word is what an import or a `class` binds."""
    block = module.block_at(word.start)
    assert block
    for statement in module.bindings.get(word.of(module.text), ()):
        if statement in block.code.statements:
            span = block.code.span(statement).shifted(block.origin)
            if isinstance(statement, ast.ClassDef):
                return module.lines.around(word.start).touches(span.start)
            if isinstance(statement, ast.ImportFrom) and span.overlaps(word):
                return True
    return False
