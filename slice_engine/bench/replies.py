"""Keep a model's replies on disk, so that a run can resume and methods can share candidates."""

import hashlib
import json
import uuid
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from slice_engine.runtime.models.protocol import Reply, Request, Token

_FORMAT = 1


class Timed(NamedTuple):
    reply: Reply
    seconds: float
    """Its share, by tokens, of the time that its request took."""


class ReplyCache:
    """One file a reply. Asking for the greedy one alone finds the first of an earlier five."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, model: str, request: Request) -> list[Timed] | None:
        try:
            records = [json.loads(file.read_bytes()) for file in self._files(model, request)]
            return [
                Timed(
                    Reply(
                        **it["reply"] | {"tokens": tuple(Token(*t) for t in it["reply"]["tokens"])}
                    ),
                    it["seconds"],
                )
                for it in records
            ]
        except (OSError, ValueError, LookupError, TypeError):
            return None

    def put(
        self, model: str, request: Request, replies: list[Reply], seconds: float
    ) -> list[Timed]:
        weights = [reply.token_count or 1 for reply in replies]
        shares = [seconds * weight / sum(weights) for weight in weights]
        self._folder.mkdir(parents=True, exist_ok=True)
        for file, reply, share in zip(self._files(model, request), replies, shares, strict=True):
            if reply != Reply(""):  # That stands for a request that failed.
                draft = file.with_suffix(f".{uuid.uuid4().hex}")
                draft.write_text(json.dumps({"reply": asdict(reply), "seconds": share}), "ascii")
                draft.replace(file)
        return list(map(Timed, replies, shares))

    def _files(self, model: str, request: Request) -> list[Path]:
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
            json.dumps([_FORMAT, model, asked, index, temperature])
            for index, temperature in enumerate(request.temperatures, request.first)
        )
        return [self._folder / f"{hashlib.sha256(k.encode()).hexdigest()[:32]}.json" for k in keys]
