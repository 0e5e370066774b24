import pytest

from slice_engine.decision.calls.references import possible_callers
from slice_engine.decision.obstacles.project_uses import breaking_call
from slice_engine.workspace.workspace import Workspace
from tests.project import SHOP, write

CALLERS = [
    ("split", "from shop import split\nsplit(1, 0)"),
    ("split", "from other import divide\ndivide(1, 0)"),
    ("split", "from shop import split\nfor n in range(9):\n    if ready(n): split(1, n)"),
    ("split", "from shop import split\n@parametrize('n', [1, 0])\ndef test(n): split(1, n)"),
    ("split", "from shop import split\ntry: split(1, 13)\nexcept OSError: split(1, 0)"),
    ("split", "from shop import split\nfor n in range(9999): split(1, n)"),
    ("split", "from shop import split\nSHARES = list(map(split, [1], [0]))"),
    ("split", "from shop import split\ndef f(n=0): return split(**{'total': 1, 'parts': n})"),
    ("split", "from shop import split\ndef f(lock):\n    with lock: split(1, 0)"),
    ("split", "def f():\n    from shop import split\n    split(1, 0)"),
    ("split", "import shop\ndef f():\n    module = shop\n    module.split(1, 0)"),
    ("split", "import shop\ndef split(n): shop.split(1, n)\ndef f(): split(0)"),
    (
        "split",
        "import shop\nclass A:\n    split = staticmethod(shop.split)\ndef f(): A().split(1, 0)",
    ),
    ("Bucket.take", "from shop.pricing import Bucket\ndef f(unknown): unknown.take(0)"),
    ("Bucket.__init__", "from other import Slow\nSlow(0)"),
    ("Bucket.__call__", "from other import shared\nshared(0)"),
]
BYSTANDERS = [
    ("split", "def split(a, b): ...\nsplit(1, 0)"),
    ("split", "from shop import split\nwith raises(ValueError): split(1, 0)"),
    ("split", "from shop import split\nfor n in range(9):\n    if n: split(1, n)"),
    ("Bucket.take", "def f(unknown): unknown.take(0)"),
]
OTHER = """
    from shop.pricing import Bucket, split as divide
    class Slow(Bucket): ...
    shared = Bucket(1)
"""


def caller_of(folder, name, text):
    write(folder, SHOP | {"other.py": OTHER, "app/m.py": text})
    workspace = Workspace([folder])
    routines = workspace.file(folder / "shop/pricing.py").routines
    [routine] = [own for own in routines if own.function.qualified_name == name]
    return breaking_call(workspace, routine, routine.contract.documented[0].condition)


@pytest.mark.parametrize(("name", "text"), CALLERS)
def test_a_call_that_may_work_today_is_found(tmp_path, name, text):
    place, _ = caller_of(tmp_path, name, text)
    assert place.file.path == tmp_path / "app/m.py"


@pytest.mark.parametrize(("name", "text"), BYSTANDERS)
def test_other_calls_hold_nothing_back(tmp_path, name, text):
    assert caller_of(tmp_path, name, text) is None


def test_blocks_that_mean_something_else_by_the_name_are_not_run(tmp_path):
    text = """
        import re, shop
        def method(text): return text.split(",")
        def library(text): return re.split(",", text)
        def variable(split): return split
        def caller(): return shop.split(1, 2)
        """
    write(tmp_path, SHOP | {"m.py": text})
    workspace = Workspace([tmp_path])
    routines = workspace.file(tmp_path / "shop/pricing.py").routines
    [split] = [own for own in routines if own.function.name == "split"]
    parts = [part for part in possible_callers(workspace, split) if part.file.path.name == "m.py"]
    assert [part.names for part in parts] == [{"caller"}]
