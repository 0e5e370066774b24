"""A model behind an OpenAI-compatible server. docs/models.md lists the quirks allowed for."""

import codecs
import math
import os
import queue
import re
import threading
import time
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from httpx2 import Response

from slice_engine.base.errors import KeyRefusedError, SetupError, SliceError
from slice_engine.base.progress import Progress, Update
from slice_engine.base.wording import listed
from slice_engine.runtime.models.endpoint import Endpoint
from slice_engine.runtime.models.protocol import Reply, Request, Token
from slice_engine.runtime.models.text import is_looping, without_thought

_OPENAI_HOST = "api.openai.com"
_OPENAI_HEADERS = {"OPENAI_ORG_ID": "OpenAI-Organization", "OPENAI_PROJECT_ID": "OpenAI-Project"}
_MALFORMED = (ValueError, TypeError, AttributeError, LookupError)
_WAKE_SECONDS = 0.5  # On Windows, Ctrl+C does not interrupt a wait.
_LOWEST_LOG_PROBABILITY = -30.0  # -9999 marks a token outside the top 20, and would ruin a mean.
_ROOM_FOR_PROSE = 512  # A server's reply cannot be started for it, or stopped where the code ends.
_ROOM_FOR_REASONING = 16384
_TOO_LONG = re.compile(r"context (?:length|size|window)|too long|too many tokens", re.IGNORECASE)
_UNKNOWN_MODEL = re.compile(
    r"model.*(?:not[ _]found|not exist)|(?:unknown|invalid|no such|not a valid)[ _]model",
    re.IGNORECASE,
)
_LIMITS = ("max_tokens", "max_completion_tokens")
_OPTIONAL_FIELDS = (*_LIMITS, "top_logprobs", "logprobs", "temperature", "seed")


