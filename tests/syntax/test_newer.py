"""Syntax that is newer than the running Python is read as its nearest old form."""

import ast
import sys

import pytest

from slice_engine import api
from slice_engine.syntax.module import Module
from slice_engine.syntax.newer import parse_any
from tests.support import code

NEW = '''
    type Größe[T: (int, str) = int] = list[T]

    class Box[  # Of one.
        T, *Ts = *tuple[int], **P,
    ]:
        def first[É](self, xs: list[É], n: int) -> str:
            """n must be positive."""
            try:
                return f"é{"\\n".join(xs[:n])}" + t"{n}"
            except KeyError, IndexError:
                return f"{
                    size  # Of all.
                    !r:>{width}}"
'''


@pytest.mark.parametrize(
    ("new", "old", "since"),
    [
        ("async def f[T, *Ts, **P] (x: T): ...", "async def f(x: T): ...", 12),
        ("class A[T: 'a]']: ...\nclass B[T](A[T]): ...", "class A: ...\nclass B(A[T]): ...", 12),
        ("if x: type A = int; type B[T] = T", "if x: A = int; B = T", 12),
        ('f"{d["k"]!r:>{w}} {{}}" "{x}"', '"{!r:>{}} {{}}{{x}}".format(d["k"], w)', 12),
        (r'rf"\d{f"{"#"}" != b = }"', r'"\\d{}".format("{}".format("#") != b)', 12),
        ("def f[T = int](): type in [1]", "def f(): type in [1]", 13),
        ("try: a\nexcept* A, b.C,: a", "try: a\nexcept* (A, b.C): a", 14),
        ('t"a{b}"', 'object("a{}", b)', 14),
        ("lazy from a import b", "pass; from a import b", 15),
    ],
)
def test_a_new_form_is_seen_as_an_old_one(new, old, since):
    expected = ast.parse(old if sys.version_info < (3, since) else new)
    assert ast.unparse(parse_any(new)) == ast.unparse(expected)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_every_name_keeps_its_place(newline):
    module = Module(code(NEW).replace("\n", newline))
    assert module.broken == []
    names = {
        node.id: block.code.span(node).of(block.code.text)
        for block, statement in module.statements
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and node.id != "object"
    }
    assert names == {name: name for name in names}
    assert {"Größe", "É", "xs", "IndexError", "size", "width"} <= names.keys()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("x = (1 +)", "invalid syntax"),
        ("def g[1 +](): ...", ""),
        ("def g[](): ...", ""),
        ('x = f"{d["k"] +}"', ""),
        ('x = f"{d["k"]} {}"', "expression"),
        ('x = y f"{d["k"]}"', "invalid syntax"),
        ('x = f"{d["k"]', ""),
        ("try: ...\nexcept A, B as error: ...", "must be parenthesized"),
    ],
)
def test_a_real_error_is_reported_on_its_own_line(line, cause):
    text = f"{code(NEW)}{line}"
    module = Module(text)
    span, message = module.syntax_error
    assert module.place(span.start).line == text.count("\n") + 1
    assert cause in message


def test_a_guard_is_the_only_change():
    text = code(NEW)
    added = [line for line in api.guard(text).source.splitlines() if line not in text.splitlines()]
    assert [line.split(",")[0] for line in added] == ["        assert n > 0"]
