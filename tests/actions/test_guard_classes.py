"""A guard on a class breaks no subclass and no assignment, and lets pydantic show no secret."""

import sys

import pytest
from pydantic import ValidationError

from slice_engine import guard
from tests.project import write

IMPORTS = """\
import attrs, enum, pydantic
from dataclasses import InitVar, dataclass
from pydantic import BaseModel, ConfigDict, Field, field_validator
"""
SPAN = "    '''lo must be less than hi. hi must be positive.'''\n    lo: int\n    hi: int\n"
LINE = "@dataclass\nclass C:\n    '''n must be positive.'''\n    n: int\n"
SEEDED = "@dataclass\nclass Sub(C):\n    seed: InitVar[int] = 0\n"


@pytest.fixture
def guarded(tmp_path, monkeypatch):
    def guarded(source, below="", above=""):
        """Guard `m.py`, which imports `above.py`. Give the names of `below.py`, and the reasons."""
        files = {"above": above, "m": f"from above import *\n{source}"}
        files["below"] = f"from m import *\n{below}"
        write(tmp_path, {f"{name}.py": IMPORTS + text for name, text in files.items()})
        path = tmp_path / "m.py"
        outcome = guard(path.read_text(), path=path)
        path.write_text(outcome.source)
        assert guard(outcome.source, path=path).source == outcome.source
        monkeypatch.syspath_prepend(tmp_path)
        names = vars(__import__("below"))
        for name in files:
            del sys.modules[name]
        return names, [line for report in outcome.reports for line in report.dropped]

    return guarded


@pytest.mark.parametrize(
    ("source", "below", "reason"),
    [
        (LINE + SEEDED, "", None),
        (f"{LINE}class Between(C): ...\n{SEEDED.replace('(C)', '(Between)')}", "", None),
        (f"class A:\n    def __post_init__(s, *_): ...\n{LINE.replace('C:', 'C(A):')}{SEEDED}", "", None),
        (f"{LINE}    def __post_init__(self, seed=0): ...\n", SEEDED, None),
        (LINE, f"{SEEDED}    def __post_init__(self, seed): ...", None),
        (f"{LINE.replace('int', 'InitVar[int]')}    def __post_init__(s, m, seed=1): ...\n", SEEDED, None),
        (LINE, SEEDED, "would pass an InitVar"),
        (f"{LINE}    m: InitVar[int] = 0\n{SEEDED}", "", "would pass an InitVar"),
    ],
)  # fmt: skip
def test_a_subclass_may_add_an_init_var(guarded, source, below, reason):
    names, reasons = guarded(source, below)
    names["Sub"](1, seed=-2)
    if reason:
        assert reason in reasons[0]
    else:
        with pytest.raises(AssertionError, match="n must be positive"):
            names["C"](0)


VALIDATING = "model_config = ConfigDict(validate_assignment=True)"


@pytest.mark.parametrize(
    ("header", "members", "below", "is_related"),
    [
        ("class C(BaseModel):", "", "", True),
        ("class C(BaseModel):", VALIDATING, "", False),
        ("class C(Base):", "n: int = Field(1)", "", False),
        ("class C(Base, validate_assignment=False):", "n: int = Field(1)", "", True),
        ("class C(BaseModel):", "", f"class Sub(C):\n    {VALIDATING}", False),
        ("class C(BaseModel):", "", "class Sub(Base, C): ...", False),
        ("@pydantic.dataclasses.dataclass(config={'validate_assignment': True})\nclass C:", "", "", False),
        ("@attrs.define(on_setattr=attrs.setters.validate)\nclass C:", "", "", True),
    ],
)  # fmt: skip
def test_related_fields_can_be_assigned_one_at_a_time(guarded, header, members, below, is_related):
    source = f"{header}\n{SPAN}    {members}"
    names, reasons = guarded(source, below, f"class Base(BaseModel):\n    {VALIDATING}")
    made = names.get("Sub", names["C"])
    span = made(lo=1, hi=2)
    span.lo += 10
    span.hi += 10
    assert ["one at a time" in reason for reason in reasons] == [True] * (not is_related)
    for lo, hi in [(-2, -1), (2, 1)][: 1 + is_related]:
        with pytest.raises((AssertionError, ValueError), match="must be"):
            made(lo=lo, hi=hi)


