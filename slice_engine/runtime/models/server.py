"""A model behind an OpenAI-compatible server. docs/generation.md lists the quirks allowed for."""

import math
import re
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from functools import cached_property, partial
from typing import Any, TypeVar

from httpx2 import Response

from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.progress import Progress, Update
from slice_engine.base.wording import listed
from slice_engine.runtime.models.endpoint import Endpoint
from slice_engine.runtime.models.protocol import Message, Reply, Request
from slice_engine.runtime.models.responses import (
    MALFORMED,
    TOO_LONG,
    message_of,
    to_error,
    to_reply,
)
from slice_engine.runtime.models.text import is_looping

_Result = TypeVar("_Result")

_WAKE_SECONDS = 0.5  # On Windows, Ctrl+C does not interrupt a wait.
_ROOM_FOR_PROSE = 512  # A server's reply cannot be started for it, or stopped where the code ends.
_ROOM_FOR_REASONING = 16384
_LEAST_ROOM = 128
_LIMITS = ("max_tokens", "max_completion_tokens")
_OPTIONAL_FIELDS = (*_LIMITS, "top_logprobs", "logprobs", "temperature", "seed")
_SYSTEM_ROLE = "system"
_NO_SYSTEM_ROLE = re.compile(
    r"system\W+(?:role|message|prompt|instruction)|role.{0,60}\bsystem\b|roles must alternate"
    r"|only user and assistant|developer instruction",
    re.IGNORECASE,
)


class ServerModel:
    def __init__(
        self, address: str, model: str | None, key: str | None, progress: Progress
    ) -> None:
        self._endpoint = Endpoint(address, key)
        self.address = self._endpoint.address
        self._wanted = model
        self._progress = progress
        self._sent_early: dict[Request, list[Future[Reply]]] = {}
        self._refused: set[str] = set()
        self._is_reasoning = False
        self._most_room = _ROOM_FOR_REASONING

    def start_budget(self, seconds: float) -> None:
        """Wait for a busy or loading server for at most that long from now, over all requests."""
        self._endpoint.deadline = time.monotonic() + seconds

    @cached_property
    def name(self) -> str:
        if self._wanted:
            return self._wanted
        served = self.served_models()
        served = [name for name in served if "embed" not in name.lower()] or served
        if len(served) != 1:
            choice = self._endpoint.redacted(
                f"it has {listed(served[:8])}" if served else "it lists none"
            )
            raise SetupError(f"choose a model of {self.address} with --model; {choice}")
        return served[0]

    def served_models(self) -> list[str]:
        listing = _started(self._endpoint.list_models)
        self._wait_for([listing], "Asking for the models")
        response = listing.result()
        if not response.is_success and response.status_code != 404:
            raise to_error(response, self._endpoint)
        try:
            return [str(model["id"]) for model in response.json()["data"]]
        except MALFORMED:
            return []

    def complete(self, request: Request) -> list[Reply]:
        """Send one request for each reply. Many servers ignore or refuse `n`."""
        futures = self._sent_early.pop(request, None) or self._send(request)
        if request.followed_by:
            self._sent_early[request.followed_by] = self._send(request.followed_by)
        self._wait_for(futures, request.stage, request.seconds)
        total = len(futures)
        replies: dict[int, Reply] = {}
        failures: list[SliceError] = []
        for index, future in enumerate(futures):
            try:
                if future.done():
                    replies[index] = future.result()
            except SliceError as error:
                failures.append(error)
        if failures and not replies:
            raise failures[0]
        if failures:
            self._progress(
                Update(f"{len(failures)} of {total} requests failed: {failures[0]}", is_notice=True)
            )
        return [replies.get(index, Reply("")) for index in range(total)]

    def _send(self, request: Request) -> list[Future[Reply]]:
        indexes = range(len(request.temperatures))
        return [_started(partial(self._reply, self.name, request, index)) for index in indexes]

    def _wait_for(
        self, futures: Sequence[Future[_Result]], stage: str, seconds: float | None = None
    ) -> None:
        """Report progress until all are done, or the time is up."""
        deadline = time.monotonic() + (math.inf if seconds is None else seconds)
        done, total = 0, len(futures)
        while done < total and (left := deadline - time.monotonic()) > 0:
            detail = self._endpoint.waiting_for or f"{done} of {total} done"
            self._progress(Update(stage, detail, done / total))
            done = len(wait(futures, min(left, _WAKE_SECONDS)).done)

    def _reply(self, model: str, request: Request, index: int) -> Reply:
        """Ask again with room to reason if the reply is cut off. Given at once, a loop would fill it."""
        had_room = self._is_reasoning
        reply = self._ask(model, request, index)
        if had_room or not reply.is_truncated or is_looping(reply.text):
            return reply
        self._is_reasoning = True
        return self._ask(model, request, index)

    def _ask(self, model: str, request: Request, index: int) -> Reply:
        most_room = self._most_room
        while True:
            room = min(most_room, _ROOM_FOR_REASONING if self._is_reasoning else _ROOM_FOR_PROSE)
            messages = (
                _folded(request.messages) if _SYSTEM_ROLE in self._refused else request.messages
            )
            fields = self._fields(request, index, room)
            turns = [message._asdict() for message in messages]
            response = self._endpoint.chat({"model": model, "messages": turns, **fields})
            if response.is_success:
                self._most_room = (
                    most_room  # Only on success: an empty account refuses every limit.
                )
                return to_reply(response, self._endpoint)
            # Groq and OpenRouter refuse a limit that the account could not pay for in full.
            if response.status_code in (402, 413) and room > _LEAST_ROOM:
                most_room = room // 2
            elif refused := self._refused_parts(response, fields, messages):
                self._refused.update(refused)
                # Only reasoning models insist on the newer name.
                self._is_reasoning |= "max_tokens" in refused
            else:
                raise to_error(response, self._endpoint, model)

    def _refused_parts(
        self, response: Response, fields: dict[str, Any], messages: tuple[Message, ...]
    ) -> tuple[str, ...]:
        """Return the optional fields to do without, or else the system role."""
        is_refusal = response.status_code in (400, 403, 422)
        if is_refusal and TOO_LONG.search(response.text):
            # Given no limit, a server allows what is left of its context.
            return _LIMITS if self._is_reasoning and fields.keys() & _LIMITS else ()
        # The message comes first, since the rest may quote the whole request.
        for text in (message_of(response), response.text):
            for name in _OPTIONAL_FIELDS if is_refusal else ():
                if name in fields and name.replace("_", "") in text.lower().replace("_", ""):
                    return (name,)
            # The status may be 500, which llama-server gives for an error in a chat template.
            if _folded(messages) != messages and _NO_SYSTEM_ROLE.search(text):
                return (_SYSTEM_ROLE,)
        return ()

    def _fields(self, request: Request, index: int, room: int) -> dict[str, Any]:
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


def _folded(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    """Put the system message at the top of the user's first."""
    match messages:
        case [Message("system", instruction), Message("user", question), *rest]:
            return (Message("user", f"{instruction}\n\n{question}"), *rest)
    return messages


def _started(call: Callable[[], _Result]) -> Future[_Result]:
    """Run it in a daemon thread. An executor's thread would make Ctrl+C wait for a slow server."""
    future: Future[_Result] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
