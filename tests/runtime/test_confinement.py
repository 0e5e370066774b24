"""What code in the sandbox can change and read, with the kernel's help and without it."""

import json
import os
import signal
import subprocess
import sys
import time
import venv

import pytest

from slice_engine.base.settings import Settings
from slice_engine.cli.main import main
from slice_engine.runtime.sandbox.program import Piece
from slice_engine.runtime.sandbox.run import run_program
from slice_engine.runtime.sandbox.snippets import Mode, Snippet
from tests.project import write
from tests.support import function_with

IMPORTS = (
    "import asyncio, ctypes, os, pathlib, shutil, socket, subprocess, tempfile, threading, time"
)
PYTHON_CHANGES = [
    "os.chmod(FILE, 0o666)",
    "os.chown(FILE, os.getuid(), -1)",
    "os.utime(FILE, (0, 0))",
    "os.chmod(os.open(FILE, os.O_RDONLY), 0o666)",
    "os.utime(os.open(FILE, os.O_RDONLY))",
    "os.chmod(os.path.basename(FILE), 0o666, dir_fd=os.open(os.path.dirname(FILE), os.O_RDONLY))",
    "os.chmod(os.path.relpath(FILE), 0o666)",
    "os.symlink(FILE, 'link'); os.chmod('link', 0o666)",
    "shutil.copystat('.', FILE)",
]
NATIVE_CHANGES = [
    "subprocess.run(['chmod', '666', FILE], check=True)",
    "subprocess.run(['touch', '-c', FILE], check=True)",
    "assert ctypes.PyDLL(None).chmod(FILE.encode(), 0o666) == 0",
    "assert ctypes.CDLL(None).lchmod(FILE.encode(), 0o666) == 0",
]


@pytest.fixture
def other_system(tmp_path):
    """An interpreter that takes itself for one on which we cannot ask the kernel for anything."""
    python = tmp_path / "other/python"
    start = (
        "import runpy, sys, sysconfig; sysconfig.get_config_vars(); sys.platform = 'other'; "
        "del sys.argv[:2]; runpy.run_path(sys.argv[0], run_name='__main__')"
    )
    write(tmp_path, {"other/python": f'#!/bin/sh\nexec "{sys.executable}" -B -c "{start}" "$@"'})
    python.chmod(0o755)
    return str(python)


@pytest.fixture(params=["linux", "other"])
def python(request, other_system):
    return sys.executable if request.param == "linux" else other_system


def failures(lines, file="", path=None, **settings):
    """Run each line, and give the error of each that fails."""
    snippets = [Snippet(Mode.SETUP, line) for line in lines]
    program = [Piece(1, f"{IMPORTS}\nFILE = {str(file)!r}")]
    outcomes = run_program(program, snippets, Settings(example_timeout=60, **settings), path)
    pairs = zip(lines, outcomes, strict=True)
    return {line: outcome.actual for line, outcome in pairs if not outcome.passed}


def assert_refused(lines, *arguments, **settings):
    found = failures(lines, *arguments, **settings)
    assert {line: error.partition(":")[0] for line, error in found.items()} == dict.fromkeys(
        lines, "PermissionError"
    )


def test_no_attribute_of_an_outside_file_changes(tmp_path, python):
    (key := tmp_path / "key").touch(0o600)
    before = key.stat()
    more = ["os.setxattr(FILE, 'user.a', b'1')", "os.removexattr(FILE, 'user.a')"]
    assert_refused(PYTHON_CHANGES + more, key, python=python)
    assert [*failures(NATIVE_CHANGES, key, python=python)] == NATIVE_CHANGES
    assert key.stat().st_ctime_ns == before.st_ctime_ns


def test_files_in_the_scratch_folder_can_be_changed(python):
    lines = [
        "FILE = tempfile.mkdtemp() + '/file'; pathlib.Path(FILE).touch()",
        *PYTHON_CHANGES,
        *NATIVE_CHANGES * (python == sys.executable),
        "os.chmod(FILE, 0o751); assert os.stat(shutil.copy2(FILE, 'copy')).st_mode & 0o777 == 0o751",
        "with tempfile.TemporaryDirectory() as folder: shutil.copytree(os.path.dirname(FILE), folder + '/a')",
        "tempfile.TemporaryFile().close(); open(os.devnull, 'w').close()",
        "asyncio.run(asyncio.sleep(0))",
    ]
    assert failures(lines, python=python, trusts_code=False) == {}
    [error] = failures(["os.chmod('absent', 0o600)"], python=python).values()
    assert error.startswith("FileNotFoundError")


def test_the_users_own_examples_change_no_time_but_may_read_and_sleep(tmp_path, python):
    (key := tmp_path / "key").write_text("abc")
    docstring = f">>> import os, time; time.sleep(0)\n>>> open('{key}').read()\n'abc'"
    write(tmp_path, {"app/a.py": function_with(docstring)})
    write(tmp_path, {"app/b.py": function_with(f">>> import os; os.utime('{key}', (0, 0))")})
    statuses = [
        main(["examples", f"{tmp_path}/app/{name}.py", "--python", python]) for name in "ab"
    ]
    assert statuses == [0, 1] and key.stat().st_mtime


