"""The icontract style, run with the real library."""

import asyncio
import json
import runpy
import subprocess
import sys
import venv

import icontract
import pytest

from slice_engine import generate, guard
from slice_engine.cli.main import main
from tests.support import code, fenced, function_with

SHARE = 'def share(total, parts):\n    """parts must be at least 1."""\n    return total / parts\n'
REQUIRE = '@icontract.require(lambda parts: parts >= 1, "parts must be at least 1")\n'


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "m.py"


@pytest.fixture
def guarded(file):
    """Guard the text and load it. A second run must find every condition enforced."""

    def run(source):
        file.write_bytes(source.encode())
        first = guard(source, path=file, style="icontract")
        file.write_bytes(first.source.encode())
        second = guard(first.source, path=file, style="icontract")
        assert second.source == first.source != source
        assert [report.dropped for report in second.reports] == [
            report.dropped for report in first.reports
        ]
        return first.source, runpy.run_path(str(file))

    return run


def slice_says(capfd, *arguments):
    main([*arguments, "--style", "icontract"])
    return " ".join("".join(capfd.readouterr()).split())


@pytest.mark.parametrize(
    "saved",
    [
        str,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("    ", "\t"),
        lambda text: "\ufeff" + text,
    ],
)
def test_a_guard_is_a_decorator(guarded, saved):
    source, names = guarded(saved(SHARE))
    assert source == saved(f"import icontract\n\n\n{REQUIRE}{SHARE}")
    assert names["share"](4, 1) == 4
    with pytest.raises(icontract.ViolationError, match="parts must be at least 1"):
        names["share"](4, 0)


@pytest.mark.parametrize(
    ("docstring", "parameters", "good", "bad"),
    [
        ("n must be at least 1, and n must be an integer.", "n", (1,), ("a",)),
        ("n must be positive.", "n=None", (), (0,)),
        ("n must be between 1 and 5.", "n", (5,), (6,)),
        ("n must be finite.", "n: float", (1.0,), (float("inf"),)),
        ("low must be less than high.", "low, other, high", (1, 0, 2), (2, 0, 1)),
        ("Each item of xs must be positive.", "xs", ([1],), ([1, 0],)),
        ("xs must be a list of integers.", "xs", ([1],), (3,)),
        ("xs must be sorted.", "xs: list[int]", ([1, 2],), ([2, 1],)),
        ("The items of xs must be unique.", "xs: list[int]", ([1, 2],), ([1, 1],)),
        ("xs must sum to 1.", "xs: list[float]", ([0.5, 0.5],), ([0.5],)),
        ("xs and ys must have the same length.", "xs, ys", ([1], [2]), ([1], [])),
        ("mode must be 'a' or 'b'.", "mode", ("a",), ("c",)),
        ("text must not be empty.", "text", ("a",), ("",)),
        ("text must be lowercase.", "text: str", ("a",), ("A",)),
        ("p must have shape (n, 3).", "p: np.ndarray", ([[1, 2, 3]],), ([1],)),
        ("n must be positive.", "n, *rest, **more", (1, 0), (0, 1)),
    ],
)
def test_each_kind_of_condition_refuses_and_is_read_back(guarded, docstring, parameters, good, bad):
    above = "import numpy as np\n" * ("np." in parameters)
    source, names = guarded(above + function_with(docstring, parameters, "return 'ok'"))
    assert "assert" not in source
    assert names["f"](*good) == "ok"
    with pytest.raises(icontract.ViolationError, match="must"):
        names["f"](*bad)


def test_methods_keep_their_decorators_and_their_own_contracts_speak_first(guarded, file):
    (file.parent / "pyproject.toml").write_text("[tool.black]\nline-length = 60\n")
    source, names = guarded(
        code('''
        import functools

        import icontract


        class Box:
            @staticmethod
            @functools.cache
            def make(n):
                """n must be positive."""
                return n

            @classmethod
            @icontract.require(lambda m: m != 0, "theirs")
            def pair(cls, n, m):
                """n must be positive."""
                return n, m

            @property
            def size(self):
                return self._size

            @size.setter
            def size(self, n):
                """n must be positive."""
                self._size = n

            async def wait(self, n):
                """n must be positive."""
                return n
        ''')
    )
    box = names["Box"]()
    assert max(map(len, source.splitlines())) <= 60
    assert box.make(1) == box.make.cache_info().misses == asyncio.run(box.wait(1))
    for call in (
        lambda: box.make(0),
        lambda: box.pair(0, 1),
        lambda: setattr(box, "size", 0),
        lambda: asyncio.run(box.wait(0)),
    ):
        with pytest.raises(icontract.ViolationError, match="n must be positive"):
            call()
    with pytest.raises(icontract.ViolationError, match="theirs"):
        box.pair(0, 0)


