"""Read the conditions that annotations, field specifiers and contract decorators declare."""

import ast
import builtins
import copy
from collections.abc import Iterable, Iterator, Set

from msgspec import Struct

from slice_engine.readers.code import formulas as f
from slice_engine.readers.code.calls import CallReader
from slice_engine.readers.code.expressions import TermOf
from slice_engine.readers.code.formulas import Fixed, Formula, Passed, apply
from slice_engine.readers.commands import read_options
from slice_engine.syntax.blocks import Code
from slice_engine.syntax.constructor import Constructor
from slice_engine.syntax.conversions import CONVERTING, EVERY_FIELD, unvalidated_fields
from slice_engine.syntax.function import OPTION_DECORATORS, Function
from slice_engine.syntax.nodes import (
    defaults_of,
    dotted_name,
    keyword_of,
    last_name,
    literal_value,
    parameter_nodes,
    parse_expression,
)
from slice_engine.syntax.signature import Signature
from slice_engine.syntax.terms import Attribute, Global, Term
from slice_engine.syntax.text import Span
from slice_engine.syntax.type_hints import alternatives, annotated_parts, items_of, words_in

VALIDATING = frozenset({"validate_call", "validate_arguments"})
_TYPE_CHECKING = frozenset({"beartype", "typechecked"})
"""These enforce a `Literal`, and pass over the constraints of other libraries."""
ENFORCING_DECORATORS = VALIDATING | _TYPE_CHECKING
ALIAS = "alias"
"""The test that a value fits the type that a name stands for, less the limits that follow."""
CONTRACT_DECORATORS = frozenset({"require", "pre"})

_BOUNDS = {"gt": "Gt", "ge": "GtE", "lt": "Lt", "le": "LtE"}
_LENGTHS = {
    **dict.fromkeys(["min_length", "min_items", "min_len"], "GtE"),
    **dict.fromkeys(["max_length", "max_items", "max_len"], "LtE"),
}
_FULL_NAMES = {"MinLen": "min_length", "MaxLen": "max_length", "MultipleOf": "multiple_of"}
_WITH_KEYWORDS = frozenset(
    "Field Interval Len Meta Query Path StringConstraints "
    "conint confloat condecimal constr conlist".split()
)
_SKIPPING = frozenset({"SkipValidation", "InstanceOf", "PlainValidator", "WrapValidator"})
"""pydantic does not test, or may not, the limits that stand before one of these."""
_SIGNED_TYPES = {
    f"{sign}{number}": bound
    for sign, bound in (
        ("Positive", "gt"), ("Negative", "lt"), ("NonNegative", "ge"), ("NonPositive", "le"),
    )
    for number in ("Int", "Float")
}  # fmt: skip
_Found = Iterator[tuple[Formula, ast.expr]]


class Declaration(Struct, frozen=True, array_like=True):
    test: Formula
    """What a valid call makes true."""
    span: Span
    is_enforced: bool
    """Whether a library checks it on each call. An annotation alone checks nothing."""
    message: str = ""
    """How a contract decorator's message begins."""


