"""The whole pipeline, on exact replies from a scripted server."""

import asyncio
import json
import os
import re
import threading

import pytest

from slice_engine import SliceError, generate
from tests.scripted_server import completion, failure
from tests.support import code, fenced, function_with, load, run_slice

DOUBLE = function_with("Double n; n must be positive.\n\n>>> f(2)\n4", body="...")
UNVOUCHED = function_with("Double n.", body="...")
RIGHT, WRONG = fenced("def f(n):\n    return n * 2"), fenced("def f(n):\n    return n + 1")


def scored(*lines):
    """A reply whose every line is one token with the given log-probability."""
    tokens = [
        ("```python\ndef f(n):\n", -0.1),
        *((f"    {line}\n", value) for line, value in lines),
        ("```", -0.1),
    ]
    return completion("".join(token for token, _ in tokens), logprobs=tokens)


def test_a_greedy_body_that_nothing_speaks_against_is_the_only_one_asked_for(server):
    server.script(RIGHT)
    generate(DOUBLE, **server.options)
    assert [request["temperature"] for request in server.requests] == [0]
    assert "Double n." in server.prompts[0]
    assert "positive" not in server.prompts[0]


@pytest.mark.parametrize(
    ("docstring", "expression"),
    [
        ("Double n.\n\nf(2) = 4", "n + 1"),
        ("Double n.", "n * 2"),
        ("Say whether n is even.\n\nf(2) = True", "n % 2 == 0"),
        ("Double n.\n\nf(2) = 4", "[0, 2, 4][n]"),
    ],
)
def test_samples_are_asked_for_when_nothing_vouches_for_it(server, docstring, expression):
    server.script(fenced(f"def f(n):\n    return {expression}"), RIGHT)
    generate(function_with(docstring, body="..."), **server.options)
    asked = sorted((request["seed"], request["temperature"]) for request in server.requests)
    assert asked == [(0, 0), (1, 0.7), (2, 0.7), (3, 0.7), (4, 0.7)]


def test_the_model_is_not_shown_imports_that_only_guards_need(server):
    server.script(RIGHT)
    above = (
        "import math\nfrom decimal import Decimal\ndef g(x):\n    assert isinstance(x, Decimal)\n"
    )
    generate(above + DOUBLE, **server.options)
    assert "import math" in server.prompts[0]
    assert "Decimal" not in server.prompts[0]


def test_the_candidate_that_passes_wins_and_is_guarded(server):
    server.script(WRONG, "Sorry!", fenced("def f(n):\n    while True: pass"), RIGHT, WRONG)
    outcome = generate(DOUBLE, example_timeout=2, **server.options)
    assert outcome.source == DOUBLE.replace(
        "...", 'assert n > 0, f"n must be positive, got {n}"\n    return n * 2'
    )
    assert outcome.reports[0].status == "verified"


def test_a_tie_goes_to_the_best_diff_lp_over_the_lines_that_differ(server):
    server.script(
        scored(("m = n", -0.01), ("return m + m", -0.9)),
        scored(("m  =  n", -9), ("return m * 2", -0.2)),
        scored(("m = n", -0.01), ("return m + m", -0.9)),
    )
    assert "return m * 2" in generate(UNVOUCHED, **server.options).source


def test_a_candidate_with_no_line_of_its_own_can_win(server):
    server.script(scored(("n = n", -2), ("return n * 2", -0.1)), scored(("return n * 2", -0.1)))
    assert "n = n" not in generate(UNVOUCHED, **server.options).source


def test_without_log_probabilities_the_most_common_code_wins(server):
    server.script(fenced("def f(n):\n    return n + n"), RIGHT)
    assert "return n * 2" in generate(UNVOUCHED, **server.options).source


def test_a_result_says_when_it_is_unverified_or_failing(server):
    server.script(WRONG)
    assert (
        generate(function_with("Add.", body="pass"), **server.options).reports[0].status
        == "unverified"
    )
    [report] = generate(DOUBLE, **server.options).reports
    assert (report.status, report.failures) == ("failing", ("f(2): expected 4, got 3",))


