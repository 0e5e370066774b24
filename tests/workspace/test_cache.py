import errno
from pathlib import Path

import pytest

from slice_engine.checks.many_files import CheckRequest, check_files
from slice_engine.workspace import file
from slice_engine.workspace.cache import LAYOUT, Cache
from slice_engine.workspace.workspace import Workspace
from tests.project import SHOP, write


@pytest.fixture
def project(tmp_path):
    write(tmp_path / "app", SHOP | {"m.py": "from shop import *\nsplit(1, MOST)"})
    return tmp_path / "app"


def report(project, cache):
    requests = [CheckRequest(path) for path in sorted(project.rglob("*.py"))]
    reports = check_files(Workspace([project], cache=cache), requests)
    return [(row.start, row.code, row.message) for found in reports for row in found.rows]


def test_a_second_run_parses_nothing_and_says_the_same(project, tmp_path, monkeypatch):
    plain = report(project, None)
    assert plain and report(project, Cache(tmp_path)) == plain
    monkeypatch.delattr(file, "Module")
    assert report(project, Cache(tmp_path)) == plain


def test_a_changed_file_changes_the_findings_in_another(project, tmp_path):
    assert any("24" in message for *_, message in report(project, Cache(tmp_path)))
    write(project, {"shop/limits.py": "MOST = 12"})
    assert report(project, Cache(tmp_path)) == report(project, None)
    assert not any("24" in message for *_, message in report(project, Cache(tmp_path)))


@pytest.mark.parametrize("damage", ["empty", "cut", "flipped", "swapped"])
def test_a_damaged_entry_is_worked_out_again(project, tmp_path, damage):
    expected = report(project, Cache(tmp_path))
    Cache(tmp_path).put("other", bytes(range(256)))
    entries = sorted((tmp_path / LAYOUT).iterdir())
    contents = [entry.read_bytes() for entry in entries]
    for entry, own, other in zip(entries, contents, contents[::-1], strict=True):
        flipped = own[:20] + bytes([own[20] ^ 1]) + own[21:]
        entry.write_bytes(
            {"empty": b"", "cut": own[:-9], "flipped": flipped, "swapped": other}[damage]
        )
    assert report(project, Cache(tmp_path)) == expected


def test_a_full_disk_costs_only_the_cache(project, tmp_path, monkeypatch):
    def fill(path, data):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill)
    assert report(project, Cache(tmp_path)) == report(project, None)
    assert not list((tmp_path / LAYOUT).iterdir())


def test_a_cache_folder_that_cannot_be_made(project):
    assert report(project, Cache(project / "m.py")) == report(project, None)


def test_the_oldest_entries_make_room(tmp_path):
    cache = Cache(tmp_path, largest=20_000)
    for number in range(500):
        cache.put(f"entry{number}", bytes(range(256)))
    assert sum(entry.stat().st_size for entry in (tmp_path / LAYOUT).iterdir()) <= 20_000
    assert (cache.get("entry0"), cache.get("entry499")) == (None, bytes(range(256)))
