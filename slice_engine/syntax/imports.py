"""Choose names for what new code needs, and add the imports that bind them."""

import ast
import re
import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from slice_engine.syntax.constructor import Constructor
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import FunctionNode, docstring_node, local_names
from slice_engine.syntax.notebook import cell_at, cell_body
from slice_engine.syntax.text import Edit, Span, newline_of, skip

_PREAMBLE = re.compile(r"\ufeff?(?:[ \t]*#[^\r\n]*(?:\r\n?|\n))*")
_MAGIC_COMMENTS = re.compile(r"\ufeff?(?:#(?:!|[^\r\n]*coding[:=])[^\r\n]*(?:\r\n?|\n)){0,2}")
_DEFINITION = re.compile(r"@|(?:async|def|class)\b")
_NAME_ON_A_LINE = re.compile(
    r"(?<=[\r\n])(?P<indent>[ \t]+)(?P<name>\w+),[ \t]*(?:#[^\r\n]*)?(?P<end>\r\n?|\n)"
)
_BLANK_LINES = re.compile(r"(?:[ \t]*(?:\r\n?|\n))*")


class Import(NamedTuple):
    module: str
    name: str | None = None
    alias: str | None = None

    @property
    def binding(self) -> str:
        return self.alias or self.name or self.module.partition(".")[0]

    @property
    def clause(self) -> str:
        return (self.name or self.module) + (f" as {self.alias}" if self.alias else "")

    @property
    def statement(self) -> str:
        return f"from {self.module} import {self.clause}" if self.name else f"import {self.clause}"


def imports_in(statement: ast.stmt) -> list[Import]:
    match statement:
        case ast.Import(names=names):
            return [Import(alias.name, None, alias.asname) for alias in names]
        case ast.ImportFrom(names=names, module=module, level=level):
            origin = "." * level + (module or "")
            return [Import(origin, alias.name, alias.asname) for alias in names]
    return []


class Namespace:
    """The names that a function's body can see. It records the imports that it hands out."""

    def __init__(self, module: Module, function: Function) -> None:
        self.module = module
        self.imports: list[Import] = []
        self._start = function.span.start
        scopes = [node for node in function.parents if isinstance(node, FunctionNode)]
        if isinstance(function, Constructor) and function.post_init:
            scopes.append(function.post_init)
        self.locals: set[str] = set().union(*map(local_names, [*scopes, function.node]))

    def __call__(self, qualified_name: str) -> str:
        """Return how the body must spell `len` or `math.isfinite`."""
        origin, _, name = qualified_name.rpartition(".")
        if not origin and name not in self.locals and name not in self.module.bindings:
            return name
        origin = origin or "builtins"
        whole, single = Import(origin), Import(origin, name)
        if self.has(single):
            return name
        # Modules of functions read better qualified; types read better bare.
        if self.has(whole) or (name.islower() and self.can_add(whole)):
            self.add(whole)
            return f"{origin}.{name}"
        # A star import may bind any public name.
        choice = single if "*" not in self.module.bindings else single._replace(alias=f"_{name}")
        while (origin == "builtins" and not choice.alias) or not self.can_add(choice):
            choice = choice._replace(alias=f"_{choice.binding}")
        self.add(choice)
        return choice.binding

    def bare(self, qualified_name: str) -> str:
        """As `__call__`, but prefer `from module import name`."""
        origin, _, name = qualified_name.rpartition(".")
        single = Import(origin, name)
        if self.has(Import(origin)) or not self.can_add(single):
            return self(qualified_name)
        self.add(single)
        return name

    def has(self, wanted: Import) -> bool:
        """Whether an import above the function already binds the name in this way."""
        binding = self.module.bindings.get(wanted.binding, ())
        return self._agrees(wanted) and any(
            block.origin + block.code.span(statement).start < self._start
            for block, statement in self.module.imports
            if statement in binding and wanted in imports_in(statement)
        )

    def can_add(self, wanted: Import) -> bool:
        return self._agrees(wanted) and all(
            other == wanted for other in self.imports if other.binding == wanted.binding
        )

    def add(self, wanted: Import) -> None:
        if wanted not in self.imports and not self.has(wanted):
            self.imports.append(wanted)

    def _agrees(self, wanted: Import) -> bool:
        """Whether no local or global binding gives the import's name another meaning."""
        is_package = not (wanted.name or wanted.alias)
        return wanted.binding not in self.locals and all(
            any(
                other == wanted
                or (is_package and other.binding == wanted.binding and not any(other[1:]))
                for other in imports_in(statement)
            )
            for statement in self.module.bindings.get(wanted.binding, ())
        )


def import_edits(module: Module, imports: Sequence[Import], needed_at: int) -> list[Edit]:
    """Return the edits that add the missing imports where an import sorter would.

    In a notebook they go in the cell that needs them, so that running it alone is enough.
    """
    if not imports:
        return []
    if module.cells:
        body = cell_body(module.text, module.cells[cell_at(module.cells, needed_at)])
        edits = import_edits(Module(body.of(module.text)), imports, 0)
        return [Edit(edit.span.shifted(body.start), edit.text) for edit in edits]
    header = list(_header(module))
    present = {item for _, statement in header for item in imports_in(statement)}
    edits = []
    lines: list[tuple[Import, str]] = []
    missing = sorted(set(imports) - present, key=_order)
    for _, grouped in groupby(missing, lambda item: (item.module, bool(item.name), item.alias)):
        group = list(grouped)
        if merged := _merge(module, header, group):
            edits += merged
        else:
            lines.append((group[0], _statement(group)))
    newline = newline_of(module.text)
    for offset, placed in groupby(lines, lambda line: _place(module, header, line[0])):
        new = list(placed)
        text = _spaced(module, header, offset, new).replace("\n", newline)
        edits.append(Edit(Span(offset, offset), text))
    return edits


