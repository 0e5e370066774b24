"""Tell which clauses were not read, and what stopped each."""

import re
from collections.abc import Iterator
from itertools import groupby

from slice_engine.readers.docstring.rules.cues import without_defaults
from slice_engine.readers.docstring.rules.scan import Scan
from slice_engine.readers.docstring.segments import Section
from slice_engine.syntax.text import Span

_ARGUMENT_ERRORS = ("ValueError", "TypeError")
_UNDERSTOOD = ("refusal", "statement", "premise", "clause", "start_of_demand", "start_of_case")
_EXAMPLES = re.compile(
    r"(?is)\b(?:e\.g\b|for (?:example|instance)|examples?:|such as|like\b|see\b).*|https?://\S+"
)
_LIMIT = re.compile(
    r"""(?x) (?=[\d<>≤≥"'aglmfso]) (?:
      (?<![\w.\[/#]) (?<!\w-) \d+ (?!\w|\]_) | (?<=\s)[<>]\s | [<>]= | [≤≥]
    | \b(?: at\s+(?:least|most) | (?:more|less|fewer|greater|larger|smaller)\s+than | one\s+of\s[^.]*, )
    | ["']`* \s* (?:\([^()]*\)\s*)? (?:,|\||/|or\b) (?:\s*(?:or|and))? \s* `*["'] )"""
)


def unread_demands(scan: Scan) -> list[Span]:
    """Return the clauses that sound like a demand on an argument, and were not read."""
    if not scan.roles:
        return [scan.sentence.span] if _sounds_like_demand(scan) else []
    is_of_arguments = scan.sentence.context.exception in (None, *_ARGUMENT_ERRORS)
    return [
        scan.span_of(role)
        for role in scan.skipped
        if is_of_arguments and role.name not in ("preface", "before_aside") and scan.has_demand
        if role.name != "other_case"
        or any(token.name for token in scan.tokens[role.start : role.end])
    ]


def unread_limits(scan: Scan) -> list[Span]:
    """Return the clauses of an entry that hold a number, a comparison or choices, and gave nothing."""
    if not scan.scope.entry:
        return []
    spans = map(scan.span_of, scan.skipped) if scan.roles else [scan.sentence.span]
    text = scan.scope.document.text
    return [span for span in spans if _holds_limit(span.of(text))]


def _holds_limit(text: str) -> bool:
    # The first test only saves the time of the second.
    return bool(_LIMIT.search(text) and _LIMIT.search(_EXAMPLES.sub("", without_defaults(text))))


def _sounds_like_demand(scan: Scan) -> bool:
    sentence, context = scan.sentence, scan.sentence.context
    if not scan.is_candidate or context.is_label:
        return False
    if sentence.bullets and not context.parameters:
        return False  # Its bullets answer for it.
    if sentence.is_bullet and scan.parser.matches("bullet_key", 0) and scan.tokens[0].value:
        return False  # It says what one option does.
    if context.section is Section.PRECONDITIONS:
        return any(token.name for token in scan.tokens)
    if context.section is Section.RAISES:
        return context.exception in _ARGUMENT_ERRORS and bool(
            scan.parser.matches("sounding_case", 0)
        )
    if scan.is_about_instances:
        return False
    words = [token.word for token in scan.tokens]
    for start in range(len(scan.parser.tokens)):
        is_clause_start = start == 0 or words[start - 1] in (",", "(", ":", "--", "where", "and")
        for end, _ in scan.parser.matches("sounding", start) if is_clause_start else ():
            # Words before a "should" are more often a hedge than not.
            if start == 0 or "must" in words[start:end]:
                return True
    return False


def left_over(scan: Scan) -> Iterator[Span]:
    """Yield the runs of words that no known phrase covers."""
    tokens = scan.parser.tokens
    is_known = [False] * len(tokens)
    start = 0
    while start < len(tokens):
        ends = (end for name in _UNDERSTOOD for end, _ in scan.parser.matches(name, start)[:1])
        end = max(ends, default=start)
        is_known[start:end] = [True] * (end - start)
        start = max(end, start + 1)
    for known, run in groupby(zip(is_known, tokens, strict=True), key=lambda pair: pair[0]):
        words = [token for _, token in run if not known]
        while words and words[0].word in (",", ":", "and", "if"):
            words.pop(0)
        while words and words[-1].word in (",", ":", "and", "("):
            words.pop()
        if words:
            yield Span(words[0].span.start, words[-1].span.end)