def test_without_the_kernel_a_body_gets_the_stops_that_probe_has(tmp_path, other_system):
    (key := tmp_path / "key").write_text("kept")
    lines = [
        "open(FILE, 'w')",
        "os.remove(FILE)",
        "os.rename(FILE, 'mine')",
        "shutil.rmtree(os.path.dirname(FILE))",
        "os.mkdir(FILE + 's')",
        "subprocess.run(['true'])",
        "os.system('true')",
        "socket.socket()",
        "ctypes.CDLL(None)",
        "threading.Thread().start()",
        "time.sleep(0)",
    ]
    assert_refused(lines, key, python=other_system, trusts_code=False)
    assert key.read_text() == "kept"


@pytest.mark.parametrize("project", ["home/app", "home"])
def test_a_body_reads_its_project_and_nothing_else_of_the_users(
    tmp_path, monkeypatch, python, project
):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    files = ["home/.git", "home/.ssh/key", "home/notes.txt", f"{project}/package/__init__.py"]
    write(tmp_path, {**dict.fromkeys(files, ""), f"{project}/helper.py": "N = 1"})
    (tmp_path / project / "link.py").symlink_to(key := tmp_path / "home/.ssh/key")
    path = tmp_path / project / "m.py"
    private = [
        "open(FILE)",
        "os.listdir(os.path.dirname(FILE))",
        f"open('{tmp_path}/home/notes.txt')",
        f"open('{tmp_path}/{project}/link.py')",
        f"open('/proc/{os.getpid()}/environ')",
        f"open('/proc/{os.getpid()}/cmdline')",
        "open('/proc/self/root' + FILE)",
    ]
    needed = ["import helper, package", "open('/proc/self/status')", "open(os.__file__)"]
    found = failures(private + needed, key, path, python=python, trusts_code=False)
    assert [*found] == private and all("PermissionError" in error for error in found.values())


def test_a_project_at_the_root_is_not_the_whole_disk(tmp_path):
    (key := tmp_path / "key").touch()
    lines = ["open(FILE)", "subprocess.run(['cat', FILE], check=True)"]
    harmless = ["subprocess.run(['cat', os.__file__], check=True)"]
    assert [
        *failures(lines + harmless, key, tmp_path.parents[-1] / "m.py", trusts_code=False)
    ] == lines


def test_a_body_has_its_packages_and_its_projects_data(tmp_path, python):
    write(
        tmp_path, {"app/pyproject.toml": "", "app/data/prices.csv": "a\n1\n2", "app/lib/m.py": ""}
    )
    lines = [
        "import mimetypes, numpy, pandas; mimetypes.init()",
        "assert pandas.read_csv(FILE).a.sum() == numpy.linalg.det([[3.0]]).round()",
        "pandas.Timestamp('2020-01-01', tz='Europe/Paris')",
    ]
    data, path = tmp_path / "app/data/prices.csv", tmp_path / "app/lib/m.py"
    assert failures(lines, data, path, python=python, trusts_code=False) == {}


def test_a_body_can_import_what_is_installed_as_editable(tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    [site] = tmp_path.glob("env/lib/python*/site-packages")
    origin = {"url": (tmp_path / "a b").as_uri(), "dir_info": {"editable": True}}
    finder = f"""
        import sys, importlib.util as util
        class Finder:
            def find_spec(name, *_):
                if name == "hooked":
                    return util.spec_from_file_location(name, "{tmp_path}/a b/hooked.py")
        sys.meta_path.append(Finder)
    """
    pth = f"{tmp_path}/plain\nimport finder"
    write(
        site,
        {"a.pth": pth, "finder.py": finder, "a-1.dist-info/direct_url.json": json.dumps(origin)},
    )
    write(tmp_path, {"a b/hooked.py": "", "plain/listed.py": ""})
    assert (
        failures(["import hooked, listed"], python=str(tmp_path / "env"), trusts_code=False) == {}
    )


def test_a_killed_run_leaves_no_scratch_folder(tmp_path):
    example = ">>> import os, time; os.makedirs('a/b'); os.chmod('a', 0o500); open('started', 'w'); time.sleep(60)"
    write(tmp_path, {"app/m.py": function_with(example)})
    (temp := tmp_path / "temp").mkdir()
    command = [sys.executable, "-m", "slice_engine.cli", "examples", tmp_path / "app/m.py"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(temp)}, process_group=0) as run:
        while not any(temp.glob("*/scratch/started")):
            assert run.poll() is None
            time.sleep(0.02)
        os.killpg(run.pid, signal.SIGKILL)
    deadline = time.monotonic() + 30
    while any(temp.iterdir()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
