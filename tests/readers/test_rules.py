"""Each row is a signature, a docstring and what it must be read as."""

import pytest

from slice_engine.contract.words import to_words
from tests.support import spec_of

XS = "xs: list[int]"
TWO = "xs: list, ys: list"

READINGS = [
    # Signs, bounds and intervals
    ("n", "n must be positive.", "n must be positive"),
    ("n", "`n` should not be negative.", "n must not be negative"),
    ("n", "n can't be zero.", "n must not be 0"),
    ("n", "n has to be at least 1,000.", "n must be at least 1000"),
    ("n", "n must be no greater than 2.5.", "n must be at most 2.5"),
    ("n", "n must be less than or equal to one hundred.", "n must be at most 100"),
    ("n", "n must not exceed 2**31 - 1.", "n must not be greater than 2 ** 31 - 1"),
    ("n", "n must be between -5 and 5.", "n must be between -5 and 5"),
    ("n", "n must lie strictly between 0 and 1.", "n must be positive and less than 1"),
    ("n", "n must be between 0 and 1 (exclusive).", "n must be positive and less than 1"),
    ("n", "n must be between 0 (inclusive) and 9 (exclusive).", "n must be non-negative and less than 9"),
    ("n", "n must be in [0, 1).", "n must be non-negative and less than 1"),
    ("n", "n must be in the interval (0, inf).", "n must be positive"),
    ("n", "n must be from 1 to 12.", "n must be between 1 and 12"),
    ("n", "n must be an integer from 1 through 6.", "n must be an integer; n must be between 1 and 6"),
    ("n", "Requires 1 ≤ n ≤ 10.", "n must be between 1 and 10"),
    ("n", "You may assume that n is even.", "n must be even"),
    ("n", "The caller must ensure that n > 0.", "n must be positive"),
    ("n", "n is expected to be odd.", "n must be odd"),
    ("n", "n must be a positive multiple of 10.", "n must be a multiple of 10; n must be positive"),
    ("n", "n must be divisible by 4.", "n must be a multiple of 4"),
    ("n", "n must be finite and non-zero.", "n must be a finite number; n must be non-zero"),
    ("n", "n must be a non-negative integer, not a bool.", "n must be an integer; n must be non-negative; n must not be a bool"),
    ("n", "Do it; n must be an int or a float.", "n must be a number"),
    ("n", "n must be a string or an integer.", "n must be a string or an integer"),
    ("n", "n must not be a float.", "n must not be an instance of float"),
    ("n", "n must not be None.", "n must be given"),
    ("n", "n must be positive, because we divide by it.", "n must be positive"),
    ("n", "Note that n must be positive.", "n must be positive"),
    ("n", "Given a positive integer n, return its double.", "n must be an integer; n must be positive"),
    ("n", "Given a positive integer n, count. n must be at least 0.", "n must be an integer; n must be non-negative"),
    ("timeout", "timeout must be at most 30 seconds.", "timeout must be at most 30"),
    ("percent", "percent must be between 0 and 100 percent.", "percent must be between 0 and 100"),
    # Relations
    ("low, high", "low must be strictly less than high.", "low must be less than high"),
    ("start, end", "end must not be earlier than start.", "end must not be less than start"),
    ("start, end", "start must come before end.", "start must be less than end"),
    ("a, b", "a and b must be different.", "a must be different from b"),
    ("a, b", "Neither a nor b may be negative.", "a must not be negative; b must not be negative"),
    ("a, b, c", "All three must be numbers.", "a must be a number; b must be a number; c must be a number"),
    ("a, b", "Both arguments must be positive.", "a must be positive; b must be positive"),
    ("a, b", "a + b must not exceed 100.", "a + b must not be greater than 100"),
    ("width, height", "The width and height must be positive.", "width must be positive; height must be positive"),
    ("page_size", "The page size must be even.", "page_size must be even"),
    ("xs: list, k", "k must not exceed the length of xs.", "k must not be greater than the length of xs"),
    ("xs: list, k", "k must be at most len(xs).", "k must be at most the length of xs"),
    ("size, step", "step must divide size evenly.", "size must be a multiple of step"),
    # Lengths and items
    (XS, "The list must not be empty.", "xs must not be empty"),
    (XS, "xs must contain at least two elements.", "the length of xs must be at least 2"),
    (XS, "xs must have exactly three items.", "the length of xs must be 3"),
    (XS, "xs must have an even length.", "the length of xs must be even"),
    (XS, "At least one value is required.", "the length of xs must be at least 1"),
    (TWO, "Both lists must have the same length.", "the length of xs must be equal to the length of ys"),
    (TWO, "xs and ys must be of equal length.", "the length of xs must be equal to the length of ys"),
    (TWO, "xs must be as long as ys.", "the length of xs must be equal to the length of ys"),
    (TWO, "The lengths of xs and ys must match.", "the length of xs must be equal to the length of ys"),
    (XS, "Each element must be positive.", "each item of xs must be positive"),
    (XS, "xs must be positive.", "each item of xs must be positive"),
    (XS, "No element may be negative.", "each item of xs must not be negative"),
    (XS, "xs must not contain negative numbers.", "each item of xs must not be negative"),
    (XS, "xs must not contain None.", "each item of xs must be given"),
    (XS, "xs must be a list of integers.", "xs must be a list; each item of xs must be an integer"),
    (XS, "xs must be sorted in descending order.", "xs must be sorted in descending order"),
    (XS, "xs must be strictly increasing.", "xs must be strictly increasing"),
    (XS, "xs must not contain duplicates.", "xs must be free of duplicates"),
    (XS, "The elements of xs must be unique.", "xs must be free of duplicates"),
    (XS, "Assumes xs is sorted and non-empty.", "xs must be sorted in ascending order; xs must not be empty"),
    (XS, "xs must sum to 1.", "the sum of xs must be 1"),
    (XS, "At least one element must be non-zero.", "some item of xs must be non-zero"),
    ("rows: list", "All rows must have the same length.", "rows must be made of items of one length"),
    ("grid: list", "Every row of grid must be non-empty.", "each row of grid must not be empty"),
    ("points: list", "Each point must have exactly two coordinates.", "the length of each item of points must be 2"),
    ("xs: list", "xs must be a list of lists of integers.", "xs must be a list; each item of xs must be a list; each item of each item of xs must be an integer"),
    (XS, "xs must be a list of numbers with at least two items.", "xs must be a list; each item of xs must be a number; the length of xs must be at least 2"),
    ("d: dict", "All keys must be strings.", "each key of d must be a string"),
    ("d: dict", "d must have an 'id' key.", 'd must contain "id"'),
    ("d: dict", "d must include 'a' and 'b'.", 'd must contain "a"; d must contain "b"'),
    ("d: dict, key", "key must be present in d.", "key must be in d"),
    # Strings, choices and paths
    ("s: str", "s must be exactly 5 characters long.", "the length of s must be 5"),
    ("s: str", "s must be 3 to 20 characters long.", "the length of s must be between 3 and 20"),
    ("s: str", "s cannot be longer than 80 characters.", "the length of s must not be greater than 80"),
    ("s: str", "s must be a single character.", "the length of s must be 1"),
    ("s: str", "s must consist of digits only.", "each character of s must be a digit"),
    ("s: str", "s may contain only letters, digits and underscores.", 'each character of s must be a letter, a digit or "_"'),
    ("s: str", "s must not contain whitespace.", "each character of s must not be white space"),
    ("s: str", "s must start with '#'.", 's must start with "#"'),
    ("s: str", "s must not start or end with a slash.", 's must not start with "/"; s must not end with "/"'),
    ("s: str", "s must be lowercase.", "s must be lower case"),
    ("s: str", "s must not be empty or blank.", "s must not be empty; s must not be blank"),
    ("s: str", "s must match the pattern `^[a-z]+$`.", "s must be matched by ^[a-z]+$"),
    ("mode", "mode must be 'r' or 'w'.", 'mode must be "r" or "w"'),
    ("mode", "mode must be one of: 'a', 'b', 'c'.", 'mode must be "a", "b" or "c"'),
    ("bits", "bits must be 8, 16 or 32.", "bits must be 8, 16 or 32"),
    ("path", "path must exist.", "path must be an existing path"),
    ("path", "path must be an existing directory.", "path must be an existing directory"),
    # Presence and premises
    ("a=None, b=None", "a and b are mutually exclusive.", "a and b must not both be given"),
    ("a=None, b=None", "Pass either a or b, not both.", "a and b must not both be given"),
    ("a=None, b=None", "At least one of a and b must be given.", "at least one of a and b must be given"),
    ("a=None, b=None", "Exactly one of a and b must be provided.", "at least one of a and b must be given; a and b must not both be given"),
    ("mode, n", "If mode is 'fast', n must be even.", 'n must be even when mode is "fast"'),
    ("strict, n", "n must be positive unless strict is False.", "n must be positive when strict is not False"),
    ("n", "n must be positive, or -1 for all.", "n must be positive, unless it is -1"),
    ("n", "n must be a positive number or 'auto'.", 'n must be a number, unless it is "auto"; n must be positive, unless it is "auto"'),
    ("n", "n must be positive. Pass 0 to disable the cache.", "n must be positive, unless it is 0"),
    ("n", "n must be positive. If n is 0, nothing happens.", "n must be positive, unless it is 0"),
    ("n", "n must be positive. Values above 9 are clamped.", "n must be positive"),
    # Documented exceptions
    ("n", "Raises ValueError if n is negative.", "n must not be negative"),
    ("n", "Raises ValueError when n < 1 or n > 9.", "n must not be less than 1; n must not be greater than 9"),
    (XS, "Raises ValueError if any element is zero.", "each item of xs must not be 0"),
    (XS, "Raises ValueError on an empty list.", "xs must not be empty"),
    (TWO, "Raises:\n    ValueError: If the lengths differ.", "the length of xs must be equal to the length of ys"),
    ("n", "Raises\n------\nValueError\n    If `n` is not positive.", "n must be positive"),
    # Entries
    ("n", "Args:\n    n: How many, at least 1.", "n must be at least 1"),
    ("n", "Args:\n    n (int): How many (must be > 0).", "n must be positive"),
    ("n", "Args:\n    n: Positive number of retries.", "n must be positive"),
    ("n", "Args:\n    n: The port, from 1 to 65535.", "n must be between 1 and 65535"),
    ("n", "Args:\n    n: Probability in [0, 1].", "n must be between 0 and 1"),
    ("n", "Args:\n    n: Opacity between 0 and 1.", "n must be between 0 and 1"),
    ("s: str", "Args:\n    s: The name; at most 20 characters.", "the length of s must be at most 20"),
    ("s: str", "Args:\n    s: Exactly three upper-case letters.", "the length of s must be 3; each character of s must be an upper-case letter"),
    (XS, "Args:\n    xs: Readings, sorted in ascending order.", "xs must be sorted in ascending order"),
    (XS, "Args:\n    xs: Ids to fetch. No duplicates allowed.", "xs must be free of duplicates"),
    ("mode", "Parameters\n----------\nmode : {'a', 'b'}\n    How.", 'mode must be "a" or "b"'),
    ("n", ":param n: the count, which must be even", "n must be even"),
    ("n", "Preconditions:\n    - n > 0\n    - n is even", "n must be positive; n must be even"),
    ("s: str", "s must:\n\n- be lower case\n- start with 'x'", 's must be lower case; s must start with "x"'),
    ("n", "Args:\n    n: Group size, minimum 1, maximum 32.", "n must be between 1 and 32"),
    ("s: str", "Args:\n    s: Must consist of exactly six digits.", "the length of s must be 6; each character of s must be a digit"),
    ("x, lr", "The learning rate must be above zero.", "lr must be positive"),
    ("mode, to=None", "Args:\n    to: Required when mode is 'post', ignored otherwise.", 'to must be given when mode is "post"'),
    ("n=None", "Raises ValueError if an n is given and it is negative.", "n must not be negative"),
    (XS, "Callers must supply at least one item.", "the length of xs must be at least 1"),
    (XS, "xs will not have duplicates. xs must be unique.", "xs must be free of duplicates"),
    ("s", "s must be a non-empty string. If s is an empty string, return None.", "s must be a string"),
    (XS, "All elements must be of boolean type.", "each item of xs must be a boolean"),
    ("n", "n must be a whole number of at least 2.", "n must be an integer; n must be at least 2"),
    ("n", "Do not pass a negative n.", "n must not be negative"),
    (XS, "xs must already be sorted.", "xs must be sorted in ascending order"),
    (XS, "There must be no duplicates in xs.", "xs must be free of duplicates"),
    ("p: str", "p must have a '.csv' extension.", 'p must end with ".csv"'),
    ("a=None, b=None", "Only one of a and b may be set.", "a and b must not both be given"),
    ("a=None, b=None", "a and b cannot both be given.", "a and b must not both be given"),
    ("a=None, b=None", "Args:\n    a: First. Requires b.", "b must be given when a is given"),
    ("n", "Parameters\n----------\nn : int, > 0\n    Count.", "n must be positive"),
    # Korean
    ("n", "n은 양의 정수여야 한다.", "n must be an integer; n must be positive"),
    (XS, "리스트는 비어 있으면 안 된다.", "xs must not be empty"),
    ("n", "n은 0 이상 100 이하여야 합니다.", "n must be between 0 and 100"),
    ("n", "n은 0보다 커야 한다.", "n must be positive"),
    ("n", "n은 음수일 수 없다.", "n must not be negative"),
    ("n", "n은 0이 아니어야 한다.", "n must not be 0"),
    ("n", "n은 1과 5 사이의 값이어야 한다.", "n must be between 1 and 5"),
    ("mode", 'mode는 "a", "b" 중 하나여야 한다.', 'mode must be "a" or "b"'),
    (TWO, "xs와 ys의 길이는 같아야 한다.", "the length of xs must be equal to the length of ys"),
    (XS, "xs의 모든 원소는 0 이상이어야 한다.", "each item of xs must be non-negative"),
    ("n", "Args:\n    n: 반복 횟수. 1 이상이어야 합니다.", "n must be at least 1"),
    ("a=None, b=None", "Args:\n    a: Cannot be used with `b`.\n    b: Cannot be used with `a`.", "a and b must not both be given"),
    ("xs: list[int | str]", "xs must be positive.", "each item of xs must be positive"),
    ("xs", "Args:\n    xs (list of weights): Must be positive.", "each item of xs must be positive"),
    ("events", "Args:\n    events: A list of 2-tuples.", "the length of each item of events must be 2"),
    ("events", "Args:\n    events: A list of two-tuples.", "the length of each item of events must be 2"),
    ("n", "Args:\n    n: The size, maximum 9.", "n must be at most 9"),
    ("p", "Args:\n    p: Must be between 0 and 1. The usual one gives a 95% interval.", "p must be between 0 and 1"),
    ("p", "Args:\n    p: Must be in (0, 1). The tail is 1 - p.", "p must be positive and less than 1"),
    # A short name is no abbreviation of "arguments"
    ("a, b", "The arguments must be positive.", "a must be positive; b must be positive"),
    ("p, q", "The parameters must be even.", "p must be even; q must be even"),
    # *args stands for each argument where the words cannot be about a tuple
    ("*names", "names must be of type `str`.", "each item of names must be a string"),
    ("*names", "names must be a non-empty string.", "each item of names must be a string; each item of names must not be empty"),
    ("*hooks", "hooks must be callable.", "each item of hooks must be a callable"),
    ("*modes", "modes must be one of 'r', 'w'.", 'each item of modes must be "r" or "w"'),
    ("*names", "Raises:\n    TypeError: If names is not a string.", "each item of names must be a string"),
    ("n, *rest", "n and rest must be integers.", "n must be an integer; each item of rest must be an integer"),
    ("*maps", "Args:\n    *maps: Two or more mappings.", "the length of maps must be at least 2"),
    ("*names", "names must not be empty.", "names must not be empty"),
]  # fmt: skip

