"""Add conditions and `Raises` entries to a function's docstring, reading each addition back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from slice_engine.base.errors import SliceError
from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition
from slice_engine.emit.docstring import sentences
from slice_engine.emit.docstring.page import Page, same_exception
from slice_engine.emit.docstring.read_back import follows, names_exception, reads_back
from slice_engine.emit.docstring.style import HouseStyle, Markup, name_quotes
from slice_engine.emit.docstring.templates import may_break_template
from slice_engine.emit.docstring.tidying import tidied
from slice_engine.readers.docstring.specification import Specification, read_specification, specify
from slice_engine.syntax.docstring import DOCSTRING_BREAK
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import docstring_of
from slice_engine.syntax.text import Edit

_MOST_CASES_IN_A_SENTENCE = 3
_LONGEST_CONDITION = 160  # Two lines. More is a table, which would bury the author's words.
_NUMBER_WORDS = {"0": r"0|(?i:zero|positive|(?:non-?)?negative)", "1": "1|one(?! of)"}
_DEFAULT = re.compile(r"defaults?\b.*", re.IGNORECASE)


class Written(NamedTuple):
    edit: Edit
    """It replaces one docstring's literal in the module."""
    added: tuple[Condition, ...]
    left_out: tuple[Condition, ...]
    """Those whose sentences would be too long, or would not read back as the same condition."""


def write_conditions(
    module: Module, function: Function, conditions: Sequence[Condition], house: HouseStyle
) -> Written:
    """State each condition, with its exception if it has one, as far as the docstring does not."""
    first = draft = _Draft.of(module, function, house)
    wanted = tidied(conditions)
    short = [it for it in wanted if len(sentences.demand(it)) <= _LONGEST_CONDITION]
    # A sentence that was refused may fit once another is there, and a second run must add nothing.
    while (further := _with_all(draft, short)) is not draft:
        draft = further
    return Written(
        Edit(draft.page.span, draft.page.literal),
        tuple(it for it in wanted if draft.progress(it) > first.progress(it)),
        tuple(it for it in wanted if not draft.states(it)),
    )


def _spells_limits(text: str, condition: Condition) -> bool:
    limits = [it.value for it in c.operands(condition.predicate) if isinstance(it, c.Constant)]
    spellings = [_NUMBER_WORDS.get(it) or re.escape(it) for it in map(str, limits)]
    said = _DEFAULT.sub("", text)
    return bool(limits) and all(re.search(rf"(?<![\w.])(?:{it})(?!\w)", said) for it in spellings)


def _with_all(draft: "_Draft", wanted: list[Condition]) -> "_Draft":
    for condition in wanted:
        is_left_to_raises = condition.exception and draft.may_say_already(condition)
        if not (draft.states(condition) or is_left_to_raises):
            draft = draft.with_demand_in_entry(condition) or draft
    for exception in dict.fromkeys(it.exception for it in wanted if it.exception):
        cases = [it for it in wanted if it.exception == exception and draft.progress(it) < 2]
        cases = [it for it in cases if not draft.may_name_already(it)]
        sayable = [it for it in cases if draft.with_refusals(exception, [it])]
        is_few = 0 < len(sayable) <= _MOST_CASES_IN_A_SENTENCE
        if joined := is_few and draft.with_refusals(exception, sayable):
            draft = joined
            continue
        for condition in sayable:
            draft = draft.with_refusals(exception, [condition]) or draft
    for condition in wanted:
        if not draft.states(condition):
            draft = draft.with_demand_in_entry(condition) or draft.with_demand(condition) or draft
    return draft


@dataclass(frozen=True)
class _Draft:
    module: Module
    function: Function
    part: int
    """Which of the docstrings that speak for the function is being changed."""
    page: Page
    quotes: str

    @classmethod
    def of(cls, module: Module, function: Function, house: HouseStyle) -> "_Draft":
        if not function.docstring.strip():
            raise SliceError("it has no docstring; write one that says what it does")
        starts = [span.start for span in function.docstring_spans]
        if any(module.text[module.lines.around(start).start : start].strip() for start in starts):
            raise SliceError("its docstring shares a line with other code")
        pages = [Page.of(module, function, part, house) for part in range(len(starts))]
        names = function.signature.names
        # Of a class's and its constructor's, the one that lists the parameters is the better home.
        page = max(reversed(pages), key=lambda page: sum(bool(page.entry_of(n)) for n in names))
        quotes = (
            name_quotes(page.text, names) or house.quotes or "`" * (page.markup is Markup.NUMPY)
        )
        return cls(module, function, pages.index(page), page, quotes)

    @cached_property
    def spec(self) -> Specification:
        parts = list(map(docstring_of, self.function.docstring_owners))
        if parts[self.part] == self.page.text:
            return specify(self.function)
        parts[self.part] = self.page.text
        return read_specification(DOCSTRING_BREAK.join(parts), self.function.signature_with_uses)

    def states(self, condition: Condition) -> bool:
        return follows(condition, self.spec.conditions, self.spec)

    def progress(self, condition: Condition) -> int:
        """Return 1 if the docstring states the condition, and 2 if also with its exception."""
        is_named = bool(condition.exception) and names_exception(self.spec, condition)
        return self.states(condition) + is_named

    def may_say_already(self, condition: Condition) -> bool:
        """Whether its entry has the type or the limits, in words that we could not read."""
        entry = (it for it in self.spec.segments if condition.parameter in it.context.parameters)
        is_about_type = any(
            isinstance(it, c.IsType | c.InstanceOf) for it in c.walk(condition.predicate)
        )
        return is_about_type or _spells_limits(" ".join(it.text for it in entry), condition)

    def may_name_already(self, condition: Condition) -> bool:
        """Whether its exception's entry has the limits, in words that we could not read."""
        read = [it.span for it in self.spec.conditions]
        return any(
            same_exception(it.context.exception, condition.exception)
            and not any(map(it.span.overlaps, read))
            and _spells_limits(it.text, condition)
            for it in self.spec.segments
        )

    def with_demand_in_entry(self, condition: Condition) -> "_Draft | None":
        if not (entry := self.page.entry_of(condition.parameter)):
            return None
        for in_entry in (True, False) if len(entry.context.parameters) == 1 else (False,):
            sentence = sentences.demand(condition, self.quotes, in_entry=in_entry)
            if changed := self._changed(self.page.with_sentence(entry, sentence), [condition]):
                return changed
        return None

    def with_demand(self, condition: Condition) -> "_Draft | None":
        sentence = sentences.demand(condition, self.quotes)
        return self._changed(self.page.with_paragraph(sentence), [condition])

    def with_refusals(self, exception: str, conditions: list[Condition]) -> "_Draft | None":
        cases = [sentences.refusal(it, self.quotes) for it in conditions]
        changed = self._changed(self.page.with_refusals(exception, cases), conditions)
        is_named = changed and all(names_exception(changed.spec, it) for it in conditions)
        return changed if is_named else None

    def _changed(self, edit: Edit, added: list[Condition]) -> "_Draft | None":
        if may_break_template(edit.text, self.function.docstring, self.module.text):
            return None
        if not (page := self.page.edited(edit)):
            return None
        changed = replace(self, page=page)
        return changed if reads_back(self.spec, changed.spec, added) else None
