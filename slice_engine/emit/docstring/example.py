"""Add a doctest to a function's docstring."""

from slice_engine.base.errors import SliceError
from slice_engine.emit.docstring.literal import edited
from slice_engine.emit.docstring.page import Page
from slice_engine.emit.docstring.style import HouseStyle, commonest, markups_in
from slice_engine.syntax.change import Change
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import docstring_of
from slice_engine.syntax.text import Edit, apply_edits, indent_of, newline_of


def with_example(
    module: Module, function: Function, source: str, output: str, house: HouseStyle
) -> Change:
    if not function.own_docstring.strip():
        raise SliceError("it has no docstring of its own to hold the example")
    span, text = function.docstring_spans[-1], docstring_of(function.docstring_owners[-1])
    margin = indent_of(module.lines.around(span.start).of(module.text))
    markup = commonest(markups_in(text)) or house.markup
    page = Page(text, function.signature, markup, house.width, margin, '"""')
    addition = page.with_doctest([f">>> {source}", *output.split("\n")])
    if not (literal := edited(span.of(module.text), addition, newline_of(function.text))):
        raise SliceError("its docstring cannot hold the example")
    edit = Edit(span.shifted(-function.span.start), literal)
    return Change.of(module, function, apply_edits(function.text, [edit]))
