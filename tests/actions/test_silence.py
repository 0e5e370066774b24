import pytest

from slice_engine.actions.silence import silencing
from slice_engine.syntax.text import apply_edits
from tests.decision.support import findings
from tests.support import code

POSITIVE = 'def f(n):\n    """n must be positive."""\n    assert n > 0\n'


@pytest.mark.parametrize(
    "marked",
    [
        'def f(n):<  # slice: ignore[unenforced-condition]>\n    """n must be positive."""\n    print(n)',
        '''
        @staticmethod
        def f(n):  # noqa<  # slice: ignore[unenforced-condition]>
            """Do it.

            n must be positive.
            """
            print(n)
        ''',
        "def f(n):\n    assert (n, 'x')  # slice: ignore[guard-mismatch<, dead-guard>]",
        "def f(n):<  # slice: ignore[dead-guard]>\n    if n == 0 and n == 9: \\\n raise KeyError",
        f"{POSITIVE}f(0)<  # slice: ignore[violating-call]>",
        f"{POSITIVE}f(0 * \\\n  1)<  # slice: ignore[violating-call]>",
        f"{POSITIVE}x = f(0) + \\\n  1 + \\\n  2<  # slice: ignore[violating-call]>\ny = 3",
        f"{POSITIVE}f(0)  # a \\<  # slice: ignore[violating-call]>\ny = 3",
        f"{POSITIVE}@print(f(0))<  # slice: ignore[violating-call]>\ndef g(): pass",
        POSITIVE + 'x = f"# {f(0)}"<  # slice: ignore[violating-call]>',
        POSITIVE + 'x = f"""\n@{f(0)}\n# b\n""" + \\\n  "c"<  # slice: ignore[violating-call]>',
        POSITIVE + 'x = f"{f(0)} \\\n b"<  # slice: ignore[violating-call]>',
        POSITIVE + 'x = (\n  f"{f(0)}"<  # slice: ignore[violating-call]>\n  "b"\n)',
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_comment_goes_where_it_is_one(marked, newline):
    head, _, rest = code(marked).replace("\n", newline).partition("<")
    comment, _, tail = rest.rpartition(">")
    (finding,) = findings(head + tail)
    after = apply_edits(head + tail, [silencing(finding)])
    assert after == head + comment + tail
    assert not findings(after)


def test_a_comment_after_a_string_silences_no_later_call():
    source = POSITIVE + 'x = f"""{f(0)}\n"""  # slice: ignore[violating-call]\nf(-1)'
    assert [finding.location.text for finding in findings(source)] == ["f(-1)"]
