"""Recursive bodies: they must not run into their own guards, nor out of stack."""

import ast
import re

import libcst as cst
from libcst import matchers

from slice_engine.actions.generate.context import header_of
from slice_engine.syntax.function import Function
from slice_engine.syntax.indentation import indented
from slice_engine.syntax.nodes import FunctionNode, dotted_name, names_in, parse, walk, walk_scope
from slice_engine.syntax.signature import Passing

_PREFIXES = {Passing.POSITIONAL: "", Passing.VARIADIC: "*", Passing.KEYWORDS: "**"}


def with_inner_recursion(code: str, function: Function) -> str:
    """Move the recursion into a helper, since its base case often lies outside the contract."""
    tree = parse(code)
    is_plain = isinstance(function.node, ast.FunctionDef) and not function.is_method
    # A decorator, such as a cache, must go on seeing the recursive calls.
    if not (is_plain and calls_itself(code, function)) or function.decorators:
        return code
    return code if _yields(tree) else as_helper(header_of(function.node), code, function)


def as_helper(header: str, code: str, function: Function) -> str:
    """Return a body that defines the code under that header, with another name, and calls it."""
    helper, receiver = "recurse", function.signature.receiver
    while helper in names_in(parse(code)) or helper in function.signature.names:
        helper += "_"
    # The helper is a closure, so `self` need not be passed.
    taken = rf"(?:{receiver}\b[^,)]*(?:, )?)?" if receiver else ""
    header = re.sub(rf"def \w+\({taken}", f"def {helper}(", header, count=1)

    def is_own(node: cst.CSTNode) -> bool:
        return cst.Module([]).code_for_node(node) == _spelling(function)

    inner = matchers.replace(
        cst.parse_module(code),
        matchers.Call(func=matchers.MatchIfTrue(is_own)),
        lambda call, _: call.with_changes(func=cst.Name(helper)),
    )
    arguments = ", ".join(
        _PREFIXES.get(p.passing, f"{p.name}=") + p.name for p in function.signature.parameters
    )
    way = "yield from" if _yields(parse(code)) else "return"
    way = "return await" if isinstance(function.node, ast.AsyncFunctionDef) else way
    definition = indented(cst.ensure_type(inner, cst.Module).code)
    return f"{header}\n{definition}\n\n{way} {helper}({arguments})"


def calls_itself(code: str, function: Function) -> bool:
    return _calls(parse(code), _spelling(function))


def recurses(code: str, function: Function) -> bool:
    helpers = (node for node in walk(parse(code)) if isinstance(node, FunctionNode))
    return calls_itself(code, function) or any(_calls(helper, helper.name) for helper in helpers)


def _spelling(function: Function) -> str:
    """Return how a body names its own function."""
    owner = function.signature.receiver or function.signature.owner
    return f"{owner}.{function.name}" if owner else function.name


def _calls(tree: ast.AST, name: str) -> bool:
    return any(isinstance(node, ast.Call) and dotted_name(node.func) == name for node in walk(tree))


def _yields(tree: ast.Module) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in walk_scope(tree))
