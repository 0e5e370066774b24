"""`slice document`, from the checks in the code to the file that is written."""

import json

import pytest

from slice_engine.cli.main import main
from tests.support import code, function_with


@pytest.fixture
def run(tmp_path, capsys):
    def run(command, name, *options):
        main([command, str(tmp_path / name), "--json", *options])
        return json.loads(capsys.readouterr().out)

    return run


def refusing(test):
    return f"if {test}:\n    raise ValueError\nreturn n"


@pytest.mark.parametrize(
    ("body", "case"),
    [
        (refusing("not 0 <= n <= 9"), "n is not between 0 and 9"),
        (refusing("not n") + "[0]", "n is empty"),
        (refusing("len(n) != 4 and len(n) != 2"), "n does not have length 2 or 4"),
        (refusing("len(n) != 0 and n[0] < 0"), "the first item of n is negative"),
        (
            "if n > 2:\n    return 3\nif n == 2:\n    return 2\nif n == 1:\n    return 1\n"
            "raise ValueError",
            "n is less than 1",
        ),
        (
            "if isinstance(n, str):\n    return 0\n" + refusing("isinstance(n, float) and n < 0"),
            "n is a float and is negative",
        ),
        (refusing("not 0 < n <= 1"), "n is not in the range (0, 1]"),
        (refusing("not isinstance(n, int) or n <= 0"), "n is not a positive integer"),
        (refusing("n != 'auto' and not isinstance(n, int)"), 'n is neither "auto" nor an integer'),
        (refusing("n and not n.startswith('.')"), 'n is not empty and does not start with "."'),
        (refusing("n.ndim != 2"), "n is not 2-dimensional"),
        ("if n <= 0:\n    raise ValueError('n must be above 0')", "n is not above 0"),
        ("if n < 0:\n    raise ValueError('n must be non-negative')", "n is negative"),
    ],
)
def test_a_check_is_said_plainly_and_leaves_nothing_to_report(tmp_path, run, body, case):
    (path := tmp_path / "a.py").write_text(function_with("Do it.", "n", body))
    run("document", "a.py", "--write")
    assert f"Raises ValueError if {case}.\n" in path.read_text()
    assert run("check", "a.py")["findings"] == []
    assert run("document", "a.py")["files"][0]["diff"] == ""


def test_a_case_of_a_wider_check_is_not_said_beside_it(tmp_path, run):
    body = "if m is None and n < 0:\n    raise ValueError\n" + refusing("n < 0")
    (path := tmp_path / "a.py").write_text(function_with("Do it.", "n, m=None", body))
    run("document", "a.py", "--write")
    assert "Raises ValueError if n is negative.\n" in path.read_text()
    assert run("check", "a.py")["findings"] == []


def test_a_case_that_another_check_rules_out_is_not_said(tmp_path, run):
    body = (
        "if last <= first:\n    raise ValueError\n"
        "if (first if paid is None else paid) > last:\n    raise ValueError"
    )
    (path := tmp_path / "a.py").write_text(function_with("Do it.", "first, last, paid=None", body))
    run("document", "a.py", "--write")
    assert "last is not greater than first, or if paid is greater than last." in " ".join(
        path.read_text().split()
    )


def test_a_rule_that_is_stated_is_not_said_again_for_its_exception(tmp_path, run):
    docstring = "Do it.\n\nArgs:\n    n: Must be positive."
    (tmp_path / "a.py").write_text(function_with(docstring, "n", refusing("n <= 0")))
    assert run("document", "a.py")["files"][0]["functions"] == []


def test_parameters_with_one_rule_share_a_clause(tmp_path, run):
    body = "for own in (r, g, b):\n    if not 0 <= own <= 1:\n        raise ValueError"
    (path := tmp_path / "a.py").write_text(function_with("Do it.", "r, g, b", body))
    run("document", "a.py", "--write")
    assert "Raises ValueError if r, g or b is not between 0 and 1.\n" in path.read_text()


def test_assertions_share_a_paragraph_and_keep_their_authors_words(tmp_path, run):
    body = "assert 0 < p <= 1, f'p must lie in (0, 1], got {p}'\nassert len(t) >= 3"
    (path := tmp_path / "a.py").write_text(function_with("Do it.", "p, t", body))
    run("document", "a.py", "--write")
    assert "p must lie in (0, 1]. The length of t must be at least 3.\n" in path.read_text()


def test_a_check_with_no_plain_sentence_is_left_out_and_reported(tmp_path, run):
    body = refusing("(a > 1 or b > 2) and (a < 9 or c < 3) and n < 0")
    (tmp_path / "a.py").write_text(function_with("Do it.", "n, a, b, c", body))
    [file] = run("document", "a.py")["files"]
    assert (file["diff"], file["functions"][0]["left_out"]) == ("", ["a check on n, a, b and c"])


def test_a_check_that_refuses_nothing_is_not_documented(tmp_path, run):
    body = "if n >= 0:\n    _check(n)\nreturn n"
    helper = "def _check(n):\n    if n < 0:\n        raise ValueError\n"
    (tmp_path / "a.py").write_text(helper + function_with("Do it.", "n", body))
    assert run("document", "a.py")["files"][0]["functions"] == []


def test_a_table_of_choices_is_left_out_and_reported(tmp_path, run):
    choices = tuple(f"choice {number}" for number in range(30))
    (tmp_path / "a.py").write_text(function_with("Do it.", "n", refusing(f"n not in {choices}")))
    [file] = run("document", "a.py")["files"]
    assert (file["diff"], len(file["functions"][0]["left_out"])) == ("", 1)


def test_the_project_gives_the_style_the_width_and_the_quotes(tmp_path, run):
    (tmp_path / "pyproject.toml").write_text(
        '[tool.ruff]\nline-length = 44\nlint.pydocstyle.convention = "google"'
    )
    other = function_with("Double *n*.", name="g")
    (path := tmp_path / "a.py").write_text(
        other + function_with("Do it.", "n", refusing("n > 1000"))
    )
    run("document", "a.py", "--write")
    assert (
        "Raises:\n        ValueError: If *n* is greater than\n            1000." in path.read_text()
    )


def test_a_notebook_keeps_its_outputs(tmp_path, run):
    source = code('''
        def f(n):
            """Do it."""
            assert n > 0
        ''')
    output = {"output_type": "stream", "name": "stdout", "text": ["kept"]}
    cell = {"cell_type": "code", "metadata": {}, "outputs": [output], "source": [source]}
    (path := tmp_path / "a.ipynb").write_text(
        json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4})
    )
    [file] = run("document", "a.ipynb", "--write")["files"]
    assert (file["written"], file["functions"][0]["cell"]) == (True, 1)
    [after] = json.loads(path.read_text())["cells"]
    assert after["outputs"] == [output]
    assert "n must be positive." in "".join(after["source"])
