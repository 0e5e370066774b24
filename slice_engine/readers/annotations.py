"""Read the tests that annotations, field specifiers and contract decorators declare.

Each test is Python code, which the interpreter evaluates as if it opened the function's body.
"""

import ast
import builtins
import re
from collections.abc import Iterator, Set
from typing import NamedTuple

from slice_engine.readers.commands import read_options
from slice_engine.syntax.constructor import Constructor
from slice_engine.syntax.conversions import CONVERTING, EVERY_FIELD, unvalidated_fields
from slice_engine.syntax.function import OPTION_DECORATORS, Function
from slice_engine.syntax.nodes import (
    code_of,
    defaults_of,
    dotted_name,
    keyword_of,
    last_name,
    literal_value,
    parameter_nodes,
    parse_expression,
)
from slice_engine.syntax.signature import Signature
from slice_engine.syntax.type_hints import (
    alternatives,
    annotated_parts,
    is_generic,
    items_of,
    words_in,
)

VALIDATING = frozenset({"validate_call", "validate_arguments"})
_TYPE_CHECKING = frozenset({"beartype", "typechecked"})
"""These enforce a `Literal`, and pass over the constraints of other libraries."""
ENFORCING_DECORATORS = VALIDATING | _TYPE_CHECKING
CONTRACT_DECORATORS = frozenset({"require", "pre"})

_LIMITS = {
    "gt": "{} > {}", "ge": "{} >= {}", "lt": "{} < {}", "le": "{} <= {}",
    "multiple_of": "{} % {} == 0", "in_": "{} in {}", "instance_of": "isinstance({}, {})",
    **dict.fromkeys(["min_length", "min_items", "min_len"], "len({}) >= {}"),
    **dict.fromkeys(["max_length", "max_items", "max_len"], "len({}) <= {}"),
}  # fmt: skip
_FULL_NAMES = {"MinLen": "min_length", "MaxLen": "max_length", "MultipleOf": "multiple_of"}
_WITH_KEYWORDS = frozenset(
    "Field Interval Len Meta Query Path StringConstraints "
    "conint confloat condecimal constr conlist".split()
)
_SKIPPING = frozenset({"SkipValidation", "InstanceOf", "PlainValidator", "WrapValidator"})
"""pydantic may skip the limits that stand before one of these."""
_SIGNED_TYPES = {
    f"{sign}{number}": bound
    for sign, bound in (
        ("Positive", "gt"), ("Negative", "lt"), ("NonNegative", "ge"), ("NonPositive", "le"),
    )
    for number in ("Int", "Float")
}  # fmt: skip


class Declaration(NamedTuple):
    test: str
    """What a valid call makes true. It is empty where that could not be read."""
    node: ast.expr
    names: dict[str, str]
    """The parameter that each name in the test stands for."""
    is_enforced: bool = True
    """Whether a library checks it on each call. An annotation alone checks nothing."""
    message: ast.expr | None = None
    alias: "Alias | None" = None
    """In place of a test, a name that may be a type alias with tests of its own."""


class Alias(NamedTuple):
    name: ast.expr
    is_optional: bool
    replaced: Set[str]
    """The limits that the annotation sets again, in place of those of the alias."""


def read_declarations(function: Function) -> Iterator[Declaration]:
    spec, decorators = function.node.args, function.decorators
    arguments = [node for node in parameter_nodes(function.node) if node.annotation]
    is_validated = function.signature.is_coercing or bool(decorators & VALIDATING)
    # Typer takes a command's choices from its annotations, and click from its options.
    is_typer_command = "command" in decorators and decorators.isdisjoint(OPTION_DECORATORS)
    is_type_checked = is_typer_command or bool(decorators & _TYPE_CHECKING)
    specifiers = defaults_of(function.node) if decorators & VALIDATING else {}
    if isinstance(function, Constructor):
        skipped = unvalidated_fields(function.owner)
        arguments = [node for node in arguments if skipped.isdisjoint([node.arg, EVERY_FIELD])]
        for field in function.fields:
            if field.specifier and field.specifier is field.node.value:
                specifiers[field.parameter.name] = field.specifier
            if validator := keyword_of(field.specifier, "validator"):
                yield from _validator(validator, field.parameter.name)
    for argument in (node for node in arguments if node not in (spec.vararg, spec.kwarg)):
        name = argument.arg
        for found in read_annotation(argument.annotation, name, specifiers.get(name)):
            is_of_type = is_type_checked and not isinstance(found.node, ast.Call)
            yield found._replace(is_enforced=is_validated or is_of_type)
    for name, test, option in read_options(function):
        yield _optional(_declared(name, test, option))
    for decorator in function.node.decorator_list:
        if isinstance(decorator, ast.Call) and last_name(decorator) in CONTRACT_DECORATORS:
            yield _precondition(decorator, function.signature)


