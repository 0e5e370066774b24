"""The two fixes for a `guard-mismatch`."""

import pytest

from slice_engine.actions.reconcile.fixes import fixes_for
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import apply_edits
from slice_engine.workspace.workspace import Workspace
from tests.decision.support import source_with

WITHIN = "def check_within(value, low):\n    assert value >= low"
RAISES = "Do it.\n\nRaises:\n    {}: If n is negative."


def fixed(source):
    module = Module(source)
    fixes = fixes_for(Workspace(), module, module.find("f"))
    return {it.title.partition(":")[0]: apply_edits(source, it.edits) for it in fixes}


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


def test_the_other_tests_of_a_check_are_kept():
    source = source_with(refusing("m < 0 or n is not None and n < 0"), parameters="n, m")
    assert fixed(source)["Fix the check"] == source.replace("n < 0", "n <= 0")


def test_the_title_shows_the_new_text():
    module = Module(source_with("assert n >= 0", parameters="n: int"))
    titles = [it.title for it in fixes_for(Workspace(), module, module.find("f"))]
    assert titles == ["Fix the check: n > 0", "Fix the docstring: n must be non-negative"]


def test_there_is_nothing_to_fix_where_they_agree():
    assert not fixed(source_with("assert n > 0"))
