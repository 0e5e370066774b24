"""Have the editor's own model answer a job's prompt, over `slice/complete`."""

import asyncio

from pygls.exceptions import JsonRpcException

from slice_engine.base.errors import SetupError
from slice_engine.base.wording import one_line
from slice_engine.runtime.models.protocol import Reply
from slice_engine.runtime.models.text import without_thought
from slice_lsp.client.dialogue import request
from slice_lsp.server import SliceServer
from slice_lsp.worker.messages import Prompt

_CAUSES = {
    "NoPermissions": (
        "Slice may not use {model} ({said}); allow it when asked, or under "
        "Manage Language Model Access in the Accounts menu"
    ),
    "NotFound": "the editor has no model {model}; sign in to its provider, or choose another",
    "Blocked": "the provider of {model} blocked the request ({said}); its quota may be used up",
}
_OTHER_CAUSE = "{model} failed ({said}); try again, or choose another model"


async def complete(server: SliceServer, prompt: Prompt) -> list[Reply] | SetupError:
    """Return a reply for each temperature, empty if it failed or is late, or else the failure."""
    asked = [
        asyncio.ensure_future(_ask(server, prompt, temperature))
        for temperature in prompt.temperatures
    ]
    try:
        done, _ = await asyncio.wait(asked, timeout=prompt.seconds)
    finally:
        for task in asked:
            task.cancel()
    answers = [task.result() if task in done else None for task in asked]
    failures = [answer for answer in answers if isinstance(answer, SetupError)]
    if failures and not any(isinstance(answer, Reply) for answer in answers):
        return failures[0]
    return [answer if isinstance(answer, Reply) else Reply("") for answer in answers]


async def _ask(server: SliceServer, prompt: Prompt, temperature: float) -> Reply | SetupError:
    messages = [message._asdict() for message in prompt.messages]
    params = {"model": prompt.model, "messages": messages, "temperature": temperature}
    try:
        answer = await request(server, "slice/complete", params)
    except JsonRpcException:
        return SetupError("this editor has no models of its own; clear slice.editorModel")
    if isinstance(text := getattr(answer, "text", None), str):
        return Reply(without_thought(text))
    said = one_line(getattr(answer, "message", "") or "no reason given", 160).rstrip(".")
    cause = _CAUSES.get(getattr(answer, "code", ""), _OTHER_CAUSE)
    return SetupError(cause.format(model=prompt.model, said=said))