def read_declarations(function: Function, term_of: TermOf) -> tuple[Declaration, ...]:
    arguments = [it for it in parameter_nodes(function.node) if it.annotation]
    if not (arguments or function.node.decorator_list or isinstance(function, Constructor)):
        return ()
    reader = _Reader(function.block.code, term_of, function.signature)
    spec, decorators = function.node.args, function.decorators
    is_enforced = function.signature.is_coercing or bool(decorators & VALIDATING)
    # Typer takes a command's choices from its annotations, and click from its options.
    is_typer_command = "command" in decorators and decorators.isdisjoint(OPTION_DECORATORS)
    is_type_checked = is_typer_command or bool(decorators & _TYPE_CHECKING)
    specifiers = defaults_of(function.node) if decorators & VALIDATING else {}
    found: list[tuple[Formula, ast.expr, bool]] = []
    if isinstance(function, Constructor):
        skipped = unvalidated_fields(function.owner)
        arguments = [node for node in arguments if skipped.isdisjoint([node.arg, EVERY_FIELD])]
        for field in function.fields:
            if field.specifier and field.specifier is field.node.value:
                specifiers[field.parameter.name] = field.specifier
            if validator := keyword_of(field.specifier, "validator"):
                tests = reader.validator(validator, Passed(field.parameter.name))
                found += ((test, node, True) for test, node in tests)
    found += (
        (test, node, is_enforced or (is_type_checked and not isinstance(node, ast.Call)))
        for argument in arguments
        if argument not in (spec.vararg, spec.kwarg)
        for test, node in reader.annotation(
            argument.annotation, Passed(argument.arg), specifiers.get(argument.arg)
        )
    )
    found += (
        (_unless_none(Passed(name), test), node, True)
        for name, test, node in read_options(function, reader.read)
    )
    span = function.block.code.span
    return (
        *(Declaration(test, span(node), enforced) for test, node, enforced in found),
        *(
            Declaration(test, span(node), True, _message_of(decorator))
            for decorator in function.node.decorator_list
            for test, node in reader.decorator(decorator)
        ),
    )


def read_alias(definition: str, subject: Formula, replaced: Iterable[Formula]) -> list[Formula]:
    """Return the tests that a type alias declares, given the code on the right of its `=`."""
    code = Code.parse(definition)
    node = getattr(code.statements[0], "value", None) if code and code.statements else None
    if not (code and node):
        return []
    reader = _Reader(code, lambda _: None, Signature("", ()))
    return [
        test for test, _ in reader.annotation(node, subject, None, {*map(f.value_of, replaced)})
    ]


def _message_of(decorator: ast.expr) -> str:
    """Return icontract's description, or else the opening words of the error that it makes."""
    error = keyword_of(decorator, "error") if isinstance(decorator, ast.Call) else None
    match decorator, error:
        case (ast.Call(args=[_, text, *_]), _) | (_, ast.Lambda(body=ast.Call(args=[text]))):
            words = literal_value(
                text.values[0] if isinstance(text, ast.JoinedStr) and text.values else text
            )
            return words if isinstance(words, str) else ""
    return ""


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


def _global(node: ast.AST) -> Term | None:
    """Nothing follows the names within annotations, and nearly all are the module's."""
    if isinstance(node, ast.Attribute):
        return (owner := _global(node.value)) and Attribute(owner, node.attr)
    return Global(node.id) if isinstance(node, ast.Name) else None


