"""Find the code for one function in a model's reply."""

import ast
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from slice_engine.syntax.blocks import Code
from slice_engine.syntax.nodes import FunctionNode, is_placeholder, statements_of, try_parse

_FENCED = re.compile(
    r"^[ \t]*(?:```|~~~)[^\n]*\n(.*?)(?:^[ \t]*(?:```|~~~)|```[ \t]*$|\Z)", re.M | re.S
)
_CODE_START = re.compile(r"^[ \t]*(?:async def|def|class|import|from) ", re.MULTILINE)
_UNINDENTED = re.compile(r"\n(?=\S)")
_MOST_RETRIES = 20


class Found(NamedTuple):
    code: Code
    function: FunctionNode


def find_function(reply: str, name: str, header: str) -> Found | None:
    """Return the definition called `name`; failing that, the last one; failing that, a bare body."""
    reply = reply.replace("\r\n", "\n")
    blocks = _FENCED.findall(reply)
    if not blocks:
        start = _CODE_START.search(reply)
        blocks = [reply, reply[start.start() :]] if start else [reply]
    parsed = [code for block in blocks if (code := _longest_valid(textwrap.dedent(block)))]
    definitions = [Found(code, node) for code in parsed for node in _definitions(code.statements)]
    if named := [found for found in definitions if found.function.name == name]:
        return named[-1] if len({id(found.code) for found in named}) == 1 else _first_real(named)
    for code in parsed:
        if any(
            isinstance(node, ast.Return)
            for s in code.statements
            if not isinstance(s, FunctionNode | ast.ClassDef)
            for node in ast.walk(s)
        ):
            whole = Code.parse(f"{header}\n{textwrap.indent(code.text, '    ')}")
            if whole and isinstance(whole.statements[0], FunctionNode):
                return Found(whole, whole.statements[0])
    return definitions[-1] if definitions else None


def _first_real(named: list[Found]) -> Found:
    """A reply may quote the stub before it answers, or offer variants after."""
    return next((found for found in named if not is_empty(found.function)), named[0])


def is_empty(node: FunctionNode) -> bool:
    return all(map(is_placeholder, statements_of(node)))


def _definitions(statements: list[ast.stmt]) -> Iterator[FunctionNode]:
    for statement in statements:
        members = statement.body if isinstance(statement, ast.ClassDef) else [statement]
        yield from (member for member in members if isinstance(member, FunctionNode))


def _longest_valid(text: str) -> Code | None:
    """Parse the text, dropping prose or a cut-off statement from its end."""
    ends = [len(text), *(match.start() for match in _UNINDENTED.finditer(text))]
    for end in sorted(ends, reverse=True)[:_MOST_RETRIES]:
        if (tree := try_parse(text[:end])) and tree.body:
            return Code(text[:end], tree.body, first_line=1)
    return None
