"""The questions between a generation and its edit, and documenting the checks."""

import asyncio

import pytest
from lsprotocol import types

from tests.lsp_client import editor_session, until
from tests.support import code, fenced, function_with

GENERATE = "Generate guarded implementation"
DOUBLE = "Double n.\n\n>>> f(2)\n4"
MIDDLE = function_with("Return half of n.", "n: int", "...")
DOWN, UP = (fenced(f"def f(n: int):\n    return {it}") for it in ("n // 2", "-(-n // 2)"))


@pytest.fixture
async def editor(server):
    server.script(fenced("def f(n):\n    return n * 2"))
    async with editor_session(settings={"baseUrl": server.url, "model": "scripted"}) as session:
        yield session


async def test_a_body_is_replaced_only_after_a_yes_to_its_diff(editor):
    mine = function_with(DOUBLE, body="return n + n")
    editor.open(mine)
    for editor.answer in ("Keep mine", None, "Replace"):
        assert editor.text == mine
        await editor.run(GENERATE, "Double")
    assert editor.text == mine.replace("n + n", "n * 2")
    assert "-    return n + n\n+    return n * 2\n" in editor.questions[-1]


async def test_an_editor_that_cannot_ask_gets_what_it_asked_for_but_no_failing_body(editor, server):
    editor.choose = lambda _: 1 / 0
    editor.open(function_with(DOUBLE, body="return n + n"))
    assert (await editor.run(GENERATE, "Double"))["applied"]
    server.script(fenced("def f(n):\n    return 5"))
    assert not (await editor.run(GENERATE, "Double"))["applied"]


async def test_the_body_for_a_closed_document_is_offered_again(editor, server):
    server.may_answer.clear()
    editor.open(function_with(DOUBLE, body="..."))
    task = asyncio.ensure_future(editor.run(GENERATE, "..."))
    await until(server.asked.is_set)
    editor.text_document_did_close(types.DidCloseTextDocumentParams(editor.document))
    editor.answer = "Open and apply"
    server.may_answer.set()
    await task
    assert editor.text == function_with(DOUBLE, body="return n * 2")


async def test_the_answer_to_a_disagreement_picks_the_body(editor, server):
    server.script(DOWN, DOWN, DOWN, UP)
    editor.open(MIDDLE)
    editor.answer = "None of these"
    await editor.run(GENERATE, "...")
    assert editor.questions == ["f: the best candidates disagree on f(1). Which result is right?"]
    assert editor.text == MIDDLE

    editor.answer = "Not sure"
    await editor.run(GENERATE, "...")
    assert editor.text == MIDDLE.replace("...", "return n // 2")

    editor.open(MIDDLE)
    editor.answer = "1"
    assert (await editor.run(GENERATE, "..."))["status"] == "verified"
    assert editor.text == function_with(
        "Return half of n.\n\n>>> f(1)\n1", "n: int", "return -(-n // 2)"
    )


async def test_of_two_generations_only_the_cancelled_one_ends(editor, server):
    server.may_answer.clear()
    stub = function_with(DOUBLE, body="...")
    other = function_with("Triple n.", body="...", name="g")
    editor.open(other + stub)
    first = asyncio.ensure_future(editor.run(GENERATE, "Triple"))
    await until(server.asked.is_set)
    second = asyncio.ensure_future(editor.run(GENERATE, "Double"))
    await until(lambda: "Waiting" in str(editor.updates[-1].value))
    editor.window_work_done_progress_cancel(
        types.WorkDoneProgressCancelParams(editor.updates[0].token)
    )
    assert (await first)["message"] == "cancelled"
    server.may_answer.set()
    await second
    assert editor.text == other + stub.replace("...", "return n * 2")


async def test_the_checks_are_documented_without_running_anything():
    async with editor_session(trusted=False) as editor:
        editor.open(
            code('''
            def share(total, people):
                """Split 😀 a bill."""
                if people < 1:
                    raise ValueError(people)
                return total / people
            ''')
        )
        assert (await editor.run("Document the checks", "Split"))["applied"]
        assert "Split 😀 a bill.\n\n    Raises ValueError if people is " in editor.text
        assert "Document the checks" not in await editor.actions("Split")
