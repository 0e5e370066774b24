"""What a body does with each name, which hints at the sort of value that it holds."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from itertools import chain

from slice_engine.syntax.nodes import (
    FunctionNode,
    children,
    code_of,
    dotted_name,
    last_name,
    literal_value,
    per_node,
    walk,
    walk_scope,
)


class Use(Enum):
    """Something that the body does with an argument."""

    COUNTED = auto()
    ITERATED = auto()
    MEASURED = auto()
    INDEXED = auto()
    ALWAYS_MEASURED = auto()
    """Every call takes its length, so no caller passes a generator."""
    ALWAYS_INDEXED = auto()
    """Every call subscripts it or looks a key up, so it can be read more than once."""
    COPIED = auto()
    """Its items are gathered first, as by `xs = list(xs)`, so it may be any iterable."""
    CONVERTED = auto()
    """It goes into `int`, `float` or `str`, or its items do, so "3" works as well as 3."""
    AS_TEXT = auto()
    AS_MAPPING = auto()
    AS_PATH = auto()
    AS_OBJECT = auto()
    AS_ARRAY = auto()
    CALLED = auto()
    TESTED_FOR_NONE = auto()
    TESTED_FOR_TYPE = auto()
    PASSED_ON = auto()
    AMONG_ARRAYS = auto()
    """The function works with an array library, so what looks like a number may be many."""
    IN_UFUNC = auto()
    """It goes into a NumPy function that works element by element."""
    IN_MATHS = auto()
    """It goes into a bare `sqrt` or its like, which may be NumPy's or the standard one."""
    IN_ARITHMETIC = auto()
    AS_SCALAR = auto()
    """It decides a branch or is converted, which an array could not be."""
    RESHAPED = auto()
    """The body adapts to the number of its dimensions."""
    SEARCHED = auto()
    """It is searched by halving."""


@per_node
def uses_in(function: FunctionNode) -> dict[str, set[Use]]:
    uses = defaultdict(set)
    copied = _copied_at(function)
    for part in walk(*function.body):
        if isinstance(part, ast.Name):
            if part.id in _ARRAY_LIBRARIES:
                uses[EVERY_NAME].add(Use.AMONG_ARRAYS)
        elif not isinstance(part, ast.Constant):
            for operand, use in chain(uses_of(part), _numerical_uses(part), _conversions(part)):
                if isinstance(operand, ast.Name):
                    is_of_copy = operand.lineno > copied.get(operand.id, operand.lineno)
                    if not (is_of_copy and use in (Use.AS_ARRAY, Use.IN_UFUNC)):
                        uses[operand.id].add(use)
                elif isinstance(operand, ast.Attribute) and isinstance(operand.value, ast.Name):
                    uses[dotted_name(operand)].add(use)
    for name in _searched_by_recursion(function):
        uses[name].add(Use.SEARCHED)
    for name in copied:
        uses[name].add(Use.COPIED)
    for name, use in _certain_uses(function.body):
        uses[name].add(use)
    return uses


def is_always_used(function: FunctionNode, name: str) -> bool:
    """Whether every call that returns reads a name, other than to test it."""
    for statement in function.body:
        parts = walk(statement)
        if hasattr(statement, "body"):
            if any(isinstance(part, ast.Return) for part in parts):
                return False
        elif not isinstance(statement, ast.Assert) and any(
            getattr(part, "id", "") == name for part in parts
        ):
            return True
    return False


EVERY_NAME = "*"
_ARRAY_LIBRARIES = frozenset("np numpy xp jnp torch tf pd pandas cp".split())
_USE_BY_CALLEE = {
    "len": Use.MEASURED,
    "range": Use.COUNTED,
    **dict.fromkeys(["isinstance", "type", "hasattr", "callable", "isscalar"], Use.TESTED_FOR_TYPE),
    **dict.fromkeys(["array", "asarray", "asanyarray", "atleast_1d", "as_tensor"], Use.AS_ARRAY),
    **dict.fromkeys(
        ["sum", "fsum", "prod", "sorted", "list", "tuple", "set", "iter", "next", "enumerate"],
        Use.ITERATED,
    ),
    **dict.fromkeys(["reversed", "any", "all", "Counter", "pairwise"], Use.ITERATED),
    **dict.fromkeys(["frozenset", "deque", "fromiter"], Use.ITERATED),
}
_TAKES_PATHS = re.compile(
    r"(?:os(?:\.path)?|osp|shutil)\.(?!getenv|system)\w+|(?:\w+\.)?(?:open|(?:Pure)?Path)|"
    r"(?:np|numpy)\.(?:load|save)\w*|(?:pd|pandas)\.read_\w+"
)
_USE_BY_ATTRIBUTE = {
    **dict.fromkeys(set(dir(float)) | set(dir(int)), Use.COUNTED),
    **dict.fromkeys(set(dir(str)) - set(dir(list)) - {"replace"}, Use.AS_TEXT),
    **dict.fromkeys(set(dir(list)) - set(dir(dict)), Use.INDEXED),
    **dict.fromkeys(["keys", "values", "items", "get", "setdefault"], Use.AS_MAPPING),
    **dict.fromkeys(["shape", "ndim", "dtype", "astype", "reshape"], Use.AS_ARRAY),
}