@pytest.mark.parametrize(
    "reply",
    [
        "<think>```python\ndef f(n): return 0\n```</think>Here:\n" + RIGHT + "\nEnjoy!",
        "def f(n):\n  return n * 2\n\nThat is all, isn't it?",
        "```\n    return n * 2\n```",
        fenced("def twice(x):\n    return x.real * int(x=2) if 0 else x * 2"),
        fenced(
            '@cache\ndef f(n: str, by=2) -> str:\n    """Mine."""\n    return n * by\nprint(f(1))'
        ),
        fenced("def f(n):\n    ...") + "\nbecomes\n" + RIGHT,
        fenced("def f(n): return math.prod([n, 2])"),
        fenced("def f(n):\n    return reduce(lambda a, b: a + b, [n, n])"),
    ],
)
def test_only_a_body_is_taken_from_a_reply(server, reply):
    server.script(reply)
    outcome = generate(DOUBLE, **server.options)
    assert DOUBLE.removesuffix("...\n") in outcome.source
    assert "Mine" not in outcome.source
    assert load(outcome.source)["f"](21) == 42


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("I cannot help.", "no Python function"),
        ("", "empty"),
        (fenced("def f(n):\n    pass"), "leaves the function empty"),
        (fenced("def f(n):\n    return await n"), "does not compile"),
        (completion(RIGHT, "length"), "cut off"),
        (completion(None, "length"), "still reasoning"),
    ],
)
def test_a_reply_without_code_is_an_error_with_its_cause(server, reply, cause):
    server.script(reply)
    with pytest.raises(SliceError, match=cause):
        generate(DOUBLE, **server.options)


def test_helpers_and_imports_do_not_clash_with_the_module(server):
    reply = """
        import math, os
        from operator import mul

        TWO = 2

        def unused(): ...

        def helper(x):
            return mul(x, TWO)

        def f(n):
            # Round down.
            return math.floor(helper(n))
        """
    server.script(fenced(reply))
    source = generate(
        "math = 'mine'\n\ndef helper():\n    return 'mine'\n\n" + DOUBLE, **server.options
    ).source
    names = load(source)
    assert (names["f"](2), names["helper"](), names["math"]) == (4, "mine", "mine")
    assert source.startswith("from operator import mul\n")
    assert "# Round down." in source
    assert not {"os", "unused", "TWO"} & names.keys()


def test_a_recursive_body_does_not_run_into_its_own_guard(server):
    server.script(fenced("def f(n):\n    return 0 if n == 0 else 2 + f(n - 1)"))
    function = load(generate(DOUBLE, **server.options).source)["f"]
    assert function(3) == 6
    with pytest.raises(AssertionError):
        function(0)


@pytest.mark.parametrize(
    ("opening", "is_kept"),
    [
        ("assert n > 0", False),
        ("# Validate.\n    assert n >= 1, (\n        'small'\n    )\n", False),
        ("if n <= 0:\n        raise ValueError('small')", False),
        ("assert n < 100", True),
        ("assert 0 < n < 100", True),
        ("assert (k := n) > 0", True),
        ("assert n > 0; k = n", True),
        ("n += 0\n    assert n > 0", True),
    ],
)
def test_the_models_own_check_of_a_stated_condition_gives_way_to_the_guard(
    server, opening, is_kept
):
    server.script(fenced(f"def f(n):\n    {opening}\n    return n * 2"))
    rest = generate(DOUBLE, **server.options).source.partition('positive, got {n}"\n')[2]
    assert rest.split() == f"{opening.replace(';', '') * is_kept} return n * 2".split()


@pytest.mark.parametrize(
    "refuted",
    [
        "assert n > 10",
        "if n % 2 == 0:\n        raise ValueError('even')",
        "assert isinstance(n, float)\n    assert n != 2",
    ],
)
def test_a_right_body_is_not_lost_for_its_own_check_that_refuses_an_example(server, refuted):
    server.script(fenced(f"def f(n):\n    {refuted}\n    assert n < 9999\n    return n * 2"))
    outcome = generate(DOUBLE, **server.options)
    assert outcome.source.endswith('got {n}"\n    assert n < 9999\n    return n * 2\n')
    assert (outcome.reports[0].status, len(server.prompts)) == ("verified", 1)


def test_the_models_own_check_stays_where_an_example_catches_its_refusal(server):
    server.script(fenced("def f(n):\n    assert n != 7\n    return n * 2"))
    caught = ">>> try: f(7)\n... except AssertionError: print('unlucky')\nunlucky"
    source = function_with(f"Double n.\n\n{caught}\n>>> f(2)\n5", body="...")
    assert "assert n != 7" in generate(source, **server.options).source


def test_the_models_own_check_does_not_break_a_caller_whose_guard_is_held_back(server):
    server.script(fenced("def f(n):\n    assert n > 0\n    return n * 2"))
    source = DOUBLE.replace("...", "return n + n") + "\n\ndef zero():\n    return f(0)\n"
    rewritten = generate(source, "f", **server.options).source
    assert "n * 2" in rewritten
    assert load(rewritten)["zero"]() == 0


