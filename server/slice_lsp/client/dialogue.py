"""Ask the user a question, in the best way that their editor has, and keep a message short."""

import asyncio
import difflib
import uuid
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from slice_engine.base.wording import one_line
from slice_lsp.client.status import send_status
from slice_lsp.server import SliceServer

_MOST_DIFF_LINES = 40
_LONGEST_LIST = 160


class Diff(NamedTuple):
    name: str
    before: str
    after: str

    def __str__(self) -> str:
        old, new = (text.replace("\r\n", "\n").split("\n") for text in (self.before, self.after))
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
        extras = {"detail": detail, "remedy": remedy, "diff": diff and diff._asdict()}
        question = {"message": message, "answers": answers, **extras}
        server.questions.append(message)
        send_status(server)
        try:
            answer = await request(server, "slice/ask", question)
        finally:
            server.questions.remove(message)
            send_status(server)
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


def short_list(label: str, items: Sequence[str]) -> str:
    """Return a sentence with the items that fit. None is truncated, which could change its meaning."""
    lines = [one_line(item).removesuffix(".") for item in items]
    count = sum(length <= _LONGEST_LIST for length in accumulate(map(len, lines)))
    if rest := len(lines) - count:
        lines[count:] = [f"and {rest} more in the log" if count else "see the log"]
    return f" {label}: {'; '.join(lines)}." if lines else ""