def read_annotation(
    node: ast.expr | None,
    name: str,
    specifier: ast.expr | None = None,
    replaced: Set[str] = frozenset(),
    is_optional: bool = False,
) -> Iterator[Declaration]:
    """`specifier` is a default such as `Field(gt=0)`. `replaced` names limits that are set later."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        quoted = parse_expression(node.value) if "[" in node.value else None
        for found in read_annotation(quoted, name, specifier, replaced, is_optional):
            yield found if found.node is specifier else found._replace(node=node)
        return
    extras: list[ast.expr] = []
    while parts := annotated_parts(node):
        node, extras = parts[0], parts[1:] + extras
    # pydantic applies these in order, and a later limit replaces an earlier one of its name.
    for extra in reversed([*filter(None, [specifier, node]), *extras]):
        if last_name(extra) in _SKIPPING:
            return
        limits = _limits_of(extra)
        in_force = [key for key in limits if key in _LIMITS and key not in replaced]
        if tests := [_limit(key, name, limits[key]) for key in in_force]:
            yield _optional(_declared(name, " and ".join(tests) if all(tests) else "", extra))
        replaced = {*replaced, *limits}
    if not node or isinstance(node, ast.Call) or _limits_of(node):
        return
    options = alternatives(node)
    types = [option for option in options if getattr(option, "value", "") is not None]
    is_optional = is_optional or len(types) < len(options)
    if types and all(is_generic(option, "Literal") for option in types):
        choices = ", ".join(code_of(choice) for option in types for choice in items_of(option))
        found = _declared(name, f"{name} in [{choices}]", node)
        yield _optional(found) if is_optional else found
    elif len(types) == 1 and types[0] is not node:
        yield from read_annotation(types[0], name, None, replaced, is_optional)
    elif isinstance(node, ast.Name | ast.Attribute) and not hasattr(builtins, dotted_name(node)):
        yield _declared(name, "", node)._replace(alias=Alias(node, is_optional, replaced))


def _limits_of(node: ast.expr) -> dict[str, ast.expr]:
    """Read `Gt(0)`, `Field(gt=0)` or `PositiveInt`."""
    name = last_name(node)
    if not isinstance(node, ast.Call):
        zero = ast.copy_location(ast.Constant(0), node)
        return {_SIGNED_TYPES[name]: zero} if name in _SIGNED_TYPES else {}
    if name not in _WITH_KEYWORDS:
        is_one_limit = len(node.args) == 1 and name[:1].isupper()
        return {_FULL_NAMES.get(name, name.lower()): node.args[0]} if is_one_limit else {}
    lengths = ("min_length", "max_length") if name == "Len" else ()
    limits = dict(zip(lengths, node.args, strict=False))
    limits |= {word.arg or "": word.value for word in node.keywords}
    if words_in(node) & CONVERTING:
        return {}
    return {key: limit for key, limit in limits.items() if literal_value(limit) is not None}


def _validator(node: ast.expr, name: str) -> Iterator[Declaration]:
    """Read the validators of attrs."""
    key, arguments = last_name(node), node.args if isinstance(node, ast.Call) else []
    if isinstance(node, ast.List | ast.Tuple) or key == "and_":
        for part in getattr(node, "elts", arguments):
            yield from _validator(part, name)
    elif key == "optional" and len(arguments) == 1:
        yield from map(_optional, _validator(arguments[0], name))
    else:
        is_read = key in _LIMITS and len(arguments) == 1
        yield _declared(name, _limit(key, name, arguments[0]) if is_read else "", node)


def _precondition(decorator: ast.Call, signature: Signature) -> Declaration:
    """Read icontract's `require`, which binds by name, and deal's `pre`, which binds by position."""
    test = next(iter(decorator.args), None) or keyword_of(decorator, "condition")
    enabled, names = keyword_of(decorator, "enabled"), {name: name for name in signature.names}
    if not isinstance(test, ast.Lambda) or (enabled and literal_value(enabled) is not True):
        return Declaration("", decorator, names)
    code = code_of(test.body)
    own = [node.arg for node in test.args.args if node.arg != signature.receiver]
    if own == ["_"]:  # deal also takes `lambda _: _.n > 0`.
        code = re.sub(r"\b_\.", "", code)
    elif last_name(decorator) == "pre":
        names = dict(zip(own, names, strict=False))
    match decorator.args, keyword_of(decorator, "error"):
        case ([_, message, *_], _) | (_, ast.Lambda(body=ast.Call(args=[message]))):
            return Declaration(code, test.body, names, message=message)
    return Declaration(code, test.body, names)


def _limit(key: str, name: str, limit: ast.expr) -> str:
    is_inexact = key == "multiple_of" and type(literal_value(limit)) is not int
    return "" if is_inexact else _LIMITS[key].format(name, f"({code_of(limit)})")


def _declared(name: str, test: str, node: ast.expr) -> Declaration:
    return Declaration(test, node, {name: name})


def _optional(found: Declaration) -> Declaration:
    [name] = found.names
    return found._replace(test=found.test and f"{name} is None or {found.test}")
