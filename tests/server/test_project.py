"""The editor follows the project: other buffers, the disk, its settings and notebooks."""

import pytest
from lsprotocol import types

from tests.lsp_client import editor_session, until
from tests.project import SHOP, write
from tests.support import function_with, run_slice

CALLER = "from shop import split\nfrom shop.pricing import Bucket\n\nsplit(9, 13)\nb = Bucket(1)\nb.take(1)\n"


@pytest.fixture
async def editor(tmp_path):
    write(tmp_path, SHOP | {"m.py": CALLER})
    async with editor_session(root=tmp_path) as session:
        session.open(CALLER, (tmp_path / "m.py").as_uri())
        await session.assert_shows([("violating-call", "split(9, 13)")])
        yield session


def shown(editor, uri):
    return (
        [shown.code for shown in editor.published[uri].diagnostics]
        if uri in editor.published
        else None
    )


async def test_a_call_links_to_its_sentence_and_hover_crosses_files(editor, tmp_path):
    [found] = editor.published[editor.uri].diagnostics
    [related] = found.related_information
    assert found.message.endswith("parts must be between 1 and 12, but parts is 13")
    assert related.location.uri == (tmp_path / "shop/pricing.py").as_uri()
    assert related.location.range.start == types.Position(1, 7)
    assert "parts must be between 1 and 12" in await editor.hover("split(9")
    assert "`Bucket.take`" in await editor.hover("take")


async def test_an_unsaved_edit_rechecks_open_callers_until_it_is_dropped(editor, tmp_path):
    caller, callee = editor.uri, tmp_path / "shop/pricing.py"
    editor.open(callee.read_text(), callee.as_uri())
    editor.type(editor.text.index("12"), editor.text.index("12") + 2, "20")
    await until(lambda: shown(editor, caller) == [])
    editor.close()
    await until(lambda: shown(editor, caller) == ["violating-call"])


@pytest.mark.parametrize("is_announced", [True, False])
async def test_changes_on_disk_need_no_restart(editor, tmp_path, is_announced):
    async def after_writing(name, text, expected):
        (tmp_path / name).write_text(text)
        event = types.FileEvent((tmp_path / name).as_uri(), types.FileChangeType.Changed)
        if is_announced:
            editor.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
        await until(lambda: shown(editor, editor.uri) == expected)

    pricing = (tmp_path / "shop/pricing.py").read_text()
    await after_writing("shop/pricing.py", pricing.replace("12", "200"), [])
    await after_writing("shop/pricing.py", pricing, ["violating-call"])
    await after_writing("pyproject.toml", "[tool.slice]\nignore = ['violating-call']", [])


async def test_a_cell_is_checked_with_the_cells_above_it(editor, tmp_path):
    first = "%time 1\nfrom shop import split\nN = 0\n"
    editor.open_notebook((tmp_path / "n.ipynb").as_uri(), [first, "!ls\nsplit(1, N)"])
    await until(lambda: shown(editor, "cell:2") == ["violating-call"])
    assert editor.published["cell:2"].diagnostics[0].range.start == types.Position(1, 0)
    editor.replace_cell("cell:1", first.replace("0", "2"))
    await until(lambda: shown(editor, "cell:2") == [])


async def test_cells_of_prose_count_when_a_cell_is_named_and_are_never_edited(editor, tmp_path):
    half = function_with("n must be a positive integer.", body="assert n > 0\nreturn n // 2")
    editor.open_notebook((tmp_path / "n.ipynb").as_uri(), ["# Title", "# f(0)\nf(0)", half])
    assert "enforced at n.ipynb:cell 3:4" in await editor.hover("f(n")
    await editor.run("Add missing guards", "f(n")
    assert editor.text.startswith("from numbers import Integral")
    assert "cell:2" not in editor.published


async def test_an_untitled_file_imports_the_projects_modules(editor):
    caller = function_with("f(9) = True", body="return bool(split(n, 3))")
    editor.open(f"from shop import split\n{caller}\nsplit(9, 13)", "untitled:shop")
    await editor.assert_shows([("violating-call", "split(9, 13)")])
    assert await editor.run("Run 1 example", "return") == {"passed": 1, "failed": 0}
    assert "Write contract tests" not in await editor.actions("return")


async def test_tests_of_unsaved_guards_come_with_the_advice_to_save(editor, tmp_path):
    (file := tmp_path / "half.py").write_text(
        function_with("n must be even.", "n: int", "return n")
    )
    editor.open(file.read_text(), file.as_uri())
    await editor.run("Add missing guards", "even")
    await editor.run("Write contract tests", "even")
    assert "Save half.py before you run it" in editor.messages[-1]
    file.write_text(editor.text)
    await editor.run("Write contract tests", "even")
    assert editor.messages[-1] == "f: wrote test_half_f_2.py."


async def test_the_projects_baseline_hides_only_what_it_holds(editor, tmp_path):
    run_slice("check", tmp_path, "--write-baseline", tmp_path / "old.txt")
    write(tmp_path, {"pyproject.toml": "[tool.slice]\nbaseline = 'old.txt'"})
    editor.type(0, 0, "from shop import split\nsplit(9, 14)\n")
    await editor.assert_shows([("violating-call", "split(9, 14)")])
