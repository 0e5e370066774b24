"""Choosing among candidates that the examples cannot tell apart, and the repair round."""

import json
import re

import pytest

from slice_engine import generate
from slice_engine.actions.generate import pipeline
from slice_engine.base.settings import Settings
from slice_engine.runtime.models.pool import ModelPool
from slice_engine.syntax.module import Module
from tests.scripted_server import failure
from tests.support import fenced, function_with, load, run_slice

LARGEST = function_with("Return the largest of xs, or 0.\n\nf([1, 2, 3]) = 3", "xs", "...")


UNTELLING = function_with(
    "Return the largest of xs, or 0.\n\n>>> f([1, 2, 3]) == 3 or 0\nTrue", "xs", "..."
)


def body(expression):
    return fenced(f"def f(xs):\n    return {expression}")


def test_a_candidate_that_crashes_or_hangs_on_a_valid_input_loses(server):
    hanging = fenced("def f(xs):\n    while len(xs) != 3: pass\n    return max(xs)")
    server.script(body("xs[2]"), body("xs[2]"), hanging, hanging, body("max(xs, default=0)"))
    assert "default=0" in generate(LARGEST, example_timeout=2, **server.options).source


def test_agreement_wins_and_the_disputed_input_is_shown(server, tmp_path):
    right = ["max(xs, default=0)", "sorted(xs or [0])[-1]", "max(xs or [0])"]
    server.script(*map(body, ["len(xs)", "len(xs)", *right]))
    (tmp_path / "a.py").write_text(UNTELLING)
    result = run_slice("generate", tmp_path / "a.py", "--json", "--write", *server.flags)
    [function] = json.loads(result.stdout)["files"][0]["functions"]
    names = load((tmp_path / "a.py").read_text())
    assert names["f"]([9, 1]) == 9
    dispute = function["disagreement"]
    assert dispute["chosen"] == repr(eval(dispute["call"], names))
    assert dispute["others"] == [repr(eval(dispute["call"], {"f": len}))]
    assert f"{dispute['call']} gives {dispute['chosen']}, but other candidates" in result.stderr


def test_a_repair_shows_the_failed_example(server):
    def is_repair(request):
        return "f([1, 2, 3]): expected 3, got 1" in request["messages"][-1]["content"]

    server.respond = lambda request: body("max(xs)" if is_repair(request) else "min(xs)")
    assert generate(LARGEST, **server.options).reports[0].status == "verified"
    assert list(map(is_repair, server.requests)) == [False] * 5 + [True] * 4


def test_a_repair_that_is_no_better_or_fails_leaves_the_first_choice(server):
    for second in (body("-1"), failure(400, "the prompt is too long")):
        server.respond = lambda request, second=second: (
            second if request["messages"][2:] else body("min(xs)")
        )
        outcome = generate(LARGEST, **server.options)
        assert (outcome.reports[0].status, "min(xs)" in outcome.source) == ("failing", True)


def test_a_candidate_that_breaks_a_promise_loses_to_one_that_keeps_it(server):
    stub = function_with("Return a sorted list.\n\nf([1, 2, 3]) = [1, 2, 3]", "xs", "...")
    server.script(*map(body, ["xs", "list(xs)", "xs[:]", "[*xs]", "sorted(xs)"]))
    assert "sorted(xs)" in generate(stub, **server.options).source


TRIANGLE = function_with("Add up 1 to n. n must be a positive integer.\n\nf(3) = 6", body="...")
RECURSIVE = fenced("def f(n):\n    return n and n + f(n - 1)")
LOOPING = fenced("def f(n):\n    return sum(range(n + 1))")


def test_a_body_that_overflows_on_a_large_input_loses_or_is_repaired(server):
    server.script(RECURSIVE, RECURSIVE, LOOPING, RECURSIVE)
    assert load(generate(TRIANGLE, **server.options).source)["f"](5000) == 12502500
    server.respond = lambda request: LOOPING if "RecursionError" in str(request) else RECURSIVE
    assert load(generate(TRIANGLE, **server.options).source)["f"](5000) == 12502500


