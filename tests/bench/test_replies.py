"""Which of a benchmark's replies are found again, and by whom."""

import json
from dataclasses import replace

import pytest

from slice_engine.bench.replies import ReplyCache
from slice_engine.runtime.models.protocol import Message, Reply, Request

GREEDY = Request((Message("user", "Write it."),), 64, "Writing")
THREE = replace(GREEDY, temperatures=(0.0, 0.8, 0.8))
SAMPLES = replace(GREEDY, temperatures=(0.8, 0.8), first=1)


@pytest.fixture
def cache(tmp_path):
    return ReplyCache(tmp_path, budget=120)


def put(cache, request, texts, seconds):
    cache.put("model", request, [Reply(text) for text in texts], seconds)


def found(cache, request):
    return [(timed.reply.text, timed.seconds) for timed in cache.get("model", request) or []]


def test_a_part_of_an_earlier_request_is_shared(cache):
    put(cache, THREE, "abc", 30)
    assert found(cache, GREEDY) == [("a", 10)]
    assert found(cache, SAMPLES) == [("b", 10), ("c", 10)]


def test_a_resumed_run_gets_the_replies_and_times_that_each_method_got(cache):
    put(cache, GREEDY, "a", 25)
    put(cache, THREE, "xyz", 30)
    assert found(cache, GREEDY) == [("a", 25)]
    assert found(cache, THREE) == [("x", 10), ("y", 10), ("z", 10)]


def test_replies_that_a_budget_cut_short_serve_only_that_budget(cache, tmp_path):
    put(cache, GREEDY, "a", 25)
    put(cache, replace(SAMPLES, seconds=39), "bc", 40)
    assert found(cache, replace(SAMPLES, seconds=38)) == [("b", 20), ("c", 20)]
    assert found(cache, THREE) == []
    assert found(ReplyCache(tmp_path, budget=600), replace(SAMPLES, seconds=500)) == []


def test_another_methods_replies_do_not_stretch_a_budget(cache):
    put(cache, THREE, "abc", 30)
    assert found(cache, replace(SAMPLES, seconds=21)) == [("b", 10), ("c", 10)]
    assert found(cache, replace(SAMPLES, seconds=19)) == []


def test_a_reply_that_the_first_release_kept_is_found(cache, tmp_path):
    reply = {"text": "a", "tokens": [[1, -0.5]], "is_truncated": False, "token_count": 1}
    file = tmp_path / "f7fef816cc9149bcde834e4f71dcd96c.json"
    file.write_text(json.dumps({"reply": reply, "seconds": 25}))
    assert found(cache, GREEDY) == [("a", 25)]
