"""Find brackets, separators and strings, where an f-string may hold any expression.

The tokenizer of Python 3.11 ends an f-string at its next quote, so it cannot do this.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from slice_engine.syntax.nodes import COMMENT, STRING
from slice_engine.syntax.text import Span

_TOKEN = re.compile(
    rf"{COMMENT}|\\\n|[=!<>]=|(?P<string>(?P<prefix>\b[A-Za-z]{{1,2}})?(?P<quote>\"\"\"|'''|[\"']))"
    r"|(?P<open>[(\[{])|(?P<close>[)\]}])|(?P<mark>[,:=!\n])"
    r"|(?P<word>\b(?:def|class|type|except|as|lazy)\b)"
)
_PLAIN = re.compile(STRING)
_FORMATTING = re.compile(r"(?i)r?[ft]|[ft]r")
_PREFIX = re.compile(r"(?i)[rub]|br|rb|r?[ft]|[ft]r")
_IN_TEXT = re.compile(r"""\\N\{[^}]*\}|\\[^{}]|[{}\n"']""")
_IN_RAW_TEXT = re.compile(r"""\\[^{}]|[{}\n"']""")


class Lexeme(NamedTuple):
    kind: str
    """`string`, `open`, `close`, or a mark or a keyword as it is written."""
    span: Span
    depth: int
    """How many brackets are around it."""
    expressions: tuple[Span, ...] | None = None
    """In an f-string or a t-string, each replacement field up to its `!` or `:`."""


class UnclosedError(Exception):
    """A string does not end as it should. Python's own parser is left to say so."""


def tokens(text: str, start: int = 0) -> Iterator[Lexeme]:
    """Yield the tokens of a text whose line breaks are all `\\n`."""
    depth = 0
    while match := _TOKEN.search(text, start):
        start, span = match.end(), Span(*match.span())
        if match.lastgroup == "string":
            token = _string(text, match, depth)
            start = token.span.end
            yield token
        elif match.lastgroup == "open":
            yield Lexeme("open", span, depth)
            depth += 1
        elif match.lastgroup == "close":
            depth -= 1
            yield Lexeme("close", span, depth)
        elif match.lastgroup and not (depth > 0 and match.group() == "\n"):
            yield Lexeme(match.group(), span, depth)


def _string(text: str, opening: re.Match[str], depth: int) -> Lexeme:
    prefix = opening["prefix"] or ""
    start = opening.start("string" if _PREFIX.fullmatch(prefix) else "quote")
    if _FORMATTING.fullmatch(prefix):
        reader = _Formatted(text, opening["quote"], is_raw="r" in prefix.lower())
        end = reader.read_text(opening.end(), is_format=False)
        return Lexeme("string", Span(start, end), depth, tuple(reader.expressions))
    if plain := _PLAIN.match(text, opening.start("quote")):
        return Lexeme("string", Span(start, plain.end()), depth)
    raise UnclosedError


class _Formatted:
    """Reads one f-string. Each method returns the offset after what it read."""

    def __init__(self, text: str, quote: str, *, is_raw: bool) -> None:
        self.expressions: list[Span] = []
        self._text = text
        self._quote = quote
        self._special = _IN_RAW_TEXT if is_raw else _IN_TEXT

    def read_text(self, start: int, *, is_format: bool) -> int:
        """Read up to the closing quote, or for a field's format up to its closing brace."""
        while match := self._special.search(self._text, start):
            found, start = match.group(), match.end()
            if self._text.startswith(self._quote, match.start()):
                if is_format:
                    break
                return match.start() + len(self._quote)
            if found in "{}" and not is_format and self._text.startswith(found, start):
                start += 1
            elif found == "{":
                start = self._read_field(start)
            elif found == "}" and is_format:
                return start
            elif found == "}" or (found == "\n" and len(self._quote) == 1 and not is_format):
                break
        raise UnclosedError

    def _read_field(self, start: int) -> int:
        for token in tokens(self._text, start):
            if token.depth < 0 or (token.depth == 0 and token.kind in ("!", ":")):
                self.expressions.append(Span(start, token.span.start))
                return self.read_text(token.span.start, is_format=True)
        raise UnclosedError
