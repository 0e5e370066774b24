"""`slice hook`: answer a coding agent's after-edit event with the findings that are new since HEAD.

Claude Code, Codex and Gemini CLI all send JSON on stdin, and give the model `additionalContext`.
Status 2 would block the edit, so the status is 0 whatever goes wrong.
"""

import argparse
import contextlib
import io
import json
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from slice_engine.base.errors import SliceError
from slice_engine.base.settings import find_project_file
from slice_engine.base.wording import counted
from slice_engine.cli.arguments import build_parser
from slice_engine.cli.console import Console, Json, place_of
from slice_engine.workspace.cache import Cache
from slice_engine.workspace.walk import SUFFIXES, from_here, repository_root

if TYPE_CHECKING:
    from slice_engine.checks.many_files import Row

_AFTER_A_TOOL = ("PostToolUse", "AfterTool")
_EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit", "write_file", "replace")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:\w+ File|Move to): (.*\S)", re.MULTILINE)
"""Codex edits by a patch, which may touch several files."""
_MOST_FINDINGS = 10


class _Event(msgspec.Struct):
    hook_event_name: str
    tool_name: str = ""
    tool_input: dict[str, Any] = {}
    cwd: str = "."
    session_id: str | None = None

    def edited_files(self) -> list[Path]:
        given = self.tool_input
        names = _PATCHED_FILE.findall(str(given.get("command")))
        if self.tool_name in _EDITING_TOOLS:
            names.append(str(given.get("file_path") or given.get("notebook_path")))
        return [Path(self.cwd, name).resolve() for name in names if name.endswith(SUFFIXES)]


def run(options: argparse.Namespace, console: Console) -> int:
    try:
        event = msgspec.convert(json.loads(sys.stdin.buffer.read()), _Event)
    except ValueError as error:
        console.note(f"slice hook: this is not an agent's event: {error}")
        return 0
    answer: Json = {}
    try:
        if event.hook_event_name in _AFTER_A_TOOL and (
            text := _new_findings(event, options.python)
        ):
            context = {"hookEventName": event.hook_event_name, "additionalContext": text}
            answer = {"hookSpecificOutput": context}
    except Exception as error:  # The user sees this, and the model does not.
        cause = error if isinstance(error, SliceError) else repr(error)
        answer = {"systemMessage": f"slice did not check this edit: {cause}"}
    if answer:
        print(json.dumps(answer))
    return 0


def _new_findings(event: _Event, python: str | None) -> str:
    if not (edited := event.edited_files()):
        return ""
    here = Path(event.cwd).resolve()
    folders = sorted({str(folder) for file in edited if (folder := _folder_for(file, here))})
    # With no repository, old and new cannot be told apart, so other files are left alone.
    words = (
        ["--since=HEAD", *folders] if folders else [str(file) for file in edited if file.exists()]
    )
    if not words:
        return ""
    # Late, so that an edit to anything but Python costs next to nothing.
    from slice_engine.cli.findings.run import CheckRun

    options = build_parser().parse_args(["check", *words])
    options.python = python
    with contextlib.chdir(here), contextlib.redirect_stderr(io.StringIO()):
        found = [*CheckRun(options, Console()).findings()]
        return _message(found, edited, event.session_id and ascii((event.session_id, words)))


def _folder_for(file: Path, here: Path) -> Path | None:
    """Return the file's project, or the agent's folder if that is wider, within the repository."""
    root = repository_root(file.parent)
    if not root or root == Path.home():  # A repository of dotfiles is no project.
        return None
    project_file = find_project_file(file)
    project = max(project_file.parent, root) if project_file else root
    return here if project.is_relative_to(here) and here.is_relative_to(root) else project


def _message(found: list[tuple[Path, "Row"]], edited: list[Path], session: str | None) -> str:
    """Explain each finding once in a session. After that, only name it, when its file is edited."""
    from slice_engine.cli.findings.lines import for_agent

    cache, told = Cache(), []
    if session and (data := cache.get(cache.key(session))):
        told = json.loads(data)
    fresh, reminders, still_told = [], [], []
    for path, row in sorted(found, key=lambda pair: pair[1].severity == "information"):
        identity = ascii((path, row.mark.entry, row.message))
        if identity in told:
            told.remove(identity)
            still_told.append(identity)
            if path in edited or (row.related and Path(row.related.path) in edited):
                reminders.append(f"{place_of(from_here(path), row.start)} {row.code}")
        else:
            fresh.append(for_agent(path, row))
            still_told += [identity] if len(fresh) <= _MOST_FINDINGS else []
    if session:
        cache.put(cache.key(session), json.dumps(still_told).encode())
    lines = (
        [f"slice: {counted(len(fresh), 'new finding')}.", *fresh[:_MOST_FINDINGS]] if fresh else []
    )
    if fresh[_MOST_FINDINGS:]:
        lines.append("`slice check . --since HEAD` lists the rest.")
    if reminders:
        lines.append(f"slice: still there: {', '.join(reminders[:_MOST_FINDINGS])}.")
    return "\n".join(lines)
