"""Edit a docstring's text within its string literal, escaping backslashes and quotes."""

import re

from slice_engine.syntax.docstring import Docstring
from slice_engine.syntax.nodes import STRING
from slice_engine.syntax.text import Edit, Span, apply_edits

_ONE_LITERAL = re.compile(rf"(?P<prefix>[rRuU]?)(?P<quoted>{STRING})")


def edited_literal(literal: str, edit: Edit, newline: str) -> str | None:
    """Return the literal whose text is changed by `edit`, or None if it cannot hold that text."""
    if not (parts := _ONE_LITERAL.fullmatch(literal)):
        return None
    prefix, quoted = parts["prefix"], parts["quoted"]
    closing = quoted[0] * 3
    if not quoted.startswith(closing):
        literal = f"{prefix}{closing}{quoted[1:-1]}{closing}"
    docstring = Docstring.from_literal(literal)
    addition = edit.text
    if prefix.lower() != "r":
        addition = addition.replace("\\", "\\\\").replace(closing, f"\\{closing[0]}" * 3)
    start, end = (
        docstring.locate(Span(offset - 1, offset)).end if offset else len(prefix + closing)
        for offset in edit.span
    )
    changed = apply_edits(literal, [Edit(Span(start, end), addition.replace("\n", newline))])
    is_whole = _ONE_LITERAL.fullmatch(changed)
    is_exact = Docstring.from_literal(changed).text == apply_edits(docstring.text, [edit])
    return changed if is_whole and is_exact else None
