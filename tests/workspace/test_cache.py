import errno
import math
from decimal import Decimal
from pathlib import Path

import pytest

from slice_engine.checks.run import findings_of
from slice_engine.contract import conditions as c
from slice_engine.workspace import codec, store
from slice_engine.workspace.cache import LAYOUT, Cache
from slice_engine.workspace.workspace import Workspace
from tests.project import SHOP, write


@pytest.fixture
def project(tmp_path):
    write(tmp_path / "app", SHOP | {"m.py": "from shop import *\nsplit(1, MOST)"})
    return tmp_path / "app"


def report(project, cache, is_indexed=True):
    workspace, paths = Workspace([project], cache=cache), sorted(project.rglob("*.py"))
    if is_indexed:
        workspace.index(paths)
    found = (it for path in paths for it in findings_of(workspace, workspace.file(path)))
    return [(it.location.file.path, it.location.span, it.code, it.message) for it in found]


@pytest.mark.parametrize("is_indexed", [True, False])
def test_a_second_run_parses_nothing_and_says_the_same(project, tmp_path, monkeypatch, is_indexed):
    plain = report(project, None)
    assert plain and report(project, Cache(tmp_path), is_indexed) == plain
    monkeypatch.delattr(store, "Module")
    assert report(project, Cache(tmp_path), is_indexed) == plain


def test_a_changed_file_changes_the_findings_in_another(project, tmp_path):
    assert any("24" in message for *_, message in report(project, Cache(tmp_path)))
    write(project, {"shop/limits.py": "MOST = 12"})
    assert report(project, Cache(tmp_path)) == report(project, None)
    assert not any("24" in message for *_, message in report(project, Cache(tmp_path)))


@pytest.mark.parametrize("damage", ["empty", "cut", "flipped", "swapped"])
def test_a_damaged_entry_is_worked_out_again(project, tmp_path, damage):
    expected = report(project, Cache(tmp_path))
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
    assert sum(it.stat().st_size for it in (tmp_path / LAYOUT).iterdir()) <= 20_000
    assert (cache.get("entry0"), cache.get("entry499")) == (None, bytes(range(256)))


@pytest.mark.parametrize(
    "value",
    [
        True,
        1,
        1.0,
        -math.inf,
        10**40,
        2j,
        "\ud800",
        "é\n",
        b"x",
        Decimal("0.10"),
        c.Step.EACH,
        {"a": [(1,), {2}]},
    ],
)
def test_values_come_back_as_they_were(value):
    predicate = c.Not(c.Compare("==", c.Constant(value)))
    assert repr(codec.decode(codec.encode(predicate))) == repr(predicate)