def test_a_setter_gets_no_guard_that_relates_two_attributes(guarded):
    names, [reason] = guarded("""class C:
    def __init__(self):
        self.lo = 1
        self.hi = 2
    @property
    def lo(self):
        '''Must be positive. Must be less than self.hi.'''
        return self._lo
    @lo.setter
    def lo(self, value):
        self._lo = value
""")
    span = names["C"]()
    span.lo += 10
    assert "one at a time" in reason
    with pytest.raises(AssertionError):
        span.lo = 0


@pytest.mark.parametrize(
    ("options", "field", "below", "reason"),
    [
        ("validate_assignment=True", "n: int", "c = C(n=1)\nc.n = 0", "an assignment to C.n"),
        ("frozen=True", "n: int", "class Sub(C, eval('BaseModel')): ...", "could not be read"),
        ("alias_generator=str.upper", "n: int", "C(N=0)", "may check or change"),
        ("populate_by_name=True", "n: int = Field(alias='k')", "C(n=0)", "it would stop"),
        (
            "frozen=True",
            "n: int",
            "class Sub(C):\n    @field_validator('n')\n    def f(cls, n): return abs(n)\nSub(n=-1)",
            "its subclass Sub may check or change",
        ),
    ],
)
def test_a_guard_that_would_break_a_use_of_a_model(guarded, options, field, below, reason):
    source = f"class C(BaseModel, {options}):\n    '''n must be positive.'''\n    {field}"
    assert reason in guarded(source, below)[1][0]


@pytest.mark.parametrize(
    ("header", "rule", "arguments"),
    [
        ("class C(BaseModel):", "password must be at least 12 characters long", {}),
        ("class C(BaseModel):", "note must be uppercase", {}),
        ("class C(BaseModel):", 'password must be "a" or "b"', {}),
        ("class C(BaseModel):", "pin must be at most 999", {}),
        ("class C(BaseModel):", "lo must be less than hi", {"lo": 5, "stray": "hunter2"}),
        ("class C(BaseModel):", "Raises ValueError if lo is greater than hi", {"lo": 5}),
        ("@pydantic.dataclasses.dataclass\nclass C:", "lo must be positive", {"lo": 0}),
    ],
)
def test_an_error_of_pydantic_shows_no_secret(guarded, header, rule, arguments):
    fields = "password: str; note: str; pin: int; lo: int = 1; hi: int = 2"
    outer = "class Outer(BaseModel):\n    inner: C"
    names, _ = guarded(f"{header}\n    '''{rule}.'''\n    {fields}", outer)
    given = {"password": "hunter2", "note": "hunter2", "pin": 4711, **arguments}
    for make in (lambda: names["C"](**given), lambda: names["Outer"](inner=given)):
        with pytest.raises(ValidationError, match="must") as caught:
            make()
        printed = str(caught.value) + caught.value.json()
        assert "hunter2" not in printed
        assert "4711" not in printed


@pytest.mark.parametrize(
    ("rule", "field", "value"),
    [
        ("x must be positive", "int | None", -7),
        ("Each item of x must be positive", "list[float]", [-7]),
        ("x must not be empty", "str", ""),
        ('x must be "a" or "b"', "str", "c"),
    ],
)
def test_pydantic_still_shows_what_may_be_shown(guarded, rule, field, value):
    names, _ = guarded(f"class C(BaseModel):\n    '''{rule}.'''\n    x: {field}")
    with pytest.raises(ValidationError) as caught:
        names["C"](x=value)
    assert caught.value.errors()[0]["input"] == value


def test_an_exception_of_the_projects_that_pydantic_may_quote_gets_no_guard(guarded):
    rule = "Raises:\n        Weak: If pin is negative.\n    "
    source = f"class Weak(ValueError): ...\nclass C(BaseModel):\n    '''{rule}'''\n    pin: int"
    assert "pydantic may quote the input" in guarded(source)[1][0]
