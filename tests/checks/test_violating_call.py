"""Calls that their callee will refuse, and calls that only look so."""

import pytest

from slice_engine.base.settings import Code
from slice_engine.interpreter.scopes import ScopeRunner
from slice_engine.workspace.workspace import Workspace
from tests.decision.support import findings, messages
from tests.project import bad_calls, check_marks, write
from tests.support import code

WAIT = """
def wait(seconds, unit="s"):
    if seconds <= 0:
        raise ValueError(f"cannot wait {seconds} {unit}")
    if unit not in ("s", "ms"):
        raise ValueError("no such unit: %r" % unit)
"""
MODULES = {
    "wrappers, options and settings": """
        import dataclasses
        @dataclasses.dataclass
        class Settings:
            pause: int = 0
        def retry(task, **options):
            wait(**options)
        def f(task):
            retry(task, seconds=0)  # !
            retry(task, **{"seconds": 1, "unit": "h"})  # !
            retry(task, seconds=1)
            wait(Settings().pause)  # !
            wait(Settings(2).pause)
    """,
    "an attribute that a base sets on its subclasses": """
        class Base:
            mode = None
            def __init_subclass__(cls):
                cls.keys, cls.mode = {"run"}, "fast"
        class Job(Base):
            def run(self, n):
                assert hasattr(self, "keys") or not n
            def stop(self, n):
                assert self.mode or not n
        def f():
            Job().run(1)
            Job().stop(1)
    """,
    "a test around the call shows nothing of a length": """
        def scale(spacing):
            "spacing must have length 2 or 3."
        def f(spacing=None):
            if spacing is not None:
                scale(spacing)
    """,
    "the last arm of a choice calls what refuses the rest": """
        def validate(mode):
            if mode not in ("a", "b"):
                raise ValueError(mode)
        def f(mode):
            if mode == "a":
                print(1)
            elif mode == "b":
                print(2)
            else:
                validate(mode)
    """,
    "a subclass has a choice of its own": """
        class Base:
            def __init__(self, method):
                "method must be 'plain' or 'plus'."
        class Ranked(Base):
            def __init__(self):
                super().__init__("ranked")
        def f():
            Base("ranked")  # !
    """,
    "a choice that another method knows": """
        class Search:
            def __init__(self, rule):
                "rule must be 'best' or 'mean'."
                self.rule = rule
            def run(self):
                return self.rule == "hull"
        def f():
            Search("hull")
            Search("shell")  # !
    """,
    "a switch that the caller must turn on": """
        def erase(is_sure):
            if not is_sure:
                raise ValueError("pass is_sure=True")
        def f(is_sure=False):
            erase(is_sure)
    """,
    "a library's class that its module finishes": """
        from datetime import timezone
        def zone(name):
            try:
                return name or timezone.utc
            except AttributeError:
                raise ValueError("no zone")
        def f():
            zone("")
    """,
    "a call for another version of a library": """
        from concurrent.futures import ThreadPoolExecutor
        from nowhere import IS_OLD
        def f(is_wanted):
            if IS_OLD:
                ThreadPoolExecutor(0)
                wait(0)  # !
            if is_wanted:
                ThreadPoolExecutor(0)  # !
    """,
    "a lambda that is followed by other blocks": """
        later = lambda: wait(0)  # !
        def f():
            pass
        wait(1)
    """,
    "an enum with a base that is not found": """
        import enum, nowhere
        class Pause(nowhere.Base, enum.Enum):
            NONE = 0
        def f():
            wait(Pause.NONE.value)
            wait(0)  # !
    """,
    "an argument that an unread decorator may fill in": '''
        import nowhere
        @nowhere.fills
        def slope(ys, xs=None):
            """:param ys: the heights"""
            if xs is None:
                raise ValueError("give xs")
        def f():
            slope([1, 2])
    ''',
    "a choice that the body names and the docstring forgets": '''
        def tidy(text, mode):
            """mode must be "upper" or "lower"."""
            if mode != OTHER.get("none"):
                return getattr(text, mode)()
        def f(text):
            tidy(text, "none")
            tidy(text, "title")  # !
    ''',
    "what a class has, and its instances do not": """
        def plain(value):
            if hasattr(value, "__call__") or hasattr(value, "__name__"):
                raise TypeError("give a value, not a function")
        def f():
            plain(1), plain("a"), plain([1])
    """,
    "a class's value that its constructor replaces": """
        class Job:
            is_ready = False
            def __init__(self, owner):
                self.is_ready = True
                owner.add(self)
            def start(self, pause):
                if pause and not self.is_ready:
                    raise RuntimeError("not ready")
        def f(owner):
            Job(owner).start(1)
    """,
    "a table that its class's body finishes": """
        class Clock:
            UNITS = {"s": 1, "h": 3600}
            UNITS.pop("h")
            UNITS["ms"] = 0.001
            def set(self, unit):
                if unit not in self.UNITS:
                    raise ValueError(unit)
        def f():
            Clock().set("s"), Clock().set("ms")
            Clock().set("h")  # !
    """,
    "a library's constant answer, which its subclasses may change": """
        import _pyio
        def need(stream, count):
            if count and not stream.readable():
                raise ValueError("cannot read")
        def f(stream: _pyio.IOBase):
            need(stream, 1)
    """,
    "defaults and constant attributes": """
        def nap(seconds=0, other=None):
            wait(seconds)  # !
            wait(other)
        def tested(seconds=0):
            if seconds:
                wait(seconds)
        class Job:
            def __init__(self):
                self.pause = self.varying = 0
            def run(self):
                wait(self.pause)  # !
                wait(self.varying)
            def slow_down(self):
                self.varying += 1
    """,
    "an object's state": """
        class Door:
            def __init__(self):
                self.is_open = False
            def open(self):
                self.is_open = True
            def enter(self):
                assert self.is_open
        def f(visit, given: Door):
            a, b, c = Door(), Door(), Door()
            b.open()
            visit(c)
            a.enter()  # !
            b.enter(), c.enter(), given.enter()
    """,
    "tables and decorators that a module builds": """
        import functools, inspect
        def limited(**limits):
            def decorate(function):
                @functools.wraps(function)
                def wrapper(*args, **kwargs):
                    given = inspect.signature(function).bind(*args, **kwargs).arguments
                    for name, limit in limits.items():
                        if given[name] > limit:
                            raise OverflowError(name)
                    return function(*args, **kwargs)
                return wrapper
            return decorate
        @limited(n=9)
        def digit(n): return n
        PLUGINS = {"own": 1}
        def register(name): PLUGINS[name] = 1
        def load(table, name):
            assert name in table
        def f():
            digit(10)  # !
            digit(9)
            load(PLUGINS, "other")
    """,
    "paths that may return": """
        def maybe(n, flag):
            if flag:
                return
            wait(n)
        def forgiving(n):
            try:
                wait(n)
            except ValueError:
                pass
        def lazy(n):
            wait(n)
            yield
        async def later(n):
            wait(n)
        def fail(code):
            raise RuntimeError(code)
        async def f(flag):
            maybe(0, flag), forgiving(0), lazy(0), later(0)
            maybe(0, False)  # !
            await later(0)  # !
            fail(3)
    """,
    "the standard library": """
        import datetime, random, re, statistics
        from concurrent.futures import ThreadPoolExecutor
        def f(data, path):
            statistics.quantiles(data, n=0)  # !
            ThreadPoolExecutor(0)  # !
            random.sample(range(3), 4)  # !
            datetime.date(2023, 2, 29)  # !
            re.compile("(")  # !
            open(path, "rw")  # !
            datetime.date(2024, 2, 29), random.sample(range(3), 3), ThreadPoolExecutor(1)
    """,
    "NumPy and pandas": """
        import numpy as np, pandas as pd
        def f(x, path):
            np.quantile(x, 95)  # !
            np.zeros(6).reshape(4, 2)  # !
            pd.read_csv(path).sample(n=2, frac=0.5)  # !
            np.quantile(x, 0.95), np.zeros(6).reshape(3, 2), pd.read_csv(path).sample(n=2)
            pd.CategoricalDtype(["a", "b"])
    """,
}


