"""Add a doctest to a function's docstring."""

from slice_engine.base.errors import SliceError
from slice_engine.emit.docstring.editor import DocstringEditor
from slice_engine.emit.docstring.style import ProjectStyle
from slice_engine.syntax.change import Change
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Edit, apply_edits


def with_example(
    module: Module, function: Function, source: str, output: str, style: ProjectStyle
) -> Change:
    if not function.own_docstring.strip():
        raise SliceError("it has no docstring of its own to hold the example")
    editor = DocstringEditor.of(module, function, len(function.docstring_spans) - 1, style)
    if not (changed := editor.edited(editor.with_doctest([f">>> {source}", *output.split("\n")]))):
        raise SliceError("its docstring cannot hold the example")
    edit = Edit(editor.span.shifted(-function.span.start), changed.literal)
    return Change.of(module, function, apply_edits(function.text, [edit]))
