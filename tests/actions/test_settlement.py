"""The user's word on a disagreement becomes an example, in the docstring's own style."""

import doctest

import pytest

from slice_engine.actions.generate.settlement import settle
from slice_engine.actions.results import Disagreement
from slice_engine.base.settings import Settings
from slice_engine.emit.docstring.example import with_example
from slice_engine.emit.docstring.style import ProjectStyle
from slice_engine.runtime.models.pool import ModelPool
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace
from tests.support import fenced, function_with, load


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Say.", "Say.\n\n    >>> f(1)\n    'a\\\\n'\n    "),
        (
            "Say.\n\n    >>> f(0)\n    ''\n\n    More.\n    ",
            "Say.\n\n    >>> f(0)\n    ''\n    >>> f(1)\n    'a\\\\n'\n\n    More.\n    ",
        ),
        (
            "Say.\n\n    Args:\n        n: A count.\n    ",
            "Say.\n\n    Args:\n        n: A count.\n\n"
            "    Examples:\n        >>> f(1)\n        'a\\\\n'\n    ",
        ),
        (
            "Say.\n\n    Returns\n    -------\n    str\n    ",
            "Say.\n\n    Returns\n    -------\n    str\n\n"
            "    Examples\n    --------\n    >>> f(1)\n    'a\\\\n'\n    ",
        ),
    ],
)
def test_an_example_goes_where_the_style_keeps_them(before, after, newline):
    old, new = (f'def f(n):\n    """{text}"""\n'.replace("\n", newline) for text in (before, after))
    module = Module(old)
    change = with_example(module, module.functions[0], "f(1)", repr("a\n"), ProjectStyle())
    assert change.applied(module)[0].text == new


def settled(server, body, result):
    module = Module(function_with("Do something with n.", body="..."))
    dispute = Disagreement("f(1)", "0", (result,), ("", fenced(f"def f(n):\n    {body}")))
    with ModelPool() as models:
        done = settle(
            module, module.functions[0], Settings(**server.options), models, Workspace(), dispute, 1
        )
    return done.change.applied(module)[0].text


@pytest.mark.parametrize(
    ("body", "result", "source"),
    [
        ("return n - 1 or None", "None", "f(1) is None"),
        ("return {'a', 'b', str(n)}", "{'b', '1', 'a'}", "f(1) == {'b', '1', 'a'}"),
        ("raise KeyError(n)", "raises KeyError: 1", "f(1)"),
        ("yield n", "[1]", "list(f(1))"),
        ("print(n, n, sep='\\n\\n')", "prints '1\\n\\n1\\n'", "f(1)"),
    ],
)
def test_the_example_passes_under_doctest_whatever_the_result(server, body, result, source):
    names = load(settled(server, body, result))
    test = doctest.DocTestParser().get_doctest(names["f"].__doc__, names, "f", None, 0)
    assert [example.source for example in test.examples] == [f"{source}\n"]
    assert doctest.DocTestRunner().run(test).failed == 0
    assert server.requests == []


def test_a_result_that_changes_with_each_run_picks_the_body_but_is_no_example(server):
    body = "return [n, object()]"
    text = settled(server, body, "[1, <object object at 0x1>]")
    assert text == function_with("Do something with n.", body=body)
