"""The embedded runtime, on the smallest real model."""

import json
import os
import weakref
from dataclasses import replace

import psutil
import pytest

from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.progress import silent
from slice_engine.base.settings import Settings
from slice_engine.runtime.models import store
from slice_engine.runtime.models.chat import Chat
from slice_engine.runtime.models.pool import ModelPool
from slice_engine.runtime.models.protocol import Message, Request
from tests.lsp_client import editor_session
from tests.support import ADD_STUB, SMALLEST_MODEL, load, run_slice

pytestmark = pytest.mark.usefixtures("converted_models")

MESSAGES = (Message("user", "Count from one to five."),)


def complete(model, request, progress=silent):
    with ModelPool(progress) as pool:
        return pool.model(Settings(model=model and str(model))).complete(request)


def test_the_command_line_generates_through_the_smallest_model(tmp_path):
    file = tmp_path / "a.py"
    file.write_text(ADD_STUB)
    result = run_slice("generate", file, "--model", SMALLEST_MODEL, "--write", "--json")
    assert result.returncode == 0, result.stderr
    assert len(json.loads(result.stdout)["files"][0]["functions"][0]["candidates"]) in (1, 5)
    add = load(file.read_text())["add"]
    assert add(20, 22) == 42
    with pytest.raises(AssertionError):
        add(0, 1)
    offline = {**os.environ, "HF_HUB_OFFLINE": "1"}
    assert (
        run_slice("generate", f"{file}::add", "--model", SMALLEST_MODEL, env=offline).returncode
        == 0
    )


async def test_the_code_action_generates_through_the_smallest_model(monkeypatch):
    monkeypatch.setenv("SLICE_MODEL", SMALLEST_MODEL)
    async with editor_session() as editor:
        editor.open(ADD_STUB)
        await editor.run("Generate guarded implementation", "...")
        assert load(editor.text)["add"](20, 22) == 42
        assert "assert a > 0" in editor.text


def test_a_callback_that_outlives_its_request_does_not_keep_the_generator(monkeypatch):
    """The generator's thread would free it then, wait for itself, and abort the process."""
    import ctranslate2

    from slice_engine.runtime.models.runtime import Runtime

    callbacks, generators = [], weakref.WeakSet()

    class SlowToLetGo(ctranslate2.Generator):
        def generate_batch(self, *prompts, **options):
            callbacks.append(options["callback"])
            generators.add(self)
            return super().generate_batch(*prompts, **options)

    request = Request(MESSAGES, 1, "Asking")
    complete(SMALLEST_MODEL, request)  # This converts it, if no test has yet.
    monkeypatch.setattr(ctranslate2, "Generator", SlowToLetGo)
    Runtime(silent).complete(store.folder_of(SMALLEST_MODEL), request)
    assert callbacks
    assert not generators


def test_a_prompts_beginning_is_read_once_and_the_replies_stay_the_same(monkeypatch):
    import ctranslate2

    from slice_engine.runtime.models.runtime import Runtime

    prefixes = []

    class Watched(ctranslate2.Generator):
        def generate_batch(self, *prompts, **options):
            prefixes.append(options["cache_static_prompt"] and options["static_prompt"])
            return super().generate_batch(*prompts, **options)

    shown = (Message("user", "Name a colour."), Message("assistant", "Blue."))
    first, second = (
        Request((*shown, Message("user", f"The {thing} is called?")), 3, "Asking")
        for thing in ("capital of France", "capital of Italy")
    )
    [expected] = complete(SMALLEST_MODEL, second)
    monkeypatch.setattr(ctranslate2, "Generator", Watched)
    runtime, folder = Runtime(silent), store.folder_of(SMALLEST_MODEL)
    runtime.complete(folder, replace(first, reused_messages=2))
    assert runtime.complete(folder, second)[0].text == expected.text
    assert prefixes[0] == prefixes[1]
    assert "Blue" in prefixes[0]


def test_a_killed_runtime_is_named_and_the_next_request_works(monkeypatch):
    monkeypatch.setenv("SLICE_API_KEY", "hush")
    environments = []

    def kill_once(update):
        if update.stage == "Asking" and not environments:
            [runtime] = [
                child for child in psutil.Process().children() if "Runtime" in child.cmdline()[-1]
            ]
            environments.append(runtime.environ())
            runtime.kill()

    with ModelPool(kill_once) as pool:
        model = pool.model(Settings(model=SMALLEST_MODEL))
        with pytest.raises(SliceError, match=r"the embedded model stopped.*killed"):
            model.complete(Request(MESSAGES, 20, "Asking"))
        assert model.complete(Request(MESSAGES, 2, "Asking"))[0].token_count == 2
    assert "hush" not in environments[0].values()


def test_a_prompt_that_is_too_long_is_refused():
    with pytest.raises(SliceError, match="too long for this model"):
        complete(SMALLEST_MODEL, Request((Message("user", "word " * 9000),), 2, "Asking"))


@pytest.mark.parametrize(
    ("model", "message"),
    [("./no such/model/", "neither a folder nor a hub id"), (".", "no safetensors")],
)
def test_a_wrong_model_is_named(model, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SetupError, match=message):
        complete(model, Request(MESSAGES, 1, "Asking"))


def test_a_reply_is_given_up_when_its_time_is_over():
    [reply] = complete(SMALLEST_MODEL, Request(MESSAGES, 200, "Asking", (0.7,), seconds=0))
    assert (reply.is_truncated, reply.token_count) == (True, 1)


def test_a_template_may_mark_its_replies_for_training(tmp_path):
    ModelPool().model(Settings(model=SMALLEST_MODEL))
    folder = store.folder_of(SMALLEST_MODEL)
    (tmp_path / "tokenizer.json").symlink_to(folder / "tokenizer.json")
    template = "Q {%- generation %}\n{{ messages[0].content }}{% endgeneration -%} !"
    config = json.loads((folder / store.CHAT_FILE).read_bytes()) | {"template": template}
    (tmp_path / store.CHAT_FILE).write_text(json.dumps(config))
    assert Chat(tmp_path).render([Message("user", "why")]) == "Qwhy!"


def test_an_opening_is_extended_to_where_a_token_ends():
    ModelPool().model(Settings(model=SMALLEST_MODEL))
    chat = Chat(store.folder_of(SMALLEST_MODEL))
    begun = chat.prompt(MESSAGES, chat.healed("def f():", "\n    "))
    assert chat.prompt(MESSAGES, "def f():\n    return") == [*begun, "Ġreturn"]
