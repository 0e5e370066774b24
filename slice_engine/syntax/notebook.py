"""A notebook as one Python text, in which each cell has the earlier ones in scope.

A marker line opens each cell, so the cells can be found from the text alone, even after
an edit. Cells count from 0 here, and those that are not Python are empty.
"""

import re
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

from slice_engine.base.errors import SliceError
from slice_engine.syntax.magics import CELL_MAGIC, mask_magics
from slice_engine.syntax.text import (
    Edit,
    Lines,
    Place,
    Span,
    apply_edits,
    skip,
    smallest_edit,
    split_lines,
)

_SEPARATOR = "\x1e"
_MARK = f"#{_SEPARATOR}\n"
# Colab's forms and Quarto's options work only at the top of a cell, as cell magics do.
_HEAD = re.compile(
    rf"(?:(?:[ \t]*(?:#[^\r\n]*)?(?:\r\n?|\n))*[ \t]*{CELL_MAGIC}[^\r\n]*(?:\r\n?|\n))?"
    r"(?:# ?[|@][^\r\n]*(?:\r\n?|\n))*"
)


class Notebook:
    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = tuple(cells)
        self._masked = [_masked(cell) for cell in self.cells]
        self.text = "".join(f"{_MARK}{cell}\n" for cell in self._masked)
        self._spans = cell_spans(self.text)

    def to_cell(self, offset: int) -> tuple[int, int]:
        """Return the cell that an offset of the text lies in, and the offset within it."""
        index = cell_at(self._spans, offset)
        return index, min(max(offset - self._spans[index].start, 0), len(self.cells[index]))

    def from_cell(self, index: int, offset: int) -> int:
        return self._spans[index].start + offset

    def cell_edits(self, edits: Iterable[Edit]) -> dict[int, Edit]:
        """Turn edits of the text into one edit for each cell that they change."""
        changed = self.changed_cells(apply_edits(self.text, edits))
        return {index: smallest_edit(self.cells[index], new, 0) for index, new in changed.items()}

    def changed_cells(self, text: str) -> dict[int, str]:
        """Return the cells that differ in an edited text, with their magics put back."""
        edited = [span.of(text).removesuffix("\n") for span in cell_spans(text)]
        if len(edited) != len(self.cells):
            raise SliceError("the change does not keep to the cells, so nothing was applied")
        return {
            index: self._unmasked(index, cell)
            for index, cell in enumerate(edited)
            if cell != self._masked[index]
        }

    def _unmasked(self, index: int, edited: str) -> str:
        originals: dict[str, deque[str]] = defaultdict(deque)
        masks, lines = split_lines(self._masked[index]), split_lines(self.cells[index])
        for mask, line in zip(masks, lines, strict=True):
            originals[mask.rstrip("\r\n")].append(line.rstrip("\r\n"))
        restored = []
        for line in split_lines(edited):
            words = line.rstrip("\r\n")
            waiting = originals[words]
            restored.append(waiting.popleft() + line[len(words) :] if waiting else line)
        cell = "".join(restored)
        # A mask that was reindented, say, would otherwise be saved in place of its magic.
        lost = {mask.strip() for mask, line in zip(masks, lines, strict=True) if mask != line}
        if _masked(cell) != edited or lost & {line.strip() for line in restored} - {""}:
            raise SliceError(
                f"the change would disturb a magic in cell {index + 1}, so nothing was applied"
            )
        return cell


def cell_spans(text: str) -> list[Span]:
    """Return each cell with a last line break, or nothing if the text is not a notebook's."""
    if not text.startswith(_MARK):
        return []
    marks = [mark.start() for mark in re.finditer(_MARK, text)]
    ends = [*marks[1:], len(text)]
    return [Span(mark + len(_MARK), end) for mark, end in zip(marks, ends, strict=True)]


def cell_at(cells: Sequence[Span], offset: int) -> int:
    return max(bisect_right(cells, offset, key=lambda cell: cell.start) - 1, 0)


def place_in(lines: Lines, cells: Sequence[Span], offset: int) -> Place:
    line, column = lines.position(offset)
    if not cells:
        return Place(line + 1, column + 1)
    index = cell_at(cells, offset)
    first_line, _ = lines.position(cells[index].start)
    return Place(line - first_line + 1, column + 1, index + 1)


def cell_body(text: str, cell: Span) -> Span:
    """Return the part of a cell below the lines that must stay at its top."""
    return Span(cell.start + skip(_HEAD, cell.of(text)), cell.end)


def _masked(cell: str) -> str:
    return mask_magics(cell.replace(_SEPARATOR, " "))
