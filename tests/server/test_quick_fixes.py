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


async def test_an_inverted_check_is_mended_and_a_call_in_an_f_string_is_ignored():
    body = "if 0 <= p <= 1:\n    raise ValueError\nreturn p"
    async with editor_session() as editor:
        editor.open(function_with("p must be between 0 and 1.", "p", body) + 'f"{f(7)}"\n')
        for words, title in [
            ("0 <=", "Fix the check: not 0 <= p <= 1"),
            ("f(7)", "Ignore this finding"),
        ]:
            editor.apply(
                {action.title: action.edit for action in await editor.offered(words)}[title]
            )
        await editor.assert_shows([("contract-only", "p must be between 0 and 1.")])
