"""What we say of pydantic, attrs, click and Typer, held against what the real library does."""

import re
import runpy

import pytest
from click.testing import CliRunner
from typer.testing import CliRunner as TyperRunner

from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace
from tests.decision.support import outcome
from tests.project import bad_calls, check_marks

IMPORTS = """\
import enum
from typing import *
import attrs, pydantic
from annotated_types import Ge, Gt, MaxLen, MinLen
from pydantic import AfterValidator, AliasChoices, AliasPath, BaseModel, BeforeValidator, ConfigDict
from pydantic import Field, InstanceOf, Json, PlainValidator, PositiveInt, SkipValidation
from pydantic import StringConstraints, field_validator, model_validator, validate_call
from pydantic.alias_generators import to_camel, to_pascal
"""
BASES = """
STRIP = ConfigDict(str_strip_whitespace=True)
Five = Annotated[int, Field(ge=5)]
Trimmed = Annotated[str, StringConstraints(strip_whitespace=True)]
Short = Annotated[str, StringConstraints(max_length=2)]
Unsigned = Annotated[int, BeforeValidator(lambda n: abs(n))]
Tags = set[int]
def made(): return STRIP
class Plain(BaseModel, frozen=True): ...
class Tidy(BaseModel):
    model_config = STRIP
class Camel(BaseModel, alias_generator=to_camel): ...
class Mixin:
    model_config = {"str_strip_whitespace": True}
class Options:
    str_strip_whitespace = True
class Early(BaseModel):
    @field_validator("*", mode="before")
    def tidy(cls, value): return value.strip()
class Own(BaseModel):
    def __init__(self, s): super().__init__(s=s.strip())
"""
SHORT = "s: str = Field(max_length=2)"
SIZE = "page_size: int = Field(5, ge=1)"


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    (folder / "bases.py").write_text(IMPORTS + BASES)
    workspace = Workspace([folder])  # Shared, so that pydantic's own source is read once.
    bases = runpy.run_path(folder / "bases.py")

    def check(definition, calls):
        """The library refuses just the calls that are marked with `!`, and we flag just those."""
        calls = calls.split("; ")
        lines = "".join(f"    {call.removesuffix(' !')}\n" for call in calls)
        text = f"{IMPORTS}from bases import *\n{definition}\ndef use():\n{lines}"
        workspace.open(Module(text, folder / "m.py"))
        flagged = [f"{found.location.text} !" for found in bad_calls(workspace, folder / "m.py")]
        assert flagged == [call for call in calls if call.endswith("!")]
        exec(definition, names := bases | {"__name__": __name__})
        for call in calls:
            if call in flagged:
                with pytest.raises(ValueError, match=r"validation error|must be"):
                    eval(call.removesuffix("!"), names)
            else:
                eval(call, names)

    return check


def model(bases, members):
    return f"class M({bases}):\n    " + "\n    ".join(re.split(r"; |\n", members))


