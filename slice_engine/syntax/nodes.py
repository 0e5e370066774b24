"""Helpers over `ast` that every stage needs."""

import ast
import functools
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Final, TypeVar
from weakref import WeakKeyDictionary

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
DefinitionNode = FunctionNode | ast.ClassDef
ImportNode = ast.Import | ast.ImportFrom

# Null bytes and lone surrogates give ValueError; very deep nesting gives the last two.
PARSE_ERRORS: Final = (SyntaxError, ValueError, RecursionError, MemoryError)

COMMENT: Final = r"#[^\r\n]*"
STRING: Final = "|".join(
    [rf"{q * 3}(?:[^{q}\\]++|\\[\s\S]|{q}(?!{q * 2}))*+{q * 3}" for q in "\"'"]
    + [rf"{q}(?:[^{q}\\\r\n]++|\\\r\n|\\[\s\S])*+{q}" for q in "\"'"]
)

MUTATORS: Final = frozenset(
    "append extend insert add update pop popitem remove discard clear setdefault sort reverse "
    "popleft appendleft extendleft difference_update intersection_update "
    "symmetric_difference_update move_to_end rotate".split()
)
"""The methods that change a built-in container."""

UNKNOWN: Final = object()
"""Stands for the value of an expression that is not a literal."""

_COMMON_LITERALS = {repr(value): value for value in (None, True, False, *range(11))}
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_NAME_FIELDS: dict[type, str] = {
    **dict.fromkeys([*_SCOPES[:3], ast.ExceptHandler, ast.MatchAs, ast.MatchStar], "name"),
    ast.MatchMapping: "rest",
}
"""Where a node keeps a name that it binds."""
# The docstring of each class of node gives the types of its fields: "Attribute(expr value, ...)".
_CHILD_FIELD = re.compile(
    r"\b(?:expr|stmt|arg|arguments|keyword|alias|withitem|comprehension|excepthandler|match_case"
    r"|pattern|type_param)[*?]* (\w+)"
)
_CHILD_FIELDS = {
    kind: tuple(_CHILD_FIELD.findall(kind.__doc__ or ""))
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.AST)
}
_Node = TypeVar("_Node", bound=ast.AST)
_Result = TypeVar("_Result")


def per_node(compute: Callable[[_Node], _Result]) -> Callable[[_Node], _Result]:
    """Remember a result while its node lives. The result must not refer to that node."""
    results: WeakKeyDictionary[_Node, _Result] = WeakKeyDictionary()

    @functools.wraps(compute)
    def cached(node: _Node) -> _Result:
        if (result := results.get(node)) is None:
            result = results[node] = compute(node)
        return result

    return cached


def parse(code: str) -> ast.Module:
    with warnings.catch_warnings(
        action="ignore"
    ):  # The user's invalid escapes are not ours to report.
        return ast.parse(code)


def try_parse(code: str) -> ast.Module | None:
    try:
        return parse(code)
    except PARSE_ERRORS:
        return None


def parse_expression(code: str) -> ast.expr | None:
    match try_parse(code.strip()):
        case ast.Module(body=[ast.Expr(value=expression)]):
            return expression
    return None


def literal_value(node: ast.expr | None) -> object:
    """Return the value of a literal, or UNKNOWN."""
    try:
        return UNKNOWN if node is None else ast.literal_eval(node)
    except (*PARSE_ERRORS, TypeError, OverflowError):
        return UNKNOWN


def literal_of(code: str) -> object:
    """Return the value of a literal's text, or UNKNOWN."""
    return (
        _COMMON_LITERALS[code]
        if code in _COMMON_LITERALS
        else literal_value(parse_expression(code))
    )


def code_of(node: ast.expr) -> str:
    """As `ast.unparse`, with a fast path for the names and constants that most nodes are."""
    match node:
        case ast.Name(id=name):
            return name
        case ast.Constant(value=None | int() as value) if not value or value < 2**64:
            return repr(value)
    try:
        return ast.unparse(node)
    except (RecursionError, ValueError):
        return "unknown()"


def keyword_of(call: ast.Call | None, name: str) -> ast.expr | None:
    keywords = call.keywords if call else ()
    return next((keyword.value for keyword in keywords if keyword.arg == name), None)


def dotted_name(node: ast.AST | None) -> str:
    """Return `a.b` for `a.b`, `a.b(c)` and `a.b[c]`, and nothing for other expressions."""
    tail = ""
    while type(node) is not ast.Name:
        if type(node) is ast.Attribute:
            tail, node = f".{node.attr}{tail}", node.value
        elif isinstance(node, (ast.Call, ast.Subscript)):
            node = node.func if isinstance(node, ast.Call) else node.value
        else:
            return tail
    return node.id + tail


def last_name(node: ast.AST | None) -> str:
    return dotted_name(node).rpartition(".")[2]


