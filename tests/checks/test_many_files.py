import functools
import os
import pickle
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slice_engine.checks import many_files, run
from slice_engine.checks.many_files import CheckRequest, check_files
from slice_engine.workspace.cache import Cache
from slice_engine.workspace.workspace import Workspace
from tests.project import SHOP, write

FILES = SHOP | {
    "m.py": "from shop import *\nfrom late import N\nsplit(1, MOST)\nsplit(1, N)\nsplit(1, EXTRA)",
    "b.py": "from shop.pricing import Bucket, pick\ndef use(b: Bucket):\n    b.take(0)",
    "other.py": "import os\n",
}
CHANGES = [
    ("shop/limits.py", "24", "2"),
    ("shop/limits.py", "SIZES", "EXTRA = 0\nSIZES"),
    ("shop/limits.py", "NONE", "__all__ = ['SIZES']\nNONE"),
    ("shop/__init__.py", "import *", "import Settings"),
    ("shop/pricing.py", "12", "99"),
    ("shop/pricing.py", "def split", "\n\ndef split"),
    ("shop/pricing.py", "class Bucket:", "class Bucket("),
    ("other.py", "import os", "import os, shop\nshop.MOST = 1"),
    ("other.py", "os\n", "os\nfrom b import *\nclass Big(Bucket):\n    def take(self, n): ...\n"),
    ("other.py", "os\n", "os\nfrom b import pick\npick([])\n"),
    ("shop/pricing.py", "class Bucket:", "def split(total, parts): ...\nclass Bucket:"),
    ("shop/pricing.py", "class Bucket:", "def unrelated(): ...\nclass Bucket:"),
    ("b.py", "def use", "def size(n):\n    return n\ndef call():\n    pick(size([1]))\ndef use"),
    ("b.py", "return n", "return []"),
    ("b.py", "b.take(0)", "b.take(0)  # slice: ignore"),
    ("b.py", "Bucket, pick", "Bucket"),
    ("../late.py", "N = 1", "N = 0"),
    ("late.py", "N = 1", "N = 13"),
]


def rows(folder, cache):
    requests = [CheckRequest(folder / name) for name in FILES]
    reports = check_files(Workspace([folder], cache=cache), requests)
    return [report._replace(consulted=()) for report in reports]


@pytest.fixture
def checked(monkeypatch):
    names, real = [], many_files.report_of

    def report_of(workspace, file, *options):
        names.append(file.path.name)
        return real(workspace, file, *options)

    monkeypatch.setattr(many_files, "report_of", report_of)
    return names


@settings(max_examples=40)
@given(st.lists(st.sampled_from(CHANGES), min_size=3, max_size=6))
def test_the_cache_never_changes_a_result(tmp_path_factory, changes):
    top = tmp_path_factory.mktemp("project")
    write(folder := top / "app", FILES | {"../pyproject.toml": ""})
    rows(folder, Cache(top / ".cache"))
    for name, one, other in changes:
        text = (folder / name).read_text() if (folder / name).exists() else one
        changed = text.replace(other, one, 1) if other in text else text.replace(one, other, 1)
        (folder / name).write_text(changed)
        assert rows(folder, Cache(top / ".cache")) == rows(folder, None)


def test_only_the_files_that_a_change_can_reach_are_checked_again(tmp_path, checked):
    write(folder := tmp_path / "app", FILES)
    first = rows(folder, Cache(tmp_path))
    checked.clear()
    (folder / "notes").touch()
    assert (rows(folder, Cache(tmp_path)), checked) == (first, [])
    write(folder, {"other.py": "import os\ndef unrelated(): pass"})
    assert (rows(folder, Cache(tmp_path)), checked) == (first, ["other.py"])


