"""`slice.generate` and `slice.guard`: run the job, then edit the document as it now is."""

from dataclasses import replace
from functools import partial
from typing import Any

from lsprotocol import types

from slice_engine.actions.results import Result
from slice_engine.base.errors import SliceError
from slice_engine.base.settings import Reader
from slice_engine.base.wording import one_line
from slice_lsp.activity import run_with_model
from slice_lsp.edits import apply_edits
from slice_lsp.jobs import Snapshot
from slice_lsp.review import is_wanted, right_result
from slice_lsp.server import Reply, SliceServer
from slice_lsp.targets import GENERATE, GUARD, require_trust, resolve, snapshot


def register(server: SliceServer) -> None:
    for command in (GENERATE, GUARD):
        server.add_command(command, partial(_run, command))

    @server.feature("slice/cancel")
    def cancel_all(ls: SliceServer, params: object) -> None:
        for task in ls.running.values():
            task.cancel()


async def _run(command: str, server: SliceServer, *arguments: Any) -> Reply:
    try:
        document, function = resolve(server, arguments)
        compute = _generate if command == GENERATE else _guard
        result = await compute(server, function.name, snapshot(server, document, function))
        details = (f"  {label:<8}{text}" for label, text in result.details)
        server.log("\n".join([f"{result.name}: {result.summary}", *details]))
        is_changed = result.change.after != result.change.before
        if is_changed:
            if not await is_wanted(server, document.uri, result):
                return {"applied": False, "status": result.status, "message": result.summary}
            await apply_edits(server, document.uri, result.name, result.change.edits)
    except SliceError as error:
        server.complain(error)
        return {"applied": False, "status": "error", "message": str(error)}
    caveats = [result.dropped, result.unread, result.disagreement]
    is_doubtful = result.status in ("failing", "unverified") or any(caveats)
    server.tell(
        _message(result), types.MessageType.Warning if is_doubtful else types.MessageType.Info
    )
    return {"applied": is_changed, "status": result.status, "message": result.summary}


async def _generate(server: SliceServer, name: str, job: Snapshot) -> Result:
    require_trust(server)
    title = f"Generating {name}"
    result: Result = await run_with_model(server, title, "generate", job)
    dispute = result.disagreement
    if dispute and (index := await right_result(server, result.name, dispute)) is not None:
        settled: Result = await run_with_model(server, title, "settle", job, dispute, index)
        return replace(settled, model=result.model)
    return result


async def _guard(server: SliceServer, name: str, job: Snapshot) -> Result:
    # A quick fix starts a model only by the user's own setting, never by a project's.
    is_by_rules = server.configuration.settings_for(None).reader in (None, Reader.RULES)
    if server.is_trusted and not is_by_rules:
        result: Result = await run_with_model(server, f"Guarding {name}", "guard", job, True)
        return result
    job = replace(job, settings=replace(job.settings, reader=Reader.RULES))
    guarded: Result = await server.quick_lane.run(
        "guard", job, server.is_trusted, idle_seconds=server.configuration.idle_seconds
    )
    return guarded


def _message(result: Result) -> str:
    added = "; ".join(guard.words for guard in result.guards)
    dropped = "; ".join(item.words for item in result.dropped)
    parts = [("Guards", added), ("Dropped", dropped), ("Unread", " ".join(result.unread))]
    lists = "".join(
        f" {label}: {one_line(text, 110).rstrip('.')}." for label, text in parts if text
    )
    dispute = f" {result.disagreement}." if result.disagreement else ""
    return f"{result.name}: {result.summary}.{lists}{dispute}"
