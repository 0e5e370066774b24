"""Cut a module into blocks that parse by themselves.

A syntax error then costs one block instead of the file, and after an edit only the blocks
whose text changed are parsed again.
"""

import ast
import functools
import re
from collections.abc import Iterable, Iterator, MutableMapping, Sequence
from itertools import islice
from typing import NamedTuple

from slice_engine.syntax.docstring import Docstring
from slice_engine.syntax.newer import parse_any
from slice_engine.syntax.nodes import (
    COMMENT,
    PARSE_ERRORS,
    STRING,
    DefinitionNode,
    ImportNode,
    bindings_in,
    bound_names,
)
from slice_engine.syntax.text import LINE_BREAK, Lines, Span

INDENT_WRAPPER = "if 1:"
"""Indented code parses below this line. Dedenting it would change its strings."""

_DEFINITION = r"(?:@|(?:async[ \t]+)?def\b|class\b)"
_ANY_DEFINITION = re.compile(rf"[\r\n](?={_DEFINITION})(?P<cut>)")
_TRUE_DEFINITION = re.compile(rf"{COMMENT}|{STRING}|{_ANY_DEFINITION.pattern}")
_STATEMENT = re.compile(
    rf"(?:^|(?<=[\r\n\ufeff]))(?:(?P<indent>[ \t]+)(?={_DEFINITION})|(?=[^\W\d]|[@\"']))"
)
_INDENTED = re.compile(r"\s*?(?<![^\r\n])[ \t]+[^\s#]")
_INDENTED_DEFINITION = re.compile(rf"[ \t]+{_DEFINITION}")
_SCOPE = re.compile(r"[ \t]*(?:async[ \t]+)?(?P<keyword>def|class)[ \t]+(?P<name>\w+)")
_DOCSTRING = re.compile(rf":\s*+(?:{COMMENT}\s*+)*+[rRuU]?(?:{STRING})")
_SUITES: dict[type, tuple[str, ...]] = {
    **dict.fromkeys([ast.If, ast.For, ast.AsyncFor, ast.While], ("orelse", "body")),
    **dict.fromkeys([ast.With, ast.AsyncWith, ast.ExceptHandler, ast.match_case], ("body",)),
    **dict.fromkeys([ast.Try, ast.TryStar], ("finalbody", "orelse", "handlers", "body")),
    ast.Match: ("cases",),
}


class ParsedCode:
    """Parsed text. It does not know its place in the file, so it survives edits elsewhere."""

    def __init__(self, text: str, statements: list[ast.stmt], first_line: int) -> None:
        self.text = text
        self.statements = statements
        self._first_line = first_line
        self._docstrings: dict[ast.Constant, Docstring] = {}

    @classmethod
    def parse(cls, text: str, *, may_be_indented: bool = False) -> "ParsedCode | None":
        plain = LINE_BREAK.sub("\n", text) if "\r" in text else text
        if not (_INDENTED if may_be_indented else _INDENTED_DEFINITION).match(text):
            tree = _try_parse(plain)
            return cls(text, tree.body, first_line=1) if tree else None
        match _try_parse(f"{INDENT_WRAPPER}\n{plain}"):
            case ast.Module(body=[ast.If(body=statements)]):
                return cls(text, statements, first_line=2)
        return None

    @functools.cached_property
    def starts_with_definition(self) -> bool:
        return bool(re.match(_DEFINITION, self.text))

    @functools.cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    @functools.cached_property
    def definitions(self) -> list[tuple[DefinitionNode, tuple[DefinitionNode, ...]]]:
        """Each function and class, with the definitions around it."""
        return list(_definitions(self.statements, ()))

    @functools.cached_property
    def bindings(self) -> dict[str, list[ast.stmt]]:
        return bindings_in(self.statements)

    @functools.cached_property
    def assigned_globals(self) -> set[str]:
        """The global names that its functions assign."""
        return {
            name
            for node, _ in (self.definitions if "global" in self.text else ())
            for statement in statements_within(node.body)
            if isinstance(statement, ast.Global)
            for name in bound_names(*node.body).intersection(statement.names)
        }

    @functools.cached_property
    def origins(self) -> dict[str, str]:
        """The full name behind each global name that it imports, also within an `if` or a `try`."""
        return origins_in(self.statements) if "import" in self.text else {}

    def span(self, node: ast.stmt | ast.expr | ast.arg) -> Span:
        start = self._offset(node.lineno, node.col_offset)
        return Span(start, self._offset(node.end_lineno or 0, node.end_col_offset or 0))

    def whole_lines(self, statement: ast.stmt) -> Span:
        """Return the lines of a statement, with its decorators and its last line break."""
        start, end = self.span(statement)
        if decorators := getattr(statement, "decorator_list", None):
            start = self.text.rfind("@", 0, self.span(decorators[0]).start)
        return Span(self.lines.around(start).start, self.lines.after(end))

    def docstring(self, node: ast.Constant) -> Docstring:
        if node not in self._docstrings:
            self._docstrings[node] = Docstring.from_literal(self.span(node).of(self.text))
        return self._docstrings[node]

    def _offset(self, line_number: int, byte_column: int) -> int:
        start = self.lines.starts[line_number - self._first_line]
        head = self.text[start : start + byte_column]
        return start + len(head if head.isascii() else head.encode()[:byte_column].decode())