NO_CONDITION = [
    ("indices", ":param indices: indices of the items to merge (at least two)"),
    ("ends", "Args:\n    ends: Start and end. At most one of them may be open."),
    ("turns: list[float]", "Args:\n    turns: The turn of each of the (up to 4) sides."),
    ("arm=0.0", "Args:\n    arm: Minimum length of arm."),
    ("total, num_peaks", "Args:\n    total: Maximum number of peaks."),
    ("factor", "Args:\n    factor: Several papers report factors between 0.6 and 0.72."),
    ("mode", "Args:\n    mode: Must be 'a' or 'b'. May also be any mixture of those."),
    (
        "keys: list, names: list",
        "Args:\n    names: keys and names must have the same length. If they are not, they are truncated.",
    ),
    (
        "fixed=None, most=2",
        "If fixed is given, most should be None. Otherwise, fixed will be ignored.",
    ),
    (
        "start=None",
        "Parameters\n----------\nstart : list\n    In that case, the values\n\n    * level\n    * trend\n\n    also have to be specified.",
    ),
    ("*args", ":param args: mapping or iterable of pairs"),
    ("negative_slope=0.1", "Args:\n    negative_slope: Negative slope, for the left side."),
    ("layer: Layer, kinds: set", "Args:\n    kinds: Set of layer classes that are wrapped."),
    (
        "at, whence",
        "Whence is one of:\n\n    1: from here\n    2: from the end; at must not be positive",
    ),
    ("*names", "Args:\n    *names: A non-empty string."),
    ("path=None, *parts", "path and parts are mutually exclusive."),
    ("path=None, **options", "Args:\n    path: Mutually exclusive with options."),
    ("path=None, *parts", "Args:\n    *parts: Mutually exclusive with path."),
    ("n", "If n is negative, returns 0."),
    ("n", "n should be between 0 and 9; anything else is clamped."),
    ("a, b", "a should be less than b. If not, they are swapped."),
    ("a, b", "a must not exceed b, otherwise the two are swapped."),
    ("n", "n must be positive. Negative values count from the end."),
    (XS, "xs must not be empty. If xs is empty, None is returned."),
    (XS, "xs should be sorted. Unsorted input is sorted first."),
    ("kind", "Args:\n    kind: One of 'a' or 'b'. Unknown kinds get the plain icon."),
    ("n", "n should be between 1 and 9. Invalid values are replaced by 5."),
    ("n", "n should be between 1 and 9. Anything else gives 0 instead of raising."),
    ("s: str", "s should be lowercase. It is lowercased anyway."),
    (XS, "Only items that pass are returned. Each item must be at least 5."),
    ("s: str", "Return True if s is strong. s must contain a digit."),
    (XS, "Return a new list. The list must not contain duplicates."),
    (XS, "The result must be sorted."),
    (XS, "Return a list. It must not be empty."),
    (XS, "xs need not be sorted."),
    (XS, "xs does not have to be sorted."),
    (XS, "Returns:\n    A list, which must not be empty."),
    ("n", "Ideally n should be a power of two."),
    ("n", "For best speed, n should be even."),
    ("n", "n should be even for the fast path to apply."),
    ("n", "n will be positive."),
    ("n", "Return the places where n is positive."),
    ("n", "Return True if n is valid. n must be even."),
    ("n", "Print the message 'n must be positive'."),
    ("n", "The connection must be open."),
    ("n: int", "Args:\n    n (int): A zero-based index."),
    ("n", "Args:\n    n: The offset. Positive values shift right."),
    ("n", "Args:\n    n: The last axis by default (i.e., ``n=-1``)."),
    ("n", "Args:\n    n: Between 1 and 5 is typical."),
    ("name", "Args:\n    name: A unique identifier."),
    ("mode", "Args:\n    mode: A mode, e.g. 'a' or 'b'."),
    (XS, "Given a list of integers, add them."),
    ("key", "key must return a number."),
    ("n", "n이 음수이면 0을 돌려준다."),
]

