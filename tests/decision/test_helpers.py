"""Checks that lie in other functions, in classes, in annotations and in other files."""

import pytest

from slice_engine.decision.decide import decide
from slice_engine.workspace.workspace import Workspace
from tests.decision.support import POSITIVE, decisions, outcome, source_with
from tests.project import write

HELPERS = """
    from typing import NoReturn

    def within(value, low=None, high=None, name="value"):
        if low is not None and value < low:
            raise ValueError(name)
        if high is not None and value > high:
            raise ValueError(name)
        return value

    def need(test, text=""):
        if not test:
            raise ValueError(text)

    def fail(text) -> NoReturn:
        raise ValueError(text)

    def is_positive(value):
        return value > 0

    def all_positive(*values):
        for value in values:
            need(value > 0)

    def named_positive(**values):
        for name, value in values.items():
            need(value > 0, name)

    def indirect(value):
        return within(value, low=1)

    def check_nothing(value):
        print(value)

    def whole(value, optional=False):
        if optional and value is None:
            return None
        if hasattr(value, "item"):
            value = value.item()
        if isinstance(value, int):
            return int(value)
        raise TypeError(value)

    def lazily(value):
        assert value > 0
        yield value

    def forever(value):
        return forever(value)

    class Size:
        def __init__(self, value):
            assert value > 0
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("within(n, low=1)", "enforced"),
        ("within(n, 1, name='n')", "enforced"),
        ("return [within(low=1, value=n)]", "enforced"),
        ("need(n > 0, 'n')", "enforced"),
        ("if n <= 0:\n    fail('n')", "enforced"),
        ("if not is_positive(n):\n    raise ValueError", "enforced"),
        ("need(is_positive(n))", "enforced"),
        ("all_positive(3, n)", "enforced"),
        ("named_positive(size=n, other=3)", "enforced"),
        ("indirect(n)", "enforced"),
        ("return Size(n)", "enforced"),
        ("n = within(n, high=100)\nassert n > 0", "enforced"),
        ("n = whole(n, optional=True)\nassert n is None or n > 0", "enforced"),
        ("within(n, low=3)", "differs"),
        ("within(n, low=-3)", "differs"),
        ("need(n >= 0)", "differs"),
        ("within(n, high=100)", "unenforced"),
        ("within(5, low=1)\nreturn n", "unenforced"),
        ("check_nothing(n)", "unenforced"),
        ("is_positive(n)\nreturn n", "held back"),
        ("forever(n)", "unenforced"),
        ("lazily(n)", "unknown"),
    ],
)
def test_a_helper_counts_for_what_its_body_checks(body, expected):
    assert outcome(source_with(body, parameters="n: int", above=HELPERS)) == expected


BASE = """
    class Base:
        def __init__(self, size):
            assert size > 0

        @property
        def width(self):
            return self._width

        @width.setter
        def width(self, value):
            assert value > 0
            self._width = value

        def _verify(self):
            assert self.stored > 0
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("super().__init__(n)", "enforced"),
        ("Base.__init__(self, size=n)", "enforced"),
        ("self.width = n", "enforced"),
        ("self.stored = n; self._verify()", "enforced"),
        ("self.other = n; assert self.other > 0", "enforced"),
        ("self._width = n", "unenforced"),
        ("super().__init__(1); self.other = n", "unenforced"),
    ],
)
def test_a_constructor_hands_its_argument_on(body, expected):
    child = f'''
    class Child(Base):
        """{POSITIVE}"""

        def __init__(self, n):
            {body}
    '''
    assert outcome(BASE + child, "Child") == expected


def test_a_stored_argument_that_another_method_checks_is_unknown():
    source = f'''
        class Job:
            def __init__(self, n):
                """{POSITIVE}"""
                self.n = n

            def run(self):
                if self.n <= 0:
                    raise ValueError

        def f(n):
            """{POSITIVE}"""
            return Job(n)
    '''
    for name in ("Job", "f"):
        (decision,) = decisions(source, name)
        assert decision.reason == "it is stored, and run checks it"


@pytest.mark.parametrize(
    ("caller", "expected"),
    [("assert size > 0; return _f(size)", "held back"), ("return _f(size)", "unenforced")],
)
def test_a_private_helper_may_leave_the_check_to_its_caller(caller, expected):
    source = f'def _f(n):\n    """{POSITIVE}"""\n    return n\n\ndef public(size):\n    {caller}'
    assert outcome(source, "_f") == expected


@pytest.mark.parametrize(
    ("wrapper", "expected"), [("assert min(args) > 0", "enforced"), ("print(args)", "unenforced")]
)
def test_a_decorator_of_the_project_may_check(wrapper, expected):
    source = f'''
        def wrapped(function):
            def wrapper(*args):
                {wrapper}
                return function(*args)
            return wrapper

        @wrapped
        def f(n):
            """{POSITIVE}"""
            return n
    '''
    assert outcome(source) == expected


