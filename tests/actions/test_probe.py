"""Probing: what is a finding, what is not, and what is never run."""

import doctest
import json
import textwrap
from dataclasses import replace

import pytest

from slice_engine.actions.probe.attempts import Attempt, Crash
from slice_engine.actions.probe.candidates import probeable
from slice_engine.actions.probe.counterexamples import counterexample
from slice_engine.actions.probe.pipeline import probe
from slice_engine.actions.probe.report import Obstacle
from slice_engine.base.settings import Code, Settings
from slice_engine.contract.conditions import Condition, IsNone
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Span
from slice_engine.witnesses.exploration import Call, Start
from slice_engine.witnesses.inputs import exploration_for
from slice_engine.workspace.workspace import Workspace
from tests.support import code, function_with, load, run_slice

QUICK = Settings(probe_seconds=1)
INVERSE = function_with("n must be non-negative.", "n: int", "return 1 / n")


def probed(source, settings=QUICK, path=None):
    module = Module(source, path)
    return probe(module, module.functions[-1], settings, Workspace())


def calls_for(docstring, parameters, above=""):
    module = Module(above + function_with(docstring, parameters))
    return [
        call.arguments
        for call in exploration_for(module, module.functions[-1], Workspace()).calls(200)
    ]


@pytest.mark.parametrize(
    ("parameters", "docstring", "body", "call"),
    [
        ("xs: list[float]", "Average.", "return sum(xs) / len(xs)", "f([])"),
        ("s: str | None", "Shout.", "return s.upper()", "f(None)"),
        ("n: int", "n must be from 1 to 12.", "return 'abcdefghijkl'[n]", "f(12)"),
        ("n", "Args:\n    n (int): The step.", "yield from range(0, 5, n)", "list(f(0))"),
        ("n: int", "Return a positive number.", "if n != 70:\n    return 1", "f(70)"),
        (
            "total: int, n: int",
            "total and n must be positive.\n\nReturns:\n    A list that sums to total.",
            "return [total // n] * n",
            "f(1, 2)",
        ),
        ("s: str", "Drop a sign.", "return s[1] if s.startswith('#') else s", 'f("#")'),
        (
            "n: int",
            "Name the unit.",
            "i = 0\nwhile n >= 1000:\n    n //= 1000\n    i += 1\nreturn 'BK'[i]",
            "f(1000000)",
        ),
        ("n: int", "Invert.\n\n>>> lib.f(2)\n0.5", "return 1 / n", "f(0)"),
        ("d: Decimal", "Return a positive number.", "return d * d", 'f(Decimal("0.0"))'),
        (
            "box, n: int",
            "n must be at least 0.\n\n>>> box = slice(6)\n>>> f(box, 2)\n3",
            "return box.stop // n",
            "f(slice(6), 0)",
        ),
    ],
)
def test_the_smallest_call_is_given_as_a_doctest_that_holds(parameters, docstring, body, call):
    source = "from decimal import Decimal\n" + function_with(docstring, parameters, body)
    [found] = probed(source).counterexamples
    assert found.call == call
    pasted = doctest.DocTestParser().get_doctest(found.doctest, load(source), "f", None, 0)
    assert doctest.DocTestRunner().run(pasted).failed == 0


@pytest.mark.parametrize(
    "text", ["\n", "a\\b", "a\n\nb\n", "\t\r\0", '"""', "'''", 'it\'s "so"\\', b"\xff\n"]
)
def test_the_doctest_can_be_pasted_into_any_docstring(text):
    """The example, call or result holds the text, and so do the messages of the errors."""
    module = Module(function_with("Returns a number."))
    start = Start({}, setup=(f"kept = {text!r}.upper()",))
    call = Call(exploration_for(module, module.functions[0], Workspace()), start, {"n": text})
    crash = Crash(["KeyError"], "Exception", f"{text}, {text!r}", [], is_accident=True)
    promise = Condition("result", IsNone(), Span(0, 7))
    for body, fault, attempt in [
        ("return [n]", promise, Attempt(call, shown=repr([text]), value=[text])),
        ("return slice(n)", promise, Attempt(call, shown=repr(slice(text)))),
        ("raise Exception(f'{n}, {n!r}')", crash.symptom, Attempt(call, crash=crash)),
    ]:
        shown = counterexample(fault, attempt, module, module.functions[0]).doctest
        for opening in ('"""', 'r"""', "'''"):
            literal = f"{opening}Do it.\n\n{shown}\n{opening[-3:]}"
            names = load("def f(n):\n" + textwrap.indent(f"{literal}\n{body}", "    "))
            [pasted] = doctest.DocTestFinder().find(names["f"], module=False, globs=names)
            assert doctest.DocTestRunner().run(pasted, clear_globs=False) == (0, 2), shown
            assert pasted.globs["kept"] == text.upper()


