"""Which sentences a model is shown for a new body, and which of its claims are believed."""

import pytest

from slice_engine.base.settings import Settings
from slice_engine.contract.words import to_words
from slice_engine.readers.docstring.model_reader import PROMISES
from slice_engine.readers.docstring.model_reading import possible_conditions, read_after_rules
from slice_engine.readers.promises.reading import read_promises
from slice_engine.runtime.models.protocol import Reply
from slice_engine.syntax.module import Module
from tests.support import function_with, spec_of

MIDDLE = (
    "From a list of readings that must hold at least three values and contain only numbers, "
    "return the middle one."
)


class Listing:
    def __init__(self, claims):
        self.text = "\n".join(claims)

    def complete(self, request):
        return [Reply(self.text)]


def read(docstring, parameters, *claims):
    spec = spec_of(docstring, parameters, "...")
    sentences = possible_conditions(spec)
    assert sentences, "the model would not be asked"
    return read_after_rules(spec, sentences, Listing(claims), lambda: None, Settings())


def believed(reading):
    typed = map(to_words, reading.specification.conditions)
    return [*typed, *(statement.text for statement in reading.statements)]


@pytest.mark.parametrize(
    ("docstring", "parameters", "claim"),
    [
        ("Return the median of a non-empty list.", "xs", "xs must not be empty"),
        ("Average scores, of which there have to be two or more.", "scores", "scores must have at least 2 items"),
        ("Takes a string of exactly eight digits and returns its checksum.", "code", "code must have exactly 8 digits"),
        ("Takes a string of eight digits, and sums them.", "code", "each character of code must be a digit"),
        ("Diff xs. Always pass xs in ascending order.", "xs", "xs must be an ascending sequence (i.e., it rises)"),
        ("Return the nth triangular number, where n is a whole number.", "n", "n must be an integer"),
        ("Return the share of each, provided parts is greater than zero.", "parts", "parts must be positive"),
        ("Convert a positive integer to Roman numerals.", "n", "n must be greater than 0"),
        ("Return the mean of xs, a list of three or more numbers.", "xs", "xs must hold at least three items"),
        ("Given a list that never repeats an item, return its ranks.", "xs", "the items of xs must be unique"),
        ("Find x. Only call this with xs in ascending order.", "xs, x", "xs must be sorted"),
        ("Find x. Callers are responsible for passing a sorted list.", "xs, x", "xs must be sorted"),
        ("Invert it. Works only on square matrices.", "m", "m must be square"),
        ("Halve n. It is an error to hand it an odd number.", "n", "n must not be odd"),
        ("Halve n, refusing with a ValueError anything below 2.", "n", "n must be at least 2"),
        ("Greet the user, whose name can never be blank.", "name", "name must not be empty"),
        ("Write a function that returns the root for a non-negative x.", "x", "x must be at least 0"),
        ("Pay.\n\nArgs:\n    cents: What is owed, as a sum no larger than 500.", "cents", "cents must be at most 500"),
        ("Return a summary of a list that has got to be non-empty.", "xs", "xs must have at least one item"),
        ("Return 1 / n as long as n is not zero.", "n", "n must not be zero"),
        ("Return the best offer, which needs two or more offers.", "offers", "offers must have at least 2 items"),
        ("Count the herd, whose size has got to be at most one thousand.", "n", "n must be at most 1,000"),
        ("Trace m, ensuring that m is square.", "m", "m must be square"),
        ("Pad it, requiring the label to be a string.", "s, n", "s must be a string"),
        ("Find the slant, provided that the radius is a number, like so.", "r, h", "r must be a number"),
        ("Zip them. Either of these has got to be a tuple of sorts.", "tup1, tup2", "tup2 must be a tuple"),
        ("Count up. The start had better, and must, be not exceeding the end.", "a, b", "b must be at least a"),
        ("Name the month, which has got to lie between 1 and 12.", "n", "n must be at most 12"),
        ("Pad with a filler that has got to be one single character.", "c", "the length of c must be equal to 1"),
        ("Scale by a factor that has got to be numeric.", "k", "k must be an integer or a float"),
        ("Root it, where the operand has got to be >= 0 throughout.", "x", "x must not be negative"),
        ("Check if n is lucky, and the thing has got to be an integer.", "n", "n must be an integer"),
        ("Count them where n and m are both integers, like so.", "n, m", "m must be an integer"),
        ("Pop at a place that has got to be a valid index.", "xs, i", "i must be less than the length of xs"),
        ("Halbiert n. n muss gerade sein.", "n", "n muss gerade sein"),
    ],
)  # fmt: skip
def test_a_condition_that_the_rules_miss_is_read(docstring, parameters, claim):
    reading = read(docstring, parameters, claim)
    assert (len(believed(reading)), reading.specification.unread) == (1, ())
    assert reading.specification.view == docstring


@pytest.mark.parametrize(
    "docstring",
    [
        "Return the sum of the positive numbers in a list.",
        "Return a sorted list of at most three names, which must be unique.",
        "Sort a list in ascending order.",
        "Round a number to 2 places.",
        "Count the words in a text that have at least three letters.",
        "Given a list, keep the even ones.",
        "Takes a list and removes anything that is not unique.",
        "Return the chunks with at least three items.",
        "Say whether a number is prime.",
        "Return the mean. For an empty list, return 0. Negative numbers are skipped.",
        "Return -1 for a non-positive number.",
        "Sum xs. If xs has fewer than 2 items, it is padded.",
        "Sum xs. The result must be positive. The function should round it.",
        "Sum xs. xs need not be sorted. Ideally, xs should be short.",
        "Validate a password. It has got to be long, like 8 letters.",
        "Price the delivery. To qualify for a discount the total must reach 50.",
        "Sum.\n\nArgs:\n    xs: The values. Defaults to 3 zeros.\n\nReturns:\n    A number that must be even.",
        "Return None instead of raising an error if xs is empty.",
        "Sum xs. xs must not be empty.",
        "Sum xs. The list must not be empty, and its items must be integers or floats.",
        "Merge xs, ensuring that the result is a list.",
    ],
)
def test_a_docstring_that_leaves_no_condition_to_read_costs_no_request(docstring):
    assert possible_conditions(spec_of(docstring, "xs", "...")) == ()