@pytest.mark.filterwarnings("ignore:Support for class-based")
@pytest.mark.parametrize(
    ("bases", "members", "calls"),
    [
        ("Plain", SHORT, "M(s='ab'); M(s=' ab ') !"),
        ("Tidy", f"{SHORT}; n: int = Field(1, ge=1)", "M(s=' ab '); M(s='a', n=0) !"),
        ("Tidy, str_strip_whitespace=False", SHORT, "M(s=' ab ') !"),
        ("BaseModel, str_strip_whitespace=True", SHORT, "M(s=' ab ')"),
        ("BaseModel, **STRIP", SHORT, "M(s=' ab ')"),
        ("Plain, Tidy", SHORT, "M(s=' ab ')"),
        ("Mixin, BaseModel", SHORT, "M(s=' ab ')"),
        ("Early", SHORT, "M(s=' ab ')"),
        ("Own", SHORT, "M(s=' ab ')"),
        ("eval('Tidy')", SHORT, "M(s=' ab ')"),
        ("BaseModel", f"{SHORT}; model_config = made()", "M(s=' ab ')"),
        ("BaseModel", f"{SHORT}; model_config = ConfigDict(**STRIP, frozen=True)", "M(s=' ab ')"),
        ("BaseModel", f"{SHORT}; model_config: ClassVar = ConfigDict(strict=True)", "M(s='abc') !"),
        ("BaseModel", f"{SHORT}; class Config(Options): ...", "M(s=' ab ')"),
        ("BaseModel", f"{SHORT}; class Config: frozen = True", "M(s=' ab ') !"),
        ("BaseModel", f"{SHORT}; _t = field_validator('s', mode='before')(lambda s: s[:2])", "M(s='abc')"),
        # Values that change before a limit is tested.
        ("BaseModel", "s: Trimmed = Field(max_length=2)", "M(s=' ab ')"),
        ("BaseModel", "s: pydantic.constr(strip_whitespace=False, max_length=2)", "M(s=' ab ') !"),
        ("BaseModel", "s: Short", "M(s='ab'); M(s='abc') !"),
        ("BaseModel", "n: Optional[Unsigned] = Field(ge=1)", "M(n=-3)"),
        ("BaseModel", "n: Json[list[int]] = Field(max_length=2)", "M(n='[1, 2]')"),
        ("BaseModel", "b: bytes = Field(min_length=2)", "M(b='é'); M(b=b'a') !"),
        ("BaseModel", "t: Tags = Field(max_length=2)", "M(t=[1, 1, 1]); M(t={1, 2, 3}) !"),
        ("BaseModel", "t: Annotated[frozenset, MaxLen(1)]; n: Five", "M(t=(1, 1), n=5); M(t=[], n=4) !"),
        ("BaseModel", "t: list[int] = Field(max_length=2)", "M(t=(1, 1, 1)) !"),
        ("BaseModel", "'n must be positive.'; n: int = Field(gt=0)", "M(n='5'); M(n=0) !"),
        ("BaseModel", "'Each item of t must be positive.'; t: list[int]", "M(t=['5'])"),
        ("BaseModel, coerce_numbers_to_str=True", f"'s must not be empty.'; {SHORT}", "M(s=0)"),
        ("BaseModel", "n: PositiveInt = None", "M(); M(n=0) !"),
        # Limits that replace others, or are skipped.
        ("BaseModel", "n: Annotated[int, Ge(5), Field(ge=0)]", "M(n=1); M(n=-1) !"),
        ("BaseModel", "n: Annotated[int, Gt(5), Ge(0)]", "M(n=1) !"),
        ("BaseModel", "n: Annotated[int, Field(ge=5, le=7), Ge(0), Field(le=None)]", "M(n=1); M(n=8) !"),
        ("BaseModel", "n: Annotated[int, Ge(0)] = Field(ge=5)", "M(n=1)"),
        ("BaseModel", "n: PositiveInt = Field(gt=5)", "M(n=1); M(n=0) !"),
        ("BaseModel", "n: Annotated[Five, Ge(0)]", "M(n=1)"),
        ("BaseModel", "n: Five | None = Field(ge=0)", "M(n=1); M(n=-1) !"),
        ("BaseModel", "n: 'Annotated[Annotated[int, Ge(5)], Ge(0)]'", "M(n=1); M(n=-1) !"),
        ("BaseModel", "s: Annotated[str, MinLen(3), Field(min_length=1)]", "M(s='a'); M(s='') !"),
        ("BaseModel", "n: Annotated[Five, SkipValidation()]", "M(n=1)"),
        ("BaseModel", "n: Annotated[int, SkipValidation, Ge(5)]", "M(n=1) !"),
        ("BaseModel", "n: SkipValidation[int] = Field(ge=5)", "M(n=1)"),
        ("BaseModel", "n: InstanceOf[int] = Field(ge=5)", "M(n=1)"),
        ("BaseModel", "n: Annotated[int, Ge(5), PlainValidator(int)]", "M(n=1)"),
        # Which keyword reaches a field.
        ("Camel", SIZE, "M(page_size=0); M(pageSize=0) !"),
        ("Camel, populate_by_name=True", SIZE, "M(page_size=0) !; M(page_size=0, pageSize=1)"),
        ("Camel, validate_by_alias=False, validate_by_name=True", SIZE, "M(pageSize=0); M(page_size=0) !"),
        ("Camel, alias_generator=to_pascal", SIZE, "M(pageSize=0); M(PageSize=0) !"),
        ("Camel, alias_generator=str.upper", SIZE, "M(page_size=0)"),
        ("Camel", "a_b: Five = Field(5, alias='c')", "M(a_b=0); M(aB=0); M(c=0) !"),
        ("Camel", "a_b: Five = Field(5, alias='c', alias_priority=1)", "M(c=0)"),
        ("BaseModel, validate_by_name=True", "n: Five = Field(alias='c')", "M(n=0) !"),
        ("BaseModel", "n: Five = Field(5, validation_alias=AliasChoices('a', 'b'))", "M(n=0); M(b=0) !"),
        ("BaseModel", "n: Five = Field(5, validation_alias=AliasPath('a', 0))", "M(n=0)"),
    ],
)  # fmt: skip
def test_a_call_of_a_model(check, bases, members, calls):
    check(model(bases, members), calls)


TRANSFORMED = """
def unsigned(cls, fields): return [field.evolve(converter=abs) for field in fields]
@attrs.define
class A:
    n: int = attrs.field(validator=attrs.validators.gt(0))
@attrs.define(field_transformer=unsigned)
class B(A): ...
"""


