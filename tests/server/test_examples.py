"""The lens that runs examples."""

import asyncio
import os

from lsprotocol import types

from tests.lsp_client import editor_session
from tests.support import code

TAXED = code('''
    """>>> print("a  b")
    a b
    """
    from rates import RATE

    class Bill:
        """>>> import time; time.sleep(0.5); RATE
        2
        """
    ''')


async def click(editor, number):
    lenses = await editor.text_document_code_lens_async(types.CodeLensParams(editor.document))
    return await editor.execute(lenses[number].command)


async def test_a_result_lasts_until_a_file_that_it_ran_changes(tmp_path):
    (rates := tmp_path / "rates.py").write_text("RATE = 2\n")
    async with editor_session() as editor:
        editor.open(TAXED, (tmp_path / "bills.py").as_uri())
        running = asyncio.ensure_future(click(editor, 1))
        while await editor.lenses() != ["Run 1 example", "Running 1 example..."]:
            assert not running.done()
        assert await running == {"passed": 1, "failed": 0}
        await click(editor, 0)
        assert await editor.lenses() == ["1 of 1 failed", "1 passed"]
        await editor.assert_shows([("failing-example", '>>> print("a  b")')])
        assert "actual:\n    a  b" in editor.published[editor.uri].diagnostics[0].message
        rates.write_text("RATE = 3\n")
        os.utime(rates, (1, 1))
        assert await editor.lenses() == ["Run 1 example"] * 2
        await editor.assert_shows([])


async def test_a_result_lasts_until_a_setting_changes():
    async with editor_session() as editor:
        editor.open(TAXED.partition("from")[0])
        await click(editor, 0)
        editor.configure()
        assert await editor.lenses() == ["1 of 1 failed"]
        editor.configure(doctestFlags=["NORMALIZE_WHITESPACE"])
        await editor.assert_shows([])
