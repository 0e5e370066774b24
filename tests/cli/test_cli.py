"""The `slice` command, run as a user runs it."""

import json
import os
import subprocess

import pytest

from slice_engine import __version__
from slice_engine.cli.main import main
from tests.scripted_server import failure
from tests.support import code, fenced, function_with, run_slice

STUB = function_with("Double n; n must be positive.\n\n>>> f(2)\n4", body="...")
UNGUARDED = function_with("Halve n. n must be even.", body="return n // 2")
GUARD_LINE = '    assert n % 2 == 0, f"n must be even, got {n}"\n'
GUARDED = UNGUARDED.replace("    return", GUARD_LINE + "    return")


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "a.py"


def test_version_and_help():
    assert run_slice("--version").stdout == f"slice {__version__}\n"
    assert "FILE::Qualified.name" in run_slice("generate", "--help").stdout


def test_generate_prints_a_diff_and_writes_only_when_told(file, server):
    file.write_text(STUB)
    server.script(fenced("def f(n):\n    return n * 2"))
    shown = run_slice("generate", "a.py", *server.flags)
    assert (shown.returncode, file.read_text()) == (0, STUB)
    assert shown.stdout.startswith("--- a/a.py\n+++ b/a.py\n")
    assert "a.py:1: f: 1 of 1 example passed; 1 guard added" in shown.stderr
    environment = {**os.environ, "SLICE_BASE_URL": server.url, "SLICE_API_KEY": "hush"}
    written = run_slice("generate", "a.py::f", "--write", "--json", env=environment)
    [function] = json.loads(written.stdout)["files"][0]["functions"]
    assert (function["status"], function["guards"][0]["test"]) == ("verified", "n > 0")
    assert file.read_text().endswith("    return n * 2\n")
    assert server.keys[-1] == "Bearer hush"
    assert "No documented stubs" in run_slice("generate", "a.py", *server.flags).stderr


def test_a_failing_body_is_shown_and_written_only_by_force(file, server):
    file.write_text(STUB)
    server.script(fenced("def f(n):\n    return 5"))
    shown = run_slice("generate", file, *server.flags)
    assert shown.returncode == 1
    assert "+    return 5" in shown.stdout
    assert "f(2): expected 4, got 5" in shown.stderr
    assert run_slice("generate", file, "--write", *server.flags).returncode == 1
    assert file.read_text() == STUB
    assert run_slice("generate", file, "--write", "--force", *server.flags).returncode == 1
    assert "return 5" in file.read_text()


@pytest.mark.parametrize(("reply", "status"), [(failure(401, "no"), 2), ("No code.", 1)])
def test_a_model_fault_leaves_the_file_as_it_was(file, server, reply, status):
    file.write_text(STUB)
    server.script(reply)
    result = run_slice("generate", file, "--write", *server.flags)
    assert (result.returncode, file.read_text(), result.stdout) == (status, STUB, "")
    assert len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["guard", "b.py"], "no such file"),
        (["guard", "a.py::ff"], "did you mean f?"),
        (["generate", "a.py", "--base-url", "localhost"], "an address such as"),
        (["examples", "a.py", "--python", "nowhere"], "no interpreter at nowhere"),
    ],
)
def test_wrong_usage_exits_with_2_and_says_why(file, arguments, message):
    file.write_text(STUB)
    result = run_slice(*arguments)
    assert result.returncode == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: ("# coding: latin-1\n# é\n" + text).encode("latin-1"),
        lambda text: text.rstrip().encode(),
    ],
)
def test_a_file_keeps_its_form_by_write_and_by_diff(file, saved):
    file.write_bytes(saved(UNGUARDED))
    diff = run_slice("guard", "a.py", text=False).stdout
    subprocess.run(["git", "apply"], input=diff, check=True, capture_output=True)
    assert file.read_bytes() == saved(GUARDED)
    file.write_bytes(saved(UNGUARDED))
    run_slice("guard", "a.py", "--write")
    assert file.read_bytes() == saved(GUARDED)


def test_a_write_keeps_mode_and_links_and_respects_read_only(file):
    file.write_text(UNGUARDED)
    file.chmod(0o555)
    assert "read-only" in run_slice("guard", file, "--write").stderr
    file.chmod(0o751)
    os.link(file, "hard.py")
    os.symlink(file, "soft.py")
    run_slice("guard", "soft.py", "--write")
    assert [file.with_name(name).read_text() for name in sorted(os.listdir())] == [GUARDED] * 3
    assert (os.path.islink("soft.py"), file.stat().st_mode & 0o777) == (True, 0o751)


def test_a_file_that_changes_during_generation_is_not_overwritten(file, server):
    file.write_text(STUB)

    def respond(request):
        file.write_text("# newer\n")
        return fenced("def f(n):\n    return n * 2")

    server.respond = respond
    result = run_slice("generate", file, "--write", *server.flags)
    assert (result.returncode, file.read_text()) == (1, "# newer\n")


