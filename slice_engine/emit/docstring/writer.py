"""Add conditions and `Raises` entries to a function's docstring, reading each addition back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from slice_engine.base.errors import SliceError
from slice_engine.contract.conditions import Condition
from slice_engine.contract.english import as_demand
from slice_engine.contract.implication import follows_from
from slice_engine.contract.tidying import tidied
from slice_engine.emit.docstring import sentences
from slice_engine.emit.docstring.editor import DocstringEditor, same_exception
from slice_engine.emit.docstring.style import Markup, ProjectStyle, name_quotes
from slice_engine.emit.docstring.templates import may_break_template
from slice_engine.readers.docstring.specification import Specification, read_specification, specify
from slice_engine.syntax.docstring import DOCSTRING_BREAK
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Edit

_MOST_CASES_IN_A_SENTENCE = 3


class DocstringChange(NamedTuple):
    edit: Edit
    """It replaces one docstring's literal in the module."""
    added: tuple[Condition, ...]
    left_out: tuple[Condition, ...]
    """Those whose sentences would be too long, or would not read back as the same condition."""


def write_conditions(
    module: Module, function: Function, conditions: Sequence[Condition], style: ProjectStyle
) -> DocstringChange:
    """State each condition once: under its exception if it has one, and else as a demand."""
    first = draft = _Draft.of(module, function, style)
    wanted = tidied(conditions)
    plain = [condition for condition in wanted if as_demand(condition) or condition.message]
    # A sentence may read back only once another is there. Repeat, so that a second run adds nothing.
    while (further := _with_all(draft, plain)) is not draft:
        draft = further
    stated = [condition for condition in wanted if draft.states(condition)]
    return DocstringChange(
        Edit(draft.editor.span, draft.editor.literal),
        tuple(condition for condition in stated if not first.states(condition)),
        tuple(condition for condition in wanted if condition not in stated),
    )


def _with_all(draft: "_Draft", wanted: list[Condition]) -> "_Draft":
    """Try one `Raises` sentence for each exception, then one for each case, then "must" sentences."""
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
    """A docstring being changed. Its `with_` methods return None unless the result reads back."""

    module: Module
    function: Function
    part: int
    """Which of the docstrings that speak for the function is being changed."""
    editor: DocstringEditor
    quotes: str

    @classmethod
    def of(cls, module: Module, function: Function, style: ProjectStyle) -> "_Draft":
        if not (function.docstring_owners and function.docstring.strip()):
            raise SliceError("it has no docstring; write one that says what it does")
        starts = [span.start for span in function.docstring_spans]
        if any(module.text[module.lines.around(start).start : start].strip() for start in starts):
            raise SliceError("its docstring shares a line with other code")
        editors = [DocstringEditor.of(module, function, part, style) for part in range(len(starts))]
        names = function.signature.names
        # If a class and its constructor both have a docstring, take the one that lists the parameters.
        editor = max(
            reversed(editors), key=lambda editor: sum(bool(editor.entry_of(n)) for n in names)
        )
        usual = "`" if editor.markup is Markup.NUMPY else ""
        quotes = name_quotes(editor.text, names) or style.quotes or usual
        return cls(module, function, editors.index(editor), editor, quotes)

    @cached_property
    def spec(self) -> Specification:
        parts = self.function.docstring.split(DOCSTRING_BREAK)
        if parts[self.part] == self.editor.text:
            return specify(self.function)
        parts[self.part] = self.editor.text
        return read_specification(DOCSTRING_BREAK.join(parts), self.function.signature_with_uses)

    def states(self, condition: Condition) -> bool:
        return self._follows(condition, self.spec.conditions)

    def with_demand(self, condition: Condition) -> "_Draft | None":
        """Put it in the parameter's entry, or else in a paragraph of its own."""
        editor, edits = self.editor, []
        if entry := editor.entry_of(condition.parameter):
            is_own = len(entry.context.parameters) == 1
            options = sentences.demands(condition, self.quotes, in_entry=is_own)
            edits += [editor.with_sentence(entry, sentence) for sentence in options]
        edits += map(editor.with_paragraph, sentences.demands(condition, self.quotes))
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
        changed = self._changed(self.editor.with_refusals(exception, cases), conditions)
        if not changed:
            return None
        entries = changed.spec.conditions
        raising = [entry for entry in entries if same_exception(entry.exception, exception)]
        return (
            changed
            if all(changed._follows(condition, raising) for condition in conditions)
            else None
        )

    def _changed(self, edit: Edit, added: list[Condition]) -> "_Draft | None":
        if may_break_template(edit.text, self.function.docstring, self.module.text):
            return None
        if not (editor := self.editor.edited(edit)):
            return None
        changed = replace(self, editor=editor)
        return changed if changed._reads_back(self.spec, added) else None

    def _reads_back(self, before: Specification, added: list[Condition]) -> bool:
        """Whether the docstring now says what it said before, the added conditions, and no more."""
        after, wanted = self.spec, [*before.conditions, *added]
        return (
            not after.refusal
            and len(after.unread) <= len(before.unread)
            and len(after.conflicts) <= len(before.conflicts)
            and len(after.cancelled) <= len(before.cancelled)
            and [new.snippet for new in after.examples] == [old.snippet for old in before.examples]
            and all(map(self.states, wanted))
            and all(self._follows(condition, wanted) for condition in after.conditions)
        )

    def _follows(self, condition: Condition, premises: Sequence[Condition]) -> bool:
        optional = [name for name in condition.parameters if self.spec.facts[name].is_optional]
        return bool(follows_from(premises, condition, optional))
