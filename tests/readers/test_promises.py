"""What a docstring says of the result."""

import pytest

from slice_engine.readers.promises.reading import promise_words, read_promises
from slice_engine.syntax.module import Module
from tests.support import function_with


def promises(docstring):
    [function] = Module(function_with(docstring, "xs: list[int], n: int, m: int")).functions
    return read_promises(function)


def words(docstring):
    found = map(promise_words, promises(docstring).conditions)
    return "; ".join(found).replace("the result", "it").replace(" must", "")


@pytest.mark.parametrize(
    ("docstring", "expected"),
    [
        ("Returns:\n    A value between n and m.", "it be between n and m"),
        ("Returns:\n    int: The count of hits, at most n.", "it be at most n"),
        ("Returns\n-------\nshare : float\n    A share from 0 to 1.", "it be between 0 and 1"),
        ("Do it.\n\n:returns: A non-negative integer.\n:rtype: int", "it be non-negative"),
        ("Return a sorted copy of xs.", "it be sorted in ascending order"),
        ("Measure it. The result is never negative.", "it not be negative"),
        ("Return a list of positive numbers.", "each item of it be positive"),
        ("Return a list of numbers between 0 and 1.", "each item of it be between 0 and 1"),
        ("Returns:\n    At most n items.", "the length of it be at most n"),
        ("Returns:\n    A list with no duplicates.", "it be free of duplicates"),
        ("Return a list with no duplicates.", "it be free of duplicates"),
        ("Return a list of unique ids.", "it be free of duplicates"),
        ("Return a list of n primes.", "the length of it be equal to n"),
        ("Return a list whose length is n.", "the length of it be equal to n"),
        ("Return a list whose items are odd.", "each item of it be odd"),
        ("Return a new list of shares, each at least 1.", "each item of it be at least 1"),
        ("Return the shares, each at least 1.", "each item of it be at least 1"),
        ("Return the sorted list.", "it be sorted in ascending order"),
        ("Return a list in descending order.", "it be sorted in descending order"),
        ("Return an index that is always less than n.", "it be less than n"),
        ("Returns:\n    -1, 0 or 1.", "it be -1, 0 or 1"),
        ("Measure it. The result never exceeds n.", "it not be greater than n"),
        (
            "Returns:\n    A list of length n that sums to m.",
            "the length of it be equal to n; the sum of it be equal to m",
        ),
        (
            "Scale. The result has the same length as xs.",
            "the length of it be equal to the length of xs",
        ),
    ],
)
def test_a_promise_is_read(docstring, expected):
    assert words(docstring) == expected


@pytest.mark.parametrize(
    "docstring",
    [
        "Return the distance between n and m.",
        "Return the number of primes between 2 and n.",
        "Return the factorial of n, a positive integer.",
        "Return the negative value of n.",
        "Return the mean of a non-empty list.",
        "Return a unique string.",
        "Return the three parts, each with the shape of xs.",
        "Return a list sorted by size.",
        "Order by size.\n\nReturns:\n    A sorted list.",
        "Returns:\n    A positive number if n is greater than m.",
        "Returns:\n    A list of n items. It is shorter when xs runs out.",
        "If xs is short, all of it is taken.\n\nReturns:\n    A list of n items.",
        "Returns:\n    A graph. Its nodes are 'a', 'b', and 'c'.",
        "Returns\n-------\nlow : int\n    A positive number.\nhigh : int\n    Another.",
        "Yields:\n    A positive number.",
        "Args:\n    n: A positive number.",
    ],
)
def test_words_about_something_else_promise_nothing(docstring):
    assert words(docstring) == ""


def test_a_result_that_is_named_for_one_case_is_special():
    assert promises("Return a value between 0 and n, or None if xs is empty.").special == (None,)
    assert promises("Return a positive number. Returns -1 if n is 0.").special == (-1,)


