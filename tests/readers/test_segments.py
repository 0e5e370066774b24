"""Stage 1: segments, labels, examples and the functional view."""

import pytest

from slice_engine.base.wording import one_line
from slice_engine.readers.docstring.segments import EXAMPLE_MARKERS, FUNCTIONAL_MARKERS
from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.module import Module
from tests.support import spec_of


@pytest.mark.parametrize(
    "segments",
    [
        ["Add one;", "n must be even."],
        ["A sentence that\nwraps over lines.", "Another."],
        ["Use a unit, e.g. metres, i.e. no feet.", "Round to 0.5."],
        ['Say "stop. Go; wait" twice.', "Done."],
        ["It's n's turn.", "Don't wait."],
        ["Take (a; b. c) as one.", "The range is (0, 1].", "Next."],
        ["Compute n! * (n-1)! * ... * 1! exactly."],
        ["n must be at most\n10.", "Then stop."],
    ],
)
def test_prose_splits_only_at_real_boundaries(segments):
    found = spec_of(" ".join(segments)).segments
    assert [one_line(segment.text) for segment in found] == [one_line(text) for text in segments]


def test_bullets_sections_and_doctests_are_segments_of_their_own():
    docstring = "Do it:\n- first. One\n  wrapped\n2. second\n\nArgs:\n    n: A count.\n\n>>> f(1); f(2)\n'a. B'"
    assert [one_line(segment.text) for segment in spec_of(docstring).segments] == [
        "Do it:", "- first.", "One wrapped", "2. second", "Args:", "n:", "A count.",
        ">>> f(1); f(2) 'a. B'",
    ]  # fmt: skip


@pytest.mark.parametrize("marker", FUNCTIONAL_MARKERS)
def test_a_functional_marker_keeps_its_segment(marker):
    [segment] = spec_of(f"The {marker.upper()} here.").segments
    assert segment.functional_labels == (marker,)


def test_each_example_marker_labels_its_line():
    lines = [">>> f(1)", "assert f(1)", "def g():", "from a import b", "import a", "# why", "- x"]
    segments = spec_of("\n\n".join(lines)).segments
    assert [segment.example_labels for segment in segments] == [(name,) for name in EXAMPLE_MARKERS]


@pytest.mark.parametrize(
    ("docstring", "view"),
    [
        ("Halve n; n must be even.", "Halve n."),
        ("n must be even. Halve it.", "Halve it."),
        ("Halve n.\n\nn must be\neven.\n\n>>> f(2)\n1", "Halve n.\n\n>>> f(2)\n1"),
        ("Halve n, where n must be even.", "Halve n, where n must be even."),
        ("Halve n. n must be a prime.", "Halve n. n must be a prime."),
        ("Halve n.\n\n- n must be even", "Halve n.\n\n- n must be even"),
    ],
)
def test_the_view_loses_only_what_is_contract_and_nothing_else(docstring, view):
    assert spec_of(docstring).view == view


@pytest.mark.parametrize(
    ("literal", "words"),
    [
        ('"""Tab\\there \\N{BULLET} 😀. n must\\x20be even."""', "n must\\x20be even"),
        ("(\"Halve. n must \"  # why\n    'be even.')", "n must \"  # why\n    'be even"),
        ('"""Halve.\r\n    n must\r\n    be even."""', "n must\r\n    be even"),
        ('"""Halve. n must \\\n    be even."""', "n must \\\n    be even"),
    ],
)
def test_spans_lead_back_to_the_source_through_escapes(literal, words):
    module = Module(f"def f(n):\n    {literal}\n")
    [function] = module.functions
    [condition] = specify(function).conditions
    assert function.locate(condition.span).of(module.text) == words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *(
            (f"f(1) {sign} [2, 3]", "[2, 3]")
            for sign in ("=", "==", "=>", "==>", "->", "➞", "returns")
        ),
        ("So f(1) should return -2.5.", "-2.5"),
        ("* ``f(1)`` returns ``'a)'``, always", "'a)'"),
        ("f(1) => true", "True"),
        ("Input: n = 1\nOutput: (1, 2)", "(1, 2)"),
        ("f(1) raises ValueError", "ValueError"),
    ],
)
def test_an_example_in_prose_is_found(text, expected):
    [example] = spec_of(text).examples
    assert (example.snippet.expected, example.calls) == (expected, ({"n": 1},))


@pytest.mark.parametrize(
    "text", ["f(n) = 1", "f(2) = 1 + f(1)", "f(0) = 1 if it is empty", "g(1) = 2", ">>> x = 1"]
)
def test_a_formula_is_no_example(text):
    assert spec_of(text).examples == ()


@pytest.mark.parametrize(
    ("raises", "left"),
    [
        ("Raises:\n    ValueError: If n is negative.", ""),
        (":raises ValueError: If n is negative.", ""),
        (
            "Raises:\n    ValueError: If n is negative.\n    KeyError: If it is lost.",
            "\n\nRaises:\n    KeyError: If it is lost.",
        ),
    ],
)
def test_the_view_keeps_no_empty_raises_entry(raises, left):
    assert spec_of(f"Do it.\n\n{raises}").view == f"Do it.{left}"
