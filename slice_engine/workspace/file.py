"""A file as the workspace knows it, with its blocks and their callables.

An editor's text replaces the disk's. A block stays the same object while others are edited, so
what was worked out from it is kept.
"""

import ast
import contextlib
import hashlib
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from slice_engine.base.errors import SliceError
from slice_engine.readers.contract import Contract
from slice_engine.syntax.blocks import Block, ParsedCode
from slice_engine.syntax.chunks import Chunk, chunks_of
from slice_engine.syntax.files import SourceFile
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import try_parse
from slice_engine.syntax.notebook import cell_spans, place_in
from slice_engine.syntax.text import Lines, Place, Span
from slice_engine.workspace import searches
from slice_engine.workspace.disk_reads import DiskReads, Read, Stamp, stamp_of
from slice_engine.workspace.memo import Memo
from slice_engine.workspace.searches import Search, SearchKind
from slice_engine.workspace.time_budget import TimeBudget

ANY_SEARCH = "any search"
"""What each search of a project depends on."""


class File:
    def __init__(self, path: Path, memo: Memo, budget: TimeBudget, reads: DiskReads) -> None:
        self.path = path
        self.memo, self.budget, self._reads = memo, budget, reads
        self.module: Module | None = None
        """Its text while it is open."""
        self.problem: str | None = None
        """Why it could not be read, once that has been tried."""
        self.skipped: str | None = None
        """Why the file is left out though nothing is wrong with it."""
        self._stamp: Stamp | None = None
        self._matches: dict[Search, tuple[Part, ...]] = {}

    @property
    def text(self) -> str:
        """A file that cannot be read is taken for empty."""
        return self.module.text if self.module else self.saved

    @cached_property
    def saved(self) -> str:
        self._stamp = stamp_of(self.path)
        self._reads[Read.FILE, str(self.path)] = ascii(self._stamp)
        try:
            source = SourceFile.read(self.path)
        except SliceError as error:
            self.problem = str(error)
            return ""
        self.skipped = source.skipped
        return source.text

    @property
    def is_read(self) -> bool:
        return "saved" in vars(self)

    @property
    def is_stale(self) -> bool:
        """Whether the disk has changed since it was read."""
        return not self.module and self._stamp is not None and self._stamp != stamp_of(self.path)

    @cached_property
    def whole(self) -> Module:
        """The whole file, parsed."""
        if self.module:
            return self.module
        parts = vars(self).get("parts", ())
        module = Module(
            self.text, parsed=[part.block for part in parts if part.is_parsed and part.block]
        )
        blocks = {(block.origin, block.code.text): block for block in module.blocks}
        for part in parts:
            if not part.is_parsed and (block := blocks.get((part.origin, part.text))):
                part.move(block, module.functions_by_block[block])
        return module

    @property
    def lines(self) -> Lines:
        return self._measured[0]

    def place(self, offset: int) -> Place:
        return place_in(*self._measured, offset)

    def line(self, place: Place) -> str:
        """Return the text of the line that a place is on."""
        lines, cells = self._measured
        first = lines.position(cells[place.cell - 1].start)[0] if place.cell else 0
        return lines.span(first + place.line - 1).of(self.text)

    @cached_property
    def parts(self) -> list["Part"]:
        """Of a file that is only consulted, each lone definition is parsed when it is asked for."""
        module, chunks = self._parsed
        parts = [Part(self, *pair) for pair in module.functions_by_block.items()]
        return sorted([*parts, *(Part(self, chunk) for chunk in chunks)], key=_origin)

    @property
    def routines(self) -> list["Routine"]:
        return [routine for part in self.parts for routine in part.routines]

    @property
    def origins(self) -> dict[str, str]:
        """The full name behind each imported global name."""
        return self._parsed[0].origins

    @property
    def is_broken(self) -> bool:
        """Whether some of the file does not parse, so that it may bind more names than we know."""
        return bool(self._parsed[0].broken)

    def routine_of(self, function: Function) -> "Routine":
        """Return a function of the open text."""
        part = next(part for part in self.parts if part.block == function.block)
        return part.routines[part.functions.index(function)]

    def binding(self, name: str) -> list["Part"]:
        """Return the parts that bind a global name, or whose functions may assign it."""
        self.memo.use(self)
        self.memo.use(Search(SearchKind.LOOKS_UP, name), key=(self, Search(SearchKind.BINDS, name)))
        return self._noted(self._binders.get(name, ())) if self.may_bind(name) else []

    def may_bind(self, name: str) -> bool:
        """Most of a large package's modules can be ruled out without parsing them."""
        if "_binders" in vars(self) and not self.is_broken:
            return name in self._binders
        return ("import *" if name == "*" else name) in self.text

    def matching(self, search: Search) -> list["Part"]:
        self.memo.note(self)
        self._use(search)
        # A search that a time slice has cut short starts again, and must catch up quickly.
        if search not in self._matches:
            with self.budget.step():
                self._matches[search] = self._find(search)
        return self._noted(self._matches[search])

    def mentions(self, word: str) -> bool:
        return bool(self.matching(Search(SearchKind.MENTIONS, word)))

    def all_parts(self) -> list["Part"]:
        """Return its parts, for an answer that depends on every edit."""
        self.memo.note(self)
        self.memo.use((self, "text"))
        return self.parts

    def open(self, module: Module) -> None:
        """Take a text over the disk's, and forget only what depends on the blocks that differ."""
        if not self.module:
            self.close()
        before = self.parts if self.module else []
        old = {_identity(part.block, part.functions): part for part in before}
        self._clear()
        self.module, self.parts = module, []
        for block, functions in module.functions_by_block.items():
            part = old.pop(_identity(block, functions), None) or Part(self, block, functions)
            part.move(block, functions)
            self.parts.append(part)
        if not before:
            return
        gone, new = {*old.values()}, {*self.parts}.difference(before)
        answers = searches_matching(new)
        self.memo.forget((self, "text"), *gone, *answers, *((self, search) for search in answers))
        kept = [part for part in before if part not in gone]
        if kept != sorted(kept, key=_origin):
            self.memo.forget(self)

    @contextlib.contextmanager
    def drafted(self, module: Module) -> Iterator[None]:
        """Use another text for the file, for the length of one question."""
        before = self.module
        self.open(module)
        try:
            yield
        finally:
            self.open(before) if before else self.close()

    def close(self) -> None:
        """Forget all, so that the disk is read afresh."""
        self.memo.forget(self, ANY_SEARCH, *vars(self).get("parts", ()))
        self.module = self.problem = self.skipped = self._stamp = None
        self._clear()

    def _find(self, search: Search) -> tuple["Part", ...]:
        if search.name not in self.text or (
            search.kind is SearchKind.CHANGES and not searches.may_change(self.text, search.name)
        ):
            return ()
        return tuple(part for part in self.parts if part.matches(search))

    def _clear(self) -> None:
        self._matches.clear()
        for name in ("saved", "whole", "parts", "_parsed", "_binders", "_measured"):
            vars(self).pop(name, None)

    def _use(self, search: Search) -> None:
        """In the editor, only an edit of this very file can change what it finds here."""
        self.memo.use(search, key=(self, search))

    def _noted(self, parts: Iterable["Part"]) -> list["Part"]:
        found = list(parts)
        for part in found:
            self.memo.use(part)
        return found

    @cached_property
    def _parsed(self) -> tuple[Module, list[Chunk]]:
        if self.module or "whole" in vars(self) or cell_spans(self.text):
            return self.whole, []
        with self.budget.step():
            chunks = list(chunks_of(self.text))
            module = Module(self.text, only=[chunk.span for chunk in chunks if not chunk.name])
        return module, [chunk for chunk in chunks if chunk.name and not module.is_too_large]

    @cached_property
    def _binders(self) -> dict[str, list["Part"]]:
        binders = defaultdict(list)
        for part in self.parts:
            for name in part.names:
                binders[name].append(part)
        return binders

    @cached_property
    def _measured(self) -> tuple[Lines, list[Span]]:
        if self.module:
            return self.module.lines, self.module.cells
        return Lines(self.text), cell_spans(self.text)


