"""`slice.generate` and `slice.guard`: run the job, then edit the document as it now is."""

import asyncio
from dataclasses import replace
from typing import Any

from lsprotocol import types

from slice_engine.actions.results import Result
from slice_engine.base.errors import SliceError
from slice_engine.base.settings import Reader
from slice_engine.base.wording import one_line
from slice_engine.runtime.models import store
from slice_engine.runtime.models.pool import has_local_extra
from slice_lsp.activity import activity, model_name, send_status
from slice_lsp.edits import apply_edits
from slice_lsp.server import Reply, SliceServer
from slice_lsp.targets import GENERATE, GUARD, require_trust, resolve, snapshot

_APPLY, _DISCARD = "Apply anyway", "Discard"


def register(server: SliceServer) -> None:
    server.add_command(GENERATE, lambda ls, *arguments: _run(ls, GENERATE, arguments))
    server.add_command(GUARD, lambda ls, *arguments: _run(ls, GUARD, arguments))

    @server.feature("slice/cancel")
    def cancel_all(ls: SliceServer, params: object) -> None:
        for task in ls.running.values():
            task.cancel()

    server.feature("slice/modelInfo")(model_info)
    server.model_lane.on_release = lambda: send_status(server)


def model_info(ls: SliceServer, params: object) -> Reply:
    settings = ls.configuration.settings_for(None)
    name, is_embedded = model_name(settings), not settings.base_url
    return {
        "model": name,
        "isEmbedded": is_embedded,
        "isInstalled": has_local_extra(),
        "isDownloaded": not is_embedded or store.is_ready(name) or bool(store.local_source(name)),
        "downloadGigabytes": store.DOWNLOAD_GIGABYTES.get(name),
    }


async def _run(server: SliceServer, command: str, arguments: tuple[Any, ...]) -> Reply:
    try:
        uri, result = await _compute(server, command, arguments)
        details = (f"  {label:<8}{text}" for label, text in result.details)
        server.log("\n".join([f"{result.name}: {result.summary}", *details]))
        if result.failures and not await _is_wanted_anyway(server, result):
            return {"applied": False, "status": result.status, "message": result.summary}
        is_changed = result.change.after != result.change.before
        if is_changed:
            await apply_edits(server, uri, result.name, result.change.edits)
    except SliceError as error:
        server.complain(error)
        return {"applied": False, "status": "error", "message": str(error)}
    caveats = [result.dropped, result.unread, result.disagreement]
    is_doubtful = result.status in ("failing", "unverified") or any(caveats)
    server.tell(
        _message(result), types.MessageType.Warning if is_doubtful else types.MessageType.Info
    )
    return {"applied": is_changed, "status": result.status, "message": result.summary}


async def _compute(
    server: SliceServer, command: str, arguments: tuple[Any, ...]
) -> tuple[str, Result]:
    document, function = resolve(server, arguments)
    job = snapshot(server, document, function)
    idle = server.configuration.idle_seconds
    # A quick fix starts a model only by the user's own setting, never by a project's.
    is_by_rules = server.configuration.settings_for(None).reader in (None, Reader.RULES)
    if command == GUARD and (is_by_rules or not server.is_trusted):
        job = replace(job, settings=replace(job.settings, reader=Reader.RULES))
        return document.uri, await server.quick_lane.run(
            "guard", job, server.is_trusted, idle_seconds=idle
        )
    require_trust(server)
    task = asyncio.current_task()
    assert task
    call = ("generate", job) if command == GENERATE else ("guard", job, True)
    title = f"{'Generating' if command == GENERATE else 'Guarding'} {function.name}"
    async with activity(server, title, task.cancel) as progress:
        return document.uri, await server.model_lane.run(
            *call, idle_seconds=idle, progress=progress
        )


async def _is_wanted_anyway(server: SliceServer, result: Result) -> bool:
    first = result.failures[0]
    question = (
        f"{result.name}: the best body fails {len(result.failures)} of {len(result.examples)} "
        f"examples. {one_line(first.source, 80)}: {one_line(first.failure, 160)}"
    )
    answer = await server.window_show_message_request_async(
        types.ShowMessageRequestParams(
            type=types.MessageType.Warning,
            message=server.as_plain(question),
            actions=[types.MessageActionItem(title=title) for title in (_APPLY, _DISCARD)],
        )
    )
    return answer is not None and answer.title == _APPLY


def _message(result: Result) -> str:
    added = "; ".join(guard.words for guard in result.guards)
    dropped = "; ".join(item.words for item in result.dropped)
    parts = [("Guards", added), ("Dropped", dropped), ("Unread", " ".join(result.unread))]
    lists = "".join(
        f" {label}: {one_line(text, 110).rstrip('.')}." for label, text in parts if text
    )
    dispute = f" {result.disagreement}." if result.disagreement else ""
    return f"{result.name}: {result.summary}.{lists}{dispute}"
