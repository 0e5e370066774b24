"""A function's parameters, and how a call binds to them."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from slice_engine.syntax.binding import ParameterList, match_arguments
from slice_engine.syntax.nodes import (
    UNKNOWN,
    FunctionNode,
    code_of,
    defaults_of,
    dotted_name,
    literal_of,
    parameter_nodes,
    parse_expression,
    per_node,
    walk,
)
from slice_engine.syntax.uses import EVERY_NAME, Use, uses_in


class Passing(Enum):
    POSITIONAL = auto()
    KEYWORD_ONLY = auto()
    VARIADIC = auto()
    KEYWORDS = auto()


class DocstringOwner(Enum):
    """Whose docstring comes first in a function's."""

    OWN = auto()
    CLASS = auto()
    """The class's, for a constructor that is written out. Its attributes are not arguments."""
    FIELDS = auto()
    """The class's, for a generated constructor. Its attributes are the arguments."""
    GETTER = auto()
    """The property's, for a setter. What it says of the property holds for the one argument."""


@dataclass(frozen=True)
class Parameter:
    name: str
    passing: Passing = Passing.POSITIONAL
    annotation: str | None = None
    default: str | None = None
    uses: frozenset[Use] = frozenset()
    """Filled in only by `Function.signature_with_uses`."""
    is_positional_only: bool = False
    aliases: tuple[str, ...] = ()
    is_converted: bool = False
    """Whether a field's argument may be replaced before it is stored."""

    @property
    def keyword(self) -> str:
        """The keyword that a call uses for it."""
        return self.aliases[0] if self.aliases else self.name

    @cached_property
    def default_value(self) -> object:
        return literal_of(self.default) if self.default else UNKNOWN


@dataclass(frozen=True)
class Signature:
    name: str
    parameters: tuple[Parameter, ...]
    """What a caller passes, so without `self` or `cls`."""
    receiver: str | None = None
    attributes: frozenset[str] = frozenset()
    """The receiver's attributes that exist when the body starts, as `self.name`."""
    owner: str | None = None
    source: DocstringOwner = DocstringOwner.OWN
    is_setter: bool = False
    is_partial: bool = False
    """Whether a base class may put fields of its own in front of these."""
    is_coercing: bool = False
    """Whether each argument is first converted to its annotated type, as pydantic does."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(parameter.name for parameter in self.parameters)

    @property
    def starred(self) -> set[str]:
        """The names of its `*args` and `**kwargs`."""
        kinds = (Passing.VARIADIC, Passing.KEYWORDS)
        return {parameter.name for parameter in self.parameters if parameter.passing in kinds}

    @property
    def called_as(self) -> str:
        return self.owner if self.owner and self.name in ("__init__", "__new__") else self.name

    @property
    def layout(self) -> ParameterList:
        names = {own.passing: own.name for own in self.parameters}
        named = (own for own in self.parameters if not own.is_positional_only)
        return ParameterList(
            [own.name for own in self.parameters if own.passing is Passing.POSITIONAL],
            {
                own.keyword: own.name
                for own in named
                if own.passing in (Passing.POSITIONAL, Passing.KEYWORD_ONLY)
            },
            {},
            names.get(Passing.VARIADIC),
            names.get(Passing.KEYWORDS),
        )

    def bind(self, call: ast.Call) -> dict[str, ast.expr] | None:
        """Match a call's arguments to the parameters, or return None if that cannot be done."""
        keywords = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
        is_open = any(self.is_partial or isinstance(node, ast.Starred) for node in call.args)
        layout = self.layout
        matched = match_arguments(layout, call.args, keywords)
        if is_open or len(keywords) < len(call.keywords) or not matched:
            return None
        bound, extras = matched
        if layout.variadic:
            bound[layout.variadic] = ast.Tuple(call.args[len(layout.positional) :], ast.Load())
        if layout.gathering:
            bound[layout.gathering] = ast.Dict([*map(ast.Constant, extras)], [*extras.values()])
        for parameter in self.parameters:
            if parameter.name not in bound:
                if not (default := parse_expression(parameter.default or "")):
                    return None
                bound[parameter.name] = default
        return bound


@per_node
def parameters_of(node: FunctionNode) -> tuple[Parameter, ...]:
    spec = node.args
    defaults = defaults_of(node)
    passing = {spec.vararg: Passing.VARIADIC, spec.kwarg: Passing.KEYWORDS}
    passing.update(dict.fromkeys(spec.kwonlyargs, Passing.KEYWORD_ONLY))
    return tuple(
        Parameter(
            argument.arg,
            passing.get(argument, Passing.POSITIONAL),
            code_of(argument.annotation) if argument.annotation else None,
            code_of(default) if (default := defaults.get(argument.arg)) else None,
            is_positional_only=argument in spec.posonlyargs,
        )
        for argument in parameter_nodes(node)
    )


def with_uses(
    signature: Signature,
    functions: Sequence[FunctionNode],
    spelled: Mapping[str, str],
    origins: Mapping[str, str],
) -> Signature:
    """Add what the bodies do with each parameter. `spelled` maps their spellings to its name."""
    uses: dict[str, set[Use]] = {name: set() for name in signature.names}
    found = [uses_in(function, origins) for function in functions]
    for spelling, name in spelled.items():
        for by_spelling in found:
            uses[name].update(by_spelling.get(spelling, ()), by_spelling.get(EVERY_NAME, ()))
    parameters = (replace(old, uses=frozenset(uses[old.name])) for old in signature.parameters)
    return replace(signature, parameters=tuple(parameters))


@per_node
def attributes_of(owner: ast.ClassDef) -> frozenset[str]:
    """Return the attributes that `__init__` sets on every instance."""
    return frozenset(
        dotted_name(target)
        for method in owner.body
        if isinstance(method, ast.FunctionDef) and method.name == "__init__"
        for statement in method.body
        if isinstance(statement, ast.Assign | ast.AnnAssign)
        for target in walk(statement)
        if isinstance(target, ast.Attribute) and isinstance(target.ctx, ast.Store)
    )
