"""Cut a text where its blocks would be cut, without parsing it, and name the lone definitions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from slice_engine.syntax.nodes import COMMENT, STRING
from slice_engine.syntax.text import Span

_MARGIN = re.compile(
    rf"{COMMENT}|{STRING}|[\r\n](?P<line>@|(?:async[ \t]+)?(?P<keyword>def|class)[ \t]+(?P<name>\w+)|(?=[^\s#)\]]))"
)
_REACHES_OUT = re.compile(r"global|exec\b|__all__")


class Chunk(NamedTuple):
    span: Span
    name: str = ""
    """The one name that it binds, if it is a definition that can be read without the rest."""


def chunks_of(text: str) -> Iterator[Chunk]:
    has_models = "pydantic" in text  # A class is a model if one above it is.
    start, name, is_decorated = int(text.startswith("\ufeff")), "", False

    def chunk(end: int) -> Chunk:
        is_alone = name.isascii() and not _REACHES_OUT.search(text, start, end)
        is_alone = is_alone and not (has_models and text.find("class ", start, end) >= 0)
        return Chunk(Span(start, end), name if is_alone else "")

    for match in _MARGIN.finditer(text):
        if (line := match["line"]) is None:
            continue
        if line and not is_decorated:
            yield chunk(match.start("line"))
            start = match.start("line")
        name, is_decorated = match["name"] or "", line == "@" or (is_decorated and not line)
    yield chunk(len(text))
