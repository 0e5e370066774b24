"""Split passages into segments at sentence and semicolon boundaries, and label them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from slice_engine.readers.docstring.layout import Form, Passage
from slice_engine.readers.docstring.sentences import Context, Sentence
from slice_engine.syntax.text import Span

FUNCTIONAL_MARKERS = (
    "return", "returns", "goal", "example", "examples", "valid if", "rule", "rules",
    "format", "output", "task", "write", "compute", "find", "separate",
)  # fmt: skip
EXAMPLE_MARKERS = {
    ">>>": r">>>",
    "assert": r"assert\b",
    "def": r"def\b",
    "from": r"from\b",
    "import": r"import\b",
    "#": r"#",
    "bullet": r"(?:[-*+•]|\d{1,2}[.)]|\(\d{1,2}\))\s",
}

_FUNCTIONAL = re.compile(
    r"\b(?:" + "|".join(marker.replace(" ", r"\s+") for marker in FUNCTIONAL_MARKERS) + r")\b", re.I
)
_BULLET = re.compile(EXAMPLE_MARKERS["bullet"] + r"\s*")
_QUOTED = (
    r'``[^`]{1,300}``|`[^`]{1,300}`|"[^"]{0,300}"|“[^“”]{0,300}”|‘[^‘’]{0,300}’'
    r"|(?<![A-Za-z0-9])'[^']{0,300}'(?![A-Za-z0-9])"
)
_ABBREVIATION = r"\b(?:e\.g|i\.e|eg|ie|cf|vs|approx|incl|excl|resp|fig|eq|et al|w\.r\.t|a\.k\.a)\."
_BOUNDARY = re.compile(
    rf"(?P<quoted>{_QUOTED})|(?i:{_ABBREVIATION})|\betc\.(?!\s+[A-Z])|\.\.+"
    r"|(?P<open>[(\[{])|(?P<close>[)\]}])"
    r"|(?P<stop>;|。|\.(?=\s|$)|[!?](?=\s+[A-Z]|$))|(?P<line>\n)"
)
_NEW_SENTENCE = re.compile(
    r"\s*(?:(?:The|This|It|If|When|Each|Every|All|Both|An?|Must|Should|Note|Defaults?|Use|Assumes?"
    r"|Returns?|Raises?|Input|Output|For)\b|[\w.]+\(.*\)\s*(?:=|-+>|➞|→|#|should|returns))"
)
_UNFINISHED = re.compile(
    r"(?:[,(=+*/<>-]|\b(?:the|an?|of|and|or|to|in|than|be|is|are|that|if|when|unless|where|with"
    r"|for|by|as|but|not|must|then|both|case|mode))\s*$"
)


@dataclass(frozen=True)
class Segment:
    text: str
    span: Span
    form: Form
    context: Context

    @property
    def functional_labels(self) -> tuple[str, ...]:
        markers = (" ".join(marker.lower().split()) for marker in _FUNCTIONAL.findall(self.text))
        return tuple(dict.fromkeys(markers))

    @property
    def example_labels(self) -> tuple[str, ...]:
        if self.form is Form.BULLET:
            return ("bullet",)
        return tuple(name for name, it in EXAMPLE_MARKERS.items() if re.match(it, self.text))

    @property
    def is_labelled(self) -> bool:
        return bool(self.functional_labels or self.example_labels)


def split_segments(
    text: str, passages: list[Passage], parameters: Collection[str]
) -> list[Segment]:
    return [
        Segment(span.of(text), span, passage.form, passage.context)
        for passage in passages
        for span in (
            _sentence_spans(text, passage, parameters)
            if passage.form in (Form.PROSE, Form.BULLET)
            else [passage.span]
        )
        if span.end > span.start
    ]


def to_sentences(text: str, passages: list[Passage], parameters: Collection[str]) -> list[Sentence]:
    """Return the prose of the passages, with each list tied to the words that lead into it."""
    sentences: list[Sentence] = []
    leader: int | None = None
    for passage in passages:
        context, is_bullet = passage.context, passage.form is Form.BULLET
        if leader is not None and (
            sentences[leader].context != context or passage.form not in (Form.PROSE, Form.BULLET)
        ):
            leader = None
        if context.is_label or not (is_bullet or passage.form is Form.PROSE):
            continue
        for index, span in enumerate(_sentence_spans(text, passage, parameters)):
            marker = _BULLET.match(text, *span) if is_bullet else None
            span = Span(marker.end(), span.end) if marker else span
            lead_in = "" if leader is None else sentences[leader].text
            sentence = Sentence(
                span.of(text), span, context, lead_in * lead_in.endswith(":"), is_bullet
            )
            if is_bullet and index == 0 and leader is not None:
                sentences[leader] = _with_key(sentences[leader], sentence, text)
            if sentence.text:
                leader = leader if is_bullet else len(sentences)
                sentences.append(sentence)
    return sentences


def _with_key(leader: Sentence, bullet: Sentence, text: str) -> Sentence:
    def column(sentence: Sentence) -> int:
        return sentence.span.start - text.rfind("\n", 0, sentence.span.start)

    is_nested = leader.keys and column(bullet) > column(leader.keys[0])
    return leader if is_nested else replace(leader, keys=(*leader.keys, bullet))


def _sentence_spans(text: str, passage: Passage, parameters: Collection[str]) -> Iterator[Span]:
    start, end = passage.span
    bullet = _BULLET.match(text, start, end) if passage.form is Form.BULLET else None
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
            case "stop":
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
