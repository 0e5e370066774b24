"""Keep a model's replies on disk, so that a run can resume and methods can share candidates."""

import hashlib
import json
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path

import msgspec

from slice_engine.runtime.models.protocol import Reply, Request

_FORMAT = 1


@dataclass(frozen=True)
class Timed:
    reply: Reply
    seconds: float
    """Its share, by tokens, of the time that its request took."""


class ReplyCache:
    """Stores each reply twice: under its whole request, and under its prompt and temperature.

    By the first, a resumed run gets just what it got before. By the second, a method that asks for
    the greedy reply alone finds the first of another method's five.
    """

    def __init__(self, folder: Path, budget: float) -> None:
        self._folder, self._budget = folder, budget

    def get(self, model: str, request: Request) -> list[Timed] | None:
        if own := _read(self._own_files(model, request)):
            return own
        shared = _read(self._files(model, request))
        return (
            shared
            if shared and _is_in_time(request, sum(timed.seconds for timed in shared))
            else None
        )

    def put(
        self, model: str, request: Request, replies: list[Reply], seconds: float
    ) -> list[Timed]:
        weights = [reply.token_count or 1 for reply in replies]
        timed = list(map(Timed, replies, (seconds * weight / sum(weights) for weight in weights)))
        self._folder.mkdir(parents=True, exist_ok=True)
        files = self._own_files(model, request), self._files(model, request)
        for each, own, shared in zip(timed, *files, strict=True):
            if each.reply == Reply(""):  # That stands for a request that failed.
                continue
            _write(own, each)
            # A reply that one method's budget cut short would be unfair to another.
            if _is_in_time(request, seconds) and not shared.exists():
                _write(shared, each)
        return timed

    def _own_files(self, model: str, request: Request) -> list[Path]:
        budget = None if request.seconds is None else self._budget
        return self._files(model, request, request.temperatures, budget)

    def _files(self, model: str, request: Request, *owner: object) -> list[Path]:
        # The empty fields keep the keys of format 1.
        asked = {
            "messages": request.messages,
            "most_tokens": request.most_tokens,
            "stage": "",
            "temperatures": (),
            "opening": request.opening,
            "banned": request.banned,
            "is_finished": None,
        }
        keys = (
            json.dumps([_FORMAT, model, asked, index, temperature, *owner])
            for index, temperature in enumerate(request.temperatures, request.first)
        )
        return [self._folder / f"{hashlib.sha256(k.encode()).hexdigest()[:32]}.json" for k in keys]


def _is_in_time(request: Request, seconds: float) -> bool:
    return request.seconds is None or seconds < request.seconds


def _read(files: list[Path]) -> list[Timed] | None:
    try:
        return [msgspec.convert(json.loads(file.read_bytes()), Timed) for file in files]
    except (OSError, ValueError, msgspec.ValidationError):
        return None


def _write(file: Path, timed: Timed) -> None:
    draft = file.with_suffix(f".{uuid.uuid4().hex}")
    draft.write_text(json.dumps(asdict(timed)), "ascii")
    draft.replace(file)
