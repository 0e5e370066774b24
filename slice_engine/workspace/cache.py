"""Keep results on disk, under the hash of what they were worked out from.

Any entry may be missing, and then it is worked out again. So no failure here is an error.
"""

import contextlib
import hashlib
import os
import sys
import time
import zlib
from functools import cached_property
from pathlib import Path

from slice_engine import __version__
from slice_engine.base.settings import cache_folder

LAYOUT = "analysis-v1"
LARGEST_CACHE = 256 * 2**20

_DAY = 86_400


class Cache:
    def __init__(self, folder: Path | None = None, largest: int = LARGEST_CACHE) -> None:
        self._folder = os.path.join(folder or cache_folder(), LAYOUT)
        self._largest = largest
        self._room = 0
        """How much more may be written before the folder's size is looked at again."""

    def key(self, text: str) -> str:
        return hashlib.sha256(self._engine + text.encode(errors="surrogatepass")).hexdigest()[:40]

    def get(self, name: str) -> bytes | None:
        path = os.path.join(self._folder, name)
        try:
            with open(path, "rb", buffering=0) as stream:
                # zlib's checksum tells a damaged entry, and the name a misplaced one.
                label, _, data = zlib.decompress(stream.read()).partition(b"\n")
                if os.fstat(stream.fileno()).st_mtime < time.time() - _DAY:
                    with contextlib.suppress(OSError):
                        os.utime(path)
        except (OSError, zlib.error):
            return None
        return data if label == name.encode() else None

    def put(self, name: str, data: bytes) -> None:
        packed = zlib.compress(b"%s\n%s" % (name.encode(), data), 1)
        draft = Path(self._folder, f"{name}.{os.getpid()}")
        try:
            if self._room < len(packed):
                self.make_room()
            self._room -= len(packed)
            draft.write_bytes(packed)
            draft.replace(draft.with_name(name))
        except OSError:
            with contextlib.suppress(OSError):
                draft.unlink()

    def make_room(self) -> None:
        """Delete the entries that were used longest ago, if the cache is near its limit."""
        self._room = self._largest // 8
        with contextlib.suppress(OSError):
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            self._trim()

    def _trim(self) -> None:
        entries = []
        for entry in os.scandir(self._folder):
            with contextlib.suppress(FileNotFoundError):  # Another run is making room too.
                entries.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
        excess = sum(size for _, size, _ in entries) + self._room - self._largest
        for _, size, path in sorted(entries) if excess > 0 else ():
            Path(path).unlink(missing_ok=True)
            if (excess := excess - size) <= -self._room:
                break

    @cached_property
    def _engine(self) -> bytes:
        """A hash of our own source, since a checkout can change without changing its version."""
        sources = sorted(
            (os.path.join(folder, name))
            for folder, _, names in os.walk(Path(__file__).parents[1])
            for name in names
            if name.endswith(".py")
        )
        stamps = [(status.st_size, status.st_mtime_ns) for status in map(os.stat, sources)]
        return hashlib.sha256(repr((__version__, sys.version, stamps)).encode()).digest()
