"""Generation against a real OpenAI-compatible server."""

import json
import os

from slice_engine.base.progress import silent
from slice_engine.runtime.models.protocol import Message, Request
from slice_engine.runtime.models.server import ServerModel
from tests.support import ADD_STUB, load, run_slice


def test_real_log_probabilities_line_up_with_the_reply(llama):
    request = Request((Message("user", "Say hello."),), 20, "Asking")
    [reply] = ServerModel(llama, None, "sesame", silent).complete(request)
    assert reply.tokens[-1].end == len(reply.text)
    assert min(token.log_probability for token in reply.tokens) < 0


def test_generate_writes_a_guarded_function(llama, tmp_path):
    file = tmp_path / "a.py"
    file.write_text(ADD_STUB)
    environment = {**os.environ, "SLICE_API_KEY": "sesame"}
    result = run_slice("generate", file, "--base-url", llama, "--write", "--json", env=environment)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["files"][0]["functions"][0]["guards"][0]["test"] == "a > 0"
    assert load(file.read_text())["add"](20, 22) == 42


def test_a_wrong_key_is_one_line(llama, tmp_path):
    file = tmp_path / "a.py"
    file.write_text(ADD_STUB)
    environment = {**os.environ, "SLICE_API_KEY": "barley"}
    result = run_slice(
        "generate", file, "--base-url", llama, "--model", "m", "--write", env=environment
    )
    assert (result.returncode, file.read_text()) == (2, ADD_STUB)
    [line] = result.stderr.splitlines()
    assert "refused the key (HTTP 401: Invalid API Key)" in line