def uses_of(node: ast.AST) -> Iterator[tuple[ast.expr, Use]]:
    match node:
        case ast.For(iter=source) | ast.comprehension(iter=source) | ast.Starred(value=source):
            yield source, Use.ITERATED
        case ast.Subscript(value=owner, slice=key):
            yield owner, Use.AS_MAPPING if isinstance(literal_value(key), str) else Use.INDEXED
            yield key, Use.PASSED_ON  # The table decides which keys there are.
        case ast.Attribute(value=owner, attr=name) if name not in ("replace", "copy", "pop"):
            yield owner, _USE_BY_ATTRIBUTE.get(name, Use.AS_OBJECT)
        case ast.Compare(left=left, ops=[ast.Is() | ast.IsNot()], comparators=[right]):
            if literal_value(right) is None:
                yield left, Use.TESTED_FOR_NONE
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE(), *_]):
            yield from ((side, Use.COUNTED) for side in [node.left, *node.comparators])
        case ast.BinOp(op=ast.Sub() | ast.Div() | ast.FloorDiv() | ast.Pow()):
            yield from ((side, Use.COUNTED) for side in [node.left, node.right])
        case ast.List(elts=elements, ctx=ast.Load()):
            yield from ((element, Use.PASSED_ON) for element in elements)
        case ast.Call(func=callee, args=arguments):
            yield callee, Use.CALLED
            name = last_name(callee)
            if name == "open" or not (
                hasattr(builtins, name) or hasattr(str, name) or hasattr(dict, name)
            ):
                passed = [*arguments, *(keyword.value for keyword in node.keywords)]
                yield from ((argument, Use.PASSED_ON) for argument in passed)
            if _TAKES_PATHS.fullmatch(dotted_name(callee)):
                yield from ((argument, Use.AS_PATH) for argument in arguments[:1])
            if name == "map":
                yield from ((argument, Use.ITERATED) for argument in arguments[1:])
            elif name == "zip" or (name in ("min", "max", "join") and len(arguments) == 1):
                yield from ((argument, Use.ITERATED) for argument in arguments)
            elif use := _USE_BY_CALLEE.get(name):
                yield from ((a, use) for a in (arguments if name == "range" else arguments[:1]))


_CONVERTERS = frozenset({"int", "float", "Decimal", "Fraction"})


def _conversions(node: ast.AST) -> Iterator[tuple[ast.expr, Use]]:
    match node:
        case ast.Assign([ast.Name(name)], ast.Call(ast.Name("str"), [ast.Name() as operand])):
            yield from [(operand, Use.CONVERTED)] * (operand.id == name)
        case ast.Call(ast.Name("map"), [converter, operand]) | ast.Call(converter, [operand]):
            yield from [(operand, Use.CONVERTED)] * (last_name(converter) in _CONVERTERS)
        case (
            ast.For(target, source)
            | ast.ListComp(_, [ast.comprehension(target, source)])
            | ast.GeneratorExp(_, [ast.comprehension(target, source)])
        ):
            calls = (part for part in walk(node) if isinstance(part, ast.Call))
            converted = {code_of(operand) for call in calls for operand, _ in _conversions(call)}
            yield from [(source, Use.CONVERTED)] * (code_of(target) in converted)


def _copied_at(function: FunctionNode) -> dict[str, int]:
    """Return the line after which each name holds a copy of its items, as after `xs = list(xs)`."""
    lines: dict[str, int] = {}
    for node in walk_scope(*function.body):
        match node:
            case ast.Assign([ast.Name(name)], value) if name not in lines:
                uses = (pair for part in walk(value) for pair in uses_of(part))
                if any(
                    use is Use.ITERATED and dotted_name(operand) == name for operand, use in uses
                ):
                    lines[name] = node.end_lineno or node.lineno
    return lines


_CERTAIN = {
    Use.MEASURED: Use.ALWAYS_MEASURED,
    Use.INDEXED: Use.ALWAYS_INDEXED,
    Use.AS_MAPPING: Use.ALWAYS_INDEXED,
}


def _certain_uses(body: list[ast.stmt]) -> Iterator[tuple[str, Use]]:
    """Yield what every call does with the argument itself, before it returns or rebinds the name."""
    rebound: set[str] = set()
    survivor = None
    for statement in body:
        for node in _always_run(statement):
            for operand, use in uses_of(node):
                name = code_of(operand) if use in _CERTAIN else ""
                if name and name not in rebound and survivor in (None, name):
                    yield name, _CERTAIN[use]
        parts = list(walk_scope(statement))
        targets = (part for part in parts if isinstance(getattr(part, "ctx", None), ast.Store))
        rebound |= {code_of(part) for part in targets if isinstance(part, ast.Name | ast.Attribute)}
        if any(isinstance(part, ast.Return) for part in parts):
            # An iterator is neither false nor None, so it gets past `if not xs: return`.
            absent = _absent_name(statement)
            if not absent or survivor not in (None, absent):
                return
            survivor = absent


