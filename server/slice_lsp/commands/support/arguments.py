"""The commands' names, and the one argument that tells each which function is meant."""

from typing import Any

from lsprotocol import types

from slice_engine.base.errors import SliceError
from slice_engine.syntax.function import Function
from slice_lsp.server import SliceServer
from slice_lsp.state.documents import OpenDocument
from slice_lsp.worker.messages import Snapshot

GENERATE, GUARD, RUN_EXAMPLES = "slice.generate", "slice.guard", "slice.runExamples"
WRITE_TESTS, PROBE, DOCUMENT = "slice.writeTests", "slice.probe", "slice.document"


def command_for(
    title: str, command: str, document: OpenDocument, function: Function
) -> types.Command:
    return command_at(title, command, document, function.name_span.start, function.qualified_name)


def command_at(
    title: str, command: str, document: OpenDocument, offset: int, name: str
) -> types.Command:
    argument = {"uri": document.uri, "position": document.positions.as_json(offset), "name": name}
    return types.Command(title=title, command=command, arguments=[argument])


def locate(server: SliceServer, arguments: tuple[Any, ...]) -> tuple[OpenDocument, int, str | None]:
    """Return the document, the offset in its module, and the name if one is given."""
    match arguments:
        case [
            {"uri": str(uri), "position": {"line": int(line), "character": int(column)}} as target
        ]:
            document = server.documents.get(uri)
        case _:
            raise SliceError("the command takes one argument, {uri, position: {line, character}}")
    if not document:
        raise SliceError("the document is not open")
    position = types.Position(line=max(line, 0), character=max(column, 0))
    name = target.get("name")
    return document, document.positions.offset(position), str(name) if name else None


def resolve(server: SliceServer, arguments: tuple[Any, ...]) -> tuple[OpenDocument, Function]:
    document, offset, name = locate(server, arguments)
    function = document.module.function_at(offset)
    # The text may have moved since the action was offered.
    if name and not (function and function.qualified_name == name):
        function = document.module.find(name)
    if not function:
        raise SliceError("put the cursor in a function that has a docstring")
    return document, function


def require_trust(server: SliceServer) -> None:
    if not server.is_trusted:
        raise SliceError("this runs code, so it needs a trusted workspace")


def snapshot(
    server: SliceServer, document: OpenDocument, function: Function | None = None
) -> Snapshot:
    """Copy what a job needs, since the document changes while it runs."""
    project = server.project
    others = (buffer for buffer in project.buffers.values() if buffer is not document.buffer)
    return Snapshot(
        document.module.text,
        document.path,
        document.module.functions.index(function) if function else None,
        server.configuration.settings_for(document.path),
        tuple(project.workspace.folders),
        {buffer.path: buffer.module.text for buffer in others if buffer.path},
    )