@pytest.mark.parametrize("name", MODULES)
def test_a_call_is_flagged_only_if_it_surely_fails(tmp_path, name):
    check_marks(tmp_path, {"m.py": WAIT + code(MODULES[name])})


def test_a_test_that_expects_the_failure_is_left_alone(tmp_path):
    tests = """
        import pytest
        from m import wait
        def bad():
            wait(0)
        def test_helper(check):
            check(bad), check(lambda: wait(0))
        @pytest.mark.xfail
        def test_marked():
            wait(0)
        def test_own_manager(failing):
            with failing:
                wait(0)
        def test_plain():
            wait(0)  # !
    """
    check_marks(tmp_path, {"m.py": WAIT, "test_m.py": tests})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("wait(-1)", "cannot wait -1 s"),
        ("wait(0, unit)", "cannot wait 0 ..."),
        ("wait(1, 'sec')", "no such unit: 'sec'"),
        ("wait(0, 'hunter2')", "cannot wait 0 ..."),
    ],
)
def test_the_finding_is_in_the_callees_words(call, message):
    source = f"{WAIT}def f(unit):\n    {call}"
    assert messages(source, Code.VIOLATING_CALL) == [f"this call raises ValueError: {message}"]


def test_links_lead_to_the_raise_and_back_to_the_object():
    source = WAIT + code("""
        class Timer:
            def __init__(self, seconds):
                self.seconds = seconds
            def start(self):
                wait(self.seconds)
        def f():
            timer = Timer(0)
            timer.start()
    """)
    [finding] = findings(source, Code.VIOLATING_CALL)
    places = [link.location.text.partition("(f")[0] for link in (finding.related, *finding.more)]
    assert finding.location.text == "timer.start()"
    assert places == ["raise ValueError", "Timer(0)", "wait(self.seconds)"]


def test_one_run_leaves_nothing_behind_for_the_next(tmp_path):
    caller = "import m\ndef a():\n    m.STATE.mode = 'x'\ndef b():\n    m.use('r')"
    library = "import threading\nSTATE = threading.local()\n" + code("""
        def use(mode):
            assert mode == getattr(STATE, "mode", "r")
    """)
    write(tmp_path, {"m.py": library, "n.py": caller})
    assert not bad_calls(Workspace([tmp_path]), tmp_path / "n.py")


def test_a_fault_in_the_interpreter_costs_one_block(monkeypatch, caplog):
    def run_definitions(self, part):
        raise ZeroDivisionError

    monkeypatch.setattr(ScopeRunner, "run_definitions", run_definitions)
    source = code(WAIT) + "def f():\n    wait(-1)\nwait(0)\n"
    assert messages(source, Code.VIOLATING_CALL) == ["this call raises ValueError: cannot wait 0 s"]
    assert "were not checked" in caplog.text


def test_a_finding_that_rests_on_a_default_says_so():
    assert messages(f"{WAIT}def f(pause=0):\n    wait(pause)", Code.VIOLATING_CALL) == [
        "this call raises ValueError: cannot wait 0 s (with the default of pause)"
    ]