@pytest.mark.parametrize(
    ("parameters", "docstring", "body"),
    [
        ("n: int", "Invert.\n\nRaises:\n    ArithmeticError: Sometimes.", "return 1 / n"),
        ("n: int", "Invert.", "assert n\nreturn 1 / n"),
        ("xs: list[int], i: int", "Pick.", "return xs[i]"),
        ("s: str", "Read a time.\n\n>>> f('1:30')\n30", "return int(s[0] and s.split(':')[1])"),
        ("n: int", "Count.", "return f(n - 1) if 0 < n < 5000 else 0"),
        (
            "ks, n: int | None = None",
            "Pair.\n\n>>> f([1], 2)\n{1: 2}\n>>> f([(1, 2)])\n{1: 2}",
            "return dict(ks) if n is None else dict.fromkeys(ks, n)",
        ),
        ("s: str, mark: str = ','", "Cut.", "return s.split(mark)"),
        ("*ns: int", "Count.", "return list(range(*ns[:1]))"),
        ("n: int, m: int", "Add.", "return m > 9999 or list(range(500))[min(n, 499 + n // 999)]"),
        ("n: int, style: str = '%d'", "Show.", "return style % n if n == 77 else n"),
        ("n: int", "Count down.", "while n != 1:\n    n -= 2\nreturn n"),
        ("n: int", "Return a number between 0 and 0.3.", "return 0.1 + 0.2"),
        ("a: int, b: int", "Return a value between a and b.", "return a"),
        ("n: int, flip: bool = False", "Return a positive number.", "return -1 if flip else 1"),
        ("n: int", "Return a positive number.\n\n>>> f(2)\n-2", "return -n"),
    ],
)
def test_what_is_meant_or_goes_without_saying_is_no_finding(parameters, docstring, body):
    report = probed(function_with(docstring, parameters, body))
    assert (report.obstacle, report.counterexamples) == (None, ())
    assert report.calls > 5


@pytest.mark.parametrize(
    ("parameters", "docstring", "obstacle"),
    [
        ("n", "n must be positive.", Obstacle.UNTYPED),
        ("n", "Double.\n\n>>> f(2)\n4", Obstacle.UNTYPED),
        ("n: Money", "Double.", Obstacle.UNTYPED),
        ("n: int", "n must be a lucky one.", Obstacle.UNREAD),
        ("xs: list[int]", "Search a sorted list.", Obstacle.UNREAD),
    ],
)
def test_nothing_is_guessed(parameters, docstring, obstacle):
    assert probed(function_with(docstring, parameters, "return 1 / 0")).obstacle is obstacle


def test_inputs_keep_the_contract_and_their_type_and_reach_its_edges():
    calls = calls_for("a must be between 50 and 60. b must be less than a.", "a: int, b: int")
    assert all(50 <= call["a"] <= 60 and call["b"] < call["a"] for call in calls)
    assert {type(value) for call in calls for value in call.values()} == {int}
    assert {50, 60} <= {call["a"] for call in calls[:8]}


def test_a_type_name_means_what_the_module_says():
    assert (
        calls_for("Do it.", "xs: Sequence[int]", "from dna import Sequence\n").count({"xs": []})
        == 0
    )
    assert {"xs": []} in calls_for("Do it.", "xs: Row", "Row = list[int]\n")


def test_types_may_stand_in_a_stub_file(tmp_path):
    (tmp_path / "a.pyi").write_text("def f(n: int) -> float: ...")
    assert probed(INVERSE.replace(": int", ""), path=tmp_path / "a.py").counterexamples


def test_a_method_gets_an_instance_and_records_of_the_documented_types():
    source = code('''
        from dataclasses import dataclass

        @dataclass
        class Item:
            price: int

        class Till:
            def __init__(self, fee: int):
                self.fee = fee

            def mean(self, items: list[Item]):
                """Return the mean price."""
                return self.fee + sum(item.price for item in items) / len(items)
        ''')
    assert [found.call for found in probed(source).counterexamples] == ["Till(2).mean([])"]


def test_a_call_has_no_effects_even_unconfined(tmp_path):
    victim = tmp_path / "kept"
    victim.touch()
    body = (
        f"import os\ntry:\n    os.remove({str(victim)!r})\nexcept BaseException:\n    return 1 / 0"
    )
    source = function_with("Tidy.", "n: int", body)
    assert probed(source, replace(QUICK, confine_examples=False)).obstacle is Obstacle.EFFECTS
    assert victim.exists()


def test_runs_repeat_exactly():
    body = "import random\nreturn random.random() + n"
    source = function_with("Return a number between 0 and 1.", "n: int", body)
    first = probed(source)
    assert first.counterexamples
    assert first == probed(source)


def test_a_finding_can_be_ignored():
    comment = "  # slice: ignore[unhandled-input]"
    assert not probed(INVERSE.replace("int):", f"int):{comment}")).counterexamples
    assert not probed(INVERSE.replace("1 / n", f"1 / n{comment}")).counterexamples
    assert not probed(INVERSE, replace(QUICK, ignore=(Code.UNHANDLED_INPUT,))).counterexamples


