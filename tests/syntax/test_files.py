"""A write that fails, at any step, loses nothing."""

import errno
import os
import resource
import signal
import subprocess
import sys
from itertools import count

import pytest

from slice_engine.base.errors import SliceError
from slice_engine.base.writing import write_file
from slice_engine.cli.main import main
from slice_engine.syntax.files import SourceFile
from tests.support import function_with, run_slice

OLD = function_with("n must be even.", body="return n // 2")
NEW = f"{OLD}# more\n"
FULL_DISK = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.fixture
def file(tmp_path):
    (tmp_path / "folder").mkdir()
    path = tmp_path / "folder/a.py"
    path.write_text(OLD)
    return path


def fail_to_sync(monkeypatch, fault, *turns):
    numbers = count(1)

    def sync(descriptor):
        if next(numbers) in turns:
            raise fault

    monkeypatch.setattr(os, "fsync", sync)


def test_a_write_that_the_kernel_cuts_short_leaves_the_file(file):
    def cap_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    file.write_text(OLD + "#" * 100_000)
    result = run_slice("guard", file, "--write", preexec_fn=cap_files)
    assert result.returncode == 1
    assert "(File too large), so the file was left as it is" in result.stderr
    assert [path.read_text() for path in file.parent.iterdir()] == [OLD + "#" * 100_000]


@pytest.mark.parametrize(
    ("fault", "raised"), [(FULL_DISK, SliceError), (KeyboardInterrupt, KeyboardInterrupt)]
)
@pytest.mark.parametrize(("is_linked", "turn"), [(False, 1), (True, 1), (True, 2)])
def test_a_full_disk_or_ctrl_c_leaves_the_old_text(
    file, monkeypatch, fault, raised, is_linked, turn
):
    if is_linked:
        os.link(file, file.parent.with_name("link.py"))
    fail_to_sync(monkeypatch, fault, turn)
    with pytest.raises(raised):
        SourceFile.read(file).write(NEW)
    assert [path.read_text() for path in file.parent.iterdir()] == [OLD]


def test_if_the_old_text_cannot_be_put_back_the_new_one_is_kept(file, monkeypatch):
    os.link(file, file.parent.with_name("link.py"))
    fail_to_sync(monkeypatch, FULL_DISK, 2, 3)
    with pytest.raises(SliceError, match="the whole new text is in") as caught:
        SourceFile.read(file).write(NEW)
    [kept] = set(file.parent.iterdir()) - {file}
    assert (kept.read_text(), str(caught.value).endswith(str(kept))) == (NEW, True)


@pytest.mark.parametrize("exists", [True, False])
def test_a_full_disk_leaves_a_baseline_as_it_was(file, monkeypatch, capsys, exists):
    command = ["check", str(file), "--write-baseline", str(file.with_name("accepted.txt"))]
    if exists:
        main(command)
    file.write_text(OLD.replace("even", "odd"))
    before = {path: path.read_bytes() for path in file.parent.iterdir()}
    fail_to_sync(monkeypatch, FULL_DISK, 1)
    assert main(command) == 2
    assert FULL_DISK.strerror in capsys.readouterr().err
    assert {path: path.read_bytes() for path in file.parent.iterdir()} == before


def test_a_new_file_has_the_usual_mode_and_replaces_no_other(file):
    write_file(new := file.with_name("b.py"), b"first", None)
    with pytest.raises(SliceError, match="changed meanwhile"):
        write_file(new, b"second", None)
    assert (new.read_bytes(), new.stat().st_mode) == (b"first", file.stat().st_mode)


def test_a_write_is_seen_as_a_change_by_build_tools(file):
    os.utime(file, (1, 1))
    SourceFile.read(file).write(NEW)
    assert file.stat().st_mtime > 1


def test_ctrl_c_during_a_run_over_many_files_leaves_each_whole(file):
    for number in range(80):
        file.with_name(f"m{number}.py").write_text(OLD)
    command = [sys.executable, "-m", "slice_engine.cli", "guard", file.parent, "--write"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        pipesize=4096,  # So that it cannot finish before it is interrupted.
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # A background job ignores it.
    ) as process:
        next(line for line in process.stderr if "m0.py" in line)
        os.killpg(process.pid, signal.SIGINT)
        said = process.stderr.read()
    assert (process.returncode, "Traceback" in said) == (130, False)
    guarded = OLD.replace(
        "    return", '    assert n % 2 == 0, f"n must be even, got {n}"\n    return'
    )
    assert {path.read_text() for path in file.parent.iterdir()} == {OLD, guarded}
    listed = said.partition(" before stopping:\n")[2].split()[:-2]
    assert sorted(listed) == sorted(
        str(path) for path in file.parent.iterdir() if path.read_text() != OLD
    )
