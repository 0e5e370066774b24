"""What LSP demands of a server: its life cycle, and clients with few capabilities."""

import asyncio
import sys

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidRequest, JsonRpcServerError

from tests.lsp_client import Editor, editor_session, until
from tests.support import function_with

SOURCE = function_with(
    'n must be at most 100. s must be "**`a`_" or "[b](c)".', "n, s", "assert n <= 500"
)


async def test_a_plain_editor_gets_plain_text(tmp_path):
    (file := tmp_path / "a_(1).py").write_text(SOURCE)
    async with editor_session(is_plain=True) as editor:
        editor.open(SOURCE, file.as_uri())
        assert (await editor.hover("f(n")).splitlines() == [
            "Contract of f",
            "",
            "- Docstring: “n must be at most 100”",
            "  - n <= 100 — differs (the docstring forbids 500, and the check lets it through, line 4)",
            '- Docstring: “s must be "**`a`_" or "[b](c)"”',
            '  - s in ("**`a`_", "[b](c)") — not enforced',
        ]


async def test_a_plain_editor_gets_every_action_as_a_command():
    async with editor_session(is_plain=True) as editor:
        editor.open(SOURCE)
        commands = {command.title: command for command in await editor.offered("n <= 500")}
        assert {type(command) for command in commands.values()} == {types.Command}
        await editor.execute(commands["Fix the check: n <= 100"])
        assert not (await editor.execute(commands["Ignore this finding"]))["applied"]
        assert editor.text == SOURCE.replace("500", "100")
        assert (await editor.execute(commands["Add missing guards"]))["applied"]


async def test_shutdown_ends_the_work_and_refuses_later_requests(server):
    server.may_answer.clear()
    async with editor_session(settings={"baseUrl": server.url, "model": "scripted"}) as editor:
        editor.open(function_with("Double n.", body="..."))
        task = asyncio.ensure_future(editor.run("Generate guarded implementation", "..."))
        await until(server.asked.is_set)
        await editor.shutdown_async(None)
        await asyncio.gather(task, return_exceptions=True)
        with pytest.raises(JsonRpcInvalidRequest):
            await editor.hover("Double")
        editor.exit(None)
        assert (await editor._server.wait(), editor.messages) == (0, [])


async def test_only_exit_is_heard_before_initialize_and_fails_without_shutdown():
    editor = Editor("utf-16")
    await editor.start_io(sys.executable, "-m", "slice_lsp")
    editor.open(SOURCE)
    with pytest.raises(JsonRpcServerError, match="ServerNotInitialized"):
        await editor.hover("f(n")
    editor.exit(None)
    assert (await editor._server.wait(), editor.messages) == (1, [])
    await editor.stop()
