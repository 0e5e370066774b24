"""The blocks and callables of a file. Each stays the same object while the file is edited."""

from __future__ import annotations

import ast
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from msgspec import msgpack
from msgspec.structs import replace

from slice_engine.flow.block import Flow
from slice_engine.flow.outline import Call, Definition, Outline
from slice_engine.readers.contract import Contract, Details, read_contract
from slice_engine.syntax.blocks import Block, Code
from slice_engine.syntax.function import Function
from slice_engine.syntax.sections import Section
from slice_engine.syntax.text import Span
from slice_engine.workspace.record import Alias, aliases_in, name_called, words_of

if TYPE_CHECKING:
    from slice_engine.workspace.file import File

_NOTHING = Details()
_CALLS = msgpack.Decoder(list[Call])


class Part:
    """A block of a file. The spans within it count from `origin`, which moves with edits."""

    def __init__(self, file: File, origin: int) -> None:
        self.file = file
        self.origin = origin
        self._routines: list[Routine] | None = None
        self._calls: dict[str, list[Call]] | None = None

    @property
    def outline(self) -> Outline:
        raise NotImplementedError

    def read_contract(self, index: int, with_prose: bool = True) -> Contract | None:
        raise NotImplementedError

    @property
    def parsed(self) -> Block | None:
        """Its syntax, unless that is broken."""
        raise NotImplementedError

    @property
    def code(self) -> Code:
        assert self.parsed
        return self.parsed.code

    @property
    def statements(self) -> list[ast.stmt]:
        """Those that stand at the top of the module."""
        block = self.parsed
        return block.code.statements if block and block.is_intact and not block.scopes else []

    @property
    def bindings(self) -> dict[str, list[ast.stmt]]:
        return self.code.bindings if self.statements else {}

    @property
    def text(self) -> str:
        parts = self.file.parts
        after = bisect_right(parts, self.origin, key=lambda part: part.origin)
        return self.file.text[self.origin : parts[after].origin if after < len(parts) else None]

    def mentions(self, word: str) -> bool:
        """Whether its code has the word, outside comments and docstrings."""
        return word in (text := self.text) and word in words_of(text)

    def may_mention(self, word: str) -> bool:
        """Ask this before reading an outline in search of a word."""
        return True

    @cached_property
    def aliases(self) -> dict[str, list[Alias]]:
        """For a name, the names here that may be made from it."""
        found = defaultdict(list)
        for name, alias in aliases_in(self.outline.summary):
            found[name].append(alias)
        return found

    @property
    def calls(self) -> Sequence[Call]:
        return self.outline.calls

    def calls_named(self, name: str) -> list[Call]:
        if self._calls is None:
            calls = defaultdict(list)
            for call in self.calls:
                calls[name_called(call)].append(call)
            self._calls = calls
        return self._calls.get(name, [])

    @property
    def routines(self) -> list[Routine]:
        if self._routines is None:
            definitions = self.outline.summary.definitions
            self._routines = [Routine(self, *pair) for pair in enumerate(definitions)]
        return self._routines

    def routines_named(self, qualified_name: str) -> list[Routine]:
        return self._routines_by_name.get(qualified_name, [])

    @cached_property
    def _routines_by_name(self) -> dict[str, list[Routine]]:
        by_name = defaultdict(list)
        for routine in self.routines:
            by_name[routine.definition.qualified_name].append(routine)
        return by_name

    @property
    def known_routines(self) -> list[Routine]:
        """Those that have been asked for so far."""
        return self._routines or []


class StoredPart(Part):
    def __init__(self, file: File, origin: int, outline: Outline, number: int) -> None:
        super().__init__(file, origin)
        self._outline = outline
        self._number = number

    @property
    def outline(self) -> Outline:
        return self._outline

    def read_contract(self, index: int, with_prose: bool = True) -> Contract | None:
        return self.file.stored_contract(self._number, index, with_prose)

    @cached_property
    def parsed(self) -> Block | None:
        return self.file.parse(Span(self.origin, self.origin + len(self.text)))


