"""`slice guard --verify`, on small projects with real test runners."""

import json
import os
import shlex
import sys
import venv

import pytest

from slice_engine.cli.main import main
from tests.support import code, function_with

PYTHON = shlex.quote(sys.executable)
PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {PYTHON} -m pytest -q -p no:cacheprovider"


def positive(name, body="return n"):
    return function_with("n must be positive.", body=body, name=name)


@pytest.fixture
def verify(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)

    def run(command, files, *flags, targets=("m.py",)):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else code(text).encode())
        status = main(["guard", *targets, "--write", "--json", "--verify", command, *flags])
        output, run.said = capfd.readouterr()
        return status, json.loads(output)

    return run


def left_out(document):
    return {row["function"]: row["reason"] for row in document["verification"]["left_out"]}


def written(document):
    return [
        function["name"]
        for file in document["files"]
        for function in file["functions"]
        if function["guards"]
    ]


def test_a_guard_is_left_out_if_it_would_change_what_a_test_sees(verify, tmp_path):
    library = [
        positive("works"),
        positive("kept"),
        positive("untested"),
        positive("other_error", "return 1 / n"),
        positive("same_error", "return int('x')"),
        positive("same_error_read", "return int('x')"),
        positive("crashes", "return 1"),
        positive("abandoned", "yield 1\nyield 2"),
        "async " + positive("awaited"),
        positive("in_thread"),
    ]
    tests = """
        import asyncio, json, threading, pytest
        from m import *
        zero = json.loads("0")  # A literal would hold the guard back without a run.

        class Opaque:
            def __repr__(self): raise SystemExit

        def test_values():
            assert works(zero) + kept(1) + crashes(Opaque()) == 2
            assert next(abandoned(zero - 2)) == 1 and asyncio.run(awaited(zero - 3)) == -3
            thread = threading.Thread(target=in_thread, args=(-4,))
            thread.start(), thread.join()

        def test_errors():
            pytest.raises(ZeroDivisionError, other_error, zero)
            pytest.raises(ValueError, same_error, zero)

        def test_wording():
            with pytest.raises(ValueError, match="invalid literal"):
                same_error_read(zero)
    """
    status, document = verify(
        PYTEST, {"m.py": "\n".join(library), "test_m.py": tests}, "--style", "raise"
    )
    assert (status, document["verification"]["status"]) == (0, 0)
    assert left_out(document) == {
        "works": "test_m.py::test_values passes n=0, and the call works",
        "crashes": "test_m.py::test_values passes n=<Opaque>, on which the guard crashes with TypeError",
        "abandoned": "test_m.py::test_values passes n=-2, and the call works",
        "awaited": "test_m.py::test_values passes n=-3, and the call works",
        "in_thread": "test_m.py::test_values passes n=-4, and the call works",
        "other_error": "test_m.py::test_errors passes n=0, and gets ZeroDivisionError "
        "where the guard raises ValueError",
        "same_error_read": "test_m.py::test_wording passes n=0, and may rely on the message "
        "of the ValueError that it gets",
    }  # fmt: skip
    assert set(written(document)) == {"kept", "untested", "same_error"}
    assert "untested: no test reached: n must be positive" in verify.said
    assert os.system(PYTEST) == 0


def test_the_guards_of_fields_are_watched(verify, tmp_path):
    library = """
        from dataclasses import dataclass
        from pydantic import BaseModel

        @dataclass
        class Line:
            "count must be positive. price must be positive."
            count: int
            price: int

        class Customer(BaseModel):
            "age must be positive. score must be even. low must be less than high."
            age: int
            score: int
            low: int
            high: int
    """
    script = "import m; m.Line(0, 1); m.Customer(age=1, score=3, low=2, high=2)"
    _, document = verify(f"{PYTHON} -c '{script}'", {"m.py": library})
    verification = document["verification"]
    assert [row["values"] for row in verification["left_out"]] == [
        "count=0",
        "score=3",
        "low=2, high=2",
    ]
    assert len(verification["reached"]) == 5
    assert os.system(f"{PYTHON} -c '{script}'") == 0
    assert (tmp_path / "m.py").read_text().count("assert ") == 2


def test_a_guard_that_becomes_a_decorator_is_watched_too(verify, tmp_path):
    script = f"{PYTHON} -c 'import m; m.f(1); m.g(0)'"
    _, document = verify(script, {"m.py": positive("f") + positive("g")}, "--style", "icontract")
    assert (written(document), list(left_out(document))) == (["f"], ["g"])
    assert (tmp_path / "m.py").read_text().count("@icontract.require") == 1


