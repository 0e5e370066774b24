"""Turn a model server's response into a reply, or into an error that keeps the server's words."""

import codecs
import re
from typing import Any

from httpx2 import Response

from slice_engine.base.errors import KeyRefusedError, SetupError, SliceError
from slice_engine.runtime.models.endpoint import Endpoint, is_loading
from slice_engine.runtime.models.protocol import Reply, ReplyToken
from slice_engine.runtime.models.text import without_thought

MALFORMED = (ValueError, TypeError, AttributeError, LookupError)
TOO_LONG = re.compile(r"context (?:length|size|window)|too long|too many tokens", re.IGNORECASE)

_UNKNOWN_MODEL = re.compile(
    r"(?:model|deployment).*(?:not[ _]?found|not exist)|no endpoints found"
    r"|(?:unknown|invalid|no such|not a valid)[ _]model",
    re.IGNORECASE,
)
_LOWEST_LOG_PROBABILITY = -30.0  # -9999 marks a token outside the top 20, and would ruin a mean.
_DECLINED = "the model declined to answer ({}); reword the docstring, or choose another model"


def to_reply(response: Response, endpoint: Endpoint) -> Reply:
    server = f"the server at {endpoint.address}"
    try:
        completion = response.json()
        if completion.get("error") or completion["choices"][0].get("finish_reason") == "error":
            error = completion.get("error") or completion["choices"][0].get("error")
            said = endpoint.redacted(_words_in(error or "it gave no cause"))
            raise SliceError(f"{server} reported a failure within its reply ({said}); try again")
        choice = completion["choices"][0]
        message, finish = choice.get("message") or {}, choice.get("finish_reason")
        if message.get("refusal") or finish == "content_filter":
            raise SliceError(_DECLINED.format(endpoint.redacted(message.get("refusal") or finish)))
        whole = choice["message"].get("content") or ""
        if isinstance(whole, list):
            whole = "".join(part["text"] for part in whole if part.get("type") == "text")
        text = without_thought(whole)
        entries = (choice.get("logprobs") or {}).get("content") or []
        count = (completion.get("usage") or {}).get("completion_tokens") or len(entries)
        return Reply(text, _aligned(entries, text), finish == "length", count)
    except MALFORMED:
        raise SetupError(
            f"{server} sent a reply that is no chat completion ({endpoint.redacted(message_of(response))}); "
            "check that --base-url is the root of its API, which usually ends in /v1"
        ) from None


def to_error(response: Response, endpoint: Endpoint, model: str | None = None) -> SliceError:
    """Return one line with the cause and the remedy."""
    server, status = f"the server at {endpoint.address}", response.status_code
    message = message_of(response)
    said = f"HTTP {status}: {endpoint.redacted(message)}"
    if status in (401, 403):
        problem = "refused the key" if endpoint.has_key else "wants a key"
        return KeyRefusedError(f"{server} {problem} ({said}); set SLICE_API_KEY to a valid one")
    if "content_filter" in response.text:
        return SliceError(_DECLINED.format(said))
    if status == 413 or TOO_LONG.search(message):
        return SliceError(f"the prompt is too long for {server} ({said}); shorten the docstring")
    is_about_model = status == 404 and (
        "model" in message.lower() or _UNKNOWN_MODEL.search(response.text)
    )
    if model and (is_about_model or _UNKNOWN_MODEL.search(message)):
        return SetupError(f"{server} does not know the model {model} ({said}); check --model")
    if status == 404:
        return SetupError(f"{server} has no chat API ({said}); --base-url usually ends in /v1")
    if status in (402, 429):
        return SetupError(f"{server} is busy or out of quota ({said}); try again later")
    if is_loading(response):
        return SetupError(f"{server} is still loading its model ({said}); try again later")
    return SetupError(f"{server} failed ({said}); see its log, or try again")


def message_of(response: Response) -> str:
    try:
        return _words_in(response.json())
    except ValueError:
        return response.text or response.reason_phrase


def _words_in(body: Any) -> str:
    body = body[0] if isinstance(body, list) and body else body
    body = body.get("error", body) if isinstance(body, dict) else body
    return str(body.get("message", body) if isinstance(body, dict) else body)


def _aligned(entries: list[Any], text: str) -> tuple[ReplyToken, ...]:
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
        ReplyToken(end - start, max(entry.get("logprob") or 0.0, _LOWEST_LOG_PROBABILITY))
        for end, entry in zip(ends, entries, strict=True)
        if start < end <= start + len(text)
    )