def test_an_edit_of_one_definition_does_not_reach_the_callers_of_another(tmp_path, checked):
    write(folder := tmp_path / "app", FILES | {"other.py": "import shop\nshop.split(1, 2)"})
    rows(folder, Cache(tmp_path))
    checked.clear()
    text = (folder / "shop/pricing.py").read_text()
    write(folder, {"shop/pricing.py": text + "\ndef unrelated(): pass\n"})
    cached = rows(folder, Cache(tmp_path))
    assert "pricing.py" in checked and "other.py" not in checked
    assert cached == rows(folder, None)


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(tmp_path):
    write(folder := tmp_path / "app", FILES | {"late.py": "N = 1"})
    first, before = rows(folder, Cache(tmp_path)), (folder / "late.py").stat()
    write(folder, {"late.py": "N = 0"})
    os.utime(folder / "late.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert rows(folder, Cache(tmp_path)) == rows(folder, None) != first


def test_a_process_that_is_not_forked_finds_the_same(tmp_path):
    write(tmp_path, FILES)
    here = functools.partial(many_files._check, Workspace([tmp_path]))
    there, request = pickle.loads(pickle.dumps(here)), CheckRequest(tmp_path / "m.py")
    assert there((request, {}))[0].data == here((request, {}))[0].data


def test_two_runs_at_once_share_a_cache(tmp_path):
    write(tmp_path, FILES | {f"m{n}.py": f"import shop\nshop.split(1, {n})" for n in range(30)})
    command = [sys.executable, "-m", "slice_engine.cli", "check", tmp_path]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    outputs = [process.communicate()[0] for process in runs]
    outputs.append(subprocess.run(command, capture_output=True, text=True).stdout)
    assert len(set(outputs)) == 1
    assert outputs[0].count("breaks the contract of split") == 19


def test_a_file_that_only_reads_a_constant_does_not_reach_its_other_readers(tmp_path, checked):
    write(folder := tmp_path / "app", FILES | {"other.py": "import shop\nprint(shop.MOST)\n"})
    first = rows(folder, Cache(tmp_path))
    checked.clear()
    write(folder, {"other.py": "import shop\nprint(shop.MOST, 1)\n"})
    assert (rows(folder, Cache(tmp_path)), checked) == (first, ["other.py"])
    write(folder, {"other.py": "import shop\nprint(shop.MOST)\nshop.MOST = 1\n"})
    assert rows(folder, Cache(tmp_path)) == rows(folder, None) != first


def test_a_file_that_comes_or_goes_costs_only_the_files_that_it_reaches(tmp_path, checked):
    def rows_of_all(cache):
        requests = [CheckRequest(path) for path in sorted(folder.rglob("*.py"))]
        return [report[:2] for report in check_files(Workspace([folder], cache=cache), requests)]

    write(folder := tmp_path / "app", FILES)
    first = rows_of_all(Cache(tmp_path))
    checked.clear()
    write(folder, {"new.py": "def unrelated(): pass"})
    rows_of_all(Cache(tmp_path))
    assert checked == ["new.py"]
    write(folder, {"patch.py": "import shop\nshop.MOST = 1"})
    assert rows_of_all(Cache(tmp_path)) == rows_of_all(None)
    for name in ("new.py", "patch.py"):
        (folder / name).unlink()
    assert rows_of_all(Cache(tmp_path)) == first


def test_a_new_global_reaches_only_the_files_that_consult_its_own(tmp_path, checked):
    uses_os = "import os\ndef f():\n    os.listdir('.')\n"
    write(folder := tmp_path / "app", FILES | {"b.py": uses_os, "other.py": "import sys"})
    rows(folder, Cache(tmp_path))
    checked.clear()
    write(folder, {"other.py": "import os, sys"})
    rows(folder, Cache(tmp_path))
    assert checked == ["other.py"]
    write(folder, {"shop/pricing.py": SHOP["shop/pricing.py"] + "\n        def split(*_): pass"})
    assert rows(folder, Cache(tmp_path)) == rows(folder, None)


def test_only_the_blocks_that_an_edit_can_reach_are_checked_again(tmp_path, monkeypatch):
    def module(size):
        return f"""
        from shop import split
        def size():
            return {size}
        def near():
            split(1, size())
        def far():
            split(1, 2)
        """

    write(folder := tmp_path / "app", FILES | {"other.py": module(1)})
    first = rows(folder, Cache(tmp_path))
    write(folder, {"other.py": module(99)})
    expected, names, real = rows(folder, None), set(), run.findings_in

    def findings_in(workspace, part, *options):
        names.update(part.names)
        return real(workspace, part, *options)

    monkeypatch.setattr(run, "findings_in", findings_in)
    assert rows(folder, Cache(tmp_path)) == expected != first
    assert names == {"size", "near"}


def test_a_moved_definition_reaches_only_its_own_users(tmp_path, checked):
    one, other = "def one(n):\n    assert n\n", "def other(n):\n    return n\n"
    both = "def f(n):\n    assert n\n", "def f(n):\n    return n\n"
    files = {"other.py": f"{one}{other}{''.join(both)}", "b.py": "from other import one\none(1)"}
    write(folder := tmp_path / "app", FILES | files | {"m.py": "from other import f\nf(0)"})
    first = rows(folder, Cache(tmp_path))
    checked.clear()
    write(folder, {"other.py": f"{one}{other}{''.join(reversed(both))}"})
    cached = rows(folder, Cache(tmp_path))
    assert sorted(checked) == ["m.py", "other.py"]
    assert cached == rows(folder, None) != first
