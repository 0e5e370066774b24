"""Find a docstring's sections, entries, bullets and doctests, with exact spans.

It reads plain, Google, NumPy, Sphinx and epydoc layouts, also mixed. The docstring parsers on
PyPI return cleaned strings without offsets, so they cannot serve here.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from slice_engine.readers.docstring.sentences import Context, Section, Sentence
from slice_engine.syntax.docstring import DOCSTRING_BREAK
from slice_engine.syntax.signature import Signature, Source
from slice_engine.syntax.text import Span, split_lines


class Form(Enum):
    PROSE = auto()
    BULLET = auto()
    HEADING = auto()
    """A section's title, or the name and type that open an entry."""
    DOCTEST = auto()
    CODE = auto()


@dataclass(frozen=True)
class Passage:
    form: Form
    span: Span
    context: Context


class Layout(NamedTuple):
    passages: list[Passage]
    labels: list[Sentence]
    """The words that give each parameter's type, wherever the layout puts them."""


_TITLES = {
    Section.PARAMETERS: "args|arguments?|param(?:eter)?s?|(?:keyword|other|optional|required) "
    "(?:args|arguments|parameters)|kwargs|inputs|variables|인자|인수|매개변수|파라미터",
    Section.RESULT: "returns?|yields?|results?|outputs?|post-?conditions?|post|ensures|반환값?",
    Section.RAISES: "raises?|throws|exceptions?|errors|예외",
    Section.EXAMPLES: r"(?:for )?examples?(?: \d+)?|usage|doctests?|explanation|input|예시|예제",
    Section.PRECONDITIONS: "pre-?conditions?|pre|constraints?|constrain|requires|requirements?|"
    "assumes|assumptions?|expects|제약 ?조건|전제 ?조건",
    Section.TEXT: "notes?|warnings?|caution|important|remarks?|description|task|참고|주의",
    Section.ATTRIBUTES: "attributes|fields|속성",
    Section.OTHER: "see also|references?|methods|todo|warns|deprecated|authors?|rules?",
}
_TITLE = "|".join(f"(?P<{section.name}>{words})" for section, words in _TITLES.items())
_HEADING = re.compile(rf"(?:#+ |\*\*|:)?(?:{_TITLE})(?:\*\*)?(?: ?::?(?:\*\*)?(?=\s|$)|$)", re.I)
_UNDERLINE = re.compile(r"[-=~]{3,}$")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,2}[.)]|\(\d{1,2}\))\s+")
_OPTION = re.compile(r"""`{0,2}(?:'[^']*'|"[^"]*")`{0,2}(?: \(default\))?(?: ?:| +--? |$)""")
_CODE_LINE = re.compile(r"assert\b.*[(=]|def \w+\(|import [\w.]+(?:$|,| as )|from [\w.]+ import |#")
_FIELD = re.compile(r"[:@](?P<field>[a-z]+)(?: +(?P<argument>[^:`]+?))? *:(?=\s|$)")
_FIELD_SECTIONS = {
    **dict.fromkeys("param parameter arg argument key keyword kwarg".split(), Section.PARAMETERS),
    **dict.fromkeys("raise raises except exception".split(), Section.RAISES),
    **dict.fromkeys("pre precondition requires".split(), Section.PRECONDITIONS),
    **dict.fromkeys("return returns yield yields".split(), Section.RESULT),
    **dict.fromkeys("note warning".split(), Section.TEXT),
    **dict.fromkeys("ivar var".split(), Section.ATTRIBUTES),
}
_SECTIONS_WITH_ENTRIES = (Section.TEXT, Section.PRECONDITIONS, Section.RAISES)
_NAME = r"[`*\\@]{0,4}\w+[`*]{0,2}"
_NAMES = rf"(?P<names>{_NAME}(?:(?:, ?| and ){_NAME})*+)"
_ENTRY = re.compile(
    rf"(?:[-*] )?{_NAMES}(?: ?\((?P<label>(?:[^()]|\([^()]*\))*+)\))?(?: *:| +(?:--?|[–—]))(?=\s|$)"
)
_NUMPY_ENTRY = re.compile(rf"{_NAMES}(?: *: *(?P<label>.*))?$")
_TYPE_LINE = re.compile(r"\w+ : [^\s.]+(?: [^\s.]+){0,3}$")
_EXCEPTION = re.compile(
    r"(?:[-*] )?(?::\w+:)?[`~]*(?P<name>(?:\w+\.)*[A-Z]\w*)`*(?: *:| +--?|$|(?= +(?:[Ii]f|[Ww]hen) ))"
)
_DIRECTIVE = re.compile(r"\.\. (?:(?P<note>note|warning|caution|important)::)?")


