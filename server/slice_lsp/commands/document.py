"""`slice.document`: write the conditions that a function checks into its docstring."""

from typing import TYPE_CHECKING, Any

from lsprotocol import types

from slice_engine.base.errors import SliceError
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Edit
from slice_lsp.client.dialogue import short_list
from slice_lsp.client.edits import apply_edits
from slice_lsp.commands.support.arguments import DOCUMENT, resolve, snapshot
from slice_lsp.server import Reply, SliceServer
from slice_lsp.state.documents import OpenDocument

if TYPE_CHECKING:
    from slice_engine.actions.document.pipeline import DocumentResult


def register(server: SliceServer) -> None:
    server.add_command(DOCUMENT, document_checks)


def has_undocumented_checks(
    server: SliceServer, document: OpenDocument, function: Function
) -> bool:
    # Late, since the first diagnostics need none of what it imports.
    from slice_engine.actions.document.pipeline import missing

    return bool(missing(server.project.workspace, document.module, function))


async def document_checks(ls: SliceServer, *arguments: Any) -> Reply:
    document, function = resolve(ls, arguments)
    name, job = function.qualified_name, snapshot(ls, document, function)
    result: DocumentResult = await ls.run_quickly("document", job)
    if edit := result.edit:
        await apply_edits(ls, document.uri, name, lambda now: [_still_fitting(edit, job.text, now)])
    ls.log("\n  left out ".join([f"{name}: {result.summary}", *result.left_out]))
    ls.tell(
        f"{name}: {result.summary}.{short_list('Left out', result.left_out)}",
        types.MessageType.Warning if result.left_out else types.MessageType.Info,
    )
    return {"applied": bool(result.edit), "message": result.summary}


def _still_fitting(edit: Edit, text: str, module: Module) -> Edit:
    if module.text != text:
        raise SliceError("the file was edited meanwhile, so nothing was applied")
    return edit
