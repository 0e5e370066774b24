"""Any guard, run in its watching form, leaves the call as it was."""

import textwrap

import pytest

from slice_engine.actions.verify.watcher import calls
from slice_engine.actions.verify.watcher.instrument import instrumented, marked


@pytest.fixture
def events(monkeypatch):
    recorded = []
    monkeypatch.setattr(calls, "record", lambda *event: recorded.append(event))
    for name, empty in {"reached": set(), "_broken": set(), "pending": {}}.items():
        monkeypatch.setattr(calls, name, empty)
    return recorded


def watched(guard, body="return [list(row) for row in rows]"):
    text = "def f(rows):\n" + textwrap.indent(f"{marked(guard, 0)}\n{body}\n", "    ")
    names = {}
    exec(compile(instrumented(text, 0, [1, 1, 1, 2, 3]), "m.py", "exec", optimize=1), names)
    return names["f"]


class Stream:
    def __init__(self):
        self.left = iter([[1], [2]])

    def __iter__(self):
        yield from self.left


@pytest.mark.parametrize(
    ("guard", "rows", "how"),
    [
        ("assert all(row for row in rows)", lambda: iter([[1], [2]]), "uses up"),
        ("assert all(row for row in rows)", Stream, "uses up"),
        ("assert [0] not in rows", lambda: iter([[1], [2]]), "uses up"),
        ("assert max(*rows)", lambda: iter([[1], [2]]), "uses up"),
        ("assert sum(rows[0])", lambda: [iter([1]), [2]], "uses up"),
        ("assert all(sum(row) for row in rows)", lambda: [[1], iter([2])], "uses up"),
        ("assert not isinstance(rows, list) or all(rows)", lambda: iter([[1], [2]]), None),
        ("assert all(a < b for a, b in zip(rows, rows[1:]))", lambda: [[1], [2]], None),
        ("assert len(rows) > 2", lambda: [[1], [2]], "refuses"),
        ("if len(rows) < 3: raise ValueError", lambda: [[1], [2]], "refuses"),
        ("assert len(rows) > 2, f'{rows.size}'", lambda: [[1], [2]], "crashes"),
    ],
)
def test_a_guard_takes_nothing_from_the_call(events, guard, rows, how):
    assert watched(guard)(rows()) == [[1], [2]]
    assert events[0] == ("reached", 0)
    assert [event[3] for event in events[1:]] == ([how] if how else [])


def test_a_busy_function_is_logged_once(events):
    f = watched("assert rows", "return rows")
    assert [f(0) for _ in range(100)] == [0] * 100
    assert [event[0] for event in events] == ["reached", "tripped"]


def test_an_exception_keeps_its_line_and_has_no_guard_as_its_context(events):
    with pytest.raises(ZeroDivisionError) as caught:
        watched("assert rows", "return 1 / rows")(0)
    assert caught.value.__context__ is None
    assert [entry.lineno + 1 for entry in caught.traceback[1:]] == [2]
    assert events[-1][::2] == ("raised", "builtins.ZeroDivisionError")
