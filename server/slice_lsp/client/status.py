"""Tell our own extension which model is in use, and whether it is working or has failed."""

import sys
from importlib.util import find_spec

from slice_engine.runtime.models import store
from slice_engine.runtime.models.pool import has_local_extra
from slice_lsp.server import Reply, SliceServer

_MCP_COMMAND = [sys.executable, "-P", "-m", "slice_engine.cli", "mcp"]


def register(server: SliceServer) -> None:
    server.feature("slice/modelInfo")(model_info)
    server.model_jobs.on_release = lambda: send_status(server)


def model_info(ls: SliceServer, params: object) -> Reply:
    python = ls.project.workspace.python
    mcp_command = [*_MCP_COMMAND, "--python", python] if python else _MCP_COMMAND
    name, is_embedded = _model_name(ls), ls.configuration.model_choice.is_embedded
    return {
        "model": name,
        "isEmbedded": is_embedded,
        "isInstalled": has_local_extra(),
        "isDownloaded": not is_embedded or store.is_ready(name) or bool(store.local_source(name)),
        "downloadGigabytes": store.DOWNLOAD_GIGABYTES.get(name),
        "mcpCommand": mcp_command if find_spec("mcp") else None,
    }


def send_status(server: SliceServer) -> None:
    if not server.has_own_interface:
        return
    update = next(iter(server.working.values()), None)
    status: dict[str, object] = {
        "state": "working" if update else "warm" if server.model_jobs.is_warm else "idle",
        "model": _model_name(server),
        "message": update.text if update else "",
    }
    if update and update.fraction is not None:
        status["percentage"] = round(100 * update.fraction)
    if server.model_failure and server.model_failure[0] == server.configuration.model_choice:
        error = server.model_failure[1]
        status |= {"failure": server.explained(error), "remedy": server.remedy(error)}
    if server.questions:
        status["question"] = server.questions[0]
    server.protocol.notify("slice/status", status)


def _model_name(server: SliceServer) -> str:
    choice = server.configuration.model_choice
    unnamed = store.default_model() if choice.is_embedded else "the server's model"
    return choice.editor_model or choice.model or unnamed
