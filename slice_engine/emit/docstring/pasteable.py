"""Spell a doctest with no backslash and no triple quote, so that it means the same in any docstring."""

import ast
import re
from collections.abc import Iterable
from functools import reduce
from itertools import groupby

from slice_engine.syntax.nodes import try_parse

TRACEBACK = "Traceback (most recent call last):\n  ...\n"

_UNSAFE = re.compile(r"""\\|'{3}|"{3}""")
# An escape, a triple quote, a control character, or a blank line, which would end the output.
_UNSAFE_OUTPUT = re.compile(
    r"""(?:\\(?:x\w\w|u\w{4}|U\w{8}|.|$)|'{3,}|"{3,}|[\x00-\x09\x0b-\x1f\x7f-\x9f]|\n\s*(?=\n|\Z))+"""
)


def pasteable_doctest(sources: Iterable[str], output: str) -> str:
    """Return a doctest whose last source gives the output. Unsafe parts of the output become `...`."""
    lines = [">>> " + _respelled(source).replace("\n", "\n... ") for source in sources]
    output = _UNSAFE_OUTPUT.sub("...", output)
    if "..." in output.removeprefix(TRACEBACK):
        lines[-1] += "  # doctest: +ELLIPSIS"
    return "\n".join([*lines, output])


def is_pasteable(text: str) -> bool:
    return not _UNSAFE.search(text)


def _respelled(source: str) -> str:
    tree = None if is_pasteable(source) else try_parse(source)
    return ast.unparse(_Literals().visit(tree)) if tree else source


class _Literals(ast.NodeTransformer):
    """Writes a line break in a string as `chr(10)`, and so on."""

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if is_pasteable(repr(node.value)):
            return node
        if isinstance(node.value, bytes):
            return ast.Name(f"bytes({list(node.value)})")
        pieces: list[str] = []
        for is_plain, run in groupby(str(node.value), _is_plain):
            text = "".join(run)
            pieces += [repr(text)] if is_plain else [f"chr({ord(char)})" for char in text]
        # As a tree, the sum gets brackets where it needs them.
        terms: list[ast.expr] = [ast.Name(piece) for piece in pieces]
        return reduce(lambda left, right: ast.BinOp(left, ast.Add(), right), terms)


def _is_plain(char: str) -> bool:
    return char.isprintable() and char not in "\\'\""
