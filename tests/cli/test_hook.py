"""`slice hook`, with events as each agent's documentation gives them."""

import io
import json
import shutil
import sys
from pathlib import Path

import pytest

from slice_engine.cli.main import main
from tests.cli.test_since import FILES, commit, edit, git, repository, tighten  # noqa: F401
from tests.project import write

pytestmark = pytest.mark.usefixtures("repository")
NEW = (
    "slice: 1 new finding.\n"
    "app.py:2:1: violating-call this call breaks the contract of pad: width must be at least 5, "
    "but width is 3 (see shop/sizes.py:2)"
)


def claude(name, tool="Edit"):
    given = {"file_path": str(Path(name).absolute()), "old_string": "1", "new_string": "5"}
    return {"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": given}


def codex(name):
    patch = f"*** Begin Patch\n*** Add File: a.md\n+a\n*** Update File: {name}\n@@\n*** End Patch\n"
    return {
        "hook_event_name": "PostToolUse",
        "tool_name": "apply_patch",
        "tool_input": {"command": patch},
    }


def gemini(name):
    return {
        "hook_event_name": "AfterTool",
        "tool_name": "replace",
        "tool_input": {"file_path": name},
    }


@pytest.fixture
def hook(capsys, monkeypatch):
    """Send an event from the current folder, to a hook that is started elsewhere."""

    def send(event, *words, session="one"):
        if isinstance(event, dict):
            event = json.dumps({"session_id": session, "cwd": str(Path.cwd()), **event}).encode()
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(event)))
            patch.chdir("/")
            assert main(["hook", *words]) == 0
        out, send.said = capsys.readouterr()
        send.answer = json.loads(out) if out else None
        return out and send.answer.get("hookSpecificOutput", {}).get("additionalContext")

    return send


@pytest.mark.parametrize("agent", [claude, codex, gemini])
def test_each_agent_hears_only_of_what_is_new(hook, agent):
    event = agent("shop/sizes.py")
    assert (hook(event), hook.said) == ("", "")
    tighten()
    hook(event)
    context = {"hookEventName": event["hook_event_name"], "additionalContext": NEW}
    assert hook.answer == {"hookSpecificOutput": context}


def test_a_finding_is_explained_once_and_again_if_it_comes_back(hook):
    tighten()
    assert hook(claude("shop/sizes.py")) == NEW
    assert hook(claude("shop/old.py")) == ""
    for name in ("app.py", "shop/sizes.py"):
        assert hook(claude(name)) == "slice: still there: app.py:2:1 violating-call."
    assert hook(claude("shop/old.py"), session="two") == NEW
    edit("app.py", "3", "9")
    assert hook(claude("app.py")) == ""
    edit("app.py", "9", "3")
    assert hook(claude("app.py")) == NEW


def test_many_findings_come_ten_at_a_time(hook):
    write(Path(), {"a.py": "from shop.sizes import pad\n" + "pad(0)\n" * 12})
    assert hook(claude("a.py")).count("violating-call this") == 10
    assert hook(claude("app.py")).count("violating-call this") == 2


def test_other_events_get_no_answer(hook):
    tighten()
    shell = {**claude("app.py", "Bash"), "tool_input": {"command": "ls app.py"}}
    before = {**claude("app.py"), "hook_event_name": "PreToolUse"}
    for event in (claude("README.md"), claude("app.py", "Read"), shell, before):
        assert (hook(event), hook.said) == ("", "")


def test_the_whole_project_is_checked_from_a_subfolder_and_no_other(hook, monkeypatch):
    write(Path(), {f"kit/{name}": text for name, text in {**FILES, "pyproject.toml": ""}.items()})
    commit()
    tighten()
    monkeypatch.chdir("kit/shop")
    tighten("sizes.py")
    _, line = hook(gemini("sizes.py")).splitlines()
    assert "kit/app.py:2:1: violating-call" in line


def test_with_no_repository_only_the_edited_file_is_checked(hook):
    shutil.rmtree(".git")
    tighten()
    assert hook(claude("app.py")) == NEW
    assert hook(codex("deleted.py")) == ""
    git("init")
    assert "3 new findings" in hook(claude("app.py"))


@pytest.mark.parametrize("event", [b"", b"\xff", b"[]", b"{}", {"hook_event_name": 1}])
def test_a_bad_event_blocks_nothing(hook, event):
    assert hook(event) == "" and "not an agent's event" in hook.said


def test_a_fault_of_ours_is_for_the_user_and_blocks_nothing(hook):
    hook(claude("app.py"), "--python", "absent")
    assert [*hook.answer] == ["systemMessage"] and "absent" in hook.answer["systemMessage"]
    assert main(["hook", "--no-such-flag"]) == 1