def definition_edits(module: Module, definitions: Sequence[str], function: Function) -> list[Edit]:
    """Put statements above the function's top-level statement, its overloads and their comments."""
    if not definitions:
        return []
    floor = (
        cell_body(module.text, module.cells[cell_at(module.cells, function.span.start)]).start
        if module.cells
        else _place(module, list(_header(module)), Import("__future__"))
    )
    namesakes = module.bindings[function.qualified_name.partition(".")[0]]
    starts = (
        block.origin + block.code.whole_lines(statement).start
        for block, statement in module.statements
        if statement in namesakes
    )
    start = min(offset for offset in starts if offset >= floor)
    while start > floor and module.lines.around(start - 1).of(module.text).startswith("#"):
        start = module.lines.around(start - 1).start
    text = "\n".join([*definitions, "\n\n"]).replace("\n", newline_of(module.text))
    return [Edit(Span(start, start), text)]


_Header = list[tuple[Span, ast.stmt]]


def _header(module: Module) -> Iterator[tuple[Span, ast.stmt]]:
    """Yield the first run of imports, if no code that could call a function comes before it."""
    started = False
    for block, statement in module.statements:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            started = True
            yield block.code.whole_lines(statement).shifted(block.origin), statement
        elif started or not _is_inert(statement):
            return


def _is_inert(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr | ast.Assign) and not any(
        isinstance(node, ast.Call) for node in ast.walk(statement)
    )


def _statement(group: list[Import]) -> str:
    return ", ".join([group[0].statement, *(item.clause for item in group[1:])])


def _section(item: Import) -> int:
    if item.module == "__future__":
        return 0
    return 1 if item.module.partition(".")[0] in sys.stdlib_module_names else 2


def _order(item: Import) -> tuple[int, bool, str, tuple[bool, bool, str]]:
    name = item.name or ""
    by_name = (not name.isupper(), not name[:1].isupper(), name.lower())
    return _section(item), bool(item.name), item.module.lower(), by_name


def _merge(module: Module, header: _Header, group: list[Import]) -> list[Edit]:
    """Add names to a plain `from` import of the same module: on one line, or one to a line."""
    for span, statement in header:
        existing = imports_in(statement)
        together = list(existing)
        for item in group:  # The names that are there keep their order.
            together.insert(sum(_order(other) < _order(item) for other in together), item)
        if any(
            origin != group[0].module or name in (None, "*") or alias
            for origin, name, alias in together
        ):
            continue
        old = ast.unparse(statement)
        new = _statement(together)
        is_plain = statement.col_offset == 0 and statement.end_col_offset == len(old)
        if is_plain and statement.lineno == statement.end_lineno and len(new) < 80:
            return [Edit(Span(span.start, span.start + len(old)), new)]
        lines = list(_NAME_ON_A_LINE.finditer(module.text, *span))
        if [line["name"] for line in lines] == [item.name for item in existing]:
            return [_line_for(item, existing, lines) for item in group]
    return []


def _line_for(item: Import, existing: list[Import], lines: list[re.Match[str]]) -> Edit:
    earlier = sum(_order(other) < _order(item) for other in existing)
    offset = lines[earlier - 1].end() if earlier else lines[0].start()
    return Edit(Span(offset, offset), f"{lines[0]['indent']}{item.name},{lines[0]['end']}")


def _place(module: Module, header: _Header, item: Import) -> int:
    """Return the offset of the line that a new import goes in front of."""
    if header:
        firsts = [(span, imports_in(statement)[0]) for span, statement in header]
        earlier = [span for span, first in firsts if _order(first) <= _order(item)]
        section = [span for span, first in firsts if _section(first) == _section(item)]
        if section and not (earlier and earlier[-1] >= section[0]):
            return section[0].start
        return earlier[-1].end if earlier else header[0][0].start
    for block, statement in module.statements[:1]:
        if docstring_node(ast.Module([statement], [])):
            return block.origin + block.code.whole_lines(statement).end
    preamble = skip(_PREAMBLE, module.text)
    # A comment directly above the first statement belongs to that statement.
    is_detached = module.text.startswith(("\r", "\n"), preamble)
    return preamble if is_detached else skip(_MAGIC_COMMENTS, module.text)


def _spaced(module: Module, header: _Header, offset: int, new: list[tuple[Import, str]]) -> str:
    """Join new imports, with the blank lines that a formatter wants between and around them."""
    text = "\n\n".join(
        "\n".join(line for _, line in section)
        for _, section in groupby(new, lambda line: _section(line[0]))
    )
    above = [imports_in(statement)[0] for span, statement in header if span.end == offset]
    below = [imports_in(statement)[0] for span, statement in header if span.start == offset]
    if header:
        gap_above = bool(above) and _section(above[0]) != _section(new[0][0])
        gap_below = bool(below) and _section(below[0]) != _section(new[-1][0])
        return "\n" * gap_above + text + "\n" * (1 + gap_below)
    gap_end = skip(_BLANK_LINES, module.text, offset)
    wanted = 2 if _DEFINITION.match(module.text, skip(_PREAMBLE, module.text, gap_end)) else 1
    present = module.text.count(newline_of(module.text), offset, gap_end)
    is_first = not module.text[:offset].strip("\ufeff")
    return "\n" * (not is_first) + text + "\n" * (1 + max(wanted - present, 0))
