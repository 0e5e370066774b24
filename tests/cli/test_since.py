"""`slice check --since`, in real repositories."""

import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from slice_engine.checks import many_files
from tests.project import write

SIZES = '''
    def pad(width):
        """width must be at least 1."""
        assert width >= 1
'''
FILES = {
    "shop/__init__.py": "",
    "shop/sizes.py": SIZES,
    "shop/old.py": "from shop.sizes import pad\n\ndef first():\n    pad(0)\n\npad(-1)",
    "app.py": "from shop.sizes import pad\npad(3)",
}


def git(*words):
    identity = ["-c", "user.name=Kim", "-c", "user.email=kim@example.com"]
    settings = ["-c", "commit.gpgsign=false", "-c", "protocol.file.allow=always"]
    subprocess.run(["git", *identity, *settings, *words], check=True, capture_output=True)


def commit():
    git("add", "-A")
    git("commit", "-m", "Work")


def edit(name, old, new):
    assert old in Path(name).read_text()
    Path(name).write_text(Path(name).read_text().replace(old, new))


def tighten(name="shop/sizes.py"):
    edit(name, "1", "5")


@pytest.fixture
def repository(tmp_path, monkeypatch):
    write(folder := tmp_path / "my repo", FILES)
    monkeypatch.chdir(folder)
    git("init")
    commit()
    return folder


@pytest.fixture
def new(check, repository):
    def places(*targets, since="HEAD"):
        status, _ = check(*targets or ["."], "--since", since)
        found = [f"{row['path']}:{row['line']}" for row in check.answer["findings"]]
        assert status == bool(found)
        return found

    return places


def test_the_callers_of_a_tightened_function_are_new_and_nothing_is_written(new, check):
    assert new() == [] and "Left out 2 findings that HEAD had too." in check.said
    tighten()
    os.utime("app.py", (0, 0))  # `git diff` would refresh the index for this.
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert new() == new("app.py") == new(".", "--no-cache") == ["app.py:2"]
    assert before == {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    git("add", "-A")
    assert new() == ["app.py:2"]
    commit()
    assert (new(), new(since="HEAD~")) == ([], ["app.py:2"])


@pytest.mark.parametrize(
    ("old", "changed", "expected"),
    [
        ("def first", "import os\n\ndef first", []),
        ("pad(0)", "pad(\n        0,\n    )", []),
        ("first", "renamed", []),
        ("pad(0)", "pad(0)\n    pad(0)", [5]),
        ("pad(0)", "pad(-2)", [4]),
        ("pad(0)", "pad(1)\ndef second():\n    pad(0)", [6]),
        ("def first():", "def copy():\n    pad(0)\ndef first():", [4]),
        ("pad(0)", "pad(0", [4]),
    ],
)
def test_an_old_finding_is_followed_and_hides_no_other(new, old, changed, expected):
    edit("shop/old.py", old, changed)
    assert new() == [f"shop/old.py:{line}" for line in expected]


def test_a_renamed_file_or_package_keeps_its_findings_and_a_copy_does_not(new):
    os.rename("shop/old.py", "shop/späť.py")
    assert new() == []
    os.rename("shop", "store")
    for name in ("store/späť.py", "app.py"):
        edit(name, "shop", "store")
    assert new() == []
    shutil.copy("store/späť.py", "store/twin.py")
    assert new() == ["store/twin.py:4", "store/twin.py:6"]


def test_a_module_may_become_a_package(new):
    os.renames("shop/sizes.py", "shop/sizes/__init__.py")
    assert new() == []


def test_untracked_and_ignored_files_are_new(new, repository):
    write(
        repository, {".gitignore": "b.py", **dict.fromkeys(["a.py", "b.py"], FILES["shop/old.py"])}
    )
    assert new() == ["a.py:4", "a.py:6"]
    assert new("b.py") == ["b.py:4", "b.py:6"]


def test_deleting_what_excused_a_call_makes_it_new(new, repository):
    limits = {"limits.py": "LEAST = 0", "patch.py": "import limits\nlimits.LEAST = 1"}
    write(
        repository, limits | {"app.py": "import limits, shop.sizes\nshop.sizes.pad(limits.LEAST)"}
    )
    commit()
    os.remove("patch.py")
    assert new() == ["app.py:2"]


def test_a_subfolder_a_worktree_and_a_crlf_checkout(new, repository, monkeypatch):
    git("config", "core.autocrlf", "true")
    git("worktree", "add", "../other")
    monkeypatch.chdir(repository.parent / "other/shop")
    assert b"\r\n" in Path("old.py").read_bytes()
    Path("old.py").write_bytes(Path("old.py").read_bytes() + b"pad(-7)\r\n")
    assert new() == ["old.py:7"]


def test_a_submodule_is_compared_with_the_commit_that_the_revision_had(
    new, repository, monkeypatch
):
    (repository.parent / "outer").mkdir()
    monkeypatch.chdir(repository.parent / "outer")
    git("init")
    git("submodule", "add", str(repository), "inner")
    commit()
    tighten("inner/shop/sizes.py")
    assert new() == ["inner/app.py:2"]


def test_standard_input_is_compared_with_its_file(new, monkeypatch):
    text = FILES["shop/old.py"] + "\npad(-3)"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert new("-", "--stdin-filename", "shop/old.py") == ["shop/old.py:7"]


def test_a_file_that_was_already_broken_is_not_new(new):
    Path("a.py").write_bytes(b"\xff")
    Path("b.py").write_text("def (")
    commit()
    os.utime("a.py", (0, 0))
    assert new() == []


def test_the_revision_is_checked_once_and_only_where_a_change_reaches(new, check, monkeypatch):
    write(Path(), {"far.py": SIZES + "\n    pad(0)"})
    commit()
    edit("shop/old.py", "pad(0)", "pad(0)  # Why?")
    check(".")
    names, real = [], many_files.report_of

    def report_of(workspace, file, *options):
        names.append(file.path.name)
        return real(workspace, file, *options)

    monkeypatch.setattr(many_files, "report_of", report_of)
    assert (new(), new(), names) == ([], [], ["old.py"])
    edit("app.py", "3", "0")
    assert (new(), names) == (["app.py:2"], ["old.py", "app.py"])  # Today's, and not the old one.


def test_a_change_to_a_file_that_is_not_a_target_counts(new):
    tighten()
    assert new("app.py") == ["app.py:2"]


def test_before_the_first_commit_all_is_new(new):
    shutil.rmtree(".git")
    git("init")
    assert new() == ["shop/old.py:4", "shop/old.py:6"]


@pytest.mark.parametrize(
    ("words", "error"),
    [
        (["--since=absent"], "has no revision 'absent'"),
        (["--since=--all"], "has no revision '--all'"),
        (["--since="], "has no revision ''"),
        (["--since=HEAD", "--write-baseline=b.txt"], "takes no --since"),
        (["..", "--since=HEAD"], "needs a git repository"),
    ],
)
def test_bad_input_is_named(check, repository, words, error):
    assert check(".", *words)[0] == 2 and error in check.answer["error"]
