"""A call to make, and the ways of reaching a function that its examples show."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from slice_engine.contract.evaluate import Arguments, literal_arguments
from slice_engine.readers.docstring.examples import Example
from slice_engine.syntax.nodes import (
    UNKNOWN,
    bound_names,
    last_name,
    literal_value,
    names_in,
    try_parse,
    walk_scope,
)
from slice_engine.syntax.signature import Passing, Signature
from slice_engine.witnesses.calls import argument_list, without_defaults
from slice_engine.witnesses.forms import Form


@dataclass(frozen=True, eq=False)
class Start:
    """What a family of calls has in common: an example's call, or the bare function."""

    callee: str
    signature: Signature
    values: Arguments
    """The arguments that are literals, with the defaults."""
    objects: Mapping[str, str] = field(default_factory=dict)
    """The other arguments, as the example writes them."""
    setup: tuple[str, ...] = ()
    """The statements that make those objects."""
    forms: Mapping[str, Form] = field(default_factory=dict)
    """How to spell a value as the date, array or record that it stands for."""
    home: str = ""
    """The function's module, whose names need no import."""


@dataclass(frozen=True, eq=False)
class Call:
    start: Start
    arguments: Arguments

    @property
    def code(self) -> str:
        return self._spelled[0]

    @property
    def setup(self) -> tuple[str, ...]:
        return (*self.start.setup, *self._spelled[1])

    @property
    def prelude(self) -> str:
        return "\n".join(self.setup)

    @cached_property
    def _spelled(self) -> tuple[str, list[str]]:
        """The call, and the imports that it needs."""
        start, modules = self.start, set()

        def refer(module: str, name: str) -> str:
            modules.add(module)
            return name if module == start.home else f"{module}.{name}"

        codes = dict(start.objects)
        for name in without_defaults(start.signature, self.arguments):
            form = start.forms.get(name, Form()) if name in self.changed else Form()
            codes[name] = form.code(self.arguments[name], refer)
        for parameter in start.signature.parameters:
            if parameter.passing is Passing.VARIADIC and codes.get(parameter.name) == "()":
                del codes[parameter.name]
        imports = [f"import {module}" for module in sorted(modules - {start.home})]
        return f"{start.callee}({argument_list(start.signature, codes)})", imports

    @cached_property
    def changed(self) -> list[str]:
        """The arguments that neither an example nor a default vouches for."""
        given = self.start.values
        return [
            n for n, value in self.arguments.items() if repr(value) != repr(given.get(n, UNKNOWN))
        ]

    def having(self, **changes: object) -> "Call":
        return Call(self.start, {**self.arguments, **changes})


def defaults_of(signature: Signature) -> dict[str, object]:
    empty: dict[Passing, object] = {Passing.VARIADIC: (), Passing.KEYWORDS: {}}
    values = {it.name: empty.get(it.passing, it.default_value) for it in signature.parameters}
    return {name: value for name, value in values.items() if value is not UNKNOWN}


def starts_in(examples: tuple[Example, ...], signature: Signature) -> Iterator[Start]:
    """Yield each call that an example shows to work."""
    earlier: list[ast.stmt] = []
    for example in examples:
        tree = try_parse(example.snippet.source)
        if not tree or example.expects_exception:
            continue
        for statement in tree.body:
            if isinstance(statement, ast.Expr | ast.Assign | ast.Assert):
                for node in walk_scope(statement):
                    if isinstance(node, ast.Call) and last_name(node.func) == signature.called_as:
                        yield from _start(node, signature, earlier)
            earlier.append(statement)


def _start(call: ast.Call, signature: Signature, earlier: list[ast.stmt]) -> Iterator[Start]:
    if (bound := signature.bind(call)) is None:
        return
    bound = {name: _inlined(node, earlier) for name, node in bound.items()}
    values = literal_arguments(bound)
    defaults = {it.name: it.default for it in signature.parameters}
    objects = {
        name: node
        for name, node in bound.items()
        if name not in values and ast.unparse(node) != defaults[name]
    }
    yield Start(
        ast.unparse(call.func),
        signature,
        values,
        {name: ast.unparse(node) for name, node in objects.items()},
        tuple(
            map(ast.unparse, _making(names_in(call.func, *objects.values()), earlier, signature))
        ),
    )


def _inlined(node: ast.expr, earlier: list[ast.stmt]) -> ast.expr:
    """Replace a variable by the literal that it was last given."""
    if isinstance(node, ast.Name):
        match [it for it in earlier if node.id in names_in(it)][-1:]:
            case [ast.Assign(targets=[ast.Name(id=node.id)], value=value)]:
                return node if literal_value(value) is UNKNOWN else value
    return node


def _making(names: set[str], earlier: list[ast.stmt], signature: Signature) -> list[ast.stmt]:
    """Return the statements that bind those names, or may change what they stand for."""
    needed: list[ast.stmt] = []
    variables = bound_names(*(it for it in earlier if isinstance(it, ast.Assign)))
    for statement in reversed(earlier):
        bound = bound_names(statement)
        is_use = any(last_name(it) == signature.called_as for it in walk_scope(statement))
        may_change = not (bound or is_use) and names_in(statement) & names & variables
        if bound & (names | {"*"}) or may_change:
            needed.insert(0, statement)
            names = (names - bound) | names_in(*_read_parts(statement))
    return needed


def _read_parts(statement: ast.stmt) -> list[ast.AST]:
    return [statement.value] if isinstance(statement, ast.Assign) else [statement]
