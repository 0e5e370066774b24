"""A hint states a check in its author's words or in a maintainer's, or is not given."""

import pytest

from slice_engine.base.settings import Code
from tests.decision.support import messages, source_with

ABOVE = """
    import functools, math
    import click, typer

    class _Done(Exception):
        pass

    class Leave(typer.Exit):
        pass

    @functools.singledispatch
    def convert(value):
        '''Convert it.

        Args:
            value: Anything that is registered.
        '''
        raise TypeError(value)
"""


def hints(body, parameters="n", docstring="Do it."):
    found = messages(source_with(body, docstring, parameters, ABOVE), Code.UNDOCUMENTED)
    return [message.removesuffix(", but the docstring does not say so") for message in found]


def refusing(test, error="ValueError"):
    return f"if {test}:\n    raise {error}"


@pytest.mark.parametrize(
    ("parameters", "test", "words"),
    [
        ("n", "n is None", "n must not be None"),
        ("n", "n == 3", "n must not be 3"),
        ("n", "not 0.0 < n < 1.0", "n must be strictly between 0 and 1"),
        ("n", "not 0 <= n < 1", "n must be in the range [0, 1)"),
        ("n", "not math.isfinite(n)", "n must be finite"),
        ("n", "not callable(n)", "n must be callable"),
        ("n", "not n.isdigit()", "n must contain only digits"),
        ("n", "len(n) < 1", "n must not be empty"),
        ("n", "len(n) != 4 and len(n) != 5 and len(n) != 1", "n must have length 1, 4 or 5"),
        ("n", "not n.shape[0]", "n must have at least 1 row"),
        ("n", "n.ndim not in (2, 3)", "n must have 2 or 3 dimensions"),
        ("n", "n and not n.startswith('.')", 'n must start with "." when it is not empty'),
        ("n", "isinstance(n, int) and not 0 <= n <= 2", "n must be between 0 and 2 when it is an integer"),
        ("n=None", "n is not None and not isinstance(n, str)", "n must be a string or None"),
        ("n", "not isinstance(n, int) and n is None", "n must not be None"),
        ("n, a=False", "n != 1 and a", "a must not be True when n is not 1"),
        ("a, b", "len(a) != len(b)", "a must have the same length as b"),
        ("n", "n[1] <= 0", "the second item of n must be positive"),
        ("n", "not isinstance(n, Leave) and not isinstance(n, _Done)", "n must be an instance of Leave or _Done"),
        ("n", "not isinstance(n, bytes) and not isinstance(n, str)", "n must be bytes or a string"),
        ("a=None, b=None", "a is not None and b is not None", "a and b must not both be given"),
        ("a=None, b=None", "a is None and b is None", "a or b must be given"),
        ("a=False, b=False", "a and b", "a and b must not both be True"),
        ("a=None, b=None", "a is not None and b is False", "b must not be False when a is given"),
        ("a=None, b=0", "a is not None and b - a < 0", "b must be at least a"),
        ("a, n", "a != 'x' and a == 'y' and n < 0", 'n must be non-negative when a is "y"'),
        ("n, **options", "options", "f takes no other keyword arguments"),
        ("*items", "len(items) not in (1, 4, 5)", "f takes 1, 4 or 5 positional arguments"),
        ("n, *items", "len(items) < 2", "f takes at least 3 positional arguments"),
    ],
)  # fmt: skip
def test_a_check_is_said_as_a_maintainer_would(parameters, test, words):
    assert hints(refusing(test), parameters) == [words]


@pytest.mark.parametrize(
    ("test", "message", "words"),
    [
        ("n <= 0", "f'`n` should be above zero, got {n}'", "n should be above zero"),
        ("n <= 0", "'The parameter n must be > 0. Got %r' % n", "n must be > 0"),
        ("n <= 0 or not isinstance(n, int)", "'n must be a positive integer'", "n must be a positive integer"),
        ("not n", "'n is required'", "n is required"),
        ("not n.endswith('/')", "'n must name a folder'", "n must name a folder"),
        ("n is None", "'n cannot be None (there is no default)'", "n cannot be None"),
        # These say something other than the check does.
        ("n < 3", "'n must be greater than 3'", "n must be at least 3"),
        ("n > 9", "'n must be between 0 and 9'", "n must be at most 9"),
        ("n > 9", "'n must be sensible'", "n must be at most 9"),
        ("n > 9", "f'n must be below {m}'", "n must be at most 9"),
        ("n > 9", "'m must be at most 9'", "n must be at most 9"),
        ("m == 1 and n > 9", "'n must be at most 9'", "n must be at most 9 when m is 1"),
        ("n is None", "'n must be like a1b2c3d4e5f6a7b8c9d0'", "n must not be None"),
    ],
)  # fmt: skip
def test_the_authors_message_is_used_where_it_states_the_rule(test, message, words):
    assert hints(refusing(test, f"ValueError({message})"), "n, m") == [words]


