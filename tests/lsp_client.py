"""A real LSP client, pygls's own, that behaves as an editor would."""

import asyncio
import contextlib
import re
import sys

from lsprotocol import types
from pygls.lsp.client import LanguageClient
from pygls.protocol import default_converter

URI = "untitled:one"
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}
RICH = types.TextDocumentClientCapabilities(
    hover=types.HoverClientCapabilities(content_format=[types.MarkupKind.Markdown]),
    code_action=types.CodeActionClientCapabilities(
        code_action_literal_support=types.ClientCodeActionLiteralOptions(
            types.ClientCodeActionKindOptions(list(types.CodeActionKind))
        )
    ),
)


def converter():
    """lsprotocol would take a code action that carries a command for a bare command."""
    result = default_converter()
    result.register_structure_hook(
        types.Command | types.CodeAction,
        lambda value, _: result.structure(
            value, types.CodeAction if "kind" in value else types.Command
        ),
    )
    return result


class Editor(LanguageClient):
    def __init__(self, encoding):
        super().__init__("test", "1", converter_factory=converter)
        self.codec, self.unit = CODECS[encoding]
        self.text, self.version, self.uri = "", 0, URI
        self.published, self.messages, self.questions, self.updates = {}, [], [], []
        self.answer = None
        self.settings = asyncio.Queue()
        """The answers to the server's requests for settings."""
        self.feature(types.WORKSPACE_CONFIGURATION)(self.give_settings())
        self.statuses, self.failures, self.refreshes = [], [], []
        self.feature(types.WORKSPACE_CODE_LENS_REFRESH)(lambda p: self.refreshes.append(p))
        self.feature("slice/status")(lambda p: self.statuses.append(p))
        self.feature("slice/failure")(lambda p: self.failures.append(p))
        self.feature(types.WINDOW_SHOW_DOCUMENT)(lambda p: self.show(p.uri))
        self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda p: self.published.update({p.uri: p})
        )
        self.feature(types.WINDOW_SHOW_MESSAGE)(lambda p: self.messages.append(p.message))
        self.feature(types.PROGRESS)(lambda p: self.updates.append(p))
        self.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(lambda p: self.choose(p))
        self.feature(types.WORKSPACE_APPLY_EDIT)(lambda p: self.apply(p.edit))
        for method in (types.WINDOW_LOG_MESSAGE, types.WINDOW_WORK_DONE_PROGRESS_CREATE):
            self.feature(method)(lambda p: None)

    def choose(self, question):
        self.questions.append(question.message)
        return next((action for action in question.actions if action.title == self.answer), None)

    def give_settings(self):
        async def answer(params):
            return [await self.settings.get()]

        return answer

    def show(self, uri):
        if uri == self.uri:
            self.open(self.text, uri)
        return types.ShowDocumentResult(success=True)

    def apply(self, edit):
        [change] = edit.document_changes
        assert change.text_document.version == self.version
        for item in reversed(change.edits):
            self.type(self.offset(item.range.start), self.offset(item.range.end), item.new_text)
        return types.ApplyWorkspaceEditResult(applied=True)

    def position(self, offset):
        *above, line = re.split(r"\r\n?|\n", self.text[:offset])
        return types.Position(len(above), len(line.encode(self.codec)) // self.unit)

    def offset(self, position):
        start = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", self.text))][position.line]
        head = self.text[start:].encode(self.codec)[: position.character * self.unit]
        return start + len(head.decode(self.codec))

    def words(self, between):
        return self.text[self.offset(between.start) : self.offset(between.end)]

    @property
    def document(self):
        return types.TextDocumentIdentifier(self.uri)

    def open(self, text, uri=URI):
        self.text, self.uri, self.version = text, uri, self.version + 1
        item = types.TextDocumentItem(uri, "python", self.version, text)
        self.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def close(self):
        self.text_document_did_close(types.DidCloseTextDocumentParams(self.document))

    def open_notebook(self, uri, texts):
        """Open cells named cell:1 and so on, and go to the last. One that begins with # is prose."""
        items = [
            types.TextDocumentItem(f"cell:{n}", "markdown" if text[0] == "#" else "python", 0, text)
            for n, text in enumerate(texts, 1)
        ]
        cells = [types.NotebookCell(types.NotebookCellKind.Code, item.uri) for item in items]
        notebook = types.NotebookDocument(uri, "jupyter-notebook", 1, cells)
        self.notebook_document_did_open(types.DidOpenNotebookDocumentParams(notebook, items))
        self.notebook, self.uri, self.text, self.version = uri, items[-1].uri, texts[-1], 0

    def replace_cell(self, uri, text):
        change = types.NotebookDocumentCellContentChanges(
            types.VersionedTextDocumentIdentifier(1, uri),
            [types.TextDocumentContentChangeWholeDocument(text)],
        )
        self.notebook_document_did_change(
            types.DidChangeNotebookDocumentParams(
                types.VersionedNotebookDocumentIdentifier(2, self.notebook),
                types.NotebookDocumentChangeEvent(
                    cells=types.NotebookDocumentCellChanges(text_content=[change])
                ),
            )
        )

    def type(self, start, end, text):
        between = types.Range(self.position(start), self.position(end))
        self.text, self.version = self.text[:start] + text + self.text[end:], self.version + 1
        self.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(self.version, self.uri),
                [types.TextDocumentContentChangePartial(range=between, text=text)],
            )
        )

    def configure(self, **settings):
        self.workspace_did_change_configuration(
            types.DidChangeConfigurationParams({"slice": settings})
        )

    @property
    def shown(self):
        published = self.published.get(self.uri)
        if published and published.version == self.version:
            return [(shown.code, self.words(shown.range)) for shown in published.diagnostics]
        return None

    async def diagnostics(self):
        await until(lambda: self.shown is not None)
        return self.shown

    async def assert_shows(self, expected):
        """One version may be published many times: after a run, or in parts on a slow machine."""
        with contextlib.suppress(TimeoutError):
            await until(lambda: self.shown == expected)
        assert self.shown == expected, self.shown

    async def hover(self, words):
        params = types.HoverParams(self.document, self.position(self.text.index(words)))
        result = await self.text_document_hover_async(params)
        return result and result.contents.value

    async def completions(self, offset):
        params = types.CompletionParams(self.document, self.position(offset))
        return {
            item.label: item.text_edit for item in await self.text_document_completion_async(params)
        }

    async def actions(self, words):
        return {
            action.title: action.command for action in await self.offered(words) if action.command
        }

    async def offered(self, words):
        at = self.position(self.text.index(words))
        params = types.CodeActionParams(
            self.document, types.Range(at, at), types.CodeActionContext([])
        )
        return await self.text_document_code_action_async(params)

    async def lenses(self):
        lenses = await self.text_document_code_lens_async(types.CodeLensParams(self.document))
        return [lens.command.title for lens in lenses]

    async def run(self, title, words):
        return await self.execute((await self.actions(words))[title])

    async def execute(self, command):
        params = types.ExecuteCommandParams(command.command, command.arguments)
        return await self.workspace_execute_command_async(params)


