"""A model behind an OpenAI-compatible server. docs/models.md lists the quirks allowed for."""

import codecs
import contextlib
import ipaddress
import os
import queue
import re
import threading
import time
from collections.abc import Iterator
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import openai

from slice_engine.base.errors import KeyRefusedError, SetupError, SliceError
from slice_engine.base.progress import Progress, Update
from slice_engine.base.wording import listed, one_line
from slice_engine.runtime.models.protocol import Reply, Request, Token
from slice_engine.runtime.models.text import is_looping, without_thought

TIMEOUT_SECONDS = 300.0
"""Generous, because some servers answer requests one after another."""

_OPENAI_HOST = "api.openai.com"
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
        parts = urlsplit(address)
        if not key and (parts.scheme, parts.hostname) == ("https", _OPENAI_HOST):
            key = os.environ.get("OPENAI_API_KEY")
        self._key = key
        self._wanted = model
        self._progress = progress
        self._refused: set[str] = set()
        self._is_reasoning = False
        self.address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        # Given no key, the client would send OPENAI_API_KEY to whatever address it has.
        self._client = openai.OpenAI(
            base_url=parts._replace(query="", fragment="").geturl(),
            default_query=dict(parse_qsl(parts.query)),
            http_client=openai.DefaultHttpxClient(trust_env=not _is_loopback(parts.hostname or "")),
            api_key=key or "none",
            timeout=openai.Timeout(TIMEOUT_SECONDS, connect=5),
        )
        if parts.hostname != _OPENAI_HOST:
            self._client.organization = self._client.project = None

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
        with self._explained():
            try:
                return [model.id for model in self._client.models.list().data or []]
            except (openai.NotFoundError, AttributeError, ValueError):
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
        deadline = None if request.seconds is None else time.monotonic() + request.seconds
        for done in range(total):
            self._progress(Update(request.stage, f"{done} of {total} done", done / total))
            try:
                index, answer = answers.get(
                    timeout=deadline and max(deadline - time.monotonic(), 0)
                )
            except queue.Empty:
                break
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
        messages: Any = [message._asdict() for message in request.messages]
        with self._explained():
            while True:
                fields = self._fields(request, index)
                try:
                    return _to_reply(
                        self._client.chat.completions.create(
                            model=model, messages=messages, **fields
                        )
                    )
                except openai.APIStatusError as error:
                    if not (blamed := self._blamed(error, fields)):
                        raise
                    self._refused.update(blamed)
                    # Only reasoning models insist on the newer name.
                    self._is_reasoning |= "max_tokens" in blamed

    def _blamed(self, error: openai.APIStatusError, fields: dict[str, Any]) -> tuple[str, ...]:
        """Return the optional fields to do without."""
        if error.status_code not in (400, 403, 422):
            return ()
        if _TOO_LONG.search(error.response.text):
            # Given no limit, a server allows what is left of its context.
            return _LIMITS if self._is_reasoning and fields.keys() & _LIMITS else ()
        # The message comes first, since the rest may quote the whole request.
        for text in (_message_of(error), error.response.text):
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

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn the client's failures into one line with the cause and the remedy."""
        server = f"the server at {self.address}"
        try:
            yield
        except openai.APITimeoutError:
            raise SetupError(
                f"{server} did not answer in time; check its load and its log"
            ) from None
        except openai.APIConnectionError as error:
            cause = self._said(error.__cause__ or error)
            raise SetupError(
                f"cannot reach {server} ({cause}); start it, or check --base-url"
            ) from None
        except openai.APIStatusError as error:
            raise self._status_error(server, error) from None
        except (openai.OpenAIError, ValueError, TypeError, AttributeError, LookupError):
            raise SetupError(
                f"{server} sent a reply that is no chat completion; check that --base-url is "
                "the root of its API, which usually ends in /v1"
            ) from None

    def _status_error(self, server: str, error: openai.APIStatusError) -> SliceError:
        said, status = self._said(_message_of(error)), error.status_code
        if status in (401, 403):
            problem = "refused the key" if self._key else "wants a key"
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

    def _said(self, words: object) -> str:
        return one_line(str(words).replace(self._key, "***") if self._key else str(words), 160)


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def _message_of(error: openai.APIStatusError) -> str:
    body = error.body[0] if isinstance(error.body, list) and error.body else error.body
    body = body.get("error", body) if isinstance(body, dict) else body
    return str(body.get("message", body) if isinstance(body, dict) else body or error)


def _to_reply(completion: Any) -> Reply:
    if getattr(completion, "error", None) or completion.choices[0].finish_reason == "error":
        raise SliceError(
            "the server reported a failure within its reply; see its log, or try again"
        )
    choice = completion.choices[0]
    whole = choice.message.content or ""
    if isinstance(whole, list):
        whole = "".join(part["text"] for part in whole if part.get("type") == "text")
    text = without_thought(whole)
    entries = (choice.logprobs and choice.logprobs.content) or []
    count = getattr(completion.usage, "completion_tokens", None) or len(entries)
    return Reply(text, _aligned(entries, text), choice.finish_reason == "length", count)


def _aligned(entries: list[Any], text: str) -> tuple[Token, ...]:
    """Place tokens in the text. A list that is all zeros or spells something else is discarded."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    spelled, ends = "", []
    for entry in entries:
        spelled += decoder.decode(bytes(entry.bytes) if entry.bytes else entry.token.encode())
        ends.append(len(spelled))
    start = spelled.rfind(text)  # Reasoning may come before it, and an end token after.
    if start < 0 or not any(entry.logprob for entry in entries):
        return ()
    return tuple(
        Token(end - start, max(entry.logprob or 0.0, _LOWEST_LOG_PROBABILITY))
        for end, entry in zip(ends, entries, strict=True)
        if start < end <= start + len(text)
    )
