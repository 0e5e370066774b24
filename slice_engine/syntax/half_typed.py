"""Find the argument that is being typed at the cursor, and mend the code around it so that it parses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import COMMENT, STRING
from slice_engine.syntax.text import Span

_TOKEN = re.compile(rf"""(?P<comment>{COMMENT})|{STRING}|(?P<quote>["'])|[][(){{}},=]""")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_BLANK = re.compile(rf"(?:\s|(?:{COMMENT})[\r\n])*+")
_ARGUMENT_END = re.compile(r"[ \t]*(?:[]),}#\r\n]|\Z)")
_CALLEE = re.compile(r"(?<![\w.)\]])(?<!def )(?<!class )(\w+)[\w.]*\Z")


class Slot(NamedTuple):
    """A string within brackets, or an empty place where one could go."""

    span: Span
    """The string's content, without its quotes."""
    quote: str
    """Empty where no string has been begun."""
    is_closed: bool
    brackets: tuple[int, ...]
    """The offset of each bracket that is open there, outermost first."""

    def spelled(self, value: object) -> str:
        """Return a constant as it is typed here."""
        if not isinstance(value, str):
            return repr(value)
        quote = self.quote or '"'
        escaped = (f"\\{quote}" if letter == quote else repr(letter)[1:-1] for letter in value)
        return "".join(escaped if self.quote else [quote, *escaped, quote])


def slot_at(module: Module, offset: int) -> Slot | None:
    text, line = module.text, module.lines.around(offset)
    starts = [*(block.origin for block in module.blocks), *(span.start for span in module.broken)]
    start = max((start for start in starts if start <= offset), default=offset)
    brackets: list[int] = []
    last = None
    for token in _TOKEN.finditer(text, start, offset):
        if not token["comment"]:
            last = token
        if token["quote"]:  # The search stops at the cursor, so a string around it has no end.
            break
        if token[0] in _CLOSERS:
            brackets.append(token.start())
        elif token[0] in _CLOSERS.values():
            del brackets[-1:]
    if not (last and any(text[bracket] == "(" for bracket in brackets)):
        return None
    if not last["quote"]:
        is_empty = _BLANK.fullmatch(text, last.end(), offset) and _ARGUMENT_END.match(text, offset)
        is_slot = is_empty and last[0] in "([{,="
        return Slot(Span(offset, offset), "", False, tuple(brackets)) if is_slot else None
    if last.start() < line.start or re.match(r"""[\w"']""", text[last.start() - 1]):
        return None  # It is a string with a prefix or with three quotes.
    # In `f("|, b="x")` the next quote opens another string, so one is left over.
    tokens = [*_TOKEN.finditer(text, last.start(), line.end)]
    is_closed = not any(token["quote"] for token in tokens)
    end = tokens[0].end() - 1 if is_closed else offset
    return Slot(Span(last.end(), end), last[0], is_closed, tuple(brackets))


def filled(module: Module, slot: Slot, word: str) -> Module | None:
    """Return the module with a string that holds `word` in the slot, if that can be made to parse."""
    for text in _repairs(module, slot, repr(word)):
        repaired, offset = Module(text, module.path, module), text.rindex(word)
        block = repaired.block_at(offset)
        if block and block.is_intact and not block.scopes and word in block.code.text:
            return repaired
    return None


def _repairs(module: Module, slot: Slot, literal: str) -> Iterator[str]:
    """Yield the likeliest first."""
    text, start = module.text, slot.span.start - len(slot.quote)
    head, rest = text[:start] + literal, text[slot.span.end + slot.is_closed :]
    next_lines = text[module.lines.around(start).end :]
    closers = "".join(_CLOSERS[text[bracket]] for bracket in reversed(slot.brackets))
    yield head + rest
    yield f"{head},{rest}"
    yield from (head + closers + ending + next_lines for ending in ("", ":", ": pass"))
    yield from (f"{head}{closers[:count]},{next_lines}" for count in range(len(closers)))

    # More is wrong, such as a `try` with no `except` yet. A call of a global can stand by itself.
    depth = closers.index(")") + 1
    bracket = slot.brackets[-depth]
    callee = _CALLEE.search(text, module.lines.around(bracket).start, bracket)
    around = "".join(span.of(text) for span in module.broken if span.touches(start))
    if callee and not re.search(rf"(?<![\w.])(?<!import )(?<!as ){callee[1]}\b(?![.(])", around):
        yield f"{text}\n{head[callee.start() :]}{closers[:depth]}\n"