UNREAD = [
    ("angles, degrees=False", "angles must be in degrees."),
    ("folders: list[str]", "Args:\n    folders: Where to look, must be at least one."),
    ("folders: list[Path] | None", "folders must be at least one."),
    ("folders", "Args:\n    folders (list of str): Must be at least 1."),
    ("rows: list[list[int]]", "rows must be positive."),
    ("*shapes", "shapes must be a list of integers."),
    ("**options", "options must be a string."),
    ("path=None, *parts", "Exactly one of path and parts must be given."),
    ("n", "n must be a prime."),
    ("n, m", "n must be positive, and m must be a prime."),
    ("n", "n must be positive in strict mode."),
    ("n", "n must be positive unless the cache is warm."),
    ("n", "In strict mode, n must be positive."),
    ("n", "If the moon is full, n must be positive."),
    ("n", "n must be positive or a sentinel."),
    ("s: str", "s must contain only letters and emoji."),
    ("wait_ms", "wait_ms must be at most 5 seconds."),
    ("xs: list, key=None", "xs must be sorted."),
    ("account", "account must exist."),
    ("n, m", "Raises:\n    ValueError: If n is negative and the moon is full."),
    ("a: list, b: list", "a must have the same number of dimensions as b."),
]


@pytest.mark.parametrize(("parameters", "docstring", "expected"), READINGS)
def test_a_stated_condition_is_read(parameters, docstring, expected):
    spec = spec_of(docstring, parameters)
    assert "; ".join(map(to_words, spec.conditions)) == expected
    assert spec.unread == ()


