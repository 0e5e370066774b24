"""The questions between a generation and its edit, and documenting the checks."""

import asyncio

import pytest
from lsprotocol import types

from tests.lsp_client import editor_session, until
from tests.project import write
from tests.support import code, fenced, function_with

GENERATE = "Generate guarded implementation"
DOUBLE = "Double n.\n\n>>> f(2)\n4"
STUB, WRITTEN = (function_with(DOUBLE, body=body) for body in ("...", "return n * 2"))
MIDDLE = function_with("Return half of n.", "n: int", "...")
DOWN, UP = (fenced(f"def f(n: int):\n    return {result}") for result in ("n // 2", "-(-n // 2)"))


@pytest.fixture
async def editor(server):
    server.script(fenced("def f(n):\n    return n * 2"))
    async with editor_session(settings={"baseUrl": server.url, "model": "scripted"}) as session:
        yield session


async def held_generation(editor, server, words="..."):
    server.asked.clear()
    server.may_answer.clear()
    task = asyncio.ensure_future(editor.run(GENERATE, words))
    await until(server.asked.is_set)
    return task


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
    editor.open(STUB)
    task = await held_generation(editor, server)
    editor.close()
    editor.answer = "Open and apply"
    server.may_answer.set()
    await task
    assert editor.text == WRITTEN


@pytest.mark.parametrize(
    ("old", "new", "is_announced", "is_reopened"),
    [
        ("a/m.py", "a/n.py", True, True),
        ("a/m.py", "a/n.py", True, False),
        ("a/m.py", "a/n.py", False, True),
        ("a", "b", True, False),
    ],
)
async def test_the_body_follows_a_renamed_file(
    editor, server, tmp_path, old, new, is_announced, is_reopened
):
    write(tmp_path, {"a/m.py": STUB})
    editor.open(STUB, (tmp_path / "a/m.py").as_uri())
    task = await held_generation(editor, server)
    editor.close()
    (tmp_path / old).rename(tmp_path / new)
    editor.uri = (tmp_path / "a/m.py".replace(old, new)).as_uri()
    if is_reopened:
        editor.open(STUB, editor.uri)
    if is_announced:
        rename = types.FileRename((tmp_path / old).as_uri(), (tmp_path / new).as_uri())
        editor.workspace_did_rename_files(types.RenameFilesParams([rename]))
    await editor.lenses()
    server.may_answer.set()
    await task
    assert (editor.text, editor.questions) == (WRITTEN, [])


@pytest.mark.parametrize("is_untitled", [True, False])
async def test_the_body_follows_a_first_save_but_goes_into_no_copy(
    editor, server, tmp_path, is_untitled
):
    write(tmp_path, {"m.py": STUB})
    editor.open(STUB, "untitled:new" if is_untitled else (tmp_path / "m.py").as_uri())
    task = await held_generation(editor, server)
    editor.close()
    editor.open(STUB, (tmp_path / "saved.py").as_uri())
    server.may_answer.set()
    await task
    assert editor.text == (WRITTEN if is_untitled else STUB)


async def test_a_second_generation_for_one_function_is_declined(editor, server):
    editor.open(STUB)
    task = await held_generation(editor, server)
    editor.type(0, 0, "\n")
    assert (await editor.run(GENERATE, "..."))["status"] == "busy"
    server.may_answer.set()
    await task
    assert (editor.text, len(server.requests)) == ("\n" + WRITTEN, 1)


async def test_an_answer_applies_while_another_generation_has_the_model(server):
    server.script(
        DOWN, DOWN, DOWN, UP, conditions="- n must be a lucky number", assertions="assert n != 13"
    )
    settings = {"baseUrl": server.url, "model": "scripted"}
    async with editor_session(ownInterface=True, settings=settings) as editor:
        answer = asyncio.Future()

        @editor.feature("slice/ask")
        async def wait(question):
            return await answer

        lucky = MIDDLE.replace("of n.", "of n. n must be a lucky number.")
        editor.open(lucky + function_with("Triple n.", body="pass", name="g"))
        first = asyncio.ensure_future(editor.run(GENERATE, "half"))
        await until(lambda: editor.statuses and hasattr(editor.statuses[-1], "question"), 120)
        assert editor.statuses[-1].question.endswith("Which result is right?")
        second = await held_generation(editor, server, "Triple")
        answer.set_result("1")
        assert (await first)["status"] == "verified"
        assert "assert n != 13" in editor.text
        assert not (second.done() or hasattr(editor.statuses[-1], "question"))
        second.cancel()


async def test_the_answer_to_a_disagreement_picks_the_body(editor, server):
    server.script(DOWN, DOWN, DOWN, UP)
    editor.open(MIDDLE)
    editor.answer = "None of these"
    await editor.run(GENERATE, "...")
    assert editor.questions == ["f: the best candidates disagree on f(1). Which result is right?"]
    assert editor.text == MIDDLE

    editor.answer = "Not sure"
    message = (await editor.run(GENERATE, "..."))["message"]
    assert message.startswith("nothing told 2 candidates apart: add an example for f(1);")
    assert editor.text == MIDDLE.replace("...", "return n // 2")

    editor.open(MIDDLE)
    editor.answer = "1"
    assert (await editor.run(GENERATE, "..."))["status"] == "verified"
    assert editor.text == function_with(
        "Return half of n.\n\n>>> f(1)\n1", "n: int", "return -(-n // 2)"
    )


async def test_of_two_generations_only_the_cancelled_one_ends(editor, server):
    other = function_with("Triple n.", body="...", name="g")
    editor.open(other + STUB)
    first = await held_generation(editor, server, "Triple")
    second = asyncio.ensure_future(editor.run(GENERATE, "Double"))
    await until(lambda: "Waiting" in str(editor.updates[-1].value))
    editor.window_work_done_progress_cancel(
        types.WorkDoneProgressCancelParams(editor.updates[0].token)
    )
    assert (await first)["message"] == "cancelled"
    server.may_answer.set()
    await second
    assert editor.text == other + WRITTEN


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
