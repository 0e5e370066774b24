"""Ask the user about a job's result, before it becomes an edit."""

import asyncio
import contextlib

from lsprotocol import types

from slice_engine.actions.results import Disagreement, Result
from slice_engine.base.errors import SliceError
from slice_engine.base.wording import one_line
from slice_lsp.client.dialogue import Diff, ask
from slice_lsp.server import SliceServer
from slice_lsp.state.destination import Destination
from slice_lsp.state.documents import OpenDocument

_LONGEST_BUTTON = 24
_OPEN_SECONDS = 10
_NOT_SURE, _NONE_OF_THESE = "Not sure", "None of these"


async def is_wanted(server: SliceServer, destination: Destination, result: Result) -> bool:
    """Whether to apply the result. The file is reopened after the question too, in case it was closed."""
    document = await _opened(server, destination, result.name)
    if not (document and await _is_accepted(server, document, result)):
        return False
    return bool(await _opened(server, destination, result.name))


async def _is_accepted(server: SliceServer, document: OpenDocument, result: Result) -> bool:
    module, diff = document.module, None
    if result.candidates and not result.change.find(module).is_stub:
        diff = Diff(result.name, module.text, result.change.applied(module)[0].text)
    if result.failures:
        first, yes = result.failures[0], "Apply anyway"
        question = (
            f"{result.name}: the best body fails {len(result.failures)} of {len(result.examples)} "
            f"examples. {one_line(first.source, 80)}: {one_line(first.failure, 160)}"
        )
        return await ask(server, question, [yes, "Discard"], diff=diff) == yes
    if diff:
        question, yes = f"{result.name}: {result.summary}. Replace the body that it has?", "Replace"
        return await ask(server, question, [yes, "Keep mine"], diff=diff, unasked=yes) == yes
    return True


async def right_result(server: SliceServer, name: str, disagreement: Disagreement) -> int | None:
    """Return the index of the result that the user says is right, if they know."""
    call, results = one_line(disagreement.call, 100), disagreement.results
    question = f"{name}: the best candidates disagree on {call}. Which result is right?"
    labels = list(results)
    if any(len(result) > _LONGEST_BUTTON or "\n" in result for result in results):
        labels = [chr(ord("A") + index) for index in range(len(results))]
        question += "".join(
            f" ({label}) {one_line(result, 150)}"
            for label, result in zip(labels, results, strict=True)
        )
    answer = await ask(server, question, [*labels, _NONE_OF_THESE, _NOT_SURE])
    if answer == _NONE_OF_THESE:
        raise SliceError(f"nothing was applied; add {call} as an example, and generate again")
    return labels.index(answer) if answer in labels else None


async def _opened(server: SliceServer, destination: Destination, name: str) -> OpenDocument | None:
    if document := destination.document():
        return document
    if not server.can_show_documents:
        raise SliceError("the document was closed meanwhile, so nothing was applied")
    question, yes = f"{name} is ready, but its file was closed meanwhile.", "Open and apply"
    # VS Code closes a renamed file whose tab is in the background, though the user did not.
    if not destination.is_renamed and await ask(server, question, [yes, "Discard"]) != yes:
        return None
    if not destination.document():
        await server.window_show_document_async(
            types.ShowDocumentParams(uri=destination.uri, take_focus=not destination.is_renamed)
        )
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_OPEN_SECONDS):
            while not (document := destination.document()):
                await asyncio.sleep(0.05)
            return document
    raise SliceError("the editor could not open the document again, so nothing was applied")
