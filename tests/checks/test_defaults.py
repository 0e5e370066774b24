"""A documented default against the real one."""

import pytest

from slice_engine.base.settings import Code
from slice_engine.syntax.text import Edit, apply_edits
from tests.decision.support import findings, source_with
from tests.support import code

GOOGLE = "Do it.\n\nArgs:\n    n: {}"
NUMPY = "Do it.\n\nParameters\n----------\nn : {}\n    The size."


def corrected(source):
    (finding,) = findings(source, Code.CONFLICT)
    return apply_edits(code(source), [Edit(finding.location.span, finding.correction)])


@pytest.mark.parametrize(
    ("docstring", "wrong", "right"),
    [
        (GOOGLE.format("The size. Defaults to @."), "5", "10"),
        (GOOGLE.format("The size (default @)."), "0.5", "0.2"),
        (GOOGLE.format("The size. Default: ``@``"), "False", "True"),
        (GOOGLE.format("The size. The default\n        value is @."), "(1, 2)", "(1, 3)"),
        (GOOGLE.format("The wait in seconds. Defaults to @ seconds."), "30", "60"),
        ("Do it.\n\nArgs:\n    n (`int`, *optional*, defaults to `@`): The size.", "1", "2"),
        (NUMPY.format("int, default=@"), "None", "3"),
        (NUMPY.format("str, optional (default: @)"), "'a'", "'b'"),
        ("Do it.\n\n:param n: The size, by default @\n:type n: int", "-1", "4"),
        ("Do it.\n\n:param n: The size.\n:type n: int, default @", "1", "4"),
        ("Do it.\n\n@param n: The separator. Default is @.", '","', '";"'),
    ],
)
def test_the_docstring_is_given_the_default_of_the_signature(docstring, wrong, right):
    before, after = (
        source_with("return n", value.join(docstring.rsplit("@", 1)), f"n={right}")
        for value in (wrong, right)
    )
    assert corrected(before) == code(after)
    assert not findings(after, Code.CONFLICT)


@pytest.mark.parametrize(
    ("entry", "parameters", "body", "words"),
    [
        ("Defaults to 5.", "n=None", "if n is None:\n    n = 8", "replaces None with 8"),
        ("Defaults to 5.", "n=None", "return n or 8", "replaces None with 8"),
        ("Defaults to 5.", "rows, n=None", "return rows[:n]", "the signature has None"),
        ("Defaults to 5.", "n=SIZE", "return n", "the signature has 7"),
        ("'warn' or 'raise'. Default: 'raise'", "n='warn'", "return n", "has 'warn'"),
        ("'a' (default) or 'b'.", "n='b'", "return n", "defaults to 'a'"),
        ("Either 'up' or 'down'. Default is up.", "n='down'", "return n", "defaults to 'up'"),
    ],
)
def test_other_defaults_that_differ(entry, parameters, body, words):
    source = source_with(body, GOOGLE.format(entry), parameters, "SIZE = 7")
    (finding,) = findings(source, Code.CONFLICT)
    assert words in finding.message


@pytest.mark.parametrize(
    ("entry", "default", "body"),
    [
        ("Defaults to 5.", "None", "if n is None:\n    n = 5"),
        ("Defaults to 5.", "None", "return elsewhere(n)"),
        ("Defaults to None.", "None", "return n or 8"),
        ("Defaults to 'UTC'.", "''", "return n or 'UTC'"),
        ("Defaults to 'UTC'.", "'auto'", "return 'UTC' if n == 'auto' else n"),
        ("Defaults to None.", "'deprecated'", "return n"),
        ("Defaults to 'end'.", "'E'", "return n"),
        ("Defaults to 'lowpass'.", "'low'", "return n"),
        ("Defaults to 'logs/'.", "'logs'", "return n"),
        ("Defaults to 4.", "-1", "return n"),
        ("Defaults to 1.", "1.0", "return n"),
        ("Defaults to 1e-3.", "0.001", "return n"),
        ("Defaults to 1,000.", "1000", "return n"),
        ("Defaults to 0.33.", "0.3333", "return n"),
        ("Defaults to 10%.", "0.1", "return n"),
        ("Defaults to 5 minutes.", "300", "return n"),
        ("Defaults to 2 * width.", "8", "return n"),
        ("Defaults to 5, or 8 on Windows.", "8", "return n"),
        ("If cached, defaults to 5.", "8", "return n"),
        ("Defaults to black.", "'#000'", "return n"),
        ("Defaults to [1, 2].", "(1, 2)", "return n"),
        ("Defaults to 'UTF-8'.", "'utf-8'", "return n"),
        ("Defaults to '\\n'.", "'\\n'", "return n"),
        ("Options:\n        - tries: default 3", "1", "return n"),
    ],
)
def test_words_that_leave_room_for_the_default(entry, default, body):
    assert not findings(source_with(body, GOOGLE.format(entry), f"n={default}"), Code.CONFLICT)


def test_a_field_is_held_to_the_docstring_of_its_class():
    source = '''
        from dataclasses import dataclass, field

        @dataclass
        class Job:
            """A job.

            Attributes:
                tries: Defaults to 3.
            """

            tries: int = field(default=5)
    '''
    assert corrected(source) == code(source).replace("3", "5")


def test_a_secret_is_neither_shown_nor_written():
    docstring = "Do it.\n\nArgs:\n    token: Defaults to 'demo'."
    (finding,) = findings(source_with("return token", docstring, "token='hunter2'"), Code.CONFLICT)
    assert "hunter2" not in finding.message
    assert finding.correction is None
