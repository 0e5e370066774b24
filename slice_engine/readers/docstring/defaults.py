"""Read the default that a parameter's entry gives."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from slice_engine.readers.docstring.document import DocstringDocument
from slice_engine.readers.docstring.segments import Form, Segment
from slice_engine.syntax.nodes import UNKNOWN, literal_of
from slice_engine.syntax.text import Span

_VALUE = r"""(?P<marks>`{0,2})(?P<value>
    "[^"\n]*" | '[^'\n]*' | \([^()]*\) | \[[^][]*\]
    | [-+]?(?:\d[\d_]*(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)? | [a-z_][\w-]* )(?P=marks)"""
_STATED = re.compile(
    rf"""(?ix) (?<![\w'"`.-]) defaults? (?:\s+value)? (?: \s+(?:is|to|of)\b:? | \s*[:=] | \s )
    \s* (?::\w+:)? {_VALUE} (?:\s+(?P<unit>[a-z]+))?? (?= \s*(?:$|[)\]]) | [.,;](?:\s|$) | \.[)\]] )"""
)
_MARKED = re.compile(rf"(?ix) (?<![^\s{{]) {_VALUE} \s+ \((?:the\s+)?default\)")
_CONDITIONAL = re.compile(
    r"(?i)\b(?:if|when|unless|otherwise|else|except|but|depend\w*|effective\w*|previous\w*|formerly)\b"
)
_GOES_ON = re.compile(r"(?i)[,;]\s*(?:or|and|for|[-\d(\['\"])")
_SENTENCE_END = re.compile(r"\.\s|$")
_WORDS = {"none": None, "true": True, "false": False}


class StatedDefault(NamedTuple):
    value: object
    """UNKNOWN if it is not a plain value, or holds only in some cases."""
    span: Span
    """The value, without its backticks."""
    phrase: Span
    is_bare: bool = False
    """Whether it is a word without quotes, which may only describe the value."""


def stated_defaults(document: DocstringDocument) -> dict[str, list[StatedDefault]]:
    """Return all that each parameter's entry says of a default."""
    found = defaultdict[str, list[StatedDefault]](list)
    passages = dict.fromkeys([*document.layout.labels, *document.layout.passages])
    for passage in passages:
        names, is_attribute = passage.context.parameters, passage.context.is_of_class
        is_text = passage.form in (Form.PROSE, Form.BULLET)
        if len(names) == 1 and is_text and not is_attribute and "efault" in passage.text:
            found[names[0]] += _defaults_in(passage)
    return found


def _defaults_in(passage: Segment) -> Iterator[StatedDefault]:
    words, (name,) = passage.text, passage.context.parameters
    for match in (*_STATED.finditer(words), *_MARKED.finditer(words)):
        code, unit = match["value"], match.groupdict().get("unit")
        value = literal_of(" ".join(code.split()) if "\n" in code else code)
        is_bare = code[0].isalpha() and code.lower() not in _WORDS
        value = code if is_bare else _WORDS.get(code.lower(), value)
        start = max(words.rfind(stop, 0, match.start()) for stop in (". ", ".\n")) + 1
        end = _SENTENCE_END.search(words, match.end())
        sentence = words[start : end.end() if end else None]
        if match.re is _STATED:
            has_cases = _CONDITIONAL.search(sentence) or _GOES_ON.match(words, match.end())
            is_plain = not (has_cases or passage.is_bullet)
            # In "Defaults to 5 minutes" the parameter may count seconds.
            before = re.findall(r"[a-z]+", f"{name} {words[: match.start()]}".lower())
            is_plain &= not unit or unit.lower() in before
        else:
            is_plain = not is_bare
        spans = (Span(*match.span(group)).shifted(passage.span.start) for group in ("value", 0))
        yield StatedDefault(value if is_plain else UNKNOWN, next(spans), next(spans), is_bare)