class DormantPart(Part):
    """A lone definition in a file that is only consulted. It is read when it is asked for."""

    def __init__(self, file: File, section: Section) -> None:
        super().__init__(file, section.span.start)
        self.name = section.name
        self._span = section.span
        self._idle: tuple[str, ...] = ()
        """Words that were asked for, and stand only in its prose."""
        self._outline: Outline | None = None
        self._encoded_calls = b""

    @property
    def outline(self) -> Outline:
        """Without its calls. A search wakes many parts, and those would be most of their memory."""
        if not self._outline:
            whole = self.file.store.outline(self.file.text, self._span)
            self._outline, self._encoded_calls = (
                replace(whole, calls=()),
                msgpack.encode(whole.calls),
            )
        return self._outline

    @property
    def calls(self) -> Sequence[Call]:
        return _CALLS.decode(self._encoded_calls) if self.outline else ()

    def calls_named(self, name: str) -> list[Call]:
        return [call for call in self.calls if name_called(call) == name]

    def read_contract(self, index: int, with_prose: bool = True) -> Contract | None:
        return self.file.stored_contract(self._span, index, with_prose)

    @cached_property
    def parsed(self) -> Block | None:
        return self.file.parse(self._span)

    def may_mention(self, word: str) -> bool:
        text = self.file.text
        if word in self._idle or text.find(word, *self._span) < 0:
            return False
        if not (self._outline or word in words_of(self._span.of(text))):
            self._idle += (word,)
        return word not in self._idle


class LivePart(Part):
    """A block of a text that is open, and so is kept parsed."""

    def __init__(self, file: File, block: Block, functions: list[Function]) -> None:
        super().__init__(file, block.origin)
        self.block = block
        self.functions = functions
        self._flow: Flow | None = None

    @property
    def flow(self) -> Flow:
        if self._flow is None:
            self.file.store.pace.step()
            self._flow = Flow(self.block, self.functions)
        return self._flow

    @property
    def outline(self) -> Outline:
        return self.flow.outline

    @property
    def parsed(self) -> Block:
        return self.block

    @property
    def known_outline(self) -> Outline | None:
        return self._flow.outline if self._flow else None

    def read_contract(self, index: int, with_prose: bool = True) -> Contract | None:
        flow = self.flow
        self.file.store.pace.step()
        return read_contract(self.functions[index], flow, with_prose)

    def move(self, block: Block, functions: list[Function]) -> None:
        self.origin, self.block, self.functions = block.origin, block, functions

    def rewrite(self, flow: Flow) -> None:
        """Take new text that defines the same things."""
        self._flow, self._calls = flow, None
        for routine in self.known_routines:
            routine.reread()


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
        return self.span.of(self.file.text)


class Routine:
    """A function, a method or a generated constructor."""

    def __init__(self, part: Part, index: int, definition: Definition) -> None:
        self.part = part
        self.index = index
        self.definition = definition
        self._is_read = False
        self._contract: Contract | None = None

    def __repr__(self) -> str:
        return f"<{self.file.path.name}::{self.definition.qualified_name}>"

    @property
    def file(self) -> File:
        return self.part.file

    @property
    def contract(self) -> Contract | None:
        self.file.store.memo.note(self, self.file)
        if not self._is_read:
            self._contract, self._is_read = self.part.read_contract(self.index), True
        return self._contract

    @property
    def code(self) -> Details:
        """What its body and annotations say. A library's long docstring is not read for this."""
        if self.file.is_whole or self.file.module:
            contract = self.contract
        else:
            self.file.store.memo.note(self, self.file)
            contract = self._without_prose
        return contract.details if contract else _NOTHING

    @cached_property
    def _without_prose(self) -> Contract | None:
        return self.part.read_contract(self.index, with_prose=False)

    @property
    def headers(self) -> tuple[Span, ...]:
        return self.part.outline.headers[self.index]

    def at(self, span: Span) -> Location:
        """Place a span of its contract."""
        return Location(self.part, span)

    def reread(self) -> None:
        if self._is_read and (new := self.part.read_contract(self.index)) != self._contract:
            self._contract = new
            self.file.store.memo.forget(self)
