"""Guards suit the module and the project around them."""

import subprocess
import sys

import pytest

from slice_engine import guard
from slice_engine.base.errors import SliceError
from slice_engine.base.settings import Style
from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.kinds import Kind
from slice_engine.emit import ruff
from tests.emit.support import guard_for
from tests.project import write
from tests.support import code, load

POSITIVE = c.Compare(">", c.Constant(0))
STRICT = """
    [lint]
    select = ["ALL"]
    ignore = ["D", "INP", "CPY", "DOC", "COM812"]
    """
LINTED = '''
    def pace(workers: int, marks: list[int], mode: str, limit_of_all_workers_together: int) -> int:
        """Pace the work.

        workers must be at least 7, and at most limit_of_all_workers_together.
        marks must be strictly increasing. mode must be "fast" or "safe".
        """
        return workers + len(marks) + len(mode) + limit_of_all_workers_together
    '''


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_guards_pass_the_strictest_ruff_settings(tmp_path, newline):
    (tmp_path / "ruff.toml").write_text("line-length = 96\n" + code(STRICT))
    file = tmp_path / "pace.py"
    outcome = guard(code(LINTED).replace("\n", newline), path=file)
    assert len(outcome.reports[0].guards) == 4
    assert "raise ValueError(msg)" in outcome.source
    assert outcome.source.count("noqa") == 1
    file.write_bytes(outcome.source.encode())
    for tool in (["check"], ["format", "--diff"]):
        result = subprocess.run([sys.executable, "-m", "ruff", *tool, file], capture_output=True)
        assert result.returncode == 0, result.stdout
    assert guard(outcome.source, path=file).source == outcome.source


@pytest.mark.parametrize(
    ("name", "style", "expected"),
    [("m.py", None, "raise"), ("m.py", Style.ASSERT, "assert"), ("test_m.py", None, "assert")],
)
def test_a_ban_on_assert_decides_only_where_no_style_is_set(tmp_path, name, style, expected):
    (tmp_path / "pyproject.toml").write_text(
        '[tool.ruff.lint]\nselect = ["S101"]\nper-file-ignores = {"test_*" = ["S101"]}'
    )
    assert expected in guard_for(POSITIVE, path=tmp_path / name, style=style)[0]


def test_the_name_of_a_message_hides_nothing_that_the_body_reads(tmp_path):
    (tmp_path / "ruff.toml").write_text('lint.select = ["S101", "EM"]')
    text, _ = guard_for(POSITIVE, body="return msg", above="msg = 1", path=tmp_path / "m.py")
    assert load(text)["f"](1) == 1


@pytest.mark.parametrize(
    ("file", "text", "has_pairwise"),
    [
        ("pyproject.toml", '[project]\nrequires-python = "<4, >=3.9"', False),
        ("pyproject.toml", '[project]\nrequires-python = ">=3.10"', True),
        ("pyproject.toml", '[tool.poetry.dependencies]\npython = "^3.8"', False),
        ("setup.cfg", "[options]\npython_requires = >=3.8", False),
        ("ruff.toml", 'target-version = "py39"', False),
    ],
)
def test_a_guard_runs_on_the_oldest_python(tmp_path, file, text, has_pairwise):
    (tmp_path / file).write_text(text)
    source, _ = guard_for(q.INCREASING, "x: list[int]", path=tmp_path / "src" / "m.py")
    assert ("pairwise" in source) == has_pairwise
    with pytest.raises(AssertionError):
        load(source)["f"]([2, 1])


def test_a_standard_module_that_the_project_hides_is_not_imported(tmp_path):
    for name in ("numbers", "re"):
        (tmp_path / f"{name}.py").touch()
    source, _ = guard_for(c.IsType((Kind.INTEGER,)), path=tmp_path / "m.py")
    assert "import" not in source
    with pytest.raises(AssertionError):
        load(source)["f"](2.0)
    assert "re.py" in guard_for(c.Matches("a"), "x: str", path=tmp_path / "m.py")[1][0]


BLACK = "[tool.black]\nline-length = 45\n"
RUFF = "[tool.ruff]\nline-length = 45\n"


