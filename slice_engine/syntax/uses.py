"""What a body does with each name, which hints at the kind of value that it holds."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from itertools import chain

from slice_engine.syntax.blocks import origins_in
from slice_engine.syntax.nodes import (
    FunctionNode,
    children,
    code_of,
    dotted_name,
    last_name,
    local_names,
    names_in,
    origin_of,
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
    """It goes into a `sqrt` or its like whose library is not known, as after a star import."""
    IN_ARITHMETIC = auto()
    AS_SCALAR = auto()
    """It decides a branch or is converted, which an array could not be."""
    RESHAPED = auto()
    """The body adapts to the number of its dimensions."""
    SEARCHED = auto()
    """It is the subject of a binary search."""


EVERY_NAME = "*"
Uses = Iterator[tuple[ast.expr, Use]]

# A name that no import traces to a library counts only if it is `np`, or the array API's `xp`.
# To take those for numbers would give guards that crash on arrays.
_ARRAY_LIBRARY = re.compile(r"(?:^|\.)(?:numpy|torch|tensorflow|pandas|cupy|np|xp)(?:\.|$)")
_TAKES_PATHS = re.compile(
    r"(?:os(?:\.path)?|shutil)\.(?!getenv|system)\w+|(?:[\w.]+\.)?(?:open|(?:Pure)?Path)|"
    r"numpy\.(?:load|save)\w*|pandas\.read_\w+"
)
_LOOPING = (
    "sum fsum prod sorted list tuple set frozenset deque iter next enumerate reversed any all"
)
_USE_BY_CALLEE = {
    "len": Use.MEASURED,
    **dict.fromkeys(["isinstance", "type", "hasattr", "callable", "isscalar"], Use.TESTED_FOR_TYPE),
    **dict.fromkeys(["array", "asarray", "asanyarray", "atleast_1d", "as_tensor"], Use.AS_ARRAY),
    **dict.fromkeys([*_LOOPING.split(), "Counter", "pairwise", "fromiter"], Use.ITERATED),
}
_USE_BY_ATTRIBUTE = {
    **dict.fromkeys(set(dir(float)) | set(dir(int)), Use.COUNTED),
    **dict.fromkeys(set(dir(str)) - set(dir(list)), Use.AS_TEXT),
    **dict.fromkeys(set(dir(list)) - set(dir(dict)), Use.INDEXED),
    **dict.fromkeys(["keys", "values", "items", "get", "setdefault"], Use.AS_MAPPING),
    **dict.fromkeys(["shape", "ndim", "dtype", "astype", "reshape"], Use.AS_ARRAY),
}
_BUILT_IN = {*dir(builtins), *dir(str), *dir(dict)} - {"open"}
_CONVERTERS = frozenset({"int", "float", "Decimal", "Fraction"})
_UFUNCS = frozenset(
    "abs absolute add arccos arcsin arctan arctan2 cbrt ceil cos cosh deg2rad degrees divide exp "
    "exp2 expm1 floor hypot log log10 log1p log2 multiply power rad2deg radians sin sinh sqrt "
    "square subtract tan tanh clip interp maximum minimum mod sign sinc where".split()
)
_TAKES_SCALARS = re.compile(r"math\.\w+|int|float|round|max|min|range")
_RESHAPES = re.compile(r"atleast_\dd|broadcast_(?:arrays|to)|column_or_1d|flatten|ravel|squeeze")
_CERTAIN = {
    Use.MEASURED: Use.ALWAYS_MEASURED,
    **dict.fromkeys([Use.INDEXED, Use.AS_MAPPING], Use.ALWAYS_INDEXED),
}


def uses_in(function: FunctionNode, imported: Mapping[str, str]) -> dict[str, set[Use]]:
    """`imported` holds the full name behind each name that the module imports."""
    hidden = local_names(function)
    origins = {name: full for name, full in imported.items() if name not in hidden}
    origins |= origins_in(function.body)
    # A guard that we wrote must not change how the docstring is read the next time.
    body = [statement for statement in function.body if not _is_guard_on_a_bound(statement)]
    nodes, copied_at = walk(*body), _copied_at(function, origins)
    uses = defaultdict(set, {name: {Use.COPIED} for name in copied_at})
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    if any(_ARRAY_LIBRARY.search(origins.get(name, name)) for name in names):
        uses[EVERY_NAME].add(Use.AMONG_ARRAYS)
    inner = (node for node in nodes if not isinstance(node, ast.Name | ast.Constant))
    for operand, use in chain(
        (pair for node in inner for pair in chain(uses_of(node, origins), _in_control_flow(node))),
        _searched_by_recursion(function.name, nodes),
        _certain_uses(body, origins),
    ):
        match operand:
            case ast.Name(name, lineno=line):
                is_of_copy = line > copied_at.get(name, line)
                if not (is_of_copy and use in (Use.AS_ARRAY, Use.IN_UFUNC)):
                    uses[name].add(use)
            case ast.Attribute(ast.Name()):
                uses[dotted_name(operand)].add(use)
    return uses


def _is_guard_on_a_bound(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assert(test, message) | ast.If(test, [ast.Raise(ast.Call(args=[message]))], []):
            is_plain = not any(isinstance(node, ast.Call) for node in walk(test))
            text = ast.unparse(message) if is_plain and isinstance(message, ast.JoinedStr) else ""
            return " must " in text and ", got {" in text
    return False


def is_always_used(function: FunctionNode, name: str) -> bool:
    """Whether every call that returns reads a name, other than to test it."""
    for statement in function.body:
        if hasattr(statement, "body"):
            if any(isinstance(node, ast.Return) for node in walk(statement)):
                return False
        elif not isinstance(statement, ast.Assert) and name in names_in(statement):
            return True
    return False


def uses_of(node: ast.AST, origins: Mapping[str, str]) -> Uses:
    """Yield what one node does with the expressions directly within it."""
    match node:
        case ast.For(iter=source) | ast.comprehension(iter=source) | ast.Starred(source):
            yield source, Use.ITERATED
        case ast.Subscript(owner, key):
            is_named = isinstance(key, ast.Constant) and isinstance(key.value, str)
            yield owner, Use.AS_MAPPING if is_named else Use.INDEXED
            yield key, Use.PASSED_ON  # The table decides which keys there are.
        case ast.Attribute(owner, name) if name not in ("replace", "copy", "pop"):
            yield owner, _USE_BY_ATTRIBUTE.get(name, Use.AS_OBJECT)
        case ast.Compare(left, [ast.Is() | ast.IsNot()], [ast.Constant(None)]):
            yield left, Use.TESTED_FOR_NONE
        case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE(), *_], others):
            yield from _each(Use.COUNTED, left, *others)
        case ast.BinOp(left, operator, right):
            yield from _each(Use.IN_ARITHMETIC, left, right)
            if isinstance(operator, ast.Sub | ast.Div | ast.FloorDiv | ast.Pow):
                yield from _each(Use.COUNTED, left, right)
        case ast.List(elements, ast.Load()):
            yield from _each(Use.PASSED_ON, *elements)
        case ast.Assign([ast.Name(name)], ast.Call(ast.Name("str"), [ast.Name(same) as operand])):
            yield from [(operand, Use.CONVERTED)] * (name == same)
        case ast.Call(callee):
            yield callee, Use.CALLED
            full_name = origin_of(callee, origins) or dotted_name(callee)
            yield from chain(_as_arguments(node, full_name), _in_formula(node, full_name))


def _as_arguments(call: ast.Call, full_name: str) -> Uses:
    name, arguments = full_name.rpartition(".")[2], call.args
    if name not in _BUILT_IN:
        yield from _each(Use.PASSED_ON, *arguments, *(word.value for word in call.keywords))
    if _TAKES_PATHS.fullmatch(full_name):
        yield from _each(Use.AS_PATH, *arguments[:1])
    if operand := _converted_by(call):
        yield operand, Use.CONVERTED
    match name, arguments:
        case ("map", [_, *sources]) | ("zip", sources) | ("min" | "max" | "join", [_] as sources):
            yield from _each(Use.ITERATED, *sources)
        case "range", _:
            yield from _each(Use.COUNTED, *arguments)
        case _, [first, *_] if name in _USE_BY_CALLEE:
            yield first, _USE_BY_CALLEE[name]


def _in_formula(call: ast.Call, full_name: str) -> Uses:
    library, _, name = full_name.rpartition(".")
    receiver = call.func.value if isinstance(call.func, ast.Attribute) else call.func
    # SciPy's special functions and distributions all work element by element.
    is_scipys = full_name.startswith(("scipy.special.", "scipy.stats."))
    if _RESHAPES.fullmatch(name):
        yield from _each(Use.RESHAPED, *call.args, receiver)
    elif is_scipys or (name in _UFUNCS and _ARRAY_LIBRARY.search(library)):
        yield from _each(Use.IN_UFUNC, *_terms(*call.args))
    elif _TAKES_SCALARS.fullmatch(full_name):
        yield from _each(Use.AS_SCALAR, *_terms(*call.args))
    elif name in _UFUNCS and isinstance(call.func, ast.Name):
        yield from _each(Use.IN_MATHS, *_terms(*call.args))
    elif name.startswith("bisect") or name == "searchsorted":
        yield from _each(Use.SEARCHED, *call.args[:1], receiver)


def _in_control_flow(node: ast.AST) -> Uses:
    match node:
        case ast.If(test) | ast.IfExp(test) | ast.Assert(test):
            adapts = isinstance(node, ast.If) and not isinstance(node.body[-1], ast.Raise)
            for term in _terms(test):
                yield term, Use.AS_SCALAR
                if adapts and isinstance(term, ast.Attribute) and term.attr == "ndim":
                    yield term.value, Use.RESHAPED
        case ast.While(test, body):
            yield from _each(Use.AS_SCALAR, *_terms(test))
            if any(map(_is_midpoint, parts := walk(*body))):
                items = (part for part in parts if isinstance(part, ast.Subscript))
                yield from ((item.value, Use.SEARCHED) for item in items)
        case (
            ast.For(target, source)
            | ast.ListComp(_, [ast.comprehension(target, source)])
            | ast.GeneratorExp(_, [ast.comprehension(target, source)])
        ):
            if code_of(target) in map(code_of, filter(None, map(_converted_by, walk(node)))):
                yield source, Use.CONVERTED


def _each(use: Use, *operands: ast.expr) -> Uses:
    return ((operand, use) for operand in operands)


def _converted_by(node: ast.AST) -> ast.expr | None:
    match node:
        case ast.Call(ast.Name("map"), [converter, operand]) | ast.Call(converter, [operand]):
            return operand if last_name(converter) in _CONVERTERS else None
    return None


def _copied_at(function: FunctionNode, origins: Mapping[str, str]) -> dict[str, int]:
    """Return the line after which each name holds a copy of its items, as after `xs = list(xs)`."""
    lines: dict[str, int] = {}
    for node in walk_scope(*function.body):
        match node:
            case ast.Assign([ast.Name(name)], value) if name in names_in(value):
                uses = (pair for part in walk(value) for pair in uses_of(part, origins))
                if name in (dotted_name(operand) for operand, use in uses if use is Use.ITERATED):
                    lines.setdefault(name, node.end_lineno or node.lineno)
    return lines


def _certain_uses(body: list[ast.stmt], origins: Mapping[str, str]) -> Uses:
    """Yield what every call does with the argument itself, before it returns or rebinds the name."""
    rebound: set[str] = set()
    only_name = None
    for statement in body:
        for operand, use in chain(*(uses_of(node, origins) for node in _always_run(statement))):
            name = code_of(operand) if use in _CERTAIN else ""
            if name and name not in rebound and only_name in (None, name):
                yield operand, _CERTAIN[use]
        parts = list(walk_scope(statement))
        targets = (part for part in parts if isinstance(getattr(part, "ctx", None), ast.Store))
        rebound |= {code_of(part) for part in targets if isinstance(part, ast.Name | ast.Attribute)}
        if any(isinstance(part, ast.Return) for part in parts):
            # An iterator is neither false nor None, so it gets past `if not xs: return`.
            match statement:
                case ast.If(ast.UnaryOp(ast.Not(), ast.Name(name)), _, []) | ast.If(
                    ast.Compare(ast.Name(name), [ast.Is()], [ast.Constant(None)]), _, []
                ) if only_name in (None, name):
                    only_name = name
                case _:
                    return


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


def _terms(*expressions: ast.AST) -> Iterator[ast.expr]:
    """Yield the values that expressions calculate with, or compare by size or equality."""
    pending = list(expressions)
    for node in pending:  # It grows as it is read.
        match node:
            case ast.Compare(ops=[ast.Is() | ast.IsNot(), *_]):
                pass
            case ast.BinOp() | ast.UnaryOp() | ast.BoolOp() | ast.Compare():
                pending += children(node)
            case ast.expr():
                yield node


def _searched_by_recursion(function_name: str, nodes: list[ast.AST]) -> Uses:
    calls = (last_name(node) for node in nodes if isinstance(node, ast.Call))
    if any(map(_is_midpoint, nodes)) and function_name in calls:
        for node in nodes:
            if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
                yield node.value, Use.SEARCHED


def _is_midpoint(node: ast.AST) -> bool:
    match node:
        case ast.BinOp(ast.BinOp(), operator, ast.Constant(amount)):
            return (type(operator), amount) in ((ast.FloorDiv, 2), (ast.RShift, 1))
    return False