async def until(condition, seconds=20):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.01)


@contextlib.asynccontextmanager
async def editor_session(
    encoding="utf-16", root=None, pulls_settings=False, is_plain=False, **options
):
    """An editor that `is_plain` takes neither Markdown nor code action literals."""
    editor = Editor(encoding)
    await editor.start_io(sys.executable, "-m", "slice_lsp")
    capabilities = types.ClientCapabilities(
        general=types.GeneralClientCapabilities(position_encodings=[encoding]),
        text_document=None if is_plain else RICH,
        window=types.WindowClientCapabilities(
            work_done_progress=True,
            show_document=types.ShowDocumentClientCapabilities(support=True),
        ),
        workspace=types.WorkspaceClientCapabilities(
            apply_edit=True,
            code_lens=types.CodeLensWorkspaceClientCapabilities(refresh_support=True),
            configuration=pulls_settings,
            workspace_edit=types.WorkspaceEditClientCapabilities(document_changes=True),
        ),
    )
    await editor.initialize_async(
        types.InitializeParams(
            capabilities, root_uri=root and root.as_uri(), initialization_options=options
        )
    )
    editor.initialized(types.InitializedParams())
    try:
        yield editor
    finally:
        if editor._server.returncode is None:
            await editor.shutdown_async(None)
            editor.exit(None)
        await editor.stop()
