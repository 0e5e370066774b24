"""Notice files that change outside the editor."""

import asyncio
import contextlib
from pathlib import Path, PurePosixPath

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from slice_lsp.server import SliceServer

_WATCHED = "**/{*.py,*.ipynb,pyproject.toml,.gitignore,*baseline*}"
_POLL_SECONDS = 2
_POLL_SECONDS_WHEN_WATCHED = 15
"""No editor reports what is installed outside its folders, and some miss a folder that is deleted."""


def register(server: SliceServer) -> None:
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(did_change_watched_files)
    server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(did_change_folders)


def did_change_watched_files(ls: SliceServer, params: types.DidChangeWatchedFilesParams) -> None:
    workspace = ls.project.workspace
    workspace.refresh()
    ls.configuration.refresh()
    if any(
        change.type != types.FileChangeType.Changed
        or PurePosixPath(change.uri).name == ".gitignore"
        for change in params.changes
    ):
        workspace.rescan()
    ls.changed(None)


def did_change_folders(ls: SliceServer, params: types.DidChangeWorkspaceFoldersParams) -> None:
    configure_project(ls)
    ls.changed(None)


def configure_project(server: SliceServer) -> None:
    uris = [*server.workspace.folders] or [server.workspace.root_uri]
    folders = [Path(path) for uri in uris if uri and (path := to_fs_path(uri))]
    server.project.configure(folders, server.configuration.settings_for(None).python)


async def watch(server: SliceServer) -> None:
    """Poll the disk, often if the editor cannot watch files, and seldom if it can."""
    watching = asyncio.ensure_future(_ask_to_watch(server))
    while True:
        is_watched = watching.done() and watching.result()
        await asyncio.sleep(_POLL_SECONDS_WHEN_WATCHED if is_watched else _POLL_SECONDS)
        if server.project.workspace.refresh() | server.configuration.refresh():
            server.changed(None)


async def _ask_to_watch(server: SliceServer) -> bool:
    workspace = server.client_capabilities.workspace
    ability = workspace.did_change_watched_files if workspace else None
    if ability and ability.dynamic_registration:
        method, watcher = types.WORKSPACE_DID_CHANGE_WATCHED_FILES, {"globPattern": _WATCHED}
        wanted = types.Registration(
            id=method, method=method, register_options={"watchers": [watcher]}
        )
        with contextlib.suppress(JsonRpcException):
            await server.client_register_capability_async(types.RegistrationParams([wanted]))
            return True
    return False
