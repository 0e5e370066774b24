"""Probing from the editor."""

import pytest
from lsprotocol import types

from tests.lsp_client import editor_session
from tests.project import write
from tests.support import code, function_with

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


@pytest.mark.parametrize(
    ("source", "words", "code"),
    [
        (RATE, "count / seconds", "unhandled-input"),
        (
            function_with("Return a positive number.", "n: int", "return n"),
            "positive",
            "broken-promise",
        ),
    ],
)
async def test_a_finding_can_be_ignored(source, words, code):
    async with editor_session() as editor:
        editor.open("import os\n\n" + source)
        assert (await editor.run("Probe the function", words))["findings"]
        offered = {action.title: action.edit for action in await editor.offered(words)}
        editor.apply(offered["Ignore this finding"])
        assert f"# slice: ignore[{code}]" in editor.text
        assert (await editor.run("Probe the function", words))["findings"] == []


@pytest.mark.parametrize("is_saved", [True, False])
@pytest.mark.parametrize("broken", ["def invert(n): return 1 / n", "def invert(:"])
async def test_a_verdict_goes_when_a_helper_is_mended(tmp_path, broken, is_saved):
    source = "from lib import tools\n" + function_with(
        "Invert.", "n: int", "return tools.invert(n)"
    )
    files = {"m.py": source, "lib/tools.py": "from .deep import invert", "lib/deep.py": broken}
    write(tmp_path, files | {"other.py": ""})
    helper, mended = tmp_path / "lib/deep.py", "def invert(n): return n and 1 / n"
    async with editor_session(root=tmp_path) as editor:

        def edit(file, text):
            before = editor.uri, editor.text, editor.version
            editor.open(file.read_text(), file.as_uri())
            editor.type(0, len(editor.text), text)
            editor.uri, editor.text, editor.version = before

        editor.open(source, (tmp_path / "m.py").as_uri())
        await editor.run("Probe the function", "Invert")
        edit(tmp_path / "other.py", "x = 1")
        assert await editor.lenses() != ["Probe"]
        helper.write_text(mended) if is_saved else edit(helper, mended)
        assert await editor.lenses() == ["Probe"]
        await editor.assert_shows([])
        await editor.run("Probe the function", "Invert")
        assert ("save deep.py and probe again" in editor.messages[-2]) != is_saved


async def test_nothing_is_run_in_an_untrusted_workspace():
    async with editor_session(trusted=False) as editor:
        editor.open(RATE)
        assert await editor.lenses() == []
        target = {"uri": editor.uri, "position": {"line": 0, "character": 4}}
        reply = await editor.workspace_execute_command_async(
            types.ExecuteCommandParams("slice.probe", [target])
        )
        assert "trusted" in reply["error"]
