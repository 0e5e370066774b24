import pytest

from slice_engine.workspace.workspace import Workspace
from tests.project import SHOP, bad_calls, check_marks, write
from tests.support import code

IMPORTS = """\
import contextlib, enum, pytest, shop
from decimal import Decimal
from shop.limits import MOST, NONE, SIZES, Settings
from shop.pricing import pick, split
"""

MODULES = {
    "constants and arithmetic": """
        HERE = 2 * MOST
        def f():
            split(1, HERE)  # !
            split(1, NONE)  # !
            split(1, shop.MOST)  # !
            split(1, MOST // 2)
            split(1, Settings.parts)  # !
            split(1, SIZES[1])  # !
            split(1, len(SIZES))
            split(1, Decimal("-5"))  # !
            split(1, 10 ** 10 ** 10)
            split(1, Decimal("1e999999999"))
    """,
    "constants that something may set": """
        LATER = 0
        TWICE = 0
        def configure():
            global LATER
            LATER = 3
            shop.limits.MOST = 3
        def test(monkeypatch):
            monkeypatch.setattr(Settings, "parts", 3)
        TWICE = 3
        def f():
            split(1, LATER)
            split(1, TWICE)
            split(1, shop.limits.MOST)
            split(1, Settings.parts)
    """,
    "what an instance or an Enum makes of a class's value": """
        class Mode(enum.Enum):
            OFF = 0
        class Job:
            parts = 0
            def run(self):
                split(1, self.parts)
                split(1, Mode.OFF)
    """,
    "straight-line locals": """
        def f(other):
            k = 0
            split(1, k)  # !
            k += 1
            split(1, k)
            a, b = 1, 13
            split(1, b)  # !
            if other:
                b = 3
            split(1, b)
            for _ in other:
                split(1, a - 1)
                a = 5
    """,
    "a module's own statements": """
        k = 0
        split(1, k)  # !
        k = 1
        split(1, k)
    """,
    "other ways to rebind": """
        def f(other):
            a = b = c = d = e = g = 0
            def bump():
                nonlocal a
                a = 1
            bump()
            with other as b:
                if (c := other):
                    pass
            try:
                d = other()
            except OSError:
                split(1, d)
            match other:
                case [e]:
                    pass
            later = lambda: split(1, g)
            g = 1
            split(1, a), split(1, b), split(1, c), split(1, d), split(1, e)
    """,
    "containers that may have been filled": """
        ITEMS = []
        def f(fill):
            pick([])  # !
            a = []
            pick(a)  # !
            b = []
            fill(b)
            pick(b)
            c = d = []
            c.append(1)
            pick(d)
            e = []
            for _ in fill:
                pick(e)
            pick(ITEMS)
        def g():
            def add():
                a.append(1)
            a = []
            add()
            pick(a)
    """,
    "loops": """
        def f(other):
            for i in range(12):
                split(1, i)  # !
                split(1, i + 1)
            for i in range(1, MOST):
                split(1, i)  # !
            for total, parts in [(0, 1), (13, 12)]:
                split(total, parts)
            for low, high in [(1, 2), (11, 12)]:
                split(1, high - low)
            for i in range(3):
                for j in range(i):
                    split(1, i - j)
            [split(1, n) for n in SIZES]  # !
            [split(1, n) for n in SIZES if n < 5]
    """,
    "loops that pass over the bad item": """
        def f(other):
            for i in range(12):
                if i:
                    split(1, i)
                if other(i):
                    split(1, i)
                i and split(1, i)
            for i in range(12):
                if i == 0:
                    continue
                split(1, i)
            for i in range(1, 99):
                split(1, i)
                if other():
                    break
            for i in range(12):
                try:
                    other(i)
                except OSError:
                    continue
                split(1, i)
            next(split(1, i) for i in range(1, 99))
    """,
    "enclosing tests": """
        def f(parts, other):
            if parts > 12:
                split(1, parts)  # !
            elif parts > 5:
                split(1, parts)
            if parts > MOST and other:
                split(1, parts)  # !
            if parts > 12 or other:
                split(1, parts)
            if parts in (0, 13):
                split(1, parts)  # !
            if parts > 12:
                parts = 12
                split(1, parts)
        def g(parts):
            if parts >= 1:
                return
            split(1, parts)  # !
    """,
    "a test that keeps a known value out": """
        def f(is_fit):
            k = 0
            if k:
                split(1, k)
            if is_fit(k):
                split(1, k)
            if NONE > 0:
                split(1, NONE)
            if is_fit:
                split(1, k)  # !
    """,
    "failure that is provided for": """
        def f(self):
            with pytest.raises(ZeroDivisionError):
                split(1, 0)
            with contextlib.suppress(ValueError):
                split(1, 0)
            self.assertRaises(ValueError, lambda: split(1, 0))
            def bad():
                split(1, 0)
            self.assertRaises(ValueError, bad)
            try:
                split(1, 0)
            except (OSError, ValueError):
                split(1, 13)  # !
            try:
                split(1, 13)  # !
            except OSError:
                pass
            split(1, 0)  # slice: ignore[violating-call]
        @pytest.mark.parametrize("parts, outcome", [(0, pytest.raises(ValueError))])
        def test(parts, outcome):
            with outcome:
                split(1, parts)
    """,
}


@pytest.mark.parametrize("name", MODULES)
def test_values_are_known_only_where_they_are_sure(tmp_path, name):
    check_marks(tmp_path, SHOP | {"m.py": IMPORTS + code(MODULES[name])})


@pytest.mark.parametrize(
    ("call", "passed"),
    [
        ("split(1, MOST)", "parts is 24"),
        ("n > 12 and split(1, n)", "here parts is greater than 12"),
    ],
)
def test_a_finding_gives_the_rule_and_the_value_and_links_to_the_sentence(tmp_path, call, passed):
    write(tmp_path, SHOP | {"m.py": f"{IMPORTS}def f(n):\n    {call}"})
    [finding] = bad_calls(Workspace([tmp_path]), tmp_path / "m.py")
    rule = "parts must be between 1 and 12"
    assert finding.message == f"this call breaks the contract of split: {rule}, but {passed}"
    assert finding.related.location.file.path == tmp_path / "shop/pricing.py"
    assert finding.related.location.text.rstrip(".") == rule


def test_code_that_never_runs_makes_no_call(tmp_path):
    caller = """
        from shop import split
        def f():
            if False:
                split(1, 0)
            else:
                split(1, 0)  # !
            return
            split(1, 0)
    """
    check_marks(tmp_path, SHOP | {"m.py": caller})
