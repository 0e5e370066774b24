"""`slice.writeTests`: put a function's contract tests into a new file, and show it."""

from typing import Any

from lsprotocol import types

from slice_engine.actions.contract_tests.files import create_test_file
from slice_engine.base.errors import SliceError
from slice_engine.runtime.sandbox.identity import is_saved
from slice_lsp.client.dialogue import short_list
from slice_lsp.commands.support.arguments import WRITE_TESTS, require_trust, resolve, snapshot
from slice_lsp.server import Reply, SliceServer


def register(server: SliceServer) -> None:
    server.add_command(WRITE_TESTS, write_tests)


async def write_tests(ls: SliceServer, *arguments: Any) -> Reply:
    require_trust(ls)
    document, function = resolve(ls, arguments)
    if not document.buffer.is_importable:
        raise SliceError("tests must import the function, so save it in a .py file first")
    assert document.path
    source, notes = await ls.run_quickly("write_tests", snapshot(ls, document, function))
    open_files = [buffer.path for buffer in ls.project.buffers.values() if buffer.path]
    file = create_test_file(source, document.path, function.qualified_name, open_files)
    summary = f"{function.qualified_name}: wrote {file.name}."
    if is_unsaved := not is_saved(document.module):
        summary += f" Save {document.path.name} before you run it: it tests your unsaved code."
    ls.log("\n  ".join([summary, *notes]))
    ls.tell(
        summary + short_list("Notes", notes),
        types.MessageType.Warning if notes or is_unsaved else types.MessageType.Info,
    )
    if ls.can_show_documents:
        ls.window_show_document(types.ShowDocumentParams(uri=file.as_uri(), take_focus=True))
    return {"uri": file.as_uri()}
