"""`slice.generate` and `slice.guard`: run the job, then edit the document as it now is."""

from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from lsprotocol import types

from slice_engine.actions.results import Result
from slice_engine.base.settings import Reader
from slice_lsp.client.dialogue import short_list
from slice_lsp.client.edits import apply_edits
from slice_lsp.commands.support.arguments import GENERATE, GUARD, require_trust, resolve, snapshot
from slice_lsp.commands.support.model_job import run_with_model
from slice_lsp.commands.support.review import is_wanted, right_result
from slice_lsp.server import Reply, SliceServer
from slice_lsp.state.destination import Destination
from slice_lsp.worker.messages import Snapshot
from slice_lsp.worker.transcript import Transcript

_ANY_FILE_OR_FOLDER = types.FileOperationRegistrationOptions(
    filters=[types.FileOperationFilter(pattern=types.FileOperationPattern(glob="**"))]
)


def register(server: SliceServer) -> None:
    for command in (GENERATE, GUARD):
        server.add_command(command, partial(_run, command))

    @server.feature("slice/cancel")
    def cancel_all(ls: SliceServer, params: object) -> None:
        for task in ls.running.values():
            task.cancel()

    @server.feature(types.WORKSPACE_DID_RENAME_FILES, _ANY_FILE_OR_FOLDER)
    def did_rename_files(ls: SliceServer, params: types.RenameFilesParams) -> None:
        for destination, file in product(ls.destinations, params.files):
            destination.rename(file.old_uri, file.new_uri)


async def _run(command: str, server: SliceServer, *arguments: Any) -> Reply:
    document, function = resolve(server, arguments)
    if any(destination.is_at(document, function) for destination in server.destinations):
        message = f"{function.qualified_name}: a job for it is already under way"
        server.tell(f"{message}.")
        return {"applied": False, "status": "busy", "message": message}
    server.destinations.append(destination := Destination(document, function, server.documents))
    try:
        compute = _generate if command == GENERATE else _guard
        result = await compute(server, function.name, snapshot(server, document, function))
        return await _deliver(server, destination, result)
    finally:
        server.destinations.remove(destination)


async def _generate(server: SliceServer, name: str, job: Snapshot) -> Result:
    require_trust(server)
    generated: tuple[Result, Transcript] = await run_with_model(
        server, f"Generating {name}", "generate", job
    )
    result, transcript = generated
    dispute = result.disagreement
    if dispute and (index := await right_result(server, result.name, dispute)) is not None:
        settled: Result = await server.run_quickly("settle", job, transcript, dispute, index)
        return replace(settled, model=result.model)
    return result


async def _guard(server: SliceServer, name: str, job: Snapshot) -> Result:
    # A quick fix starts a model only by the user's own setting, never by a project's.
    is_by_rules = server.configuration.settings_for(None).reader in (None, Reader.RULES)
    if server.is_trusted and not is_by_rules:
        guarding = run_with_model(server, f"Guarding {name}", "guard", job, True)
    else:
        job = replace(job, settings=replace(job.settings, reader=Reader.RULES))
        guarding = server.run_quickly("guard", job, server.is_trusted)
    result: Result = await guarding
    return result


async def _deliver(server: SliceServer, destination: Destination, result: Result) -> Reply:
    details = (f"  {label:<8}{text}" for label, text in result.details)
    server.log("\n".join([f"{result.name}: {result.summary}", *details]))
    is_changed = result.change.after != result.change.before
    if is_changed:
        if not await is_wanted(server, destination, result):
            return {"applied": False, "status": result.status, "message": result.summary}
        await apply_edits(server, destination.uri, result.name, result.change.edits)
    caveats = [result.dropped, result.unread, result.disagreement, result.unsettled]
    is_doubtful = result.status in ("failing", "unverified") or any(caveats)
    server.tell(
        _message(result), types.MessageType.Warning if is_doubtful else types.MessageType.Info
    )
    return {"applied": is_changed, "status": result.status, "message": result.summary}


def _message(result: Result) -> str:
    lists = [
        short_list("Guards", [guard.words for guard in result.guards]),
        short_list("Dropped", [item.words for item in result.dropped]),
        short_list("Unread", result.unread),
    ]
    dispute = f" {result.disagreement}." if result.disagreement else ""
    return f"{result.name}: {result.summary}.{''.join(lists)}{dispute}"
