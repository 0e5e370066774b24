"""A check against its own message, which needs no docstring."""

import pytest

from slice_engine.actions.reconcile.fixes import fixes_for
from slice_engine.base.settings import Code
from slice_engine.checks.finding import Severity
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import apply_edits
from slice_engine.workspace.workspace import Workspace
from tests.decision.support import findings


def function(*lines, parameters="n, m"):
    return "\n    ".join([f"MOST = 20\ndef f({parameters}):", *lines, "return n\n"])


def refusal(test, message):
    return f"if {test}:\n        raise ValueError({message})"


@pytest.mark.parametrize(
    ("check", "words"),
    [
        (refusal("n < 3", "'n must be greater than 3'"), "forbids 3"),
        (refusal("n <= 0", "f'n cannot be negative, got {n}'"), "allows 0"),
        (refusal("n > 10", "'`n` should be at most 100. Got %d' % n"), "allows 100"),
        (refusal("n > MOST", "'n must be at most 10'"), "forbids 20"),
        (refusal("n >= MOST", "f'n must be at most {MOST}'"), "allows"),
        (
            refusal("n < m", "f'n ({n}) must be strictly greater than m'"),
            "forbids n == 0 with m == 0",
        ),
        (refusal("m.n_folds < 2", "'Number of folds must be at least 3'"), "forbids 2"),
        (refusal("m and n <= 1", "'n must be at least 1 when m is set'"), "allows 1"),
        (refusal("n.ndim != 2", "'n must be 3D'"), "allows n.ndim == 3"),
        (refusal("n not in ('a', 'b')", "\"n must be 'a', 'b' or 'c'\""), 'allows "c"'),
        (refusal("n > 0", "'must be positive'"), "allows 1"),
        ("assert n < 99\n    assert n >= 3, 'n must be more than 3'", "forbids 3"),
        ("assert n >= 0, 'n must be strictly positive'", "forbids 0"),
        (
            "if n > 5:\n        text = 'n must be below 5'\n        raise ValueError(text)",
            "forbids 5",
        ),
        (
            "if n == 'a':\n        m = 1\n    elif n == 'b':\n        m = 2\n"
            "    else:\n        raise ValueError(\"n must be 'a', 'b' or 'c'\")",
            'allows "c"',
        ),
    ],
)
def test_a_check_that_draws_another_line_than_its_message(check, words):
    (finding,) = findings(function(check))
    assert (finding.code, finding.severity) == (Code.MISMATCH, Severity.WARNING)
    assert f"the message {words}" in finding.message


@pytest.mark.parametrize(
    "lines",
    [
        [refusal("n < 3", "'n must be greater than 2'")],
        [refusal("n < 1", "'n must be positive'")],
        [refusal("n > 3", "'n > 3'")],
        [refusal("not 0 < n < 10", "'n must be between 0 and 10'")],
        [refusal("not 0 < n < 1", "'n must be in range (0, 1)'")],
        [refusal("n < 0", "'n must be greater than 0. Pass 0 for no limit.'")],
        [refusal("n not in (None, 'a', 'b')", "\"n must be 'a' or 'b'\"")],
        [refusal("n == 0", "'empty'"), refusal("n < 0", "'n must be greater than 0'")],
        ["if n == 'c':\n        return 0", refusal("n != 'a'", "\"n must be 'a' or 'c'\"")],
        [refusal("n < 0", "'n must be positive (or zero)'")],
        ["n = n.lower()", refusal("n not in ('a', 'b')", "\"n must be 'A' or 'B'\"")],
        [refusal("n is None", "'bad n'"), "row = n[0]", refusal("row is None", "'bad n'")],
        ["if is_fast(n):\n        return 0", refusal("n != 'a'", "\"n must be 'a' or 'c'\"")],
        [
            "if m:\n        print(m)",
            "elif n != 'a':\n        raise ValueError(\"n must be 'a' or 'c'\")",
        ],
        [refusal(f"{name} is None", "'no support for such n'") for name in "nm"],
        ["bad = sum(m)", refusal("bad > 0", "'Weights must be positive'")],
        ["index = n - 1", refusal("index < 0", "'n must be at least 1'")],
        [refusal("m is None", "'n must be 0 if there is no m'")],
        [refusal("m < 0", "'n must be given'")],
        ["m = m or n", refusal("m < 0", "'n must not be negative'")],
    ],
)
def test_a_message_that_is_true_enough(lines):
    assert not findings(function(*lines))


@pytest.mark.parametrize(
    "check",
    [refusal("n < 0", "'n must be positive'"), refusal("n > m", "'n must be less than m'")],
)
def test_everyday_looseness_is_only_a_hint(check):
    (finding,) = findings(function(check))
    assert finding.severity is Severity.HINT


def test_a_message_that_blames_another_parameter():
    first, second = (refusal(f"{name} < 1", "f'n must be at least 1, got {n}'") for name in "nm")
    (alone,), (copied,) = findings(function(second)), findings(function(first, second))
    assert alone.message == copied.message == "the message names n, and the check tests m"
    assert (alone.correction, copied.correction) == (None, "f'm must be at least 1, got {m}'")


def test_a_copied_message_need_state_no_rule():
    lines = (refusal(f"m.{name} is None", "'width was not set'") for name in ("width", "height"))
    (finding,) = findings(function(*lines))
    assert finding.correction == "'height was not set'"


def test_positive_is_said_of_a_count_whatever_its_annotation():
    assert not findings(function(refusal("n < 1", "'n must be positive'"), parameters="n: float"))


def test_a_message_may_serve_two_checks():
    assert not findings(function(*(refusal(f"{name} < 1", "'n or m is low'") for name in "nm")))


def test_a_secret_is_not_repeated():
    check = refusal("token not in ('red', 'blue')", "\"token must be 'red', 'blue' or 'green'\"")
    (finding,) = findings(function(check, parameters="token"))
    assert "green" not in finding.message


@pytest.mark.parametrize(
    ("test", "message", "new_test", "new_message"),
    [
        ("n < 3", "n must be greater than 3", "n <= 3", "n must be at least 3"),
        ("m.size > 50", "size must be at most 5", "m.size > 5", "size must be at most 50"),
        ("n <= 0 or n > 9", "n must be >= 0", "n < 0 or n > 9", "n must be > 0"),
        (
            "n not in ('a', 'b')",
            "n must be 'a', 'b' or 'c'",
            "n not in ('a', 'b', 'c')",
            "n must be 'a' or 'b'",
        ),
    ],
)
def test_either_side_can_be_fixed(test, message, new_test, new_message):
    source = function(refusal(test, f'"{message}"'))
    module = Module(source)
    fixes = fixes_for(Workspace(), module, module.find("f"))
    assert [apply_edits(source, fix.edits) for fix in fixes] == [
        source.replace(test, new_test),
        source.replace(message, new_message),
    ]