@pytest.mark.parametrize(("parameters", "docstring"), NO_CONDITION)
def test_what_only_looks_like_a_condition_gives_none(parameters, docstring):
    assert [to_words(it) for it in spec_of(docstring, parameters).conditions] == []


@pytest.mark.parametrize(("parameters", "docstring"), UNREAD)
def test_a_half_understood_sentence_is_reported_and_not_guarded(parameters, docstring):
    spec = spec_of(docstring, parameters)
    assert [to_words(it) for it in spec.conditions] == []
    assert len(spec.unread) == 1


@pytest.mark.parametrize("verb", ["can only be passed", "should only be set"])
def test_only_if_is_not_read_backwards(verb):
    spec = spec_of(f"rows {verb} if lines is True.", "rows=None, lines=False")
    assert [to_words(it) for it in spec.conditions] == ["lines must be True when rows is given"]


def test_a_condition_points_at_its_own_words():
    spec = spec_of("Add them, where a must be even and\nb must be odd.", "a, b")
    assert [it.span.of(spec.text) for it in spec.conditions] == ["a must be even", "b must be odd"]


def test_the_value_in_a_prose_example_is_no_special_value():
    [condition] = spec_of("n must be at most 9.\n\nf(3) = 150").conditions
    assert condition.unless == ()


@pytest.mark.parametrize(
    ("parameters", "docstring"),
    [("n=0", "n must be positive and even."), ("n", "n must be positive and even.\n\n>>> f(0)\n1")],
)
def test_a_default_or_example_that_breaks_a_condition_is_a_conflict(parameters, docstring):
    spec = spec_of(docstring, parameters)
    assert [to_words(it) for it in spec.conditions] == ["n must be even"]
    assert [to_words(it.condition) for it in spec.conflicts] == ["n must be positive"]


def test_a_traceback_states_a_condition_only_if_its_input_breaks_it():
    doctest = ">>> f({})\nTraceback (most recent call last):\nValueError: n must be positive"
    [condition] = spec_of(doctest.format(0)).conditions
    assert (condition.exception, condition.message) == ("ValueError", "n must be positive")
    assert spec_of(doctest.format(5)).conditions == ()
