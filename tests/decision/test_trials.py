"""What a value that breaks a documented condition meets, when it is run through the source."""

import pytest

from slice_engine.base.settings import Code
from slice_engine.checks.finding import Severity
from tests.decision.support import findings, outcome, source_with

ABOVE = """
    import contextlib, math

    def prepare(value):
        if value <= 0:
            raise ValueError(value)

    async def later(value):
        prepare(value)
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("prepare(n)", "enforced"),
        ("if math.copysign(1, n) < 0 or not n:\n    raise ValueError", "unknown"),
        ("if len(range(math.ceil(n))) == 0:\n    raise ValueError", "enforced"),
        ("try:\n    prepare(n)\nexcept KeyError:\n    pass", "enforced"),
    ],
)
def test_a_check_counts_for_what_it_stops(body, expected):
    assert outcome(source_with(body, above=ABOVE)) == expected


@pytest.mark.parametrize(
    "body",
    [
        "later(n)",
        "try:\n    prepare(n)\nexcept ValueError:\n    pass",
        "with contextlib.suppress(ValueError):\n    prepare(n)",
        "try:\n    prepare(n)\nfinally:\n    return 1",
        "check = lambda: prepare(n)",
    ],
)
def test_an_error_that_never_gets_to_the_caller_enforces_nothing(body):
    assert outcome(source_with(body, above=ABOVE)) != "enforced"


def severities(source):
    return [finding.severity for finding in findings(source, Code.UNENFORCED)]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return 2 * n", [Severity.INFORMATION]),
        ("SIZES.append(n)", [Severity.HINT]),
        ("return unread.make(n)", []),
        ("return unread.send({'jobs': [{'copy': {'size': n}}]})", []),
        (
            "words = ['SET']\nif n is not None:\n    words.append(n)\nreturn unread.send(*words)",
            [Severity.HINT],
        ),
        ("form = {}\nif SIZES:\n    form['n'] = n\nreturn unread.send(form)", [Severity.HINT]),
    ],
)
def test_only_a_value_that_is_seen_to_get_through_is_above_a_hint(body, expected):
    assert severities(source_with(body, above="import unread\nSIZES = []")) == expected


@pytest.mark.parametrize(("given", "expected"), [("n", Severity.INFORMATION), ("4", Severity.HINT)])
def test_a_private_function_needs_a_way_in_from_outside(given, expected):
    source = f'''
        def _half(n):
            """n must be positive."""
            return n / 2
        def f(n):
            return _half({given})
    '''
    assert severities(source) == [expected]


@pytest.mark.parametrize(
    "body",
    [
        "box = [n]\nwhole = box @ n\nbox.append(whole)\nassert whole > 0",
        "m = n\n" + "m = m + 1\n" * 1500 + "assert m > 0",
    ],
    ids=["a value that holds itself", "a long calculation"],
)
def test_a_tangled_value_costs_only_its_own_function(body):
    source = source_with(body) + 'def g(k):\n    """k must be even."""\n    return k\n'
    assert any(" g " in finding.message for finding in findings(source, Code.UNENFORCED))


@pytest.mark.parametrize("annotation", ["", ": Literal['r', 'w']"])
@pytest.mark.parametrize(
    "body",
    [
        "if not items:\n    return\nprint(items)\nassert (mode or DEFAULT) in ('r', 'w')",
        "for item in items:\n    print(item)\n    if mode not in ('r', 'w'):\n        raise ValueError",
    ],
)
def test_a_value_that_a_later_check_may_stop_is_not_above_a_hint(body, annotation):
    above = "from typing import Literal\nfrom absent import DEFAULT"
    source = source_with(body, 'mode must be "r" or "w".', f"items, mode{annotation}", above)
    assert Severity.INFORMATION not in severities(source)
