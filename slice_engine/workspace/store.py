"""Get a file's record from the cache, or else by parsing it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from msgspec import msgpack

from slice_engine.base.errors import SliceError
from slice_engine.flow.block import Flow
from slice_engine.syntax.files import SourceFile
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

    def cached(self, source: SourceFile) -> Record | None:
        data = self._get(source, "")
        return _RECORD.decode(data) if data else None

    def record(self, source: SourceFile) -> Record:
        self.pace.step()
        if not (record := self.cached(source)):
            record = record_of(self._module(source), with_contracts=False)
            self._put(source, "", msgpack.encode(record))
        return record

    def contract(self, source: SourceFile, number: int, index: int) -> bytes:
        """Return one contract of a file whose record has none."""
        self.pace.step()
        if not (data := self._get(source, f"-{number}-{index}")):
            module = self._module(source)
            functions = module.functions_by_block[block := module.blocks[number]]
            flow = self._kept(block, lambda: Flow(block, functions))
            data = encoded_contract(functions[index], flow)
            self._put(source, f"-{number}-{index}", data)
        return data

    @property
    def indexer(self) -> Callable[[Path], tuple[bytes, bytes] | None]:
        """A function for another process, which gives a file's content and its whole record."""
        return partial(_index, self._cache)

    def make_room(self) -> None:
        if self._cache:
            self._cache.make_room()

    def _module(self, source: SourceFile) -> Module:
        return self._kept(source.text, lambda: Module(source.text, source.path))

    def _kept(self, key: object, make: Callable[[], _Kept]) -> _Kept:
        self._recent[key] = kept = self._recent.pop(key, None) or make()
        if len(self._recent) > _MODULES_KEPT:
            del self._recent[next(iter(self._recent))]
        return kept  # type: ignore[return-value]

    def _get(self, source: SourceFile, suffix: str) -> bytes | None:
        return self._cache.get(self._cache.key(source.text) + suffix) if self._cache else None

    def _put(self, source: SourceFile, suffix: str, data: bytes) -> None:
        if self._cache:
            self._cache.put(self._cache.key(source.text) + suffix, data)


def _index(cache: Cache | None, path: Path) -> tuple[bytes, bytes] | None:
    try:
        source = SourceFile.read(path)
    except SliceError:
        return None
    data = msgpack.encode(record_of(Module(source.text, path), with_contracts=True))
    if cache:
        cache.put(cache.key(source.text), data)
    return source.content, data


def decode_record(data: bytes) -> Record:
    return _RECORD.decode(data)