def test_an_example_that_expects_an_exception_is_scored_after_guarding(server):
    server.script(RIGHT)
    docstring = "n must be positive.\n\n>>> f(0)\nTraceback (most recent call last):\n  ...\nValueError: too small"
    outcome = generate(function_with(docstring, body="..."), **server.options)
    assert outcome.reports[0].status == "verified"
    assert 'raise ValueError("too small")' in outcome.source


def test_methods_nested_async_and_decorated_functions(server):
    source = '''
        import functools

        class Box:
            def __init__(self):
                self.by = 2

            def f(self, n):
                """n must be positive. Box().f(2) == 4"""
                raise NotImplementedError  # TODO: soon

        def outer():
            def f(n):
                """n must be positive. f(2) == 4"""
            return f

        async def g(n):
            """n must be positive.

            >>> await g(2)
            4
            >>> g(3) == 6
            """

        @functools.cache
        def f(n):
            """n must be positive. f(2) == 4"""
            pass
        '''
    method = fenced("class Box:\n    def f(self, n):\n        return n * self.by")
    server.respond = lambda request: (
        method if "class Box" in request["messages"][-1]["content"] else RIGHT
    )
    outcome = generate(code(source), **server.options)
    assert [(report.name, report.status, report.guards) for report in outcome.reports] == [
        (name, "verified", ("n > 0",)) for name in ("Box.f", "outer.f", "g", "f")
    ]
    names = load(outcome.source)
    assert [
        names["Box"]().f(4),
        names["outer"]()(4),
        asyncio.run(names["g"](4)),
        names["f"](4),
    ] == [8] * 4
    assert "# TODO: soon" in outcome.source


def test_the_model_reads_only_what_the_rules_could_not(server):
    server.script(RIGHT, conditions="- n must be even\n- n must be less than 77")
    docstring = "Double n. n must be positive. n must be even, as numbers go.\n\nf(2) = 4"
    [report] = generate(function_with(docstring, body="..."), **server.options).reports
    assert "positive" not in server.prompts[0]
    assert report.guards == ("n > 0", "n % 2 == 0")
    assert report.unread == ()
    assert report.dropped == (
        "n must be less than 77: the model listed it, but the docstring does not say it",
    )


MEDIAN = "Among xs, of which there have to be three or more, pick the median."
MEDIAN_STUB = function_with(f"{MEDIAN}\n\nf([3, 1, 2]) = 2", "xs", "...")
MEDIAN_BODY = "return sorted(xs)[len(xs) // 2]"


def test_a_condition_within_a_functional_sentence_is_guarded_and_the_sentence_is_shown(server):
    server.script(MEDIAN_BODY, conditions="- xs must have at least 3 items")
    [report] = generate(MEDIAN_STUB, generate_seconds=0.1, **server.options).reports
    [guard] = report.guards
    assert (guard.endswith("len(xs) >= 3"), report.unread, report.dropped) == (True, (), ())
    assert [MEDIAN in prompt for prompt in server.prompts[:2]] == [True, True]


def test_a_server_reads_and_writes_at_once_where_the_view_cannot_change(server):
    server.script(MEDIAN_BODY, conditions="- xs must have at least 3 items")
    respond, both_asked = server.respond, threading.Barrier(2, timeout=30)
    server.respond = lambda request: (
        len(server.requests) <= 2 and both_asked.wait(),
        respond(request),
    )[1]
    [report] = generate(MEDIAN_STUB, generate_seconds=0.1, **server.options).reports
    assert (report.status, len(report.guards), both_asked.broken) == ("verified", 1, False)


@pytest.mark.parametrize(
    ("opening", "rest"),
    [
        ("# Bad input.\n    if not isinstance(n, int) or n <= 0:\n        return False", ""),
        ("if n < 1: return None", ""),
        ("if n == 1:\n        return 2\n    if n < 0:\n        return -1", "if n == 1: return 2"),
        ("if n < 0:\n        return 0\n    elif n == 1:\n        return 2", "if n == 1: return 2"),
        ("if n <= 0:\n        return 0\n    else:\n        n += 0", "n += 0"),
        ("if n <= 1:\n        return 2", "if n <= 1: return 2"),
    ],
)
def test_a_body_gives_no_value_of_its_own_for_forbidden_input(server, opening, rest):
    server.script(fenced(f"def f(n):\n    {opening}\n    return n * 2"))
    stub = function_with("Double n. n must be a positive integer.\n\nf(2) = 4", body="...")
    after_guards = generate(stub, **server.options).source.rpartition('got {n}"\n')[2]
    assert after_guards.split() == f"{rest} return n * 2".split()


