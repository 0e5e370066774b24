"""One function of a module, and where its parts stand in the text."""

import ast
import re
from dataclasses import dataclass
from functools import cached_property

from slice_engine.syntax.blocks import Block, Scope
from slice_engine.syntax.nodes import (
    DefinitionNode,
    FunctionNode,
    docstring_node,
    is_placeholder,
    last_name,
    statements_of,
)
from slice_engine.syntax.signature import Passing, Signature, attributes_of, parameters_of
from slice_engine.syntax.text import Span

_KEYWORD = re.compile(r"(?:async[\s\\]+)?def[\s\\]+")


@dataclass(frozen=True, eq=False)
class Function:
    block: Block
    node: FunctionNode
    parents: tuple[DefinitionNode, ...]
    """The definitions around it within its block, outermost first."""

    @property
    def name(self) -> str:
        return self.node.name

    @cached_property
    def scopes(self) -> tuple[Scope, ...]:
        inner = (Scope(node.name, isinstance(node, ast.ClassDef)) for node in self.parents)
        return (*self.block.scopes, *inner)

    @cached_property
    def qualified_name(self) -> str:
        return ".".join([*(scope.name for scope in self.scopes), self.name])

    @property
    def is_method(self) -> bool:
        return bool(self.scopes) and self.scopes[-1].is_class

    @property
    def decorators(self) -> set[str]:
        return {last_name(decorator) for decorator in self.node.decorator_list}

    @cached_property
    def span(self) -> Span:
        """Its whole lines, from the first decorator to the last statement."""
        return self.block.code.whole_lines(self.node).shifted(self.block.origin)

    @property
    def text(self) -> str:
        return self.span.shifted(-self.block.origin).of(self.block.code.text)

    @property
    def name_span(self) -> Span:
        code = self.block.code
        start = code.span(self.node).start
        keyword = _KEYWORD.match(code.text, start)
        return Span(0, len(self.name)).shifted(
            self.block.origin + (keyword.end() if keyword else start)
        )

    @property
    def docstring(self) -> str:
        node = docstring_node(self.node)
        return self.block.code.docstring(node).text if node else ""

    @property
    def docstring_span(self) -> Span:
        return self.span_of(self.node.body[0])

    @cached_property
    def signature(self) -> Signature:
        parameters = parameters_of(self.node)
        owner = self.scopes[-1].name if self.is_method else None
        takes_receiver = self.is_method and "staticmethod" not in self.decorators
        if not (takes_receiver and parameters and parameters[0].passing is Passing.POSITIONAL):
            return Signature(self.name, parameters, owner=owner)
        is_built = not self.name.startswith("__") and parameters[0].name == "self"
        attributes = attributes_of(self._class) if self._class and is_built else frozenset()
        return Signature(self.name, parameters[1:], parameters[0].name, attributes, owner)

    @property
    def is_stub(self) -> bool:
        return self.block.is_intact and all(map(is_placeholder, statements_of(self.node)))

    @property
    def is_declaration(self) -> bool:
        """Whether it only declares an interface: an overload, or an abstract or protocol method."""
        bases = self._class.bases if self._class else []
        return any(last_name(base) == "Protocol" for base in bases) or any(
            name == "overload" or name.startswith("abstract") for name in self.decorators
        )

    @property
    def _class(self) -> ast.ClassDef | None:
        parent = self.parents[-1] if self.parents else None
        return parent if isinstance(parent, ast.ClassDef) else None

    def span_of(self, node: ast.stmt | ast.expr | ast.arg) -> Span:
        return self.block.code.span(node).shifted(self.block.origin)

    def locate(self, span: Span) -> Span:
        """Return where a part of the docstring's text stands in the module."""
        node = docstring_node(self.node)
        assert node, "only a documented function has docstring spans"
        return self.block.code.docstring(node).locate(span).shifted(self.span_of(node).start)
