"""Choosing among candidates that the examples cannot tell apart, and the repair round."""

import json

from slice_engine import generate
from tests.scripted_server import failure
from tests.support import fenced, function_with, load, run_slice

LARGEST = function_with("Return the largest of xs, or 0.\n\nf([1, 2, 3]) = 3", "xs", "...")


def body(expression):
    return fenced(f"def f(xs):\n    return {expression}")


def test_a_candidate_that_crashes_or_hangs_on_a_valid_input_loses(server):
    hanging = fenced("def f(xs):\n    while len(xs) != 3: pass\n    return max(xs)")
    server.script(body("xs[2]"), body("xs[2]"), hanging, hanging, body("max(xs, default=0)"))
    assert "default=0" in generate(LARGEST, example_timeout=2, **server.options).source


def test_agreement_wins_and_the_disputed_input_is_shown(server, tmp_path):
    right = ["max(xs, default=0)", "sorted(xs or [0])[-1]", "max(xs or [0])"]
    server.script(*map(body, ["len(xs)", "len(xs)", *right]))
    (tmp_path / "a.py").write_text(LARGEST)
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
