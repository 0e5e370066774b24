"""Ask the user a question, in the best way that their editor has."""

import asyncio
import difflib
import uuid
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from slice_lsp.server import SliceServer

_MOST_DIFF_LINES = 40


class Diff(NamedTuple):
    name: str
    before: str
    after: str

    def __str__(self) -> str:
        old, new = (it.replace("\r\n", "\n").split("\n") for it in (self.before, self.after))
        lines = list(difflib.unified_diff(old, new, n=1, lineterm=""))[2:]
        rest = len(lines) - _MOST_DIFF_LINES
        return "\n".join(lines[:_MOST_DIFF_LINES] + [f"and {rest} more lines"] * (rest > 0))


async def ask(
    server: SliceServer,
    message: str,
    answers: list[str],
    *,
    unasked: str | None = None,
    detail: str | None = None,
    diff: Diff | None = None,
    remedy: str | None = None,
) -> str | None:
    """Return the answer, None if the user gave none, or `unasked` if the editor cannot ask.

    A `detail` makes it a question of consent, which may interrupt the user.
    """
    if server.has_own_interface:
        question = {"message": message, "answers": answers, "detail": detail, "remedy": remedy}
        answer = await request(server, "slice/ask", question | {"diff": diff and diff._asdict()})
        return answer if answer in answers else None
    text = f"{message} {detail}" if detail else f"{diff}\n\n{message}" if diff else message
    params = types.ShowMessageRequestParams(
        type=types.MessageType.Warning,
        message=server.as_plain(text),
        actions=[types.MessageActionItem(title=title) for title in answers],
    )
    try:
        chosen = await server.window_show_message_request_async(params)
    except JsonRpcException:
        return unasked
    return chosen.title if chosen else None


async def request(server: SliceServer, method: str, params: object) -> Any:
    """Send a request of our own. Unlike pygls, tell the client when we stop waiting for it."""
    identity = str(uuid.uuid4())
    try:
        return await server.protocol.send_request_async(method, params, msg_id=identity)
    except asyncio.CancelledError:
        server.protocol.notify(types.CANCEL_REQUEST, types.CancelParams(id=identity))
        raise
