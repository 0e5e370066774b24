"""A first value for a parameter that no example gives, from what its signature and contract say."""

import ast
from collections.abc import Iterable

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Domain, Kind, Predicate, Step
from slice_engine.contract.domains import domain_of
from slice_engine.contract.facts import Fact, Shape
from slice_engine.syntax.nodes import UNKNOWN, last_name, literal_value, parse_expression
from slice_engine.syntax.signature import Parameter, Passing

SAMPLES: dict[Kind, object] = {
    Kind.INTEGER: 3,
    Kind.NUMBER: 2.5,
    Kind.COMPLEX: 2 + 1j,
    **dict.fromkeys([Kind.BOOLEAN, Kind.BOOL], True),
    Kind.STRING: "abc",
    Kind.BYTES: b"abc",
    Kind.TUPLE: (1, 2, 3),
    Kind.SET: {1, 2, 3},
    Kind.MAPPING: {"a": 1, "b": 2},
    Kind.CALLABLE: str,
    Kind.PATH: "abc",
    Kind.ARRAY: [1, 2, 3],
    **{kind: [1, 2, 3] for kind in (Kind.LIST, Kind.ITERABLE, Kind.SIZED)},
    **{kind: [1, 2, 3] for kind in (Kind.COLLECTION, Kind.SEQUENCE)},
}
_KIND_OF_NAME = {
    "int": Kind.INTEGER, "float": Kind.NUMBER, "complex": Kind.COMPLEX, "bool": Kind.BOOL,
    "str": Kind.STRING, "bytes": Kind.BYTES, "callable": Kind.CALLABLE, "tuple": Kind.TUPLE,
    **dict.fromkeys(["list", "sequence", "iterable", "collection"], Kind.LIST),
    **dict.fromkeys(["set", "abstractset"], Kind.SET),
    **dict.fromkeys(["dict", "mapping", "mutablemapping"], Kind.MAPPING),
}  # fmt: skip
_KIND_OF_SHAPE = {
    Shape.NUMBER: Kind.INTEGER, Shape.TEXT: Kind.STRING, Shape.ITEMS: Kind.LIST,
    Shape.MAPPING: Kind.MAPPING, Shape.CALLABLE: Kind.CALLABLE,
}  # fmt: skip
_KIND_OF_DOMAIN = {
    Domain.NUMBER: Kind.INTEGER, Domain.TEXT: Kind.STRING, Domain.PATH: Kind.STRING,
    Domain.SIZED: Kind.LIST, Domain.COLLECTION: Kind.LIST, Domain.ARRAY: Kind.LIST,
}  # fmt: skip


def declared_value(parameter: Parameter, fact: Fact, predicates: Iterable[Predicate]) -> object:
    """Return a value of the type that the parameter is said to have, or UNKNOWN."""
    if parameter.passing is Passing.VARIADIC:
        return SAMPLES[Kind.TUPLE]
    if (value := annotated_value(parse_expression(parameter.annotation or ""))) is not UNKNOWN:
        return value
    for predicate in predicates:
        if isinstance(predicate, c.IsType):
            return SAMPLES[predicate.kinds[0]]
    kind = Kind.NUMBER if fact.is_float else _KIND_OF_SHAPE.get(fact.shape)
    return SAMPLES[kind] if kind else UNKNOWN


def fitting_value(predicates: Iterable[Predicate]) -> object:
    """Return a value of a sort that the predicates make sense for, or None."""
    for predicate in predicates:
        match predicate:
            case c.IsType(kinds):
                return SAMPLES[kinds[0]]
            case c.OneOf(choices):
                return choices[0].value
            case c.Of(Step.KEYS | Step.VALUES) | c.HasColumns():
                return SAMPLES[Kind.MAPPING]
        if kind := _KIND_OF_DOMAIN.get(domain_of(predicate)):
            return SAMPLES[kind]
    return None


def annotated_value(node: ast.expr | None) -> object:
    match node:
        case ast.Constant(value=str(quoted)):
            return annotated_value(parse_expression(quoted))
        case ast.BinOp(left=left, right=right):
            return _first_known([left, right])
        case ast.Subscript(slice=inner):
            arguments = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            return _generic(last_name(node).lower(), arguments)
    kind = _KIND_OF_NAME.get(last_name(node).lower())
    return SAMPLES[kind] if kind else UNKNOWN


def _first_known(nodes: list[ast.expr]) -> object:
    return next((value for value in map(annotated_value, nodes) if value is not UNKNOWN), UNKNOWN)


def _generic(name: str, arguments: list[ast.expr]) -> object:
    if name == "literal" and arguments:
        return literal_value(arguments[0])
    if name in ("optional", "union", "annotated", "final"):
        return _first_known(arguments)
    kind = _KIND_OF_NAME.get(name)
    items = [annotated_value(it) for it in arguments if literal_value(it) is not ...]
    if kind is Kind.CALLABLE:
        return SAMPLES[kind]
    if not items or any(item is UNKNOWN for item in items):
        return UNKNOWN
    if kind is Kind.TUPLE and len(items) == len(arguments):
        return tuple(items)
    run = _three_like(items[0])
    try:
        match kind:
            case Kind.LIST:
                return run
            case Kind.TUPLE:
                return tuple(run)
            case Kind.SET:
                return set(run)
            case Kind.MAPPING:
                return dict(zip(run, _three_like(items[-1]), strict=True))
    except TypeError:
        pass  # The annotation asks for keys that cannot be hashed.
    return UNKNOWN


def _three_like(item: object) -> list[object]:
    runs: dict[type, list[object]] = {int: [1, 2, 3], float: [0.5, 1.5, 2.5], str: ["a", "b", "c"]}
    return runs.get(type(item), [item] * 3)
