import pytest

from slice_engine.workspace.workspace import Workspace
from tests.project import SHOP, bad_calls, check_marks, write
from tests.support import code

PAD = 'def pad(width):\n    """width must be even."""\n    return width\n'
LAX = "def pad(width):\n    return width\n"
IMPORTS = "import contextlib, functools, typing\nfrom shop.pricing import Bucket, split\n"

PROJECTS = {
    "each form of import": SHOP | {"m.py": """
        import shop, shop.pricing, shop.pricing as p
        from shop import pricing, split as divide
        alias = divide
        def main():
            from shop.pricing import split as local
            shop.split(1, 0)  # !
            shop.pricing.split(1, 0)  # !
            p.split(1, 0)  # !
            pricing.split(1, parts=0)  # !
            divide(1, 0)  # !
            alias(1, 0)  # !
            local(1, 0)  # !
            divide(1, 1)
    """},
    "star imports heed __all__": {
        "a.py": f"__all__ = ['pad']\n{PAD}{PAD.replace('pad', 'hidden')}",
        "b.py": "from a import *",
        "m.py": "from b import *\npad(1)  # !\nhidden(1)",
    },
    "two stars that disagree": {"a.py": PAD, "b.py": LAX, "m.py": "from a import *\nfrom b import *\npad(1)"},
    "a star that cannot be read may replace what is above it": {
        "m.py": f"{PAD}from compiled import *\npad(1)",
        "n.py": f"from compiled import *\n{PAD}def f():\n    pad(1)  # !",
    },
    "circles of imports": {
        "a.py": f"from b import *\nfrom b import lost\n{PAD}lost(1)",
        "b.py": "from a import *\nfrom a import lost\npad(1)  # !",
    },
    "a package's name hides its submodule": {
        "kit/__init__.py": "from .pad import pad\nfrom . import other",
        "kit/pad.py": PAD,
        "kit/other.py": PAD,
        "m.py": "import kit\nkit.pad(1)  # !\nkit.other.pad(1)  # !",
    },
    "a src layout": {
        "pyproject.toml": "",
        "src/kit/__init__.py": "",
        "src/kit/core.py": PAD,
        "src/kit/ui/__init__.py": "",
        "src/kit/ui/panel.py": "from ..core import pad\npad(1)  # !",
        "tests/test_core.py": "from kit.core import pad\npad(1)  # !",
    },
    "a namespace package in two places": {
        "pyproject.toml": "",
        "src/firm/core.py": PAD,
        "firm/app/main.py": "from firm.core import pad\npad(1)  # !",
    },
    "a name that two folders on the path may give": {
        "pyproject.toml": "",
        "util.py": PAD,
        "tools/util.py": LAX,
        "tools/run.py": "from util import pad\npad(1)",
    },
    "a sibling within a package is not top-level": {
        "kit/__init__.py": "",
        "kit/util.py": PAD,
        "kit/m.py": "import util\nutil.pad(1)",
    },
    "a fallback import": {
        "a.py": PAD,
        "m.py": "try:\n    from fast import pad\nexcept ImportError:\n    from a import pad\npad(1)",
    },
    "a function that is defined twice, or replaced": {
        "a.py": f"{PAD}pad = wrap(pad)\ndef f():\n    pad(1)",
        "b.py": f"{PAD}{LAX}def f():\n    pad(1)",
        "c.py": f"{PAD}def f():\n    global pad\n    pad = print\ndef g():\n    pad(1)",
    },
    "overloads": {
        "m.py": f"from typing import overload\n@overload\ndef pad(width: int): ...\n{PAD}def f():\n    pad(1)  # !"
    },
}  # fmt: skip

