from tests.lsp_client import editor_session
from tests.support import function_with

SOURCE = function_with("n must be at most 100. 😀", "n: int", "assert '😀' and n <= 500")


async def test_a_mismatch_is_fixed_on_either_side_or_ignored():
    results = {
        "Fix the check: '😀' and n <= 100": SOURCE.replace("500", "100"),
        "Fix the docstring: n must be at most 500": SOURCE.replace("100", "500"),
        "Ignore this finding": SOURCE.replace("500", "500  # slice: ignore[guard-mismatch]"),
    }
    async with editor_session() as editor:
        editor.open("")
        for title, after in results.items():
            editor.type(0, len(editor.text), SOURCE)
            offered = {it.title: it.edit for it in await editor.offered("n <= 500") if it.edit}
            assert list(offered) == list(results)
            editor.apply(offered[title])
            assert editor.text == after
