"""Tell which clauses were not read, and what stopped each."""

import re
from collections.abc import Iterator
from itertools import groupby

from slice_engine.readers.docstring.rules.cues import without_defaults
from slice_engine.readers.docstring.rules.parsing import Sentence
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


def unread_demands(sentence: Sentence) -> list[Span]:
    """Return the clauses that sound like a demand on an argument, and were not read."""
    if not sentence.parts:
        return [sentence.segment.span] if _sounds_like_demand(sentence) else []
    is_of_arguments = sentence.segment.context.exception in (None, *_ARGUMENT_ERRORS)
    return [
        sentence.span_of(part)
        for part in sentence.skipped
        if is_of_arguments and part.name not in ("preface", "before_aside") and sentence.has_demand
        if part.name != "other_case"
        or any(token.name for token in sentence.tokens[part.start : part.end])
    ]


def unread_limits(sentence: Sentence) -> list[Span]:
    """Return the clauses of an entry that hold a number, a comparison or choices, and gave nothing."""
    if not sentence.scope.entry:
        return []
    spans = map(sentence.span_of, sentence.skipped) if sentence.parts else [sentence.segment.span]
    text = sentence.scope.document.text
    return [span for span in spans if _holds_limit(span.of(text))]


def _holds_limit(text: str) -> bool:
    # The first test only saves the time of the second.
    return bool(_LIMIT.search(text) and _LIMIT.search(_EXAMPLES.sub("", without_defaults(text))))


def _sounds_like_demand(sentence: Sentence) -> bool:
    segment, context = sentence.segment, sentence.segment.context
    if not sentence.is_candidate or context.is_label:
        return False
    if segment.bullets and not context.parameters:
        return False  # Its bullets answer for it.
    if segment.is_bullet and sentence.parser.matches("bullet_key", 0) and sentence.tokens[0].value:
        return False  # It says what one option does.
    if context.section is Section.PRECONDITIONS:
        return any(token.name for token in sentence.tokens)
    if context.section is Section.RAISES:
        return context.exception in _ARGUMENT_ERRORS and bool(
            sentence.parser.matches("sounding_case", 0)
        )
    if sentence.is_about_instances:
        return False
    words = [token.word for token in sentence.tokens]
    for start in range(len(sentence.parser.tokens)):
        is_clause_start = start == 0 or words[start - 1] in (",", "(", ":", "--", "where", "and")
        for end, _ in sentence.parser.matches("sounding", start) if is_clause_start else ():
            # Words before a "should" are more often a hedge than not.
            if start == 0 or "must" in words[start:end]:
                return True
    return False


def left_over(sentence: Sentence) -> Iterator[Span]:
    """Yield the runs of words that no known phrase covers."""
    tokens = sentence.parser.tokens
    is_known = [False] * len(tokens)
    start = 0
    while start < len(tokens):
        ends = (end for name in _UNDERSTOOD for end, _ in sentence.parser.matches(name, start)[:1])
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