class _Line(NamedTuple):
    span: Span
    text: str
    indent: int


def lay_out(text: str, signature: Signature) -> Layout:
    """Lay out each of the docstrings that speak for a function."""
    layout, start, source = Layout([], []), 0, signature.source
    for part in text.split(DOCSTRING_BREAK):
        reader = _LineReader(text, _measure(part, start), signature.names, source)
        while reader.index < len(reader.lines):
            reader.read_line()
        layout.passages.extend(reader.passages)
        layout.labels.extend(reader.labels)
        start, source = start + len(part) + len(DOCSTRING_BREAK), Source.OWN
    return layout


class _LineReader:
    def __init__(
        self, text: str, lines: list[_Line], parameters: tuple[str, ...], source: Source
    ) -> None:
        self.text = text
        self.lines = lines
        self.parameters = parameters
        self.source = source
        self.index = 0
        self.passages: list[Passage] = []
        self.labels: list[Sentence] = []
        self.section = Section.TEXT
        self.section_indent: int | None = None
        """Where a title with a colon stands. Its section ends when the text comes back there."""
        self.is_underlined = False
        self.entry: Context | None = None
        self.entry_indent = 0
        self.open_indent: int | None = None
        """The least indent at which a line continues the last passage."""

    def read_line(self) -> None:
        line = self.lines[self.index]
        self.index += 1
        if not line.text:
            self.open_indent = None
            return
        self._leave_finished(line)
        for reader in (self._literal, self._underlined, self._field, self._entry, self._titled):
            if reader(line):
                return
        self._prose(line)

    @property
    def context(self) -> Context:
        if self.entry:
            return self.entry
        if self.source is Source.GETTER and self.section is Section.TEXT:
            return Context(Section.PARAMETERS, self.parameters[:1])
        return Context(self.section, is_of_class=self.source in (Source.CLASS, Source.FIELDS))

    def _lists_arguments(self, section: Section) -> bool:
        is_of_class = self.source in (Source.CLASS, Source.FIELDS)
        return section is Section.PARAMETERS or (section is Section.ATTRIBUTES and is_of_class)

    def _leave_finished(self, line: _Line) -> None:
        is_after_gap = self.index >= 2 and not self.lines[self.index - 2].text
        if self.entry and line.indent <= self.entry_indent:
            # People wrap an entry without indenting, and go on in lower case.
            is_wrapped = not is_after_gap and line.text[0].islower() and not self.is_underlined
            if not is_wrapped or _ENTRY.match(line.text) or self._is_after_sentence():
                self.entry, self.open_indent = None, None
        if self.section_indent is not None and line.indent <= self.section_indent:
            is_first = self.passages[-1].form is Form.HEADING and not self.entry
            was_indented = self.lines[self.index - 2].indent > self.section_indent
            if not is_first and (is_after_gap or was_indented or line.indent < self.section_indent):
                self._open(Section.TEXT, None)

    def _is_after_sentence(self) -> bool:
        return self.lines[self.index - 2].text.endswith(".")

    def _open(self, section: Section, indent: int | None, is_underlined: bool = False) -> None:
        self.section, self.section_indent, self.is_underlined = section, indent, is_underlined
        self.entry, self.open_indent = None, None

    def _literal(self, line: _Line) -> bool:
        """Read a doctest, a fenced block, a directive or a line of code."""
        first = self.index - 1
        directive = _DIRECTIVE.match(line.text)
        if line.text.startswith(">>>"):
            form = Form.DOCTEST
            self._skip_while(lambda other: other.text and not other.text.startswith((">>>", "```")))
        elif directive and directive["note"]:
            self._head(line, directive.end())
            return True
        elif directive:
            form = Form.CODE
            self._skip_while(lambda other: not other.text or other.indent > line.indent)
        elif line.text.startswith("```"):
            form = Form.CODE
            self._skip_while(lambda other: not other.text.startswith((">>>", "```")) and other.text)
            self.index += any(o.text == "```" for o in self.lines[self.index : self.index + 1])
        elif _CODE_LINE.match(line.text) and not _HEADING.match(line.text):
            form = Form.CODE
            self._skip_while(lambda other: other.indent > line.indent or other.text in (")", "]"))
        else:
            return False
        span = Span(self.lines[first].span.start, self.lines[self.index - 1].span.end)
        self.passages.append(Passage(form, span.stripped(self.text), self.context))
        self.open_indent = None
        return True

    def _skip_while(self, goes_on: Callable[[_Line], object]) -> None:
        while self.index < len(self.lines) and goes_on(self.lines[self.index]):
            self.index += 1

    def _underlined(self, line: _Line) -> bool:
        below = self.lines[self.index] if self.index < len(self.lines) else None
        if not (below and _UNDERLINE.match(below.text)) or len(line.text) > 40:
            return False
        title = _HEADING.fullmatch(line.text)
        self._open(Section[title.lastgroup or ""] if title else Section.OTHER, None, True)
        self.passages.append(
            Passage(Form.HEADING, Span(line.span.start, below.span.end), self.context)
        )
        self.index += 1
        return True

    def _titled(self, line: _Line) -> bool:
        title = _HEADING.match(line.text)
        is_wrapped_word = (
            self.open_indent is not None and ":" not in line.text and line.text.islower()
        )
        if not title or is_wrapped_word:
            return False
        section = Section[title.lastgroup or ""]
        if self.entry and line.indent > self.entry_indent:
            return False
        if (
            self.section is not Section.EXAMPLES
            or section
            not in (
                Section.RESULT,
                Section.EXAMPLES,
            )
            or (title.end() == len(line.text) and line.indent <= (self.section_indent or 0))
        ):
            self._open(section, line.indent)
        rest = _rest(line, title.end(), self.text)
        self.passages.append(
            Passage(Form.HEADING, Span(0, title.end()).shifted(line.span.start), self.context)
        )
        self.open_indent = None
        if rest.text and not self._entry(rest):
            self._prose(rest)
        return True

    def _field(self, line: _Line) -> bool:
        field = _FIELD.match(line.text)
        if not field or (line.text[0] == "@" and field["field"] in self.parameters):
            return False
        self._open(Section.TEXT, None)
        label, _, name = (field["argument"] or "").rpartition(" ")
        section = _FIELD_SECTIONS.get(field["field"], Section.OTHER)
        context = Context(section)
        if field["field"] == "type":
            last = self.lines[self._end_of_field(line) - 1]
            self._label(name, Span(line.span.start + field.end(), last.span.end))
        elif self._lists_arguments(section):
            start = line.span.start + max(field.start("argument"), 0)
            context = self._label(name, Span(start, start + len(label)), section)
        elif section is Section.RAISES:
            context = Context(section, exception=None if label else name.strip("`~") or None)
        self._enter(line, field.end(), context)
        return True

    def _end_of_field(self, line: _Line) -> int:
        end = self.index
        while (
            end < len(self.lines) and self.lines[end].text and self.lines[end].indent > line.indent
        ):
            end += 1
        return end

    def _entry(self, line: _Line) -> bool:
        is_listing = self._lists_arguments(self.section)
        if self.entry or not (is_listing or self.section in _SECTIONS_WITH_ENTRIES):
            return False
        if self.section is Section.RAISES:
            if entry := _EXCEPTION.match(line.text):
                self._enter(line, entry.end(), Context(Section.RAISES, exception=entry["name"]))
            return bool(entry)
        is_numpy = is_listing and (self.is_underlined or self._is_type_line(line))
        entry = (_NUMPY_ENTRY if is_numpy else _ENTRY).match(line.text)
        if not entry:
            return False
        is_known = all(name in self.parameters for name in re.findall(r"\w+", entry["names"])[:1])
        if not is_known and (not is_listing or _HEADING.match(line.text)):
            return False
        label = Span(*entry.span("label")).shifted(line.span.start)
        context = self._label(entry["names"], label, self.section)
        self._enter(
            line, entry.start("label") if is_numpy and entry["label"] else entry.end(), context
        )
        if is_numpy and entry["label"]:
            self.passages[-1] = replace(self.passages[-1], context=replace(context, is_label=True))
            self.open_indent = None
        return True

    def _is_type_line(self, line: _Line) -> bool:
        """Whether it is a NumPy entry, although its section's title is not underlined."""
        return bool(_TYPE_LINE.match(line.text)) and self._end_of_field(line) > self.index

    def _label(self, names: str, label: Span, section: Section = Section.OTHER) -> Context:
        listed = re.findall(r"\w+", names)
        found = tuple(name for name in listed if name in self.parameters)
        if not found:
            # An entry for an option of **kwargs, or a stale one, says nothing about our parameters.
            strangers = tuple(listed) if section is Section.PARAMETERS else ()
            return Context(Section.OTHER, strangers=strangers)
        if section is Section.ATTRIBUTES and self.source is Source.CLASS:
            return Context(Section.PARAMETERS, found, is_of_class=True)
        if label.end > label.start:
            label, context = (
                label.stripped(self.text),
                Context(Section.PARAMETERS, found, None, True),
            )
            self.labels.append(Sentence(label.of(self.text), label, context))
        return Context(Section.PARAMETERS, found)

    def _enter(self, line: _Line, head: int, context: Context) -> None:
        self.entry, self.entry_indent = context, line.indent
        self._head(line, head)

    def _head(self, line: _Line, length: int) -> None:
        head = Span(0, length).shifted(line.span.start).stripped(self.text)
        self.passages.append(Passage(Form.HEADING, head, self.context))
        self.open_indent = None
        if (rest := _rest(line, length, self.text)).text:
            self.passages.append(Passage(Form.PROSE, rest.span, self.context))
            self.open_indent = 0

    def _prose(self, line: _Line) -> None:
        is_open = self.open_indent is not None and line.indent >= self.open_indent
        is_bullet = _BULLET.match(line.text) and not (is_open and self._is_wrapped_number(line))
        if is_bullet or (self.entry and _OPTION.match(line.text) and self._may_list(is_open)):
            self.passages.append(Passage(Form.BULLET, line.span, self.context))
            self.open_indent = line.indent + 1
        elif is_open:
            last = self.passages[-1]
            self.passages[-1] = replace(last, span=Span(last.span.start, line.span.end))
        else:
            self.passages.append(Passage(Form.PROSE, line.span, self.context))
            self.open_indent = 0

    def _may_list(self, is_open: bool) -> bool:
        """Whether a line that opens with a quoted option starts an item, and ends no sentence."""
        above = self.lines[self.index - 2].text
        return not is_open or above.endswith((":", ".")) or self.passages[-1].form is Form.BULLET

    def _is_wrapped_number(self, line: _Line) -> bool:
        """Whether "10. Then" ends the sentence above, as in "must be at most / 10. Then"."""
        above = self.lines[self.index - 2].text
        is_in_list = self.passages[-1].form is Form.BULLET and line.indent < (self.open_indent or 0)
        return not is_in_list and line.text[0].isdigit() and not above.endswith((".", ":"))


def _measure(text: str, start: int) -> list[_Line]:
    lines = []
    for line in split_lines(text) + [""] * (text[-1:] in "\r\n"):
        words = line.strip()
        margin_end = line.index(words) if words else len(line.rstrip("\r\n"))
        span = Span(start + margin_end, start + margin_end + len(words))
        lines.append(_Line(span, words, len(line[:margin_end].expandtabs())))
        start += len(line)
    # The first line follows the quotes, so it counts as standing at the margin.
    margin = min((line.indent for line in lines[1:] if line.text), default=0)
    return [lines[0]._replace(indent=margin), *lines[1:]]


def _rest(line: _Line, skipped: int, text: str) -> _Line:
    span = Span(line.span.start + skipped, line.span.end).stripped(text)
    return _Line(span, span.of(text), line.indent)
