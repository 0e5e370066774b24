import pytest

from slice_engine.base.settings import Code
from tests.decision.support import findings, messages
from tests.support import code


def function(body, parameters="n, m"):
    lines = code(body).splitlines()
    return "\n    ".join([f"import numpy as np\ndef f({parameters}):", *lines, "return n"])


def refusing(test, parameters="n, m"):
    return function(f"if {test}:\n    raise ValueError(n)", parameters)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (refusing("0 > n > 90"), "can never fail"),
        (refusing("n < 0 and n > 10"), "`or` may be meant for `and`"),
        (refusing("n == 'a' and n == 'b'"), "can never fail"),
        (refusing("n is None and n == 3"), "can never fail"),
        (refusing("not (n >= 0 or n <= 1)"), "can never fail"),
        (refusing("len(n) < 0"), "can never fail"),
        (refusing("abs(n) < 0"), "can never fail"),
        (refusing("n < m and n > m"), "can never fail"),
        (refusing("n.size < 0 and n.size > 9"), "can never fail"),
        (refusing("n == np.nan"), "nothing is equal to NaN"),
        (refusing("n == float('nan')"), "nothing is equal to NaN"),
        (refusing("n != 'a' or n != 'b'"), "refuses every value"),
        (refusing("n == 'a' or 'b'"), "is always true"),
        (refusing("not n and not isinstance(n, str)"), "of the right type"),
        (refusing("not isinstance(n, int) and n < 0"), "of the right type"),
        (refusing("not isinstance(n, int) and not n > 0"), "of the right type"),
        (refusing("not isinstance(n, list) and len(n) == 0"), "of the right type"),
        (refusing("not isinstance(n, int) and (n < 0 or n > 9)"), "of the right type"),
        (refusing("n is not None and not isinstance(n, int) and n < 0"), "of the right type"),
        (refusing("n > 0 and n < 1", "n: int"), "can never fail"),
        (function("assert (n > 0, 'n must be positive')"), "a tuple"),
        (function("assert 'n > 0'"), "a string"),
        (function("assert n >= 0 or n <= 10"), "`and` may be meant for `or`"),
        (function("assert n == 'a' or 'b'"), "is always true"),
        (function("assert (it > 0 for it in n)"), "a generator"),
        (function("if n < 0:\n    ValueError(n)"), "built and never raised"),
        (function("if n < 0:\n    ValueError(n)\n    print(n)"), "built and never raised"),
        (function("if n < 0:\n    ValueError"), "never raised"),
        (function("if n < 0:\n    error = ValueError(n)"), "built and never raised"),
        (function("if n < 0:\n    return ValueError(n)"), "returned, and not raised"),
        (function("if n < 0:\n    assert ValueError(n)"), "never raised"),
        ("def f(n):\n    if n < 0:\n        return ValueError(n)\n    print(n)", "returned"),
    ],
)
def test_a_check_that_cannot_do_its_work(source, words):
    (message,) = messages(source, Code.DEAD_GUARD)
    assert words in message


@pytest.mark.parametrize(
    "source",
    [
        refusing("n < 0 or n > 10"),
        refusing("n < 0 and m > 10"),
        refusing("n > 0 and n < 1"),
        refusing("n != n"),
        refusing("False and n < 0"),
        refusing("np.any(n < 0) and np.any(n > 0)"),
        refusing("not np.all(n > 0) and not np.all(n <= 0)"),
        refusing("any(it < 0 for it in n) and any(it > 0 for it in n)"),
        refusing("n.pop() == 1 and n.pop() == 2"),
        refusing("not isinstance(n, str) and n < 0"),
        refusing("not isinstance(n, int) and len(n) != 2"),
        refusing("not isinstance(n, int)", "n: int"),
        refusing("not n and not isinstance(n, str)", "n: list | str"),
        refusing("n is None", "n: int"),
        refusing("n not in ('a', 'b')", "n: Literal['a', 'b']"),
        function("assert False, 'unreachable'"),
        function("assert len(n) >= 1 or m"),
        function("if n < 0:\n    error = ValueError(n)\n    raise error"),
        function("if n < 0:\n    m.append(ValueError(n))"),
        "def make_error(n):\n    if n:\n        return ValueError(n)\n    return 3",
        "def f(n):\n    if n:\n        return ValueError(n)\n    return None",
    ],
)
def test_a_check_that_works(source):
    assert not findings(source, Code.DEAD_GUARD)


def test_it_stands_on_the_check_and_can_be_silenced_there():
    (finding,) = findings(refusing("n < 0 and n > 10"))
    assert finding.location.text == "n < 0 and n > 10"
    silenced = function("if 0 > n > 9:  # slice: ignore[dead-guard]\n    raise ValueError")
    assert not findings(silenced)