class _Reader:
    def __init__(self, code: Code, term_of: TermOf, signature: Signature) -> None:
        self.signature = signature
        self.expressions = CallReader(
            code, lambda node: term_of(node) or _global(node), "", signature.receiver
        )
        self.read = self.expressions.read

    def annotation(
        self,
        node: ast.expr | None,
        subject: Formula,
        specifier: ast.expr | None = None,
        replaced: Set[object] = frozenset(),
    ) -> _Found:
        """`specifier` is a default such as `Field(gt=0)`. `replaced` names limits that are set later."""
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            quoted = parse_expression(node.value) if "[" in node.value else None
            for test, place in self.annotation(quoted, subject, specifier, replaced):
                yield test, place if place is specifier else node
            return
        extras: list[ast.expr] = []
        while parts := annotated_parts(node):
            node, extras = parts[0], parts[1:] + extras
        # pydantic applies these in order, and a later limit replaces an earlier one of its name.
        for extra in reversed([*filter(None, [specifier, node]), *extras]):
            if last_name(extra) in _SKIPPING:
                return
            limits = _limits_of(extra)
            tests = (
                self._limit(key, subject, limits[key]) for key in limits if key not in replaced
            )
            if known := [*filter(None, tests)]:
                yield _unless_none(subject, f.joined("And", known)), extra
            replaced = {*replaced, *limits}
        if node and not (isinstance(node, ast.Call) or _limits_of(node)):
            yield from self._type(node, subject, replaced)

    def _type(self, node: ast.expr, subject: Formula, replaced: Set[object]) -> _Found:
        options = alternatives(node)
        kinds = [it for it in options if getattr(it, "value", "") is not None]
        spared = [apply("Is", subject, f.NONE)] if len(kinds) < len(options) else []
        if kinds and all(
            isinstance(it, ast.Subscript) and last_name(it) == "Literal" for it in kinds
        ):
            choices = tuple(self.read(it) for kind in kinds for it in items_of(kind))
            yield f.joined("Or", [*spared, apply("In", subject, f.Apply("Tuple", choices))]), node
        elif len(kinds) == 1 and kinds[0] is not node:
            for test, place in self.annotation(kinds[0], subject, None, replaced):
                yield f.joined("Or", [*spared, test]), place
        elif not hasattr(builtins, dotted_name(node)) and (term := _global(node)):
            later = (Fixed(key) for key in sorted(map(str, replaced)))
            yield apply(ALIAS, subject, f.Mention(term, dotted_name(node)), *later), node

    def validator(self, node: ast.expr, subject: Formula) -> _Found:
        """Read the validators of attrs."""
        name, arguments = last_name(node), node.args if isinstance(node, ast.Call) else []
        if isinstance(node, ast.List | ast.Tuple) or name == "and_":
            for part in getattr(node, "elts", arguments):
                yield from self.validator(part, subject)
        elif len(arguments) != 1:
            yield f.opaque(subject), node
        elif name == "optional":
            for test, place in self.validator(arguments[0], subject):
                yield _unless_none(subject, test), place
        elif name in ("in_", "instance_of"):
            yield (
                apply("In" if name == "in_" else "isinstance", subject, self.read(arguments[0])),
                node,
            )
        else:
            yield self._limit(name, subject, arguments[0]) or f.opaque(subject), node

    def decorator(self, node: ast.expr) -> _Found:
        """Read icontract's `require`, which binds by name, and deal's `pre`, which binds by place."""
        if not (isinstance(node, ast.Call) and last_name(node) in CONTRACT_DECORATORS):
            return
        test = next(iter(node.args), None) or keyword_of(node, "condition")
        enabled = keyword_of(node, "enabled")
        if not isinstance(test, ast.Lambda) or (enabled and literal_value(enabled) is not True):
            yield f.opaque(*map(Passed, self.signature.names)), node
            return
        own = [it.arg for it in test.args.args if it.arg != self.signature.receiver]
        names = own if last_name(node) == "require" else self.signature.names
        self.expressions.names = {name: Passed(it) for name, it in zip(own, names, strict=False)}
        body = _WithoutRecord().visit(copy.deepcopy(test.body)) if own == ["_"] else test.body
        if own == ["_"]:
            self.expressions.names = {name: Passed(name) for name in self.signature.names}
        yield self.read(body), test.body
        self.expressions.names = {}

    def _limit(self, key: str, subject: Formula, node: ast.expr) -> Formula | None:
        is_known = key in _BOUNDS or key in _LENGTHS or key == "multiple_of"
        if not is_known or (limit := self.read(node)) == f.NONE:
            return None
        if key in _BOUNDS:
            return apply(_BOUNDS[key], subject, limit)
        if key in _LENGTHS:
            return apply(_LENGTHS[key], apply("len", subject), limit)
        is_whole = type(limit) is Fixed and type(limit.value) is int
        return (
            apply("Eq", apply("Mod", subject, limit), Fixed(0)) if is_whole else f.opaque(subject)
        )


class _WithoutRecord(ast.NodeTransformer):
    """deal also takes `lambda _: _.n > 0`."""

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if dotted_name(node.value) == "_":
            return ast.copy_location(ast.Name(node.attr, ast.Load()), node)
        return self.generic_visit(node)


def _unless_none(subject: Formula, test: Formula) -> Formula:
    return f.joined("Or", [apply("Is", subject, f.NONE), test])
