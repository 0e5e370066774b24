"""Keep a recursive body from running into its own guards."""

import ast
import textwrap
from dataclasses import replace

from slice_engine.actions.generate.candidate import Body, renamed
from slice_engine.actions.generate.prompt import header_of
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import names_in, walk_scope
from slice_engine.syntax.signature import Passing

_PREFIXES = {Passing.POSITIONAL: "", Passing.VARIADIC: "*", Passing.KEYWORDS: "**"}


def with_inner_recursion(body: Body, function: Function) -> Body:
    """Move the recursion into a helper, since its base case often lies outside the contract."""
    tree = ast.parse(body.code)
    is_plain = isinstance(function.node, ast.FunctionDef) and not function.is_method
    is_generator = any(isinstance(n, ast.Yield | ast.YieldFrom) for n in walk_scope(tree))
    # A decorator, such as a cache, must go on seeing the recursive calls.
    if function.name not in names_in(tree) or not is_plain or is_generator or function.decorators:
        return body
    if any(
        isinstance(n, ast.Constant) and "\n" in str(n.value) and n.lineno != n.end_lineno
        for n in ast.walk(tree)
    ):
        return body  # Indenting would change a string that spans lines.
    helper = "recurse"
    while helper in names_in(tree) or helper in function.signature.names:
        helper += "_"
    inner = renamed(
        f"{header_of(function.node)}\n{textwrap.indent(body.code, '    ')}", {function.name: helper}
    )
    arguments = ", ".join(
        _PREFIXES.get(p.passing, f"{p.name}=") + p.name for p in function.signature.parameters
    )
    return replace(body, code=f"{inner}\n\nreturn {helper}({arguments})")
