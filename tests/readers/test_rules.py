"""What the rule reader makes of each wording."""

import pytest

from slice_engine.contract.words import to_words
from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.module import Module
from tests.readers.wordings import LEFT_OVER, NO_CONDITION, PARTLY_READ, READINGS, UNREAD
from tests.support import code, spec_of


@pytest.mark.parametrize(("parameters", "docstring", "expected"), READINGS)
def test_a_stated_condition_is_read(parameters, docstring, expected):
    spec = spec_of(docstring, parameters)
    assert "; ".join(map(to_words, spec.conditions)) == expected
    assert spec.unread == ()


@pytest.mark.parametrize(("parameters", "docstring", "expected", "unread"), PARTLY_READ)
def test_a_clause_stands_whatever_the_next_one_means(parameters, docstring, expected, unread):
    spec = spec_of(docstring, parameters)
    assert "; ".join(map(to_words, spec.conditions)) == expected
    assert unread is None or [span.of(spec.text) for span in spec.unread] == [unread]
    assert spec.contract_only == ()


@pytest.mark.parametrize(
    ("words", "clauses"),
    [
        ("The load. Works up to about 40 or so.", ["Works up to about 40 or so."]),
        ("Heavier by less than the tare.", ["Heavier by less than the tare."]),
        ("On Linux 'a' or 'b' only.", ["On Linux 'a' or 'b' only."]),
        ("The load. Defaults to 40.", []),
        ("The load, e.g. 40.", []),
        ("Must be positive. Pass -1 for no limit.", []),
        ("The utf-8 text of version v2.", []),
    ],
)
def test_a_limit_that_gave_no_condition_is_listed_and_gets_no_hint(words, clauses):
    spec = spec_of(f"Args:\n    n: {words}")
    assert [span.of(spec.text) for span in spec.not_read] == clauses
    assert spec.unread == ()


def test_a_description_that_its_default_breaks_is_unread_and_no_conflict():
    spec = spec_of("Args:\n    n: The level (1-9).", "n=0")
    assert (spec.conditions, spec.conflicts) == ((), ())
    assert [*map(spec.why_unread, spec.unread)] == [
        'this seems to say "n must be between 1 and 9", but the default of n breaks it'
    ]


@pytest.mark.parametrize("docstring", ["", '"""An order."""'])
def test_the_description_of_a_field_is_its_entry(docstring):
    source = code(f"""
        from pydantic import BaseModel, Field

        class Order(BaseModel):
            {docstring}
            seats: int = Field(1, description="How many.\\nMust be " "at most 9.")
            row: int = Field(description="1-based row number.")
    """)
    [constructor] = Module(source).functions
    conditions = specify(constructor).conditions
    assert [*map(to_words, conditions)] == ["seats must be at most 9", "row must be at least 1"]
    places = [constructor.locate(condition.span).of(source) for condition in conditions]
    assert places == ['Must be " "at most 9', "1-based row number"]


@pytest.mark.parametrize(("parameters", "docstring"), NO_CONDITION)
def test_what_only_looks_like_a_condition_gives_none(parameters, docstring):
    assert [to_words(rule) for rule in spec_of(docstring, parameters).conditions] == []


@pytest.mark.parametrize(("parameters", "docstring"), UNREAD)
def test_a_half_understood_sentence_is_reported_and_not_guarded(parameters, docstring):
    spec = spec_of(docstring, parameters)
    assert [to_words(rule) for rule in spec.conditions] == []
    assert len(spec.unread) == 1


@pytest.mark.parametrize(("parameters", "docstring", "words"), LEFT_OVER)
def test_an_unread_sentence_names_its_left_over_words(parameters, docstring, words):
    spec = spec_of(docstring, parameters)
    assert " / ".join(span.of(spec.text) for span in spec.left_over) == words


@pytest.mark.parametrize("verb", ["can only be passed", "should only be set"])
def test_only_if_is_not_read_backwards(verb):
    spec = spec_of(f"rows {verb} if lines is True.", "rows=None, lines=False")
    assert [to_words(rule) for rule in spec.conditions] == ["lines must be True when rows is given"]


@pytest.mark.parametrize(
    "docstring",
    [
        "The result must be a prime.",
        "The connection must be open.",
        "Args:\n    n: How to compare.\n\n        - 'same': all values must be alike.",
        "Raises:\n    OSError: If n is not on the disk.",
    ],
)
def test_a_sentence_that_is_no_demand_on_an_argument_gets_no_hint(docstring):
    assert spec_of(docstring).unread == ()


def test_a_name_and_a_string_that_are_spelled_alike_are_told_apart():
    spec_of("Args:\n    by: Must be one of `zigzag`, `row`.", "by, zigzag")
    spec = spec_of("Args:\n    by: Must be one of `'zigzag'`, `'row'`.", "by, zigzag")
    assert [*map(to_words, spec.conditions)] == ['by must be "zigzag" or "row"']


def test_a_condition_points_at_its_own_words():
    spec = spec_of("Add them, where a must be even and\nb must be odd.", "a, b")
    assert [rule.span.of(spec.text) for rule in spec.conditions] == [
        "a must be even",
        "b must be odd",
    ]


def test_the_value_in_a_prose_example_is_no_special_value():
    [condition] = spec_of("n must be at most 9.\n\nf(3) = 150").conditions
    assert condition.unless == ()


@pytest.mark.parametrize(
    ("parameters", "docstring"),
    [("n=0", "n must be positive and even."), ("n", "n must be positive and even.\n\n>>> f(0)\n1")],
)
def test_a_default_or_example_that_breaks_a_condition_is_a_conflict(parameters, docstring):
    spec = spec_of(docstring, parameters)
    assert [to_words(rule) for rule in spec.conditions] == ["n must be even"]
    assert [to_words(conflict.condition) for conflict in spec.conflicts] == ["n must be positive"]


def test_a_traceback_states_a_condition_only_if_its_input_breaks_it():
    doctest = ">>> f({})\nTraceback (most recent call last):\nValueError: n must be positive"
    [condition] = spec_of(doctest.format(0)).conditions
    assert (condition.exception, condition.message) == ("ValueError", "n must be positive")
    assert spec_of(doctest.format(5)).conditions == ()


def test_the_exception_for_a_bad_value_is_not_that_for_a_missing_one():
    spec = spec_of(
        'kind must be "a" or "b". kind and size are mutually exclusive.\n\n'
        "Raises:\n    KeyError: If kind is invalid.",
        "kind=None, size=None",
    )
    assert [rule.exception for rule in spec.conditions] == ["KeyError", None]


@pytest.mark.parametrize(
    ("sections", "expected"),
    [
        ("Inputs:\n    n: Must be even.", ["n must be even"]),
        ("Args:\n    n: A count.\n\nInputs:\n    n: Must be even.", []),
        ("Returns:\n    A function.\n\n    Args:\n        n: Must be even.", []),
    ],
)
def test_the_arguments_of_another_call_are_not_the_constructors(sections, expected):
    source = f'class Layer:\n    """A layer.\n\n{sections}\n"""\n    def __init__(self, n): ...\n'
    [constructor] = Module(source).functions
    assert [*map(to_words, specify(constructor).conditions)] == expected
