"""The functional view: a docstring without its contract-only segments."""

import inspect
import re
from collections.abc import Collection, Iterator
from itertools import takewhile

from slice_engine.readers.docstring.segments import Form, Section, Segment
from slice_engine.syntax.text import Edit, Span, apply_edits

_GAP = "\0"


def functional_view(text: str, segments: list[Segment], removed: Collection[Segment]) -> str:
    removed = {*removed, *_emptied_headings(segments, removed)}
    edits = []
    kept: Segment | None = None
    for segment in segments:
        if segment not in removed:
            kept = segment
            continue
        edits.append(Edit(segment.span, _GAP))
        # "Do this; n must be positive." must not end at its semicolon.
        if kept and kept.text.endswith(";") and not segment.text.endswith(";"):
            edits.append(Edit(Span(kept.span.end - 1, kept.span.end), "."))
            kept = None
    view = apply_edits(text.replace(_GAP, " "), edits)
    view = re.sub(rf"{_GAP}(?:\s*{_GAP})+", _GAP, view)
    lines = (line for line in view.split("\n") if line.strip() != _GAP)
    view = "\n".join(re.sub(rf"{_GAP}[ \t]*", "", line).rstrip() for line in lines)
    if text.lstrip(" ").startswith("\n") or not view.startswith(text[:1]):
        view = "\n" + view if view[:1].isspace() else view
    return re.sub(r"\n{3,}", "\n\n", inspect.cleandoc(view)).strip()


def _emptied_headings(segments: list[Segment], removed: Collection[Segment]) -> Iterator[Segment]:
    """A bare "ValueError:" would invite the model to invent a reason to raise it."""
    for index, heading in enumerate(segments):
        if heading.form is Form.HEADING and heading.context.section is Section.RAISES:
            after = segments[index + 1 :]
            if heading.context.exception:
                after = [*takewhile(lambda later: later.form is not Form.HEADING, after)]
            within = takewhile(lambda later: later.context.section is Section.RAISES, after)
            reasons = [segment for segment in within if segment.form is not Form.HEADING]
            if reasons and all(segment in removed for segment in reasons):
                yield heading