class ServerModel:
    def __init__(
        self, address: str, model: str | None, key: str | None, progress: Progress
    ) -> None:
        parts, headers = urlsplit(address), {}
        if (parts.scheme, parts.hostname) == ("https", _OPENAI_HOST):
            key = key or os.environ.get("OPENAI_API_KEY")
            headers = {to: os.environ[it] for it, to in _OPENAI_HEADERS.items() if it in os.environ}
        self._endpoint = Endpoint(address, key, headers)
        self.address = self._endpoint.address
        self._has_key = bool(key)
        self._wanted = model
        self._progress = progress
        self._refused: set[str] = set()
        self._is_reasoning = False

    @cached_property
    def name(self) -> str:
        if self._wanted:
            return self._wanted
        served = self.served_models()
        if len(served) != 1:
            choice = f"it has {listed(served[:8])}" if served else "it lists none"
            raise SetupError(f"choose a model of {self.address} with --model; {choice}")
        return served[0]

    def served_models(self) -> list[str]:
        response = self._endpoint.send("models")
        if not response.is_success and response.status_code != 404:
            raise self._failure(response)
        try:
            return [str(model["id"]) for model in response.json()["data"]]
        except _MALFORMED:
            return []

    def complete(self, request: Request) -> list[Reply]:
        """Make one request a reply, side by side. Many servers ignore or refuse `n`."""
        model, total = self.name, len(request.temperatures)
        answers: queue.SimpleQueue[tuple[int, Reply | BaseException]] = queue.SimpleQueue()

        def ask(index: int) -> None:
            try:
                answers.put((index, self._reply(model, request, index)))
            except BaseException as error:
                answers.put((index, error))

        for index in range(total):
            # Daemon threads, so that Ctrl+C does not wait for a slow server.
            threading.Thread(target=ask, args=(index,), daemon=True).start()
        replies: dict[int, Reply] = {}
        failures: list[SliceError] = []
        deadline = time.monotonic() + (math.inf if request.seconds is None else request.seconds)
        while (done := len(replies) + len(failures)) < total and time.monotonic() < deadline:
            self._progress(Update(request.stage, f"{done} of {total} done", done / total))
            try:
                index, answer = answers.get(timeout=_WAKE_SECONDS)
            except queue.Empty:
                continue
            if isinstance(answer, Reply):
                replies[index] = answer
            elif isinstance(answer, SliceError):
                failures.append(answer)
            else:
                raise answer
        if failures and not replies:
            raise failures[0]
        if failures:
            self._progress(
                Update(f"{len(failures)} of {total} requests failed: {failures[0]}", is_notice=True)
            )
        return [replies.get(index, Reply("")) for index in range(total)]

    def _reply(self, model: str, request: Request, index: int) -> Reply:
        """Only a model that is seen to need it gets room to reason, since a loop would fill it."""
        had_room = self._is_reasoning
        reply = self._ask(model, request, index)
        if had_room or not reply.is_truncated or is_looping(reply.text):
            return reply
        self._is_reasoning = True
        return self._ask(model, request, index)

    def _ask(self, model: str, request: Request, index: int) -> Reply:
        question = {"model": model, "messages": [it._asdict() for it in request.messages]}
        while True:
            fields = self._fields(request, index)
            response = self._endpoint.send("chat/completions", question | fields)
            if response.is_success:
                break
            if not (blamed := self._blamed(response, fields)):
                raise self._failure(response)
            self._refused.update(blamed)
            # Only reasoning models insist on the newer name.
            self._is_reasoning |= "max_tokens" in blamed
        try:
            return _to_reply(response.json())
        except _MALFORMED:
            raise SetupError(
                f"the server at {self.address} sent a reply that is no chat completion; check that "
                "--base-url is the root of its API, which usually ends in /v1"
            ) from None

    def _blamed(self, response: Response, fields: dict[str, Any]) -> tuple[str, ...]:
        """Return the optional fields to do without."""
        if response.status_code not in (400, 403, 422):
            return ()
        if _TOO_LONG.search(response.text):
            # Given no limit, a server allows what is left of its context.
            return _LIMITS if self._is_reasoning and fields.keys() & _LIMITS else ()
        # The message comes first, since the rest may quote the whole request.
        for text in (_message_of(response), response.text):
            for name in _OPTIONAL_FIELDS:
                if name in fields and name.replace("_", "") in text.lower().replace("_", ""):
                    return (name,)
        return ()

    def _fields(self, request: Request, index: int) -> dict[str, Any]:
        room = _ROOM_FOR_REASONING if self._is_reasoning else _ROOM_FOR_PROSE
        fields = {
            _LIMITS["max_tokens" in self._refused]: request.most_tokens + room,
            "temperature": request.temperatures[index],
            "seed": request.first + index,
            "logprobs": True,
            "top_logprobs": 1,
        }
        if "logprobs" in self._refused:
            del fields["top_logprobs"]
        return {name: value for name, value in fields.items() if name not in self._refused}

    def _failure(self, response: Response) -> SliceError:
        """Return one line with the cause and the remedy."""
        server, status = f"the server at {self.address}", response.status_code
        said = self._endpoint.said(_message_of(response))
        if status in (401, 403):
            problem = "refused the key" if self._has_key else "wants a key"
            # A 403 may be about the model or the region, and a 401 may quote part of the key.
            cause = f"HTTP 403: {said}" if status == 403 else "HTTP 401"
            return KeyRefusedError(
                f"{server} {problem} ({cause}); set SLICE_API_KEY to a valid one"
            )
        if _TOO_LONG.search(said):
            return SliceError(
                f"the prompt is too long for {server} ({said}); shorten the docstring"
            )
        if (status == 404 and "model" in said.lower()) or _UNKNOWN_MODEL.search(said):
            return SetupError(
                f"{server} does not know the model {self._wanted} ({said}); check --model"
            )
        if status == 404:
            return SetupError(
                f"{server} has no chat API (HTTP 404); --base-url usually ends in /v1"
            )
        if status == 429:
            return SetupError(
                f"{server} is busy or out of quota (HTTP 429: {said}); try again later"
            )
        return SetupError(f"{server} failed (HTTP {status}: {said}); see its log, or try again")


def _message_of(response: Response) -> str:
    try:
        body = response.json()
    except ValueError:
        return response.text or response.reason_phrase
    body = body[0] if isinstance(body, list) and body else body
    body = body.get("error", body) if isinstance(body, dict) else body
    return str(body.get("message", body) if isinstance(body, dict) else body)


def _to_reply(completion: Any) -> Reply:
    if completion.get("error") or completion["choices"][0].get("finish_reason") == "error":
        raise SliceError(
            "the server reported a failure within its reply; see its log, or try again"
        )
    choice = completion["choices"][0]
    whole = choice["message"].get("content") or ""
    if isinstance(whole, list):
        whole = "".join(part["text"] for part in whole if part.get("type") == "text")
    text = without_thought(whole)
    entries = (choice.get("logprobs") or {}).get("content") or []
    count = (completion.get("usage") or {}).get("completion_tokens") or len(entries)
    return Reply(text, _aligned(entries, text), choice.get("finish_reason") == "length", count)


def _aligned(entries: list[Any], text: str) -> tuple[Token, ...]:
    """Place tokens in the text. A list that is all zeros or spells something else is discarded."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    spelled, ends = "", []
    for entry in entries:
        spelled += decoder.decode(bytes(entry.get("bytes") or entry["token"].encode()))
        ends.append(len(spelled))
    start = spelled.rfind(text)  # Reasoning may come before it, and an end token after.
    if start < 0 or not any(entry.get("logprob") for entry in entries):
        return ()
    return tuple(
        Token(end - start, max(entry.get("logprob") or 0.0, _LOWEST_LOG_PROBABILITY))
        for end, entry in zip(ends, entries, strict=True)
        if start < end <= start + len(text)
    )
