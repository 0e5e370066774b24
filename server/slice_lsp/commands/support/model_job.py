"""Run a job that uses the model: show its progress, answer its questions, let it be cancelled."""

import asyncio
import contextlib
import uuid
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from functools import partial
from typing import Any

from lsprotocol import types

from slice_engine.base.errors import SliceError
from slice_engine.base.progress import Progress, Update
from slice_engine.runtime.models.store import Download
from slice_lsp.client.dialogue import ask
from slice_lsp.client.editor_model import complete
from slice_lsp.client.status import send_status
from slice_lsp.server import SliceServer
from slice_lsp.worker.messages import Prompt, Snapshot

_CREATE_SECONDS = 2
_DOWNLOAD = "Download"


async def run_with_model(
    server: SliceServer, title: str, method: str, job: Snapshot, *arguments: object
) -> Any:
    """Call a method of `Jobs`, with the model that is chosen when its turn comes."""
    task, queue, configuration = asyncio.current_task(), server.model_jobs, server.configuration
    assert task
    async with _activity(server, title, task.cancel) as progress:
        progress(Update("Waiting for the job before it" if queue.lock.locked() else "Starting"))
        async with queue.lock:
            async with server.settings_lock:
                choice, key = configuration.model_choice, configuration.settings_for(None).api_key
            settings = replace(
                job.settings, model=choice.model, base_url=choice.base_url, api_key=key
            )
            try:
                result = await queue.call(
                    method,
                    replace(job, settings=settings, editor_model=choice.editor_model),
                    *arguments,
                    idle_seconds=configuration.idle_seconds,
                    progress=progress,
                    answer=partial(_answer, server, progress, task.cancel),
                )
            except SliceError as error:
                server.model_failure = choice, error
                raise
        server.model_failure = None
        return result


async def _answer(
    server: SliceServer,
    progress: Progress,
    cancel: Callable[[], object],
    question: Prompt | Download,
) -> object:
    if isinstance(question, Prompt):
        return await complete(server, question)
    progress(Update("Waiting for your answer"))
    is_allowed = await _may_download(server, question)
    if not (is_allowed or question.is_optional):
        cancel()
    return is_allowed


async def _may_download(server: SliceServer, download: Download) -> bool:
    if download in server.declined:
        return False
    size = (
        f"It is about {download.gigabytes:.1f} GB" if download.gigabytes else "It may be several GB"
    )
    detail = f"{size}. It is fetched once from Hugging Face, and then runs on this machine."
    if download.is_optional:
        detail += (
            " It helps to match conditions to sentences. Slice goes on without it if you say no."
        )
    answer = await ask(
        server,
        f"Download {download.model}?",
        [_DOWNLOAD],
        unasked=_DOWNLOAD,
        detail=detail,
        remedy=None if download.is_optional else "model",
    )
    if download.is_optional and not answer:
        server.declined.add(download)
    return answer == _DOWNLOAD


@contextlib.asynccontextmanager
async def _activity(
    server: SliceServer, title: str, cancel: Callable[[], object]
) -> AsyncIterator[Progress]:
    identity = str(uuid.uuid4())
    has_bar = await _begin(server, identity, title, cancel)
    server.working[identity] = Update(title)

    def report(update: Update) -> None:
        if update.is_notice:
            server.warn(update.stage)
        elif identity in server.working:
            server.working[identity] = update
            send_status(server)
            if has_bar:
                server.work_done_progress.report(
                    identity, types.WorkDoneProgressReport(message=update.text)
                )

    try:
        yield report
    finally:
        del server.working[identity]
        send_status(server)
        if has_bar:
            server.work_done_progress.end(identity, types.WorkDoneProgressEnd())
            server.work_done_progress.tokens.pop(identity, None)


async def _begin(server: SliceServer, token: str, title: str, cancel: Callable[[], object]) -> bool:
    window, progress = server.client_capabilities.window, server.work_done_progress
    if not (window and window.work_done_progress):
        return False
    try:
        await asyncio.wait_for(asyncio.shield(progress.create_async(token)), _CREATE_SECONDS)
    except Exception:  # A client that will not show progress still gets its function.
        return False
    progress.tokens[token].add_done_callback(lambda _: cancel())
    progress.begin(token, types.WorkDoneProgressBegin(title=title, cancellable=True))
    return True