@pytest.mark.parametrize("exception", ["ValueError", "Late"])
def test_a_documented_exception_is_raised_even_when_optimised(guarded, exception):
    docstring = f"Halve.\n\n    Raises:\n        {exception}: If n is negative.\n    "
    source, _ = guarded(function_with(docstring, "n", "return n") + "class Late(Exception): ...\n")
    assert "@icontract.require" in source
    run = subprocess.run([sys.executable, "-Oc", "import m; m.f(-1)"], capture_output=True)
    assert f"{exception}: ".encode() in run.stderr


def test_no_message_shows_a_secret(guarded):
    _, names = guarded(function_with("n must be positive.", "n, password", "return n"))
    with pytest.raises(icontract.ViolationError) as refusal:
        names["f"](0, "hunter2")
    assert str(refusal.value) == "n must be positive, got 0"


DOC = '"""n must be positive."""'


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (f"def f(n, m):\n  {DOC}\n  if m < 0:\n    raise KeyError\n  return n\n", "open the body"),
        (f"def f(n):\n  {DOC}\n  yield n\n", "generator"),
        (f"def f(n):\n  {DOC}\n  return f(n + 1)\n", "recursion"),
        (f"def f(*rest, n):\n  {DOC}\n  return n\n", "another value as n"),
        (f"def f(n, /, **more):\n  {DOC}\n  return n\n", "another value as n"),
        (f"import sys\ndef f(n):\n  {DOC}\n  return sys._getframe(1), n\n", "its caller"),
        (f"def task(f): return f\n@task\ndef f(n):\n  {DOC}\n  return n\n", "@task"),
        (
            "import functools, icontract\n@icontract.ensure(lambda result: result)\n"
            f"@functools.cache\ndef f(n):\n  {DOC}\n  return n\n",
            "@ensure",
        ),
        (
            "import icontract\nclass A(icontract.DBC): ...\n"
            f"class B(A):\n  def f(self, n):\n    {DOC}\n    return n\n",
            "DBC",
        ),
        (f"import dataclasses\n@dataclasses.dataclass\nclass A:\n  {DOC}\n  n: int\n", "generated"),
    ],
)
def test_where_no_decorator_fits_a_statement_is_written_and_explained(file, capfd, source, reason):
    file.write_text(source)
    report = slice_says(capfd, "guard", "m.py", "--write")
    assert reason in report.partition("a statement is written, since")[2]
    assert file.read_text() == guard(source).source != source


def test_only_the_guards_that_must_stay_in_the_body_do(guarded):
    docstring = "Each item of rest must be an integer. n must be positive."
    source, _ = guarded(function_with(docstring, "n, *rest", "return n"))
    assert source.count("lambda n: n > 0") == source.count("assert") == 1


def test_a_project_without_icontract_still_loads(file, capfd):
    venv.create(file.parent / "bare", symlinks=sys.platform != "win32")
    file.write_text(SHARE)
    report = slice_says(capfd, "guard", "m.py", "--write", "--python", "bare", "--json")
    assert "icontract is not installed" in report
    assert file.read_text() == guard(SHARE).source


def test_a_notebook_gets_its_import_in_the_cell(file, capfd):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "source": SHARE.splitlines(True)}
    book = file.with_suffix(".ipynb")
    book.write_text(json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}, indent=1))
    slice_says(capfd, "guard", book.name, "--write")
    [cell] = json.loads(book.read_text())["cells"]
    assert "".join(cell["source"]) == f"import icontract\n\n\n{REQUIRE}{SHARE}"


def test_verify_leaves_out_the_decorator_that_the_tests_trip(file, capfd):
    file.write_text(SHARE.replace("1.", "1. total must be positive."))
    command = f'"{sys.executable}" -c "import m; m.share(-1, 2)"'
    report = slice_says(capfd, "guard", "m.py", "--write", "--verify", command)
    assert "reached 2 of 2 guards and tripped 1" in report
    assert file.read_text().count("@") == file.read_text().count(REQUIRE) == 1


def test_written_tests_pass_on_the_decorators(guarded, file, capfd):
    guarded(SHARE)
    main(["tests", "m.py"])
    tests = capfd.readouterr().out
    assert 'ViolationError, match="parts must be at least 1"' in tests
    (file.parent / "test_m.py").write_text(tests)
    command = [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


@pytest.mark.parametrize("has_icontract", [True, False])
def test_generate_writes_decorators_only_where_they_load(server, file, has_icontract):
    venv.create(file.parent / "bare", symlinks=sys.platform != "win32")
    stub = function_with("Double n. n must be positive.\n\nf(2) = 4", body="...")
    server.script(fenced("def f(n):\n    return n * 2"))
    python = sys.executable if has_icontract else "bare"
    outcome = generate(stub, style="icontract", python=python, **server.options)
    assert outcome.reports[0].status == "verified"
    assert ("@icontract.require(lambda n: n > 0" in outcome.source) is has_icontract
    assert ("assert n > 0" in outcome.source) is not has_icontract
