"""Tell which clauses were not read, and what stopped each."""

import re
from collections.abc import Iterator
from itertools import groupby

from slice_engine.contract.conditions import Grade
from slice_engine.readers.docstring.rules.cues import without_defaults
from slice_engine.readers.docstring.rules.sentence import Sentence
from slice_engine.readers.docstring.segments import Section
from slice_engine.syntax.text import Span

_ARGUMENT_ERRORS = ("ValueError", "TypeError")
_BEFORE_CLAUSE = (",", "(", ":", "--", "where", "and")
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
        return [sentence.span] if sentence.has_cue and _sounds_like_demand(sentence) else []
    is_of_arguments = sentence.context.exception in (None, *_ARGUMENT_ERRORS)
    return [
        sentence.span_of(part)
        for part in (
            sentence.skipped if is_of_arguments and Grade.STATED in sentence.grades else ()
        )
        if part.name not in ("preface", "before_aside")
        if part.name != "other_case"
        or any(token.name for token in sentence.tokens[part.start : part.end])
    ]


def unread_limits(sentence: Sentence) -> list[Span]:
    """Return the clauses of an entry that hold a number, a comparison or choices, and gave nothing."""
    if not sentence.scope.entry:
        return []
    spans = map(sentence.span_of, sentence.skipped) if sentence.parts else [sentence.span]
    text = sentence.scope.document.text
    return [span for span in spans if _holds_limit(span.of(text))]


def _holds_limit(text: str) -> bool:
    # The first test only saves the time of the second.
    return bool(_LIMIT.search(text) and _LIMIT.search(_EXAMPLES.sub("", without_defaults(text))))


def _sounds_like_demand(sentence: Sentence) -> bool:
    segment, context = sentence.segment, sentence.context
    if context.is_label:
        return False
    if segment.bullets and not context.parameters:
        return False  # Each bullet is judged by itself.
    if segment.is_bullet and sentence.parser.matches("bullet_key", 0) and sentence.tokens[0].value:
        return False  # It says what one option does.
    if context.section is Section.PRECONDITIONS:
        return any(token.name for token in sentence.tokens)
    if context.section is Section.RAISES:
        is_of_arguments = context.exception in _ARGUMENT_ERRORS
        return is_of_arguments and bool(sentence.parser.matches("likely_case", 0))
    if sentence.is_about_instances:
        return False
    words = [token.word for token in sentence.parser.tokens]
    # Words before a "should" are more often a hedge than not, so later clauses need a "must".
    later = (index + 1 for index, word in enumerate(words) if word in _BEFORE_CLAUSE)
    return any(
        start == 0 or "must" in words[start:end]
        for start in (0, *(later if "must" in words else ()))
        for end, _ in sentence.parser.matches("likely_demand", start)
    )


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
