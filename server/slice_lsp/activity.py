"""Show a long job's progress in the editor, and let the user cancel it."""

import asyncio
import contextlib
import uuid
from collections.abc import AsyncIterator, Callable

from lsprotocol import types

from slice_engine.base.progress import Progress, Update
from slice_engine.base.settings import Settings
from slice_engine.runtime.models import store
from slice_lsp.server import SliceServer

STATUS = "slice/status"
_CREATE_SECONDS = 2


def model_name(settings: Settings) -> str:
    return settings.model or ("the server's model" if settings.base_url else store.default_model())


def send_status(server: SliceServer, update: Update | None = None) -> None:
    if not server.has_own_progress:
        return
    status: dict[str, object] = {
        "state": "working" if update else "warm" if server.model_lane.is_warm else "idle",
        "model": model_name(server.configuration.settings_for(None)),
        "message": _text(update) if update else "",
    }
    if update and update.fraction is not None:
        status["percentage"] = round(100 * update.fraction)
    server.protocol.notify(STATUS, status)


@contextlib.asynccontextmanager
async def activity(
    server: SliceServer, title: str, cancel: Callable[[], object]
) -> AsyncIterator[Progress]:
    token = await _begin(server, title, cancel)
    is_running = True

    def report(update: Update) -> None:
        if update.is_notice:
            server.warn(update.stage)
        elif is_running:
            send_status(server, update)
            if token:
                server.work_done_progress.report(
                    token, types.WorkDoneProgressReport(message=_text(update))
                )

    report(Update("Reading the docstring"))
    try:
        yield report
    finally:
        is_running = False
        send_status(server)
        if token:
            server.work_done_progress.end(token, types.WorkDoneProgressEnd())
            server.work_done_progress.tokens.pop(token, None)


async def _begin(server: SliceServer, title: str, cancel: Callable[[], object]) -> str | None:
    window = server.client_capabilities.window
    if server.has_own_progress or not (window and window.work_done_progress):
        return None
    token, progress = str(uuid.uuid4()), server.work_done_progress
    try:
        await asyncio.wait_for(asyncio.shield(progress.create_async(token)), _CREATE_SECONDS)
    except Exception:  # A client that will not show progress still gets its function.
        return None
    progress.tokens[token].add_done_callback(lambda _: cancel())
    progress.begin(token, types.WorkDoneProgressBegin(title=title, cancellable=True))
    return token


def _text(update: Update) -> str:
    return f"{update.stage}: {update.detail}" if update.detail else update.stage
