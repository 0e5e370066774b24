"""Get what is known of a text from the cache, or else by parsing as little of it as will do."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from msgspec import msgpack

from slice_engine.flow.block import Flow
from slice_engine.flow.outline import Outline, Summary
from slice_engine.syntax.module import Module
from slice_engine.syntax.notebook import cell_spans
from slice_engine.syntax.sections import Section, sections_of
from slice_engine.syntax.text import Span
from slice_engine.workspace.cache import Cache
from slice_engine.workspace.memo import Memo
from slice_engine.workspace.pace import Pace
from slice_engine.workspace.record import Record, encoded_contract, record_of
from slice_engine.workspace.sights import Sights

_CHARACTERS_KEPT = 300_000
"""Of parsed text. A block is often asked for one contract after another, but its tree is large."""
_FEWEST_KEPT = 4
_RECORD, _OUTLINE = msgpack.Decoder(Record), msgpack.Decoder(Outline)
_Kept = TypeVar("_Kept")


class Store:
    """What the files of one workspace share."""

    def __init__(self, cache: Cache | None) -> None:
        self.memo = Memo()
        self.pace = Pace()
        self.cache = cache
        self.sights: Sights = {}
        self._recent: dict[object, tuple[object, int]] = {}
        self._recent_size = 0

    def whole(self, text: str) -> bytes | None:
        """Return a text's whole record, encoded, if the cache has it."""
        return self.cache.get(self.cache.key(text)) if self.cache else None

    @property
    def indexer(self) -> Callable[[str], bytes]:
        """A function for another process, which gives a text's whole record."""
        return partial(_index, self.cache)

    def sketch(self, text: str) -> Record:
        def draw() -> bytes:
            module, dormant = self._awake(text)
            record = record_of(module, with_contracts=False)
            record.dormant = dormant
            return msgpack.encode(record)

        return decode_record(self._entry(text, "sketch", draw))

    def outline(self, text: str, span: Span) -> Outline:
        """Return the outline of a definition that a sketch has left unread."""

        def read() -> bytes:
            module = self._section(text, span)
            flow = self._flow(module, 0) if module.blocks else None
            return msgpack.encode(flow.outline if flow else Outline(Summary()))

        return _OUTLINE.decode(self._entry(text, f"at{span.start}", read))

    def contract(self, text: str, block: int | Span, index: int, with_prose: bool) -> bytes:
        """Return one contract of a sketch's block, given by its number or, if dormant, its span."""

        def read() -> bytes:
            module = self._section(text, block) if isinstance(block, Span) else self._awake(text)[0]
            number = block if isinstance(block, int) else 0
            function = module.functions_by_block[module.blocks[number]][index]
            return encoded_contract(function, self._flow(module, number), with_prose)

        place = f"at{block.start}" if isinstance(block, Span) else block
        return self._entry(text, f"{place}-{index}-{with_prose:d}", read)

    def _awake(self, text: str) -> tuple[Module, list[Section]]:
        """Parse all but the definitions that can wait."""

        def parse() -> tuple[Module, list[Section]]:
            sections = [] if cell_spans(text) else list(sections_of(text))
            module = Module(text, only=[it.span for it in sections if not it.name])
            return module, [it for it in sections if it.name and not module.is_too_large]

        return self._kept(text, parse, lambda it: sum(len(b.code.text) for b in it[0].blocks))

    def _section(self, text: str, span: Span) -> Module:
        def parse() -> Module:
            module = Module(text, only=[span])
            if text.find("class ", *span) >= 0:  # The imports say whether it has fields.
                module.origins = self._awake(text)[0].origins
            return module

        return self._kept((text, span), parse, lambda _: span.end - span.start)

    def _flow(self, module: Module, number: int) -> Flow:
        block = module.blocks[number]
        return self._kept(
            block,
            lambda: Flow(block, module.functions_by_block[block]),
            lambda _: len(block.code.text),
        )

    def _kept(self, key: object, make: Callable[[], _Kept], size: Callable[[_Kept], int]) -> _Kept:
        if not (entry := self._recent.pop(key, None)):
            entry = (made := make()), size(made) + _CHARACTERS_KEPT // 200
            self._recent_size += entry[1]
        while self._recent_size > _CHARACTERS_KEPT and len(self._recent) > _FEWEST_KEPT:
            self._recent_size -= self._recent.pop(next(iter(self._recent)))[1]
        self._recent[key] = entry
        return entry[0]  # type: ignore[return-value]

    def _entry(self, text: str, part: str, make: Callable[[], bytes]) -> bytes:
        self.pace.step()
        if not (cache := self.cache):
            return make()
        name = f"{self._kept(('key', text), lambda: cache.key(text), lambda _: 0)}-{part}"
        if not (data := cache.get(name)):
            cache.put(name, data := make())
        return data


def _index(cache: Cache | None, text: str) -> bytes:
    data = msgpack.encode(record_of(Module(text), with_contracts=True))
    if cache:
        cache.put(cache.key(text), data)
    return data


def decode_record(data: bytes) -> Record:
    return _RECORD.decode(data)