def _absent_name(statement: ast.stmt) -> str | None:
    match statement:
        case ast.If(ast.UnaryOp(ast.Not(), ast.Name(name)), _, []):
            return name
        case ast.If(ast.Compare(ast.Name(name), [ast.Is()], [ast.Constant(None)]), _, []):
            return name
    return None


def _always_run(statement: ast.stmt) -> list[ast.AST]:
    """Return the parts of a statement that run whenever it does."""
    found: list[ast.AST] = [statement]
    for node in found:  # It grows as it is read.
        match node:
            case ast.If(first) | ast.IfExp(first) | ast.While(first) | ast.For(iter=first):
                found.append(first)
            case ast.Assert(first) | ast.BoolOp(values=[first, *_]) | ast.Match(first):
                found.append(first)
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                found.append(node.generators[0].iter)
            case _ if not hasattr(node, "body"):
                found += children(node)
    return found


_UFUNCS = frozenset(
    "abs absolute add arccos arcsin arctan arctan2 cbrt ceil cos cosh deg2rad degrees divide exp "
    "exp2 expm1 floor hypot log log10 log1p log2 multiply power rad2deg radians sin sinh sqrt "
    "square subtract tan tanh clip interp maximum minimum mod sign sinc where".split()
)
_SCALAR_CALLEES = frozenset("int float round max min range".split())
_RESHAPERS = frozenset(
    "atleast_1d atleast_2d atleast_3d broadcast_arrays broadcast_to column_or_1d flatten ravel "
    "squeeze".split()
)


def _numerical_uses(node: ast.AST) -> Iterator[tuple[ast.expr, Use]]:
    match node:
        case ast.BinOp(left=left, right=right):
            yield from ((side, Use.IN_ARITHMETIC) for side in (left, right))
        case ast.Call(func=callee, args=arguments):
            name = last_name(callee)
            owner = callee.value if isinstance(callee, ast.Attribute) else None
            library = owner.id if isinstance(owner, ast.Name) else ""
            if name in _RESHAPERS:
                yield from ((it, Use.RESHAPED) for it in [*arguments, owner or callee])
            elif (name in _UFUNCS and library in _ARRAY_LIBRARIES) or _is_scipys(callee):
                yield from ((it, Use.IN_UFUNC) for it in _terms(*arguments))
            elif name in _UFUNCS and not owner:
                yield from ((it, Use.IN_MATHS) for it in _terms(*arguments))
            elif library == "math" or (not owner and name in _SCALAR_CALLEES):
                yield from ((it, Use.AS_SCALAR) for it in _terms(*arguments))
            elif name.startswith("bisect") or name == "searchsorted":
                yield from ((it, Use.SEARCHED) for it in [*arguments[:1], owner or callee])
        case ast.If(test=test) | ast.IfExp(test=test) | ast.Assert(test=test):
            adapts = isinstance(node, ast.If) and not isinstance(node.body[-1], ast.Raise)
            for term in _terms(test):
                yield term, Use.AS_SCALAR
                if adapts and isinstance(term, ast.Attribute) and term.attr == "ndim":
                    yield term.value, Use.RESHAPED
        case ast.While(test=test, body=body):
            yield from ((term, Use.AS_SCALAR) for term in _terms(test))
            parts = list(walk(*body))
            if any(map(_is_midpoint, parts)):
                yield from ((p.value, Use.SEARCHED) for p in parts if isinstance(p, ast.Subscript))


def _is_scipys(callee: ast.expr) -> bool:
    """Its special functions and its distributions all work element by element."""
    return dotted_name(callee).removeprefix("scipy.").startswith(("special.", "stats."))


def _terms(*expressions: ast.expr) -> Iterator[ast.expr]:
    """Yield the values that expressions calculate with, or compare by size or equality."""
    pending = list(expressions)
    while pending:
        match pending.pop():
            case ast.BinOp(left=left, right=right):
                pending += [left, right]
            case ast.UnaryOp(operand=operand):
                pending.append(operand)
            case ast.BoolOp(values=values):
                pending += values
            case ast.Compare(left=left, ops=[operator, *_], comparators=others):
                pending += [] if isinstance(operator, ast.Is | ast.IsNot) else [left, *others]
            case term:
                yield term


def _searched_by_recursion(function: FunctionNode) -> Iterator[str]:
    parts = list(walk(*function.body))
    calls = (last_name(it) for it in parts if isinstance(it, ast.Call))
    if any(map(_is_midpoint, parts)) and function.name in calls:
        items = (it for it in parts if isinstance(it, ast.Subscript))
        yield from (dotted_name(it.value) for it in items if not isinstance(it.slice, ast.Slice))


def _is_midpoint(node: ast.AST) -> bool:
    match node:
        case ast.BinOp(ast.BinOp(), ast.FloorDiv(), ast.Constant(2)):
            return True
        case ast.BinOp(ast.BinOp(), ast.RShift(), ast.Constant(1)):
            return True
    return False
