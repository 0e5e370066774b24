"""Values of a declared type. A type that is not wholly understood has none: nothing is guessed."""

import ast
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import Any

from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import (
    UNKNOWN,
    bound_names,
    dotted_name,
    last_name,
    literal_value,
    parse_expression,
)


@dataclass(frozen=True)
class Values:
    ordinary: tuple[object, ...]
    """Values that nobody would think twice about passing."""
    edges: tuple[object, ...]
    """Values that are easily forgotten, such as 0 and the empty list."""
    admits: Callable[[Any], bool]


def _of_type(*types: type) -> Callable[[object], bool]:
    return lambda value: type(value) in types


INTEGERS = Values((3, 2, 4, 5, 7, 10, 12, 25, 60, 100), (0, 1, -1, -7), _of_type(int))
FLOATS = Values(
    (2.5, 0.5, 0.25, 2.0, 10.0, 0.9, 75.5), (0.0, 1.0, -1.0, -0.5), _of_type(int, float)
)
STRINGS = Values(
    ("abc", "two words", "Hello, World!", "ab", "x1", "banana"), ("", "a", " "), _of_type(str)
)
_NONE = Values((), (None,), _of_type(type(None)))
_SCALARS = {
    "int": INTEGERS,
    "float": FLOATS,
    "str": STRINGS,
    "bool": Values((True, False), (), _of_type(bool)),
    "bytes": Values((b"abc", b"two words", b"ab"), (b"", b"a"), _of_type(bytes)),
}
_CONTAINERS: dict[str, type] = {
    **dict.fromkeys(["list", "sequence", "mutablesequence", "iterable", "collection"], list),
    **dict.fromkeys(["set", "abstractset", "mutableset"], set),
    **dict.fromkeys(["dict", "mapping", "mutablemapping"], dict),
    "tuple": tuple,
}
# Which of an item's values each list holds: in order or not, of odd and even length, with repeats.
_ORDINARY_PICKS = [
    (1, 0, 2),
    (0, 1),
    (1, 0, 2, 3),
    (5, 1, 4, 0, 2),
    (3, 2, 0, 1),
    (0, 1, 0, 2, 1, 3),
]
_EDGE_PICKS = [(), (0,), (0, 0), (0, 0, 0)]
_STANDARD_MODULES = ("typing", "typing_extensions", "collections.abc")
_DEEPEST_ALIAS = 5
_CONSTRAINTS = frozenset("Gt Ge Lt Le Interval MinLen MaxLen Len MultipleOf Field".split())
_CONSTRAINT_KEYWORDS = frozenset(
    "gt ge lt le min_length max_length multiple_of description title".split()
)
_ANY_ITEM = Values(INTEGERS.ordinary, (), INTEGERS.admits)


def values_of(node: ast.expr | None, module: Module, depth: int = _DEEPEST_ALIAS) -> Values | None:
    def inner(part: ast.expr | None) -> Values | None:
        return values_of(part, module, depth - 1) if depth else None

    match node:
        case ast.Constant(value=None):
            return _NONE
        case ast.Constant(value=str(quoted)):
            return inner(parse_expression(quoted))
        case ast.BinOp(op=ast.BitOr()):
            return either(
                [values_of(node.left, module, depth), values_of(node.right, module, depth)]
            )
        case ast.Call(args=[_], keywords=[]) if last_name(node) == "TypeVar":
            return _ANY_ITEM
        case ast.Name(id=name) if alias := _alias(name, module):
            return inner(alias)
        case ast.Name() | ast.Attribute():
            name = _standard_name(node, module)
            return container(_CONTAINERS[name], None) if name in _CONTAINERS else _SCALARS.get(name)
        case ast.Subscript(slice=index):
            arguments = index.elts if isinstance(index, ast.Tuple) else [index]
            return _generic(_standard_name(node, module), arguments, list(map(inner, arguments)))
    return None


def either(options: Iterable[Values | None]) -> Values | None:
    """Return the values of those alternatives that are known."""
    if not (known := [it for it in options if it]):
        return None
    return Values(
        tuple(value for it in known for value in it.ordinary),
        tuple(value for it in known for value in it.edges),
        lambda value: any(it.admits(value) for it in known),
    )


def one_of(values: Iterable[object]) -> Values:
    choices = tuple(it for it in values if it is not UNKNOWN)
    return Values(choices, (), lambda value: repr(value) in map(repr, choices))