def test_a_module_that_its_package_imports_is_not_run_twice(tmp_path):
    (package := tmp_path / "shop").mkdir()
    (package / "__init__.py").write_text("ONCE = iter([lambda f: f])\nfrom shop import prices\n")
    (path := package / "prices.py").write_text(f"import shop\n@next(shop.ONCE)\n{INVERSE}")
    assert probed(path.read_text(), path=path).counterexamples


def test_the_command_counts_what_it_could_not_probe(tmp_path):
    others = code('''
        def vague(x):
            """Do it."""
            return x

        def _private(n: int):
            """Invert."""
            return 1 / n
        ''')
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "source": [INVERSE + others]}
    (tmp_path / "a.ipynb").write_text(json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}))
    result = run_slice("probe", tmp_path / "a.ipynb", "--json")
    document = json.loads(result.stdout)
    [found] = document["findings"]
    assert (result.returncode, found["cell"], found["line"], found["call"]) == (1, 1, 4, "f(0)")
    assert [row["not_probed"] for row in document["functions"]] == [None, Obstacle.UNTYPED]
    assert f"1 function could not be probed:\n     1  {Obstacle.UNTYPED}" in result.stderr


@pytest.mark.parametrize(
    ("returns", "body", "is_broken"),
    [
        ("int", "return n if n else None", True),
        ("Pair", "return (n, n) if n else (n,)", True),
        ("list[int]", "return [n / 2]", True),
        ("Box", "return Box() if n else None", True),
        ("'Box | None'", "return Box() if n else None", False),
        ("float", "return n", False),
        ("Iterable[int]", "yield n", False),
        ("'NotImportedHere'", "return None", False),
    ],
)
def test_the_return_annotation_is_a_promise(returns, body, is_broken):
    above = "from typing import Iterable\nPair = tuple[int, int]\nclass Box: ...\n"
    source = above + function_with("Do it.", "n: int", body).replace("):", f") -> {returns}:", 1)
    found = probed(source).counterexamples
    assert [own.span.of(source) for own in found] == [returns] * is_broken


@pytest.mark.parametrize("ending", ["return", "yield"])
def test_an_asynchronous_function_is_run_to_its_end_without_waiting(ending):
    body = f"import asyncio\nawait asyncio.sleep(0.001 if n == 0 else 3600)\n{ending} 1 / n"
    source = "async " + function_with("Invert.", "n: int", body)
    [found] = probed(source).counterexamples
    pasted = doctest.DocTestParser().get_doctest(found.doctest, load(source), "f", None, 0)
    assert doctest.DocTestRunner().run(pasted).failed == 0


def test_the_instance_is_varied_too():
    source = code('''
        class Basket:
            def __init__(self, prices: list[float]):
                self.prices = prices

            @property
            def mean(self):
                """The mean price."""
                return sum(self.prices) / len(self.prices)
        ''')
    assert [found.call for found in probed(source).counterexamples] == ["Basket([]).mean"]


@pytest.mark.parametrize(("failure", "found"), [("1 / n", 1), ("link.send()", 0)])
def test_a_guessed_argument_is_named_and_never_gets_the_blame(failure, found):
    body = f"return n or {failure}"
    report = probed(function_with("Send.", "link: 'Link', n: int", body))
    assert (report.guessed, len(report.counterexamples)) == (("link",), found)


@pytest.mark.parametrize(
    ("body", "found"),
    [
        (
            "size = -(-len(xs) // n) or 1\nreturn [xs[i:i + size] for i in range(0, len(xs), size)]",
            1,
        ),
        ("return [part for i in range(n) if (part := xs[i::n])]", 0),
    ],
)
def test_n_parts_are_promised_only_where_there_are_enough_items(body, found):
    source = function_with(
        "Split xs into n parts. n must be positive.", "xs: list[int], n: int", body
    )
    assert len(probed(source).counterexamples) == found


def test_a_dependency_that_cannot_be_made_is_mocked_so_that_the_rest_is_tried():
    source = code('''
        import sqlite3

        class Ledger:
            def __init__(self, db: sqlite3.Connection):
                self.rows = db.cursor()

            def per_page(self, total: int, pages: int):
                """Return the rows on each page."""
                self.rows.execute("select 1").fetchall()
                return total // pages
        ''')
    [found] = probed(source).counterexamples
    assert found.call.startswith("Ledger(MagicMock()).per_page(")
    assert found.call.endswith(", 0)")


def test_a_projects_tests_are_not_probed(tmp_path):
    assert probeable(Module(INVERSE, tmp_path / "shop.py"))
    assert not probeable(Module(INVERSE, tmp_path / "shop_test.py"))


def test_a_stub_files_ellipsis_is_no_default(tmp_path):
    (tmp_path / "a.pyi").write_text("def f(n: int, step: int = ...) -> int: ...")
    source = function_with("Add.\n\n>>> f(1, 2)\n3", "n, step=1", "return n + step")
    report = probed(source, path=tmp_path / "a.py")
    assert (report.obstacle, report.counterexamples) == (None, ())
