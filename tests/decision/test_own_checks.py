"""What a function's own statements do about a documented condition."""

import pytest

from tests.decision.support import POSITIVE, decisions, outcome, source_with

RANGE = "n must be between 1 and 12."
CHOICES = 'n must be one of "r" or "w".'
EACH = "Each item of n must be positive."
FILLED = "n must not be empty."
IMPORTS = "import math, operator, re\nimport numpy as np\nLIMIT = 12\nMODES = ('r', 'w')"


@pytest.mark.parametrize(
    ("docstring", "parameters", "body"),
    [
        (POSITIVE, "n", "assert n > 0"),
        (POSITIVE, "n", "if 0 >= n:\n    raise ValueError"),
        (
            POSITIVE,
            "n",
            "if not n > 0:\n    text = 'no'\n    print(text)\n    raise ValueError(text)",
        ),
        (POSITIVE, "n: int", "if n < 1:\n    raise ValueError"),
        (POSITIVE, "n", "if n > 0:\n    return n\nraise ValueError"),
        (POSITIVE, "n", "if n > 0:\n    print(n)\nelse:\n    raise ValueError"),
        (POSITIVE, "n", "if n < 0:\n    raise ValueError\nif n == 0:\n    raise ValueError"),
        (POSITIVE, "n", "is_bad = n <= 0\nif is_bad:\n    raise ValueError"),
        (POSITIVE, "n", "size = n\nassert size > 0"),
        (POSITIVE, "n", "n = float(n)\nassert n > 0"),
        (POSITIVE, "n: int", "n = int(n)\nassert n > 0"),
        (POSITIVE, "n", "n = operator.index(n)\nassert n >= 1"),
        (POSITIVE, "n", "if not isinstance(n, int) or n < 1:\n    raise ValueError"),
        (POSITIVE, "n=None", "if n is not None and n <= 0:\n    raise ValueError"),
        (POSITIVE, "n=None", "if n is None:\n    n = 5\nassert n > 0"),
        (POSITIVE, "n", "if np.any(np.asarray(n) <= 0):\n    raise ValueError"),
        (POSITIVE, "n", "if (n <= 0).any():\n    raise ValueError"),
        (POSITIVE, "n, m", "if min(n, m) <= 0:\n    raise ValueError"),
        (POSITIVE, "n, m", "for it in (n, m):\n    assert it > 0"),
        (POSITIVE, "n, m", "for name, it in (('n', n), ('m', m)):\n    assert it > 0, name"),
        (POSITIVE, "n, m", "for name, it in {'n': n, 'm': m}.items():\n    assert it > 0, name"),
        (POSITIVE, "n, m", "if any(it <= 0 for it in [n, m]):\n    raise ValueError"),
        (POSITIVE, "n, m", "a, b = n, m\nassert a > 0"),
        (POSITIVE, "n", "with open('x'):\n    assert n > 0"),
        (POSITIVE, "n", "try:\n    assert n > 0\nexcept KeyError:\n    pass"),
        (POSITIVE, "n", "try:\n    assert n > 0\nexcept AssertionError:\n    raise ValueError"),
        (POSITIVE, "n", "if __debug__:\n    if n <= 0:\n        raise ValueError"),
        (POSITIVE, "n", "def need(it):\n    assert it > 0\nneed(n)"),
        (POSITIVE, "n", "if math.log(n) < 0:\n    raise ValueError"),
        (POSITIVE, "n", "n = int(n)\nif n ** 3 <= 0:\n    raise ValueError"),
        (RANGE, "n", "if n < 1 or n > LIMIT:\n    raise ValueError"),
        (RANGE, "n", "assert n >= 1\nassert n <= 12"),
        (RANGE, "n: int", "if n not in range(1, LIMIT + 1):\n    raise ValueError"),
        (RANGE, "n: int", "if not 0 < n < 13:\n    raise ValueError"),
        (CHOICES, "n", "if n not in MODES:\n    raise ValueError"),
        (CHOICES, "n", "if n != 'r' and n != 'w':\n    raise ValueError"),
        (
            CHOICES,
            "n",
            "if n == 'r':\n    x = 1\nelif n == 'w':\n    x = 2\nelse:\n    raise OSError",
        ),
        (CHOICES, "n", "return {'r': 1, 'w': 2}[n]"),
        (CHOICES, "n", "table = {'r': 1, 'w': 2}\nif n not in table:\n    raise ValueError"),
        (CHOICES, "n", "table = dict(r=1, w=2)\nif n not in table.keys():\n    raise ValueError"),
        (CHOICES, "n, m", "m, n = (it.lower() for it in (m, n))\nassert n in MODES"),
        (CHOICES, "n", "if n.lower() not in MODES:\n    raise ValueError"),
        (CHOICES, "n", "n = str(n).strip().lower()\nassert n in {'r', 'w'}"),
        (CHOICES, "n", "match n:\n    case 'r' | 'w':\n        return\nraise ValueError"),
        (EACH, "n", "assert all(it > 0 for it in n)"),
        (EACH, "n", "assert min(n) > 0"),
        (EACH, "n", "for i, it in enumerate(n):\n    if it <= 0:\n        raise ValueError(i)"),
        (EACH, "n", "bad = [it for it in n if it <= 0]\nif bad:\n    raise ValueError(bad)"),
        (FILLED, "n", "if not n:\n    raise ValueError"),
        (FILLED, "n", "if len(n) < 1:\n    raise ValueError"),
        (FILLED, "n", "n = list(n)\nif not n:\n    raise ValueError"),
        (FILLED, "n: str", "if n == '':\n    raise ValueError"),
        ("n must be even.", "n: int", "if n % 2:\n    raise ValueError"),
        ("n must be odd.", "n: int", "if n % 2 == 0:\n    raise ValueError"),
        ("n must be finite.", "n", "if not math.isfinite(n):\n    raise ValueError"),
        ("n must be less than m.", "n, m", "if m <= n:\n    raise ValueError"),
        ("n must be an integer.", "n", "if not isinstance(n, int):\n    raise TypeError"),
        ("n must not be None.", "n", "if n is None:\n    raise TypeError"),
        ("n and m must have the same length.", "n, m", "assert len(m) == len(n)"),
    ],
)
def test_a_check_enforces_however_it_is_spelled(docstring, parameters, body):
    assert outcome(source_with(body, docstring, parameters, IMPORTS)) == "enforced"