def test_at_the_end_of_the_budget_the_best_so_far_is_given(server, monkeypatch):
    server.script(body("min(xs)"), body("max(xs)"))
    monkeypatch.setattr(ModelPool, "now", lambda _: 70.0 * len(server.requests))
    assert "min(xs)" in generate(LARGEST, **server.options).source
    assert len(server.requests) == 1


def test_a_failure_of_the_samples_leaves_the_greedy_body(server):
    server.script(body("min(xs)"), failure(429, "quota"))
    assert "min(xs)" in generate(LARGEST, **server.options).source


def test_candidates_are_tried_on_objects_of_the_annotated_class(server):
    record = "from dataclasses import dataclass\n@dataclass\nclass Item:\n    price: int\n"
    stub = function_with("Return the highest price, or 0.", "xs: list[Item]", "...")
    server.script(*map(body, ["xs[2].price", "max((x.price for x in xs), default=0)"]))
    assert "default=0" in generate(record + stub, **server.options).source


@pytest.mark.parametrize(
    ("docstring", "wrong", "shown", "right"),
    [
        ("Return the last of xs, or 3.", "xs[2]", r"f\(\[.*\]\) raises IndexError", "[3, *xs][-1]"),
        (
            "Return the last of xs, or 3. The result must be positive.",
            "sum(xs) - 3",
            r"f\(\[.*\]\) gives -?\d+, but the result must be positive",
            "3",
        ),
        (
            "Return the last of xs, or 3.",
            "int('many') if len(xs) > 10**6 else [3, *xs][-1]",
            r"`int\('many'\)`: this call raises ValueError",
            "[3, *xs][-1]",
        ),
    ],
)
def test_a_fault_beyond_the_examples_starts_a_repair_that_shows_the_call(
    server, docstring, wrong, shown, right
):
    def respond(request):
        return body(right if re.search(shown, request["messages"][-1]["content"]) else wrong)

    server.respond = respond
    stub = function_with(f"{docstring}\n\nf([1, 2, 3]) = 3", "xs", "...")
    assert generate(stub, **server.options).source.endswith(f"return {right}\n")


def test_fresh_samples_follow_a_repair_that_did_not_help(server):
    server.script(*[body("min(xs)")] * 9, body("max(xs, default=0)"))
    assert generate(LARGEST, **server.options).reports[0].status == "verified"
    assert [len(request["messages"]) for request in server.requests] == [2] * 5 + [4] * 4 + [2] * 4


def test_an_input_on_which_every_candidate_crashes_starts_no_repair(server):
    server.script(body("xs[2]"), body("sorted(xs)[2]"))
    generate(LARGEST, **server.options)
    assert len(server.requests) == 5


@pytest.mark.parametrize(
    ("claim", "winner"),
    [("the result must have at most k items", "xs[:k]"), ("the result must be empty", "xs")],
)
def test_the_model_may_reword_a_promise_but_not_invent_one(server, claim, winner):
    docstring = "Take some. What comes back will, come rain or shine, be no longer than k."
    bodies = (fenced(f"def f(xs, k):\n    return {code}") for code in ["xs"] * 4 + ["xs[:k]"])
    server.script(*bodies, promises=claim)
    stub = function_with(f"{docstring}\n\nf([1, 2], 2) = [1, 2]", "xs, k", "...")
    assert generate(stub, **server.options).source.endswith(f"return {winner}\n")


def among(docstring, *bodies):
    module = Module(function_with(docstring, body="..."))
    with ModelPool() as models:
        return pipeline.generate(module, module.functions[0], Settings(), models, given=bodies)


def test_a_tie_is_said_first_with_the_example_that_would_decide_it():
    result = among("Work on n.\n\nf(2) = 4", "return n * n", "return n + n")
    call = result.disagreement.call
    assert eval(call, {"f": lambda n: n * n != n + n})
    assert result.summary.startswith(f"nothing told 2 candidates apart: add an example for {call};")


def test_a_tie_that_no_input_shows_names_the_lines_that_differ():
    result = among("Double n.\n\nf(2) = 4", "return n * 2", "return n + n", "return n * 2  # Too.")
    assert re.match(
        r"nothing told 2 candidates apart, not even \d+ inputs: "
        r"add an example that tells `return n \* 2` from `return n \+ n`;",
        result.summary,
    )


