"""The OpenAI-compatible client, against the quirks and faults of real servers."""

import socket
from dataclasses import replace

import pytest

from slice_engine.base.errors import SliceError
from slice_engine.base.progress import silent
from slice_engine.runtime.models.protocol import Message, Request, Token
from slice_engine.runtime.models.server import ServerModel
from tests.scripted_server import completion, failure

REQUEST = Request((Message("user", "hi"),), 10, "Asking")


def ask(server, model="scripted", key=None):
    [reply] = ServerModel(server.url, model, key, silent).complete(REQUEST)
    return reply


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (failure(401, "bad key sk-secret"), "refused the key.*SLICE_API_KEY"),
        (failure(404, "model 'scripted' not found"), "does not know the model scripted.*--model"),
        (failure(400, "this model takes no system role"), "HTTP 400: this model takes no"),
        (failure(403, "not in your region"), "not in your region"),
        (failure(404, "nothing here"), "/v1"),
        (failure(429, "slow down"), "busy or out of quota"),
        ((500, [{"error": {"message": "oops\nsk-secret"}}]), r"HTTP 500: oops \*\*\*"),
        (failure(400, "max_tokens exceeds the context length"), "prompt is too long"),
        ((200, b"<html>"), "no chat completion"),
        ((200, {"choices": []}), "no chat completion"),
        (completion("", "error"), "failure within its reply"),
        (None, "cannot reach"),
    ],
)
def test_a_fault_is_one_line_with_its_cause_and_without_the_key(server, response, message):
    server.script(response)
    with pytest.raises(SliceError, match=message) as caught:
        ask(server, key="sk-secret")
    assert "\n" not in str(caught.value)
    assert "sk-secret" not in str(caught.value)


def test_a_stall_ends_with_its_cause(server, monkeypatch):
    monkeypatch.setattr("slice_engine.runtime.models.endpoint.TIMEOUT_SECONDS", 0.1)
    server.may_answer.clear()
    with pytest.raises(SliceError, match="did not answer in time"):
        ask(server)


def test_some_failed_requests_leave_the_other_replies(server):
    server.script("first", failure(500, "oops"), completion("cut", "length"), completion(None))
    updates = []
    model = ServerModel(server.url, "scripted", None, updates.append)
    replies = model.complete(replace(REQUEST, temperatures=(0, 0.7, 0.7, 0.7)))
    assert [it.text for it in replies] == ["first", "", "cut", ""]
    assert [it.is_truncated for it in replies] == [False, False, True, False]
    [notice] = [update.stage for update in updates if update.is_notice]
    assert notice.startswith("1 of 4 requests failed")


def test_an_unreachable_server_names_the_flag():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        model = ServerModel(f"http://127.0.0.1:{unused.getsockname()[1]}/v1", "m", None, silent)
        with pytest.raises(SliceError, match=r"cannot reach.*--base-url"):
            model.complete(REQUEST)


def test_a_busy_server_is_tried_again(server):
    answers = iter([failure(503, "loading"), "done"])
    server.respond = lambda request: next(answers)
    assert ask(server).text == "done"


