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
        f"{POSITIVE}f(0)<  # slice: ignore[violating-call]>",
        f"{POSITIVE}f(0 * \\\n  1)<  # slice: ignore[violating-call]>",
    ],
)
def test_the_comment_goes_where_it_is_one(marked):
    head, _, rest = code(marked).partition("<")
    comment, _, tail = rest.rpartition(">")
    (finding,) = findings(head + tail)
    after = apply_edits(head + tail, [silencing(finding)])
    assert after == head + comment + tail
    assert not findings(after)
