"""Read the conditions that annotations, field specifiers and contract decorators declare."""

import ast
import builtins
import copy
from collections.abc import Iterator

from msgspec import Struct

from slice_engine.readers.code import formulas as f
from slice_engine.readers.code.calls import CallReader
from slice_engine.readers.code.expressions import TermOf
from slice_engine.readers.code.formulas import Fixed, Formula, Passed, apply
from slice_engine.syntax.blocks import Code
from slice_engine.syntax.constructor import Constructor
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import (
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

_VALIDATING = frozenset({"validate_call", "validate_arguments"})
_TYPE_CHECKING = frozenset({"beartype", "typechecked"})
"""These enforce a `Literal`, and pass over the constraints of other libraries."""
ENFORCING_DECORATORS = _VALIDATING | _TYPE_CHECKING
ALIAS = "alias"
"""The test that a value fits the type that a name stands for."""
CONTRACT_DECORATORS = frozenset({"require", "pre"})

_BOUNDS = {"gt": "Gt", "ge": "GtE", "lt": "Lt", "le": "LtE"}
_LENGTHS = {
    **dict.fromkeys(["min_length", "min_items", "min_len", "minlen"], "GtE"),
    **dict.fromkeys(["max_length", "max_items", "max_len", "maxlen"], "LtE"),
}
_WITH_KEYWORDS = frozenset(
    "Field Interval Len Meta Query Path conint confloat condecimal constr conlist".split()
)
_SIGNED_TYPES = {
    f"{sign}{number}": operator
    for sign, operator in (
        ("Positive", "Gt"), ("Negative", "Lt"), ("NonNegative", "GtE"), ("NonPositive", "LtE"),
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
    is_enforced = function.signature.is_coercing or bool(decorators & _VALIDATING)
    is_type_checked = bool(decorators & _TYPE_CHECKING)
    found = [
        (test, node, is_enforced or (is_type_checked and not isinstance(node, ast.Call)))
        for argument in arguments
        if argument.annotation and argument not in (spec.vararg, spec.kwarg)
        for test, node in reader.annotation(argument.annotation, Passed(argument.arg))
    ]
    for argument, default in _with_defaults(spec) if decorators & _VALIDATING else ():
        found += ((*it, True) for it in reader.constraint(default, Passed(argument.arg)))
    for field in function.fields if isinstance(function, Constructor) else ():
        subject, specifier = Passed(field.parameter.name), field.specifier
        if specifier and specifier is field.node.value:
            found += ((*it, is_enforced) for it in reader.constraint(specifier, subject))
        if validator := keyword_of(specifier, "validator"):
            found += ((*it, True) for it in reader.validator(validator, subject))
    span = function.block.code.span
    return (
        *(Declaration(test, span(node), enforced) for test, node, enforced in found),
        *(
            Declaration(test, span(node), True, _message_of(decorator))
            for decorator in function.node.decorator_list
            for test, node in reader.decorator(decorator)
        ),
    )


def read_alias(definition: str, subject: Formula) -> list[Formula]:
    """Return the tests that a type alias declares, given the code on the right of its `=`."""
    code = Code.parse(definition)
    node = getattr(code.statements[0], "value", None) if code and code.statements else None
    if not (code and node):
        return []
    reader = _Reader(code, lambda _: None, Signature("", ()))
    return [test for test, _ in reader.annotation(node, subject)]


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


def _with_defaults(spec: ast.arguments) -> Iterator[tuple[ast.arg, ast.expr]]:
    positional = [*spec.posonlyargs, *spec.args]
    yield from zip(positional[::-1], spec.defaults[::-1], strict=False)
    yield from ((it, d) for it, d in zip(spec.kwonlyargs, spec.kw_defaults, strict=True) if d)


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

    def annotation(self, node: ast.expr, subject: Formula) -> _Found:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            quoted = parse_expression(node.value) if "[" in node.value else None
            yield from (
                ((test, node) for test, _ in self.annotation(quoted, subject)) if quoted else ()
            )
            return
        options = _alternatives(node)
        kinds = [it for it in options if getattr(it, "value", "") is not None]
        spared = [apply("Is", subject, f.NONE)] if len(kinds) < len(options) else []
        if kinds and all(
            isinstance(it, ast.Subscript) and last_name(it) == "Literal" for it in kinds
        ):
            choices = tuple(self.read(it) for kind in kinds for it in _items(kind))
            yield f.joined("Or", [*spared, apply("In", subject, f.Apply("Tuple", choices))]), node
        elif len(kinds) == 1:
            for test, place in self._one_type(kinds[0], subject):
                yield f.joined("Or", [*spared, test]), place

    def _one_type(self, node: ast.expr, subject: Formula) -> _Found:
        if isinstance(node, ast.Subscript) and last_name(node) == "Annotated":
            kind, *extras = _items(node)
            yield from self.annotation(kind, subject)
            for extra in extras:
                yield from self.constraint(extra, subject)
        elif isinstance(node, ast.Call):
            yield from self.constraint(node, subject)
        elif operator := _SIGNED_TYPES.get(last_name(node)):
            yield apply(operator, subject, Fixed(0)), node
        elif not hasattr(builtins, dotted_name(node)) and (term := _global(node)):
            yield apply(ALIAS, subject, f.Mention(term, dotted_name(node))), node

    def constraint(self, node: ast.expr, subject: Formula) -> _Found:
        """Read `Gt(0)` or `Field(gt=0)`. Neither applies to None."""
        if not isinstance(node, ast.Call):
            return
        name = last_name(node)
        limits = {it.arg: it.value for it in node.keywords} if name in _WITH_KEYWORDS else {}
        if name == "Len":
            limits |= dict(zip(["min_length", "max_length"], node.args, strict=False))
        elif name not in _WITH_KEYWORDS and len(node.args) == 1 and name[:1].isupper():
            limits = {name.lower(): node.args[0]}
        if limits.keys() & {"strip_whitespace", "mode"}:
            return
        tests = [self._limit(key or "", subject, limit) for key, limit in limits.items()]
        if known := [test for test in tests if test]:
            yield f.joined("Or", [apply("Is", subject, f.NONE), f.joined("And", known)]), node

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
                yield f.joined("Or", [apply("Is", subject, f.NONE), test]), place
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
        is_known = key in _BOUNDS or key in _LENGTHS or key in ("multiple_of", "multipleof")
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


def _alternatives(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return [*_alternatives(node.left), *_alternatives(node.right)]
    name = last_name(node) if isinstance(node, ast.Subscript) else ""
    if name not in ("Optional", "Union"):
        return [node]
    none: list[ast.expr] = [ast.Constant(None)] if name == "Optional" else []
    return [it for item in _items(node) for it in _alternatives(item)] + none


def _items(node: ast.expr) -> list[ast.expr]:
    inside = node.slice if isinstance(node, ast.Subscript) else node
    return inside.elts if isinstance(inside, ast.Tuple) and inside.elts else [inside]
