"""Find the exceptions that a docstring documents, and its entries for missing parameters."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from slice_engine.readers.docstring.document import DocstringDocument
from slice_engine.readers.docstring.segments import Form, Section
from slice_engine.readers.docstring.sentences import split_segments
from slice_engine.syntax.text import Span

_RAISING = r"(?i)\b(?:rais|throw)|발생"
_EXCEPTION = r"(?<![\w.])(?:[A-Za-z_]\w*\.)*(?:[A-Z][A-Za-z0-9]*)?(?:Error|Exception)(?![A-Za-z])"


class NamedEntry(NamedTuple):
    name: str
    span: Span


def documented_exceptions(document: DocstringDocument) -> Iterator[NamedEntry]:
    """Yield each exception that is said to be raised, with its whole entry or its sentence."""
    entry: NamedEntry | None = None
    passages = document.layout.passages
    for passage in passages:
        name = passage.context.exception
        if entry and name == entry.name and passage.form is not Form.HEADING:
            entry = NamedEntry(entry.name, Span(entry.span.start, passage.span.end))
            continue
        yield from filter(None, [entry])
        entry = NamedEntry(name, passage.span) if name else None
    yield from filter(None, [entry])
    naming = (part for part in passages if "Error" in part.text or "Exception" in part.text)
    for segment in split_segments(document.text, naming, document.signature.names):
        context = segment.context
        is_prose = segment.is_prose and not context.exception
        if is_prose and (context.section is Section.RAISES or re.search(_RAISING, segment.text)):
            for name in dict.fromkeys(re.findall(_EXCEPTION, segment.text)):
                if name != "Error":
                    yield NamedEntry(name, segment.span)


def unknown_parameters(document: DocstringDocument) -> Iterator[NamedEntry]:
    """Yield each name that is listed as a parameter, and is not in the signature."""
    signature = document.signature
    # The entry may be for an inherited field, or for one of `*args` or `**kwargs`.
    if signature.is_partial or signature.starred:
        return
    # A docstring that opens with calls of its function may name each form of one argument.
    if re.match(rf"\s*{re.escape(signature.name)}\(", document.text):
        return
    for passage in document.layout.passages:
        is_listed = passage.context.lists_signature and passage.form is Form.HEADING
        for name in passage.context.unknown_names if is_listed else ():
            places = [found.span() for found in re.finditer(rf"\b{name}\b", passage.text)]
            if places and name != signature.receiver:
                yield NamedEntry(name, Span(*places[-1]).shifted(passage.span.start))