def test_a_choice_that_the_evidence_made_is_not_called_a_tie():
    result = among("Work on n.\n\nf(2) = 4", "return [0, 2, 4][n]", "return n + n")
    assert result.summary.startswith("1 of 1 example passed")
    assert "raises IndexError" in result.choice


def test_an_exception_that_the_docstring_names_is_a_result_and_no_crash():
    refusing = "if n % 2:\n    raise LookupError('odd')\nreturn n + n"
    result = among("Work on n, or raise LookupError.\n\nf(2) = 4", refusing, "return n + n")
    assert "raises LookupError: odd, but other candidates give" in str(result.disagreement)


@pytest.mark.parametrize(
    ("docstring", "wrong", "right"),
    [
        ("f(2) = 2", "return n", "return 0 if n == 4096 else n"),
        ("f('a') = 'a'", "return n", "return n.removesuffix('.bak')"),
        ("f([1]) = 1", "return len(n)", "return len(n) if isinstance(n, list) else 1"),
    ],
)
def test_tied_bodies_are_told_apart_by_inputs_from_their_own_code(docstring, wrong, right):
    assert among(f"Work on n.\n\n{docstring}", wrong, right).disagreement


def test_tied_bodies_are_told_apart_by_any_case_of_the_projects_tests(tmp_path):
    (tmp_path / "pyproject.toml").write_text("")
    (tmp_path / "m.py").write_text(function_with("Work on n.\n\nf(2) = 2", body="..."))
    cases = (
        "@pytest.mark.parametrize('n', [5, 6, 7, 8, 9, 9409])\ndef test_f(n):\n    assert f(n)\n"
    )
    (tmp_path / "test_m.py").write_text(f"import pytest\nfrom m import f\n{cases}")
    bodies = json.dumps(["return n", "return n if n - 97 * 97 else 0"])
    result = run_slice("generate", "m.py::f", "--bodies", "-", cwd=tmp_path, input=bodies)
    assert "m.py:1: f: nothing told 2 candidates apart: add an example for f(9409)" in result.stderr


def chosen_in(source, *bodies):
    module = Module(source)
    with ModelPool() as models:
        return pipeline.generate(module, module.functions[-1], Settings(), models, given=bodies)


@pytest.mark.parametrize(
    ("source", "wrong", "right"),
    [
        (
            'def f(n: int) -> int:\n    """Work on n.\n\n    f(4) = 4\n    """\n    ...\n',
            "return n if n > 2 else None",
            "return n",
        ),
        (
            'def f(xs: list[int]) -> list[str]:\n    """Label the items."""\n    ...\n',
            "return list(xs)",
            "return [str(x) for x in xs]",
        ),
        (
            "from decimal import Decimal\n"
            'def f(n: int):\n    """Price n. The result is never negative."""\n    ...\n',
            "return Decimal(n) / 4",
            "return Decimal(abs(n)) / 4",
        ),
        (
            "from dataclasses import dataclass\n@dataclass\nclass Box:\n    n: int\n"
            'def f(xs: list[int], k: int):\n    """Box some. Return at most k boxes."""\n    ...\n',
            "return [Box(x) for x in xs]",
            "return [Box(x) for x in xs[: max(k, 0)]]",
        ),
    ],
)
def test_the_return_annotation_and_promises_hold_for_any_kind_of_result(source, wrong, right):
    result = chosen_in(source, wrong, right)
    assert [candidate.is_chosen for candidate in result.candidates] == [False, True]
    assert re.search("the result must|it keeps the promises", result.choice)


def test_bodies_that_return_nothing_are_compared_by_what_they_change():
    source = 'def f(xs: list[int]) -> None:\n    """Put xs in order, in place."""\n    ...\n'
    result = chosen_in(source, "xs.sort()", "xs.reverse()")
    assert re.fullmatch(
        r"f\((\[.*\])\) .*, but other candidates change \1 to .*", str(result.disagreement)
    )


def test_methods_that_return_nothing_are_compared_by_their_receiver():
    source = (
        "class Tally:\n    def __init__(self):\n        self.total = 0\n"
        '    def add(self, n: int):\n        """Count n more."""\n        ...\n'
    )
    result = chosen_in(source, "self.total += n", "self.total -= n")
    assert "changes {'total': 0} to {'total': " in str(result.disagreement)