@pytest.mark.parametrize(
    ("docstring", "expected"),
    [
        ("Cut.\n\nArgs:\n    n: Maximum length of the result.", "the length of it be at most n"),
        (
            "Cut.\n\n:param n: The max length of the output (default 9)",
            "the length of it be at most n",
        ),
        ("Shorten a list.\n\nArgs:\n    n: Maximum length.", "the length of it be at most n"),
        ("Find.\n\nArgs:\n    n: Number of hits to return.", "the length of it be at most n"),
        ("Cut into parts.\n\nArgs:\n    n: Number of parts.", "the length of it be equal to n"),
        (
            "Cut into parts.\n\nArgs:\n    n: Size of each part.",
            "the length of each item of it be at most n",
        ),
        ("Wait.\n\nArgs:\n    m: Upper bound for the result.", "it be at most m"),
        ("Split `xs` into `n` roughly equal chunks.", "the length of it be equal to n"),
        ("Split xs into at most n groups.", "the length of it be at most n"),
        ("Split xs into chunks of size n.", "the length of each item of it be at most n"),
        ("Yield successive n-sized chunks from xs.", "the length of each item of it be at most n"),
        ("Truncate the text to n characters.", "the length of it be at most n"),
        ("Return up to n matching rows from xs.", "the length of it be at most n"),
        ("Search. Returns at most `n` results.", "the length of it be at most n"),
        ("Return the n most common words.", "the length of it be at most n"),
        ("Find.\n\nArgs:\n    n: Return at most this many hits.", "the length of it be at most n"),
        ("Find.\n\nArgs:\n    n: How many results to return.", "the length of it be at most n"),
        ("Make a slug.\n\nArgs:\n    n: Maximum slug length.", "the length of it be at most n"),
        ("Make a key.\n\nArgs:\n    n: Length of the key.", "the length of it be equal to n"),
        ("Compute a delay.\n\nArgs:\n    m: Maximum delay in seconds.", "it be at most m"),
        ("Compute the delay. The delay never exceeds m.", "it not be greater than m"),
        ("Cut. The result never exceeds n characters.", "the length of it be at most n"),
        ("Discount it. The price returned is never negative.", "it not be negative"),
        ("Split a bill. The parts sum to m.", "the sum of it be equal to m"),
        (
            "Split m into n shares that add up to m.",
            "the length of it be equal to n; the sum of it be equal to m",
        ),
        (
            "Shuffle. The output has the same length as the input.",
            "the length of it be equal to the length of xs",
        ),
        ("Yield batches of at most n items.", "the length of each item of it be at most n"),
        ("Return a similarity score between 0 and 1.", "it be between 0 and 1"),
        ("Wrap an angle into the range [0, 360).", "it be non-negative and less than 360"),
        ("Return the unique items of xs.", "it be free of duplicates"),
        ("Generate n random points.", "the length of it be equal to n"),
        ("Clamp a value between n and m.", "it be between n and m"),
        ("Remove duplicates from xs.", "it be free of duplicates"),
        ("Scale xs so that they sum to 1.", "the sum of it be 1"),
        (
            "Returns:\n    The fees. The fees always add up to exactly `m`.",
            "the sum of it be equal to m",
        ),
        ("Returns:\n    A list of fees. They sum to m.", "the sum of it be equal to m"),
        ("Returns:\n    The fees. Each fee is at least 1.", "each item of it be at least 1"),
        ("Returns:\n    The fees. The fees are never negative.", "each item of it not be negative"),
        ("Returns:\n    The score. The score is between 0 and 1.", "it be between 0 and 1"),
        (
            "Returns:\n    One flag for each item of xs.",
            "the length of it be equal to the length of xs",
        ),
    ],
)
def test_a_promise_need_not_name_the_result(docstring, expected):
    assert words(docstring) == expected


@pytest.mark.parametrize(
    "docstring",
    [
        "Check.\n\nArgs:\n    n: Maximum length.",
        "Check.\n\nArgs:\n    n: Maximum length of the input.",
        "Shorten a list.\n\nArgs:\n    n: Maximum length before the dots.",
        "Fit.\n\nArgs:\n    n: Number of steps.",
        "Split xs into n sized chunks.",
        "Split xs into two halves.",
        "Return at most n rows from each table.",
        "Returns:\n    The difference between n and m.",
        "Return a signal and its breaks.\n\nArgs:\n    n: Length of the signal.",
        "Return a set of xs nodes.",
        "Truncate the text to n characters and add dots.",
        "Returns:\n    The sum of fees. The taxes add up to m.",
    ],
)
def test_a_number_that_limits_something_else_promises_nothing(docstring):
    assert words(docstring) == ""


def test_the_limit_may_be_named_like_what_it_limits():
    [function] = Module(function_with("Make a token of the given length.", "length")).functions
    [promise] = read_promises(function).conditions
    assert promise_words(promise) == "the length of the result must be equal to length"
