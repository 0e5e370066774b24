"""Correct a misspelt choice in a call that fails."""

import ast
import difflib
from collections.abc import Iterator

from slice_engine.checks.finding import Finding
from slice_engine.checks.violating_call import violating_calls
from slice_engine.decision.calls.choices import choices_for, marked
from slice_engine.syntax.half_typed import slot_at
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import walk
from slice_engine.syntax.text import Edit, Span, apply_edits
from slice_engine.workspace.workspace import Workspace


def respellings(workspace: Workspace, finding: Finding) -> Iterator[Edit]:
    """Yield, for each string of a violating call, the edit to the nearest choice, if that helps."""
    file, module = finding.location.file, finding.location.file.whole
    call = finding.location.span
    for span, value in _strings_in(finding):
        slot = slot_at(module, span.start + 1)
        if not (slot and slot.is_closed and (draft := marked(module, slot))):
            continue
        texts = [text for text in choices_for(workspace, file, draft) if isinstance(text, str)]
        by_spelling = {text.casefold(): text for text in texts}
        nearest = difflib.get_close_matches(value.casefold(), by_spelling, n=1)
        if value in texts or not nearest:
            continue
        edit = Edit(slot.span, slot.spelled(by_spelling[nearest[0]]))
        # A list of choices may be incomplete, so the string may be right and another argument wrong.
        with file.drafted(Module(apply_edits(module.text, [edit]), module.path, module)):
            part = [part for part in file.parts if part.origin <= call.start][-1]
            is_in_vain = any(
                (other.location.span.start, other.message) == (call.start, finding.message)
                for other in violating_calls(workspace, part)
            )
        if not is_in_vain:
            yield edit


def _strings_in(finding: Finding) -> Iterator[tuple[Span, str]]:
    part, call = finding.location
    for node in walk(*part.statements):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            span = part.code.span(node)
            if span.overlaps(call):
                yield span.shifted(part.origin), node.value
