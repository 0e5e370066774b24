"""The editor follows the project: other buffers, the disk, its settings and notebooks."""

import pytest
from lsprotocol import types

from tests.lsp_client import editor_session, until
from tests.project import SHOP, write
from tests.support import run_slice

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
        [it.code for it in editor.published[uri].diagnostics] if uri in editor.published else None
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
    editor.text_document_did_close(types.DidCloseTextDocumentParams(editor.document))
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
    texts = {"cell:1": "%time 1\nfrom shop import split\nN = 0\n", "cell:2": "!ls\nsplit(1, N)"}
    cells = [types.NotebookCell(types.NotebookCellKind.Code, uri) for uri in texts]
    book = (tmp_path / "n.ipynb").as_uri()
    editor.notebook_document_did_open(
        types.DidOpenNotebookDocumentParams(
            types.NotebookDocument(book, "jupyter-notebook", 1, cells),
            [types.TextDocumentItem(uri, "python", 0, text) for uri, text in texts.items()],
        )
    )
    await until(lambda: shown(editor, "cell:2") == ["violating-call"])
    assert editor.published["cell:2"].diagnostics[0].range.start == types.Position(1, 0)
    change = types.NotebookDocumentCellContentChanges(
        types.VersionedTextDocumentIdentifier(1, "cell:1"),
        [types.TextDocumentContentChangeWholeDocument(texts["cell:1"].replace("0", "2"))],
    )
    editor.notebook_document_did_change(
        types.DidChangeNotebookDocumentParams(
            types.VersionedNotebookDocumentIdentifier(2, book),
            types.NotebookDocumentChangeEvent(
                cells=types.NotebookDocumentCellChanges(text_content=[change])
            ),
        )
    )
    await until(lambda: shown(editor, "cell:2") == [])


async def test_the_projects_baseline_hides_only_what_it_holds(editor, tmp_path):
    run_slice("check", tmp_path, "--write-baseline", tmp_path / "old.txt")
    write(tmp_path, {"pyproject.toml": "[tool.slice]\nbaseline = 'old.txt'"})
    editor.type(0, 0, "from shop import split\nsplit(9, 14)\n")
    await editor.assert_shows([("violating-call", "split(9, 14)")])