@pytest.mark.parametrize(
    ("headers", "pauses"),
    [
        ({}, [0.5, 1.0]),
        ({"Retry-After": "7"}, [7, 7]),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, [0.5, 1.0]),
        ({"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}, []),
    ],
)
def test_the_wait_is_the_one_that_the_server_asks_for_if_that_is_short(
    server, monkeypatch, headers, pauses
):
    slept = []
    monkeypatch.setattr("slice_engine.runtime.models.endpoint.time.sleep", slept.append)
    server.script(failure(429, "slow down"))
    server.reply_headers = headers
    with pytest.raises(SliceError, match="429"):
        ask(server)
    assert ([it for it in slept if it], len(server.requests)) == (pauses, len(pauses) + 1)


def test_a_refused_field_is_dropped_or_renamed_and_remembered(server):
    def respond(request):
        refused = [name for name in ("max_tokens", "logprobs", "temperature") if name in request]
        return failure(400, f"Unsupported parameter: '{refused[0]}'") if refused else "ok"

    server.respond = respond
    model = ServerModel(server.url, "scripted", None, silent)
    model.complete(REQUEST)
    server.requests.clear()
    assert model.complete(REQUEST)[0].text == "ok"
    assert [set(it) for it in server.requests] == [
        {"model", "messages", "seed", "max_completion_tokens"}
    ]


@pytest.mark.parametrize(
    "refusal",
    [
        (400, [{"error": {"message": "Bad request", "details": [{"field": "Logprobs"}]}}]),
        (422, {"detail": [{"loc": ["body", "logprobs"], "msg": "Extra inputs"}]}),
        failure(403, "You are not allowed to request logprobs from this model"),
    ],
)
def test_a_refused_field_is_found_wherever_the_error_names_it(server, refusal):
    server.respond = lambda request: refusal if "logprobs" in request else "ok"
    assert ask(server).text == "ok"


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ([{"type": "thinking", "thinking": []}, {"type": "text", "text": "ok"}], "ok"),
        ("```\nfirst\n```\nNo.\n</think>ok", "ok"),
        ("```\nfirst\n```\nNo.</think>\nok", "\nok"),
        ("def f(x): return x.split('</think>')", "def f(x): return x.split('</think>')"),
    ],
)
def test_only_the_answer_is_taken_from_the_content(server, content, text):
    server.script(completion(content))
    assert ask(server).text == text


@pytest.mark.parametrize("context", [4096, 10**6])
def test_a_reasoning_model_gets_room_once_it_is_seen_to_need_it(server, context):
    def respond(request):
        if (limit := request.get("max_tokens", context)) > context:
            return failure(400, "max_tokens is over the maximum context length")
        return "ok" if limit > 4000 else completion(None, "length")

    server.respond = respond
    model = ServerModel(server.url, "scripted", None, silent)
    assert model.complete(REQUEST)[0].text == "ok"
    server.requests.clear()
    assert (model.complete(REQUEST)[0].text, len(server.requests)) == ("ok", 1)


@pytest.mark.parametrize("loop", ["x += 1\n" * 20, "[1, " * 100])
def test_a_reply_that_loops_gets_no_more_room(server, loop):
    server.script(completion(loop, "length"))
    assert (ask(server).is_truncated, len(server.requests)) == (True, 1)


def test_a_request_is_given_up_after_its_time(server):
    server.may_answer.clear()
    model = ServerModel(server.url, "scripted", None, silent)
    assert model.complete(replace(REQUEST, seconds=0.01))[0].text == ""


def test_the_query_of_the_address_reaches_the_server_and_no_proxy_does(server, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1"))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    ServerModel(f"{server.url}?api-version=1", "scripted", None, silent).complete(REQUEST)
    assert server.paths == ["/v1/chat/completions?api-version=1"]  # A proxy is sent the host too.


def test_openais_key_goes_to_no_other_address(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-openai")
    ask(server)
    assert server.keys == ["Bearer none"]


def test_the_model_may_be_left_out_only_if_the_server_has_one(server):
    ask(server, model=None)
    assert server.requests[0]["model"] == "scripted"
    server.models = ["a", "b"]
    with pytest.raises(SliceError, match="--model; it has a and b"):
        ask(server, model=None)


@pytest.mark.parametrize(
    ("logprobs", "tokens"),
    [
        ([("hm", -1), ("é", -2), ("b", -9999.0), ("<end>", -3)], (Token(1, -2), Token(2, -30))),
        ([("é", 0.0), ("b", 0.0)], ()),
        ([("x", -1), ("y", -1)], ()),
    ],
)
def test_log_probabilities_are_aligned_clamped_or_distrusted(server, logprobs, tokens):
    server.script(completion("éb", logprobs=logprobs))
    assert ask(server).tokens == tokens
