"""It never says "raises" of a call that returns, nor "returns" of one that raises."""

import random
from collections import Counter

import pytest

from tests.interpreter.programs import check_program
from tests.interpreter.support import UNKNOWN, interpreted
from tests.support import code


@pytest.mark.parametrize("seed", range(4))
def test_it_agrees_with_python_on_random_programs(seed):
    chooser = random.Random(seed)
    kinds = Counter(verdict.kind for _ in range(60) for verdict in check_program(chooser))
    # An interpreter that never decided anything would agree too.
    assert kinds["raises"] > 30 and kinds["returns"] > 20


@pytest.mark.parametrize(
    "body",
    [
        "return 9**9**9",
        "return 1 << 10**12",
        "return 'a' * 10**12",
        "return list(range(10**12))",
        "return sum(range(10**12))",
        "return 0.5 in range(10**12)",
        "return ''.zfill(10**12)",
        "return f'{1:1000000000000}'",
        "return '%1000000000000d' % 1",
        "return bytes(10**12)",
        "return max([10**12], key=bytes)",
        "return round(1, -(10**12))",
        "return decimal.Decimal('1e999999999') + 1",
        "return re.match('(a+)+$', 'a' * 50 + 'b')",
        "return re.compile('a*a*a*a*a*a*a*a*a*a*b').search('a' * 60)",
        "while True:\n        x += 1",
        "return main(x) + main(x)",
        "t = ()\n    for _ in range(59):\n        t = t, t\n    return repr(t)",
        "s = 'a'\n    for _ in range(59):\n        s += s\n    return s",
        "for _ in range(59):\n        x = x and x\n    return 1 if x else 2",
    ],
)
def test_it_gives_up_on_what_would_cost_without_end(body):
    source = code(f"import decimal, re\ndef main(x):\n    {body}")
    assert interpreted(source, UNKNOWN).detail is UNKNOWN


def test_an_error_may_be_swallowed_before_a_sure_one_is_reached():
    source = code(
        """
        import contextlib
        def main(x):
            with contextlib.suppress(KeyError):
                if x:
                    raise KeyError
                raise ValueError("no")
        """
    )
    assert interpreted(source, UNKNOWN).kind == "may return"
    assert interpreted(source, 0).kind == "raises"


@pytest.mark.parametrize(
    "loop",
    [
        "for n in todo:\n        if n < 3: todo.append(n + 1)",
        "[todo.append(n + 1) for n in todo if n < 3]",
    ],
)
def test_a_loop_sees_the_items_that_its_body_adds(loop):
    source = f"def main(x):\n    todo = [1]\n    {loop}\n    return len(todo)"
    assert interpreted(source, 0).detail in (UNKNOWN, "3")
