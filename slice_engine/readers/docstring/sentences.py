"""Split paragraphs at sentence and semicolon boundaries."""

import re
from collections.abc import Collection, Iterable, Iterator

from msgspec.structs import replace

from slice_engine.readers.docstring.segments import BULLET, Segment
from slice_engine.syntax.text import Span

_QUOTED = (
    r'``[^`]{1,300}``|`[^`]{1,300}`|"[^"]{0,300}"|“[^“”]{0,300}”|‘[^‘’]{0,300}’'
    r"|(?<![A-Za-z0-9])'[^']{0,300}'(?![A-Za-z0-9])"
)
_ABBREVIATION = re.compile(
    r"(?i)\b(?:e\.g|i\.e|eg|ie|cf|vs|approx|incl|excl|resp|fig|eq|et al|w\.r\.t|a\.k\.a)\.$"
)
_BOUNDARY = re.compile(
    rf"(?=[^\w ])(?:(?P<quoted>{_QUOTED})|(?<=\betc)\.(?!\s+[A-Z])|\.\.+"
    r"|(?P<open>[(\[{])|(?P<close>[)\]}])"
    r"|(?P<stop>;|。|\.(?=\s|$)|[!?](?=\s+[A-Z]|$))|(?P<line>\n))"
)
_NEW_SENTENCE = re.compile(
    r"\s*(?:(?:The|This|It|If|When|Each|Every|All|Both|An?|Must|Should|Note|Defaults?|Use|Assumes?"
    r"|Returns?|Raises?|Input|Output|For)\b|[\w.]+\(.*\)\s*(?:=|-+>|➞|→|#|should|returns))"
)
_UNFINISHED = re.compile(
    r"(?:[,(=+*/<>-]|\b(?:the|an?|of|and|or|to|in|than|be|is|are|that|if|when|unless|where|with"
    r"|for|by|as|but|not|must|then|both|case|mode))\s*$"
)


def split_segments(
    text: str, passages: Iterable[Segment], parameters: Collection[str]
) -> list[Segment]:
    return [
        replace(passage, text=span.of(text), span=span)
        for passage in passages
        for span in (
            _sentence_spans(text, passage, parameters) if passage.is_prose else [passage.span]
        )
        if span.end > span.start
    ]


def to_sentences(
    text: str, passages: Iterable[Segment], parameters: Collection[str]
) -> list[Segment]:
    """Return the prose of one entry or section, with each list tied to the words that lead into it."""
    sentences: list[Segment] = []
    leader: int | None = None
    for passage in passages:
        if not passage.is_prose:
            leader = None
            continue
        for index, span in enumerate(_sentence_spans(text, passage, parameters)):
            marker = BULLET.match(text, *span) if passage.is_bullet else None
            span = Span(marker.end(), span.end) if marker else span
            lead_in = "" if leader is None else sentences[leader].text
            lead_in = lead_in if lead_in.endswith(":") else ""
            sentence = replace(passage, text=span.of(text), span=span, lead_in=lead_in)
            if passage.is_bullet and index == 0 and leader is not None:
                sentences[leader] = _with_bullet(sentences[leader], sentence, text)
            if sentence.text:
                leader = leader if passage.is_bullet else len(sentences)
                sentences.append(sentence)
    return sentences


def _with_bullet(leader: Segment, bullet: Segment, text: str) -> Segment:
    def column(sentence: Segment) -> int:
        return sentence.span.start - text.rfind("\n", 0, sentence.span.start)

    is_nested = leader.bullets and column(bullet) > column(leader.bullets[0])
    return leader if is_nested else replace(leader, bullets=(*leader.bullets, bullet))


def _sentence_spans(text: str, passage: Segment, parameters: Collection[str]) -> Iterator[Span]:
    start, end = passage.span
    bullet = BULLET.match(text, start, end) if passage.is_bullet else None
    cuts: list[int] = []
    opened: list[int] = []
    for match in _BOUNDARY.finditer(text, bullet.end() if bullet else start, end):
        match match.lastgroup:
            case "open":
                opened.append(len(cuts))
            case "close" if opened:
                # Only a bracket that closes protects its contents.
                del cuts[opened.pop() :]
                if _ends_inside(text, match, end):
                    cuts.append(match.end())
            case "quoted" if _ends_inside(text, match, end):
                cuts.append(match.end())
            case "stop" if not _ABBREVIATION.search(text, max(match.end() - 8, start), match.end()):
                cuts.append(match.end())
            case "line" if _is_unpunctuated_end(text, match.start(), end, parameters):
                cuts.append(match.end())
    for first, last in zip([start, *cuts], [*cuts, end], strict=True):
        yield Span(first, last).stripped(text)


def _ends_inside(text: str, closer: re.Match[str], end: int) -> bool:
    """Whether a full stop inside quotes or brackets also ends the sentence around them."""
    has_stop = re.fullmatch(r"\w\w\.", text[closer.end() - 4 : closer.end() - 1])
    return bool(
        has_stop and re.match(r"\s+[A-Z]", text[closer.end() : min(end, closer.end() + 80)])
    )


def _is_unpunctuated_end(text: str, newline: int, end: int, parameters: Collection[str]) -> bool:
    above = text[max(text.rfind("\n", 0, newline) + 1, newline - 40) : newline]
    below = text[newline + 1 : min(end, newline + 300)].partition("\n")[0]
    if above.rstrip().endswith(":"):
        return bool(_NEW_SENTENCE.match(below))
    if _UNFINISHED.search(above):
        return False
    subject = re.match(r"\W*(\w+)\W* (?:must|should|cannot)\b", below)
    is_parallel = subject and subject[1] in parameters and re.search(r"must|should|cannot", above)
    return bool(is_parallel or _NEW_SENTENCE.match(below))
