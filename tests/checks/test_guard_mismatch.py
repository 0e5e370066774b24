import pytest

from slice_engine.base.settings import Code
from tests.decision.support import findings, messages, source_with

RAISES = "Do it.\n\nRaises:\n    ValueError: If n is negative."


def refusing(test, exception="ValueError"):
    return f"if {test}:\n    raise {exception}('no')\nreturn n"


@pytest.mark.parametrize(
    ("docstring", "parameters", "test", "verdict"),
    [
        ("n must be between 0 and 100.", "n: float", "not 0 <= n <= 1", "allows 100"),
        ("n must be non-negative.", "n: int", "n <= 0", "allows 0"),
        ("n must be positive.", "n: float", "n < 0", "forbids 0"),
        ("n must be in the range (0, 1].", "n: float", "n <= 0 or n >= 1", "allows 1"),
        ("n must be at most 100.", "n: int", "n > 500", "forbids 500"),
        ("n must be positive.", "n", "n > 0", "allows 1"),
        ("n must be positive.", "n: int", "n > 1", "allows 2"),
        ("n must be at least 1.", "n: float", "n <= 0", "forbids 0.5"),
        ("n must be less than m.", "n, m", "n > m", "forbids n == 0 with m == 0"),
        ("n must have at most 8 items.", "n", "len(n) > 7", "allows len(n) == 8"),
        ("n must not be empty.", "n", "n", "allows"),
        ("n must be even.", "n: int", "n % 2 == 0", "allows 0"),
        ("n must be a string.", "n", "isinstance(n, str)", "allows"),
        ('n must be one of "a", "b" or "c".', "n", "n not in ('a', 'b')", 'allows "c"'),
        ('n must be one of "a" or "b".', "n", "n not in ('a', 'b', 'zzz')", 'forbids "zzz"'),
        ("Each item of n must be positive.", "n", "any(it < 0 for it in n)", "forbids n[i] == 0"),
        ("n must be positive.", "n=None", "n is not None and n < 0", "forbids 0"),
    ],
)
def test_the_message_gives_a_value_on_which_the_two_differ(docstring, parameters, test, verdict):
    (message,) = messages(source_with(refusing(test), docstring, parameters), Code.MISMATCH)
    assert f"the docstring {verdict}" in message


@pytest.mark.parametrize(
    ("docstring", "parameters", "body"),
    [
        ("n must be between 0 and 100.", "n", refusing("n < 0")),
        ("n must be positive.", "n", refusing("n <= 0 or n > 1000")),
        ("n must be positive.", "n", refusing("n < 1")),
        ("n must be positive.", "n: float", refusing("n < 1e-8")),
        ("n must be between 0 and 1.", "n: float", refusing("not 0 < n < 1")),
        ("n must be non-negative.", "n", refusing("n == 0", "NotImplementedError")),
        ("n must be non-negative.", "n, log", refusing("log and n <= 0")),
        ("n must be positive.", "n", "if n == 0:\n    return 0\n" + refusing("n < 0")),
        (RAISES, "n", refusing("n < 0", "UnicodeError")),
        (RAISES, "n", refusing("n < 0", "unknown.Refusal")),
    ],
)
def test_a_check_that_says_less_or_more_is_no_mismatch(docstring, parameters, body):
    assert not findings(source_with(body, docstring, parameters), Code.MISMATCH)


def test_another_exception():
    (message,) = messages(source_with(refusing("n < 0", "TypeError"), RAISES), Code.MISMATCH)
    assert message.endswith("the docstring says ValueError, and the check raises TypeError")


def test_a_subclass_of_the_documented_exception_will_do():
    own = "class Refusal(ValueError): pass\nclass Other(Exception): pass"
    assert not findings(source_with(refusing("n < 0", "Refusal"), RAISES, above=own), Code.MISMATCH)
    assert findings(source_with(refusing("n < 0", "Other"), RAISES, above=own), Code.MISMATCH)


def test_it_stands_on_the_check_and_points_to_the_sentence():
    (finding,) = findings(source_with(refusing("n < 5"), parameters="n: int"))
    assert (finding.code, finding.location.text) == (Code.MISMATCH, "n < 5")
    assert "positive" in finding.related.location.text


@pytest.mark.parametrize(
    "body",
    [
        "if is_cached():\n    return 0\n" + refusing("n not in ('a',)"),
        refusing("n not in ('a',)", "NotImplementedError"),
        refusing("n in ('a', 'b')", "NotImplementedError"),
        refusing("n not in ('a', 'b', 'zzz')").replace("return n", "return elsewhere(n)"),
    ],
)
def test_what_surrounds_a_check_does_not_hide_its_mismatch(body):
    assert findings(source_with(body, 'n must be one of "a" or "b".'), Code.MISMATCH)


CHOICES = 'n must be one of "a", "b" or "c".'


@pytest.mark.parametrize(
    "body",
    [
        "if n not in ('a', 'b'):\n    n = 'a'\nreturn n",
        "if n.lower() not in ('a', 'b'):\n    print('unknown')\n    n = 'a'\nreturn n",
        "if n == 'a':\n    print(1)\nelif n == 'b':\n    print(2)\nelse:\n    n = 'a'\nreturn n",
    ],
)
def test_a_documented_choice_that_is_replaced(body):
    (message,) = messages(source_with(body, CHOICES), Code.MISMATCH)
    assert message.endswith('the docstring allows "c", and the code replaces it with "a"')


@pytest.mark.parametrize(
    "body",
    [
        "if n not in ('a', 'b'):\n    n = 'c'\nreturn n",
        "if n == 'c':\n    n = 'a'\nreturn n",
        "if n == 'c':\n    return 0\nif n not in ('a', 'b'):\n    n = 'a'\nreturn n",
        "if is_old():\n    if n not in ('a', 'b'):\n        n = 'a'\nreturn n",
        "if n == 'a':\n    return 1\nelif n == 'b':\n    return 2\nelse:\n    return 3",
    ],
)
def test_a_choice_that_has_a_treatment_of_its_own(body):
    assert not findings(source_with(body, CHOICES), Code.MISMATCH)


def test_round_brackets_may_leave_out_the_ends():
    docstring = "n must be an integer in the range (0, 9)."
    assert not findings(source_with(refusing("n <= 0 or n >= 9"), docstring), Code.MISMATCH)


def test_a_test_in_a_decorator_does_not_hide_a_mismatch():
    above = """
        def batched(function):
            def wrapper(*args, **kwargs):
                if not is_batch():
                    return function(*args, **kwargs)
            return wrapper
    """
    source = source_with(refusing("n not in ('a', 'b')"), CHOICES, above=above)
    (message,) = messages(source.replace("def f(", "@batched\ndef f("), Code.MISMATCH)
    assert 'allows "c"' in message


def test_a_body_that_is_too_long_to_follow_does_not_hide_a_stricter_check():
    body = "assert n in ('a', 'b')\n" + "print(n)\n" * 7000
    assert findings(source_with(body, CHOICES), Code.MISMATCH)


def test_a_check_on_a_result_does_not_hide_a_looser_check():
    body = "assert n >= 0\nedge = spread(n)\nassert edge.max() < 9"
    assert findings(source_with(body, parameters="n: float"), Code.MISMATCH)


def test_a_raise_for_a_failed_attempt_does_not_refuse_the_case_around_it():
    body = "if n > 0:\n    if attempt().worked:\n        return 1\n    raise ValueError('no')\nreturn 0"
    source = source_with(body, "n must be positive.", "n: int")
    assert messages(source, Code.MISMATCH) == []
