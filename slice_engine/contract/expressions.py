"""Tell pure expressions from others, and fold them over known values within fixed limits."""

import ast
import functools
import math
import operator
from collections.abc import Collection, Mapping, Sized
from typing import Any

from slice_engine.syntax.nodes import dotted_name, names_in

PURE_BUILTINS = frozenset(
    "abs all any bool bytes callable chr complex dict divmod enumerate float frozenset int "
    "isinstance len list max min ord reversed round set sorted str sum tuple type zip".split()
)
PURE_MATH = frozenset("ceil floor gcd inf isclose isfinite isinf isnan isqrt log2 sqrt".split())
_PURE_METHODS = frozenset(
    "bit_length count endswith find get is_integer issubset issuperset items keys lower lstrip "
    "rstrip split startswith strip upper values".split()
) | {name for name in dir(str) if name.startswith("is")}
_PURE_NODES = (
    *(ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Compare, ast.IfExp, ast.Call, ast.keyword),
    *(ast.Constant, ast.Name, ast.Attribute, ast.Subscript, ast.Slice),
    *(ast.Tuple, ast.List, ast.Set, ast.Dict, ast.GeneratorExp, ast.ListComp, ast.SetComp),
    *(ast.comprehension, ast.boolop, ast.operator, ast.unaryop, ast.cmpop, ast.expr_context),
)
_LARGEST_RESULT = 100_000


def impurity(expression: ast.expr, parameters: Collection[str]) -> str | None:
    """Say why an expression is not a pure test of the parameters, or return None if it is."""
    nodes = list(ast.walk(expression))
    loops = names_in(*(node.target for node in nodes if isinstance(node, ast.comprehension)))
    known = {*PURE_BUILTINS, "math", "range", *loops, *(p.partition(".")[0] for p in parameters)}
    for node in nodes:
        match node:
            case ast.Name(id=name) if name not in known:
                return f"it uses {name}, which is not a parameter"
            case ast.Attribute(value=ast.Name(id="math"), attr=name) if name in PURE_MATH:
                pass
            case ast.Attribute(attr=name):
                if name not in _PURE_METHODS and dotted_name(node) not in parameters:
                    return f"it uses .{name}, which may have effects"
            case ast.Call(func=ast.Name(id=name)) if name in parameters or name in loops:
                return f"it calls {name}"
            case ast.Call(func=callee) if not isinstance(callee, ast.Name | ast.Attribute):
                return "it calls a computed function"
            case ast.comprehension(is_async=1):
                return "it awaits"
            case _ if not isinstance(node, _PURE_NODES):
                return f"it holds a {type(node).__name__} expression"
    return None


def calculate(code: str, values: Mapping[str, object]) -> object:
    """Evaluate arithmetic that we spelled ourselves. It raises whatever the arithmetic does."""
    return run(_calculation(code), values)


@functools.lru_cache(maxsize=256)
def _calculation(code: str) -> Any:
    return compile_bounded(ast.parse(code, mode="eval").body)


def compile_bounded(expression: ast.expr) -> Any:
    """Compile an expression so that its arithmetic cannot take much time or memory."""
    tree = ast.fix_missing_locations(ast.Expression(_BoundArithmetic().visit(expression)))
    return compile(tree, "<condition>", "eval")


def run(code: Any, scope: Mapping[str, object]) -> object:
    return eval(code, {"__builtins__": {}, "__bounded": _bounded, **scope})


class _BoundArithmetic(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        name = {ast.Pow: "pow", ast.Mult: "mul", ast.LShift: "lshift", ast.Mod: "mod"}.get(
            type(node.op)
        )
        if not name:
            return node
        arguments = [ast.Constant(name), node.left, node.right]
        return ast.Call(ast.Name("__bounded", ast.Load()), arguments, [])


def _bounded(name: str, left: Any, right: Any) -> object:
    if isinstance(left, Sized) or isinstance(right, Sized):
        raise TypeError("only numbers are folded")
    if name in ("pow", "lshift") and abs(right) * math.log2(abs(left) + 2) > _LARGEST_RESULT:
        raise OverflowError("the result is too large to fold")
    return getattr(operator, name)(left, right)
