"""The habits of libraries that the interpreter knows, on small libraries of our own."""

import sys

import pytest

from tests.project import check_marks

SITE = f"venv/lib/python3.{sys.version_info.minor}/site-packages"
POSITIVE = "def positive(n):\n    assert n > 0\n"
CACHED = """
    from kit.base import positive
    TABLE = {}
    def nodes(n):
        if n in TABLE:
            return TABLE[n]
        TABLE[n] = positive(n)
"""
LIBRARIES = {
    "a cache": ({"kit/__init__.py": CACHED}, "kit.nodes(0)  # !"),
    "a table that others fill too": (
        {"kit/__init__.py": f"{CACHED}    def add(n, value):\n        TABLE[n] = value\n"},
        "kit.nodes(0)",
    ),
    "a module that is copied by a call": (
        {"kit/__init__.py": '__all__ = clone("kit.base", globals())'},
        "kit.positive(0)  # !",
    ),
    "a submodule behind a star import that cannot be read": (
        {"kit/__init__.py": "from absent import *"},
        "kit.base.positive(0)  # !",
    ),
    "names that are loaded on demand, and listed in a stub": (
        {
            "kit/__init__.py": "import absent\n__getattr__, __all__ = absent.attach(__name__)",
            "kit/__init__.pyi": "from .base import positive",
        },
        "kit.positive(0)  # !",
    ),
    "names that are loaded on demand from a table": (
        {
            "kit/__init__.py": """
                import importlib
                HOMES = {"positive": ".base"}
                def __getattr__(name):
                    value = getattr(importlib.import_module(HOMES[name], __name__), name)
                    globals()[name] = value
                    return value
            """
        },
        "kit.positive(0)  # !",
    ),
    "a method that gives another object of its class": (
        {
            "kit/__init__.py": """
                from absent import build
                class Base:
                    def sort(self) -> "Self":
                        return build(self)
                class Rows(Base):
                    def top(self, n):
                        assert n > 0
            """
        },
        "kit.Rows().sort().top(0)  # !",
    ),
    "choices in a type line, which code that we cannot read may add to": (
        {
            "kit/__init__.py": '''
                from absent import draw
                def line(style):
                    """Draw a line.

                    Parameters
                    ----------
                    style : {"solid", "dotted"}
                    """
                    return draw(style)
            '''
        },
        'kit.line("-")\nkit.line("dot")\nkit.line("doted")  # !',
    ),
    "overloads that give a tuple": (
        {
            "kit/__init__.py": """
                from typing import Any, Literal, overload
                from absent import build
                class Pane:
                    def zoom(self, n):
                        assert n > 0
                @overload
                def panes(rows: Literal[1] = ..., title: str = ...) -> tuple[str, Pane]: ...
                @overload
                def panes(rows: int = ..., title: str = ...) -> tuple[str, Any]: ...
                def panes(rows=1, title=""):
                    return title, build(rows)
            """
        },
        """
            kit.panes()[1].zoom(0)  # !
            kit.panes(1, title=name)[1].zoom(0)  # !
            kit.panes(2)[1].zoom(0)
            kit.panes(name)[1].zoom(0)
        """,
    ),
    "a subscript that gives an item or a smaller table": (
        {
            "kit/__init__.py": """
                from absent import look_up
                class Column:
                    def top(self, n):
                        assert n > 0
                    def total(self, axis):
                        assert axis == 0
                class Table:
                    def __getitem__(self, key):
                        if look_up(key):
                            return self._column(key)
                        return look_up(self, key)
                    def _column(self, key) -> Column:
                        return look_up(key)
                    def top(self, n):
                        assert n > 1
                    def total(self, axis):
                        assert axis in (0, 1)
            """
        },
        """
            kit.Table()["a"].top(0)  # !
            kit.Table()["a"].top(1)
            kit.Table()["a"].total(1)
        """,
    ),
}


@pytest.mark.parametrize("name", LIBRARIES)
def test_a_call_into_a_library(tmp_path, name):
    library, calls = LIBRARIES[name]
    files = {"venv/pyvenv.cfg": "", "venv/bin/python": "", f"{SITE}/kit/base.py": POSITIVE}
    files |= {f"{SITE}/{path}": text for path, text in library.items()}
    body = "".join(f"    {line.strip()}\n" for line in calls.strip().splitlines())
    check_marks(tmp_path, {**files, "m.py": f"import kit\ndef f(name):\n{body}"})
