import pytest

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
            offered = {
                action.title: action.edit
                for action in await editor.offered("n <= 500")
                if action.edit
            }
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


FAULTY = '''\
import numpy as np

def shade(sides, depth=2, style="soft", tries=3):
    """Shade a box. 😀

    Args:
        depth: How deep. Defaults to 1.
        style: One of "soft", "hard" or "flat".
    """
    if np.any(sides) < 0:
        ValueError("a side is negative")
    if np.any(sides) > 9:
        raise ValueError("a side is too long")
    if depth < 1:
        raise ValueError("depth must be at least 1")
    if tries < 1:
        raise ValueError("depth must be at least 1")
    if tries > 5:
        raise ValueError("too many")
    if len(sides) < 3:
        raise ValueError("sides must have more than 3 items")
    if style not in ("soft", "hard"):
        style = "soft"
    return sides, style
'''


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_each_kind_of_fault_has_its_fix(newline):
    source = FAULTY.replace("\n", newline)
    fixes = [
        ("Defaults to 1", "Fix the docstring: Defaults to 2", "Defaults to 2"),
        (
            'ValueError("a side is negative")',
            "Fix the check: raise",
            'raise ValueError("a side is negative")',
        ),
        ("np.any(sides) > 9", "Fix the check: np.any(sides > 9)", "np.any(sides > 9)"),
        (
            f'"depth must be at least 1"){newline}    if tries > 5',
            "Fix the message",
            f'"tries must be at least 1"){newline}    if tries > 5',
        ),
        ("len(sides) < 3", "Fix the check", "len(sides) <= 3"),
    ]
    async with editor_session() as editor:
        editor.open(source)
        for old, title, new in fixes:
            [edit] = [
                action.edit
                for action in await editor.offered(old)
                if action.title.startswith(title)
            ]
            editor.apply(edit)
            source = source.replace(old, new)
            assert editor.text == source
        offered = {action.title: action.edit for action in await editor.offered("style not in")}
        editor.apply(offered['Fix the docstring: One of "soft" or "hard"'])
        assert editor.text == source.replace('"soft", "hard" or "flat"', '"soft" or "hard"')
