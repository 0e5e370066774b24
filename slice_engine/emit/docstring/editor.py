"""Work out where new text goes in a docstring, and how it is indented and wrapped."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, takewhile

from slice_engine.emit.docstring.literal import edited_literal
from slice_engine.emit.docstring.style import Markup, ProjectStyle, commonest, markups_in
from slice_engine.readers.docstring.layout import lay_out
from slice_engine.readers.docstring.segments import Form, Section, Segment
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import docstring_of
from slice_engine.syntax.signature import DocstringOwner, Signature
from slice_engine.syntax.text import Edit, Lines, Span, apply_edits, indent_of, newline_of

# A quoted value is never broken, since the break would become part of it.
_WORD = re.compile(r"""(?:"(?:[^"\\]|\\.)*"|(?<!\w)'(?:[^'\\]|\\.)*'|\S)+""")
_SIGNATURE_SECTIONS = (Section.PARAMETERS, Section.RESULT, Section.ATTRIBUTES, Section.RAISES)
_FIELD = re.compile(r"[:@](?:param|arg|key|kw|type|return|rtype|yield|raise|except)")
_EXAMPLES_TITLES = {Markup.GOOGLE: ("Examples:",), Markup.NUMPY: ("Examples", "--------")}
_TAB_WIDTH = 4