@pytest.mark.parametrize(
    ("docstring", "parameters", "body"),
    [
        (POSITIVE, "n", "return n * 2"),
        (POSITIVE, "n, m", "assert m > 0\nreturn n"),
        (POSITIVE, "n, key", "return key(n)"),
        (POSITIVE, "n=None", "return n or 5"),
        (POSITIVE, "n=None", "if n:\n    return n\nreturn 5"),
        ('n must end with ".csv".', "n", "from pathlib import Path\nreturn Path(n).stem"),
        (POSITIVE, "n", "from scipy import stats\nreturn stats.norm.ppf(1 - n / 2)"),
        (POSITIVE, "n", "assert isinstance(n, int)\nreturn n"),
        (POSITIVE, "n", "assert n < 100\nreturn n"),
        (POSITIVE, "n, loud=False", "if loud:\n    assert n > 0\nreturn n"),
        (POSITIVE, "n", "try:\n    assert n > 0\nexcept Exception:\n    pass\nreturn n"),
        (POSITIVE, "n", "return n\nassert n > 0"),
        (POSITIVE, "n", "print(n)\nn = 5\nassert n > 0"),
        (RANGE, "n", "assert n >= 1\nreturn n"),
        (CHOICES, "n", "if n == 'r':\n    return 1\nreturn 2"),
    ],
)
def test_a_value_is_known_to_get_through(docstring, parameters, body):
    assert outcome(source_with(body, docstring, parameters)) == "unenforced"


@pytest.mark.parametrize(
    ("docstring", "body"),
    [
        (POSITIVE, "if n <= 0:\n    return 0\nreturn n"),
        (POSITIVE, "if n == -1:\n    n = 99\nreturn n"),
        (POSITIVE, "return max(n, 1)"),
        (POSITIVE, "return 1 / n if n > 0 else 0"),
        (RANGE, "return np.clip(n, 1, 12)"),
        (CHOICES, "if n == 'append':\n    return 0\nreturn n"),
        (CHOICES, "return n.lower() == 'r'"),
        (FILLED, "if not n:\n    return 0\nreturn n[0]"),
    ],
)
def test_values_that_are_handled_on_purpose_get_no_guard(docstring, body):
    assert outcome(source_with(body, docstring, above=IMPORTS)) == "held back"


