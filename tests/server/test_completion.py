import pytest

from tests.lsp_client import editor_session

START = 'import numpy as np\n\ndef grow(a):\n    return "😀", np.pad(a, 1, mode='


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8"])
async def test_a_librarys_choices_are_completed_and_a_misspelt_one_is_fixed(encoding):
    async with editor_session(encoding) as editor:
        editor.open("")
        for typed, done in [
            ('"re$', '"reflect"'),
            ("'e$dge')", "'reflect')"),
            ("$)", '"reflect")'),
        ]:
            editor.type(0, len(editor.text), START + typed.replace("$", ""))
            offered = await editor.completions(len(START) + typed.index("$"))
            [edit] = [edit for label, edit in offered.items() if label.strip('"') == "reflect"]
            editor.type(
                editor.offset(edit.range.start), editor.offset(edit.range.end), edit.new_text
            )
            assert editor.text == START + done
        assert await editor.completions(editor.text.index("😀")) == {}

        editor.type(0, len(editor.text), START + '"reflct")')
        await editor.completions(len(START) + 1)
        await editor.assert_shows([("violating-call", 'np.pad(a, 1, mode="reflct")')])
        fix, *_ = await editor.offered("reflct")
        assert (fix.title, fix.is_preferred) == ('Fix the call: "reflect"', True)
        editor.apply(fix.edit)
        assert editor.text == START + '"reflect")'
        await editor.assert_shows([])


async def test_a_cell_completes_from_the_cells_above():
    async with editor_session() as editor:
        first = 'def fit(mode):\n    """mode must be "cut" or "wrap"."""'
        editor.open_notebook("untitled:n.ipynb", [first, "%time 1\nfit('"])
        offered = await editor.completions(len(editor.text))
        assert [*offered] == ["cut", "wrap"]
        assert editor.offset(offered["cut"].range.start) == len(editor.text)
