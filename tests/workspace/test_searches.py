"""The quick test of a text must never rule out a change that parsing it would find."""

import pytest

from slice_engine.syntax.nodes import parse
from slice_engine.workspace.searches import may_change, names_changed_in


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
