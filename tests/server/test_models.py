"""Which model a generation uses, with which key, and what is asked before a download."""

import asyncio
import json

import pytest

from slice_engine.runtime.models import store
from slice_lsp.state.configuration import Configuration
from tests.lsp_client import editor_session, until
from tests.scripted_server import failure
from tests.support import fenced, function_with

GENERATE = "Generate guarded implementation"
STUB = function_with("Double n.\n\n>>> f(2)\n4", body="...")
RIGHT = fenced("def f(n):\n    return n * 2")
ONE, TWO = "https://one.test/v1", "https://two.test/v1"


def configured(monkeypatch, variables, **settings):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    configuration = Configuration(pytest.fail)
    configuration.update(settings)
    return configuration


@pytest.mark.parametrize(
    ("variables", "address", "key"),
    [
        ({"SLICE_SAVED_KEYS": json.dumps({ONE: "saved"})}, f"{ONE}/", "saved"),
        ({"SLICE_SAVED_KEYS": json.dumps({ONE: "saved"})}, TWO, None),
        ({"SLICE_SAVED_KEYS": json.dumps({ONE: "saved"}), "SLICE_API_KEY": "own"}, ONE, "saved"),
        ({"SLICE_API_KEY": "own"}, ONE, "own"),
        ({"SLICE_API_KEY": "own", "SLICE_BASE_URL": ONE}, None, "own"),
        ({"SLICE_API_KEY": "own", "SLICE_BASE_URL": ONE}, TWO, None),
    ],
)
def test_a_key_belongs_to_one_address(monkeypatch, variables, address, key):
    assert configured(monkeypatch, variables, baseUrl=address).settings_for(None).api_key == key


def test_the_choice_of_the_default_model_wins_over_the_environment(monkeypatch):
    variables = {"SLICE_BASE_URL": ONE, "SLICE_MODEL": "theirs"}
    assert configured(monkeypatch, variables).model_choice == (None, "theirs", ONE)
    assert configured(monkeypatch, variables, useEnvironment=False).model_choice == (None,) * 3


async def test_a_generation_waits_for_the_settings_that_are_on_their_way(
    server, monkeypatch, no_hub
):
    monkeypatch.setenv("SLICE_BASE_URL", server.url)
    async with editor_session(pulls_settings=True) as editor:
        editor.open(STUB)
        task = asyncio.ensure_future(editor.run(GENERATE, "..."))
        await until(lambda: editor.updates)
        editor.settings.put_nowait({"useEnvironment": False})
        await task
        assert editor.questions[0].startswith("Download")
        assert server.requests == []


async def test_a_waiting_generation_takes_the_model_that_was_chosen_meanwhile(server, no_hub):
    server.script(RIGHT)
    server.may_answer.clear()
    async with editor_session(settings={"baseUrl": server.url, "model": "scripted"}) as editor:
        editor.open(STUB + function_with("Keep a secret.", body="pass", name="g"))
        first = asyncio.ensure_future(editor.run(GENERATE, "Double"))
        await until(server.asked.is_set)
        second = asyncio.ensure_future(editor.run(GENERATE, "secret"))
        await until(lambda: "Waiting" in str(editor.updates[-1].value))
        editor.configure()
        await editor.lenses()
        server.may_answer.set()
        assert [reply["applied"] for reply in await asyncio.gather(first, second)] == [True, False]
        assert editor.questions[0].startswith("Download")
        assert not any("def g" in prompt for prompt in server.prompts)


async def test_the_status_keeps_the_last_failure_until_a_success_or_another_choice(server):
    settings = {"baseUrl": server.url, "model": "scripted"}
    async with editor_session(ownInterface=True, settings=settings) as editor:
        server.script(failure(401, "no"))
        editor.open(STUB)
        await editor.run(GENERATE, "...")
        assert "wants a key" in editor.statuses[-1].failure
        assert [
            (failure.remedy, "SLICE_API_KEY" in failure.message) for failure in editor.failures
        ] == [("key", False)]
        for model, has_failed in (("other", False), ("scripted", True)):
            editor.configure(baseUrl=server.url, model=model)
            await until(lambda: editor.statuses[-1].model == model)  # noqa: B023
            assert hasattr(editor.statuses[-1], "failure") == has_failed
        server.script("I would rather not.")
        await editor.run(GENERATE, "...")
        assert editor.failures[-1].message == f"slice: {editor.statuses[-1].failure}"
        server.script(RIGHT)
        editor.protocol.notify("slice/keys", {"keys": json.dumps({server.url: "new"})})
        await editor.run(GENERATE, "...")
        assert not hasattr(editor.statuses[-1], "failure")
        assert server.keys[-1] == "Bearer new"


async def test_the_editors_model_writes_the_body_or_says_why_not():
    async with editor_session(ownInterface=True, settings={"editorModel": "acme/coder"}) as editor:
        editor.open(STUB)
        await editor.run(GENERATE, "...")
        assert "this editor has no models" in editor.failures[-1].message

        prompts = []
        editor.feature("slice/complete")(lambda prompt: prompts.append(prompt) or answer)
        for cause, words in {
            "NoPermissions": "may not use acme/coder (says {it})",
            "NotFound": "has no model acme/coder",
            "Blocked": "blocked the request (says {it})",
            "Unknown": "acme/coder failed (says {it})",
        }.items():
            answer = {"code": cause, "message": "says {it}."}
            await editor.run(GENERATE, "...")
            assert words in editor.failures[-1].message
            assert editor.failures[-1].remedy == "model"

        answer = {"text": f"<think>{fenced('def f(n): return 0')}</think>{RIGHT}"}
        await editor.run(GENERATE, "...")
        assert editor.text == STUB.replace("...", "return n * 2")
        assert prompts[-1].model == "acme/coder"
        assert "Double n." in prompts[-1].messages[-1].content


async def test_cancelling_reaches_the_editors_model():
    settings = {"editorModel": "acme/slow"}
    async with editor_session(ownInterface=True, settings=settings) as editor:
        asked, stopped = asyncio.Event(), asyncio.Event()

        @editor.feature("slice/complete")
        async def never(prompt):
            asked.set()
            try:
                await asyncio.Event().wait()
            finally:
                stopped.set()

        editor.open(STUB)
        task = asyncio.ensure_future(editor.run(GENERATE, "..."))
        await until(asked.is_set)
        editor.protocol.notify("slice/cancel", {})
        assert (await task)["message"] == "cancelled"
        await until(stopped.is_set)


@pytest.fixture
def no_hub(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


async def test_a_model_is_fetched_only_after_a_yes(no_hub):
    async with editor_session() as editor:
        editor.open(STUB)
        assert (await editor.run(GENERATE, "..."))["message"] == "cancelled"
        assert editor.questions[0].startswith(f"Download {store.PREFERRED_MODEL}? It is about ")
        assert not any("Downloading" in str(update.value) for update in editor.updates)


async def test_the_embedder_is_asked_for_once_and_done_without(no_hub, server):
    server.script(RIGHT, conditions="- n must be a lucky number")
    settings = {"baseUrl": server.url, "model": "scripted", "reader": "model", "idleMinutes": 0}
    async with editor_session(settings=settings) as editor:
        for _ in range(2):
            editor.open(STUB.replace("Double n.", "Double n. n must be a lucky number."))
            assert (await editor.run(GENERATE, "..."))["applied"]
        [question] = editor.questions
        assert question.startswith(f"Download {store.EMBEDDER}?")