def test_an_answer_for_forbidden_input_stays_for_a_caller_that_passes_it(server):
    server.script(fenced("def f(n):\n    if n <= 0:\n        return 0\n    return 8 // n"))
    source = DOUBLE.replace("...", "return n + n") + "\n\ndef zero():\n    return f(0)\n"
    assert load(generate(source, "f", **server.options).source)["zero"]() == 0


@pytest.mark.parametrize("unusable", ["I cannot help.", completion(RIGHT, "length")])
def test_replies_without_a_body_are_asked_for_again(server, unusable):
    server.script(*[unusable] * 5, RIGHT)
    assert generate(DOUBLE, **server.options).reports[0].status == "verified"


@pytest.mark.parametrize("reader", ["rules", "both"])
def test_a_demand_that_nobody_read_is_reported(server, reader):
    server.script(MEDIAN_BODY, conditions="NONE")
    [report] = generate(MEDIAN_STUB, reader=reader, **server.options).reports
    assert (report.guards, report.unread) == ((), (MEDIAN,))


def test_given_bodies_load_no_model_and_report_what_one_would_have_read(tmp_path):
    (tmp_path / "a.py").write_text(MEDIAN_STUB)
    offline = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)}
    flags = "--bodies", "-"
    bodies = json.dumps([MEDIAN_BODY])
    result = run_slice("generate", "a.py::f", *flags, cwd=tmp_path, input=bodies, env=offline)
    assert (result.returncode, MEDIAN in result.stderr) == (0, True)


def test_a_failure_to_write_an_assertion_keeps_the_body_and_names_the_condition(server):
    server.script(RIGHT, conditions="- n must be lucky", assertions=failure(400, "no more"))
    stub = function_with("Double n, which has got to be lucky.", body="...")
    outcome = generate(stub, **server.options)
    assert load(outcome.source)["f"](2) == 4
    assert re.match("n must be lucky: .*no more", *outcome.reports[0].dropped)


def test_a_model_read_condition_raises_the_documented_exception(server):
    server.script(RIGHT, conditions="- n must be at least 2")
    stub = function_with("Double n, refusing with a ValueError anything below 2.", body="...")
    with pytest.raises(ValueError, match="at least 2"):
        load(generate(stub, **server.options).source)["f"](1)


def test_a_model_written_guard_is_tidy_and_repeats_no_other(server):
    server.script(
        "```python\ndef f(xs):\n    return len(xs)\n```",
        conditions="- xs must hold wordy things\n- xs must hold terse things",
        assertions="assert all(isinstance(x, str) for x in xs)\nassert all(len(x) < 9 for x in xs)",
    )
    docstring = "Count xs. xs must be a list of strings. xs must hold wordy, terse things."
    [report] = generate(function_with(docstring, "xs", "..."), **server.options).reports
    assert report.dropped == (
        "xs must hold wordy things: the model's assertion repeats another guard",
    )
    assert report.guards[1:] == (
        "all(isinstance(item, str) for item in xs)",
        "not all(isinstance(x, Collection) for x in xs) or all(len(x) < 9 for x in xs)",
    )


def test_each_model_written_guard_is_screened_by_itself(server):
    conditions = ["n must be positive", "n must be small", "n must be short", "n must be clean"]
    assertions = "assert n > 0\nassert n < 2\nassert len(n) < 9\nassert __import__('os').nice(n)"
    server.script(RIGHT, conditions="\n".join(conditions), assertions=assertions)
    docstring = f"Return twice n. {'. '.join(conditions)}.\n\nf(2) = 4"
    [report] = generate(
        function_with(docstring, body="..."), reader="model", **server.options
    ).reports
    assert report.guards == ("n > 0",)
    assert [reason.split(": ")[1] for reason in report.dropped] == [
        "the model's assertion is not a pure test",
        "it refuses the example f(2)",
        "it crashes with TypeError on the example f(2)",
    ]
    assert "return n * 2" in server.prompts[-1]
    assert not any("positive" in prompt for prompt in server.prompts[1:-1])


def test_a_rewrite_does_not_stop_a_call_that_worked(server):
    server.script(RIGHT)
    source = DOUBLE.replace("...", "return n + n") + "f(0)\n"
    assert generate(source, "f", **server.options).source == source.replace("n + n", "n * 2")


@pytest.mark.parametrize(
    "statement", ["from math import pow", "from not_installed import power as pow"]
)
def test_an_import_that_could_harm_other_functions_stays_inside(server, statement):
    server.script(fenced(f"{statement}\n\ndef f(n):\n    return pow(n, 2)"))
    source = generate(function_with("Square n.", body="..."), **server.options).source
    assert source.startswith("def f")
    assert f"    {statement}\n" in source
