"""Running examples: what they mean, and the ordinary accidents."""

import os
import socket
import sys
import time
from pathlib import Path

import pytest

from slice_engine.actions.examples.function import run_examples
from slice_engine.base.settings import Settings
from slice_engine.runtime.sandbox.interpreter import find_interpreter
from slice_engine.syntax.module import Module
from tests.support import function_with


def run(docstring, body="return n", above="", below="", path=None, **settings):
    module = Module(above + function_with(docstring, "n", body) + below, path)
    return run_examples(module, module.find("f"), Settings(**settings))


@pytest.mark.parametrize(
    ("docstring", "passes"),
    [
        (">>> xs = [1,\n...       2]\n>>> for x in f(xs):\n...     print(x)\n1\n2", [True]),
        (">>> f(1) == 1\n>>> f(1) == 2", [True, False]),
        (">>> f('a')\n\"a\"\n>>> f(1)\n1.0", [True, False]),
        (">>> print(f('a\\n\\nb'))\na\n<BLANKLINE>\nb", [True]),
        (
            ">>> f(list(range(9)))  # doctest: +ELLIPSIS\n[0, ..., 8]\n>>> f(1)  # doctest: +SKIP\n2",
            [True],
        ),
        (
            ">>> 1 / f(0)\nTraceback (most recent call last):\n  ...\nZeroDivisionError: division by zero",
            [True],
        ),
        (">>> 1 / f(0)\nTraceback (most recent call last):\nValueError: division by zero", [False]),
        (">>> f(0)\nTraceback (most recent call last):\nValueError", [False]),
        ("assert f(1) == 1\nassert f(0)", [True, False]),
        ("f(0.3333333333) = 0.3333333 and f([1]) ➞ [2]", [True, False]),
        (">>> import no_such_module\n>>> f(1)\n1", [False, True]),
    ],
)
def test_examples_mean_what_their_authors_meant(docstring, passes):
    assert [result.passed for result in run(docstring)] == passes


@pytest.mark.parametrize(
    ("accident", "cause"),
    [
        ("while True: pass", "ran for more than 1 s"),
        ("input()", "asked for input"),
        ("os._exit(3)", "exited with status 3"),
        ("sys.exit(4)", "SystemExit: 4"),
        ("os.abort()", "crashed"),
        ("bytearray(20 << 30)", "memory limit"),
        ("while True: print('x' * 999)", "printed more than 1 MB"),
    ],
)
def test_an_accident_is_one_failed_example_with_its_cause(accident, cause):
    docstring = ">>> k = 0\n>>> f(1)\n1\n>>> f(k)\n0"
    body = f"if n:\n    {accident}\nreturn n"
    failed, passed = run(docstring, body, "import os, sys\n", example_timeout=1)
    assert (failed.passed, passed.passed) == (False, True)
    assert cause in failed.actual


def test_a_run_gives_up_once_twenty_examples_have_not_finished():
    results = run(">>> f(1)\n1\n" * 22, "os._exit(3)", "import os\n")
    assert ["not run" in result.actual for result in results] == [False] * 20 + [True] * 2


def test_secrets_stay_out_of_the_child(monkeypatch):
    monkeypatch.setenv("SLICE_API_KEY", "hush")
    monkeypatch.setenv("DATABASE_URL", "hush")
    [result] = run(">>> 'hush' in f(os.environ).values()\nFalse", above="import os\n")
    assert result.passed


def test_writes_are_kept_to_the_scratch_folder(tmp_path):
    outside = tmp_path / "outside"
    docstring = f">>> f('inside')\n1\n>>> f({str(outside)!r})\n1"
    body = "with open(n, 'w') as file:\n    return file.write('x')"
    assert [result.passed for result in run(docstring, body)] == [True, False]
    assert not outside.exists()
    assert all(result.passed for result in run(docstring, body, confine_examples=False))


def test_a_connection_to_our_listener_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        docstring = f">>> f({listener.getsockname()})"
        arguments = (docstring, "socket.create_connection(n).close()", "import socket\n")
        assert "cannot use the network" in run(*arguments)[0].actual
        assert run(*arguments, confine_examples=False)[0].passed


def test_a_child_left_running_is_ended():
    body = "return subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)']).pid"
    [result] = run(">>> f(0)\n0", body, "import subprocess, sys\n")
    status = Path(f"/proc/{int(result.actual)}/status")
    for _ in range(200):
        try:
            if "zombie" in status.read_text():
                return
        except OSError:
            return
        time.sleep(0.05)
    pytest.fail("the process survived")


def test_definitions_are_loaded_and_the_script_is_not():
    above = "import missing\nTABLE = {}\nfor key in 'ab':\n    TABLE[key] = 1\nraise SystemExit\ndef broken(:\n"
    below = "def later():\n    return len(TABLE)\nanswer = input()\nif __name__ == '__main__':\n    TABLE = 0\n"
    [result] = run("f(1) = 3", "return n + later()", above, below)
    assert result.passed, result.actual


def test_relative_imports_flags_and_extra_globals_work(tmp_path):
    package = tmp_path / "package"
    package.mkdir()
    (package / "__init__.py").write_text("from .main import f\n")
    (package / "main.py").write_text("def f(n): 'the saved version'\n")
    (package / "other.py").write_text("WORD = 'abcdef'\n")
    [result] = run(
        ">>> f(extra)\n'abc...!'",
        "return WORD + n",
        "from .other import WORD\n",
        path=package / "main.py",
        doctest_flags=("ELLIPSIS",),
        example_setup="extra = '!'",
    )
    assert result.passed, result.actual


def test_the_interpreter_is_the_setting_then_the_active_one_then_the_projects(
    tmp_path, monkeypatch
):
    for name in (".venv", "active"):
        (tmp_path / name / "bin").mkdir(parents=True)
        os.symlink(sys.executable, tmp_path / name / "bin/python")
    file = tmp_path / "src" / "a.py"
    assert find_interpreter(None, file)[0] == str(tmp_path / ".venv/bin/python")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    assert find_interpreter(None, file)[0] == str(tmp_path / "active/bin/python")
    assert find_interpreter(sys.executable, file)[0] == sys.executable
