import contextlib
import gc
import weakref

from hypothesis import given, settings
from hypothesis import strategies as st

from slice_engine.checks.run import findings_in, findings_of, stages_of
from slice_engine.syntax.module import Module
from slice_engine.workspace.time_budget import Busy
from slice_engine.workspace.workspace import Workspace
from tests.project import SHOP, bad_calls, write
from tests.support import code

CALLER = "from shop import MOST, split\nfrom shop.pricing import Bucket\nsplit(1, MOST)\nBucket(1).take(0)"
FILES = SHOP | {"m.py": CALLER}
SWAPS = [
    ("12", "99"), ("24", "2"), ("split", "share"), ("positive", "negative"), ("take(0)", "take(1)"),
    ("def pick", "\n\ndef pick"), ("return n", "assert n > 0"), ("class Bucket:", "class Bucket("),
    ("return [", "split(1, 0)\n    return ["), ("import *", "import Settings"),
]  # fmt: skip


def edit(workspace, path, old, new):
    file = workspace.file(path)
    workspace.open(Module(file.text.replace(old, new), path, file.module))


def report(workspace, folder):
    found = (
        item for name in FILES for item in findings_of(workspace, workspace.file(folder / name))
    )
    return [
        (item.location.span, item.message, item.related and item.related.location.span)
        for item in found
    ]


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.sampled_from([*FILES]), st.sampled_from(SWAPS), st.booleans()),
        min_size=6,
        max_size=12,
    )
)
def test_after_any_edits_the_findings_are_those_of_a_fresh_workspace(tmp_path_factory, edits):
    write(folder := tmp_path_factory.mktemp("project"), FILES)
    workspace = Workspace([folder])
    for name, swap, is_reversed in edits:
        report(workspace, folder)
        edit(workspace, folder / name, *swap[:: -1 if is_reversed else 1])
    write(folder, dict.fromkeys(FILES, ""))
    fresh = Workspace([folder])
    for name in FILES:
        fresh.open(Module(workspace.file(folder / name).text, folder / name))
    assert report(workspace, folder) == report(fresh, folder)


def test_an_edit_that_leaves_the_summary_alone_rechecks_no_other_file(tmp_path):
    write(tmp_path, FILES)
    workspace, callee = Workspace([tmp_path]), tmp_path / "shop/pricing.py"
    edit(workspace, callee, "", "")
    [part], [_, codes] = workspace.file(tmp_path / "m.py").parts, stages_of(())
    before = findings_in(workspace, part, codes)
    edit(workspace, callee, "return items", "return (\n        items\n    )")
    assert findings_in(workspace, part, codes) is before
    assert [item.related.location.text[:6] for item in before] == ["parts ", "n must"]
    edit(workspace, callee, "1 and 12", "1 and 24")
    assert len(findings_in(workspace, part, codes)) == 1


def test_a_refresh_sees_files_that_change_come_and_go(tmp_path):
    write(tmp_path, FILES | {"m.py": "from shop import split\nfrom late import N\nsplit(1, N)"})
    workspace, caller = Workspace([tmp_path]), tmp_path / "m.py"
    assert not bad_calls(workspace, caller)
    (tmp_path / ".m.py.swp").touch()
    assert not workspace.refresh()
    for text, count in [("N = 0", 1), ("N = 12", 0), ("N = 100", 1)]:
        write(tmp_path, {"late.py": text})
        assert workspace.refresh() and len(bad_calls(workspace, caller)) == count
    (tmp_path / "late.py").unlink()
    assert workspace.refresh() and not bad_calls(workspace, caller)


def test_work_in_slices_ends_with_the_same_answer(tmp_path):
    write(tmp_path, FILES)
    workspace, slices, found = Workspace([tmp_path]), 0, None
    workspace.open(Module(code(CALLER), tmp_path / "m.py"))
    while found is None:
        slices += 1
        with contextlib.suppress(Busy), workspace.budget.slice(0):
            found = report(workspace, tmp_path)
    assert slices > 3 and found == report(Workspace([tmp_path]), tmp_path)


def test_the_blocks_that_edits_replace_do_not_stay_in_memory(tmp_path):
    workspace, module, parts = Workspace([tmp_path]), None, []
    for number in range(30):
        text = f'def f(n):\n    """Take {number}. n must be positive."""\n    return n\n'
        module = Module(text, tmp_path / "m.py", previous=module)
        file = workspace.open(module)
        assert findings_of(workspace, file)
        parts += map(weakref.ref, file.parts)
    gc.collect()
    assert not any(part() for part in parts[:20])
