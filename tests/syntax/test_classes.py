"""A class is a function to the other layers: its constructor, its fields, or a setter."""

import sys
import types

import pytest

from slice_engine import guard
from slice_engine.base.errors import SliceError
from slice_engine.syntax.change import Change
from slice_engine.syntax.docstring import DOCSTRING_BREAK
from slice_engine.syntax.module import Module
from slice_engine.syntax.placement import with_guards
from slice_engine.syntax.signature import DocstringOwner, Passing
from slice_engine.syntax.text import Span
from tests.support import code

IMPORTS = """\
import dataclasses
from dataclasses import KW_ONLY, InitVar, dataclass, field
from typing import Annotated, ClassVar

import attr
import attrs
from pydantic import BaseModel, Field, field_validator
"""
BUCKET = '''
    class Bucket:
        """Of the class."""

        def __init__(self, rate, /):
            """Of its own."""

        @property
        def rate(self):
            """Of the getter."""
            return 1

        @rate.setter
        def rate(self, value):
            self._rate = value
'''


def constructor(text):
    return Module(IMPORTS + code(text)).find("C")


def shown(parameter):
    star = "*" * (parameter.passing is Passing.KEYWORD_ONLY)
    default = f"={parameter.default}" if parameter.default else ""
    return f"{star}{parameter.keyword}{default}" + "~" * parameter.is_converted


def guarded(text, *guards):
    module = Module(IMPORTS + code(text))
    function = module.find("C")
    placed = with_guards(module, function, guards or ["assert n > 0, f'got {n}'"], lambda c, _: c)
    return Change.of(module, function, *placed).applied(module)[0].text


@pytest.fixture
def run(monkeypatch):
    def load(text, name="made"):
        monkeypatch.setitem(sys.modules, name, types.ModuleType(name))
        exec(text, vars(sys.modules[name]))
        return sys.modules[name]

    return load


def test_a_constructor_has_the_class_docstring_and_its_own():
    module = Module(code(BUCKET))
    function = module.find("Bucket")
    assert function.docstring == f"Of the class.{DOCSTRING_BREAK}Of its own."
    assert function.signature.source is DocstringOwner.CLASS
    assert function.signature.parameters[0].is_positional_only
    for words in ("the class", "its own"):
        start = function.docstring.index(words)
        assert function.locate(Span(start, start + len(words))).of(module.text) == words
        assert module.function_at(module.text.index(words)) is function


def test_a_setter_has_the_getters_docstring():
    module = Module(code(BUCKET))
    setter = module.function_at(module.text.index("the getter"))
    assert (setter.docstring, setter.own_docstring) == ("Of the getter.", "")
    assert (setter.signature.names, setter.signature.source) == (("value",), DocstringOwner.GETTER)


@pytest.mark.parametrize(
    ("header", "members", "parameters"),
    [
        ("@dataclass", "a: int; b = 1; c: ClassVar[int] = 2; d: 'ClassVar[int]'", "a"),
        ("@dataclass", "a: int = field(init=False); b: InitVar[int] = 3", "b=3"),
        ("@dataclass", "a: int = field(kw_only=True); b: int; _: KW_ONLY; c: int", "b *a *c"),
        ("@dataclasses.dataclass(kw_only=True)", "a: list = field(default_factory=list)", "*a=[]"),
        ("@dataclass", "a: int = Colon.field(); b: int = my_field(init=False)", "a=Colon.field()~"),
        ("@attrs.define", "_a: int; b: int = attrs.field(alias='c', default=1)", "a c=1"),
        ("@attrs.frozen", "a: int = attrs.field(converter=int); b: list = attrs.Factory(set)", "a~ b=set()"),
        ("@attrs.define", "a: int; b = attrs.field()", "b"),
        ("@attr.s", "a: int = 1; b = attr.ib(2)", "b=2"),
        ("@attr.s(auto_attribs=True)", "a: int = 1", "a=1"),
        ("BaseModel", "a: int = Field(...); _b: int; c: Annotated[int, Field(alias='d')] = 1", "*a *d=1"),
        ("Base", "a: int = Field(2); b: Annotated[int, BeforeValidator(int)]", "*a=2 *b~"),
        ("@dataclass", "a: int; b: int\n def __post_init__(s): s.fix()\n def fix(s): s.a = 1", "a~ b"),
        ("@dataclass", "a: int; b: int\n def __post_init__(s): object.__setattr__(s, 'b', 1)", "a b~"),
        ("BaseModel", "a: str; b: str\n @field_validator('a')\n def f(c, v): return v.lower()", "*a~ *b"),
        ("BaseModel", "a: str\n @field_validator('a')\n def f(c, v): return v", "*a"),
        ("BaseModel", "a: str; b: str\n @model_validator(mode='before')\n def f(c, v): ...", "*a~ *b~"),
    ],
)  # fmt: skip
def test_fields_are_parameters(header, members, parameters):
    opening = f"{header}\nclass C:" if header.startswith("@") else f"class C({header}):"
    function = constructor(f"{opening}\n {members}")
    assert " ".join(map(shown, function.signature.parameters)) == parameters
    assert function.signature.is_partial == (header == "Base")
    assert (function.qualified_name, function.is_stub) == ("C.__init__", False)


@pytest.mark.parametrize(
    "text",
    [
        "class C:\n a: int",
        "from dataclasses import dataclass\n@dataclass(init=False)\nclass C:\n a: int",
        "from mine import dataclass\n@dataclass\nclass C:\n a: int",
        "import pydantic\nfrom .base import BaseModel\nclass C(BaseModel):\n a: int",
    ],
)
def test_other_classes_have_no_constructor(text):
    with pytest.raises(SliceError, match="C has no constructor or fields of its own"):
        Module(text).find("C")


