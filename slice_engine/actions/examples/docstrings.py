"""Find the docstrings of a module that hold examples: its own, its classes' and its functions'."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from slice_engine.base.limits import LONGEST_DOCSTRING, LimitError, limit_docstring
from slice_engine.readers.docstring.document import DocstringDocument
from slice_engine.readers.docstring.examples import Example
from slice_engine.syntax.blocks import Block
from slice_engine.syntax.function import Function, name_span
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import docstring_node
from slice_engine.syntax.signature import Signature
from slice_engine.syntax.text import Span

OF_THE_MODULE = "__doc__"


@dataclass(frozen=True, eq=False)
class ExampleDocstring:
    """One docstring, with the examples that can be seen in its text."""

    name: str
    anchor: Span
    """Where its result is shown: the name of its definition, or else its opening quote."""
    function: Function | None
    """The function that it documents. For a class, that is the constructor."""
    _block: Block
    _node: ast.Constant

    @property
    def text(self) -> str:
        return str(self._node.value)

    @property
    def span(self) -> Span:
        return self._block.code.span(self._node).shifted(self._block.origin)

    @property
    def examples(self) -> tuple[Example, ...]:
        return self._reading[0]

    @property
    def refusal(self) -> str | None:
        """Why it is too large to read."""
        return self._reading[1]

    @property
    def count(self) -> int:
        """How many examples a report would show if all passed."""
        return sum(not example.is_setup for example in self.examples) or self.text.count(">>>")

    def locate(self, span: Span) -> Span:
        """Return where a part of its text stands in the module."""
        return self._block.code.docstring(self._node).locate(span).shifted(self.span.start)

    @cached_property
    def _reading(self) -> tuple[tuple[Example, ...], str | None]:
        name = self.name.rpartition(".")[2]
        signature = self.function.signature if self.function else Signature(name, ())
        try:
            limit_docstring(len(self.text), LONGEST_DOCSTRING, "characters")
            return DocstringDocument(self.text, signature).examples, None
        except LimitError as error:
            return (), str(error)


def example_docstrings(module: Module) -> list[ExampleDocstring]:
    return [docstring for docstring in _docstrings(module) if docstring.count or docstring.refusal]


def docstrings_of(function: Function, docstrings: list[ExampleDocstring]) -> list[ExampleDocstring]:
    """Return those that document a function. A getter's examples are not its setter's."""
    spans = function.docstring_spans
    return [
        docstring
        for docstring in docstrings
        if docstring.function is function and docstring.span in spans
    ]


def _docstrings(module: Module) -> Iterator[ExampleDocstring]:
    for block, statement in module.statements[:1]:
        if node := docstring_node(ast.Module([statement], [])):
            opening = Span(0, 1).shifted(block.code.span(node).start + block.origin)
            yield ExampleDocstring(OF_THE_MODULE, opening, None, block, node)
    for block, functions in module.functions_by_block.items():
        documented = {
            owner: function for function in functions[::-1] for owner in function.docstring_owners
        }
        for definition, parents in block.code.definitions:
            if node := docstring_node(definition):
                name = ".".join(scope.name for scope in (*block.scopes, *parents, definition))
                yield ExampleDocstring(
                    name, name_span(block, definition), documented.get(definition), block, node
                )
