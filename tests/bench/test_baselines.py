"""The re-implementations of CodeTree and SpecFix, on exact replies from a scripted server."""

import pytest

from slice_engine.base.settings import Settings
from slice_engine.bench.methods import METHODS
from slice_engine.runtime.models.pool import ModelPool
from slice_engine.syntax.module import Module
from tests.support import fenced, function_with

STUB = function_with("Double n.\n\nf(2) = 4", body="...")


@pytest.fixture
def run(server):
    def write(method, body, prose):
        """Return the expression that won, and how many bodies were asked for."""
        asked = []

        def respond(request):
            question = request["messages"][-1]["content"]
            if "no code" in request["messages"][0]["content"]:
                return prose(question)
            asked.append(question)
            return fenced(f"def f(n):\n    return {body(question, request['seed'])}")

        server.respond, module = respond, Module(STUB)
        change = METHODS[method].write(
            module, module.find("f"), Settings(**server.options), ModelPool()
        )
        return change.after.rpartition("return ")[2].strip(), len(asked)

    return write


def thinker(verdict):
    def prose(question):
        if "strategies" in question:
            return "1. Square it.\n2. Add it to itself.\n3. Shift it."
        return verdict(question) if "Judge" in question else "Use a product."

    return prose


def test_codetree_refines_a_failing_body_after_reflecting(run):
    def body(question, _):
        return "n * 2" if "Use a product." in question else "n"

    assert run("codetree", body, thinker(lambda _: "9 ACCEPT")) == ("n * 2", 2)


def test_codetree_abandons_a_strategy_that_passes_the_examples(run):
    def body(question, _):
        return "n * n" if "Square" in question else "n + n"

    verdict = thinker(lambda question: "2 ABANDON" if "n * n" in question else "9 ACCEPT")
    assert run("codetree", body, verdict) == ("n + n", 2)


def test_codetree_stops_at_nine_bodies_with_the_best_judged(run):
    def body(question, _):
        return "n << 1" if "Shift" in question else "n * n"

    verdict = thinker(lambda question: "8 REFINE" if "<<" in question else "3 REFINE")
    assert run("codetree", body, verdict) == ("n << 1", 9)


def test_specfix_leaves_a_description_on_which_the_bodies_agree(run):
    assert run("specfix", lambda _, seed: "n + n" if seed else "n * 2", None) == ("n * 2", 4)


def test_specfix_rewrites_the_description_to_tell_the_largest_group_apart(run):
    def body(question, seed):
        return "2 * n" if "Twice n." in question else "n + n" if seed else "n * n"

    def prose(question):
        intended, _, other = question.partition("not intended")
        return "Twice n." if "n + n" in intended and "n * n" in other else "?"

    assert run("specfix", body, prose) == ("2 * n", 8)


def test_specfix_repairs_a_body_and_keeps_it_if_the_new_description_is_worse(run):
    def body(question, _):
        return "n * 2" if "examples fail" in question else "n"

    assert run("specfix", body, lambda _: "Give n.") == ("n * 2", 9)