def first_name(node: ast.AST | None) -> str:
    return dotted_name(node).partition(".")[0]


def origin_of(node: ast.expr, origins: Mapping[str, str]) -> str:
    """Return the full name of what an expression names through an import, or nothing."""
    first, dot, rest = dotted_name(node).partition(".")
    return origins[first] + dot + rest if first in origins else ""


def children(node: ast.AST) -> list[ast.AST]:
    """As `ast.iter_child_nodes`, without operators and contexts, and several times as fast."""
    found: list[ast.AST] = []
    for field in _CHILD_FIELDS[type(node)]:
        value = getattr(node, field, None)
        if type(value) is list:
            found += filter(None, value)
        elif value:
            found.append(value)
    return found


def walk(*nodes: ast.AST) -> list[ast.AST]:
    """Return the nodes and all within them, breadth first."""
    found = list(nodes)
    for node in found:  # It grows as it is read. `children` is inlined, since this is very hot.
        for field in _CHILD_FIELDS[type(node)]:
            value = getattr(node, field, None)
            if type(value) is list:
                found += filter(None, value)
            elif value:
                found.append(value)
    return found


def names_in(*nodes: ast.AST) -> set[str]:
    return {part.id for part in walk(*nodes) if isinstance(part, ast.Name)}


def walk_scope(*nodes: ast.AST) -> Iterator[ast.AST]:
    """Walk in source order, without entering functions and classes."""
    pending = list(reversed(nodes))
    while pending:
        node = pending.pop()
        yield node
        if _CHILD_FIELDS[type(node)] and not isinstance(node, _SCOPES):
            pending += reversed(children(node))


def bound_names(*statements: ast.AST) -> set[str]:
    """Return the names that the statements bind in their own scope. `*` is a star import."""
    names: set[str] = set()
    pending = list(statements)
    for node in pending:  # It grows as it is read.
        if type(node) is ast.Name:
            if type(node.ctx) is not ast.Load:
                names.add(node.id)
        elif type(node) is ast.alias:
            names.add(node.asname or node.name.partition(".")[0])
        elif type(node) is ast.comprehension:
            pending += [node.iter, *node.ifs]  # Its target belongs to its own scope.
        elif type(node) is not ast.Constant:
            if (field := _NAME_FIELDS.get(type(node))) and (name := getattr(node, field)):
                names.add(name)
            if not isinstance(node, _SCOPES):
                pending += children(node)
    return names


def bindings_in(statements: Sequence[ast.stmt]) -> dict[str, list[ast.stmt]]:
    """Return the statements that bind each name."""
    bindings: dict[str, list[ast.stmt]] = {}
    for statement in statements:
        if not (isinstance(statement, ast.AnnAssign) and statement.value is None):
            for name in bound_names(statement):
                bindings.setdefault(name, []).append(statement)
    return bindings


def parameter_nodes(node: FunctionNode | ast.Lambda) -> list[ast.arg]:
    spec = node.args
    every = [*spec.posonlyargs, *spec.args, spec.vararg, *spec.kwonlyargs, spec.kwarg]
    return [argument for argument in every if argument]


def defaults_of(node: FunctionNode | ast.Lambda) -> dict[str, ast.expr]:
    spec = node.args
    positional = zip(reversed([*spec.posonlyargs, *spec.args]), spec.defaults[::-1], strict=False)
    pairs = [*positional, *zip(spec.kwonlyargs, spec.kw_defaults, strict=True)]
    return {argument.arg: default for argument, default in pairs if default}


@per_node
def local_names(node: FunctionNode) -> set[str]:
    return {argument.arg for argument in parameter_nodes(node)} | bound_names(*node.body)


@per_node
def methods_of(owner: ast.ClassDef) -> dict[str, FunctionNode]:
    """Return the last definition of each name, which for overloads is the implementation."""
    return {node.name: node for node in owner.body if isinstance(node, FunctionNode)}


def docstring_node(node: DefinitionNode | ast.Module) -> ast.Constant | None:
    first = node.body[0] if node.body else None
    value = first.value if type(first) is ast.Expr else None
    return value if type(value) is ast.Constant and type(value.value) is str else None


def docstring_of(node: DefinitionNode) -> str:
    constant = docstring_node(node)
    return str(constant.value) if constant else ""


def statements_of(node: DefinitionNode | ast.Module) -> list[ast.stmt]:
    """Return a body without its docstring."""
    return node.body[1:] if docstring_node(node) else node.body


def is_placeholder(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass():
            return True
        case ast.Expr(value=ast.Constant(value=value)):
            return value is ...
        case ast.Raise(exc=exception):
            return dotted_name(exception) == "NotImplementedError"
    return False


@per_node
def is_generator(function: FunctionNode) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in walk_scope(*function.body))