def values_like(value: object) -> Values | None:
    """Return the type that an example shows."""
    if type(value) in (list, set) and isinstance(value, list | set):
        kinds = {type(item).__name__ for item in value}
        return container(type(value), _SCALARS.get(kinds.pop())) if len(kinds) == 1 else None
    return _SCALARS.get(type(value).__name__)


def _generic(name: str, arguments: list[ast.expr], options: list[Values | None]) -> Values | None:
    kind = _CONTAINERS.get(name)
    match name, options:
        case "literal", _:
            return one_of(map(literal_value, arguments))
        case "annotated", [declared, *_]:
            return declared if all(map(_is_read_as_a_condition, arguments[1:])) else None
        case "optional" | "union", _:
            return either([*options, _NONE if name == "optional" else None])
        case "tuple", [item, _] if literal_value(arguments[1]) is ...:
            return container(tuple, item)
        case "tuple", _:
            return _record([it for it in options if it]) if options and all(options) else None
        case _, [key, value] if kind is dict:
            return _mapping(key, value) if key and value else container(dict, None)
        case _, [item] if kind in (list, set):
            return container(kind, item)
    return None


def _is_read_as_a_condition(metadata: ast.expr) -> bool:
    """Or is a mere remark. Anything else, such as a validator, may forbid any value."""
    if isinstance(metadata, ast.Call) and last_name(metadata) in _CONSTRAINTS:
        return all(it.arg in _CONSTRAINT_KEYWORDS for it in metadata.keywords) and all(
            literal_value(it) is not UNKNOWN
            for it in [*metadata.args, *(k.value for k in metadata.keywords)]
        )
    return isinstance(metadata, ast.Constant)


def container(kind: type, item: Values | None) -> Values:
    def admits(value: Any) -> bool:
        return _of_type(kind)(value) and all(item and item.admits(it) for it in value)

    if not (item and item.ordinary):
        return Values((), (kind(),), admits)
    values = list(islice(cycle(item.ordinary), 6))
    ordinary = [[values[index] for index in picks] for picks in _ORDINARY_PICKS]
    with suppress(TypeError):
        ordinary += [sorted(ordinary[0]), sorted(ordinary[3])]  # type: ignore[type-var]
    edges = [[values[index] for index in picks] for picks in _EDGE_PICKS]
    edges += (items for edge in item.edges[:3] for items in ([edge], [edge, values[0]], [edge] * 2))
    return Values(_built(kind, ordinary), _built(kind, edges), admits)


def _mapping(key: Values, item: Values) -> Values:
    def keyed(lists: Iterable[Any]) -> tuple[object, ...]:
        return _built(dict, (zip(key.ordinary, items, strict=False) for items in lists))

    values = container(list, item)
    return Values(
        keyed(values.ordinary),
        keyed(values.edges),
        lambda it: type(it) is dict and all(map(key.admits, it)) and values.admits([*it.values()]),
    )


def _record(parts: list[Values]) -> Values | None:
    if not all(part.ordinary for part in parts):
        return None
    ordinary = tuple(
        tuple(
            part.ordinary[(turn + place) % len(part.ordinary)] for place, part in enumerate(parts)
        )
        for turn in range(4)
    )
    plain = Values(ordinary, (), _of_type(tuple))
    return replace(
        plain,
        edges=(tuple((*part.edges, *part.ordinary)[0] for part in parts),),
        admits=lambda it: (
            plain.admits(it)
            and len(it) == len(parts)
            and all(part.admits(item) for part, item in zip(parts, it, strict=True))
        ),
    )


def _built(kind: type, contents: Iterable[Any]) -> tuple[object, ...]:
    try:
        return tuple(map(kind, contents))
    except TypeError:  # The type asks for keys that cannot be hashed.
        return ()


def _alias(name: str, module: Module) -> ast.expr | None:
    match module.bindings.get(name):
        case [ast.Assign(value=value) | ast.AnnAssign(value=value)]:
            return None if isinstance(value, ast.Constant) else value
    return None


def _standard_name(node: ast.expr, module: Module) -> str:
    """Return a type's name in lower case, unless the module gives it a meaning of its own."""
    first, *_, last = dotted_name(node).split(".") * 2
    for statement in module.bindings.get(first, ()):
        sources = [
            part.module if isinstance(part, ast.ImportFrom) else part.names[0].name
            for part in ast.walk(statement)
            if isinstance(part, ast.Import | ast.ImportFrom) and first in bound_names(part)
        ]
        if not sources or not all(source in _STANDARD_MODULES for source in sources):
            return ""
    return last.lower()
