"""Write the comment that silences one finding."""

import re

from slice_engine.base.settings import Code
from slice_engine.checks.finding import IGNORE, Finding
from slice_engine.syntax.nodes import COMMENT, STRING
from slice_engine.syntax.text import Edit, Span

_STRINGS_AND_COMMENTS = re.compile(f"{COMMENT}|(?P<string>{STRING})")


def silencing(finding: Finding) -> Edit | None:
    """Put it on the finding's own line or, where that is within a docstring, on the definition's."""
    part, lines = finding.location.part, finding.location.file.lines
    headers = () if finding.code is Code.VIOLATING_CALL else finding.routine.headers
    spans = [finding.location.span, *(it.shifted(part.origin) for it in headers)]
    for start, end in spans:
        first, last = lines.position(start)[0], lines.position(end)[0]
        for line in map(lines.span, range(first, last + 1)):
            if _takes_a_comment(lines.text, part.origin, line, finding):
                return _added(lines.text, line, finding.code)
    return None


def _takes_a_comment(text: str, origin: int, line: Span, finding: Finding) -> bool:
    code = line.of(text).strip()
    if not code or code.endswith("\\") or code.startswith(("@", "#")):
        return False
    for token in _STRINGS_AND_COMMENTS.finditer(text, origin):
        if token.start() >= line.end:
            break
        holds_finding = token.start() < finding.location.span.start < token.end()
        if (
            token["string"]
            and token.end() > line.start
            and (holds_finding or token.end() > line.end)
        ):
            return False
    return True


def _added(text: str, line: Span, code: Code) -> Edit:
    if (comment := IGNORE.search(text, *line)) and comment[1]:
        return Edit(Span(comment.end(1), comment.end(1)), f", {code}")
    end = line.stripped(text).end
    return Edit(Span(end, end), f"  # slice: ignore[{code}]")