def test_a_value_that_a_wider_check_refuses_too_gets_no_hint_of_its_own():
    assert hints(f"{refusing('n == -1')}\n{refusing('n <= 0')}") == ["n must be positive"]


def test_a_declared_type_gets_no_hint_for_the_floats_that_may_stand_in():
    assert hints(refusing("isinstance(n, float) and not n.is_integer()"), "n: int") == []


def test_a_private_parameter_gets_no_hint():
    assert hints(refusing("_depth > 9"), "_depth=0") == []


def test_a_message_about_a_secret_is_not_shown():
    body = refusing("password is None", "ValueError('password must be swordfish')")
    assert hints(body, "password") == ["password must not be None"]


@pytest.mark.parametrize(
    "body",
    [
        refusing("n"),
        refusing("(a > 1 or b > 2) and n < 0"),
        refusing("a > 1 and b > 2 and m > 3 and n < 0"),
        refusing("not isinstance(n, (list, tuple)) and not isinstance(n, range) and n < 0"),
        refusing("'n' in options and n != 0"),
        refusing("n < 0", "SystemExit(2)"),
        refusing("n < 0", "click.exceptions.Exit()"),
        refusing("n < 0", "typer.Abort"),
        refusing("n < 0", "Leave(1)"),
        refusing("n < 0", "StopIteration"),
        refusing("n < 0", "_Done()"),
        refusing("isinstance(n, Exception)", "n"),
        refusing("n.strip() != n"),
        "if n < 0:\n    convert(a)",
    ],
)
def test_what_is_no_rule_or_has_no_plain_sentence_gets_no_hint(body):
    assert hints(body, "n, a, b, m, **options") == []


@pytest.mark.parametrize(
    ("docstring", "test", "is_said"),
    [
        ("Raises:\n    ValueError: If the series are of unequal size.", "len(a) != len(b)", True),
        ("Raises:\n    ValueError: If the pool would not hold one.", "a < 1", True),
        ("Raises:\n    ValueError: If the basket is empty.", "len(a) == 0", True),
        ("Args:\n    a: One weight for each of b.", "len(a) != len(b)", True),
        ("Args:\n    a: The share, where 0 is none and 1 is all.", "not 0 <= a <= 1", True),
        ("Args:\n    a: A table, or {hot, icy}.", "not isinstance(a, dict) and a not in ('hot', 'icy')", True),
        ("Give it no other keyword arguments.", "options", True),
        ("Raises:\n    ValueError: If the host is down.", "len(a) != len(b)", False),
        ("Raises:\n    KeyError: If the basket is empty.", "len(a) == 0", False),
        ("Raises:\n    ValueError: If b is less than 1.", "a < 1", False),
        ("Args:\n    a: How many. Defaults to 1.", "a < 1", False),
    ],
)  # fmt: skip
def test_words_that_were_not_read_may_state_the_rule(docstring, test, is_said):
    found = hints(refusing(test), "a, b, **options", f"Do it.\n\n{docstring}")
    assert len(found) == (not is_said)


def test_a_call_that_leaves_the_program_is_no_violation():
    source = source_with(refusing("n", "click.exceptions.Exit()"), "Do it.", above=ABOVE)
    assert not messages(f"{source}\ndef main():\n    f(True)", Code.VIOLATING_CALL)


def test_an_object_that_holds_what_was_made_from_it_is_no_endless_loop():
    body = "box = [1]\nbox.append(n in box)\nassert box[1]\nassert n > 0"
    assert hints(body) == ["n must be positive"]
