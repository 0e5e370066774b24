"""Find a module's top-level definitions without parsing it, so that each can be parsed on demand."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from slice_engine.syntax.nodes import COMMENT, STRING
from slice_engine.syntax.text import Span

# One match runs up to the next line that starts at the margin, outside any string.
_NEXT_STATEMENT = re.compile(
    rf"(?:[^\"'#\r\n]++|[\r\n](?![^\s#)\]])|{COMMENT}|{STRING}|[\"'])*+[\r\n]"
    r"(?P<head>@|(?:async[ \t]+)?(?:def|class)[ \t]+(?P<name>\w+)|)"
)
_MAY_BIND_OTHERS = re.compile(r"global|exec\b|__all__")


class Chunk(NamedTuple):
    span: Span
    name: str = ""
    """The one name that it binds, if it is a definition that can be read without the rest."""


def chunks_of(text: str) -> Iterator[Chunk]:
    has_models = "pydantic" in text  # Whether a class is a model depends on the classes above it.
    start, name, is_decorated = int(text.startswith("\ufeff")), "", False

    def chunk(end: int) -> Chunk:
        code = text[start:end]
        binds_others = _MAY_BIND_OTHERS.search(code)
        is_alone = name.isascii() and not (binds_others or (has_models and "class " in code))
        return Chunk(Span(start, end), name if is_alone else "")

    match = _NEXT_STATEMENT.match(text)
    while match:
        if (head := match["head"]) and not is_decorated:
            yield chunk(match.start("head"))
            start = match.start("head")
        name, is_decorated = match["name"] or "", head == "@" or (is_decorated and not head)
        match = _NEXT_STATEMENT.match(text, match.end())
    yield chunk(len(text))