class Part:
    """A block of a file. The spans within it count from `origin`, which moves with edits."""

    def __init__(
        self, file: File, source: Block | Chunk, functions: list[Function] | None = None
    ) -> None:
        self.file = file
        if isinstance(source, Block):
            self.text, self.names = source.code.text, _names_bound_in(source)
            self.move(source, functions or [])
        else:
            self.text, self.names = source.span.of(file.text), {source.name}
            self.origin = source.span.start

    def move(self, block: Block, functions: list[Function]) -> None:
        self.origin, self._parsed = block.origin, (block, functions)

    @property
    def is_parsed(self) -> bool:
        return "_parsed" in vars(self)

    @property
    def block(self) -> Block | None:
        """Its syntax, unless that is broken."""
        return self._parsed[0]

    @property
    def functions(self) -> list[Function]:
        return self._parsed[1]

    @property
    def code(self) -> ParsedCode:
        assert self.block
        return self.block.code

    @property
    def statements(self) -> list[ast.stmt]:
        """Those that stand at the top of the module."""
        return _top_statements(self.block) if self.block else []

    @property
    def bindings(self) -> dict[str, list[ast.stmt]]:
        return self.code.bindings if self.statements else {}

    @cached_property
    def routines(self) -> list["Routine"]:
        return [Routine(self, index) for index in range(len(self.functions))]

    def routine_at(self, node: ast.AST) -> "Routine | None":
        """Return a function by its definition, or a generated constructor by its class's."""
        return self._routines_by_node.get(node)

    def matches(self, search: Search) -> bool:
        kind, name = search.kind, search.name
        if name not in self.text:
            return False
        if kind is SearchKind.CHANGES:
            return searches.may_change(self.text, name) and name in self.changed
        return name in (self.aliases if kind is SearchKind.RENAMES else self.words)

    @cached_property
    def digest(self) -> int:
        """It covers the imports that the text names too, since they give it its meaning."""
        named = [pair for pair in self.file.origins.items() if pair[0] in self.text]
        return digest_of(f"{named} {self.text}")

    @cached_property
    def words(self) -> set[str]:
        return searches.words_in(self.text)

    @cached_property
    def aliases(self) -> dict[str, set[str]]:
        return searches.aliases_in(self.text)

    @cached_property
    def changed(self) -> set[str]:
        with self.file.budget.step():
            # Most blocks that are searched are needed for nothing else, so their syntax is not kept.
            tree = None if self.is_parsed else try_parse(self.text)
            statements = tree.body if tree else self.code.statements if self.block else ()
            return {*searches.names_changed_in(statements)}

    @cached_property
    def _routines_by_node(self) -> dict[ast.AST, "Routine"]:
        return {routine.function.definition: routine for routine in self.routines}

    @cached_property
    def _parsed(self) -> tuple[Block | None, list[Function]]:
        origins = self.file.origins  # The imports say whether a class has fields.
        with self.file.budget.step():
            module = Module(self.file.text, only=[Span(self.origin, self.origin + len(self.text))])
        module.origins = origins
        own = (pair for pair in module.functions_by_block.items() if pair[0].origin == self.origin)
        return next(own, (None, []))