def test_a_new_post_init_follows_the_fields():
    before = '''
        @dataclass
        class C:
            """A class."""

            max: int
            n: InitVar[int]
            """Its note."""

            def other(self): ...
    '''
    method = """
            def __post_init__(self, n: int) -> None:
                assert all(max < n for max in [self.max]), dict(max=n.max)
    """
    after = before.replace("\n            def other", f"{method.rstrip()}\n\n            def other")
    guard = "assert all(max < n for max in [max]), dict(max=n.max)"
    assert guarded(before, guard) == IMPORTS + code(after)


BASES = """
    from dataclasses import InitVar, dataclass
    import attrs
    SEEN = []
    class Bare: ...
    @dataclass(frozen=True)
    class Hooked:
        extra: InitVar[int] = 5
        def __post_init__(self, extra): SEEN.append(extra)
    @attrs.define
    class Attrs:
        def __attrs_post_init__(self): SEEN.append(5)
"""


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("@dataclass\nclass C(bases.Bare):\n n: int", []),
        ("@dataclass(frozen=True, slots=True)\nclass C(bases.Hooked):\n n: int = 1", [5]),
        ("@attrs.define\nclass C(bases.Attrs):\n _n: int", [5]),
        ("@dataclass\nclass C:\n n: int\n def __post_init__(me): bases.SEEN.append(5)", [5]),
        ("@dataclass\nclass C:\n n: InitVar[int]\n def __post_init__(me, m): ...", []),
        (
            "class B:\n def __post_init__(self): bases.SEEN.append(5)\n"
            "@dataclass(slots=True)\nclass C(B):\n n: int",
            [5],
        ),
        (
            "@dataclass\nclass C:\n n: int\nclass B:\n def __post_init__(_): bases.SEEN.append(5)\n"
            "@dataclass\nclass Both(C, B): ...\nC = Both",
            [5],
        ),
    ],
)
def test_hooks_that_ran_before_still_run(run, text, seen):
    bases = run(code(BASES), "bases")
    made = run(guarded(f"import bases\n{text}"))
    made.C(n=1)
    assert seen == bases.SEEN
    with pytest.raises(AssertionError, match="got -1"):
        made.C(n=-1)


def test_a_model_gets_validators_that_hide_none_of_its_bases(run):
    text = """
        from datetime import date

        class Base(BaseModel):
            n: int

            @field_validator("n")
            @classmethod
            def _check_n(cls, n):
                assert n != 7
                return n

        class C(Base):
            n: Annotated[int, Field(le=50)] = Field(alias="N")
            days: set[date] = set()
            set: ClassVar[None] = None
            top: int = 9
    """
    text = guarded(text, "assert n > 0", "assert not days", "assert n < top")
    assert "from pydantic import BaseModel, Field, field_validator, model_validator\n" in text
    made = run(text)
    assert made.C(N="3").n == 3
    for value, place in ((0, ("N",)), (7, ("N",)), (9, ())):
        with pytest.raises(ValueError, match="1 validation error") as caught:
            made.C(N=value)
        assert caught.value.errors()[0]["loc"] == place


@pytest.mark.parametrize(
    "opening",
    ["@dataclass(slots=True)\nclass C(Base):", "@attrs.define\nclass C:", "class C(BaseModel):"],
)
def test_a_second_run_adds_only_what_is_new(run, opening):
    text = f"""{IMPORTS}Base = object\n{opening}
    '''A span. low must be less than high.

    Attributes:
        low: Must be positive.
        high: The end.
    '''

    low: int
    high: int
"""
    once = guard(text).source
    assert guard(once).source == once
    twice = guard(once.replace("The end.", "Must be even.")).source
    assert twice.count(", got ") == 3
    assert twice.find("inherited(") < twice.find("assert ")
    made = run(twice)
    made.C(low=1, high=2)
    for low, high in ((0, 2), (1, 3), (4, 2)):
        with pytest.raises((AssertionError, ValueError), match="must be"):
            made.C(low=low, high=high)


def test_a_validator_joins_an_import_of_one_name_to_a_line():
    text = "from pydantic import (\n  BaseModel,  # Ours.\n  model_validator,\n)\n"
    module = Module(f"{text}class C(BaseModel):\n  n: int\n")
    placed = with_guards(module, module.find("C"), ["assert n"], lambda code, _: code)
    changed, _ = Change.of(module, module.find("C"), *placed).applied(module)
    assert changed.text.startswith(text.replace("  model_", "  field_validator,\n  model_"))


@pytest.mark.parametrize(
    ("text", "obstacle"),
    [
        ("from pydantic import BaseModel, validator\nclass C(BaseModel):\n n: int", "pydantic 1"),
        (f"{IMPORTS}@dataclass\nclass C(B):\n n: InitVar[int]", "base class's __post_init__"),
        (f"{IMPORTS}@dataclass\nclass C:\n n: int\n __post_init__ = f", "not a plain method"),
    ],
)
def test_a_class_that_can_take_no_guard_says_why(text, obstacle):
    assert obstacle in Module(text).find("C").obstacle


@pytest.mark.parametrize(
    ("test", "is_guarded"),
    [("len(self.items) == self.size", True), ("self.size <= 0", False)],
)
def test_a_method_that_checks_the_stored_argument_holds_its_guard_back(test, is_guarded):
    text = f"""class Box:
    '''A box. size must be positive.'''
    def __init__(self, size):
        self.size, self.items = size, []
    def add(self, item):
        if {test}:
            raise OverflowError
"""
    assert ("assert size > 0" in guard(text).source) == is_guarded
