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


def checks(*tests, parameters="n, m"):
    lines = (f"if {test}:\n    raise ValueError('no')" for test in tests)
    return function("\n".join(lines), parameters)


@pytest.mark.parametrize(
    ("source", "words", "correction"),
    [
        (refusing("n < 0 and n > 10"), "never fail", "n < 0 or n > 10"),
        (refusing("n in m and n not in m"), "never fail", None),
        (refusing("n is not None and n < 0 and n > 9"), "never fail", None),
        (refusing("0 > n > 90"), "never fail", "not 0 <= n <= 90"),
        (refusing("n != 'a' or n != 'b'"), "every value", "n != 'a' and n != 'b'"),
        (refusing("n != 'a' or 'b'"), "always true", "n not in ('a', 'b')"),
        (function("assert n == 'a' or 'b'"), "always true", "n in ('a', 'b')"),
        (function("assert(n > 0, 'no')"), "a tuple", " n > 0, 'no'"),
        (function("assert (\n    n > 0,  # why\n    'no',\n)"), "a tuple", None),
        (function("assert (n, int)"), "a tuple", None),
        (function("assert (v > 0 for v in n)"), "a generator", "all(v > 0 for v in n)"),
        (function("if n:\n    assert ValueError(n)"), "never raised", "raise ValueError(n)"),
        (function("if n:\n    return ValueError(n)"), "not raised", "raise ValueError(n)"),
        (refusing("len(n) != len(n)"), "`len(n)` with itself", None),
        (refusing("n.shape[0] != n.shape[0]"), "with itself", None),
        (refusing("n > n"), "with itself", None),
        (function("assert n.x == m.x and n.y == n.y"), "`n.y` with itself", None),
        (function("assert n.x == m.x\nassert n.y == n.y"), "`n.y` with itself", None),
        (refusing("n is None or n is None"), "same test twice", None),
        (refusing("np.any(n) < 0"), "True or False", "np.any(n < 0)"),
        (function("assert np.all(n) > 0"), "True or False", "np.all(n > 0)"),
        (refusing("n.any() <= 0"), "True or False", "(n <= 0).any()"),
        (refusing("any(n) < 0"), "True or False", "any(item < 0 for item in n)"),
        (refusing("len(n == 0)"), "closes too late", "len(n) == 0"),
        (function("assert type(n == int)"), "closes too late", "type(n) == int"),
        (refusing("type(n) == 'str'"), "a type with a string", None),
        (function("assert (n > 0).all"), "not called", "(n > 0).all()"),
        (refusing("not n.isdigit"), "not called", "not n.isdigit()"),
        (refusing("n != m != 3"), "unequal values", "not n == m == 3"),
        (refusing("np.any(n < 0 | n > 1)"), "needs brackets", None),
        (refusing("n not in ('a' or 'b')"), "only the first", "n not in ('a', 'b')"),
        (refusing("not isinstance(n, int or str)"), "the first", "not isinstance(n, (int, str))"),
        (refusing("n not in ('up')", "n='up'"), "no tuple", "n not in ('up',)"),
        (refusing("n not in ['a', 'b' 'c']"), "comma is missing", "n not in ['a', 'b', 'c']"),
        (checks("n < 0", "n < 0"), "repeats an earlier one", None),
        (function("assert n > 0, 'bad n'\nk = n\nassert n > 0, 'bad m'"), "repeats", "m > 0"),
        (checks("n <= 0", "m > 1", "n < -5"), "an earlier one refuses", None),
        (checks("n not in ('a', 'b')", "n == 'c'"), "an earlier one refuses", None),
        (checks("n.size < 2", "n.size == 0"), "an earlier one refuses", None),
        (checks("n < 1", "n < 0").replace("if n < 0", "elif n < 0"), "an earlier one", None),
    ],
)
def test_a_slip_is_corrected_where_it_is_clear_how(source, words, correction):
    (finding,) = findings(source, Code.DEAD_GUARD)
    assert words in finding.message
    assert finding.correction == correction


@pytest.mark.parametrize(
    "source",
    [
        function("assert n == n"),
        refusing("n is None or n != n"),
        function("'An exception is returned if it is late.'\nif n:\n    return OSError(n)"),
        refusing("n == float('inf')", "n: int"),
        refusing("next(n) == next(n)"),
        refusing("not n < 0 and not n >= 0"),
        refusing("not isinstance(n, int) and n > 1"),
        refusing("not n.ok and not hasattr(n, 'handled')"),
        refusing("(n < 0).any() > 0"),
        refusing("n.objects.all() != m"),
        refusing("n not in ('xyz')"),
        refusing("n not in ('a long text '  'in two parts', 'b')"),
        refusing("(n or 0) < 0"),
        function("assert n != m != 3"),
        checks("n < 0", "n <= 0"),
        checks("n < 0", "not n >= 0"),
        checks("n.read(1) != b'a'", "n.read(1) != b'a'"),
        checks("np.any(n < 0)", "np.any(m < 0)"),
        function("assert n > 0\nn = n - m\nassert n > 0"),
        function("assert n.is_open\nm()\nassert n.is_open"),
        function("assert n.is_open\nk = m()\nassert n.is_open"),
        function("assert len(n) > 0\nk = n.pop()\nassert len(n) > 0"),
        function("assert len(n) > 0\ndel n[0]\nassert len(n) > 0"),
        function("if m:\n    assert n > 0\nassert n > 0"),
        function("if n is None:\n    raise ValueError\nassert n is not None"),
        'def test_equality(n):\n    """It equals itself."""\n    assert n.size == n.size',
    ],
)
def test_what_only_looks_like_a_slip(source):
    assert not findings(source, Code.DEAD_GUARD)


def test_a_value_may_be_of_none_of_the_classes_that_a_check_names():
    source = """
        from collections.abc import Iterable
        from numbers import Number
        def f(y):
            assert isinstance(y, Iterable) or isinstance(y, Number)
    """
    assert not findings(source, Code.DEAD_GUARD)
