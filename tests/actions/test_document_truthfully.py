"""`slice document` writes only what is true for a caller, and changes nothing that the program uses."""

import textwrap

import pytest

from slice_engine.actions.document.pipeline import document, missing
from slice_engine.actions.document.project_style import project_style
from slice_engine.base.settings import Code
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import apply_edits
from slice_engine.workspace.workspace import Workspace
from tests.decision.support import findings, source_with
from tests.support import code, load

NEGATIVE = "if n < 0:\n    raise ValueError"
TOO_LONG = "if len(n) > 2:\n    raise ValueError"
RAISES = "Raises ValueError if n is negative."
HELPERS = code("""
    import contextlib, functools

    ERRORS = (KeyError, ValueError)

    def trim(items):
        del items[2:]

    def check(n):
        if n < 0:
            raise ValueError

    def check_list(n):
        if not isinstance(n, list):
            raise TypeError

    async def check_later(n):
        check(n)

    @contextlib.contextmanager
    def calmly():
        with contextlib.suppress(ValueError):
            yield
    """)


def indented(text):
    return textwrap.indent(text, "    ")


def documented(source, path=None):
    module = Module(source, path)
    function = module.find("f")
    conditions = missing(Workspace(), module, function)
    edit = conditions and document(module, function, conditions, project_style(module)).edit
    return apply_edits(source, [edit]) if edit else source


def addition(source):
    return " ".join(Module(documented(source)).find("f").docstring.split()[2:])


def with_body(body, docstring="Do it."):
    return source_with(body, docstring, above=HELPERS)


def decorated(decorator, above=""):
    return with_body(NEGATIVE).replace("def f(", f"{code(above)}{decorator}\ndef f(")


def wrapper(body):
    inner = f"@functools.wraps(function)\ndef inner(n):\n{indented(body)}\nreturn inner"
    return f"def wrap(function):\n{indented(inner)}"


def assert_nothing_is_claimed(source, accepted):
    load(source)["f"](accepted)  # The check, as it is written, would refuse this.
    assert documented(source) == source
    assert not findings(source, Code.UNDOCUMENTED)


@pytest.mark.parametrize(
    ("body", "accepted"),
    [
        ("if n.lower() not in ('a', 'b'):\n    raise ValueError", "A"),
        ("n = n.strip()\nif n != 'a':\n    raise ValueError", " a"),
        (f"del n[0]\n{TOO_LONG}", [1, 2, 3]),
        (f"trim(n)\n{TOO_LONG}", [1, 2, 3]),
        (f"done = trim(n)\n{TOO_LONG}", [1, 2, 3]),
        (f"same = n\nsame.pop()\n{TOO_LONG}", [1, 2, 3]),
        ("n.reverse()\nif n[0] < 0:\n    raise ValueError", [-1, 1]),
        (f"with calmly():\n{indented(NEGATIVE)}", -1),
        ("with calmly():\n    check(n)", -1),
        (f"try:\n{indented(NEGATIVE)}\nexcept ValueError:\n    pass", -1),
        (f"try:\n{indented(NEGATIVE)}\nexcept ERRORS:\n    pass", -1),
        (f"try:\n{indented(NEGATIVE)}\nfinally:\n    return 0", -1),
        (f"if len(ERRORS) > 5:\n{indented(NEGATIVE)}", -1),
        ("check_later(n).close()", -1),
    ],
)
def test_a_check_that_callers_do_not_meet_is_not_documented(body, accepted):
    assert_nothing_is_claimed(with_body(body), accepted)


def test_no_exception_is_named_for_choices_that_are_only_some_of_the_spellings():
    body = "if n.lower() not in ('a', 'b'):\n    raise ValueError"
    assert_nothing_is_claimed(with_body(body, "n must be 'a' or 'b'."), "A")


@pytest.mark.parametrize(
    "body",
    [
        "try:\n    return function(n)\nexcept ValueError:\n    return None",
        "with calmly():\n    return function(n)",
        "return function(abs(n))",
        "if n < 0:\n    return None\nreturn function(n)",
        "return n < 0 or function(n)",
        "def later():\n    return function(n)\nreturn later",
    ],
)
def test_nothing_is_claimed_through_a_decorator_that_catches_or_changes(body):
    assert_nothing_is_claimed(decorated("@wrap", wrapper(body)), -1)
    maker = f"def make():\n{indented(wrapper(body))}\n    return wrap"
    assert_nothing_is_claimed(decorated("@make()", maker), -1)
    assert_nothing_is_claimed(decorated("", wrapper(body)) + "f = wrap(f)", -1)


