"""The quick test of a text must never rule out a change that parsing it would find."""

import pytest

from slice_engine.syntax.nodes import parse
from slice_engine.workspace.searches import aliases_in, may_change, names_changed_in


@pytest.mark.parametrize(
    "text",
    [
        "config.limit = 1",
        "config.limit += 1",
        "config.limit: int = 1",
        "config.limit, other = pair",
        "(other, config.limit) = pair",
        "[other, config.limit] = pair",
        "config.limit, other[f(0)] = pair",
        "for config.limit in sizes: pass",
        "for config.limit, other in sizes: pass",
        "with opened() as config.limit: pass",
        "del config.limit",
        "limit[key] = 1",
        "limit[key], other = pair",
        "limit[\n    key\n] = 1",
        "limit <<= 1",
        "limit.append(1)",
        "(\n    limit\n    .append(1)\n)",
        "setattr(config, 'limit', 1)",
        "mock.patch('config.limit')",
        "monkeypatch.setitem(\n    config.limit,\n    'a',\n    1,\n)",
        "patch.multiple(config, limit=1)",
    ],
)
def test_a_change_is_not_ruled_out(text):
    assert "limit" in names_changed_in(parse(text).body)
    assert may_change(text, "limit")


@pytest.mark.parametrize("text", ["f(limit=1)", "limit = 1", "x = config.limit == 1", "d['limit']"])
def test_a_mere_use_is_ruled_out(text):
    assert not may_change(text, "limit")


@pytest.mark.parametrize(
    ("text", "aliases"),
    [
        ("def f():\n    new = old\n", set()),
        ("def f(\n    n,\n):\n    if n:\n\n        new = old\n", set()),
        ("new = old.attribute", set()),
        ("def f():\n    global new\n    new = old\n", {"new"}),
        ("class C:\n\tdef f(self):\n\t\tlocal = old\n\tnew = package.old\n", {"new"}),
        ("def f():\n    from package import old as new\n", {"new"}),
    ],
)
def test_only_a_name_that_other_code_can_use_is_an_alias(text, aliases):
    assert aliases_in(text).get("old", set()) == aliases