DECLARING = """
    import attrs, deal, icontract
    from typing import Annotated, Literal
    from annotated_types import Gt
    from beartype import beartype
    from pydantic import BaseModel, Field, PositiveInt, field_validator, validate_call
    Count = Annotated[int, Gt(0)]
"""


@pytest.mark.parametrize(
    ("decorator", "parameters", "expected"),
    [
        ("", "n: Annotated[int, Gt(0)]", "unenforced"),
        ("@validate_call", "n: Annotated[int, Gt(0)]", "enforced"),
        ("@validate_call", "n: Annotated[int, Field(ge=1)]", "enforced"),
        ("@validate_call", "n: int = Field(3, gt=0)", "enforced"),
        ("@validate_call", "n: PositiveInt", "enforced"),
        ("@validate_call", "n: Count", "enforced"),
        ("@icontract.require(lambda n: n > 0)", "n", "enforced"),
        ("@deal.pre(lambda size: size > 0)", "n", "enforced"),
        ("@deal.pre(lambda _: _.n > 0)", "n", "enforced"),
        ("@icontract.require(lambda n: n > 5)", "n", "differs"),
    ],
)
def test_an_annotation_is_enforced_only_where_something_enforces_it(
    decorator, parameters, expected
):
    source = f'''{DECLARING}
    {decorator}
    def f({parameters}):
        """{POSITIVE}"""
        return n
    '''
    assert outcome(source) == expected


@pytest.mark.parametrize(
    ("header", "body"),
    [
        ("class F(BaseModel):", "n: int = Field(gt=0)"),
        ("class F(BaseModel):", "n: Count"),
        (
            "class F(BaseModel):",
            "n: int\n@field_validator('n')\ndef _n(cls, v):\n    assert v > 0\n    return v",
        ),
        ("@attrs.define\nclass F:", "n: int = attrs.field(validator=attrs.validators.gt(0))"),
        (
            "@attrs.define\nclass F:",
            "n: int = attrs.field()\n@n.validator\ndef _n(self, _, v):\n    assert v > 0",
        ),
        (
            "@attrs.define\nclass F:",
            "n: int\ndef __attrs_post_init__(self):\n    assert self.n > 0",
        ),
    ],
)
def test_a_field_is_checked_by_its_library(header, body):
    lines = ['"""A thing.', "", "Attributes:", "    n: Must be positive.", '"""', *body.split("\n")]
    source = "\n    ".join([DECLARING, *header.split("\n")]) + "\n        ".join(["", *lines])
    assert outcome(source, "F") == "enforced"


@pytest.mark.parametrize(
    ("member", "expected"),
    [
        ("def __call__(cls, *given): return check(super().__call__, given)", "unknown"),
        ("def __init__(cls, *parts): cls.__init__ = checking(cls.__init__)", "unknown"),
        ("def __new__(meta, name, bases, body): return wrap(body['__init__'])", "unknown"),
        ("def __init__(cls, *parts): super().__init__(*parts)", "unenforced"),
    ],
)
def test_a_metaclass_may_check_a_constructors_arguments(member, expected):
    source = f'''
        class Meta(type):
            {member}

        class Base(metaclass=Meta):
            pass

        class F(Base):
            def __init__(self, n):
                """n must be positive."""
                print(n)
    '''
    assert outcome(source, "F.__init__") == expected


def test_helpers_constants_and_aliases_are_followed_into_other_files(tmp_path):
    files = {
        "shop/__init__.py": "",
        "shop/rules.py": """
            from typing import Literal
            LEAST = 1
            Mode = Literal["r", "w"]
            def at_least(value, low):
                if value < low:
                    raise ValueError(value)
        """,
        "shop/use.py": '''
            from pydantic import validate_call
            from . import rules
            from .rules import Mode

            @validate_call
            def f(n: int, mode: Mode):
                """n must be positive. mode must be one of "r" or "w"."""
                rules.at_least(n, rules.LEAST)
        ''',
    }
    write(tmp_path, files)
    workspace = Workspace([tmp_path])
    (routine,) = workspace.file(tmp_path / "shop/use.py").routines
    found = decide(workspace, routine)
    assert [decision.state.value for decision in found] == ["enforced", "enforced"]
    assert (found[0].place.file.path.name, found[0].place.text) == ("rules.py", "value < low")


@pytest.mark.parametrize(("item", "is_proven"), [("n", False), ("2 * n", True)])
def test_only_the_argument_itself_counts_as_stored_for_later(item, is_proven):
    source = f'def f(n):\n    """n must be positive."""\n    found = []\n    found.append({item})\n'
    assert [decision.is_proven for decision in decisions(source)] == [is_proven]
