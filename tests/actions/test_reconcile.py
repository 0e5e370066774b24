"""The two fixes for a `guard-mismatch`."""

import re
from itertools import product

import pytest

from slice_engine.actions.reconcile.fixes import fixes_for
from slice_engine.base.settings import Code
from slice_engine.contract.evaluate import holds
from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import apply_edits
from slice_engine.workspace.workspace import Workspace
from tests.decision.support import findings, source_with
from tests.support import load

WITHIN = "def check_within(value, low):\n    assert value >= low"
RAISES = "Do it.\n\nRaises:\n    {}: If n is negative."


def fixed(source):
    module = Module(source)
    fixes = fixes_for(Workspace(), module, module.find("f"))
    return {fix.title.partition(":")[0]: apply_edits(source, fix.edits) for fix in fixes}


def refusing(test, exception="ValueError('no')"):
    return f"if {test}:\n    raise {exception}\nreturn n"


@pytest.mark.parametrize(
    ("docstring", "body", "new_docstring", "new_body"),
    [
        (
            "n must be between 0 and 100.",
            refusing("not 0 <= n <= 1"),
            "n must be between 0 and 1.",
            refusing("not 0 <= n <= 100"),
        ),
        (
            "n must be between 10 and 20.",
            refusing("n < 1 or n > 5"),
            "n must be between 1 and 5.",
            refusing("n < 10 or n > 20"),
        ),
        ("n must be non-negative.", "assert n > 0", "n must be positive.", "assert n >= 0"),
        ("n must be positive.", refusing("n > 0"), "n must be non-positive.", refusing("n <= 0")),
        (
            "n must be at most 100.",
            refusing("n > 500", "ValueError(f'{n:500} is over 500')"),
            "n must be at most 500.",
            refusing("n > 100", "ValueError(f'{n:500} is over 500')"),
        ),
        (
            "n must be at most 100.",
            "assert n <= 500, 'at most 500'",
            "n must be at most 500.",
            "assert n <= 100, 'at most 100'",
        ),
        (
            "n must be one of 'mean', 'median' or 'mode'.",
            refusing("n not in ['mean', 'median']"),
            "n must be one of 'mean' or 'median'.",
            refusing("n not in ['mean', 'median', 'mode']"),
        ),
        (
            'n must be one of "a", "b" or "c".',
            refusing('n != "a" and n != "b"'),
            'n must be one of "a" or "b".',
            refusing('n not in ("a", "b", "c")'),
        ),
        (
            "n must be at least 1.",
            "check_within(n, 3)",
            "n must be at least 3.",
            "check_within(n, 1)",
        ),
        ("n must be positive.", "assert n >= 3", "n must be at least 3.", "assert n > 0"),
        (
            RAISES.format("ValueError"),
            refusing("n < 0", "TypeError(n)"),
            RAISES.format("TypeError"),
            refusing("n < 0", "ValueError(n)"),
        ),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_fix_changes_as_little_as_it_can(docstring, body, new_docstring, new_body, newline):
    def source(body, docstring):
        return source_with(body, docstring, "n: int", WITHIN).replace("\n", newline)

    assert fixed(source(body, docstring)) == {
        "Fix the check": source(new_body, docstring),
        "Fix the docstring": source(body, new_docstring),
    }


@pytest.mark.parametrize(
    ("docstring", "parameters", "test", "mended"),
    [
        ("n must be between 0 and 1.", "n", "0 <= n <= 1", "not 0 <= n <= 1"),
        ("n must be between 0 and 1.", "n", "(n >= 0 and n <= 1)", "not (n >= 0 and n <= 1)"),
        ("n must be between 0 and 9.", "n", "n < 5", "not 0 <= n <= 9"),
        ("n must be positive.", "n: float", "n > 0", "not n > 0"),
        ("n must be positive.", "n", "n > 0 and n < 9", "n <= 0"),
        ("n must be positive.", "n", "n < 0 or n > 1000", "n <= 0 or n > 1000"),
        ("n must be positive.", "n=None", "n == 1", "n is not None and n <= 0"),
        ("n must not be empty.", "n", "n", "not n"),
        ("n must not be empty.", "n", "len(n) > 0", "len(n) == 0"),
        ("n must not be None.", "n", "n is not None", "n is None"),
        ("n must be a string.", "n", "isinstance(n, str)", "not isinstance(n, str)"),
        ("n must be positive. m must be positive.", "n, m", "n < 0 or m < 0", "n <= 0 or m <= 0"),
        ("n must be 'a' or 'b'.", "n", "n.lower() not in ['a']", "n.lower() not in ['a', 'b']"),
        ("n must be 'a' or 'B'.", "n", "n.lower() not in ['a']", None),
        ("n must be positive.", "n, m", "any(v < 0 for v in (n, m))", None),
        ("n must be positive.", "n, m", "min(n, m) < 0", None),
        ("n must be positive.", "n", "(n <  # why\n  0)", None),
    ],
)
def test_the_check_is_mended_whole_or_not_at_all(docstring, parameters, test, mended):
    source = source_with(refusing(test), docstring, parameters)
    assert findings(source, Code.MISMATCH)
    wanted = mended and source_with(refusing(mended), docstring, parameters)
    assert fixed(source).get("Fix the check") == wanted


@pytest.mark.parametrize(
    ("body", "above", "below"),
    [
        ("for v in (n, m):\n    assert v >= 0", "", ""),
        ("both(n, m, 0)", "def both(a, b, low):\n    assert a >= low\n    assert b >= low", ""),
        ("assert n >= 0", "", "f(0, 1)"),
    ],
)
def test_no_fix_refuses_another_argument_or_a_working_call(body, above, below):
    source = source_with(body, parameters="n: int, m: int", above=above) + below
    assert set(fixed(source)) == {"Fix the docstring"}


def test_an_exception_is_kept_where_it_is_shared_or_could_not_be_raised():
    shared = source_with(
        refusing("n < 0 or m < 0", "TypeError"), RAISES.format("ValueError"), "n, m"
    )
    undefined = source_with(refusing("n < 0"), RAISES.format("RangeError"))
    assert set(fixed(shared)) == set(fixed(undefined)) == {"Fix the docstring"}


def test_a_template_gets_no_text_that_looks_like_a_placeholder():
    source = source_with(
        refusing("n not in ('a', 'b', '5%')"), "Do %(what)s. n must be 'a' or 'b'."
    )
    assert set(fixed(source)) == {"Fix the check"}
    assert "Fix the docstring" in fixed(source.replace("%(what)s", "it"))


def test_one_fix_settles_all_that_differs():
    def source(low, high, exception):
        body = f"if n < {low}:\n    raise {exception}\nif n > {high}:\n    raise ValueError"
        return source_with(body, "Raises ValueError if n is not between 0 and 9.", "n: int")

    assert fixed(source(2, 5, "KeyError"))["Fix the check"] == source(0, 9, "ValueError")


@pytest.mark.parametrize(
    ("rule", "parameters", "test", "true_rule"),
    [
        ("Must not be empty.", "n", "len(n) > 0", "Must be empty."),
        ("Must not be empty.", "n", "len(n) < 3", None),
        (
            "Must be between 0 and 9.",
            "n: float",
            "not 0 < n < 50",
            "Must be strictly between 0 and 50.",
        ),
        ("Must be non-negative.", "n=0", "n <= 0", None),
    ],
)
def test_the_docstring_gets_a_true_sentence_or_no_fix(rule, parameters, test, true_rule):
    source = source_with(refusing(test), f"Do it.\n\nArgs:\n    n: A thing. {rule}", parameters)
    assert findings(source, Code.MISMATCH)
    assert fixed(source).get("Fix the docstring") == (true_rule and source.replace(rule, true_rule))


NUMBERS = [-9, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 99]
FRACTIONS = [*NUMBERS, -0.5, 0.5, 1.5, 4.5]
LISTS = [[1] * length for length in range(8)]
SLIPS = [
    ("not ", ""), ("^", "not "), ("<=", "<"), ("<=", ">="), ("<(?!=)", "<="), ("<(?!=)", ">"),
    (">(?!=)", ">="), (">(?!=)", "<"), ("==", "!="), (" and ", " or "), (r"\d", "3"), (', "b"', ""),
]  # fmt: skip


def refuses(source, calls):
    function = load(source)["f"]

    def is_refused(call):
        try:
            function(*call)
        except ValueError:
            return True
        return False

    return list(map(is_refused, calls))


@pytest.mark.parametrize(
    ("docstring", "parameter", "test", "values"),
    [
        ("n must be between 0 and 1.", "n: float", "not 0 <= n <= 1", FRACTIONS),
        ("n must be between 1 and 5.", "n: int", "n < 1 or n > 5", NUMBERS),
        ("n must be in (0, 5].", "n: float", "not (n > 0 and n <= 5)", FRACTIONS),
        ("n must be positive.", "n=None", "n is not None and n <= 0", [*NUMBERS, None]),
        ("n must be at most 5.", "n: int", "m == 7 or n > 5", NUMBERS),
        ("n must be less than m.", "n: int", "not n < m", NUMBERS),
        ("n must be odd.", "n: int", "n % 2 == 0", NUMBERS),
        ("n must not be empty.", "n: list", "not n", LISTS),
        ("n must have at least 2 items.", "n", "len(n) < 2", LISTS),
        ("Each item of n must be positive.", "n", "any(v <= 0 for v in n)", [[v] for v in NUMBERS]),
        ('n must be "a", "b" or "c".', "n", 'n not in ("a", "b", "c")', [*"abcd"]),
        ("Raises ValueError if n is negative.", "n: float", "n < 0", FRACTIONS),
    ],
)
def test_after_any_slip_a_fixed_function_refuses_what_its_docstring_forbids(
    docstring, parameter, test, values
):
    def source(test):
        return source_with(refusing(test), docstring, f"{parameter}, m=4")

    slipped = {
        source(test[: place.start()] + new + test[place.end() :])
        for old, new in SLIPS
        for place in re.finditer(old, test)
        if place.start() >= test.find("n") or "m ==" not in test
    }
    mismatched = [text for text in sorted(slipped) if findings(text, Code.MISMATCH)]
    assert mismatched
    calls = list(product(values, [4, 7]))
    for text in mismatched:
        fixes = fixed(text)
        assert refuses(fixes["Fix the check"], calls) == refuses(source(test), calls), text
        if documented := fixes.get("Fix the docstring"):
            (condition,) = specify(Module(documented).find("f")).conditions
            forbidden = [not holds(condition, {"n": n, "m": 4}) for n in values]
            assert forbidden == refuses(documented, [(n,) for n in values]), documented
        for after in fixes.values():
            assert {finding.code for finding in findings(after)} <= {Code.UNDOCUMENTED}, after


def test_the_other_tests_of_a_check_are_kept():
    source = source_with(refusing("m < 0 or n is not None and n < 0"), parameters="n, m")
    assert fixed(source)["Fix the check"] == source.replace("n < 0", "n <= 0")


def test_the_title_shows_the_new_text():
    module = Module(source_with("assert n >= 0", parameters="n: int"))
    titles = [fix.title for fix in fixes_for(Workspace(), module, module.find("f"))]
    assert titles == ["Fix the check: n > 0", "Fix the docstring: n must be non-negative"]


def test_there_is_nothing_to_fix_where_they_agree():
    assert not fixed(source_with("assert n > 0"))
