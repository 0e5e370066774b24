"""A call to explore, and the calls in a function's examples that such calls start from."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from slice_engine.contract.evaluate import Arguments, literal_arguments
from slice_engine.syntax.nodes import (
    UNKNOWN,
    bound_names,
    first_name,
    last_name,
    literal_value,
    names_in,
    try_parse,
    walk_scope,
)
from slice_engine.syntax.signature import Passing
from slice_engine.witnesses.calls import argument_list, value_code, without_defaults
from slice_engine.witnesses.inputs import Inputs


@dataclass(frozen=True, eq=False)
class Start:
    """What a family of calls has in common: an example's call, or the bare function."""

    inputs: Inputs
    callee: str
    values: Arguments
    """The arguments that are literals, with the defaults."""
    objects: Mapping[str, str] = field(default_factory=dict)
    """The other arguments, as the example writes them."""
    setup: tuple[str, ...] = ()
    """The statements that make those objects."""


class Call:
    def __init__(self, start: Start, arguments: Arguments) -> None:
        self.start, self.arguments = start, arguments
        self.changed = [
            name
            for name, value in arguments.items()
            if repr(value) != repr(start.values.get(name, UNKNOWN))
        ]
        """The arguments that neither an example nor a default vouches for."""

    def having(self, changes: Arguments) -> "Call":
        return Call(self.start, {**self.arguments, **changes})

    @property
    def code(self) -> str:
        return self.source[-1]

    @property
    def setup(self) -> tuple[str, ...]:
        return self.source[:-1]

    @cached_property
    def source(self) -> tuple[str, ...]:
        """The statements that the call needs, and then the call."""
        inputs, modules = self.start.inputs, set()
        signature = inputs.function.signature

        def refer(module: str, name: str) -> str:
            modules.add(module)
            return name if module == inputs.home else f"{module}.{name}"

        passed = without_defaults(signature, self.arguments)
        codes = {name: value_code(self.arguments[name]) for name in passed}
        codes |= inputs.codes({name: self.arguments[name] for name in self.changed}, refer)
        arguments = argument_list(signature, {**self.start.objects, **codes})
        imports = [f"import {module}" for module in sorted(modules - {inputs.home})]
        return *self.start.setup, *imports, f"{self.start.callee}({arguments})"


def bare_start(inputs: Inputs, callee: str, setup: tuple[str, ...] = ()) -> Start:
    empty: dict[Passing, object] = {Passing.VARIADIC: (), Passing.KEYWORDS: {}}
    values = {
        p.name: empty.get(p.passing, p.default_value) for p in inputs.spec.signature.parameters
    }
    return Start(
        inputs, callee, {name: x for name, x in values.items() if x is not UNKNOWN}, setup=setup
    )


def starts_in_examples(inputs: Inputs) -> Iterator[Start]:
    """Yield each call that an example shows to work."""
    earlier: list[ast.stmt] = []
    for example in inputs.spec.examples:
        tree = None if example.expects_exception else try_parse(example.snippet.source)
        for statement in tree.body if tree else ():
            is_simple = isinstance(statement, ast.Expr | ast.Assign | ast.Assert)
            for node in walk_scope(statement) if is_simple else ():
                if isinstance(node, ast.Call) and (start := _start(node, inputs, earlier)):
                    yield start
            earlier.append(statement)


def _start(call: ast.Call, inputs: Inputs, earlier: list[ast.stmt]) -> Start | None:
    function, signature = inputs.function, inputs.function.signature
    if last_name(call.func) != signature.called_as or (bound := signature.bind(call)) is None:
        return None
    bound = {name: _inlined(node, earlier) for name, node in bound.items()}
    values = literal_arguments(bound)
    defaults = {parameter.name: parameter.default for parameter in signature.parameters}
    objects = {
        name: node
        for name, node in bound.items()
        if name not in values and ast.unparse(node) != defaults[name]
    }
    setup = _making(names_in(call.func, *objects.values()), earlier, signature.called_as)
    # An example may call `nx.path_graph`, and leave the import to the project's test set-up.
    is_bound = first_name(call) in {*inputs.module.bindings, *bound_names(*setup)}
    callee = ast.unparse(call.func) if is_bound or function.scopes else function.name
    codes = {name: ast.unparse(node) for name, node in objects.items()}
    return Start(inputs, callee, values, codes, tuple(map(ast.unparse, setup)))


def _inlined(node: ast.expr, earlier: list[ast.stmt]) -> ast.expr:
    """Replace a variable by the literal that it was last given."""
    if isinstance(node, ast.Name):
        match [statement for statement in earlier if node.id in names_in(statement)][-1:]:
            case [ast.Assign(targets=[ast.Name(id=node.id)], value=value)]:
                return node if literal_value(value) is UNKNOWN else value
    return node


def _making(names: set[str], earlier: list[ast.stmt], callee: str) -> list[ast.stmt]:
    """Return the statements that bind those names, or may change what they stand for."""
    needed: list[ast.stmt] = []
    variables = bound_names(*(node for node in earlier if isinstance(node, ast.Assign)))
    for statement in reversed(earlier):
        bound = bound_names(statement)
        is_use = callee in map(last_name, walk_scope(statement))
        may_change = not (bound or is_use) and names_in(statement) & names & variables
        if bound & (names | {"*"}) or may_change:
            needed.insert(0, statement)
            read = statement.value if isinstance(statement, ast.Assign) else statement
            names = (names - bound) | names_in(read)
    return needed
