"""Probing from the editor."""

from lsprotocol import types

from tests.lsp_client import editor_session
from tests.support import code

RATE = code('''
    def rate(count: int, seconds: int):
        """Count 😀 a second. seconds must be non-negative."""
        assert seconds >= 0
        return count / seconds

    def untyped(count):
        """Count."""
        return count
    ''')
CONTRACT = ("contract-only", "seconds must be non-negative.")
UNHANDLED = ("unhandled-input", "return count / seconds")


async def test_a_finding_lies_on_its_line_until_the_next_edit():
    async with editor_session() as editor:
        editor.open(RATE)
        assert await editor.lenses() == ["Probe"]
        reply = await editor.run("Probe the function", "rate")
        assert reply["findings"][0]["doctest"].startswith(">>> rate(1, 0)\n")
        await editor.assert_shows([CONTRACT, UNHANDLED])
        assert await editor.lenses() == [f"Probe: 1 finding in {reply['calls']} calls"]
        editor.type(0, 0, "\n")
        assert await editor.diagnostics() == [CONTRACT]


async def test_nothing_is_run_in_an_untrusted_workspace():
    async with editor_session(trusted=False) as editor:
        editor.open(RATE)
        assert await editor.lenses() == []
        target = {"uri": editor.uri, "position": {"line": 0, "character": 4}}
        reply = await editor.workspace_execute_command_async(
            types.ExecuteCommandParams("slice.probe", [target])
        )
        assert "trusted" in reply["error"]
