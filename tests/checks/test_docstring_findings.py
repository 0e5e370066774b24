"""`contract-conflict`, `unenforced-condition` and `undocumented-condition`."""

import pytest

import slice_engine
from slice_engine.base.settings import Code
from slice_engine.checks.finding import Severity
from tests.decision.support import findings, messages, source_with
from tests.support import spec_of

TYPING = """
    from typing import Annotated, Literal
    from annotated_types import Gt
    Mode = Literal["r", "w"]
"""
SIZE = "Shrink it.\n\nArgs:\n    size: {}"


@pytest.mark.parametrize(
    ("docstring", "parameters", "words"),
    [
        ("n must be less than 5.", "n: Annotated[int, Gt(10)]", "the annotation refuses it"),
        ("n must be non-negative.", "n: Annotated[int, Gt(0)]", "allows 0"),
        ('n must be "r", "w" or "x".', "n: Literal['r', 'w']", 'allows "x"'),
        ('n must be "r", "w" or "x".', "n: Mode", 'allows "x"'),
        ("n must be a string.", "n: int", "annotation"),
        ("n must be positive.", "n=-3", "default"),
        ("n must be at least 10. n must be less than 5.", "n", "n must be"),
        (SIZE.format("Must be positive."), "n", "size, which is not a parameter of f"),
    ],
)
def test_a_conflict(docstring, parameters, words):
    found = messages(source_with("return n", docstring, parameters, TYPING), Code.CONFLICT)
    assert found
    assert words in found[0]


@pytest.mark.parametrize(
    ("docstring", "parameters"),
    [
        ("n must be less than 50.", "n: Annotated[int, Gt(10)]"),
        ("n must be an integer.", "n: float"),
        (SIZE.format("The new size."), "n"),
        (SIZE.format("Must be positive."), "n, **options"),
    ],
)
def test_no_conflict(docstring, parameters):
    assert not findings(source_with("return n", docstring, parameters, TYPING), Code.CONFLICT)


def test_an_unenforced_condition_is_a_hint_where_it_is_only_described():
    described = "Do it.\n\nParameters\n----------\nn : int > 0\n    The size."
    for docstring, severity in (
        ("n must be positive.", Severity.INFORMATION),
        (described, Severity.HINT),
    ):
        found = findings(source_with("return n", docstring), Code.UNENFORCED)
        assert {finding.severity for finding in found} == {severity}


def test_a_dead_guard_is_not_also_unenforced():
    found = findings(source_with("if n <= 0:\n    ValueError(n)\nreturn n"))
    assert [finding.code for finding in found] == [Code.DEAD_GUARD]


def test_an_undocumented_check_is_a_hint_on_its_line():
    (finding,) = findings(source_with("assert n > 0\nassert n <= 9"))
    assert (finding.code, finding.severity) == (Code.UNDOCUMENTED, Severity.HINT)
    assert finding.location.text == "n <= 9"
    assert finding.message == "n must be at most 9, but the docstring does not say so"


@pytest.mark.parametrize(
    "source",
    [
        "def f(n):\n    assert n > 0",
        'def _f(n):\n    """Do it."""\n    assert n > 0',
        source_with("assert isinstance(n, int)", "Do it.", "n: int"),
        source_with("assert n in ('r', 'w')", "Reads with r, and writes with w."),
    ],
)
def test_a_check_that_needs_no_documenting(source):
    assert not findings(source)


@pytest.mark.parametrize(("name", "count"), [("test_sums.py", 0), ("testing.py", 1)])
def test_the_assertions_of_a_test_file_need_no_documenting(tmp_path, name, count):
    found = slice_engine.check(source_with("assert n <= 9", "Do it."), path=tmp_path / name)
    assert [finding.code for finding in found] == ["undocumented-condition"] * count


@pytest.mark.parametrize(
    ("docstring", "parameters", "code"),
    [
        ("n must be positive.", "n=-3", Code.CONFLICT),
        ("Parameters\n----------\nn : int > 0\n    The size.", "n=-3", Code.UNREAD),
    ],
)
def test_a_broken_rule_is_a_conflict_only_where_it_is_demanded(docstring, parameters, code):
    (finding,) = findings(source_with("return n", docstring, parameters))
    assert finding.code is code


def test_an_annotation_may_spell_a_choice_otherwise_than_a_check_that_ignores_case():
    body, docstring = "assert n.lower() in ('r', 'w')", 'n must be one of "R" or "w".'
    assert not findings(source_with(body, docstring, "n: Literal['R', 'w']", TYPING), Code.CONFLICT)


@pytest.mark.parametrize(
    ("docstring", "parameters"),
    [
        ("width/height must be positive.", "width, height"),
        ("Raises:\n    TypeError: If `keep` / `save` is not a bool.", "keep, save"),
        ("When safe is True, safe must be False.", "safe"),
        (
            "Args:\n    lags: The lags.\n\n        - `int`: from 1 to lags.\n"
            "        - `list`: only those in lags, all elements must be int.",
            "lags",
        ),
    ],
)
def test_a_likely_misreading_gives_no_rule_and_no_warning(docstring, parameters):
    spec = spec_of(docstring, parameters)
    assert spec.not_read and not spec.conflicts
    assert not [rule for rule in spec.conditions if rule.is_type_check or "/" in docstring]


@pytest.mark.parametrize(
    "docstring",
    [
        "Inputs:\n    size: Must be positive.",
        "Args:\n    n: A count.\n\nInputs:\n    size: Must be positive.",
        "Variables\n---------\nsize : int\n    Must be positive.",
        "Args:\nn: A count.\nCall arguments:\nsize: Must be positive.",
        "Parameters\n----------\nn : int\n\nCall arguments:\n  size: Must be positive.",
        "Parameters\n----------\nn : int\n\nOffset:\n    Must be positive.",
        "Returns:\n    A function.\n\n    Args:\n        size: Must be positive.",
    ],
)
def test_a_list_of_other_things_is_no_conflict_with_the_signature(docstring):
    assert not findings(source_with("return n", f"Do it.\n\n{docstring}", "n"), Code.CONFLICT)