def test_the_diff_is_coloured_on_request(file):
    file.write_text(UNGUARDED)
    result = run_slice("guard", file, env={**os.environ, "FORCE_COLOR": "1"})
    assert f"\x1b[32m+{GUARD_LINE[:-1]}\x1b[0m" in result.stdout


def test_check_reports_each_kind_of_finding(file):
    source = '''
        def f(n, m=0):
            """n must be even. m must be positive. n must be a prime."""
            return n

        f(3)
        f(5)  # slice: ignore[violating-call]
        with pytest.raises(AssertionError):
            f(7)

        def g(f):
            return f(9)

        def h(n):
            """n must be even."""
            return n
        '''
    file.write_text(code(source))
    result = run_slice("check", "a.py", "--hints")
    assert result.returncode == 1
    assert result.stdout.splitlines() == [
        "a.py:2:24: contract-conflict the default of m breaks the contract: m must be positive",
        'a.py:2:44: unread-condition this sounds like a condition, but "a prime" could not be read',
        "a.py:5:1: violating-call this call breaks the contract of f: n must be even, but n is 3",
        "a.py:14:8: unenforced-condition n must be even, but h does not check it",
    ]
    assert (
        run_slice("check", "a.py", "--format", "github")
        .stdout.splitlines()[-1]
        .startswith(
            "::warning file=a.py,line=14,col=8,endLine=14,endColumn=22,title=slice (unenforced-condition)::n must"
        )
    )


def test_hints_alone_do_not_fail_a_check(file):
    file.write_text(GUARDED)
    assert run_slice("check", file).stdout == ""
    result = run_slice("check", file, "--contract-only", "--json")
    assert result.returncode == 0
    assert [row["code"] for row in json.loads(result.stdout)["findings"]] == ["contract-only"]


def test_a_folder_is_walked_past_ignored_and_broken_files(file):
    for name in ("a.py", "build/b.py", "sub/old.py", "sub/kept.py", "vendor/c.py", "env/d.py"):
        (file.parent / name).parent.mkdir(exist_ok=True)
        (file.parent / name).write_text(UNGUARDED)
    for name, text in {
        ".gitignore": "build/\n",
        "sub/.gitignore": "*.py\n!kept.py\n",
        "env/pyvenv.cfg": "",
        "pyproject.toml": "[tool.slice]\nexclude = ['vendor']\n",
        "0.py": "def broken(:\n",
    }.items():
        (file.parent / name).write_text(text)
    lines = run_slice("check", ".").stdout.splitlines()
    assert [line.split(":")[0] for line in lines] == ["0.py", "a.py", "sub/kept.py"]
    assert "syntax-error" in lines[0]
    assert run_slice("guard", ".", "--write").returncode == 1
    assert file.read_text() == GUARDED


def test_a_project_sets_its_style_but_never_an_address(file, server):
    file.write_text(UNGUARDED)
    table = f"[tool.slice]\nstyle = 'raise'\nignore = ['unenforced-condition']\nbase-url = '{server.url}'\n"
    file.with_name("pyproject.toml").write_text(table)
    assert "raise ValueError" in run_slice("guard", file).stdout
    assert "assert" in run_slice("guard", file, "--style", "assert").stdout
    assert run_slice("check", file).returncode == 0
    doctor = run_slice("doctor")
    assert "may not set base-url" in doctor.stderr
    assert server.url not in doctor.stdout
    file.with_name("pyproject.toml").write_text("[tool.slice]\nstyle = 'shout'\n")
    assert (
        "style must be assert, raise or icontract, not 'shout'" in run_slice("guard", file).stderr
    )


def test_examples_reports_the_line_of_a_failure(file):
    file.write_text(function_with("Same.\n\n>>> f(1)\n1\n>>> f(2)\n3", body="return n"))
    result = run_slice("examples", "a.py")
    assert result.returncode == 1
    assert result.stdout.splitlines() == [
        "a.py::f: 1 of 2 failed", "a.py:6:5: failing-example f(2)", "  expected  3", "  actual    2",
    ]  # fmt: skip


def test_explain_shows_fates_and_both_scores_of_an_edge(file, server, capsys):
    file.write_text(STUB)
    text = run_slice("explain", file).stdout
    assert "removed: contract-only" in text
    assert "[example: >>>]" in text
    server.script(conditions="n must be positive")
    assert main(["explain", str(file), "--reader", "model", "--json", *server.flags]) == 0
    [function] = json.loads(capsys.readouterr().out)["functions"]
    [edge] = function["edges"]
    assert (edge["segment"], edge["overlap"], edge["grounded"]) == (2, 1, "by both tests")
    assert 0.8 < edge["cosine"] <= 1
    assert function["functional_view"] == "Double n.\n\n>>> f(2)\n4"


def test_doctor_says_what_is_wrong(file, server):
    assert json.loads(run_slice("doctor", "--json", *server.flags).stdout)["ok"]
    result = run_slice("doctor", "--python", "nowhere", *server.flags)
    assert result.returncode == 2
    assert "interpreter  problem  there is no interpreter at nowhere" in result.stdout
