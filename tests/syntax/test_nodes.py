"""Our quick walk over a tree finds what `ast.walk` does."""

import ast

from slice_engine.syntax.nodes import walk

SOURCE = """
from . import a as b
@c
class D(E, f=1):
    async def g(h, /, i: int = 2, *j, k, l=3, **m) -> n:
        global o
        async with p as q, r:
            del s[1:, ::2]
        try:
            t = {**u, 1: f"{v!r:>{w}}"}
        except* X as y:
            raise z from None
        match a:
            case [1, *rest] | {"k": None, **others} | D(1, f=_) as whole if b:
                return [x async for x in (lambda: -1 < 2)() if x and not x]
"""


def test_a_walk_leaves_out_only_operators_and_contexts():
    tree = ast.parse(SOURCE)
    signs = ast.expr_context | ast.operator | ast.unaryop | ast.cmpop | ast.boolop
    assert walk(tree) == [node for node in ast.walk(tree) if not isinstance(node, signs)]