@pytest.mark.parametrize(
    "invention",
    [
        "readings must be sorted",
        "readings must hold at least five values",
        "readings must hold at most three values",
        "each item of readings must be positive",
        "each item of readings must be an integer",
        "readings must have an odd number of values",
        "readings must be a tuple",
        "readings must be in Celsius",
        "readings must have a middle one",
    ],
)
def test_a_mixed_sentence_gives_its_conditions_and_no_others(invention):
    stated = ["readings must have at least 3 items", "each item of readings must be a number"]
    reading = read(MIDDLE, "readings", *stated, invention)
    assert (len(believed(reading)), reading.invented) == (2, (invention,))
    assert (reading.specification.view, reading.specification.unread) == (MIDDLE, ())


def test_a_claim_in_the_sentences_own_words_is_believed():
    claims = "readings must hold at least three values", "readings must contain only numbers"
    reading = read(MIDDLE, "readings", *claims)
    assert (len(believed(reading)), reading.specification.unread) == (2, ())


def test_the_stated_half_of_a_claim_is_kept_without_the_invented_half():
    reading = read("Return the root of a positive amount.", "x", "x must be a positive integer")
    assert (believed(reading), reading.invented) == (
        ["x must be positive"],
        ("x must be an integer",),
    )


@pytest.mark.parametrize(
    ("docstring", "claim"),
    [
        ("Sum the even items of a non-empty list.", "each item of n must be even"),
        ("Double n. n must be even, as numbers go.", "n must be positive"),
        ("Double n, taking care that it cannot be negative.", "n must be positive"),
        ("Double n. When the moon is full, n has got to be even.", "n must be even"),
        ("Double n, whose value has got to be even or a square.", "n must be even"),
        ("Join n, which has got to be a list, a tuple, or a set.", "n must be a list"),
        ("Join n, which has got to be a list of lists or tuples.", "each item of n must be a list"),
        ("Name the month, which has got to lie between 1 and 12.", "n must be less than 12"),
        ("Dim to a level between 0 and 9. Anything else is clamped.", "n must be between 0 and 9"),
        ("Scale a positive level. Other values are ignored.", "n must be a positive level"),
    ],
)
def test_a_claim_that_would_refuse_documented_input_is_not_believed(docstring, claim):
    spec = spec_of(docstring, "n", "...")
    sentences = possible_conditions(spec)
    reading = read_after_rules(spec, sentences, Listing([claim]), lambda: None, Settings())
    assert believed(reading) == []


@pytest.mark.parametrize(
    "claims", [["NONE"], [], ["readings must have at least 3 items"], ["readings must be sorted"]]
)
def test_a_demand_that_the_model_passes_over_stays_unread(claims):
    assert read(MIDDLE, "readings", *claims).specification.unread == ((0, len(MIDDLE)),)


def test_only_a_plain_answer_clears_a_description():
    docstring = "Return the median of a non-empty list."
    assert not read(docstring, "xs", "NONE").specification.unread
    assert read(docstring, "xs").specification.unread


def test_a_demand_takes_the_type_of_its_noun_for_granted():
    assert believed(read(MIDDLE, "readings", "readings must be a list")) == [
        "readings must be a list"
    ]


def test_a_sentence_that_the_rules_read_only_in_part_goes_to_the_model():
    docstring = "xs must be a list of tuples, where each tuple holds two things: a key and a value."
    reading = read(docstring, "xs", "each item of xs must have exactly 2 items")
    assert "the length of each item of xs must be 2" in believed(reading)


def test_a_validator_refuses_only_a_wrong_type():
    docstring = "Validate an address; the input must be a non-empty string."
    reading = read(docstring, "text", "text must be a string", "text must not be empty")
    assert believed(reading) == ["text must be a string"]
    assert [to_words(entry.condition) for entry in reading.specification.cancelled] == [
        "text must not be empty"
    ]


def test_a_demand_for_a_valid_value_makes_no_validator():
    docstring = "Write a function that doubles n, where n must be a valid positive integer."
    assert "n must be positive" in believed(read(docstring, "n", "n must be positive"))


def test_the_rules_can_read_the_promises_that_the_model_is_shown():
    lines = "\n".join(PROMISES.demonstrations.values()).split("\n")
    for claim in (line.removeprefix("- ") for line in lines if line != "NONE"):
        function = Module(function_with(f"{claim}.", "scores, k")).functions[0]
        assert read_promises(function).conditions, claim


def test_a_valid_range_within_a_demand_makes_no_validator():
    docstring = "Write a function that pops one, ensuring that i is an integer in the valid range."
    assert believed(read(docstring, "xs, i", "i must be an integer")) == ["i must be an integer"]


def test_a_demand_that_the_model_skips_among_others_is_taken_in_the_docstrings_words():
    docstring = "The input must be a list of strings, and each string must rhyme with the word."
    reading = read(docstring, "xs, word", "xs must be a list", "each item of xs must be a string")
    assert [statement.text for statement in reading.statements] == [
        "each string must rhyme with the word"
    ]
