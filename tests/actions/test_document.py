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
        (refusing("len(n) != 4 and len(n) != 2"), "the length of n is not 2 or 4"),
        (refusing("len(n) != 0 and n[0] < 0"), "the first item of n is negative"),
        (
            "if n > 2:\n    return 3\nif n == 2:\n    return 2\nif n == 1:\n    return 1\n"
            "raise ValueError",
            "n is less than 1",
        ),
        (
            "if isinstance(n, str):\n    return 0\n"
            + refusing("isinstance(n, float) and n % 1 != 0"),
            "n is an instance of float and n is not a multiple of\n    1",
        ),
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