class EnclosingScope(NamedTuple):
    name: str
    is_class: bool


class Block(NamedTuple):
    origin: int
    code: ParsedCode
    scopes: tuple[EnclosingScope, ...] = ()
    """The definitions around it, which did not parse as a whole."""
    is_intact: bool = True
    """False where only a function's header and docstring could be saved."""

    @property
    def names(self) -> set[str]:
        """The global names that it defines, or whose definition it is a part of."""
        defining = (node for node in self.code.statements if not isinstance(node, ImportNode))
        return bound_names(*defining) | {scope.name for scope in self.scopes[:1]}


def split_blocks(
    text: str, regions: Iterable[Span], previous: Sequence[Block], *, are_cells: bool
) -> tuple[list[Block], list[Span]]:
    """Return the regions' blocks, and the parts that do not parse. Previous code is reused."""
    known = {block.code.text: block.code for block in previous}
    numbers = {block.code: number for number, block in enumerate(previous)}
    blocks: list[Block] = []
    broken: list[Span] = []
    for start, stop in regions:
        # IPython takes away an indentation that a whole cell has.
        is_indented = are_cells and _INDENTED.match(text, start, stop)
        if is_indented and (code := ParsedCode.parse(text[start:stop], may_be_indented=True)):
            blocks.append(Block(start, code))
            continue
        while start < stop:
            if not (code := _next_code(text, start, stop, known)):
                # An unclosed string would hide every later definition, so do not skip strings.
                end = _next_cut(text, start, stop, _ANY_DEFINITION)
                blocks += _salvage(text, Span(start, end), known)
                broken.append(Span(start, end))
                start = end
                continue
            blocks.append(Block(start, code))
            if code in numbers:
                followers = islice(previous, numbers[code] + 1, None)
                blocks += _unchanged(followers, text, start + len(code.text), stop, known)
            start = blocks[-1].origin + len(blocks[-1].code.text)
    return blocks, broken


def _unchanged(
    old: Iterable[Block], text: str, start: int, stop: int, known: MutableMapping[str, ParsedCode]
) -> list[Block]:
    """Return the run of old blocks whose text follows here unchanged. This saves looking for cuts."""
    run = []
    for block in old:
        code = block.code
        if not (code.starts_with_definition and text.startswith(code.text, start, stop)):
            break
        run.append(block if block.origin == start else Block(start, code))
        start += len(code.text)
    del run[-1:]  # More may have been written at the end of the last one.
    for block in run:
        known.pop(block.code.text, None)
    return run


