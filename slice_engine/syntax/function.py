"""One function of a module, and where its parts stand in the text."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from slice_engine.syntax.blocks import Block, EnclosingScope
from slice_engine.syntax.docstring import DOCSTRING_BREAK
from slice_engine.syntax.nodes import (
    DefinitionNode,
    FunctionNode,
    docstring_node,
    docstring_of,
    dotted_name,
    is_placeholder,
    last_name,
    literal_value,
    methods_of,
    names_in,
    per_node,
    statements_of,
    walk_scope,
)
from slice_engine.syntax.signature import (
    DocstringOwner,
    Passing,
    Signature,
    attributes_of,
    parameters_of,
    with_uses,
)
from slice_engine.syntax.text import Span

BUILDERS = ("__init__", "__new__")
OPTION_DECORATORS = frozenset({"option", "argument"})
"""Those of click."""

_KEYWORD = re.compile(r"(?:async[\s\\]+)?(?:def|class)[\s\\]+")


@dataclass(frozen=True, eq=False)
class Function:
    block: Block
    node: FunctionNode
    parents: tuple[DefinitionNode, ...]
    """The definitions around it within its block, outermost first."""
    origins: Mapping[str, str]
    """The full name behind each name that its module imports."""

    @property
    def name(self) -> str:
        return self.node.name

    @cached_property
    def scopes(self) -> tuple[EnclosingScope, ...]:
        inner = (EnclosingScope(node.name, isinstance(node, ast.ClassDef)) for node in self.parents)
        return (*self.block.scopes, *inner)

    @cached_property
    def qualified_name(self) -> str:
        return ".".join([*(scope.name for scope in self.scopes), self.name])

    @property
    def is_method(self) -> bool:
        return bool(self.scopes) and self.scopes[-1].is_class

    @property
    def is_public(self) -> bool:
        """Whether code outside its module is meant to call it."""
        names = self.qualified_name.split(".")
        is_hidden = any(name.startswith("_") and not name.endswith("__") for name in names)
        return not is_hidden and all(scope.is_class for scope in self.scopes)

    @property
    def decorators(self) -> set[str]:
        return {last_name(decorator) for decorator in self.node.decorator_list}

    @property
    def definition(self) -> DefinitionNode:
        """Its statement in the text: for a generated constructor, the class."""
        return self.node

    @property
    def class_node(self) -> ast.ClassDef | None:
        parent = self.parents[-1] if self.parents else None
        return parent if isinstance(parent, ast.ClassDef) else None

    @cached_property
    def span(self) -> Span:
        """Its whole lines, from the first decorator to the last statement."""
        return self.block.code.whole_lines(self.definition).shifted(self.block.origin)

    @property
    def text(self) -> str:
        return self.span.shifted(-self.block.origin).of(self.block.code.text)

    @property
    def name_span(self) -> Span:
        return name_span(self.block, self.definition)

    @property
    def header_spans(self) -> list[Span]:
        """Its decorators and header, and those of the class or getter that documents it."""
        code = self.block.code
        headers = (
            Span(code.whole_lines(node).start, code.span(node.body[0]).start)
            for node in dict.fromkeys([self.definition, *self.docstring_owners])
        )
        return [header.stripped(code.text).shifted(self.block.origin) for header in headers]

    @cached_property
    def docstring_owners(self) -> tuple[DefinitionNode, ...]:
        """The definitions whose docstrings apply to it: its class or its getter, and itself."""
        owners = (self._other_owner(), self.node) if self.parents else (self.node,)
        return tuple(owner for owner in owners if owner and docstring_node(owner))

    @property
    def docstring(self) -> str:
        return DOCSTRING_BREAK.join(map(docstring_of, self.docstring_owners))

    @property
    def own_docstring(self) -> str:
        return docstring_of(self.node)

    @property
    def docstring_span(self) -> Span:
        """Where its first docstring stands, or else the first statement of its body."""
        return self.span_of((*self.docstring_owners, self.definition)[0].body[0])

    @property
    def docstring_spans(self) -> list[Span]:
        return [self.span_of(owner.body[0]) for owner in self.docstring_owners]

    @cached_property
    def signature(self) -> Signature:
        parameters = parameters_of(self.node)
        owner = self.scopes[-1].name if self.is_method else None
        takes_receiver = self.is_method and "staticmethod" not in self.decorators
        if not (takes_receiver and parameters and parameters[0].passing is Passing.POSITIONAL):
            return Signature(self.name, parameters, owner=owner, source=self._source)
        receiver, is_setter = parameters[0].name, "setter" in self.decorators
        is_built = not self.name.startswith("__") and receiver == "self"
        attributes = attributes_of(self.class_node) if self.class_node and is_built else frozenset()
        return Signature(
            self.name, parameters[1:], receiver, attributes, owner, self._source, is_setter
        )

    @cached_property
    def signature_with_uses(self) -> Signature:
        """The signature, with what the body does with each argument. This walks the body."""
        spelled = {name: name for name in self.signature.names}
        return with_uses(self.signature, [self.node], spelled, self.origins)

    @property
    def is_stub(self) -> bool:
        return self.block.is_intact and all(map(is_placeholder, statements_of(self.node)))

    @property
    def is_declaration(self) -> bool:
        """Whether it only declares an interface: an overload, or an abstract or protocol method."""
        bases = self.class_node.bases if self.class_node else []
        return any(last_name(base) == "Protocol" for base in bases) or any(
            name == "overload" or name.startswith("abstract") for name in self.decorators
        )

    @property
    def has_body(self) -> bool:
        return not (self.is_stub or self.is_declaration)

    @property
    def is_question(self) -> bool:
        """Whether it returns a bool, going by its annotation or its `return` statements."""
        results = [
            node.value for node in walk_scope(*self.node.body) if isinstance(node, ast.Return)
        ]
        is_tested = bool(results) and all(
            isinstance(result, ast.Compare | ast.BoolOp)
            or type(literal_value(result)) is bool
            or last_name(result) in ("all", "any", "bool")
            for result in results
        )
        return is_tested or last_name(self.node.returns) == "bool"

    def uses(self, parameter: str) -> bool:
        return not {parameter, "locals"}.isdisjoint(names_in(*self.node.body))

    def span_of(self, node: ast.stmt | ast.expr | ast.arg) -> Span:
        return self.block.code.span(node).shifted(self.block.origin)

    def locate(self, span: Span) -> Span:
        """Return where a part of the docstring's text stands in the module."""
        for owner in self.docstring_owners:
            node, length = docstring_node(owner), len(docstring_of(owner))
            if node and span.start < length:
                return self._locate_in(
                    node, Span(max(span.start, 0), max(min(span.end, length), 1))
                )
            span = span.shifted(-length - len(DOCSTRING_BREAK))
        return self.docstring_span

    def _locate_in(self, literal: ast.Constant, span: Span) -> Span:
        return self.block.code.docstring(literal).locate(span).shifted(self.span_of(literal).start)

    @property
    def _source(self) -> DocstringOwner:
        first = self.docstring_owners[0] if self.docstring_owners else self.node
        if first is self.node:
            return DocstringOwner.OWN
        return DocstringOwner.CLASS if isinstance(first, ast.ClassDef) else DocstringOwner.GETTER

    def _other_owner(self) -> DefinitionNode | None:
        """Return a constructor's class, or a setter's getter."""
        owner = self.class_node
        if not owner or not (self.node.decorator_list or self.name in BUILDERS):
            return None
        if self.name in BUILDERS:
            methods = methods_of(owner)
            return owner if self.node is methods.get("__init__", methods.get("__new__")) else None
        if f"{self.name}.setter" in map(dotted_name, self.node.decorator_list):
            return _getters_of(owner).get(self.name)
        return None


def name_span(block: Block, definition: DefinitionNode) -> Span:
    start = block.code.span(definition).start
    keyword = _KEYWORD.match(block.code.text, start)
    return Span(0, len(definition.name)).shifted(
        block.origin + (keyword.end() if keyword else start)
    )


@per_node
def _getters_of(owner: ast.ClassDef) -> dict[str, FunctionNode]:
    return {
        node.name: node
        for node in owner.body
        if isinstance(node, FunctionNode)
        and any(name.lower().endswith("property") for name in map(last_name, node.decorator_list))
    }
