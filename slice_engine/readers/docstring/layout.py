"""Find a docstring's sections, entries, bullets and doctests, with exact spans.

It reads plain, Google, NumPy, Sphinx and epydoc layouts, also mixed. The docstring parsers on
PyPI return cleaned strings without offsets, so they cannot serve here.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from slice_engine.readers.docstring.segments import BULLET, Context, Form, Section, Segment
from slice_engine.syntax.docstring import DOCSTRING_BREAK
from slice_engine.syntax.signature import DocstringOwner, Signature
from slice_engine.syntax.text import Span


class DocstringLayout(NamedTuple):
    passages: list[Segment]
    labels: list[Segment]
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
_OPTION = re.compile(r"""`{0,2}(?:'[^']*'|"[^"]*")`{0,2}(?: \(default\))?(?: ?:| +--? |$)""")
_CODE_LINE = re.compile(r"assert\b.*[(=]|def \w+\(|import [\w.]+(?:$|,| as )|from [\w.]+ import |#")
_LITERAL_STARTS = (">>>", "```", ".. ", "assert", "def ", "import ", "from ", "#")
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
_LINE = re.compile(r"([^\S\r\n]*+)([^\r\n]*+)(?:\r\n?|\n|\Z)")
_LOOSE_TITLE = re.compile("inputs|variables", re.IGNORECASE)
"""These may list something other than the parameters, such as what an instance is called with."""
_UNKNOWN_TITLE = re.compile(r"[A-Z][a-z]+(?: [A-Za-z]+){0,2}:$")


class _Line(Struct):
    start: int
    text: str
    indent: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def after(self, skipped: int) -> "_Line":
        text = self.text[skipped:].lstrip()
        return _Line(self.end - len(text), text, self.indent)


def lay_out(text: str, signature: Signature) -> DocstringLayout:
    """Lay out each of the docstrings that apply to a function."""
    layout, start, source = DocstringLayout([], []), 0, signature.source
    for part in text.split(DOCSTRING_BREAK):
        reader = _LineReader(
            text, _measure(text, start, start + len(part)), signature.names, source
        )
        reader.read()
        layout.passages.extend(reader.passages)
        layout.labels.extend(reader.labels)
        start, source = start + len(part) + len(DOCSTRING_BREAK), DocstringOwner.OWN
    return layout


class _LineReader:
    def __init__(
        self, text: str, lines: list[_Line], parameters: tuple[str, ...], source: DocstringOwner
    ) -> None:
        self.text = text
        self.lines = lines
        self.parameters = parameters
        self.source = source
        self.is_of_class = source in (DocstringOwner.CLASS, DocstringOwner.FIELDS)
        self.index = 0
        self.passages: list[Segment] = []
        self.labels: list[Segment] = []
        self.section = Section.TEXT
        self.section_indent: int | None = None
        """Where a title with a colon stands. Its section ends when the text comes back there."""
        self.is_underlined = False
        self.lists_signature = False
        """Whether the section surely lists the parameters, so that any other name in it is stale."""
        self.has_listed = False
        self.entry: Context | None = None
        self.entry_indent = 0
        self.open_indent: int | None = None
        """The least indent at which a line continues the last passage."""

    def read(self) -> None:
        while self.index < len(self.lines):
            line = self.lines[self.index]
            self.index += 1
            if not line.text:
                self.open_indent = None
                continue
            if self.entry or self.section_indent is not None:
                self._leave_finished(line)
            is_literal = line.text.startswith(_LITERAL_STARTS) and self._literal(line)
            if is_literal or self._underlined(line) or (line.text[0] in ":@" and self._field(line)):
                continue
            is_in_entry = self.entry and line.indent > self.entry_indent
            if is_in_entry or not (self._entry(line) or self._titled(line)):
                self._prose(line)

    @property
    def context(self) -> Context:
        if self.entry:
            return self.entry
        if self.source is DocstringOwner.GETTER and self.section is Section.TEXT:
            return Context(Section.PARAMETERS, self.parameters[:1])
        return Context(self.section, is_of_class=self.is_of_class)

    def _lists_arguments(self, section: Section) -> bool:
        return section is Section.PARAMETERS or (section is Section.ATTRIBUTES and self.is_of_class)

    def _leave_finished(self, line: _Line) -> None:
        above = self.lines[self.index - 2]
        is_after_gap = self.index >= 2 and not above.text
        entry = _ENTRY.match(line.text) if line.indent == self.entry_indent + 1 else None
        if entry and entry["names"] in self.parameters:
            self.entry, self.open_indent = None, None  # It is indented one space too far.
        if self.entry and line.indent <= self.entry_indent:
            # People wrap an entry without indenting, and go on in lower case.
            is_wrapped = not is_after_gap and line.text[0].islower() and not self.is_underlined
            if not is_wrapped or _ENTRY.match(line.text) or above.text.endswith("."):
                self.entry, self.open_indent = None, None
        if self.section_indent is not None and line.indent <= self.section_indent:
            is_first = self.passages[-1].form is Form.HEADING and not self.entry
            was_indented = above.indent > self.section_indent
            if not is_first and (is_after_gap or was_indented or line.indent < self.section_indent):
                self._open(Section.TEXT, None)

    def _open(self, section: Section, indent: int | None, is_underlined: bool = False) -> None:
        self.section, self.section_indent, self.is_underlined = section, indent, is_underlined
        self.entry, self.open_indent, self.lists_signature = None, None, False

    def _open_titled(self, title: re.Match[str] | None, line: _Line, is_underlined: bool) -> None:
        section = Section[title.lastgroup or ""] if title else Section.OTHER
        is_loose = bool(title and _LOOSE_TITLE.search(title[0]))
        if section is Section.PARAMETERS:
            # Those of a returned function, or of a call of the instance, are not ours.
            is_nested = self.section_indent is not None and line.indent > self.section_indent
            is_of_instance = is_loose and self.has_listed and self.is_of_class
            if is_of_instance or (is_nested and self.section is Section.RESULT):
                section = Section.OTHER
        self._open(section, None if is_underlined else line.indent, is_underlined)
        self.lists_signature = section is Section.PARAMETERS and not is_loose
        self.has_listed |= self.lists_signature

    def _literal(self, line: _Line) -> bool:
        """Read a doctest, a fenced block, a directive or a line of code."""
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
            self.index += [after.text for after in self.lines[self.index : self.index + 1]] == [
                "```"
            ]
        elif _CODE_LINE.match(line.text) and not _HEADING.match(line.text):
            form = Form.CODE
            self._skip_while(lambda other: other.indent > line.indent or other.text in (")", "]"))
        else:
            return False
        span = Span(line.start, self.lines[self.index - 1].end)
        self._add(form, span.stripped(self.text))
        return True

    def _skip_while(self, goes_on: Callable[[_Line], object]) -> None:
        while self.index < len(self.lines) and goes_on(self.lines[self.index]):
            self.index += 1

    def _underlined(self, line: _Line) -> bool:
        below = self.lines[self.index] if self.index < len(self.lines) else None
        if not (below and _UNDERLINE.match(below.text)) or len(line.text) > 40:
            return False
        self._open_titled(_HEADING.fullmatch(line.text), line, is_underlined=True)
        self._add(Form.HEADING, Span(line.start, below.end))
        self.index += 1
        return True

    def _titled(self, line: _Line) -> bool:
        title = _HEADING.match(line.text)
        if not title and self.lists_signature and _UNKNOWN_TITLE.match(line.text):
            self.lists_signature = False  # Such as "Call arguments:".
        if not title or (self.is_underlined and re.match(r"\w+ : \S", line.text)):
            return False  # `inputs : list` is a NumPy entry.
        if self.open_indent is not None and ":" not in line.text and line.text.islower():
            return False  # It is the last word of a wrapped sentence.
        # Among examples, "Input:" and "Output:" belong to one example, and open no section.
        is_in_example = self.section is Section.EXAMPLES and title.lastgroup in (
            "RESULT",
            "EXAMPLES",
        )
        stands_alone = title.end() == len(line.text) and line.indent <= (self.section_indent or 0)
        if stands_alone or not is_in_example:
            self._open_titled(title, line, is_underlined=False)
        self._add(Form.HEADING, Span(line.start, line.start + title.end()))
        if (rest := line.after(title.end())).text and not self._entry(rest):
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
            self._label(name, Span(line.start + field.end(), last.end), Section.OTHER, False)
        elif self._lists_arguments(section):
            start = line.start + max(field.start("argument"), 0)
            context = self._label(name, Span(start, start + len(label)), section, True)
        elif section is Section.RAISES:
            context = Context(section, exception=None if label else name.strip("`~") or None)
        self._enter(line, field.end(), context)
        return True

    def _end_of_field(self, line: _Line) -> int:
        for end in range(self.index, len(self.lines)):
            if not self.lines[end].text or self.lines[end].indent <= line.indent:
                return end
        return len(self.lines)

    def _entry(self, line: _Line) -> bool:
        is_listing = self._lists_arguments(self.section)
        if self.entry or not (is_listing or self.section in _SECTIONS_WITH_ENTRIES):
            return False
        if self.section is Section.RAISES:
            if entry := _EXCEPTION.match(line.text):
                self._enter(line, entry.end(), Context(Section.RAISES, exception=entry["name"]))
            return bool(entry)
        # Some leave out the underline. Others have one, and go on with Google's entries.
        may_be_numpy = is_listing and (self.is_underlined or self._is_type_line(line))
        numpy = _NUMPY_ENTRY.match(line.text) if may_be_numpy else None
        if not (entry := numpy or _ENTRY.match(line.text)):
            return False
        is_known = re.findall(r"\w+", entry["names"])[0] in self.parameters
        if not is_known and (not is_listing or _HEADING.match(line.text)):
            return False
        label = Span(*entry.span("label")).shifted(line.start)
        is_listed = self.lists_signature and not _UNKNOWN_TITLE.match(line.text)
        context = self._label(entry["names"], label, self.section, is_listed)
        if numpy and entry["label"]:
            self._enter(line, entry.start("label"), context)
            self.passages[-1] = replace(self.passages[-1], context=replace(context, is_label=True))
            self.open_indent = None
        else:
            self._enter(line, entry.end(), context)
        return True

    def _is_type_line(self, line: _Line) -> bool:
        return bool(_TYPE_LINE.match(line.text)) and self._end_of_field(line) > self.index

    def _label(self, names: str, label: Span, section: Section, lists_signature: bool) -> Context:
        """Record the type that an entry gives, and return the context of its text."""
        listed = re.findall(r"\w+", names)
        found = tuple([name for name in listed if name in self.parameters])
        if not found:
            # An entry for an option of **kwargs, or a stale one, says nothing about our parameters.
            unknown = tuple(listed) if section is Section.PARAMETERS else ()
            return Context(Section.OTHER, unknown_names=unknown, lists_signature=lists_signature)
        if section is Section.ATTRIBUTES and self.source is DocstringOwner.CLASS:
            return Context(Section.PARAMETERS, found, is_of_class=True)
        if label.end > label.start:
            label = label.stripped(self.text)
            context = Context(Section.PARAMETERS, found, is_label=True)
            self.labels.append(Segment(label.of(self.text), label, context))
        return Context(Section.PARAMETERS, found)

    def _enter(self, line: _Line, head: int, context: Context) -> None:
        self.entry, self.entry_indent = context, line.indent
        self._head(line, head)

    def _head(self, line: _Line, length: int) -> None:
        self._add(Form.HEADING, Span(line.start, line.start + len(line.text[:length].rstrip())))
        if (rest := line.after(length)).text:
            self._add(Form.PROSE, Span(rest.start, rest.end), open_indent=0)

    def _add(self, form: Form, span: Span, open_indent: int | None = None) -> None:
        self.passages.append(Segment(span.of(self.text), span, self.context, form))
        self.open_indent = open_indent

    def _prose(self, line: _Line) -> None:
        is_open = self.open_indent is not None and line.indent >= self.open_indent
        if not line.text[0].isalpha() and self._is_item(line, is_open):
            self._add(Form.BULLET, Span(line.start, line.end), open_indent=line.indent + 1)
        elif is_open:
            last = self.passages[-1]
            span = Span(last.span.start, line.end)
            self.passages[-1] = Segment(span.of(self.text), span, last.context, last.form)
        else:
            self._add(Form.PROSE, Span(line.start, line.end), open_indent=0)

    def _is_item(self, line: _Line, is_open: bool) -> bool:
        """Whether a line starts an item of a list, with a bullet or with a quoted option."""
        may_start = not is_open or self.lines[self.index - 2].text.endswith((":", "."))
        if BULLET.match(line.text):
            # "10. Then" may end the sentence above, as in "must be at most / 10. Then".
            return may_start or not line.text[0].isdigit()
        is_option = bool(self.entry and _OPTION.match(line.text))
        return is_option and (may_start or self.passages[-1].is_bullet)


def _measure(text: str, start: int, end: int) -> list[_Line]:
    lines = [
        _Line(line.start(2), line[2].rstrip(), len(line[1].expandtabs()))
        for line in _LINE.finditer(text, start, end)
    ]
    # The first line follows the quotes, so it counts as standing at the margin.
    lines[0].indent = min([line.indent for line in lines[1:] if line.text], default=0)
    return lines
