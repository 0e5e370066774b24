"""The server's state, and its methods for showing messages."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest, JsonRpcServerNotInitialized
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from slice_engine import __version__
from slice_engine.base.errors import KeyRefusedError, SetupError, SliceError
from slice_engine.base.progress import Update
from slice_engine.runtime.models.store import Download
from slice_lsp.state.configuration import Configuration, ModelChoice
from slice_lsp.state.destination import Destination
from slice_lsp.state.documents import Buffer, OpenDocument
from slice_lsp.state.project import OpenProject
from slice_lsp.worker.job_queue import JobQueue

_SETTING_OF_FLAG = {
    "--model": "slice.model",
    "--base-url": "slice.baseUrl",
    "--python": "slice.python",
    "--reader": "slice.reader",
}
Reply = dict[str, object]

# Cells of other languages are not read, but they count when a cell is named by its number.
_ALL_CELLS = types.NotebookDocumentSyncOptions(
    notebook_selector=[types.NotebookDocumentFilterWithNotebook(notebook="*")]
)


class _Protocol(LanguageServerProtocol):
    def handle_message(self, message: Any) -> None:
        # pygls leaves a request unanswered after `shutdown`, and fails on one before `initialize`.
        method = getattr(message, "method", None)
        refusal: JsonRpcException | None = None
        if self._shutdown:
            refusal = JsonRpcInvalidRequest("the server has shut down")
        elif self._workspace is None and method != types.INITIALIZE:
            refusal = JsonRpcServerNotInitialized()
        if not refusal or method == types.EXIT:
            super().handle_message(message)
        elif method and hasattr(message, "id"):
            self._send_response(message.id, error=refusal.to_response_error())

    def _handle_cancel_notification(self, msg_id: int | str) -> None:
        # pygls answers a cancelled command at once, and would let its work go on.
        assert isinstance(self._server, SliceServer)
        if task := self._server.running.get(msg_id):
            task.cancel()
        super()._handle_cancel_notification(msg_id)


class SliceServer(LanguageServer):
    def __init__(self) -> None:
        super().__init__(
            "slice-lsp", __version__, notebook_document_sync=_ALL_CELLS, protocol_cls=_Protocol
        )
        self.documents: dict[str, OpenDocument] = {}
        self.project = OpenProject()
        self.configuration = Configuration(self.warn)
        self.settings_lock = asyncio.Lock()
        """Held while changed settings are fetched and applied, so that no job starts with the old ones."""
        self.exit_status = 0
        self.is_trusted = True
        self.has_own_interface = False
        """Whether it takes `slice/status`, `slice/ask` and `slice/failure`, as our extension does."""
        self.working: dict[str, Update] = {}
        """The latest progress of each job that has the model or waits for it."""
        self.destinations: list[Destination] = []
        """The functions that jobs are going to change."""
        self.questions: list[str] = []
        """Those that await an answer over `slice/ask`."""
        self.model_failure: tuple[ModelChoice, SliceError] | None = None
        self.declined: set[Download] = set()
        self.model_jobs = JobQueue("generation")
        self.quick_jobs = JobQueue("the helper process")
        self.on_change: list[Callable[[Buffer | None], None]] = []
        self.on_close: list[Callable[[OpenDocument], None]] = []
        self.watcher: asyncio.Future[None] | None = None
        self.running: dict[object, asyncio.Future[Reply]] = {}
        """The commands under way, by the id of their request."""

    def add_command(self, name: str, run: Callable[..., Awaitable[Reply]]) -> None:
        """Register `run(server, *arguments)`, to report its failure and to stop when it is cancelled."""

        @self.command(name)
        async def start(*arguments: Any) -> Reply:
            request = self.protocol.msg_id
            self.running[request] = task = asyncio.ensure_future(run(self, *arguments))
            try:
                return await task
            except SliceError as error:
                self.report_error(error)
                cause = str(error)
                return {"applied": False, "status": "error", "message": cause, "error": cause}
            except asyncio.CancelledError:
                self.log("Cancelled; nothing was changed.")
                return {"applied": False, "message": "cancelled"}
            finally:
                del self.running[request]

    async def run_quickly(self, *call: object) -> Any:
        """Run a job that needs no model. `call` is a method of `Jobs`, and its arguments."""

        def progress(update: Update) -> None:
            if update.is_notice:
                self.warn(update.stage)

        async with self.quick_jobs.lock:
            idle_seconds = self.configuration.idle_seconds
            return await self.quick_jobs.call(*call, idle_seconds=idle_seconds, progress=progress)

    @property
    def encoding(self) -> str:
        encoding = self.workspace.position_encoding or "utf-16"
        return getattr(encoding, "value", encoding)

    @property
    def can_show_documents(self) -> bool:
        window = self.client_capabilities.window
        return bool(window and window.show_document and window.show_document.support)

    @property
    def takes_action_literals(self) -> bool:
        text = self.client_capabilities.text_document
        return bool(text and text.code_action and text.code_action.code_action_literal_support)

    @property
    def hover_format(self) -> types.MarkupKind:
        text = self.client_capabilities.text_document
        formats = text.hover.content_format if text and text.hover else None
        return formats[0] if formats else types.MarkupKind.PlainText  # The favourite is first.

    def changed(self, buffer: Buffer | None) -> None:
        """Announce a change to a buffer or, with None, to the disk or the settings."""
        for listener in self.on_change:
            listener(buffer)

    def refresh_lenses(self) -> None:
        workspace = self.client_capabilities.workspace
        if workspace and workspace.code_lens and workspace.code_lens.refresh_support:
            self.workspace_code_lens_refresh(None)

    def notify_in_json(self, method: str, params: dict[str, object]) -> None:
        """Send plain JSON. For many diagnostics, lsprotocol's conversion is slower than the analysis."""
        self.protocol._send_data({"jsonrpc": "2.0", "method": method, "params": params})

    def tell(self, message: str, level: types.MessageType = types.MessageType.Info) -> None:
        self.window_show_message(
            types.ShowMessageParams(type=level, message=self.as_plain(message))
        )

    @staticmethod
    def as_plain(message: str) -> str:
        """Break up [text](target). VS Code would make a link of it, and it may come from a docstring."""
        return message.replace("](", "] (")

    def report_error(self, error: SliceError) -> None:
        message = f"slice: {self.explained(error)}"
        if self.has_own_interface:
            self.protocol.notify(
                "slice/failure", {"message": message, "remedy": self.remedy(error)}
            )
        else:
            self.tell(message, types.MessageType.Error)

    def remedy(self, error: SliceError) -> str | None:
        if isinstance(error, KeyRefusedError):
            return "key"
        is_of_a_model_job = self.model_failure and self.model_failure[1] is error
        blames_the_model = isinstance(error, SetupError) or "--model" in str(error)
        return "model" if is_of_a_model_job and blames_the_model else None

    def explained(self, error: SliceError) -> str:
        """Return an error's words, with its remedy in terms of settings instead of flags."""
        message = str(error)
        for flag, setting in _SETTING_OF_FLAG.items():
            message = message.replace(flag, setting)
        return message.replace("SLICE_API_KEY", "its key") if self.has_own_interface else message

    def warn(self, message: str) -> None:
        self.tell(f"slice: {message}", types.MessageType.Warning)

    def log(self, message: str) -> None:
        self.window_log_message(
            types.LogMessageParams(type=types.MessageType.Info, message=message)
        )

    def stop_workers(self) -> None:
        self.model_jobs.stop()
        self.quick_jobs.stop()
