"""Write the comment that silences one finding."""

from collections.abc import Iterator

from slice_engine.base.settings import Code
from slice_engine.checks.finding import IGNORE, Finding, commentable_line
from slice_engine.syntax.text import Edit, Span


def silencing(finding: Finding) -> Edit | None:
    """Put it on the finding's own line or, where that cannot take it, on the definition's."""
    location, lines = finding.location, finding.location.file.lines
    line = commentable_line(lines, location.part.origin, location.span.start)
    docstrings = finding.routine.function.docstring_spans if finding.routine else ()
    is_in_docstring = any(map(location.span.overlaps, docstrings))
    is_own_line = line.overlaps(location.span) and not is_in_docstring
    if is_own_line or finding.code is Code.VIOLATING_CALL:
        return _added(lines.text, line, finding.code)
    return next(
        (_added(lines.text, header, finding.code) for header in _header_lines(finding)), None
    )


def _header_lines(finding: Finding) -> Iterator[Span]:
    """Yield the lines of the `def` or `class` that can take a comment."""
    lines, origin = finding.location.file.lines, finding.location.part.origin
    for start, end in finding.headers:
        for number in range(lines.position(start)[0], lines.position(end)[0] + 1):
            line = lines.span(number)
            is_code = line.of(lines.text).strip()[:1] not in ("", "@", "#")
            if is_code and commentable_line(lines, origin, line.start) == line:
                yield line


def _added(text: str, line: Span, code: Code) -> Edit:
    if (comment := IGNORE.search(text, *line)) and comment[1]:
        return Edit(Span(comment.end(1), comment.end(1)), f", {code}")
    end = line.stripped(text).end
    return Edit(Span(end, end), f"  # slice: ignore[{code}]")