@pytest.mark.parametrize(
    "body",
    [
        "if is_bad(n):\n    raise ValueError",
        "if np.log(n) < 0:\n    raise ValueError",
        "validate(n)",
        "try:\n    if n <= 0:\n        raise Refused\nexcept KeyError:\n    pass\nreturn n",
    ],
)
def test_what_cannot_be_read_is_unknown(body):
    assert outcome(source_with(body, above=IMPORTS)) == "unknown"


@pytest.mark.parametrize(
    ("docstring", "parameters", "body"),
    [
        ("n must have exactly 3 items.", "n", "x, y, z = n"),
        ("n and m must have the same length.", "n, m", "return list(zip(n, m, strict=True))"),
        ("n must be an integer.", "n: int", "return n"),
        ("n must be non-negative.", "n", "return abs(n)"),
        (FILLED, "n", "return n or 'nothing'"),
        ("Raises:\n    ZeroDivisionError: If n is zero.", "n", "return 1 / n"),
    ],
)
def test_what_can_do_no_silent_harm_may_be_guarded_but_is_no_finding(docstring, parameters, body):
    assert outcome(source_with(body, docstring, parameters)) == "not enforced"


@pytest.mark.parametrize(
    ("docstring", "body"),
    [
        (EACH, "width, height = n\nassert width > 0 and height > 0"),
        (POSITIVE, "if np.all(n <= 0):\n    raise ValueError"),
        (POSITIVE, "if is_strict():\n    assert n > 0\nreturn n"),
    ],
)
def test_a_check_that_may_or_may_not_be_enough(docstring, body):
    assert outcome(source_with(body, docstring, above=IMPORTS)) == "unknown"


def test_an_enforced_condition_knows_its_line():
    (decision,) = decisions(source_with("print(n)\nassert n > 0, 'no'"))
    assert decision.place.text == "n > 0"


def test_a_guard_does_not_get_in_front_of_a_later_check():
    (decision,) = decisions(source_with("print(n)\nassert n <= 12\nreturn n", RANGE))
    assert (decision.state.value, decision.is_unenforced) == ("held back", True)
    assert "in front of a later check" in decision.reason


def test_an_exception_that_cannot_be_raised_holds_a_guard_back_only_if_the_body_may_raise_it():
    docstring = "Raises:\n    Refusal: If n is negative."
    (plain,) = decisions(source_with("return n", docstring))
    assert (plain.state.value, plain.condition.exception) == ("not enforced", None)
    (held,) = decisions(source_with("assert n < 9\nreturn n", docstring))
    assert held.reason == "the documented Refusal is not defined or imported in this module"


def test_the_guards_of_earlier_versions_still_enforce():
    docstring = "n must be a list of integers, with at least one even and one odd number."
    body = """
        assert isinstance(n, (list, tuple)), "n must be a list"
        assert all(isinstance(item, Integral) for item in n), "each item of n must be an integer"
        assert any(isinstance(item, (Real, Decimal)) and item % 2 == 0 for item in n), "even"
        assert any(isinstance(item, (Real, Decimal)) and item % 2 != 0 for item in n), "odd"
    """
    above = "from decimal import Decimal\nfrom numbers import Integral, Real"
    assert {
        decision.state.value for decision in decisions(source_with(body, docstring, above=above))
    } == {"enforced"}


@pytest.mark.parametrize(
    ("docstring", "test"),
    [
        ("n must be None if sparse is True.", "n is not None and sparse is True"),
        ("sparse must be False if n is not None.", "sparse and n is not None"),
        ("sparse must be True if n is not None.", "n is not None and sparse is False"),
    ],
)
def test_a_flag_is_tested_as_the_docstring_words_it(docstring, test):
    body = f"if {test}:\n    raise ValueError"
    assert outcome(source_with(body, docstring, "n=None, sparse=False")) == "enforced"