def _next_code(
    text: str, start: int, stop: int, known: MutableMapping[str, ParsedCode]
) -> ParsedCode | None:
    """Parse up to the next definition. Skip strings, which is slow, only if the first cut fails."""
    quick = _next_cut(text, start, stop, _ANY_DEFINITION)
    if code := _parse(text[start:quick], known):
        return code
    careful = _next_cut(text, start, stop, _TRUE_DEFINITION)
    return _parse(text[start:careful], known) if careful != quick else None


def _definitions(
    nodes: list[ast.stmt], parents: tuple[DefinitionNode, ...]
) -> Iterator[tuple[DefinitionNode, tuple[DefinitionNode, ...]]]:
    for node in statements_within(nodes):
        if isinstance(node, DefinitionNode):
            yield node, parents
            yield from _definitions(node.body, (*parents, node))


def origins_in(statements: list[ast.stmt]) -> dict[str, str]:
    """Return the full name behind each name that the statements of one scope import."""
    found: dict[str, str] = {}
    for node in statements_within(statements):
        if isinstance(node, ast.Import):
            packages = (alias.name.partition(".")[0] for alias in node.names if not alias.asname)
            found |= {name: name for name in packages}
            found |= {alias.asname: alias.name for alias in node.names if alias.asname}
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            found |= {alias.asname or alias.name: f"{module}.{alias.name}" for alias in node.names}
    return found


def statements_within(nodes: list[ast.stmt]) -> list[ast.AST]:
    """Return the statements of one scope at any depth, with its handlers and cases, in order."""
    found, pending = [], list[ast.AST](reversed(nodes))
    while pending:
        found.append(node := pending.pop())
        for field in _SUITES.get(type(node), ()):
            pending += reversed(getattr(node, field))
    return found


def _try_parse(text: str) -> ast.Module | None:
    try:
        return parse_any(text)
    except PARSE_ERRORS:
        return None


def _parse(text: str, known: MutableMapping[str, ParsedCode]) -> ParsedCode | None:
    return known.pop(text, None) or ParsedCode.parse(text)


def _salvage(text: str, region: Span, known: MutableMapping[str, ParsedCode]) -> Iterator[Block]:
    """Yield the top-level statements and the definitions that parse in a broken region."""
    around: list[tuple[int, EnclosingScope]] = []
    done = region.start
    for statement in _STATEMENT.finditer(text, region.start, region.end):
        start, width = statement.start(), len(statement["indent"] or "")
        if start < done:
            continue
        around = [(outer, scope) for outer, scope in around if outer < width]
        scopes = tuple(scope for _, scope in around)
        sibling = _line_pattern(width, r"(?!el(?:se|if)\b|except\b|finally\b)[^\s#)\]}]")
        end = _next_cut(text, start, region.end, sibling)
        if code := _parse(text[start:end], known):
            yield Block(start, code, scopes)
            done = end
        elif header := _SCOPE.match(text, start):
            around.append((width, EnclosingScope(header["name"], header["keyword"] == "class")))
            docstring = _DOCSTRING.search(text, start, end) if header["keyword"] == "def" else None
            if docstring and (code := _parse(text[start : docstring.end()], known)):
                yield Block(start, code, scopes, is_intact=False)
                done = docstring.end()


@functools.lru_cache(maxsize=64)
def _line_pattern(width: int, opening: str) -> re.Pattern[str]:
    return re.compile(rf"{COMMENT}|{STRING}|[\r\n](?P<cut>)(?=[ \t]{{0,{width}}}{opening})")


def _next_cut(text: str, start: int, stop: int, pattern: re.Pattern[str]) -> int:
    """Return the next line that the pattern marks, keeping decorators with their definition."""
    line = start
    for match in pattern.finditer(text, start, stop):
        if match.lastgroup != "cut":
            continue
        if not text[line : match.end()].lstrip(" \t").startswith("@"):
            return match.end()
        line = match.end()
    return stop