MODULES = {
    "constructors and methods": """
        Bucket(0)  # !
        Bucket.per_minute(0)  # !
        Bucket.scale(0)  # !
        Bucket(1).scale(0)  # !
        Bucket(1).take(0)  # !
        Bucket.take(Bucket(1), 0)  # !
        Bucket.take(0, 1)
        Bucket(1)(0)  # !
    """,
    "inheritance": """
        class Mixin: ...
        class Slow(Mixin, Bucket):
            def __init__(self):
                super().__init__(0)  # !
                Bucket.__init__(self, 0)  # !
                self.take(0)  # !
            @classmethod
            def make(cls):
                return cls.per_minute(0)  # !
        class Plain(Bucket):
            @classmethod
            def empty(cls):
                return cls(0)  # !
    """,
    "a base that cannot be read comes first": """
        from compiled import Base
        class First(Base, Bucket): ...
        class Last(Bucket, Base): ...
        First(0).take(0)
        Last(1).take(0)  # !
    """,
    "the order of a diamond": """
        class Left(Bucket): ...
        class Right(Bucket):
            def take(self, n): ...
        class Both(Left, Right): ...
        Both(1).take(0)
        Left(1).take(0)  # !
    """,
    "a subclass with a method of its own may stand in": """
        class Generous(Bucket):
            def take(self, n): ...
        def f(given: Bucket):
            given.take(0)
            given.scale(0)  # !
            Bucket(1).take(0)  # !
    """,
    "annotations": """
        def f(a: Bucket, b: "Bucket | None", c: typing.Optional[Bucket], d: type[Bucket],
              e: list[Bucket], g: Bucket | int):
            a.take(0)  # !
            b.take(0)  # !
            c.take(0)  # !
            d(0)  # !
            e.take(0)
            g.take(0)
            local: Bucket = e[0]
            local.take(0)  # !
    """,
    "results and managers": """
        def make() -> Bucket: ...
        async def fetch() -> Bucket: ...
        @contextlib.contextmanager
        def lent() -> typing.Iterator[Bucket]:
            yield make()
        async def f():
            make().take(0)  # !
            fetch().take(0)
            (await fetch()).take(0)  # !
            with Bucket(1) as a, lent() as b, open("x") as c:
                a.take(0)  # !
                b.take(0)  # !
                c.take(0)
    """,
    "attributes": """
        class Service:
            declared: Bucket
            def __init__(self, given: Bucket):
                self.made, self.given, self.late, self.mixed = Bucket(1), given, None, Bucket(1)
            def start(self, other):
                self.late, self.mixed = Bucket(2), other
            @property
            def current(self) -> Bucket: ...
            def go(self):
                self.declared.take(0)  # !
                self.made.take(0)  # !
                self.given.take(0)  # !
                self.late.take(0)  # !
                self.current.take(0)  # !
                self.mixed.take(0)
    """,
    "a receiver that is rebound, narrowed or patched": """
        def f(a: Bucket, b: Bucket, other):
            if other:
                a = other
            a.take(0)
            if isinstance(b, other):
                b.take(0)
        def g(other):
            c = Bucket(1)
            c.scale = other
            c.scale(0)
    """,
    "partial": """
        functools.partial(split, parts=0)  # !
        of_hundred = functools.partial(split, 100)
        in_none = functools.partial(split, parts=1)
        def f():
            of_hundred(0)  # !
            of_hundred(1)
            in_none(0)
            in_none(1, parts=0)  # !
    """,
    "decorators": '''
        def logged(function):
            @functools.wraps(function)
            def wrapper(*args, **kwargs):
                return function(*args, **kwargs)
            return wrapper
        def retried(times):
            def decorate(function):
                def wrapper(*args, **kwargs):
                    return function(*args, **kwargs)
                return wrapper
            return decorate
        def injected(function):
            def wrapper(*args):
                return function(5, *args)
            return wrapper
        from compiled import command
        @functools.lru_cache(maxsize=1)
        @logged
        @retried(3)
        def kept(n):
            """n must be positive."""
        @injected
        def shifted(n, m=0):
            """Do it.

            Args:
                n: Must be positive.
            """
        @command
        def unknown(n):
            """n must be positive."""
        @command
        def vouched_for(n):
            """Do it.

            Args:
                n: Must be positive.
            """
        def f():
            kept(0)  # !
            shifted(0)
            unknown(0)
            vouched_for(0)  # !
    ''',
    "a metaclass or a class decorator may take the call": """
        from compiled import register
        class Pool(type):
            def __call__(cls, *args): ...
        class Pooled(Bucket, metaclass=Pool): ...
        @register
        class Registered(Bucket): ...
        def f():
            Pooled(0)
            Registered(0)
    """,
    "shadowed names": """
        def f(split, items):
            split(1, 0)
            [Bucket(0) for Bucket in items]
            (lambda Bucket: Bucket(0))(print)
        def g():
            def inner():
                split(1, 0)
            split = print
    """,
    "setters and fields": '''
        import dataclasses
        @dataclasses.dataclass
        class Line:
            """A row.

            Attributes:
                count: Must be positive.
            """
            count: int
            @property
            def rate(self):
                """Must be positive."""
            @rate.setter
            def rate(self, value): ...
        def f(line: Line):
            Line(0)  # !
            line.rate = 0  # !
            line.rate = 1
    ''',
    "a call that does not fit reaches something else": """
        split(1, 0, 3)
        split(parts=0)
        split(1, 0, colour=3)
        split(*args, 0)
        split(1, 0, **options)  # !
    """,
}


@pytest.mark.parametrize("name", PROJECTS)
def test_imports_are_followed(tmp_path, name):
    check_marks(tmp_path, PROJECTS[name])


@pytest.mark.parametrize("name", MODULES)
def test_callees_are_found(tmp_path, name):
    check_marks(tmp_path, SHOP | {"m.py": IMPORTS + code(MODULES[name])})


def test_packages_are_read_from_the_environment_and_nothing_is_run(tmp_path):
    bomb = "raise SystemExit(open('ran', 'w'))\n"
    files = {
        "pyproject.toml": "",
        ".venv/pyvenv.cfg": "home = /nowhere",
        ".venv/bin/python": bomb,
        ".venv/lib/python3.12/site-packages/kit/__init__.py": bomb + PAD,
        ".venv/lib/python3.12/site-packages/other.pth": f"import os\n{tmp_path / 'vendor'}",
        "vendor/editable.py": PAD,
        "m.py": "import editable, kit\nkit.pad(1)  # !\neditable.pad(1)  # !",
    }
    check_marks(tmp_path, files)


def test_loose_tests_within_a_package_import_that_package(tmp_path):
    write(tmp_path, SHOP | {"shop/tests/test_it.py": "import shop\nshop.split(1, 0)"})
    assert bad_calls(Workspace([tmp_path / "shop"]), tmp_path / "shop/tests/test_it.py")