@dataclass(frozen=True)
class DocstringEditor:
    """One docstring. Each `with_` method returns an edit to its text, which `edited` applies."""

    span: Span
    """Where the docstring stands in the module."""
    literal: str
    text: str
    signature: Signature
    markup: Markup
    width: int
    margin: str
    """The indentation of the literal's line."""
    newline: str

    @classmethod
    def of(
        cls, module: Module, function: Function, part: int, style: ProjectStyle
    ) -> "DocstringEditor":
        """`part` says which of the docstrings that speak for the function is meant."""
        span, text = function.docstring_spans[part], docstring_of(function.docstring_owners[part])
        signature = (
            replace(function.signature, source=DocstringOwner.OWN) if part else function.signature
        )
        markup = commonest(markups_in(text)) or style.markup
        margin = indent_of(module.lines.around(span.start).of(module.text))
        newline = newline_of(module.text[span.start :])
        return cls(
            span, span.of(module.text), text, signature, markup, style.width, margin, newline
        )

    def edited(self, edit: Edit) -> "DocstringEditor | None":
        """Return None if the literal cannot hold the new text."""
        if literal := edited_literal(self.literal, edit, self.newline):
            return replace(self, literal=literal, text=apply_edits(self.text, [edit]))
        return None

    def entry_of(self, name: str) -> Segment | None:
        """Return the heading of a parameter's entry."""
        return next((entry for entry in self._headings if name in entry.context.parameters), None)

    def with_sentence(self, heading: Segment, sentence: str, *, on_new_line: bool = False) -> Edit:
        """Add a sentence to an entry: to its prose, or else as a paragraph at its end."""
        after = self._passages[self._passages.index(heading) + 1 :]
        body = [
            passage
            for passage in takewhile(lambda passage: passage.form is not Form.HEADING, after)
            if passage.context == heading.context
        ]
        end = max([self._block_end(heading.span.start), *(passage.span.end for passage in body)])
        indent = self._indent_within(heading.span.start, end)
        prose = [
            passage
            for passage in body
            if passage.form is Form.PROSE and self._indent_at(passage.span.end) <= indent
        ]
        if on_new_line and prose and prose[-1].span.end == end and self.text[end - 1] == ".":
            return self._inserted(end, f"\n{self._wrapped(indent, sentence, indent)}")
        if prose and prose[-1].span.end == end and not self.text[:end].endswith(tuple(":;,")):
            return self._continued(end, sentence, indent, stop=True)
        if prose and self.text[: prose[0].span.end].endswith("."):
            return self._continued(prose[0].span.end, sentence, indent)
        if not body and end == heading.span.end and self.markup is not Markup.NUMPY:
            return self._continued(end, sentence, indent)
        gap = "\n" if body else ""
        return self._inserted(end, f"\n{gap}{self._wrapped(indent, sentence, indent)}")

    def with_paragraph(self, sentence: str) -> Edit:
        """Add a sentence before the sections, joining a paragraph of similar ones if there is one."""
        kind = r"Raises \w+ if .*\." if sentence.startswith("Raises ") else r"[^.]* must .*\."
        titles = [*self._titles, *self._fields]
        start = min((title.span.start for title in titles), default=None)
        end = self._end_before(start) or self._end_before(None)
        for passage in self._passages[1:]:
            is_alike = re.fullmatch(kind, passage.span.of(self.text), re.DOTALL)
            if is_alike and passage.form is Form.PROSE and passage.span.end == end:
                return self._continued(end, sentence, self._indent_at(end))
        return self._inserted(end, f"\n\n{self._wrapped(self._margin, sentence, self._margin)}")

    def with_refusals(self, exception: str, cases: Sequence[str]) -> Edit:
        """Say that the exception is raised in each of the cases."""
        clauses = ", or if ".join(cases)
        if self.markup is Markup.PLAIN:
            return self.with_paragraph(f"Raises {exception} if {clauses}.")
        entries = [entry for entry in self._headings if entry.context.exception]
        for heading in entries:
            if same_exception(heading.context.exception, exception):
                return self.with_sentence(heading, f"If {clauses}.", on_new_line=True)
        if self.markup is Markup.SPHINX:
            return self._with_field(exception, clauses, entries)
        return self._with_entry(exception, clauses, entries)

    def with_doctest(self, lines: Sequence[str]) -> Edit:
        """Add a doctest after the last one, or else where the style keeps its examples."""
        doctests = [passage for passage in self._passages if passage.form is Form.DOCTEST]
        titles = [title for title in self._titles if title.context.section is Section.EXAMPLES]
        indent = self._margin + self._step * (self.markup is Markup.GOOGLE)
        if doctests:
            end, indent = doctests[-1].span.end, self._indent_at(doctests[-1].span.start)
            lead = "\n"
        elif titles:
            end, lead = self._section_end(titles[-1]), "\n\n"
        else:
            title = _EXAMPLES_TITLES.get(self.markup, ())
            end, lead = self._end_before(None), "\n\n"
            lead += "".join(f"{self._margin}{line}\n" for line in title)
        return self._inserted(end, lead + "\n".join(indent + line for line in lines))

    def _with_field(self, exception: str, clauses: str, entries: list[Segment]) -> Edit:
        """Add a Sphinx `:raises:` field."""
        last = (entries or self._fields)[-1:]
        indent = self._indent_at(last[0].span.start) if last else self._margin
        name = "@raise" if last and self.text[last[0].span.start] == "@" else ":raises"
        name = entries[-1].span.of(self.text).split()[0] if entries else name
        lines = self._wrapped(indent, f"{name} {exception}: If {clauses}.", indent + self._step)
        if last:
            return self._inserted(self._block_end(last[0].span.start), f"\n{lines}")
        return self._inserted(self._place_for_section(), f"\n\n{lines}")

    def _with_entry(self, exception: str, clauses: str, entries: list[Segment]) -> Edit:
        """Add an entry to a Google or NumPy `Raises` section, and the section if it is missing."""
        is_numpy = self.markup is Markup.NUMPY
        title_indent = self._indent_at(self._titles[0].span.start) if self._titles else self._margin
        indent = title_indent + self._step * (not is_numpy)
        indent = self._indent_at(entries[-1].span.start) if entries else indent
        deeper = indent + self._step
        if is_numpy:
            entry = f"{indent}{exception}\n{self._wrapped(deeper, f'If {clauses}.', deeper)}"
        else:
            entry = self._wrapped(indent, f"{exception}: If {clauses}.", deeper)
        if entries:
            return self._inserted(self._block_end(entries[-1].span.start), f"\n{entry}")
        if titles := [title for title in self._titles if title.context.section is Section.RAISES]:
            return self._inserted(self._section_end(titles[0]), f"\n{entry}")
        title = f"Raises\n{title_indent}------" if is_numpy else "Raises:"
        return self._inserted(self._place_for_section(), f"\n\n{title_indent}{title}\n{entry}")

    def _place_for_section(self) -> int:
        """A new section goes after the arguments and the result, and before notes and examples."""
        if own := [title for title in self._titles if title.context.section in _SIGNATURE_SECTIONS]:
            return self._section_end(own[-1])
        first = self._titles[0].span.start if self._titles else None
        return self._end_before(first) or self._end_before(None)

    def _section_end(self, title: Segment) -> int:
        end = self._block_end(title.span.start)
        if self.markup is not Markup.NUMPY and end > title.span.end:
            return end
        later = (other.span.start for other in self._titles if other.span.start > title.span.start)
        return self._end_before(next(later, None))

    def _block_end(self, offset: int) -> int:
        """Return the end of a line and of the deeper ones that follow it."""
        depth = _width(self._indent_at(offset))
        below = self._below(offset)
        deeper = takewhile(lambda line: _width(self._indent_at(line.start)) > depth, below)
        return [self._lines.around(offset).stripped(self.text), *deeper][-1].end

    def _end_before(self, offset: int | None) -> int:
        return len(self.text[:offset].rstrip())

    def _below(self, offset: int) -> Iterator[Span]:
        numbers = range(self._lines.position(offset)[0] + 1, len(self._lines.starts))
        lines = (self._lines.span(number).stripped(self.text) for number in numbers)
        return (line for line in lines if line.end > line.start)

    def _indent_at(self, offset: int) -> str:
        line = self._lines.around(offset)
        return indent_of(line.of(self.text)) if line.start else self._margin

    def _indent_within(self, start: int, end: int) -> str:
        """Return the indentation of an entry's continuation lines."""
        second = next((line for line in self._below(start) if line.start < end), None)
        return self._indent_at(second.start) if second else self._indent_at(start) + self._step

    def _continued(self, end: int, sentence: str, indent: str, *, stop: bool = False) -> Edit:
        """Add a sentence on the line that ends there. With `stop`, end the one before it first."""
        line = self._lines.around(end)
        before = self.text[line.start : end]
        if not line.start:  # The prefix and the quotes take room on the first line.
            prefix = self.literal[0] if self.literal[0].isalpha() else ""
            before = f'{self.margin}{prefix}"""{before}'
        lacks_stop = stop and not re.search(r"[.!?。][)\"'`*]*$", before)
        whole = self._wrapped(before + (". " if lacks_stop else " "), sentence, indent)
        return self._inserted(end, whole[len(before) :])

    def _wrapped(self, opening: str, words: str, indent: str) -> str:
        lines, space = [opening], ""
        for word in _WORD.findall(words):
            if lines[-1].strip() and _width(f"{lines[-1]}{space}{word}") > self.width:
                lines[-1:], space = [lines[-1].rstrip(), indent], ""
            lines[-1] += space + word
            space = " "
        return "\n".join(lines)

    def _inserted(self, offset: int, addition: str) -> Edit:
        rest = self.text[offset:]
        if rest.strip(" \t"):
            # White space at the end of the author's line stays on that line.
            trailing = len(indent_of(rest)) if addition.startswith("\n") else 0
            return Edit(Span(offset, offset).shifted(trailing), addition)
        return Edit(Span(offset, len(self.text)), f"{addition}\n{self.margin}")

    @cached_property
    def _lines(self) -> Lines:
        return Lines(self.text)

    @cached_property
    def _margin(self) -> str:
        """The indentation of the text, which need not be that of the quotes."""
        indents = [
            indent_of(self._lines.around(line.start).of(self.text)) for line in self._below(0)
        ]
        return min([*indents, self.margin], key=_width)

    @cached_property
    def _step(self) -> str:
        """One level of indentation, as the author indents under a title or an entry."""
        is_nested = self.markup is Markup.GOOGLE
        entries = [entry for entry in self._headings if entry.context.parameters]
        for heading in self._titles if is_nested else entries:
            own = self._indent_at(heading.span.start)
            for below in islice(self._below(heading.span.start), 1):
                deeper = self._indent_at(below.start)
                if deeper > own and _width(deeper.removeprefix(own)) <= _TAB_WIDTH:
                    return deeper.removeprefix(own)
        return "\t" if "\t" in self.margin else "    "

    @cached_property
    def _passages(self) -> list[Segment]:
        return lay_out(self.text, self.signature).passages

    @cached_property
    def _headings(self) -> list[Segment]:
        return [passage for passage in self._passages if passage.form is Form.HEADING]

    @cached_property
    def _fields(self) -> list[Segment]:
        return [entry for entry in self._headings if _FIELD.match(self.text, entry.span.start)]

    @cached_property
    def _titles(self) -> list[Segment]:
        """The headings of sections. In NumPy's style, only the underlined ones count."""
        shape = r".*\n\s*[-=~]+" if self.markup is Markup.NUMPY else r"[A-Z][\w ]*::?"
        return [
            title
            for title in self._headings
            if re.fullmatch(shape, title.span.of(self.text))
            and not (
                title.context.parameters or title.context.exception or title.context.unknown_names
            )
        ]


def same_exception(one: str | None, other: str | None) -> bool:
    return (one or "").rpartition(".")[2] == (other or "").rpartition(".")[2]


def _width(line: str) -> int:
    return len(line.expandtabs(_TAB_WIDTH))
