"""Choosing among candidates that the examples cannot tell apart, and the repair round."""

import json

from slice_engine import generate
from slice_engine.runtime.models.pool import ModelPool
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


def test_there_is_one_repair_round_and_it_shows_the_failure(server):
    def is_repair(request):
        return "f([1, 2, 3]): expected 3, got 1" in request["messages"][-1]["content"]

    server.respond = lambda request: body("max(xs)" if is_repair(request) else "min(xs)")
    assert generate(LARGEST, **server.options).reports[0].status == "verified"
    assert list(map(is_repair, server.requests)) == [False] * 5 + [True] * 4


def test_a_repair_that_is_no_better_or_fails_leaves_the_first_choice(server):
    for second in (body("-1"), failure(400, "the prompt is too long")):
        server.respond = lambda it, second=second: second if it["messages"][2:] else body("min(xs)")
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
