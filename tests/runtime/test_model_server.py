"""The OpenAI-compatible client, against the quirks and faults of real servers."""

import re
import socket
import ssl
import subprocess
import sys
import threading
from dataclasses import replace

import pytest
import trustme

from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.progress import silent
from slice_engine.runtime.models.endpoint import Endpoint
from slice_engine.runtime.models.protocol import Message, ReplyToken, Request
from slice_engine.runtime.models.server import ServerModel
from tests.scripted_server import ScriptedServer, completion, failure
from tests.support import ADD_STUB, run_slice

REQUEST = Request((Message("user", "hi"),), 10, "Asking")


def ask(server, model="scripted", key=None, budget=120, query="", request=REQUEST):
    client = ServerModel(server.url + query, model, key, silent)
    client.start_budget(budget)
    [reply] = client.complete(request)
    return reply


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The waits between tries, which are noted and not taken."""
    noted = []
    monkeypatch.setattr("time.sleep", noted.append)
    return noted


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (
            failure(401, "bad key sk-secret"),
            r"refused the key \(HTTP 401: bad key \*\*\*\).*SLICE_API_KEY",
        ),
        (failure(404, "model 'scripted' not found"), "does not know the model scripted.*--model"),
        (failure(404, "No endpoints found for a/b."), "know the model.*No endpoints found"),
        ((404, {"error": {"code": "DeploymentNotFound", "message": "Wait."}}), "know the model"),
        (failure(400, "this model takes no images"), "HTTP 400: this model takes no"),
        (failure(402, "add credits"), "out of quota.*add credits"),
        (failure(413, "Request too large"), "too long.*Request too large"),
        (failure(403, "not in your region"), "not in your region"),
        (failure(404, "nothing here"), "nothing here.*/v1"),
        (failure(429, "slow down"), "busy or out of quota.*slow down"),
        ((500, [{"error": {"message": "oops\nsk-secret"}}]), r"HTTP 500: oops \*\*\*"),
        (failure(400, "max_tokens exceeds the context length"), "prompt is too long"),
        ((200, b"<p>Sign in"), "no chat completion.*Sign in"),
        ((200, {"choices": []}), "no chat completion"),
        (completion("", "error"), "failure within its reply"),
        (failure(200, "upstream sk-secret is down"), "within its reply.*upstream .* is down"),
        ((200, {"choices": [{"finish_reason": "error", "error": "overloaded"}]}), "overloaded"),
        (None, "cannot reach"),
    ],
)
def test_a_fault_is_one_line_with_its_cause_and_without_the_key(server, response, message):
    server.script(response)
    with pytest.raises(SliceError, match=message) as caught:
        ask(server, key="sk-secret")
    assert "\n" not in str(caught.value)
    assert "sk-secret" not in str(caught.value)


@pytest.mark.parametrize(
    "echo", ["sk-proj-AbCd/EfGh1234", "sk-proj-*******1234", "sk-proj-AbCd%2FEfGh", "sk-...1234"]
)
def test_a_key_is_hidden_however_the_server_quotes_it(server, echo):
    server.script(failure(401, f"Incorrect key: {echo} (see your account)"))
    with pytest.raises(SliceError, match=r"Incorrect key: \*\*\* \(see your account\)"):
        ask(server, key="sk-proj-AbCd/EfGh1234")


def test_the_secrets_of_an_address_are_in_no_error_and_no_log(server, tmp_path, monkeypatch):
    (tmp_path / "a.py").write_text(ADD_STUB)
    monkeypatch.setenv("OPENAI_LOG", "debug")
    monkeypatch.setenv("SLICE_API_KEY", "sk-barley")
    server.script(failure(400, "I got sk-barley, hunter2 and sesame"))
    address = server.url.replace("//", "//me:hunter2@") + "?key=sesame"
    result = run_slice("generate", tmp_path / "a.py", "--base-url", address)
    assert "I got ***, *** and ***" in result.stderr
    assert not re.search("barley|hunter2|sesame", result.stdout + result.stderr)


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (completion("def f", "content_filter"), "content_filter"),
        ((200, {"choices": [{"message": {"content": None, "refusal": "I cannot."}}]}), "I cannot"),
        ((400, {"error": {"code": "content_filter", "message": "Filtered."}}), "Filtered"),
    ],
)
def test_a_refusal_is_not_asked_again_and_costs_only_its_function(server, response, words):
    server.script(response)
    with pytest.raises(SliceError, match=f"declined.*{words}") as caught:
        ask(server)
    assert (isinstance(caught.value, SetupError), len(server.requests)) == (False, 1)


def test_a_stall_ends_with_its_cause(server, monkeypatch):
    monkeypatch.setattr("slice_engine.runtime.models.endpoint.TIMEOUT_SECONDS", 0.1)
    server.may_answer.clear()
    with pytest.raises(SliceError, match="did not answer in time"):
        ask(server, budget=0.1)


def test_some_failed_requests_leave_the_other_replies(server):
    server.script("first", failure(500, "oops"), completion("cut", "length"), completion(None))
    updates = []
    model = ServerModel(server.url, "scripted", None, updates.append)
    replies = model.complete(replace(REQUEST, temperatures=(0, 0.7, 0.7, 0.7)))
    assert [reply.text for reply in replies] == ["first", "", "cut", ""]
    assert [reply.is_truncated for reply in replies] == [False, False, True, False]
    [notice] = [update.stage for update in updates if update.is_notice]
    assert notice.startswith("1 of 4 requests failed")


def test_an_unreachable_server_names_the_flag():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        model = ServerModel(f"http://127.0.0.1:{unused.getsockname()[1]}/v1", "m", None, silent)
        with pytest.raises(SliceError, match=r"cannot reach.*--base-url"):
            model.complete(REQUEST)


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(
    ("wanted", "budget", "taken"),
    [("7", 120, [7, 7]), ("7", 5, []), ("Fri, 01 Jan 2100 00:00:00 GMT", 120, [])],
)
def test_the_wait_is_the_one_that_the_server_asks_for_if_the_budget_allows(
    server, pauses, status, wanted, budget, taken
):
    server.script(failure(status, "slow down"))
    server.reply_headers = {"Retry-After": wanted}
    with pytest.raises(SliceError, match=f"{status}: slow down"):
        ask(server, budget=budget)
    assert (pauses, len(server.requests)) == (taken, len(taken) + 1)


def test_a_server_that_is_loading_its_model_is_waited_for_within_the_budget(server):
    loading = failure(503, "Loading model")
    server.respond = lambda request: loading if len(server.requests) < 10 else "done"
    with pytest.raises(SliceError, match=r"still loading its model.*Loading model"):
        ask(server, budget=0.4)
    assert ask(server).text == "done"


def test_a_wait_says_why_and_can_be_cancelled(server, monkeypatch):
    def cancel(update):
        if update.detail == "the server is busy":
            raise KeyboardInterrupt

    is_over = threading.Event()
    monkeypatch.setattr("time.sleep", is_over.wait)
    server.script(failure(429, "slow down"))
    server.reply_headers = {"Retry-After": "9"}
    with pytest.raises(KeyboardInterrupt):
        ServerModel(server.url, "scripted", None, cancel).complete(REQUEST)
    assert len(server.requests) == 1
    is_over.set()


@pytest.mark.parametrize("status", [402, 413])
def test_a_limit_that_is_refused_is_lowered_and_remembered(server, status):
    def respond(request):
        if request["max_tokens"] > 5000:
            return failure(status, "You can only afford 5000 tokens")
        return "ok" if request["max_tokens"] > 4000 else completion(None, "length")

    server.respond = respond
    model = ServerModel(server.url, "scripted", None, silent)
    assert model.complete(REQUEST)[0].text == "ok"
    server.requests.clear()
    assert (model.complete(REQUEST)[0].text, len(server.requests)) == ("ok", 1)


@pytest.mark.parametrize(
    "refusal",
    [
        failure(400, "System role not supported"),
        failure(500, "Jinja Exception: Conversation roles must alternate user/assistant"),
        failure(400, "Unsupported value: 'messages[0].role' does not support 'system'"),
    ],
)
def test_a_system_message_that_is_refused_is_folded_into_the_users(server, refusal):
    server.respond = lambda request: refusal if len(request["messages"]) > 1 else "ok"
    request = replace(REQUEST, messages=(Message("system", "Be brief."), *REQUEST.messages))
    assert ask(server, request=request).text == "ok"
    assert server.requests[-1]["messages"] == [{"role": "user", "content": "Be brief.\n\nhi"}]
    server.script(refusal)
    with pytest.raises(SliceError, match=f"HTTP {refusal[0]}"):
        ask(server, request=request)


def test_a_refused_field_is_dropped_or_renamed_and_remembered(server):
    def respond(request):
        refused = [name for name in ("max_tokens", "logprobs", "temperature") if name in request]
        return failure(400, f"Unsupported parameter: '{refused[0]}'") if refused else "ok"

    server.respond = respond
    model = ServerModel(server.url, "scripted", None, silent)
    model.complete(REQUEST)
    server.requests.clear()
    assert model.complete(REQUEST)[0].text == "ok"
    assert [set(request) for request in server.requests] == [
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


def test_a_server_on_loopback_is_trusted_by_ssl_cert_file(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    server = ScriptedServer()
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.url = server.url.replace("http", "https")
    server.script("ok")
    with server:
        with pytest.raises(SliceError, match="CERTIFICATE_VERIFY_FAILED"):
            ask(server)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert ask(server).text == "ok"


@pytest.fixture
def openai_variables(monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET"):
        monkeypatch.setenv(f"OPENAI_{name}", f"private-{name}")
    custom = "X-Team: private\nAuthorization: Bearer private\nuser-agent: private"
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", custom)


@pytest.mark.parametrize("key", [None, "ours"])
def test_openais_variables_reach_no_other_server(server, monkeypatch, openai_variables, key):
    with ScriptedServer() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        ask(server, model=None, key=key)
    assert (server.keys, other.requests) == ([f"Bearer {key or 'none'}"], [])
    assert [headers for headers in server.headers if "private" in str(headers)] == []


@pytest.mark.parametrize("base_url", ["", "https://gateway.example/v1"])
def test_openais_variables_reach_openai_unless_they_are_for_another_server(
    server, monkeypatch, openai_variables, base_url
):
    monkeypatch.setattr("slice_engine.runtime.models.endpoint._OPENAI", server.url[: -len("/v1")])
    monkeypatch.setenv("OPENAI_BASE_URL", base_url)
    ask(server)
    sent = re.findall(r"private-(\w+)", str(server.headers[0]))
    assert sorted(sent) == ([] if base_url else ["API_KEY", "ORG_ID", "PROJECT_ID"])


@pytest.mark.parametrize(
    ("address", "has_key"),
    [
        ("https://api.openai.com/v1", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example/v1", False),
        ("https://api.openai.com@host.example/v1", False),
    ],
)
def test_only_openais_own_address_counts_as_openai(openai_variables, address, has_key):
    assert Endpoint(address, None).has_key == has_key  # Nothing is sent.


def test_azure_gets_its_key_header_and_no_key_follows_a_redirect(server):
    with ScriptedServer() as other:
        server.script((307, {}))
        server.reply_headers = {"Location": f"{other.url}/chat/completions"}
        ask(server, key="sk-secret", query="?api-version=2024-10-21")
    assert server.headers[0]["api-key"] == "sk-secret"
    assert "sk-secret" not in str(other.headers[0])


@pytest.mark.parametrize(
    "start",
    [
        "from slice_engine.cli.main import main; sys.argv[1:] = ['check', 'a.py']",
        "from slice_lsp.main import main",
    ],
)
def test_check_and_the_language_server_do_not_import_openai(tmp_path, start):
    (tmp_path / "a.py").write_text(ADD_STUB)
    report = "atexit.register(lambda: print('openai:', 'openai' in sys.modules, file=sys.stderr))"
    command = [sys.executable, "-c", f"import atexit, sys; {report}; {start}; main()"]
    result = subprocess.run(command, cwd=tmp_path, input="", capture_output=True, text=True)
    assert result.stderr.endswith("openai: False\n") and "Traceback" not in result.stderr


def test_the_model_may_be_left_out_only_if_the_server_has_one(server):
    server.models = ["text-embedding-small", "scripted"]
    ask(server, model=None)
    assert server.requests[0]["model"] == "scripted"
    server.models = ["a", "b"]
    with pytest.raises(SliceError, match="--model; it has a and b"):
        ask(server, model=None)


@pytest.mark.parametrize(
    ("logprobs", "tokens"),
    [
        (
            [("hm", -1), ("é", -2), ("b", -9999.0), ("<end>", -3)],
            (ReplyToken(1, -2), ReplyToken(2, -30)),
        ),
        ([("é", 0.0), ("b", 0.0)], ()),
        ([("x", -1), ("y", -1)], ()),
    ],
)
def test_log_probabilities_are_aligned_clamped_or_distrusted(server, logprobs, tokens):
    server.script(completion("éb", logprobs=logprobs))
    assert ask(server).tokens == tokens
