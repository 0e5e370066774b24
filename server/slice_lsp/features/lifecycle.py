"""Start-up, settings changes and shutdown."""

import asyncio
from typing import Any

from lsprotocol import types

from slice_lsp.client.status import send_status
from slice_lsp.features.disk import configure_project, watch
from slice_lsp.server import SliceServer

_OPTIONS = ("trusted", "ownInterface")


def register(server: SliceServer) -> None:
    server.feature(types.INITIALIZE)(initialize)
    server.feature(types.INITIALIZED)(initialized)
    server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(did_change_configuration)
    server.feature("slice/keys")(did_change_keys)
    server.feature(types.SHUTDOWN)(shutdown)
    server.feature(types.EXIT)(did_exit)


def initialize(ls: SliceServer, params: types.InitializeParams) -> None:
    given = params.initialization_options
    options = given if isinstance(given, dict) else {}
    ls.is_trusted = options.get("trusted", True) is True
    ls.has_own_interface = options.get("ownInterface") is True
    if (section := _section(options.get("settings", options))) is not None:
        ls.configuration.update({k: v for k, v in section.items() if k not in _OPTIONS})
    configure_project(ls)


async def initialized(ls: SliceServer, params: types.InitializedParams) -> None:
    ls.watcher = asyncio.ensure_future(watch(ls))
    send_status(ls)
    async with ls.settings_lock:
        if section := await _pull(ls):
            _apply(ls, section)


async def did_change_configuration(
    ls: SliceServer, params: types.DidChangeConfigurationParams
) -> None:
    pushed = params.settings.get("slice") if isinstance(params.settings, dict) else None
    async with ls.settings_lock:
        section = pushed if isinstance(pushed, dict) else await _pull(ls)
        if section is not None:
            _apply(ls, section)


def did_change_keys(ls: SliceServer, params: Any) -> None:
    if ls.configuration.update_keys(params.keys):
        ls.model_failure = None
        send_status(ls)


def shutdown(ls: SliceServer, params: None) -> None:
    ls.stop_workers()


def did_exit(ls: SliceServer, params: None) -> None:
    ls.exit_status = 0 if ls.protocol._shutdown else 1  # pygls works this out too, and drops it.


async def _pull(ls: SliceServer) -> dict[str, Any] | None:
    workspace = ls.client_capabilities.workspace
    if not (workspace and workspace.configuration):
        return None
    wanted = types.ConfigurationParams(items=[types.ConfigurationItem(section="slice")])
    answer = await ls.workspace_configuration_async(wanted)
    return _section(answer[0]) if answer else None


def _section(settings: object) -> dict[str, Any] | None:
    section = settings.get("slice", settings) if isinstance(settings, dict) else None
    return section if isinstance(section, dict) else None


def _apply(ls: SliceServer, section: dict[str, Any]) -> None:
    ls.configuration.update(section)
    configure_project(ls)
    ls.changed(None)
    send_status(ls)
