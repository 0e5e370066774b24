"""The language server, over stdio."""

import asyncio
import os
import random
import signal
from pathlib import Path

import pytest
from lsprotocol import types

from tests.lsp_client import editor_session, until
from tests.scripted_server import failure
from tests.support import code, fenced, function_with

GENERATE = "Generate guarded implementation"
STUB = function_with("Double n. n must be a positive integer.\n\n>>> f(2)\n4", body="...")
RIGHT = fenced("def f(n):\n    return n * 2")
HALF = code('''
    def half(n, label):
        """Halve 😀 절반. n must be even. label must be "<b>*x*</b>" or "y"."""
        assert n % 2 == 0
        return n // 2

    half(3, "y")
    ''')


@pytest.fixture
async def editor(server):
    server.script(RIGHT)
    async with editor_session(settings={"baseUrl": server.url, "model": "scripted"}) as session:
        yield session


async def start_held_generation(editor, server):
    server.may_answer.clear()
    editor.open(STUB)
    task = asyncio.ensure_future(editor.run(GENERATE, "..."))
    await until(server.asked.is_set)
    return task


def workers_of(editor):
    tasks = Path(f"/proc/{editor._server.pid}/task").glob("*/children")
    return [int(pid) for file in tasks for pid in file.read_text().split()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_diagnostics_lie_on_their_words(encoding, newline):
    async with editor_session(encoding) as editor:
        editor.open(("# \x0c \u2028\n\x0c\n" + HALF).replace("\n", newline))
        editor.type(*[editor.text.index("절반")] * 2, "🎉 ")
        await editor.assert_shows(
            [
                ("contract-only", "n must be even."),
                ("unenforced-condition", 'label must be "<b>*x*</b>" or "y"'),
                ("contract-only", 'label must be "<b>*x*</b>" or "y".'),
                ("violating-call", 'half(3, "y")'),
            ]
        )


async def test_hover_shows_each_condition_with_its_words_check_and_state(editor):
    editor.open(HALF)
    whole = await editor.hover("half(n")
    assert "- Docstring: “n must be even”\n  - `n % 2 == 0` — ✓ enforced at line 3" in whole
    assert '“label must be "\\<b\\>\\*x\\*\\</b\\>" or "y"”' in whole
    assert whole.endswith("**not enforced**")
    assert await editor.hover("Halve") == await editor.hover("half(3") == whole
    assert "even" not in await editor.hover("label)")
    assert await editor.hover("return") is None


@pytest.mark.parametrize(
    "broken",
    [
        "def g(:\n",
        "x = foo(1,\n",
        'def g():\n    """open\n',
        "type X[T] = list[T]\n",
        "class A:\n    def g(self\n",
    ],
)
async def test_an_error_elsewhere_blanks_nothing(editor, broken):
    for text in (broken + STUB, STUB + broken):
        editor.open(text)
        await editor.assert_shows([("contract-only", "n must be a positive integer.")])
        assert GENERATE in await editor.actions("...")


async def test_a_half_typed_method_keeps_its_hover_and_its_neighbours(editor):
    method = '    def {}(self, n):\n        """n must be even."""\n        return {}\n'
    editor.open("class A:\n" + method.format("one", "(n +") + method.format("two", "n"))
    assert "`A.one`" in await editor.hover("one")
    assert "Add missing guards" in await editor.actions("two")


async def test_after_any_edits_the_findings_equal_those_of_a_fresh_start(editor):
    chance = random.Random(1)
    editor.open(HALF + STUB + HALF.replace("half", "other"))
    await editor.diagnostics()  # Only a document's first analysis may come in parts.
    for _ in range(25):
        for _ in range(2):
            start = chance.randrange(len(editor.text))
            editor.type(
                start, start + chance.randrange(2), chance.choice(["\n", '"""', "(", "😀", " ", ""])
            )
        edited = await editor.diagnostics()
        editor.open(editor.text)
        await editor.assert_shows(edited)


async def test_generation_edits_the_document_and_reports(editor):
    editor.open(STUB)
    await editor.run(GENERATE, "Double")
    guards = (
        'assert isinstance(n, Integral), f"n must be an integer, got {type(n).__name__}"\n'
        '    assert n > 0, f"n must be positive, got {n}"'
    )
    assert editor.text == "from numbers import Integral\n\n\n" + STUB.replace(
        "...", f"{guards}\n    return n * 2"
    )
    assert editor.messages == [
        "f: 1 of 1 example passed; 2 guards added (all tried). "
        "Guards: n must be an integer; n must be positive."
    ]
    kinds = [update.value["kind"] for update in editor.updates]
    assert (kinds[0], kinds[1], kinds[-1]) == ("begin", "report", "end")


async def test_typing_during_generation_moves_the_edit(editor, server):
    task = await start_held_generation(editor, server)
    editor.type(0, 0, "import os\n\nX = '😀'\n")
    assert "Contract of" in await editor.hover("Double")
    server.may_answer.set()
    await task
    assert editor.text.startswith("import os\nfrom numbers import Integral\n\nX = '😀'\ndef f")
    assert editor.text.endswith("    return n * 2\n")


@pytest.mark.parametrize(
    ("old", "new", "reason"), [("Double", "Triple", "edited"), ("f(n)", "g(n)", "removed")]
)
async def test_a_function_that_changed_meanwhile_is_left_alone(editor, server, old, new, reason):
    task = await start_held_generation(editor, server)
    editor.type(STUB.index(old), STUB.index(old) + len(old), new)
    server.may_answer.set()
    await task
    assert editor.text == STUB.replace(old, new)
    assert reason in editor.messages[0]


@pytest.mark.parametrize("by_progress", [True, False])
async def test_cancelling_ends_the_work_and_the_next_request_succeeds(editor, server, by_progress):
    server.may_answer.clear()
    editor.open(STUB)
    command = (await editor.actions("..."))[GENERATE]
    params = types.ExecuteCommandParams(command.command, command.arguments)
    request = editor.protocol.send_request_async(
        types.WORKSPACE_EXECUTE_COMMAND, params, msg_id="job"
    )
    await until(server.asked.is_set)
    if by_progress:
        editor.window_work_done_progress_cancel(
            types.WorkDoneProgressCancelParams(editor.updates[0].token)
        )
    else:
        editor.cancel_request(types.CancelParams("job"))
    await asyncio.gather(request, return_exceptions=True)
    await until(lambda: not workers_of(editor))
    server.may_answer.set()
    assert (editor.text, editor.messages) == (STUB, [])
    await editor.run(GENERATE, "...")
    assert "return n * 2" in editor.text


async def test_cancelling_ends_an_example_that_hangs(editor):
    editor.configure(exampleTimeout=3600)
    editor.open(function_with("Spin.\n\n>>> f(1)\n1", body="while True: pass"))
    command = (await editor.actions("Spin"))["Run 1 example"]
    params = types.ExecuteCommandParams(command.command, command.arguments)
    request = editor.protocol.send_request_async(
        types.WORKSPACE_EXECUTE_COMMAND, params, msg_id="job"
    )
    await until(lambda: workers_of(editor))
    editor.cancel_request(types.CancelParams("job"))
    await asyncio.gather(request, return_exceptions=True)
    await until(lambda: not workers_of(editor))
    assert await editor.lenses() == ["Run 1 example"]


async def test_a_crash_of_the_worker_is_a_message(editor, server):
    task = await start_held_generation(editor, server)
    os.kill(*workers_of(editor), signal.SIGKILL)
    await task
    assert "stopped unexpectedly" in editor.messages[0]
    server.may_answer.set()
    await editor.run(GENERATE, "...")
    assert "return n * 2" in editor.text


async def test_the_worker_stays_warm_and_is_released_when_idle(editor, server):
    editor.open(STUB)
    await editor.run(GENERATE, "Double")
    warm = workers_of(editor)
    await editor.run(GENERATE, "Double")
    assert workers_of(editor) == warm != []
    editor.configure(baseUrl=server.url, idleMinutes=0)
    await editor.run(GENERATE, "Double")
    await until(lambda: not workers_of(editor))


@pytest.mark.parametrize("answer", ["Apply anyway", "Discard", None])
async def test_a_failing_body_is_applied_only_after_asking(editor, server, answer):
    server.script(fenced("def f(n):\n    return 5"))
    editor.answer = answer
    editor.open(STUB)
    await editor.run(GENERATE, "...")
    assert "expected 4, got 5" in editor.questions[0]
    assert ("return 5" in editor.text) == (answer == "Apply anyway")


async def test_a_fault_names_the_editors_setting(editor, server):
    server.script(failure(404, "no such model"))
    editor.open(STUB)
    await editor.run(GENERATE, "...")
    assert editor.messages[0].endswith("check slice.model")


async def test_a_project_cannot_make_the_quick_fix_start_a_model(editor, server, tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.slice]\nreader = 'model'\n")
    editor.open(HALF, (tmp_path / "a.py").as_uri())
    await editor.run("Add missing guards", "Halve")
    assert "assert label in" in editor.text
    assert server.requests == []


async def test_settings_apply_at_once_and_a_bad_one_gives_the_default(editor):
    for style, expected in (("raise", "raise ValueError"), ("shout", "assert label in")):
        editor.configure(style=style)
        editor.open(HALF)
        await editor.run("Add missing guards", "Halve")
        assert expected in editor.text
        assert "Add missing guards" not in await editor.actions("Halve")
    assert (
        "style must be assert, raise or icontract, not 'shout'; the default is used"
        in editor.messages[1]
    )


async def test_examples_run_on_the_buffer_and_an_edit_clears_them(editor):
    editor.open(function_with("Same.\n\n>>> f(1)\n1\n>>> f(2)\n3", body="return n"))
    assert await editor.lenses() == ["Run 2 examples"]
    await editor.run("Run 2 examples", "Same")
    assert await editor.lenses() == ["1 of 2 failed"]
    await editor.assert_shows([("failing-example", ">>> f(2)")])
    assert editor.published[editor.uri].diagnostics[0].message == "expected 3, got 2"
    editor.type(editor.text.index("3"), editor.text.index("3") + 1, "2")
    assert (await editor.lenses(), await editor.diagnostics()) == (["Run 2 examples"], [])
    editor.configure(runExamplesOnSave=True)
    editor.text_document_did_save(types.DidSaveTextDocumentParams(editor.document))
    async with asyncio.timeout(60):
        while await editor.lenses() != ["2 passed"]:
            await asyncio.sleep(0.05)


async def test_a_cells_verdict_rests_on_the_cells_above_it(editor):
    cells = ["%time 1\nTWO = 2\n", function_with("f(2) = 4", body="return n * TWO")]
    editor.open_notebook("untitled:book", cells)
    await editor.run("Run 1 example", "return")
    assert await editor.lenses() == ["1 passed"]
    editor.refreshes.clear()
    editor.replace_cell("cell:1", "TWO = 3")
    await until(lambda: editor.refreshes)
    assert await editor.lenses() == ["Run 1 example"]


async def test_a_long_message_leaves_out_whole_rules(editor):
    names = [f"amount_{letter}" for letter in "abcdefgh"]
    rules = [f"{name} must be at most 1000000" for name in names]
    editor.open(function_with(". ".join(rules), ", ".join(names), "return 1"))
    await editor.run("Add missing guards", "return")
    assert editor.messages[0].endswith(f"Guards: {'; '.join(rules[:5])}; and 3 more in the log.")


async def test_an_untrusted_workspace_reads_and_runs_nothing(server):
    async with editor_session(trusted=False, settings={"baseUrl": server.url}) as editor:
        editor.open(STUB)
        assert "Contract of" in await editor.hover("Double")
        assert (await editor.actions("..."), await editor.lenses()) == ({}, [])
        target = {"uri": editor.uri, "position": {"line": 0, "character": 4}}
        for command in ("slice.generate", "slice.runExamples"):
            await editor.workspace_execute_command_async(
                types.ExecuteCommandParams(command, [target])
            )
        assert editor.messages == ["slice: this runs code, so it needs a trusted workspace"] * 2
        assert server.requests == []