@pytest.mark.parametrize(
    ("files", "is_wrapped"),
    [
        ({".flake8": "[flake8]\nmax-line-length = 45"}, True),
        ({".flake8": "[flake8]\nmax-line-length = 99999"}, False),
        ({"pyproject.toml": BLACK.replace("45", "60")}, False),
        ({"pyproject.toml": BLACK, "src/tox.ini": "[tox]"}, True),
        ({"pyproject.toml": BLACK, "src/.git": ""}, False),
        ({"pyproject.toml": f"{BLACK}[tool.ruff.lint]"}, True),
        ({"pyproject.toml": f"{BLACK}[tool.ruff.format]"}, False),
        ({"pyproject.toml": RUFF, "src/pyproject.toml": BLACK.replace("45", "99")}, True),
        ({"pyproject.toml": RUFF, "ruff.toml": ""}, False),
        ({"pyproject.toml": f"{RUFF}required-version = '==0.1.0'"}, True),
        ({"pyproject.toml": f"{RUFF}exclude = ['src']\nforce-exclude = true"}, True),
        ({"pyproject.toml": f"{BLACK}[tool.ruff]\nextend = 'a/b'", "a/b": "line-length = 99"}, False),
        ({"src/ruff.toml": "extend = '../pyproject.toml'", "pyproject.toml": RUFF}, True),
        ({"ruff.toml": "extend = 'ruff.toml'\nline-length = 45"}, True),
        ({"ruff.toml": "extend = 'gone.toml'\nline-length = 45"}, True),
        ({"ruff.toml": "line-length = [", "pyproject.toml": "tool = 1"}, False),
    ],
)  # fmt: skip
def test_a_guard_keeps_to_the_projects_line_length(tmp_path, files, is_wrapped):
    write(tmp_path, files)
    source, _ = guard_for(POSITIVE, path=tmp_path / "src" / "m.py")
    lines = source[source.index("assert") : source.index("pass")].count("\n")
    assert lines == (3 if is_wrapped else 1)
    assert '"x must be positive, got {x}"' in source


@pytest.mark.parametrize(
    "unloadable",
    ["required-version = '==0.1.0'", "lint.extend-select = ['UP038', 'XY1']", "lint.new = {a = 1}"],
)
def test_settings_for_another_version_of_ruff_still_hold(tmp_path, unloadable):
    own = "extend = 'base.toml'\nlint.per-file-ignores = {'my_tests/*' = ['S101', 'XY2']}"
    base = "lint.select = ['S', 'EM', 'XY3']\nformat.quote-style = 'single'"
    write(tmp_path, {"ruff.toml": f"{own}\n{unloadable}", "base.toml": base})
    assert "msg = f'x must" in guard_for(POSITIVE, path=tmp_path / "m.py")[0]
    assert "assert" in guard_for(POSITIVE, path=tmp_path / "my_tests" / "m.py")[0]


def test_a_ruff_that_does_not_answer_is_an_error_with_its_cause(tmp_path, monkeypatch):
    (program := tmp_path / "ruff").write_text("#!/bin/sh\nexec sleep 60\n")
    program.chmod(0o755)
    monkeypatch.setattr(ruff, "find_ruff_bin", lambda: program)
    monkeypatch.setattr(ruff, "_SECONDS", 0.01)
    with pytest.raises(SliceError, match="ruff took more than"):
        guard_for(POSITIVE)


def test_ruffs_quotes_beat_the_modules_habit(tmp_path):
    write(tmp_path, {"ruff.toml": "format.quote-style = 'double'"})
    above = f"NAMES = {list('abcdefghijkl')}"
    assert 'f"x must' in guard_for(POSITIVE, above=above, path=tmp_path / "m.py")[0]


@pytest.mark.parametrize(("names", "quote"), [("a", '"'), ("abcdefghijkl", "'")])
def test_a_guard_has_the_quotes_that_its_module_prefers(names, quote):
    assert f"f{quote}x must" in guard_for(POSITIVE, above=f"NAMES = {list(names)}")[0]