class Location(NamedTuple):
    """Some text of a file. Unlike an offset, it stays true when the text above is edited."""

    part: Part
    within: Span

    @property
    def file(self) -> File:
        return self.part.file

    @property
    def span(self) -> Span:
        return self.within.shifted(self.part.origin)

    @property
    def text(self) -> str:
        return self.within.of(self.part.text)


class Routine:
    """A function, a method or a generated constructor."""

    def __init__(self, part: Part, index: int) -> None:
        self.part, self._index = part, index
        self._contract = Contract(self.function)

    def __repr__(self) -> str:
        return f"<{self.file.path.name}::{self.function.qualified_name}>"

    @property
    def file(self) -> File:
        return self.part.file

    @property
    def function(self) -> Function:
        return self.part.functions[self._index]

    @property
    def called_as(self) -> str:
        return self.function.signature.called_as

    @property
    def contract(self) -> Contract:
        self.file.memo.use(self.part)
        return self._contract

    def at(self, span: Span) -> Location:
        """Return the location of a span of the routine's contract."""
        return Location(self.part, span)


def digest_of(text: str) -> int:
    data = text.encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(data, digest_size=7).digest())


def _origin(part: Part) -> int:
    return part.origin


def _identity(block: Block | None, functions: list[Function]) -> Hashable:
    # What a function does with its arguments depends on the imports that it names.
    origins = functions[0].origins.items() if functions else ()
    named = frozenset(pair for pair in origins if block and pair[0] in block.code.text)
    return block and block._replace(origin=0), named, *(function.node for function in functions)


def _top_statements(block: Block) -> list[ast.stmt]:
    return block.code.statements if block.is_intact and not block.scopes else []


def _names_bound_in(block: Block) -> set[str]:
    names = block.code.bindings.keys() if _top_statements(block) else block.names
    return {*names, *block.code.assigned_globals, *["__all__"] * ("__all__" in block.code.text)}


def searches_matching(parts: Iterable[Part]) -> set[Search]:
    def matching(part: Part) -> Iterator[Search]:
        yield from (Search(SearchKind.MENTIONS, word) for word in part.words)
        yield from (Search(SearchKind.BINDS, name) for name in part.names)
        yield from (Search(SearchKind.CHANGES, name) for name in part.changed)
        yield from (Search(SearchKind.RENAMES, name) for name in part.aliases)

    return {search for part in parts for search in matching(part)}
