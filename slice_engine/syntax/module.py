"""A Python module as text, with the functions that can be found in it."""

import ast
import difflib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from slice_engine.base.errors import SliceError
from slice_engine.base.limits import LARGEST_FILE
from slice_engine.syntax.blocks import Block, split_blocks
from slice_engine.syntax.constructor import PACKAGES, Constructor, recipe_of
from slice_engine.syntax.fields import Recipe
from slice_engine.syntax.function import BUILDERS, Function
from slice_engine.syntax.newer import parse_any
from slice_engine.syntax.nodes import (
    PARSE_ERRORS,
    ImportNode,
    bound_names,
    methods_of,
    per_node,
)
from slice_engine.syntax.notebook import cell_spans, place_in
from slice_engine.syntax.signature import DocstringOwner
from slice_engine.syntax.text import LINE_BREAK, Lines, Place, Span

_bound_by = per_node(bound_names)


class FunctionKey(NamedTuple):
    """Identifies a function across our own changes, which never add or remove one of its name."""

    qualified_name: str
    occurrence: int


class Module:
    def __init__(
        self,
        text: str,
        path: Path | None = None,
        previous: "Module | None" = None,
        only: list[Span] | None = None,
        parsed: Sequence[Block] = (),
    ) -> None:
        """Parse the text, or `only` some of it. The blocks of `previous`, or those `parsed`, are reused."""
        self.text = text
        self.path = path
        self.cells: list[Span] = cell_spans(text)
        """In a notebook, the cells. Each is parsed by itself."""
        regions = [] if self.is_too_large else only or self._regions
        blocks, broken = split_blocks(
            text, regions, previous.blocks if previous else parsed, are_cells=bool(self.cells)
        )
        self.blocks: list[Block] = blocks
        self.broken: list[Span] = broken
        """The regions that do not parse."""

    @property
    def is_too_large(self) -> bool:
        return len(self.text) > LARGEST_FILE

    @property
    def _regions(self) -> list[Span]:
        return self.cells or [Span(int(self.text.startswith("\ufeff")), len(self.text))]

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    @cached_property
    def functions(self) -> list[Function]:
        return [function for own in self.functions_by_block.values() for function in own]

    @cached_property
    def functions_by_block(self) -> dict[Block, list[Function]]:
        recipes: dict[str, Recipe] = {}
        by_block: dict[Block, list[Function]] = {}
        for block in self.blocks:
            functions = by_block[block] = []
            for node, parents in block.code.definitions:
                if not isinstance(node, ast.ClassDef):
                    functions.append(Function(block, node, parents, self.origins))
                elif self._may_have_fields and (recipe := recipe_of(node, self.origins, recipes)):
                    recipes[node.name] = recipe
                    if "__init__" not in methods_of(node):
                        functions.append(
                            Constructor.of(block, (*parents, node), self.origins, recipe)
                        )
        return by_block

    @property
    def classes(self) -> list[ast.ClassDef]:
        nodes = (node for block in self.blocks for node, _ in block.code.definitions)
        return [node for node in nodes if isinstance(node, ast.ClassDef)]

    @cached_property
    def origins(self) -> dict[str, str]:
        """The full name behind each imported global name."""
        return {name: full for block in self.blocks for name, full in block.code.origins.items()}

    @cached_property
    def _may_have_fields(self) -> bool:
        return any(origin.startswith(PACKAGES) for origin in self.origins.values())

    @cached_property
    def functions_by_name(self) -> dict[str, list[Function]]:
        """By the name that a call would use."""
        by_name = defaultdict(list)
        for function in self.functions:
            is_builder = function.name in BUILDERS and function.is_method
            by_name[function.scopes[-1].name if is_builder else function.name].append(function)
        return dict(by_name)

    def named(self, qualified_name: str) -> list[Function]:
        *scopes, name = qualified_name.split(".")
        namesakes = self.functions_by_name.get(name, [])
        if scopes and name in BUILDERS:
            namesakes = namesakes + self.functions_by_name.get(scopes[-1], [])
        return [function for function in namesakes if function.qualified_name == qualified_name]

    def key_of(self, function: Function) -> FunctionKey:
        name = function.qualified_name
        return FunctionKey(name, self.named(name).index(function))

    def keyed(self, key: FunctionKey) -> Function:
        namesakes = self.named(key.qualified_name)
        if key.occurrence >= len(namesakes):
            raise SliceError("it went with the body of the function around it")
        return namesakes[key.occurrence]

    @cached_property
    def documented(self) -> list[Function]:
        return [function for function in self.functions if function.docstring.strip()]

    @cached_property
    def statements(self) -> list[tuple[Block, ast.stmt]]:
        """The top-level statements that parse."""
        return [
            (block, statement)
            for block in self.blocks
            if not block.code.text.startswith((" ", "\t")) or not block.scopes
            for statement in block.code.statements
        ]

    @cached_property
    def imports(self) -> list[tuple[Block, ast.stmt]]:
        return [pair for pair in self.statements if isinstance(pair[1], ImportNode)]

    @cached_property
    def bindings(self) -> dict[str, list[ast.stmt]]:
        """For each global name, the top-level statements that bind it."""
        bindings = defaultdict(list)
        for _, statement in self.statements:
            for name in _bound_by(statement):
                bindings[name].append(statement)
        return dict(bindings)

    @cached_property
    def syntax_errors(self) -> list[tuple[Span, str]]:
        """The first error of the file, or of each cell that has one."""
        regions = (region for region in self._regions if any(map(region.overlaps, self.broken)))
        return list(filter(None, map(self._error_in, regions)))

    @property
    def syntax_error(self) -> tuple[Span, str] | None:
        return next(iter(self.syntax_errors), None)

    def _error_in(self, region: Span) -> tuple[Span, str] | None:
        try:
            parse_any(LINE_BREAK.sub("\n", region.of(self.text)))
        except PARSE_ERRORS as error:
            first, last = (self.lines.position(offset)[0] for offset in region)
            line = min(first + (getattr(error, "lineno", None) or 1) - 1, last - bool(self.cells))
            start, end = self.lines.span(line)
            column = max(getattr(error, "offset", None) or 1, 1) - 1
            message = getattr(error, "msg", None) or str(error) or "the code is nested too deeply"
            return Span(min(start + column, end), end), message
        return None

    def innermost(self, offset: int) -> Function | None:
        """Return the function whose lines hold an offset."""
        for index in reversed(range(bisect_right(self.functions, offset, key=_start))):
            function = self.functions[index]
            if isinstance(function, Constructor):
                continue
            if offset < function.span.end or offset == function.span.end == len(self.text):
                return function
            if all(isinstance(node, ast.ClassDef) for node in function.parents):
                break
        return None

    def block_at(self, offset: int) -> Block | None:
        index = bisect_right(self.blocks, offset, key=lambda block: block.origin)
        return self.blocks[index - 1] if index else None

    def place(self, offset: int) -> Place:
        return place_in(self.lines, self.cells, offset)

    def range_keys(self, span: Span) -> dict[str, int]:
        """Return a span as the rows of our JSON give it."""
        start, end = self.place(span.start), self.place(span.end)
        ends = {"end_line": end.line, "end_column": end.column}
        return {"line": start.line, "column": start.column, **ends, **start.cell_key}

    def line_number(self, offset: int) -> int:
        return self.lines.position(offset)[0] + 1

    def function_at(self, offset: int) -> Function | None:
        """Return the documented function that the text at an offset belongs to or documents."""
        block = self.block_at(offset)
        functions = self.functions_by_block[block] if block else []
        near = [function for function in functions if function.docstring.strip()]
        is_last = offset == len(self.text)
        around = [found for found in near if found.span.start <= offset < found.span.end + is_last]
        if around and around[-1].is_stub:
            return around[-1]
        for function in reversed(near):
            if function.signature.source is not DocstringOwner.OWN and function.docstring_owners:
                start = function.span_of(function.docstring_owners[0]).start
                if start <= offset <= function.docstring_span.end:
                    return function
        if around and isinstance(around[-1], Constructor):
            method = self.innermost(offset)
            return None if method and around[-1].owner in method.parents else around[-1]
        return around[-1] if around else None

    def find(self, qualified_name: str) -> Function:
        """Return the function of that name, or a class's constructor, documented if one is."""
        names = [qualified_name, *(f"{qualified_name}.{builder}" for builder in BUILDERS)]
        matches = next(filter(None, map(self.named, names)), [])
        if not matches:
            names = [function.qualified_name for function in self.functions]
            close = [name for name in names if name.endswith(f".{qualified_name}")]
            close += difflib.get_close_matches(qualified_name, names, n=1)
            hint = f"; did you mean {close[0]}?" if close else ""
            if any(node.name == qualified_name for node in self.classes):
                raise SliceError(f"{qualified_name} has no constructor or fields of its own")
            raise SliceError(f"there is no function named {qualified_name}{hint}")
        return max(matches[::-1], key=_preference)


def _preference(function: Function) -> tuple[bool, ...]:
    # A setter shares its getter's docstring. Prefer the setter, unless the getter is a stub.
    is_unwritten = function.is_stub and function.decorators == {"property"}
    return not function.is_declaration, bool(function.docstring), is_unwritten


def _start(function: Function) -> int:
    return function.span.start
