"""A baseline hides what it was given, hides nothing new, and loses no line that may still hold."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from slice_engine.base.settings import Code
from slice_engine.checks import many_files
from slice_engine.checks.baseline import Baseline, mark_of
from slice_engine.checks.run import findings_of
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Span
from slice_engine.workspace.workspace import Workspace
from tests.cli.test_check import BOTH, OLD
from tests.project import write
from tests.support import code, function_with

SAMPLE = code('''
    from dataclasses import dataclass


    def split(separator, margin=0.0):
        """Cut the line.

        Args:
            separator: Must be one of ';' or '|'.
            margin: Must be at least 0.
        """
        return separator, margin


    def scale(factor, unit=0):
        """factor must be between 1 and 10. unit must be positive."""
        if not 1 <= factor < 10:
            raise ValueError('bad factor')
        return factor * unit


    def label(text, width):
        """Pad the text, which must be suitable for the printer.

        text must be compatible with the font.
        """
        assert (text, 'no text')
        if width > 80:
            raise ValueError('too wide')
        return text.ljust(width)


    @dataclass
    class Box:
        """A box.

        Attributes:
            side: Must be positive.
        """

        side: int

        @property
        def rate(self):
            """Must be positive."""

        @rate.setter
        def rate(self, value): ...


    def half(n):
        """n must be even.

        >>> half(+3)
        1
        """
        return n // 2


    def report(box: Box):
        split(',')
        split(';', -.5)
        box.rate = 0
        return f'{Box(0)!r:>9}'
    ''')
# Each is what a release wrote for SAMPLE, and must go on hiding all of it.
FORMAT_1 = code("""
    # slice baseline, format 1
    m.py contract-conflict half 9479e4adad49
    m.py contract-conflict scale 5b2307be33a1
    m.py dead-guard label 749c95281bfd
    m.py guard-mismatch scale b964da0058dd
    m.py undocumented-condition label 493fae76d5a5
    m.py unread-condition label 293ad1f11a6f
    m.py violating-call report 3a6fe1e0f255
    m.py violating-call report 62839e01a0d3
    m.py violating-call report c3f1addf36ca
    m.py violating-call report dddd70367e46
    """)
FORMAT_2 = code("""
    # slice baseline, format 2
    m.py contract-conflict half ed2a404e7fa8-ed2a
    m.py contract-conflict scale 602beb909e02-36da
    m.py dead-guard label fdaab201c299-fdaa
    m.py guard-mismatch scale 90222c29a825-9022
    m.py undocumented-condition label 98465fba4bfc-9846
    m.py unread-condition label 637623c087d4-6376
    m.py violating-call report 072273a8866a-16de
    m.py violating-call report 374701d74ad0-3747
    m.py violating-call report a40e6803f6ed-a40e
    m.py violating-call report a982c774e3d1-a982
    """)
PAD = function_with("width must be even.", "width", "assert width % 2 == 0", "pad")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def later_release(monkeypatch):
    """Reword every message, and underline one character less."""
    real = many_files.findings_of

    def findings_of(*arguments):
        for finding in real(*arguments):
            start, end = finding.location.within
            location = finding.location._replace(within=Span(start, end - 1))
            yield finding._replace(message="other words", location=location)

    monkeypatch.setattr(many_files, "findings_of", lambda *arguments: list(findings_of(*arguments)))


def new_lines(check, text):
    """Return the lines of `m.py` that have a finding which the baseline does not hide."""
    Path("m.py").write_text(text)
    check(".", "--baseline", "b.txt")
    return [text.splitlines()[row["line"] - 1].strip() for row in check.answer["findings"]]


def test_a_baseline_follows_old_findings_and_hides_no_new_one(project, check):
    write(project, {"my app/m.py": OLD})
    assert check(".", "--write-baseline", "b.txt") == (0, [])
    header, *lines = (project / "b.txt").read_text().splitlines()
    assert (header, len(lines), lines) == ("# slice baseline, format 2", 2, sorted(lines))
    (project / "b.txt").write_text("\r\n".join([header, *lines]), encoding="utf-8-sig")
    moved = "import os\n\n" + OLD.replace("pad(3)", "pad(\n        3,\n    )")
    for text, new in [
        (moved, []),
        (moved.replace("    return pad", "    pad(3)\n    return pad"), BOTH[1:]),
        (moved + "pad(3)", BOTH[1:]),
        (OLD.replace("pad(3)", "pad(5)"), BOTH[1:]),
        (OLD.replace("at least 1", "at least 2"), BOTH[:1]),
    ]:
        write(project, {"my app/m.py": text})
        assert check(".", "--baseline", "b.txt") == (int(bool(new)), new)


def test_only_what_was_looked_for_is_obsolete_or_dropped(project, check, monkeypatch):
    write(project, {"other.py": OLD, "my app/m.py": OLD})
    write(project, {"pyproject.toml": "[tool.slice]\nbaseline = 'b.txt'"})
    assert check(".")[0] == 2 and "--write-baseline" in check.answer["error"]
    check(".", "--write-baseline", "b.txt")
    write(project, {"my app/m.py": OLD.replace("pad(3)", "pad(4)")})
    monkeypatch.chdir("my app")
    for words, obsolete in [(".", 1), (". --ignore violating-call", 0), ("m.py::share", 0)]:
        assert check(*words.split()) == (0, [])
        assert check.answer["baseline"] == {"hidden": 1, "obsolete": obsolete}
    check(".", "--write-baseline", "../b.txt")
    assert check("..") == (0, []) and check.answer["baseline"] == {"hidden": 3, "obsolete": 0}
    (project / "other.py").unlink()
    assert check("..") == (0, []) and check.answer["baseline"] == {"hidden": 1, "obsolete": 2}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("import os\n", "is not a baseline"),
        ("# slice baseline, format 3\n", "needs a newer slice"),
        (
            "# slice baseline, format 1\n<<<<<<< HEAD\n",
            "b.txt:2: the baseline has a merge conflict",
        ),
    ],
)
def test_another_file_is_not_written_over(project, check, text, cause):
    (project / "b.txt").write_text(text)
    assert check(".", "--write-baseline", "b.txt")[0] == 2
    assert cause in check.answer["error"] and (project / "b.txt").read_text() == text


@pytest.mark.parametrize("baseline", [FORMAT_1, FORMAT_2])
def test_a_stored_baseline_outlives_our_wording(project, check, later_release, baseline):
    write(project, {"b.txt": baseline})
    assert new_lines(check, SAMPLE) == []
    assert check.answer["baseline"] == {"hidden": 10, "obsolete": 0}
    assert len(new_lines(check, SAMPLE + "split(' ')\n")) == 1
    assert (
        len(new_lines(check, SAMPLE.replace("    split(',')", "    split(',')\n    Box(-1)"))) == 1
    )


@pytest.mark.parametrize("baseline", [FORMAT_1, FORMAT_2])
def test_a_stored_baseline_outlives_the_formatter(project, check, baseline):
    write(project, {"b.txt": baseline, "m.py": SAMPLE.replace("(+3)", "( +3 )")})
    options = ["line-length=16", "format.indent-style='tab'", "format.docstring-code-format=true"]
    ruff = [sys.executable, "-m", "ruff", "format", *(f"--config={option}" for option in options)]
    subprocess.run([*ruff, "m.py"], check=True)
    formatted = (project / "m.py").read_text()
    assert "-0.5" in formatted
    assert new_lines(check, "import os\r\n" + formatted.replace("\n", "\r\n")) == []


@pytest.mark.parametrize("baseline", [FORMAT_1, FORMAT_2])
def test_the_new_one_of_two_like_findings_is_reported(project, check, baseline):
    write(project, {"b.txt": baseline})
    assert new_lines(check, SAMPLE.replace("split(',')", "split('x')\n    split(',')")) == [
        "split('x')"
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("split(',')", "split(' ')"),
        ("split(',')", "split('')"),
        ("split(';', -.5)", "split(';', -5)"),
        ("box.rate = 0", "box.rate = -1"),
        ("1 <= factor < 10", "1 < factor <= 10"),
        ("half(+3)", "half(5)"),
    ],
)
def test_another_fault_in_the_same_place_is_new(project, check, old, new):
    write(project, {"b.txt": FORMAT_2})
    [line] = new_lines(check, SAMPLE.replace(old, new))
    assert new in line


@pytest.mark.parametrize(
    "entry",
    [
        "Args:\n    {}: Must be even.",
        "Parameters\n---\n{} : int\n    Must be even.",
        ":param {}: Must be even.",
    ],
)
def test_the_same_words_for_another_parameter_are_new(project, check, entry):
    first, second = (
        function_with(f"Add.\n\n{entry.format(name)}", "a, b", "return a + b") for name in "ab"
    )
    write(project, {"m.py": first})
    check(".", "--write-baseline", "b.txt")
    assert (
        new_lines(check, first.replace("Add.", "Sum.").replace("be even", "be\n            even"))
        == []
    )
    assert len(new_lines(check, second)) == 1


def test_syntax_that_only_a_newer_python_parses_has_the_same_fingerprint(project, check):
    source = PAD.replace("(width)", "(width, text)") + """pad(3, f"{{{row['a']!r:>{n}}")"""
    write(project, {"m.py": source})
    check(".", "--write-baseline", "b.txt")
    assert new_lines(check, source.replace("'a'", '"a"')) == []
    assert len(new_lines(check, source.replace("'a'", '"b"'))) == 1


def test_an_open_text_has_the_marks_of_its_saved_file(project):
    module, workspace = Module(SAMPLE, project / "m.py"), Workspace()
    findings = findings_of(workspace, workspace.open(module), [Code.CONTRACT_ONLY])
    for text in (FORMAT_1, FORMAT_2):
        write(project, {"b.txt": text})
        marks = [mark_of(finding, module) for finding in findings]
        hidden, unused = Baseline(project / "b.txt").match(module.path, marks)
        assert (len(hidden), unused) == (len(findings), [])


def test_writing_converts_the_lines_that_were_checked_and_keeps_the_rest(project, check):
    write(project, {"m.py": SAMPLE, "b.txt": FORMAT_1 + "# Ask Kim before you add to this."})
    check(".", "--select", "violating-call", "--write-baseline", "b.txt")
    assert new_lines(check, SAMPLE) == [] and "format 1" in check.said
    check(".", "--write-baseline", "b.txt")
    expected = FORMAT_2.replace("\n", "\n# Ask Kim before you add to this.\n", 1)
    assert (project / "b.txt").read_text() == expected


@pytest.mark.parametrize(
    ("name", "content", "target"),
    [
        ("app/m.py", b"def (", "."),
        ("app/m.py", b"\xff", "."),
        ("app/sizes.py", b"\xff", "."),
        ("app/sizes.py", PAD.replace("== 0", "==").encode(), "."),
        ("app/sizes.py", PAD.replace("== 0", "==").encode(), "app/m.py"),
        ("app/marks.py", PAD.replace("(width):", "(width").encode(), "."),
        ("venv/lib/python3.12/site-packages/kit.py", None, "."),
        ("docs/conf.py", None, "app"),
    ],
)
def test_no_line_is_lost_for_what_a_run_could_not_see(project, check, name, content, target):
    files = {
        "venv/pyvenv.cfg": "",
        "venv/bin/python": "",
        "venv/lib/python3.12/site-packages/kit.py": PAD,
        "docs/conf.py": OLD,
        "app/sizes.py": PAD,
        "app/marks.py": PAD,
        "app/compat.py": "from kit import pad",
        "app/m.py": "import sizes\nsizes.pad(1)",
        "app/star.py": "from marks import *\npad(1)",
        "app/direct.py": "import kit\nkit.pad(1)",
        "app/indirect.py": "import compat\ncompat.pad(1)",
    }
    write(project, files)
    check(".", "--write-baseline", "b.txt")
    before = set((project / "b.txt").read_text().splitlines())
    assert len(before) == 7
    (project / name).write_bytes(content) if content else (project / name).unlink()
    check(target, "--write-baseline", "b.txt")
    assert before <= set((project / "b.txt").read_text().splitlines())


def test_no_line_is_lost_for_a_folder_that_may_not_be_read(project, check, monkeypatch):
    def refusing(real):
        def call(path, **options):
            if Path(path).parent.name == "locked":
                raise PermissionError(13, "Permission denied")
            return real(path, **options)

        return call

    write(project, {"locked/m.py": OLD})
    check(".", "--write-baseline", "b.txt")
    with monkeypatch.context() as patch:  # No mode keeps root out.
        for name in ("stat", "lstat"):
            patch.setattr(os, name, refusing(getattr(os, name)))
        assert check(".") == (0, [])
        check(".", "--write-baseline", "b.txt")
    assert "Wrote 2 findings" in check.said


def test_a_broken_file_keeps_no_line_of_a_file_that_does_not_use_it(project, check):
    write(project, {"m.py": OLD, "other.py": ""})
    check(".", "--write-baseline", "b.txt")
    write(project, {"m.py": OLD.replace("pad(3)", "pad(4)"), "other.py": "def ("})
    check(".", "--write-baseline", "b.txt")
    assert "violating-call" not in (project / "b.txt").read_text()
