"""A string keeps its text, however its code is moved on the way from a reply into the file."""

from dataclasses import replace
from itertools import product

import pytest

from slice_engine.actions.generate.body import body_from
from slice_engine.actions.generate.recursion import with_inner_recursion
from slice_engine.runtime.models.protocol import Reply
from slice_engine.syntax.module import Module
from tests.support import load

STRINGS = [
    '"""name\nsize"""',
    "'''\n    deep\n\n  \n\tafter a tab  \n'''",
    'f"""{n}\n  {n + 1} # no comment\n"""',
    '"one \\\n  line"',
    'rb"""a\\\n    b"""',
    '"form\ffeed and\u2028separator"',
    '("it\'s" # """\n  """a\n b""")',
    '"" + \\\n"""a\n        def f(n): return 1\n"""',
]
REPLIES = {
    "statements": "return STRING",
    "indented statements": "# It's short.\n    if n:\n        return STRING",
    "statements with tabs": "\tif n:\n\t\treturn STRING",
    "statements before prose": "    return STRING\nThat's all.",
    "fenced statements": "```python\n    return STRING\n```",
    "function": "```python\ndef f(n):\n  return STRING\n```",
    "indented function": "```python\n    def f(n):\n        return STRING\n```",
    "method": "class A:\n    def f(n):\n        return STRING",
    "helper": "def g(n):\n    return STRING\ndef f(n):\n    return g(n)",
    "constant": "n = 1\nTEXT = STRING\ndef f(m):\n    return TEXT",
    "state": "n = 1\nseen = [STRING]\ndef f(m):\n    seen.append(m)\n    return seen[0]",
    "recursion": "def f(n):\n    return STRING if n else f(1)",
    "extra parameter": "def f(n, d=0):\n    return STRING if d else f(n, 1)",
}
STUBS = [
    'def f(n):\n    """Say it."""\n    ...\n',
    'def f(n):\r\n  """Say it."""\r\n  ...\r\n',
    'def outer():\n\tdef f(n):\n\t\t"""Say it."""\n\treturn f\nf = outer()\n',
]


def result_of(reply, stub=STUBS[0]):
    module = Module(stub)
    function = next(each for each in module.functions if each.name == "f")
    body = body_from(Reply(reply), module, function)
    body = replace(body, code=with_inner_recursion(body.code, function))
    written, _ = body.tidied_change(module, function).applied(module)
    return load(written.text)["f"](1)


@pytest.mark.parametrize("form", REPLIES)
def test_every_string_survives_every_form_of_reply(form):
    for string, stub in product(STRINGS, STUBS):
        reply = REPLIES[form].replace("STRING", string)
        reply = reply.replace("\n", "\r\n") if "\r" in stub else reply
        assert result_of(reply, stub) == eval(string, {"n": 1}), (string, stub)


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ('return """\n```sh\nls\n```\n"""', "\n```sh\nls\n```\n"),
        ('````python\nreturn """\n```\n"""\n````', "\n```\n"),
        ('1. Try:\n   ```\n   return """a\n    b"""\n   ```', "a\n b"),
        (' ```\nreturn """a\n b"""\n```', "a\n b"),
    ],
)
def test_markdown_is_told_from_a_strings_text(reply, text):
    assert result_of(reply) == text
