"""Get a file's record from the cache, or else by parsing it."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from msgspec import msgpack

from slice_engine.flow.block import Flow
from slice_engine.syntax.module import Module
from slice_engine.workspace.cache import Cache
from slice_engine.workspace.memo import Memo
from slice_engine.workspace.pace import Pace
from slice_engine.workspace.record import Record, encoded_contract, record_of

_MODULES_KEPT = 12
"""A library's file is often asked for one contract after another."""
_RECORD = msgpack.Decoder(Record)
_Kept = TypeVar("_Kept")


class Store:
    """What the files of one workspace share."""

    def __init__(self, cache: Cache | None) -> None:
        self.memo = Memo()
        self.pace = Pace()
        self._cache = cache
        self._recent: dict[object, object] = {}

    def cached(self, text: str) -> Record | None:
        data = self._get(text, "")
        return _RECORD.decode(data) if data else None

    def record(self, text: str) -> Record:
        self.pace.step()
        if not (record := self.cached(text)):
            record = record_of(self._module(text), with_contracts=False)
            self._put(text, "", msgpack.encode(record))
        return record

    def contract(self, text: str, number: int, index: int) -> bytes:
        """Return one contract of a file whose record has none."""
        self.pace.step()
        if not (data := self._get(text, f"-{number}-{index}")):
            module = self._module(text)
            functions = module.functions_by_block[block := module.blocks[number]]
            flow = self._kept(block, lambda: Flow(block, functions))
            data = encoded_contract(functions[index], flow)
            self._put(text, f"-{number}-{index}", data)
        return data

    @property
    def indexer(self) -> Callable[[str], bytes]:
        """A function for another process, which gives a text's whole record."""
        return partial(_index, self._cache)

    def make_room(self) -> None:
        if self._cache:
            self._cache.make_room()

    def _module(self, text: str) -> Module:
        return self._kept(text, lambda: Module(text))

    def _kept(self, key: object, make: Callable[[], _Kept]) -> _Kept:
        self._recent[key] = kept = self._recent.pop(key, None) or make()
        if len(self._recent) > _MODULES_KEPT:
            del self._recent[next(iter(self._recent))]
        return kept  # type: ignore[return-value]

    def _get(self, text: str, suffix: str) -> bytes | None:
        return self._cache.get(self._cache.key(text) + suffix) if self._cache else None

    def _put(self, text: str, suffix: str, data: bytes) -> None:
        if self._cache:
            self._cache.put(self._cache.key(text) + suffix, data)


def _index(cache: Cache | None, text: str) -> bytes:
    data = msgpack.encode(record_of(Module(text), with_contracts=True))
    if cache:
        cache.put(cache.key(text), data)
    return data


def decode_record(data: bytes) -> Record:
    return _RECORD.decode(data)
