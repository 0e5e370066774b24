"""`slice examples` gives the verdict that pytest gives."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from slice_engine.actions.examples.pipeline import request_for, run_modules
from slice_engine.base.settings import Settings
from slice_engine.cli.main import main
from slice_engine.syntax.module import Module
from tests.support import code, function_with

RUNS_DOCTESTS = "[pytest]\naddopts = --doctest-modules\n"


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(files, *targets):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(code(text))
        main(["examples", *(targets or ["."]), "--json", "--python", sys.executable])
        return json.loads(capsys.readouterr().out)

    return run


def verdicts(document):
    failed = [row for row in document["examples"] if not row["passed"]] + document["errors"]
    rows = {"passed": document["examples"], "skipped": document["skipped"], "failed": failed}
    return {row["function"]: verdict for verdict, some in rows.items() for row in some}


def module_with(*docstrings):
    return "".join(
        function_with(f"Do.\n\n{text}", "", name=f"f{n}") for n, text in enumerate(docstrings)
    )


DOCTESTS = [
    ">>> [1].pop()",
    ">>> x = 1",
    ">>> 1 == 1",
    ">>> 'a'\n\"a\"",
    ">>> 'a'\nu'a'",
    ">>> b'a'  # doctest: +ALLOW_BYTES\n'a'",
    ">>> 3.14159, 12.0  # doctest: +NUMBER\n(3.14, 1.2e1)",
    ">>> 3.16  # doctest: +NUMBER\n3.14",
    ">>> list(range(9))\n[0, ..., 8]",
    ">>> list(range(9))  # doctest: -ELLIPSIS\n[0, ..., 8]",
    ">>> print('a\\n')\na",
    ">>> print('a', end='')\na\n>>> 6\n6\n>>> _ + 1\n7",
    ">>> 1\n1 ",
    ">>> 1 / 0  # doctest: +SKIP",
    ">>> import pytest\n>>> pytest.skip('later')\n>>> 1 / 0",
    ">>> 1 +\nTraceback (most recent call last):\nSyntaxError: invalid syntax",
    ">>> int('')\nTraceback (most recent call last):\nValueError",
    ">>> int('')  # doctest: +IGNORE_EXCEPTION_DETAIL\nTraceback (most recent call last):\na.ValueError: b",
    ">>> e = KeyError(1); e.add_note('why'); raise e\nTraceback (most recent call last):\nKeyError: 1",
    ">>> import csv, sys\n>>> w = csv.writer(sys.stdout, lineterminator='\\n')\n>>> _ = w.writerow('ab')\na,b",
    ">>> def g(): pass\n>>> import inspect; print(inspect.getsource(g), end='')\ndef g(): pass",
    ">>> getfixture('tmp_path').is_dir()\nTrue",
    ">>> open('data.txt').read()\n'kept\\n'",
    ">>> with open('data.txt', 'w') as file: file.write('kept\\n')\n5",
]


def test_each_verdict_is_pytests_own_where_the_project_runs_doctests(run):
    files = {"m.py": module_with(*DOCTESTS), "pytest.ini": RUNS_DOCTESTS, "data.txt": "kept"}
    ours = verdicts(run(files))
    command = [sys.executable, "-m", "pytest", "-v", "--disable-plugin-autoload", "m.py"]
    lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    rows = (line.removeprefix("m.py::m.").split() for line in lines if line.startswith("m.py::"))
    assert ours == {name: verdict.lower() for name, verdict, *_ in rows}
    assert len(ours) == len(DOCTESTS)


def test_elsewhere_only_the_spelling_is_forgiven(run):
    forgiven = [">>> 1 == 1", ">>> ['a', 1]\n[\"a\",1]", "```\n>>> 1\n1\n```", ">>>1\n1"]
    wrong = [">>> 1 == 2", ">>> 'a'\nu'a'", ">>> [1].pop()", ">>> 'a b'\n'ab'"]
    found = verdicts(run({"m.py": module_with(*forgiven, *wrong)}))
    assert [*found.values()] == ["passed"] * 4 + ["failed"] * 4


KINDS = '''
    """>>> 1
    1
    """
    import functools, sys

    __test__ = {"more": ">>> 2\\n2"}

    class Box:
        """>>> Box().size
        4
        """

        @functools.cached_property
        def size(self):
            """>>> Box().size
            3
            """
            return 3

    def filled():
        """>>> filled()
        %d
        """
        def inner():
            """inner() returns 5"""
            return 5
        return 7

    filled.__doc__ %= 7

    if sys.platform == "none":
        def absent():
            """>>> absent()"""
    '''


def test_every_kind_of_docstring_runs_and_is_found_in_the_file(run):
    document = run({"m.py": KINDS})
    assert [(row["function"], row["line"], row["passed"]) for row in document["examples"]] == [
        ("__doc__", 1, True),
        ("__test__.more", 6, True),
        ("Box", 9, False),
        ("Box.size", 15, True),
        ("filled", 21, True),
        ("filled.inner", 25, True),
    ]
    assert [row["function"] for row in document["skipped"]] == ["absent"]
    assert [*verdicts(run({}, "m.py::Box"))] == ["Box", "Box.size"]


def test_a_package_has_one_child_until_an_example_ends_it(run):
    pid = ">>> import os; os.getpid()\n0"
    files = {
        "p/__init__.py": "",
        "p/a.py": module_with(pid),
        "p/b.py": module_with(
            pid, ">>> import os\n>>> os.abort()\n>>> 1\n1", ">>> while 1: pass", pid
        ),
        "pyproject.toml": "[tool.slice]\nexample-timeout = 2",
    }
    first, same, crash, after, hang, later = (row["actual"] for row in run(files)["examples"])
    assert first == same != later
    assert (crash[:19], after, hang) == ("the process crashed", "1", "it ran for more than 2 s")


@pytest.mark.parametrize("script", ["name = input()", "import os; os._exit(1)"])
def test_a_script_that_will_not_load_gives_each_docstring_what_it_needs(run, script):
    source = f'class A:\n    """>>> A.n\n    2\n    """\n    n = 2\n{script}\n'
    document = run({"a.py": source + module_with(">>> f0()"), "b.py": module_with(">>> 1\n1")})
    assert [row["passed"] for row in document["examples"]] == [True] * 3
    assert [note["path"] for note in document["notes"]] == ["a.py"]


def test_examples_fail_with_the_cause_if_no_child_can_start_them(tmp_path):
    (python := tmp_path / "python").write_text("#!/bin/sh\nexit 7\n")
    python.chmod(0o755)
    (tmp_path / "conftest.py").touch()
    module = Module(module_with(">>> 1\n1", ">>> 2\n2"), tmp_path / "m.py")
    [(_, result)] = run_modules([request_for(module, Settings(python=str(python)))])
    causes = [example.actual for docstring in result.docstrings for example in docstring.examples]
    assert causes == ["the module did not load: the process exited with status 7"] * 2


def test_a_fixture_that_kills_the_child_costs_no_example(run):
    conftest = "import os, pytest\n@pytest.fixture(autouse=True)\ndef end(): yield; os._exit(5)"
    document = run({"m.py": module_with(">>> 1\n1", ">>> 2\n2"), "conftest.py": conftest})
    assert verdicts(document) == {"f0": "passed", "f1": "passed"}
    assert "exited with status 5" in document["notes"][0]["note"]


CONFTEST = """
    import pytest

    collect_ignore = ["old.py"]

    @pytest.fixture(autouse=True)
    def fresh(doctest_namespace):
        doctest_namespace["basket"] = []

    def pytest_collection_modifyitems(items):
        for item in items:
            if item.name == "m.f2":
                item.add_marker(pytest.mark.skip(reason="slow"))
    """


def test_the_projects_fixtures_marks_and_filters_hold(run):
    adds = ">>> basket.append(1); basket\n[1]"
    document = run(
        {
            "m.py": module_with(
                adds, adds, ">>> 1 / 0", ">>> import warnings; warnings.warn('boo')"
            ),
            "old.py": module_with(">>> 1 / 0").replace("f0", "old"),
            "conftest.py": CONFTEST,
            "tox.ini": "[pytest]\nfilterwarnings = error:boo\naddopts = -x -n 9",
            "gpu/conftest.py": "import pytest; pytest.importorskip('no_such_package')",
            "gpu/n.py": module_with(">>> 1 / 0").replace("f0", "gpu"),
        },
        "gpu/..",
    )
    expected = {"f0": "passed", "f1": "passed", "f2": "skipped", "f3": "failed", "old": "skipped"}
    expected["gpu"] = "skipped"
    assert (verdicts(document), document["notes"]) == (expected, [])


def test_examples_run_without_a_conftest_that_is_broken(run):
    document = run({"m.py": module_with(">>> 1\n1"), "conftest.py": "import no_such_thing"})
    assert verdicts(document) == {"f0": "passed"}
    assert "no_such_thing" in document["notes"][0]["note"]


@pytest.mark.parametrize("extra", [{}, {"conftest.py": ""}])
def test_a_projects_file_never_stands_in_for_a_module_of_ours(run, tmp_path, monkeypatch, extra):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    names = ["json", "doctest", "difflib", "code", "signal", "asyncio", "select", "traceback"]
    files = {f"{name}.py": "raise SystemExit('imported')" for name in names}
    source = "import secrets\nasync def one(): return 1\n"
    source += module_with(">>> one()\n1\n>>> secrets.KEY\n'a...'\n>>> 1\n2")
    document = run({**files, **extra, "secrets.py": "KEY = 'abc'", "m.py": source}, "m.py")
    assert [row["actual"] for row in document["examples"]] == ["1", "'abc'", "1"]
    assert [row["passed"] for row in document["examples"]] == [True, True, False]


def test_pytest_may_lie_on_the_projects_own_path(run, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(pytest.__file__).parents[1]))
    document = run({"m.py": module_with(">>> basket\n[]"), "conftest.py": CONFTEST})
    assert (verdicts(document), document["notes"]) == ({"f0": "passed"}, [])


def test_a_failure_is_shown_whole_with_its_white_space(run, capsys):
    run({"m.py": module_with(">>> print('x' * 9000, 'a ')\n" + "x" * 9000 + " a")})
    main(["examples", "m.py"])
    shown = capsys.readouterr().out
    assert f"actual    {'x' * 9000} a \n" in shown
    assert "only white space differs" in shown


def test_unsaved_text_is_what_its_package_imports(tmp_path):
    (package := tmp_path / "p").mkdir()
    (package / "__init__.py").write_text("from p.a import f\n")
    for name in "ab":
        (package / f"{name}.py").write_text("N = f = 0\n")
    text = "\ufefffrom p.b import N\r\n" + function_with(">>> import p; p.f()\n2", "", "return N")
    request = request_for(Module(text, package / "a.py"), Settings())
    [(_, result)] = run_modules([request], {package / "b.py": "N = 2"})
    assert (result.docstrings[0].verdict, result.notes) == ("1 passed", ())
