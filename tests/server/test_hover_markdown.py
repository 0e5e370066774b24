"""What hover says of each condition: its source, its state, and why."""

from slice_engine.workspace.workspace import Workspace
from slice_lsp.features.hover.markdown import describe
from tests.project import write
from tests.support import function_with

SOURCE = '''
    from typing import Literal

    def f(n: int, size, depth, rate, count, mode: Literal["a", "b"], name: str):
        """Do it.

        n must be positive. size must be at most 100. depth must be at least 1.
        rate must be at most 1. count must be even.
        """
        assert n > 0
        assert size <= 500
        if not name:
            raise ValueError
        elsewhere(depth)
        return min(rate, 1) + count
'''


def lines_of(tmp_path, parameter=None, source=SOURCE):
    write(tmp_path, {"m.py": source})
    workspace = Workspace([tmp_path])
    (routine,) = workspace.file(tmp_path / "m.py").routines
    text = describe(workspace, routine, parameter).replace((tmp_path / "m.py").as_uri(), "")
    return [line.strip("- ") for line in text.splitlines()[2:]]


def test_each_condition_has_its_source_and_its_state(tmp_path):
    assert lines_of(tmp_path) == [
        "Docstring: “n must be positive”",
        "`n > 0` — ✓ enforced at [line 9](#L9)",
        "Docstring: “size must be at most 100”",
        "`size <= 100` — **differs** (the docstring forbids 500, and the check lets it through,"
        " [line 10](#L10))",
        "Docstring: “depth must be at least 1”",
        "`depth >= 1` — unknown (the argument goes to elsewhere, which could not be read, and may"
        " check it, [line 13](#L13))",
        "Docstring: “rate must be at most 1”",
        "`rate <= 1` — **not enforced** (no guard: the body brings the argument into range itself,"
        " [line 14](#L14))",
        "Docstring: “count must be even”",
        "`count % 2 == 0` — **not enforced**",
        'Annotation: mode must be "a" or "b" — declared at [line 3](#L3), where nothing enforces it',
        "Code: name must not be empty — ✓ enforced at [line 11](#L11), with `ValueError`",
    ]


def test_a_check_that_differs_from_the_docstring_has_no_tick(tmp_path):
    source = function_with("n must be at most 100.", "n", "assert n <= 50")
    assert lines_of(tmp_path, source=source)[1:] == [
        "`n <= 100` — **differs** (the docstring allows 100, and the check refuses it,"
        " [line 4](#L4))",
        "Code: n must be at most 50 — checked at [line 4](#L4)",
    ]


def test_a_check_with_no_plain_sentence_is_only_pointed_to(tmp_path):
    source = function_with("Do it.", "a, b", "assert not (a and b)")
    assert lines_of(tmp_path, source=source) == [
        "Code: a check on a and b — ✓ enforced at [line 4](#L4)"
    ]


def test_a_parameter_shows_only_its_own(tmp_path):
    assert lines_of(tmp_path, "name") == lines_of(tmp_path)[-1:]