def test_workers_children_and_rewritten_modules_are_watched(verify):
    files = {
        "m.py": "\n".join(map(positive, ["plain", "child", "own_path", "script"]))
        + "if __name__ == '__main__':\n    print(script(int(input())))",
        "conftest.py": "import pytest\npytest.register_assert_rewrite('checks')",
        "checks.py": positive("rewritten") + "def fail(count=1):\n    assert count == 5",
        "test_m.py": """
            import json, subprocess, sys, pytest, checks, m
            zero = json.loads("0")

            def test_plain():
                m.plain(checks.rewritten(zero))
                with pytest.raises(AssertionError, match="assert 1 == 5"):
                    checks.fail()

            def test_children():
                subprocess.run([sys.executable, "-c", "import m; m.child(0)"], check=True)
                command = [sys.executable, "-c", "import m; m.own_path(0)"]
                subprocess.run(command, env={"PYTHONPATH": "."}, check=True)
                assert subprocess.check_output([sys.executable, "m.py"], input=b"0") == b"0\\n"
        """,
    }
    _, document = verify(f"{PYTEST} -p xdist -n 2", files, targets=["m.py", "checks.py"])
    assert document["verification"]["status"] == 0
    assert set(left_out(document)) == {"plain", "child", "own_path", "script", "rewritten"}
    assert left_out(document)["own_path"].startswith("test_m.py::test_children passes n=0")


def test_unittest_in_a_bare_environment_sees_nothing_of_the_watcher(verify, tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    library = "from __future__ import annotations\n" + "\n".join(
        [
            function_with("n must be a finite number.", name="first"),
            positive("where", "import sys\nreturn sys._getframe().f_lineno, list(locals())"),
            "import warnings\nwarnings.warn('old', stacklevel=2)",
        ]
    )
    files = {
        "src/m.py": b"\xef\xbb\xbf" + library.replace("\n", "\r\n").encode(),
        "src/sitecustomize.py": "import builtins\nbuiltins.CUSTOMIZED = True",
        "test_m.py": """
            import inspect, json, sys, unittest, warnings
            with warnings.catch_warnings(record=True) as caught:
                import m

            class Lines(unittest.TestCase):
                def test_all(self):
                    self.assertEqual(m.where(json.loads("0")), (11, ["n", "sys"]))
                    self.assertTrue(inspect.getsource(m.where).startswith("def where"))
                    self.assertIn("positive", m.where.__doc__)
                    self.assertEqual(caught[0].filename, __file__)
                    self.assertTrue(CUSTOMIZED)
                    self.assertFalse([entry for entry in sys.path if "/slice-" in entry])
        """,
    }
    _, document = verify("PYTHONPATH=src env/bin/python -m unittest", files, targets=["src/m.py"])
    assert document["verification"]["status"] == 0, verify.said
    assert left_out(document) == {"where": "test_m.Lines.test_all passes n=0, and the call works"}
    assert not list(tmp_path.glob("src/__pycache__/m.*"))


def test_an_installed_copy_counts_and_a_failing_run_is_a_warning(verify):
    files = {"m.py": positive("f") + positive("g"), "copy/m.py": positive("f") + positive("g")}
    script = "import m, os; m.f(1); m.g(0); os._exit(3)"
    status, document = verify(f"cd copy && {PYTHON} -c '{script}'", files)
    assert (status, written(document)) == (0, ["f"])
    assert "warning: the tests were failing anyway (exit status 3" in verify.said


def test_a_file_that_is_edited_during_the_tests_is_not_written(verify, tmp_path):
    command = f"{PYTHON} -c 'import m; m.f(1); m.g(0)' && echo '# note' >> m.py"
    status, document = verify(command, {"m.py": positive("f") + positive("g")})
    assert (status, document["files"][0]["written"]) == (1, False)
    assert (tmp_path / "m.py").read_text() == positive("f") + positive("g") + "# note\n"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("./no-such-runner -q", "could not start"),
        (" ", "needs the command"),
        (f"{PYTHON} -m no_such_module", "exited with status 1, and reached none of the code"),
        (f"{PYTHON} -I -c 'exec(open(\"m.py\").read())'", "reached none of the code"),
        (f"{PYTHON} -c 'import m'", "reached none of the functions"),
    ],
)
def test_a_run_that_shows_nothing_is_an_error(verify, tmp_path, command, cause):
    status, document = verify(command, {"m.py": positive("f")})
    assert status == 2
    assert cause in document["error"]
    assert (tmp_path / "m.py").read_text() == positive("f")


def test_the_report_shows_numbers_and_choices_but_no_other_text(verify):
    library = [
        function_with("password must be at least 12 characters long.", "password", name="login"),
        function_with('url must start with "https".', "url", name="fetch"),
        function_with("userPin must be at least 5000.", "userPin", name="unlock"),
        function_with('mode must be "r" or "w".', "mode", name="reopen"),
    ]
    use = """
        import json, m
        text, number, mode = json.loads('["hunter2", 4711, "rw"]')
        m.login(text), m.fetch(text), m.unlock(number), m.reopen(mode)
    """
    _, document = verify(f"{PYTHON} use.py", {"m.py": "".join(library), "use.py": use})
    assert [trip["values"] for trip in document["verification"]["left_out"]] == [
        "password=<str of length 7>",
        "url=<str of length 7>",
        "userPin=<int>",
        "mode='rw'",
    ]
    assert "hunter2" not in f"{document}{verify.said}"
