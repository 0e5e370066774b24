"""The specification graph: which segment each model-read condition is grounded in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from slice_engine.base.settings import Settings
from slice_engine.readers.docstring.rules.forms.values import NUMBER_WORDS
from slice_engine.readers.docstring.rules.scope import singular
from slice_engine.readers.docstring.segments import Segment
from slice_engine.runtime.models.protocol import Embedder
from slice_engine.syntax.signature import Signature

_STOP_WORDS = frozenset(
    "the an and or of to in is are be been it its this that these those must should shall has have "
    "not no all each every both either also as at by for with than from on which where they them "
    "there will can cannot may only any given input inputs".split()
)
_SYNONYMS = {
    **{word: str(number) for number, word in enumerate(NUMBER_WORDS)},
    "int": "integer", "str": "string", "dict": "dictionary", "mapping": "dictionary",
    "element": "item", "entry": "item",
}  # fmt: skip
# The 2 of `list2` is no number.
# A Korean word is compared by its first two syllables, which leaves its particle out.
_WORD = re.compile(r"(?<![a-z_\d])\d+(?:\.\d+)?|[a-z]+|(?<![가-힣a-z\d])[가-힣]{1,2}")


@dataclass(frozen=True)
class SegmentLink:
    """A condition and a segment, with the two scores that decide whether an edge joins them."""

    statement: str
    segment: Segment
    cosine: float | None
    """None where no embedder is installed."""
    overlap: float
    is_edge: bool
    is_supported: bool
    """Whether the segment's words show that the condition was not invented."""


def content_words(text: str) -> set[str]:
    words = (singular(word) for word in _WORD.findall(text.lower()) if word not in _STOP_WORDS)
    return {_SYNONYMS.get(word, word) for word in words if word != "a"}


def share(words: set[str], among: set[str]) -> float:
    return len(words & among) / len(words) if words else 0.0


def ground(
    statements: Sequence[str],
    segments: Sequence[Segment],
    signature: Signature,
    embedder: Embedder | None,
    settings: Settings,
) -> list[SegmentLink]:
    """Score every condition against every segment."""
    if not (statements and segments):
        return []
    cosines = embedder and embedder.cosines(statements, [segment.text for segment in segments])
    names = content_words(" ".join([signature.name, *signature.names]))
    known = names.union(*map(content_words, statements))
    links = []
    for row, statement in enumerate(statements):
        own = content_words(statement) - names
        for column, segment in enumerate(segments):
            words = content_words(segment.text)
            cosine = cosines[row][column] if cosines else None
            overlap = share(words, known)
            is_lexical = overlap >= settings.overlap_threshold
            is_close = cosine is not None and cosine >= settings.cosine_threshold
            # A condition within a long functional sentence covers little of that sentence.
            is_quoted = share(own, words) > max(settings.overlap_threshold, 0.5)
            is_supported = (is_lexical or is_quoted) and not foreign_numbers(own, words)
            links.append(
                SegmentLink(
                    statement, segment, cosine, overlap, is_lexical and is_close, is_supported
                )
            )
    return links


def foreign_numbers(own: set[str], words: set[str]) -> set[str]:
    """Return the limits that the segment never names. "Positive" may be put with a 0 or a 1."""
    return {word for word in own - words - {"0", "1"} if word[0].isdigit()}
