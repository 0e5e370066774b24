"""Calls with objects, arrays and frames, and with what examples and the project pass."""

import pytest

from slice_engine.syntax.module import Module
from slice_engine.witnesses.inputs import exploration_for
from slice_engine.workspace.workspace import Workspace
from tests.project import write
from tests.support import code, function_with, load

MODELS = code("""
    import abc
    import enum
    from dataclasses import dataclass, field

    import attrs
    import pydantic

    class Size(enum.Enum):
        SMALL = 1
        LARGE = 2

    @dataclass
    class Stamped:
        year: int

    @dataclass
    class Order(Stamped):
        size: Size
        lines: list[float] = field(default_factory=list)

    @attrs.define
    class Box:
        _width: int = attrs.field(validator=attrs.validators.ge(50))

    class User(pydantic.BaseModel):
        name: str = pydantic.Field(alias="user-name", min_length=5)
        age: int = pydantic.Field(gt=17)

    class Shape(abc.ABC):
        @abc.abstractmethod
        def area(self): ...

    class Square(Shape):
        def __init__(self, side: float):
            if side < 20:
                raise ValueError(side)
            self.side = side

        def area(self):
            return self.side**2

    class Tile(Square): ...

    Rows = list[Order]
    """)


def calls_of(source, path=None, name="f"):
    module = Module(source, path)
    return exploration_for(module, module.find(name), Workspace()).calls(80)


def results(source, calls):
    names = load(source)
    for call in calls:
        exec("\n".join(call.setup), names)
        yield eval(call.code, names)


@pytest.mark.parametrize("cls", ["Size", "Order", "Box", "User", "Shape", "Tile"])
def test_each_object_is_of_its_class_and_keeps_its_constructors_checks(cls):
    source = MODELS + function_with("Do it.", f"x: {cls}", f"return isinstance(x, {cls})")
    calls = [call for call in calls_of(source) if not call.guessed]
    assert len(calls) > 1
    assert all(results(source, calls))


def test_classes_and_aliases_are_followed_through_imports(tmp_path):
    imports = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from . import Rows\n"
    source = imports + function_with("Do it.", "x: 'Rows'")
    files = {"__init__": "from .models import Rows", "models": MODELS, "use": source}
    write(tmp_path, {f"shop/{name}.py": text for name, text in files.items()})
    first = calls_of(source, tmp_path / "shop/use.py")[0]
    assert first.setup == ("from shop.models import Order", "from shop.models import Size")
    assert "Order(year=3, size=Size.SMALL)" in first.code


def test_an_array_has_its_documented_shape():
    docstring = "Parameters\n----------\nx : ndarray of shape (n, 2)\n    Points."
    source = "import numpy as np\n" + function_with(docstring, "x", "return x.shape")
    shapes = set(results(source, calls_of(source)))
    assert {columns for _, columns in shapes} == {2}
    assert len(shapes) > 2


def test_a_frame_has_the_columns_that_are_documented_or_used():
    body = "return x.groupby('city')['price'].sum().sum() + x.tax.sum()"
    docstring = "Add up, with the column `tax`."
    source = "import pandas as pd\n" + function_with(docstring, "x: pd.DataFrame", body)
    assert min(results(source, calls_of(source))) > 0


def test_an_examples_frame_gets_a_repeated_key():
    docstring = "Join.\n\n>>> t = pd.DataFrame({'k': [1, 5], 'v': [7, 9]})\n>>> f(t)\n2"
    source = "import pandas as pd\n" + function_with(docstring, "x", "return x")
    frames = list(results(source, [call for call in calls_of(source) if not call.guessed]))
    assert any(not frame.k.is_unique and frame.v.is_unique for frame in frames)


def test_an_examples_object_gets_other_fields():
    docstring = "Do it.\n\n>>> f([Stamped(year=2000)])\n1"
    source = MODELS + function_with(docstring, "x", "return x")
    years = {item.year for items in results(source, calls_of(source)[:9]) for item in items}
    assert years > {2000}


def test_arguments_come_from_the_projects_tests_but_no_secret_and_none_that_is_refused(tmp_path):
    source = code('''
        class Clock:
            def __init__(self, zone): ...

            def read(self, text, password=None):
                """Read a time."""
        ''')
    tests = code("""
        import pytest
        from clock import Clock

        @pytest.mark.parametrize("text", ["12:30"])
        def test_read(text):
            clock = Clock(["UTC"])
            clock.read(text, password="hunter2")
            with pytest.raises(ValueError):
                clock.read("refused")
        """)
    write(tmp_path, {"pyproject.toml": "", "clock.py": source, "tests/test_clock.py": tests})
    calls = calls_of(source, tmp_path / "clock.py", "Clock.read")
    assert (calls[0].code, calls[0].guessed) == ('Clock(["UTC"]).read("12:30")', [])
    assert not any("hunter2" in call.code or "refused" in call.code for call in calls)


def test_a_subclass_of_a_standard_type_is_made_as_its_base_is():
    source = "import datetime\nclass Day(datetime.date): ...\n" + function_with("Do it.", "x: Day")
    assert calls_of(source)[0].code == "f(Day(2024, 1, 4))"
