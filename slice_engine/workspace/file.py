"""One file as the workspace knows it: an open text over the disk's, and the cache over parsing."""

from collections.abc import Hashable, Iterable
from pathlib import Path

from slice_engine.base.errors import SliceError
from slice_engine.flow.block import Flow
from slice_engine.flow.outline import Call
from slice_engine.readers.contract import Contract
from slice_engine.syntax.blocks import Block
from slice_engine.syntax.files import SourceFile
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.notebook import cell_spans, place_in
from slice_engine.syntax.text import Lines, Place, Span
from slice_engine.workspace import codec
from slice_engine.workspace.parts import DormantPart, LivePart, Part, Routine, StoredPart
from slice_engine.workspace.record import UNNAMED, Alias, Record, name_called, words_of
from slice_engine.workspace.requirements import required_modules
from slice_engine.workspace.sights import Look
from slice_engine.workspace.stamp import Stamp, stamp_of
from slice_engine.workspace.store import Store, decode_record
from slice_engine.workspace.summary import ModuleSummary

ANY_SUMMARY = "any summary"
"""What a search of the whole project depends on."""


def calls_named(name: str) -> Hashable:
    return "calls named", name


class File:
    def __init__(self, path: Path, store: Store) -> None:
        self.path = path
        self.store = store
        self.module: Module | None = None
        """Its text while it is open."""
        self.problem: str | None = None
        """Why it could not be read, once that has been tried."""
        self.skipped: str | None = None
        """Why it has no text for us, though it is in order."""
        self._saved: str | None = None
        self._stamp: Stamp | None = None
        self._whole: bytes | None = None
        self._record: Record | None = None
        self._parts: list[Part] | None = None
        self._lines: tuple[Lines, list[Span]] | None = None

    @property
    def text(self) -> str:
        """A file that cannot be read is taken for empty."""
        if self.module:
            return self.module.text
        self._saved = self._read() if self._saved is None else self._saved
        return self._saved

    @property
    def is_stale(self) -> bool:
        """Whether the disk has changed since it was read."""
        return not self.module and self._stamp is not None and self._stamp != stamp_of(self.path)

    @property
    def is_whole(self) -> bool:
        return self._whole is not None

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

    @property
    def syntax_errors(self) -> list[tuple[Span, str]]:
        return (self.module or self._stored).syntax_errors

    @property
    def required(self) -> list[str]:
        """The modules that it needs, if it is open or whole."""
        return required_modules(self.module) if self.module else self._stored.required

    @property
    def parts(self) -> list[Part]:
        if self._parts is None:
            pairs = enumerate(zip(self._stored.origins, self._stored.outlines, strict=True))
            parts: list[Part] = [StoredPart(self, *pair, number) for number, pair in pairs]
            parts += (DormantPart(self, section) for section in self._stored.dormant)
            self._parts = sorted(parts, key=lambda part: part.origin)
        return self._parts

    @property
    def routines(self) -> list[Routine]:
        return [routine for part in self.parts for routine in part.routines]

    @property
    def summary(self) -> ModuleSummary:
        self.store.memo.note(self, self)
        return self.store.memo.get(self, lambda: ModuleSummary(self.parts))

    def aliases_of(self, name: str) -> set[Alias]:
        """Return the names here that may be made from a name."""

        def gather() -> set[Alias]:
            self.store.memo.note(self, self)
            parts = (it for it in self.parts if it.may_mention(name))
            return {alias for part in parts for alias in part.aliases.get(name, ())}

        return self.store.memo.get(("aliases", self, name), gather)

    @property
    def mentions(self) -> Iterable[str]:
        """At least the names that it calls, sets, or gives another name."""
        return self._stored.mentions if self._whole else words_of(self._saved or self._read())

    def routine_of(self, function: Function) -> Routine:
        """Return a function of the open text."""
        parts = (it for it in self.parts if isinstance(it, LivePart))
        part = next(it for it in parts if it.block == function.block)
        return part.routines[part.functions.index(function)]

    def calls(self, name: str) -> list[tuple[Part, Call]]:
        self.store.memo.note(self, self)
        self.store.memo.note(calls_named(name))
        parts = (it for it in self.parts if name == UNNAMED or it.may_mention(name))
        return [(part, call) for part in parts for call in part.calls_named(name)]

    def parse(self, span: Span) -> Block | None:
        """Return the block that starts a stretch of the saved text."""
        self.store.pace.step()
        module = Module(self.text) if cell_spans(self.text) else Module(self.text, only=[span])
        return next((block for block in module.blocks if block.origin == span.start), None)

    def load(self, whole: bytes) -> None:
        """Take its whole record, encoded."""
        self._whole = whole

    def stored_contract(self, block: int | Span, index: int, with_prose: bool) -> Contract | None:
        contracts = self._stored.contracts
        if contracts and isinstance(block, int):
            data = contracts[block][index]
        else:
            data = self.store.contract(self.text, block, index, with_prose)
        contract: Contract | None = codec.decode(data)
        return contract

    def open(self, module: Module) -> None:
        """Take a text over the disk's, and forget only what depends on the blocks that differ."""
        if not self.module:
            self.close()
        old = {
            _identity(it.block, it.functions): it
            for it in self._parts or ()
            if isinstance(it, LivePart)
        }
        kept = [old.pop(_identity(*pair), None) for pair in module.functions_by_block.items()]
        edited = {_names(it.functions): it for it in old.values() if it.known_outline}
        before = self._parts
        self.module, self._lines, self._parts = module, None, []
        for part, (block, functions) in zip(kept, module.functions_by_block.items(), strict=True):
            part = part or self._rewritten(edited.pop(_names(functions), None), block, functions)
            part = part or LivePart(self, block, functions)
            part.move(block, functions)
            self._parts.append(part)
        if self._parts != before:
            self._forget(set(before or ()) - set(self._parts))

    def close(self) -> None:
        """Forget all, so that the disk is read afresh."""
        self._forget(self._parts or ())
        self.module = self.problem = self.skipped = None
        self._saved = self._stamp = self._whole = self._record = self._parts = self._lines = None

    def _read(self) -> str:
        self._stamp = stamp_of(self.path) if self._stamp is None else self._stamp
        self.store.sights[Look.FILE, str(self.path)] = ascii(self._stamp)
        try:
            source = SourceFile.read(self.path)
        except SliceError as error:
            self.problem = str(error)
            return ""
        self.skipped = source.skipped
        return source.text

    def _rewritten(
        self, part: LivePart | None, block: Block, functions: list[Function]
    ) -> LivePart | None:
        """Reuse an edited block's part, if the edit has left its summary alone."""
        if not part or (flow := Flow(block, functions)).outline.summary != part.outline.summary:
            return None
        if flow.outline.calls != part.outline.calls:
            calls = (*flow.outline.calls, *part.outline.calls)
            self.store.memo.forget(*(calls_named(name_called(call)) for call in calls))
        part.move(block, functions)
        part.rewrite(flow)
        self.store.memo.forget(part)
        return part

    def _forget(self, gone: Iterable[Part]) -> None:
        self.store.memo.forget(self, ANY_SUMMARY)
        for part in gone:
            self.store.memo.forget(part, *part.known_routines)

    @property
    def _stored(self) -> Record:
        if not self._record:
            self._record = (
                decode_record(self._whole) if self._whole else self.store.sketch(self.text)
            )
        return self._record

    @property
    def _measured(self) -> tuple[Lines, list[Span]]:
        if self.module:
            return self.module.lines, self.module.cells
        self._lines = self._lines or (Lines(self.text), cell_spans(self.text))
        return self._lines


def _identity(block: Block, functions: list[Function]) -> Hashable:
    return block._replace(origin=0), *(function.node for function in functions)


def _names(functions: list[Function]) -> Hashable:
    return tuple(function.qualified_name for function in functions)
