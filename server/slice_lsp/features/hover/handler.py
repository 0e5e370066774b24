"""Show a callable's contract on its name, its docstring, a parameter or a call."""

from lsprotocol import types

from slice_lsp.features.hover.markdown import as_plain_text, describe
from slice_lsp.features.hover.target import target_at
from slice_lsp.server import SliceServer
from slice_lsp.state.documents import OpenDocument


def register(server: SliceServer) -> None:
    server.feature(types.TEXT_DOCUMENT_HOVER)(hover)


async def hover(ls: SliceServer, params: types.HoverParams) -> types.Hover | None:
    document = ls.documents.get(params.text_document.uri)
    if not document:
        return None
    return await ls.project.answer_soon(lambda: _hover(ls, document, params.position), None)


def _hover(ls: SliceServer, document: OpenDocument, position: types.Position) -> types.Hover | None:
    workspace, positions = ls.project.workspace, document.positions
    target = target_at(workspace, ls.project.file(document.buffer), positions.offset(position))
    if not (target and (markdown := describe(workspace, target.routine, target.parameter))):
        return None
    text = markdown if ls.hover_format == types.MarkupKind.Markdown else as_plain_text(markdown)
    content = types.MarkupContent(kind=ls.hover_format, value=text)
    return types.Hover(contents=content, range=positions.range(target.span))
