"""Convert between the engine's offsets and the client's positions. Nothing else does."""

from lsprotocol import types

from slice_engine.syntax.text import Lines, Span

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    def __init__(self, lines: Lines, encoding: str, origin: int = 0) -> None:
        """`origin` is the offset of the first line, which in a notebook's cell is not 0."""
        self._origin = origin
        self._lines = lines
        self._codec, self._unit = _CODECS[encoding]

    def offset(self, position: types.Position) -> int:
        return self._origin + self._own_offset(position)

    def _own_offset(self, position: types.Position) -> int:
        if position.line >= len(self._lines.starts):
            return len(self._lines.text)
        span = self._lines.span(position.line)
        line = span.of(self._lines.text)
        if line.isascii():
            return span.start + min(position.character, len(line))
        units = 0
        for column, character in enumerate(line):
            units += self._width(character)
            if units > position.character:
                return span.start + column
        return span.end

    def span(self, between: types.Range) -> Span:
        return Span(*sorted([self.offset(between.start), self.offset(between.end)]))

    def as_json(self, offset: int) -> dict[str, int]:
        offset = min(max(offset - self._origin, 0), len(self._lines.text))
        line, column = self._lines.position(offset)
        before = self._lines.text[offset - column : offset]
        return {"line": line, "character": column if before.isascii() else self._width(before)}

    def range(self, span: Span) -> types.Range:
        start, end = (types.Position(**self.as_json(offset)) for offset in span)
        return types.Range(start=start, end=end)

    def range_as_json(self, span: Span) -> dict[str, object]:
        return {"start": self.as_json(span.start), "end": self.as_json(span.end)}

    def _width(self, text: str) -> int:
        return len(text.encode(self._codec, "surrogatepass")) // self._unit
