"""Add conditions and `Raises` entries to a function's docstring, reading each addition back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from slice_engine.base.errors import SliceError
from slice_engine.contract.conditions import Condition
from slice_engine.contract.english import as_demand
from slice_engine.contract.tidying import tidied
from slice_engine.emit.docstring import sentences
from slice_engine.emit.docstring.page import Page
from slice_engine.emit.docstring.read_back import follows, names_exception, reads_back
from slice_engine.emit.docstring.style import HouseStyle, Markup, name_quotes
from slice_engine.emit.docstring.templates import may_break_template
from slice_engine.readers.docstring.specification import Specification, read_specification, specify
from slice_engine.syntax.docstring import DOCSTRING_BREAK
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Edit

_MOST_CASES_IN_A_SENTENCE = 3


class Written(NamedTuple):
    edit: Edit
    """It replaces one docstring's literal in the module."""
    added: tuple[Condition, ...]
    left_out: tuple[Condition, ...]
    """Those whose sentences would be too long, or would not read back as the same condition."""


def write_conditions(
    module: Module, function: Function, conditions: Sequence[Condition], house: HouseStyle
) -> Written:
    """State each condition once: under its exception if it has one, and else as a demand."""
    first = draft = _Draft.of(module, function, house)
    wanted = tidied(conditions)
    plain = [condition for condition in wanted if as_demand(condition) or condition.message]
    # A sentence that was refused may fit once another is there, and a second run must add nothing.
    while (further := _with_all(draft, plain)) is not draft:
        draft = further
    stated = [condition for condition in wanted if draft.states(condition)]
    return Written(
        Edit(draft.page.span, draft.page.literal),
        tuple(condition for condition in stated if not first.states(condition)),
        tuple(condition for condition in wanted if condition not in stated),
    )


def _with_all(draft: "_Draft", wanted: list[Condition]) -> "_Draft":
    for exception in filter(None, dict.fromkeys(condition.exception for condition in wanted)):
        own = (condition for condition in wanted if condition.exception == exception)
        missing = (condition for condition in own if not draft.states(condition))
        cases = {condition: case for condition in missing if (case := draft.case_of(condition))}
        attempts = (
            draft.with_refusals(exception, words, [*cases])
            for words in (sentences.gathered(cases.values()), [*cases.values()])
            if 0 < len(words) <= _MOST_CASES_IN_A_SENTENCE
        )
        if joined := next(filter(None, attempts), None):
            draft = joined
            continue
        for condition, case in cases.items():
            draft = draft.with_refusals(exception, [case], [condition]) or draft
    for condition in wanted:
        if not draft.states(condition):
            draft = draft.with_demand(condition) or draft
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
        if not (function.docstring_owners and function.docstring.strip()):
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
        parts = self.function.docstring.split(DOCSTRING_BREAK)
        if parts[self.part] == self.page.text:
            return specify(self.function)
        parts[self.part] = self.page.text
        return read_specification(DOCSTRING_BREAK.join(parts), self.function.signature_with_uses)

    def states(self, condition: Condition) -> bool:
        return follows(condition, self.spec.conditions, self.spec)

    def with_demand(self, condition: Condition) -> "_Draft | None":
        """Put it in the parameter's entry, or else in a paragraph of its own."""
        page, edits = self.page, []
        if entry := page.entry_of(condition.parameter):
            is_own = len(entry.context.parameters) == 1
            options = sentences.demands(condition, self.quotes, in_entry=is_own)
            edits += [page.with_sentence(entry, sentence) for sentence in options]
        edits += map(page.with_paragraph, sentences.demands(condition, self.quotes))
        return next(filter(None, (self._changed(edit, [condition]) for edit in edits)), None)

    def case_of(self, condition: Condition) -> str | None:
        """Return the best words for a `Raises` entry that read back as the condition."""
        for case in sentences.refusals(condition, self.quotes):
            if self.with_refusals(condition.exception or "", [case], [condition]):
                return case
        return None

    def with_refusals(
        self, exception: str, cases: list[str], conditions: list[Condition]
    ) -> "_Draft | None":
        changed = self._changed(self.page.with_refusals(exception, cases), conditions)
        is_named = changed and all(names_exception(changed.spec, own) for own in conditions)
        return changed if is_named else None

    def _changed(self, edit: Edit, added: list[Condition]) -> "_Draft | None":
        if may_break_template(edit.text, self.function.docstring, self.module.text):
            return None
        if not (page := self.page.edited(edit)):
            return None
        changed = replace(self, page=page)
        return changed if reads_back(self.spec, changed.spec, added) else None
