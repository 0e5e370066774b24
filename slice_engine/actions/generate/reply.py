"""Find the code for one function in a model's reply."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from slice_engine.syntax.blocks import INDENT_WRAPPER, ParsedCode
from slice_engine.syntax.indentation import dedented, indented, margin_of
from slice_engine.syntax.nodes import (
    STRING,
    FunctionNode,
    is_placeholder,
    statements_of,
    try_parse,
    walk_scope,
)
from slice_engine.syntax.text import LINE_BREAK

_FENCED = re.compile(
    r"^([ \t]*)(`{3,}+|~{3,}+)[^\n]*\n(.*?)(?:^[ \t]*\2|\2[ \t]*$|\Z)", re.M | re.S
)
_CODE_START = re.compile(rf"{STRING}|^[ \t]*(async def|def|class|import|from) ", re.MULTILINE)
_UNINDENTED = re.compile(r"\n(?=\S)")
_MOST_RETRIES = 20


class FoundFunction(NamedTuple):
    code: ParsedCode
    function: FunctionNode


def find_function(reply: str, name: str, header: str) -> FoundFunction | None:
    """Return the definition called `name`; failing that, the last one; failing that, a bare body."""
    blocks = _blocks(LINE_BREAK.sub("\n", reply))
    parsed = [code for block in blocks if (code := _longest_valid(block))]
    definitions = [
        FoundFunction(code, node) for code in parsed for node in _definitions(code.statements)
    ]
    if named := [found for found in definitions if found.function.name == name]:
        return named[-1] if len({id(found.code) for found in named}) == 1 else _first_real(named)
    for code in parsed:
        whole = ParsedCode.parse(f"{header}\n{indented(code.text)}")
        if whole and isinstance(node := whole.statements[0], FunctionNode) and _is_a_body(node):
            return FoundFunction(whole, node)
    return definitions[-1] if definitions else None


def _is_a_body(function: FunctionNode) -> bool:
    """Tell bare statements that do the function's work from a script that defines or calls one."""
    nodes = list(walk_scope(*function.body))
    if any(isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) for node in nodes):
        return True
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    if function.name in names or any(_definitions(function.body)):
        return False
    parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    effects = ast.Call | ast.Assign | ast.AugAssign | ast.Delete | ast.Raise
    return bool(names & parameters) and any(isinstance(node, effects) for node in nodes)


def _blocks(reply: str) -> list[str]:
    if _parsed(reply):
        return [reply]  # What looks like a fence may stand in a string.
    if fenced := _FENCED.findall(reply):
        return [_without_margin(block, margin) for margin, _, block in fenced]
    start = next((match for match in _CODE_START.finditer(reply) if match[1]), None)
    return [reply, reply[start.start() :]] if start else [reply]


def _without_margin(block: str, margin: str) -> str:
    """In Markdown, the indentation of a fence is no part of any line, even within a string."""
    lines = block.split("\n")
    if all(line.startswith(margin) for line in lines if line.strip()):
        return "\n".join(line.removeprefix(margin) for line in lines)
    return block


def _first_real(named: list[FoundFunction]) -> FoundFunction:
    """A reply may quote the stub before it answers, or offer variants after."""
    return next((found for found in named if not is_empty(found.function)), named[0])


def is_empty(node: FunctionNode) -> bool:
    return all(map(is_placeholder, statements_of(node)))


def _definitions(statements: list[ast.stmt]) -> Iterator[FunctionNode]:
    for statement in statements:
        members = statement.body if isinstance(statement, ast.ClassDef) else [statement]
        yield from (member for member in members if isinstance(member, FunctionNode))


def _longest_valid(text: str) -> ParsedCode | None:
    """Parse the text, dropping prose or a cut-off statement from its end."""
    ends = [len(text), *(match.start() for match in _UNINDENTED.finditer(text))]
    prefixes = (text[:end] for end in sorted(ends, reverse=True)[:_MOST_RETRIES])
    return next(filter(None, map(_parsed, prefixes)), None)


def _parsed(text: str) -> ParsedCode | None:
    if margin_of(text):
        block = try_parse(f"{INDENT_WRAPPER}\n{text}")
        if not block or len(block.body) > 1:
            return None  # A statement further left is no part of this code.
        text = dedented(text)
    tree = try_parse(text)
    return ParsedCode(text, tree.body, first_line=1) if tree and tree.body else None
