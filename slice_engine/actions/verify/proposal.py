"""A file's text with its proposed guards, each marked so that the watcher can find it."""

import difflib
from dataclasses import dataclass
from pathlib import Path

from slice_engine.actions.guard.pipeline import Drafts
from slice_engine.actions.guard.plan import Draft
from slice_engine.actions.verify.watcher.instrument import marked
from slice_engine.emit.insertion import with_stand_ins
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import LINE_BREAK, Place


@dataclass(frozen=True)
class GuardSite:
    """One proposed guard."""

    path: Path
    function: str
    occurrence: int
    """Which of the file's functions of that name it is."""
    place: Place
    """Where the function stands on disk."""
    words: str


@dataclass(frozen=True)
class Proposal:
    path: Path
    content: bytes
    """The file on disk."""
    text: str
    """The file with its guards, which are marked with their indexes in `sites`."""
    lines: list[int]
    """For each line of `text`, its number on disk, or that of the line that it follows."""
    sites: list[GuardSite]


def propose(path: Path, content: bytes, module: Module, drafts: Drafts) -> Proposal:
    """Every guard goes in as a statement, since a decorator could not be watched."""
    guarded, sites = module, list[GuardSite]()
    for key, draft in drafts.items():
        if not (isinstance(draft, Draft) and draft.guards):
            continue
        codes = [marked(guard.code, index) for index, guard in enumerate(draft.guards, len(sites))]
        if changed := with_stand_ins(codes, draft.guards, guarded, key, draft.position):
            guarded, place = changed, module.place(module.keyed(key).name_span.start)
            sites += [GuardSite(path, *key, place, guard.words) for guard in draft.guards]
    lines = _original_lines(module.text, guarded.text)
    return Proposal(path, content, guarded.text.removeprefix("\ufeff"), lines, sites)


def _original_lines(before: str, after: str) -> list[int]:
    old, new = LINE_BREAK.split(before), LINE_BREAK.split(after)
    lines: list[int] = []
    for change, start, end, first, last in difflib.SequenceMatcher(None, old, new).get_opcodes():
        place = start if change == "insert" else start + 1
        lines += range(start + 1, end + 1) if change == "equal" else [place or 1] * (last - first)
    return lines