def test_nothing_is_claimed_through_a_decorator_that_cannot_be_read():
    assert not addition(decorated("@lru_cache", "from elsewhere import lru_cache"))
    source = decorated("@functools.singledispatch") + "f.register(float, abs)"
    assert_nothing_is_claimed(source, -1.0)


@pytest.mark.parametrize(
    "source",
    [
        decorated("@functools.lru_cache(maxsize=2)"),
        decorated("@wrap", wrapper("print(n)\nresult = function(n)\nreturn result")),
        decorated("@wrap", wrapper("try:\n    return function(n)\nexcept OSError:\n    raise")),
        decorated(
            "@validate", "def validate(function):\n    function.seen = True\n    return function"
        ),
        with_body(f"try:\n{indented(NEGATIVE)}\nfinally:\n    print(n)"),
        with_body(f"{NEGATIVE}\nwith calmly():\n    print(n)"),
        with_body(NEGATIVE).replace("def f(", "async def f("),
        with_body(NEGATIVE) + "print(f(1), check.__doc__, __doc__)",
    ],
    ids=range(8),
)
def test_a_check_that_callers_do_meet_is_documented(source):
    assert addition(source) == RAISES


@pytest.mark.parametrize(
    ("body", "sentence"),
    [
        (f"{NEGATIVE}\nyield n", "n must be non-negative."),
        (f"n = n - 1\n{NEGATIVE}", "Raises ValueError if n is less than 1."),
        ("if not n.strip():\n    raise ValueError", "Raises ValueError if n is blank."),
        (f"check_list(n)\n{TOO_LONG}", "if the length of n is greater than 2."),
        ("assert isinstance(n, (list, tuple))", "n must be a list or a tuple."),
    ],
)
def test_the_sentence_is_about_the_argument_as_it_is_passed(body, sentence):
    assert addition(with_body(body)).endswith(sentence)


def test_a_generated_constructor_is_documented():
    source = code('''
        from dataclasses import dataclass

        @dataclass
        class f:
            """Do it."""
            n: int
            def __post_init__(self):
                if self.n < 0:
                    raise ValueError
        ''')
    assert addition(source) == RAISES


def test_overloads_keep_their_docstrings():
    overload = 'from typing import overload\n@overload\ndef f(n: int):\n    """Of an int."""'
    source = documented(decorated("", overload))
    assert '"""Of an int."""' in source
    assert source.count(RAISES) == 1


@pytest.mark.parametrize(
    ("above", "decorator", "below"),
    [
        ("", "", "f.__doc__ %= ()"),
        ("", "", "HELP = f.__doc__"),
        ("import inspect", "", "HELP = inspect.getdoc(f)"),
        ("", "", "for each in (f, check):\n    print(each.__doc__)"),
        ("def fill(g):\n    g.__doc__ = g.__doc__.format()\n    return g", "@fill", ""),
        ("from ply import yacc", "", ""),
    ],
)
def test_a_docstring_that_the_program_reads_is_left_alone(above, decorator, below):
    assert not addition(decorated(decorator, above) + below)


def test_a_docstring_that_another_file_reads_is_left_alone(tmp_path):
    (path := tmp_path / "rules.py").write_text(source := with_body(NEGATIVE))
    assert documented(source, path) != source
    (tmp_path / "main.py").write_text("import rules\nprint(rules.f.__doc__)")
    assert documented(source, path) == source


@pytest.mark.parametrize(("placeholder", "choice"), [("%(a)s", "%d"), ("{a}", "{"), ("$a", "$")])
def test_a_template_gets_no_text_that_looks_like_a_placeholder(placeholder, choice):
    body = f"if n not in ('a', {choice!r}):\n    raise ValueError"
    assert choice in addition(with_body(body))
    assert not addition(with_body(body, f"Do {placeholder}."))
    assert addition(with_body(NEGATIVE, f"Do {placeholder}.")) == RAISES