@pytest.mark.parametrize(
    ("definition", "calls"),
    [
        (f"{model('Plain', SHORT)}\nclass Sub(M, Tidy): ...", "Sub(s=' ab '); M(s=' ab ') !"),
        (f"{model('Plain', SIZE)}\nclass Sub(M, Camel): ...", "Sub(page_size=0); Sub(pageSize=0) !"),
        (f"{model('Tidy', SHORT)}\ndef f(s): M(s=s)", "f(' ab ')"),
        (f"{model('Plain', SHORT)}\ndef f(s): M(s=s)", "f(' ab ') !"),
        (f"{model('Camel', SIZE)}\ndef f(n): M(page_size=n)", "f(0)"),
        (f"{model('Plain', 't: Tags = Field(max_length=1)')}\ndef f(t): M(t=t)", "f([1, 1])"),
        (f"@pydantic.dataclasses.dataclass(config=STRIP)\n{model('', SHORT)}", "M(' ab ')"),
        (f"@pydantic.dataclasses.dataclass(frozen=True)\n{model('', SHORT)}", "M(' ab ') !"),
        ("@validate_call(config=STRIP)\ndef f(s: Annotated[str, MaxLen(2)]): 's: Text.'", "f(' ab ')"),
        ("@validate_call\ndef f(t: Annotated[set, MaxLen(1)]): 't: Tags.'", "f([1, 1])"),
        (TRANSFORMED, "A(-3) !; B(-3)"),
    ],
)  # fmt: skip
def test_a_call_of_a_subclass_a_wrapper_or_another_kind_of_class(check, definition, calls):
    check(definition, calls)


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ("n: Annotated[int, Ge(1), Ge(0)]", "unenforced"),
        ("n: Annotated[int, Ge(1), SkipValidation]", "unenforced"),
        ("n: Annotated[int, Ge(1), PlainValidator(int)]", "held back"),
        ("n: PositiveInt; @field_validator('n', mode='plain'); def f(cls, n): return n", "held back"),
        ("n: Annotated[int, Ge(1), BeforeValidator(int)]", "enforced"),
        ("n: int; model_config = made()", "held back"),
    ],
)  # fmt: skip
def test_a_limit_that_is_not_tested_enforces_nothing(members, expected):
    assert (
        outcome(IMPORTS + model("BaseModel", f"'n must be positive.'; {members}"), "M") == expected
    )


CLICK = "import click\nSHARED = click.IntRange(1)\nshared = click.option('-n', type=SHARED)\n"


@pytest.mark.parametrize(
    ("option", "words", "expected"),
    [
        ("click.option('-n', type=click.IntRange(1, 10))", "-n 0", "enforced"),
        ("click.option('-c', '--N', type=click.IntRange(min=1, max=None))", "-c 0", "enforced"),
        ("click.option('--count', 'n', type=click.IntRange(0, min_open=True))", "--count 0", "enforced"),
        ("click.argument('N', type=click.FloatRange(0, None, True, clamp=False))", "0", "enforced"),
        ("click.option('-n', type=click.IntRange(0))", "-n 0", "unenforced"),
        ("click.argument('n', type=int)", "0", "unenforced"),
        ("click.option('-n', type=click.IntRange(5))", "-n 4", "differs"),
        ("click.option('-n', type=click.IntRange(1, clamp=True))", "-n 0", "unknown"),
        ("click.option('-n', type=int, callback=lambda c, p, n: n or 1)", "-n 0", "unknown"),
        ("click.option('-n', type=SHARED)", "-n 0", "unknown"),
        ("click.option('-n', type=click.IntRange(*[1]))", "-n 0", "unknown"),
        ("click.option('-n', type=(SHARED, SHARED))", "-n 0 0", "unknown"),
        ("shared", "-n 0", "unknown"),
    ],
)  # fmt: skip
def test_a_range_of_click(option, words, expected):
    rule = "must be between 1 and 10" if "10" in option else "must be positive"
    source = f"{CLICK}@click.command()\n@{option}\ndef f(n: int):\n    'n {rule}.'\n    print(n)\n"
    assert outcome(source) == expected
    exec(source, names := {})
    result = CliRunner().invoke(names["f"], words)
    assert (result.output == "0\n") == (expected == "unenforced")
    assert result.exit_code == 2 or expected not in ("enforced", "differs")


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ("['a', 'b']", "enforced"),
        ("('a', 'b'), case_sensitive=False", "enforced"),
        ("['a', 'b', 'c']", "differs"),
    ],
)
def test_a_choice_of_click(tmp_path, choice, expected):
    source = f"""import click
@click.command()
@click.option('--the-mode', type=click.Choice({choice}))
def f(the_mode):
    '''Run.

    Args:
        the_mode: Must be "a" or "b".
    '''
    print(the_mode)
"""
    assert outcome(source) == expected
    check_marks(tmp_path, {"m.py": f"{source}f(['--the-mode', 'a'])"})


@pytest.mark.parametrize(
    ("parameter", "expected"),
    [
        ("n: int = typer.Option(1, min=1)", "enforced"),
        ("n: Literal[1, 2] = 1", "enforced"),
        ("n: Annotated[int, typer.Option(min=1)] = 1", "enforced"),
        ("n: Annotated[int, typer.Option(min=1, clamp=True)] = 1", "unknown"),
        ("n: Annotated[int, typer.Option(help='How many.')] = 1", "unenforced"),
    ],
)
def test_a_range_of_typer(parameter, expected):
    opening = "import typer\nfrom typing import *\napp = typer.Typer()\n@app.command()\n"
    source = f"{opening}def f({parameter}):\n    'n must be positive.'\n    print(n)\n"
    assert outcome(source) == expected
    exec(source, names := {})
    result = TyperRunner().invoke(names["app"], "--n 0")
    assert (result.output == "0\n") == (expected == "unenforced")
