"""Split a sentence into words, numbers, quoted values and signs."""

import functools
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from slice_engine.contract.conditions import Constant
from slice_engine.syntax.nodes import UNKNOWN, literal_value, parse_expression
from slice_engine.syntax.text import Span


class Token(NamedTuple):
    word: str
    """What phrases match: the text in lower case. Empty for quoted text and marked names."""
    span: Span
    name: str | None = None
    """The parameter that it may stand for."""
    value: Constant | None = None
    text: str = ""
    """A word as it was written."""


# A hyphen between words is dropped, except where "2-tuples" would become "2 tuples".
_TOKEN = re.compile(
    r"""(?::[\w:]{1,20}:)?(?P<ticks>`{1,2})(?P<code>[^`]{1,300})(?P=ticks)
    | \$(?P<math>[^$]{1,100})\$
    | (?<![\w*])(?P<stars>\*{1,2})(?P<stressed>[A-Za-z_]\w*)(?P=stars)(?![A-Za-z0-9])
    | (?P<quoted>"[^"]{0,300}" | “[^“”]{0,300}” | ‘[^‘’]{0,300}’
        | (?<![A-Za-z0-9])'[^']{0,300}'(?![A-Za-z0-9]))
    | (?P<number>0[xX][0-9a-fA-F]{1,32}
        | (?:\d{1,3}(?:,\d{3})+(?!\d)|\d[\d_]{0,40}|(?<![\w.])(?=\.\d))(?:\.\d+)?(?:[eE][-+]?\d{1,3})?
          (?!st\b|nd\b|rd\b|th\b))
    | (?P<word>(?i:e\.g\.|i\.e\.|can['’]t|won['’]t|n['’]t|['’]s\b) | self\.[A-Za-z_]\w*
        | (?:[A-Za-z_]\w{0,30}\.){1,4}[A-Z]\w{0,60}(?:Error|Exception) | [가-힣]
        | [^\W가-힣]+?(?=n['’]t) | [^\W가-힣]+)
    | (?P<hyphen>(?<=[A-Za-z]{2})-(?:(?=[A-Za-z]{2})(?!tuples)|\n) | (?<=\d)-(?=[A-Za-z]{2})(?!tuples))
    | (?P<sign><=|>=|==|!=|\*\*|//|\.{2,3}|--|\\[a-z]+|\S)""",
    re.VERBOSE,
)
_SPELLINGS = {
    "≤": "<=", "⩽": "<=", r"\le": "<=", r"\leq": "<=", r"\lt": "<", "≠": "!=", r"\ne": "!=",
    "≥": ">=", "⩾": ">=", r"\ge": ">=", r"\geq": ">=", r"\gt": ">", r"\neq": "!=", "−": "-",
    "–": "-", "—": "--", "^": "**", "×": "*", r"\times": "*", r"\cdot": "*", "∈": "in", "∞": "inf",
    "=": "==", "n't": "not", "can't": "cannot", "an": "a", "...": "..", "。": ".",
    "nonnegative": "non negative", "nonpositive": "non positive", "nonzero": "non zero",
    "nonempty": "non empty", "nondecreasing": "non decreasing", "nonincreasing": "non increasing",
    "lowercase": "lower case", "uppercase": "upper case", "whitespace": "white space",
}  # fmt: skip
_BEFORE_PATTERN = re.compile(r"\b(?:pattern|regexp?|regular expression)\s+$")
_NAMED_VALUES = {"None": None, "True": True, "False": False}


def tokenize(text: str, origin: int, parameters: Collection[str]) -> list[Token]:
    """Return the tokens of a sentence that starts at `origin`, without its final stop."""
    tokens = list(_tokens(text, origin, tuple(parameters)))
    while tokens and tokens[-1].word in (".", ";", "!", ","):
        tokens.pop()
    return tokens


def _tokens(text: str, origin: int, parameters: tuple[str, ...]) -> Iterator[Token]:
    for match in _TOKEN.finditer(text):
        span = Span(match.start() + origin, match.end() + origin)
        if match.lastgroup in ("word", "sign"):
            yield from _plain(match.group(), span, parameters)
        elif match["code"] and _BEFORE_PATTERN.search(
            text, max(match.start() - 30, 0), match.start()
        ):
            yield Token("", span, value=Constant(match["code"]))
        elif inner := match["code"] or match["math"] or match["stressed"]:
            yield from _marked(inner.strip(), span, parameters)
        elif quoted := match["quoted"]:
            yield _quoted(quoted, span, parameters)
        elif number := match["number"]:
            value = literal_value(parse_expression(number.replace(",", "")))
            yield Token(number, span, value=None if value is UNKNOWN else Constant(value))


def _marked(code: str, span: Span, parameters: tuple[str, ...]) -> Iterator[Token]:
    """Read what stands in backticks or stars. Every part keeps the span of the whole."""
    if code.lstrip("*") in parameters:
        yield Token("", span, name=code.lstrip("*"))
    else:
        yield from (token._replace(span=span) for token in _tokens(code, 0, parameters))


def _quoted(quoted: str, span: Span, parameters: Collection[str]) -> Token:
    text = re.sub(r"\s*\n\s+(?=\S)", " ", quoted[1:-1])
    # In a raw docstring "\n" still means a line break to its reader.
    escaped = literal_value(parse_expression(quoted)) if "\\" in text else text
    value = Constant(escaped if isinstance(escaped, str) else text)
    return Token("", span, text if text in parameters else None, value)


def _plain(text: str, span: Span, parameters: tuple[str, ...]) -> list[Token]:
    lowered = text.lower().replace("’", "'")
    if text in _NAMED_VALUES:
        return [Token(lowered, span, value=Constant(_NAMED_VALUES[text]))]
    bare = text.removeprefix("\\")
    if name := bare if bare in parameters else _by_lower_case(parameters).get(bare.lower()):
        return [Token(lowered, span, name, text=text)]
    if lowered in _SPELLINGS:
        return [Token(word, span, text=text) for word in _SPELLINGS[lowered].split()]
    return [Token(lowered, span, text=text)]


@functools.lru_cache(maxsize=1)
def _by_lower_case(parameters: tuple[str, ...]) -> dict[str, str]:
    lowered = [name.lower() for name in parameters]
    return {name.lower(): name for name in parameters if lowered.count(name.lower()) == 1}
