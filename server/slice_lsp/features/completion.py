"""Complete an argument's allowed choices. All else is left to the user's Python server."""

from lsprotocol import types

from slice_engine.decision.calls.choices import choices_for, marked
from slice_engine.syntax.half_typed import slot_at
from slice_lsp.server import SliceServer


def register(server: SliceServer) -> None:
    options = types.CompletionOptions(trigger_characters=['"', "'"])
    server.feature(types.TEXT_DOCUMENT_COMPLETION, options)(completion)


async def completion(ls: SliceServer, params: types.CompletionParams) -> list[types.CompletionItem]:
    if not (document := ls.documents.get(params.text_document.uri)):
        return []
    project, positions, file = ls.project, document.positions, ls.project.file(document.buffer)
    slot = slot_at(document.module, positions.offset(params.position))
    if not (slot and (draft := marked(document.module, slot))):
        return []
    # The editor filters the list by what is typed meanwhile, so an edit does not outdate it.
    choices = await project.answer(
        lambda: choices_for(project.workspace, file, draft), has_draft=True
    )
    closing = "" if slot.is_closed else slot.quote
    return [
        types.CompletionItem(
            label=text,
            kind=types.CompletionItemKind.EnumMember,
            sort_text=f"{number:04}",
            text_edit=types.TextEdit(range=positions.range(slot.span), new_text=text + closing),
        )
        for number, choice in enumerate(choices)
        if (isinstance(choice, str) or not slot.quote) and (text := slot.spelled(choice))
    ]
