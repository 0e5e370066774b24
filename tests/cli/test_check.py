"""`slice check` in a team: choosing codes, SARIF, standard input and the terminal."""

import io
import json
import sys

import pytest

from slice_engine.checks import run
from slice_engine.cli.main import main
from tests.project import write
from tests.support import code

OLD = code('''
    def share(total, parts):
        """parts must be at least 1."""
        return total / parts

    def pad(width):
        """width must be even."""
        assert width % 2 == 0
        return width

    def report():
        return pad(3)
    ''')
BOTH = ["unenforced-condition", "violating-call"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    write(tmp_path, {"my app/m.py": OLD})
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("table", "flags", "expected"),
    [
        ("", "", (1, BOTH)),
        ("", "--select violating-call,dead-guard", (1, BOTH[1:])),
        ("", "--ignore violating-call --ignore unenforced-condition", (0, [])),
        ("", "--fail-on error", (0, BOTH)),
        ("", "--fail-on warning --ignore violating-call", (0, BOTH[:1])),
        ("select = ['violating-call']", "", (1, BOTH[1:])),
        ("ignore = ['violating-call']", "--ignore unenforced-condition", (0, [])),
        ("ignore = ['violating-call']", "--select violating-call", (1, BOTH[1:])),
        ("per-file-ignores = {'m.py' = ['violating-call']}", "", (1, BOTH[:1])),
        ("per-file-ignores = {'my app/**' = ['violating-call']}", "", (1, BOTH[:1])),
        ("per-file-ignores = {'tests/' = ['violating-call']}", "", (1, BOTH)),
        ("per-file-ignores = {'m.py' = 'violating-call'}", "", (2, [])),
    ],
)
def test_choosing_codes(project, check, table, flags, expected):
    write(project, {"pyproject.toml": f"[tool.slice]\n{table}"})
    assert check(".", *flags.split()) == expected


HINTED = '''
    def cut(width, step):
        """Cut the line.

        Args:
            step (int > 0): How far to go.
        """
        if width < 1:
            raise ValueError(width)
        return width + step
'''
HINTS = ["unenforced-condition", "undocumented-condition"]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", []),
        ("--format github", []),
        ("--hints", HINTS),
        ("--hints --format github", HINTS),
        ("--hints --ignore unenforced-condition", HINTS[1:]),
        ("--select unenforced-condition", HINTS[:1]),
        ("--select undocumented-condition,dead-guard", HINTS[1:]),
        ("--json", HINTS),
    ],
)
def test_hints_are_listed_when_asked_for(project, capsys, flags, expected):
    write(project, {"h.py": HINTED})
    assert main(["check", "h.py"]) == 0  # What this run caches must not serve the next.
    assert "No findings in 1 file." in capsys.readouterr().err
    assert main(["check", "h.py", *flags.split()]) == 0
    said = capsys.readouterr().out
    assert [hint for hint in HINTS if hint in said] == expected


def test_hints_that_are_not_listed_are_not_looked_for(project, monkeypatch):
    write(project, {"h.py": HINTED})
    asked = []
    monkeypatch.setitem(run.PROJECT_RULES, HINTS[1], lambda *given: asked.append(given) or ())
    main(["check", "h.py", "--no-cache"])
    assert not asked
    main(["check", "h.py", "--no-cache", "--hints"])
    assert asked


def test_a_baseline_keeps_the_hints_that_a_run_does_not_list(project, capsys):
    write(project, {"h.py": HINTED})
    main(["check", "h.py", "--write-baseline", "known.txt"])
    capsys.readouterr()
    main(["check", "h.py", "--baseline", "known.txt"])
    assert "baseline" not in capsys.readouterr().err
    main(["check", "h.py", "--baseline", "known.txt", "--hints"])
    assert "No findings in 1 file.\nThe baseline hides 2." in capsys.readouterr().err


def test_sarif_has_help_links_and_fingerprints_that_outlive_a_move(project, check):
    def results():
        assert check(".", "--format", "sarif")[0] == 1
        [run] = check.answer["runs"]
        rules = run["tool"]["driver"]["rules"]
        assert all(
            rules[result["ruleIndex"]]["id"] == result["ruleId"] for result in run["results"]
        )
        assert all(rule["help"]["text"] for rule in rules)
        return run["results"]

    before = results()
    place = before[1]["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "my%20app/m.py"
    assert place["region"] == {"startLine": 11, "startColumn": 12, "endLine": 11, "endColumn": 18}
    assert before[1]["relatedLocations"][0]["physicalLocation"]["region"]["startLine"] == 6
    write(project, {"my app/m.py": "import os\n" + OLD})
    marks = [[result["partialFingerprints"] for result in found] for found in (before, results())]
    assert marks[0] == marks[1]


def test_sarif_and_github_paths_start_at_the_repositorys_root(project, check, monkeypatch, capsys):
    (project / ".git").mkdir()
    for folder, target in [
        (project / "my app", "."),
        (project, project),
        (project.parent, project),
    ]:
        monkeypatch.chdir(folder)
        check(str(target), "--format", "sarif")
        result = check.answer["runs"][0]["results"][1]
        places = [*result["locations"], *result["relatedLocations"]]
        uris = {place["physicalLocation"]["artifactLocation"]["uri"] for place in places}
        assert uris == {"my%20app/m.py"}
        main(["check", str(target), "--format", "github"])
        assert capsys.readouterr().out.count("::warning file=my app/m.py,") == 2


def test_standard_input_stands_for_a_file_among_its_neighbours(project, check, monkeypatch):
    text = "# coding: latin-1\nfrom m import pad\npad(1)  # é\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode("latin-1"))))
    assert check("-", "--stdin-filename", "my app/new.py") == (1, BOTH[1:])
    assert check.answer["findings"][0]["path"] == "my app/new.py"
    assert check("-", ".")[0] == 2


def test_a_terminal_gets_the_source_and_the_remedy(capsys, monkeypatch):
    main(["check", "."])
    assert len(capsys.readouterr().out.splitlines()) == 2
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    main(["check", "."])
    out, err = capsys.readouterr()
    assert out.endswith(
        code('''
        11 |     return pad(3)
           |            ^^^^^^
           = my app/m.py:6:8: width must be even
         6 |     """width must be even."""
           |        ------------------
        ''')
        + "\n"
    )
    assert "1  unenforced-condition    fix with: slice guard . --write" in err


def test_check_ends_with_how_much_was_read(tmp_path, capsys):
    source = code('''
        def hold(seats, wait):
            """Hold seats.

            Args:
                seats: Must be positive and no more than `stock`.
                wait: Works up to about 40 or so.
            """
        ''')
    (tmp_path / "hold.py").write_text(source)
    for _ in ("cold", "from the cache"):
        main(["check", "hold.py"])
        assert "1 condition read, 2 clauses not read." in capsys.readouterr().err
    main(["explain", "hold.py::hold", "--json"])
    [function] = json.loads(capsys.readouterr().out)["functions"]
    assert function["unread"] == ["no more than `stock`", "Works up to about 40 or so."]
