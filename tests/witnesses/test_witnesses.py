"""Witnesses, the guards that are tried on them, and conditions that contradict each other."""

import pytest

from slice_engine import check, guard
from slice_engine.actions.guard import pipeline
from slice_engine.base.settings import Settings
from slice_engine.contract.evaluate import holds
from slice_engine.runtime.models.pool import ModelPool
from slice_engine.syntax.module import Module
from slice_engine.witnesses.exploration import valid_inputs
from slice_engine.witnesses.search import EdgeSearch
from tests.readers.test_rules import READINGS
from tests.support import function_with, spec_of


@pytest.mark.parametrize(
    ("docstring", "parameters", "inside", "outside"),
    [
        ("n must be at least 3.", "n: int", {3}, {2}),
        ("n must be less than 10.\n\nf(4) = 1", "n", {9}, {10}),
        ("n must be between 1 and 5.", "n: int", {1, 5}, {0, 6}),
        ("n must be even. n must be at least 5.", "n: int", {6}, {4}),
        ("n must be at most 2 characters long.", "n: str", {"aa"}, {"aaa"}),
    ],
)
def test_witnesses_lie_at_the_edges(docstring, parameters, inside, outside):
    spec = spec_of(docstring, parameters)
    found = EdgeSearch(spec).around(spec.conditions[-1])
    measure = len if "str" in parameters else int
    assert {measure(call["n"]) for call in found.inside} == set(map(measure, inside))
    assert {measure(call["n"]) for call in found.outside} == set(map(measure, outside))


def test_an_outside_witness_keeps_the_other_conditions():
    docstring = "xs must be sorted. xs must have no duplicates. k must be less than len(xs)."
    spec = spec_of(docstring, "xs: list[int], k: int")
    assert len(spec.conditions) == 3
    for condition in spec.conditions:
        outside = EdgeSearch(spec).around(condition).outside
        assert outside
        for call in outside:
            assert [other for other in spec.conditions if not holds(other, call)] == [condition]


def test_for_every_phrase_witnesses_are_on_their_side_and_repeatable():
    both_sides = []
    for parameters, sentence, *_ in READINGS:
        spec = spec_of(sentence, parameters)
        for condition in EdgeSearch(spec).conditions:
            found = EdgeSearch(spec).around(condition)
            assert repr(found) == repr(EdgeSearch(spec).around(condition))
            assert not any(holds(condition, call) for call in found.outside)
            assert all(holds(condition, call) is not False for call in found.inside)
            both_sides.append(bool(found.inside and found.outside))
    assert sum(both_sides) > 0.85 * len(both_sides)


def test_valid_inputs_vary_the_examples_and_are_not_guessed():
    spec = spec_of("Each item of xs must be positive.\n\nf([3, 1, 2]) = 1", "xs")
    inputs = valid_inputs(EdgeSearch(spec))
    assert len(inputs) > 20
    assert all(item > 0 for call in inputs for item in call["xs"])
    assert valid_inputs(EdgeSearch(spec_of("Return it.", "anything"))) == []


@pytest.mark.parametrize("style", ["assert", "raise"])
def test_a_guard_is_tried_without_running_the_body(style):
    docstring = "n must be positive. name must be an existing file."
    module = Module(function_with(docstring, "n: int, name: str", "while True: pass"))
    result = pipeline.guard(module, module.functions[0], Settings(style=style), ModelPool())
    assert [own.is_tried for own in result.guards] == [True, False]
    assert result.guards[0].evidence.startswith("it refuses f(0, ")
    assert result.summary == "2 guards added (1 tried)"


@pytest.mark.parametrize(
    ("assertion", "fault"),
    [
        ("n > 0 or True", "it refused none of"),
        ("n > 1", "it refuses f(1), which keeps the condition"),
        ("n > 0 and 1 / (n - 1) > 0", "it crashes on f(1)"),
    ],
)
def test_a_model_written_guard_that_fails_its_witnesses_is_dropped(server, assertion, fault):
    server.script(conditions="n must be positive", assertions=f"assert {assertion}")
    source = function_with("n must be positive.\n\nf(3) = 3", body="return n")
    outcome = guard(source, reader="model", **server.options)
    assert outcome.source == source
    assert fault in outcome.reports[0].dropped[0]


@pytest.mark.parametrize(
    ("docstring", "is_conflict"),
    [
        ("a must be greater than 5. a must be less than 3.", True),
        ("a must be an integer. a must be greater than 1. a must be less than 2.", True),
        ("a must be less than b. b must be less than a.", True),
        ("a must be even. a must be odd.", True),
        ("a must be a string. a must be an integer.", True),
        ("a must not be empty. a must have at most 0 items.", True),
        ("a must be greater than 1. a must be less than 2.", False),
        ("a must be at least b. b must be at least a.", False),
        ("Each item of a must be positive. Each item of a must be less than 9.", False),
    ],
)
def test_conditions_that_contradict_each_other_are_reported_and_not_guarded(docstring, is_conflict):
    source = function_with(docstring, "a, b")
    assert ("contract-conflict" in {finding.code for finding in check(source)}) == is_conflict
    assert (guard(source).source == source) == is_conflict
